"""The user's answer: how to say it, and whether a refit changes it."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from modelreview import words
from modelreview.advice.finding import Level
from modelreview.advice.grading import (
    BEYOND_CHANCE,
    LARGE_DFBETAS,
    STRONG,
    UNBALANCED,
    WEAK,
    error_size,
    is_in_doubt,
    shift_size,
)
from modelreview.cohort import Cohort
from modelreview.cohort.naming import Naming
from modelreview.model import counted
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.balance import imbalance_p
from modelreview.model.contrasts import Contrast, Estimate
from modelreview.model.effects import Effect
from modelreview.model.estimands import Conditional
from modelreview.model.fitted import Fitted
from modelreview.model.variations import WithoutRows
from modelreview.plan import Plan
from modelreview.tables import Column

VACUOUS_WIDTH = math.log(1e8)  # a ratio's upper limit over its lower one
ORDINARY_MOVE = "It moves, but no further than one ordinary row can move it in a study of this size."


@dataclass(frozen=True)
class Answer:
    analysis: Analysis
    prints_coefficients: bool = False

    @property
    def fit(self) -> Fitted:
        return self.analysis.fitted

    @property
    def effect(self) -> Effect:
        """The scale of the estimates that are printed with an interval: in a prediction model, its coefficients."""
        return self.analysis.estimand.effect if self.fit.contrasts and not self.prints_coefficients else self.fit.effect

    @property
    def of_coefficients(self) -> "Answer":
        """For printing what the coefficients say, which may be on another scale than the answer."""
        return replace(self, prints_coefficients=True)

    @property
    def cohort(self) -> Cohort:
        return self.fit.design.cohort

    @property
    def plan(self) -> Plan:
        return self.cohort.plan

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        return self.analysis.estimates

    def between(self, contrasts: Collection[Contrast], *, profile: bool = True) -> tuple[Estimate, ...]:
        """Other contrasts, on the answer's scale."""
        return self.analysis.pool(lambda fit: self.analysis.estimand.between(fit, contrasts, profile=profile))

    @property
    def exposures(self) -> set[str]:
        """The variables whose effect is asked for: all of them in an exploration, and none for prediction."""
        return {contrast.variable for contrast in self.fit.contrasts} & self.fit.design.variables.keys()

    @property
    def is_from_counts(self) -> bool:
        """Whether it is the observed risk difference, with Newcombe's interval, because the model has none."""
        return counted.in_place_of(self.analysis.fit) is not None

    @property
    def of_first_exposure(self) -> list[int]:
        """The places of its contrasts among the estimates."""
        return [which for which, each in enumerate(self.fit.contrasts) if each.variable == self.plan.exposures[0]]

    @property
    def compares_randomised_arms(self) -> bool:
        return self.fit.design.compares_randomised_arms

    def is_balanced_by_design(self, name: str) -> bool:
        """Whether it is a baseline covariate in a trial of arms, and no more unbalanced than chance leaves one."""
        is_baseline = name not in (*self.exposures, *(self.plan.measured_later or ()))
        return self.compares_randomised_arms and is_baseline and not imbalance_p(self.fit.design, name) < UNBALANCED

    @property
    def outcome(self) -> str:
        return self.label(self.plan.outcome)

    @property
    def naming(self) -> Naming:
        return self.cohort.naming

    def column(self, name: str) -> Column:
        return self.cohort.table.column(name)

    def label(self, name: str) -> str:
        """For mid-sentence. A diagram may name a variable that was not measured."""
        column = self.cohort.table.columns.get(name)
        return column.phrase if column else name

    def labels(self, names: Iterable[str]) -> str:
        return words.listing(map(self.label, names))

    def row(self, row: int) -> str:
        """row 60, with the patient's ID where there is one."""
        patient = self.cohort.patient(row)
        return f"row {row} (patient {patient})" if patient else f"row {row}"

    # Saying it

    def subject(self, which: int = 0) -> str:
        return f"the {self.quantity(which)}"

    def quantity(self, which: int = 0) -> str:
        estimand = Conditional(self.effect) if self.prints_coefficients else self.analysis.estimand
        return estimand.name(self.analysis.fit, which)

    @property
    def unit(self) -> str | None:
        return self.column(self.plan.outcome).unit if self.effect.is_in_outcome_unit else self.effect.unit

    def extremes(self, estimates: Iterable[Estimate]) -> tuple[Estimate, Estimate]:
        """The lowest and the highest as they are printed, since a wide interval rounds its estimate further."""

        def printed(estimate: Estimate) -> tuple[float, float]:
            value, decimals = self.effect.shown(estimate.estimate), self._decimals(estimate)
            return value if decimals is None or self.effect.is_ratio else round(value, decimals), estimate.estimate

        ordered = sorted(estimates, key=printed)
        return ordered[0], ordered[-1]

    def numbers(self, estimate: Estimate) -> tuple[str, str, str]:
        """The estimate and its limits on the scale that users read, rounded alike and without a unit."""
        value, low, high = map(self.effect.shown, (estimate.estimate, estimate.ci_low, estimate.ci_high))
        if (decimals := self._decimals(estimate)) is None:
            texts = [words.number(x) for x in (value, low, high)]
        elif self.effect.is_ratio:
            texts = [
                words.fixed(x, decimals) if 0.1 <= x < 10 else words.number(x, 2 + (x > 1)) for x in (value, low, high)
            ]
        else:
            texts = [words.fixed(x, decimals) for x in (value, low, high)]
        return texts[0], texts[1], texts[2]

    def _decimals(self, estimate: Estimate) -> int | None:
        """As many as the interval calls for, or None where significant digits serve better."""
        low, high = map(self.effect.shown, (estimate.ci_low, estimate.ci_high))
        if not math.isfinite(high - low):
            return None
        if self.effect.is_ratio:  # two, or more where the interval is too narrow for them
            return _clear_of(1, low, high, min(max(2, words.decimals_for(high - low, 1)), 6))
        if not words.PLAIN_RANGE[0] < (size := max(abs(low), abs(high))) < words.PLAIN_RANGE[1]:
            return None
        two_digits = min(words.decimals_for((high - low) / 2 or size, 2), 8)  # of the margin of error
        return _clear_of(0, low, high, two_digits)

    def value(self, estimate: Estimate) -> str:
        if not estimate.exists:
            return "not estimable"
        if self.is_vacuous(estimate):
            return "too uncertain to state"
        if math.isnan(estimate.se):
            return words.percent(estimate.estimate) if estimate.estimate > 0 else "none"
        return words.with_unit(self.numbers(estimate)[0], self.unit)

    def is_vacuous(self, estimate: Estimate) -> bool:
        width = estimate.ci_high - estimate.ci_low
        return self.effect.is_ratio and (abs(estimate.estimate) if math.isnan(width) else width) > VACUOUS_WIDTH

    def has_interval(self, estimate: Estimate) -> bool:
        """One that is worth printing."""
        return estimate.exists and math.isfinite(estimate.ci_low) and not self.is_vacuous(estimate)

    def interval(self, estimate: Estimate) -> str:
        _, low, high = self.numbers(estimate)
        return f"{low} to {high}"

    def full(self, estimate: Estimate, *asides: str) -> str:
        """−361 g (95% CI −566 to −155), with any asides in the same brackets."""
        if self.has_interval(estimate):
            asides = (f"95% CI {self.interval(estimate)}", *asides)
        return f"{self.value(estimate)} ({'; '.join(asides)})" if asides else self.value(estimate)

    # Grading a refit

    @property
    def important(self) -> float | None:
        """The smallest important difference, on the link scale."""
        if not (stated := self.plan.important_difference):
            return None
        return (abs(math.log(stated)) or None) if self.effect.is_ratio else stated / self.effect.per

    def _sizes(self, refit: Refit, ignoring: str | None, errors: bool) -> list[float]:
        def size(old: Estimate, new: Estimate) -> float:
            if not self.fit.contrasts and (refit.only_overfits or (old.estimate <= 0 and new.estimate <= 0)):
                return 0.0  # the refit is no rival, or neither model predicts anything
            shift = shift_size(old, new, self.important)
            return max(shift, error_size(old, new)) if errors else shift

        names = [contrast.variable for contrast in self.fit.contrasts] or [""]
        return [
            0.0 if name == ignoring else size(old, new)
            for name, old, new in zip(names, refit.planned, refit.estimates, strict=True)
        ]

    def matters(self, refit: Refit, *, ignoring: str | None = None) -> bool:
        """Whether any estimate or its error moves enough, apart from those of the variable ignored."""
        return max(self._sizes(refit, ignoring, errors=True)) >= 1

    def holds(self, refit: Refit) -> bool:
        """Whether both fits have an answer, and the two agree."""
        comparable = all(any(estimate.exists for estimate in side) for side in (refit.planned, refit.estimates))
        return comparable and not self.matters(refit)

    def shifts(self, refit: Refit) -> bool:
        """Whether an estimate itself moves enough, whatever happens to its error."""
        return bool(self.shifted(refit))

    def shifted(self, refit: Refit) -> list[int]:
        """Which of the estimates do."""
        return [which for which, size in enumerate(self._sizes(refit, None, errors=False)) if size >= 1]

    def in_doubt(self, refit: Refit, *, ignoring: str | None = None) -> Refit | None:
        """The refit if it shifts an estimate or widens its interval, for `Finding.doubted`. Narrowing is no doubt."""
        if refit.only_overfits:
            return None
        names = [contrast.variable for contrast in self.fit.contrasts] or [""]
        pairs = zip(names, refit.planned, refit.estimates, strict=True)
        return refit if any(is_in_doubt(old, new, self.important) for n, old, new in pairs if n != ignoring) else None

    def leans_on(self, without: Refit) -> Refit | None:
        """`in_doubt`, without the one row or patient that pulls most. In a small study, some one always shifts it."""
        pairs = zip(without.planned, without.estimates, strict=True)
        is_far = any(abs(new.estimate - old.estimate) >= LARGE_DFBETAS * min(old.se, new.se) for old, new in pairs)
        return without if is_far and self.shifts(without) else None

    def shifts_beyond_chance(self, refit: Refit, rows: tuple[int, int] | None = None) -> bool:
        """`shifts`, by more than leaving out as many rows at random would. `rows` are the two fits' sizes."""
        fewer, more = sorted(rows or (refit.rows_used, self.fit.design.observations))
        chance = BEYOND_CHANCE * math.sqrt((more - fewer) / more)
        pairs = zip(refit.planned, refit.estimates, strict=True)
        return any(
            shift_size(old, new, self.important) >= 1
            and not abs(new.estimate - old.estimate) < chance * max(old.se, new.se)
            for old, new in pairs
        )

    def is_chance_imbalance(self, refit: Refit, *, ignoring: str | None = None) -> bool:
        """Whether an added term moves the estimate only as much as one unrelated to the exposure would.

        The planned interval has already allowed for that, as part of the noise.
        """
        which = self.most_moved(refit, ignoring=ignoring)
        old, new = refit.planned[which], refit.estimates[which]
        noise = old.se**2 - new.se**2
        return error_size(old, new) < 1 and (new.estimate - old.estimate) ** 2 < BEYOND_CHANCE**2 * noise

    def most_moved(self, refit: Refit, *, ignoring: str | None = None) -> int:
        sizes = self._sizes(refit, ignoring, errors=True)
        return max(range(len(sizes)), key=lambda i: (round(sizes[i], 9), refit.estimates[i].exists))

    def grade(self, p: float, refit: Refit, alarm: Level = Level.CHECK, *, ignoring: str | None = None) -> Level:
        """A test finds a doubt, and a refit grades it."""
        if math.isnan(p) or (refit.failure and p >= STRONG):
            return Level.UNCHECKED
        if refit.failure:
            return Level.CHECK
        matters = self.matters(refit, ignoring=ignoring)
        if p < STRONG and matters:
            return alarm
        return Level.NOTE if p < WEAK or matters else Level.CLEAR

    def change(self, refit: Refit, *, ignoring: str | None = None) -> str:
        """What the refit does to the estimate that it moves most."""
        which = self.most_moved(refit, ignoring=ignoring)
        old, new, subject = refit.planned[which], refit.estimates[which], self.subject(which)
        if math.isnan(old.se) and self.value(old) == self.value(new):
            text = f"{refit.label} leaves {subject} at {self.value(old)}"
        elif math.isnan(old.se) and old.exists:
            text = f"{refit.label} takes {subject} from {self.value(old)} to {self.value(new)}"
        elif self.is_vacuous(new):
            text = f"{refit.label} leaves {subject} too uncertain to state"
        elif self.is_vacuous(old) or not old.exists:
            text = f"{refit.label} gives {self.full(new)} as {subject}"
        elif self.value(old) != self.value(new) and not math.isclose(old.estimate, new.estimate):
            text = f"{refit.label} moves {subject} from {self.full(old)} to {self.full(new)}"
        elif self.interval(old) == self.interval(new):
            text = f"{refit.label} leaves {subject} at {self.full(old)}"
        else:
            text = (
                f"{refit.label} leaves {subject} at {self.value(old)}, and its 95% CI goes "
                f"from [{self.interval(old)}] to [{self.interval(new)}]"
            )
        used = self.fit.design.observations
        if refit.rows_used != used and not any(isinstance(each, WithoutRows) for each in refit.variations):
            text += f", in {self.fit.design.counted(refit.rows_used)} instead of {used:,}"
        return text + "."

    def says(self, refit: Refit, level: Level | None = None, *, ignoring: str | None = None, yes: str = "Yes.") -> str:
        """The reply to "Does it change your answer?". Give the level if it may be lower than the refit suggests."""
        if refit.failure:
            return f"We cannot say, because {refit.failure}."
        if not any(estimate.exists for estimate in refit.estimates):
            return f"We cannot say. {refit.label} gives no finite estimate."
        if not any(estimate.exists for estimate in refit.planned):
            return f"The planned model has no finite answer to compare. {self.change(refit)}"
        if not self.matters(refit, ignoring=ignoring):
            reply = "No."
        else:
            doubt = "It could, but that may be chance."
            lesser = doubt if self.in_doubt(refit, ignoring=ignoring) else "It only narrows the interval."
            reply = yes if level is None or level.is_alarm else lesser
        return f"{reply} {self.change(refit, ignoring=ignoring)}"

    def reported(self, refit: Refit, *, ignoring: str | None = None) -> str:
        """For a sentence in the paper: "the odds ratio for ... was 2.41 (95% CI ...)"."""
        which = self.most_moved(refit, ignoring=ignoring)
        text, rival = f"{self.subject(which)} was {self.full(refit.estimates[which])}", refit.planned[which]
        if not self.fit.contrasts and self.value(rival) != self.value(self.estimates[which]):
            text += f", against {self.value(rival)} for the main model in the same observations"
        return text

    def error_factor(self, refit: Refit) -> float:
        """How many times the planned standard error the refit's is, for the estimate that it moves most."""
        which = self.most_moved(refit)
        return refit.estimates[which].se / refit.planned[which].se if refit.planned[which].se else math.nan


def _clear_of(null: float, low: float, high: float, decimals: int) -> int:
    """One decimal more, if that keeps an interval that excludes no effect from seeming to reach it."""
    limit = min(low, high, key=lambda each: abs(each - null))
    is_hidden = not low <= null <= high and round(limit, decimals) == null != round(limit, decimals + 1)
    return decimals + is_hidden
