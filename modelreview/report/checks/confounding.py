"""How the E-values were worked out."""

from collections.abc import Iterator

from modelreview.checks.confounding import Confounding, Conversion
from modelreview.report.presentation import Passage, Presentation, Reply
from modelreview.report.view import View

CONVERSIONS: dict[Conversion, str] = {
    "none": "",
    "same risks": ", from the ratio of the risks whose difference is reported",
    "time lost": ", from the ratio of the mean times lost before the horizon",
    "rare": ", taking the outcome to be rare",
    "common odds": ", with the square root of the odds ratio as the risk ratio",
    "common hazard": ", with the hazard ratio converted to a risk ratio for a common outcome",
    "standardised": ", with the standardised difference converted to an approximate risk ratio",
}


def _methods(confounding: Confounding) -> Iterator[str]:
    yield f"Sensitivity to unmeasured confounding was expressed by E-values{CONVERSIONS[confounding.conversion]}."


def _reply(view: View, confounding: Confounding) -> Iterator[str]:
    yield "It cannot be ruled out."
    yield from view.found("confounding")


PRESENTATION = Presentation(
    Confounding,
    topic="confounding",
    sentences={Passage.METHODS: _methods},
    is_extra=lambda _: True,
    reply=Reply("Could unmeasured confounding explain the result?", _reply),
)
