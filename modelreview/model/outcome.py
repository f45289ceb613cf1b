"""The outcome as numbers, row for row. Its type says what kind of outcome it is."""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from modelreview import words
from modelreview.arrays import Floats, Ints, Mask
from modelreview.cohort import Cohort
from modelreview.cohort.outcome import follow_up, time_unit
from modelreview.model.late_entry import LateRiskSets
from modelreview.model.risk_sets import RiskSets, sums_by


@dataclass(frozen=True, eq=False)
class Outcome:
    y: Floats
    time: Floats | None = None  # under observation
    strata: Ints | None = None  # rows are compared only within one
    event: str | None = None  # the name of the value that y counts as 1
    others: tuple[str, ...] = ()  # the names of the values that it counts as 0
    weights: Floats | None = None  # each multiplies its row's log-likelihood; None is 1 for all

    def take(self, rows: Mask | Ints) -> Self:
        """Every array among the fields has one value for each row."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        taken: dict[str, Any] = {name: each[rows] for name, each in values.items() if isinstance(each, np.ndarray)}
        return replace(self, **taken)

    @property
    def has_sampling_weights(self) -> bool:
        """Such weights say whom a row represents, and not how much it tells. Only a sandwich gives their errors."""
        return self.weights is not None

    def weighted(self, values: Floats) -> Floats:
        """Values (..., n), each times its row's weight."""
        return values if self.weights is None else values * self.weights

    @property
    def sampling_weights(self) -> Floats | float:
        return self.weights if self.weights is not None and self.has_sampling_weights else 1.0

    def unweighted(self, values: Floats) -> Floats:
        """Weighted values (n,) without any sampling weights, which make no row more surprising."""
        return values / self.sampling_weights if self.has_sampling_weights else values

    @property
    def patients(self) -> int:
        """One for each row, unless rows are groups."""
        return len(self.y)

    def count(self, rows: Mask) -> int:
        """The patients in these rows."""
        return int(np.count_nonzero(rows))

    @property
    def events(self) -> int:
        """In the sample, where y counts them."""
        return int(self.y.sum())

    @property
    def can_be_overdispersed(self) -> bool:
        """Whether the model fixes a variance that the rows could show to be wrong."""
        return False

    def mean(self, values: Floats) -> float:
        """Of values (n,), over the patients that the rows represent."""
        return float(np.average(values, weights=self.weights))

    def unstratified(self) -> Self:
        """Without the strata that are an adjustment, and no part of the study's design."""
        return self

    @property
    def is_split(self) -> bool:
        """Whether some rows are pieces of one row's follow-up."""
        return False

    @property
    def is_last_piece(self) -> Mask:
        return np.ones(len(self.y), dtype=bool)

    def gathered(self, values: Floats) -> Floats:
        """Values (..., n), with each split row's sum on its last piece and zero on the others."""
        return values

    def of_whole_rows(self, values: Floats) -> Floats:
        """Of values (n, ...), those of the last pieces."""
        return values[self.is_last_piece] if self.is_split else values

    def unsplit(self) -> Self:
        """Of the last pieces, each with the whole of its row's follow-up."""
        return self

    @property
    def risk_strata(self) -> Ints | None:
        """The groups within which risk sets are formed."""
        return self.strata

    @cached_property
    def risk_sets(self) -> RiskSets:
        assert self.time is not None
        return RiskSets(self.y, self.time, self.strata)

    @property
    def effective_size(self) -> tuple[int, str]:
        """How much there is to learn from, and what it is a count of."""
        return len(self.y), "row"

    @property
    def what_is_explained(self) -> str:
        return "variation"

    @property
    def explained_note(self) -> str:
        return (
            "The share is the proportion by which those predictions improved on a model with no predictors, in "
            "squared error or in deviance."
        )

    def explained(self, loss: float, null_loss: float) -> float:
        """The share of the variation that a model with this loss accounts for."""
        return 1 - loss / null_loss

    def methods(self, cohort: Cohort) -> str:
        column = cohort.table.column(cohort.plan.outcome)
        if self.event is None:
            return f"The outcome was {words.lower(column.title)}."
        return f"The outcome was {cohort.naming.defined_event(self.event)}."

    def against_expected(self, cohort: Cohort, row: int, observed: float, expected: float) -> str:
        """A clause that sets a row's outcome beside what the other rows predict for it."""
        column = cohort.table.column(cohort.plan.outcome)
        predicted = words.with_unit(words.number(expected), column.unit)
        return f"{column.phrase} is {column.show(observed)}, where the other rows predict about {predicted}"


class Continuous(Outcome):
    """A measurement."""


class LogContinuous(Continuous):
    """The logarithm of a measurement."""

    def against_expected(self, cohort: Cohort, row: int, observed: float, expected: float) -> str:
        return super().against_expected(cohort, row, math.exp(observed), math.exp(min(expected, 700)))


class Binary(Outcome):
    """An event that happened or did not."""

    @property
    def effective_size(self) -> tuple[int, str]:
        return min((self.events, "event"), (self.patients - self.events, "non-event"))

    def against_expected(self, cohort: Cohort, row: int, observed: float, expected: float) -> str:
        happened = "the event happened" if observed else "the event did not happen"
        if cohort.plan.picked_by_outcome:
            return f"{happened}, where {words.percent(expected)} of such rows in this sample would be cases"
        return f"{happened}, where the other rows put its {cohort.plan.risk_name} at {words.percent(expected)}"


class Binomial(Binary):
    """Events out of a total: y is each row's share with the event, and its weight is the total."""

    weights: Floats

    @property
    def has_sampling_weights(self) -> bool:
        return False

    @property
    def patients(self) -> int:
        return int(self.weights.sum())

    def count(self, rows: Mask) -> int:
        return int(self.weights @ rows)

    @property
    def events(self) -> int:
        return round(float(self.weights @ self.y))

    @property
    def can_be_overdispersed(self) -> bool:
        return True

    def methods(self, cohort: Cohort) -> str:
        events, total = (cohort.table.column(name).phrase for name in (cohort.plan.outcome, cohort.plan.trials or ""))
        return f"The outcome was {events} out of {total}, which we took to be binomial."

    def against_expected(self, cohort: Cohort, row: int, observed: float, expected: float) -> str:
        events, total = (cohort.table.frame.at[row, name] for name in (cohort.plan.outcome, cohort.plan.trials))
        return (
            f"{events:,.0f} of {total:,.0f} had the event ({words.percent(observed)}), where the other rows predict "
            f"{words.percent(expected)}"
        )


class Count(Outcome):
    """A number of events, in any person-time."""

    @property
    def can_be_overdispersed(self) -> bool:
        return True

    @property
    def effective_size(self) -> tuple[int, str]:
        return min((len(self.y), "row"), (int(self.y.sum()), "event"))


@dataclass(frozen=True, eq=False)
class Survival(Outcome):
    """The time until an event (y is 1), or until censoring (y is 0)."""

    time: Floats
    entry: Floats | None = None  # a row is at risk after this, up to and at `time`; None is from the very start
    competing: Mask | None = None  # rows that ended in an event that rules this one out; their y is 0
    censoring_groups: Ints | None = None  # each has its own censoring curve, where a model needs one
    # Where rows are split in time:
    owner: Ints | None = None  # the same for the pieces of one row
    continues: Mask | None = None  # a later piece follows
    period_end: Floats | None = None  # of the period that the piece lies in; infinite for the last

    def events_by(self, horizon: float) -> Floats:
        """`y`, without the events that came later."""
        return self.y * (self.time <= horizon)

    @property
    def entered(self) -> Floats:
        return np.full(len(self.y), -np.inf) if self.entry is None else self.entry

    @property
    def time_at_risk(self) -> Floats:
        return np.maximum(self.time - np.where(np.isinf(self.entered), 0, self.entered), 0)

    @property
    def ends_in_competing(self) -> Mask:
        return np.zeros(len(self.y), dtype=bool) if self.competing is None else self.competing

    @property
    def is_split(self) -> bool:
        return self.owner is not None

    @property
    def is_last_piece(self) -> Mask:
        return super().is_last_piece if self.continues is None else ~self.continues

    @cached_property
    def last_piece(self) -> Ints:
        """For each piece, the place of its row's last one."""
        assert self.owner is not None
        last = np.zeros(self.owner.max() + 1, dtype=np.int64)
        last[self.owner[self.is_last_piece]] = np.flatnonzero(self.is_last_piece)
        return last[self.owner]

    def count(self, rows: Mask) -> int:
        return super().count(rows) if self.owner is None else len(np.unique(self.owner[rows]))

    def gathered(self, values: Floats) -> Floats:
        return sums_by(values, self.last_piece, len(self.y)) if self.is_split else values

    def unsplit(self) -> Self:
        if not self.is_split:
            return self
        entry = self.entered.copy()
        np.minimum.at(entry, self.last_piece, self.entered)
        known = None if np.isinf(entry[self.is_last_piece]).all() else entry
        return replace(self, entry=known, owner=None, continues=None, period_end=None).take(self.is_last_piece)

    @cached_property
    def risk_strata(self) -> Ints | None:
        """Each period has its own too, the latest first."""
        if self.period_end is None:
            return self.strata
        ends = np.unique(-self.period_end)
        return ends.searchsorted(-self.period_end) + (0 if self.strata is None else self.strata * len(ends))

    @cached_property
    def risk_sets(self) -> RiskSets:
        """Rows that are all there by their stratum's first event need no allowance for entry."""
        sets = RiskSets(self.y, self.time, self.risk_strata)
        if self.entry is None:
            return sets
        first_event = np.full(len(sets.stratum_starts), np.inf)
        np.minimum.at(first_event, sets.tie_stratum, self.time[sets.tie_last_row])
        if (self.entry < first_event.repeat(sets.stratum_sizes)).all():
            return sets
        return LateRiskSets(self.y, self.time, self.risk_strata, self.entry)

    def unstratified(self) -> Self:
        return self if self.strata is None else replace(self, strata=None)

    @property
    def effective_size(self) -> tuple[int, str]:
        return int(self.y.sum()), "event"

    @property
    def what_is_explained(self) -> str:
        """With censoring, this share is well above any R² of the same model."""
        return "randomness"

    @property
    def explained_note(self) -> str:
        return (
            "The share is the explained randomness: 1 − exp(−D / events), where D is the fall in deviance from a "
            "model with no predictors."
        )

    def explained(self, loss: float, null_loss: float) -> float:
        """Explained randomness: a partial likelihood has no perfect score to measure against."""
        return float(1 - np.exp(min((loss - null_loss) / self.y.sum(), 50)))

    def methods(self, cohort: Cohort) -> str:
        text = f"The outcome was the time to {cohort.naming.defined_event(self.event)}."
        if rivals := words.listing(dict.fromkeys(map(cohort.naming.status, cohort.plan.competing))):
            text += f" We treated {rivals} as competing with it."
        if len(self.others) < 2:
            return f"{text} Follow-up that ended without {'any event' if rivals else 'it'} was censored."
        censored = words.listing((f"“{other}”" for other in self.others), last="or")
        return f"{text} Follow-up that ended as {censored} was censored."

    def against_expected(self, cohort: Cohort, row: int, observed: float, expected: float) -> str:
        time = words.amount(
            words.rough(follow_up(cohort.table, cohort.plan)[row]), time_unit(cohort.table, cohort.plan)
        )
        ended = "the event came" if observed else "follow-up ended without the event"
        return f"{ended} at {time}, by when the other rows put its risk at {words.percent(-np.expm1(-expected))}"
