"""One copy of a table that the file holds several times over, where no column numbers the copies."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from modelreview.decisions.base import Decision, ScriptLine
from modelreview.errors import ReviewError

if TYPE_CHECKING:
    from modelreview.worksheet import Wording, Worksheet

COPIES = "The file held several copies of the table"


class OneCopy(Decision):
    kind: Literal["one_copy"] = "one_copy"
    copies: int = Field(ge=2)  # one below the other
    size: int = Field(ge=1)  # the rows in each
    kept: int = Field(default=1, ge=1)  # counted from 1

    @property
    def usual_reasons(self) -> tuple[str, ...]:
        return (COPIES,)

    def narrowed(self, wanted: object) -> None:
        """It says nothing about a file of other patients."""

    def action(self, wording: "Wording") -> str:
        return f"We kept only copy {self.kept:,} of the {self.copies:,} copies of the table that the file held"

    def apply(self, sheet: "Worksheet") -> ScriptLine:
        rows = sheet.table.frame.index
        if len(rows) != self.copies * self.size or self.kept > self.copies:
            raise ReviewError(
                f"A decision keeps copy {self.kept:,} of {self.copies:,}, each of {self.size:,} rows, but the table "
                f"has {len(rows):,} rows. Undo it."
            )
        first, last = (self.kept - 1) * self.size + 1, self.kept * self.size
        sheet.leave_out((rows < first) | (rows > last), "restriction", "in another copy of the table")
        return ScriptLine(
            f"eligible[-({first}:{last})] <- FALSE", f"eligible &= (d.index >= {first}) & (d.index <= {last})"
        )
