"""Another version of the data file, taken up after the results of the first were seen."""

from typing import TYPE_CHECKING, Literal

from modelreview.decisions.base import Decision

if TYPE_CHECKING:
    from modelreview.worksheet import Wording


class NewData(Decision):
    kind: Literal["new_data"] = "new_data"
    name: str  # these two are the earlier file's
    sha256: str
    after_results: bool = True

    @property
    def alters_analysis(self) -> bool:
        """The earlier data are not at hand, so the analysis as first planned is fitted to the new ones too."""
        return False

    @property
    def usual_reasons(self) -> tuple[str, ...]:
        return ()

    def action(self, wording: "Wording") -> str:
        if wording.public:
            return "We repeated every analysis on a revised data file [say what was corrected or added, and why]"
        return f"We replaced the data file {self.name} (SHA-256 {self.sha256}) with another version"
