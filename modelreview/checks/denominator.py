"""Whether a count grows in proportion to its denominator, as a model of its rate assumes."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from modelreview.arrays import Floats
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.fit import Fit, Model, Test
from modelreview.model.outcome import Count
from modelreview.model.score_tests import added_tests
from modelreview.model.variations import Curved, Variation

KEY = "denominator"
LOG_TIME = "log\ndenominator"  # no column can have this name


@dataclass(frozen=True)
class AnyPower(Variation):
    """With the log of the denominator as a term too, so that its coefficient need not be 1."""

    adds_terms = True

    def apply(self, model: Model) -> Model:
        return replace(model, design=model.design.adding_numbers({LOG_TIME: _logs(model)}))


@dataclass(frozen=True)
class Denominator:
    analysis: Analysis
    test: Test  # that the power is 1

    def freed(self, label: str) -> Refit:
        return self.analysis.under(AnyPower(), label=f"Letting the rate depend on {label}")

    def beside_curves(self, names: Collection[str]) -> Test:
        """The test, once these variables have curves."""
        return _test(self.analysis.varied(Curved(frozenset(names))))


def measure(outcome: Count, fit: Fit, analysis: Analysis) -> Denominator | None:
    """Where no count is above 1, the event itself may have ended the time."""
    if outcome.time is None or not fit.contrasts or outcome.y.max() <= 1 or not np.ptp(outcome.time):
        return None
    analysis.require_answer()
    test = _test(analysis)
    return Denominator(analysis, test) if np.isfinite(test.p) else None


def _test(analysis: Analysis) -> Test:
    return analysis.typical_tests(lambda own: added_tests(own, [lambda rows: _logs(own.model)[None, rows]]))[0]


def _logs(model: Model) -> Floats:
    assert model.design.outcome.time is not None
    return np.log(model.design.outcome.time)
