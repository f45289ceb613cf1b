"""The scales on which an answer is given."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Effect:
    name: str
    plural: str
    compared: str | None = None  # for a ratio, what is so many times as high; {} is the outcome
    meaning: str = ""
    differs: str | None = None  # for a difference that is not in the outcome's own unit, what is so much higher
    unit: str | None = None  # of such a difference, as it is shown
    per: float = 1  # shown for each 1 estimated
    ways: tuple[str, str] = ("lower", "higher")

    @property
    def is_in_outcome_unit(self) -> bool:
        return self.compared is None and self.differs is None

    @property
    def is_ratio(self) -> bool:
        """A ratio is estimated as its logarithm."""
        return self.compared is not None

    def shown(self, estimate: float) -> float:
        return math.exp(min(max(estimate, -700), 700)) if self.is_ratio else estimate * self.per


def ratio_of(share: str) -> Effect:
    """`share` is risk or prevalence."""
    return Effect(f"{share} ratio", f"{share} ratios", f"the {share} of {{}} is")


def difference_in(share: str) -> Effect:
    name = f"{share} difference"
    return Effect(name, f"{name}s", differs=f"the {share} of {{}} is", unit="percentage points", per=100)


DIFFERENCE = Effect("difference", "mean differences")
GEOMETRIC_RATIO = Effect(
    "ratio of geometric means", "ratios of geometric means", "the typical {} (its geometric mean) is"
)
RISK_RATIO, RISK_DIFFERENCE = ratio_of("risk"), difference_in("risk")
RATE_RATIO = Effect("rate ratio", "rate ratios", "the rate of {} is")
ODDS_RATIO = Effect(
    "odds ratio",
    "odds ratios",
    "the odds of {} are",
    "Odds are the chance that it happens over the chance that it does not.",
)
HAZARD_RATIO = Effect(
    "hazard ratio",
    "hazard ratios",
    "the hazard of {} is",
    "The hazard is the rate of the event at any moment, among those who have not yet had it.",
)
CAUSE_SPECIFIC_RATIO = Effect(
    "cause-specific hazard ratio",
    "cause-specific hazard ratios",
    "the hazard of {} is",
    "This hazard is the rate of the event at any moment, among those who have had neither it nor a competing one.",
)


def risk_by(when: str, *, as_ratio: bool) -> Effect:
    """`when` is a horizon: "24 months"."""
    effect, subject = RISK_RATIO if as_ratio else RISK_DIFFERENCE, f"the risk of {{}} by {_literal(when)} is"
    effect = replace(effect, name=f"{effect.name} at {when}", plural=f"{effect.plural} at {when}")
    return replace(effect, compared=subject) if as_ratio else replace(effect, differs=subject)


def restricted_mean(when: str, unit: str | None) -> Effect:
    return Effect(
        f"difference in restricted mean survival up to {when}",
        f"differences in restricted mean survival up to {when}",
        meaning="Restricted mean survival is the average time spent free of the event, counted up to that time.",
        differs=f"the time free of {{}} up to {_literal(when)} is on average",
        unit=unit,
        ways=("shorter", "longer"),
    )


def _literal(text: str) -> str:
    """A unit is the user's text, and must come through `format` as it is."""
    return text.replace("{", "{{").replace("}", "}}")
