"""A change to the model: a card's remedy, or an edit made after the results were seen."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, model_validator

from modelreview.decisions import derive, reshaping
from modelreview.decisions.base import REASONS_TO_CHANGE, Decision
from modelreview.errors import ReviewError

if TYPE_CHECKING:
    from modelreview.worksheet import Wording

RESTATES = "This restates the comparisons, and leaves the fitted model as it was"


class Change(Decision):
    kind: Literal["change"] = "change"
    summary: str  # reads after "we", as in "modelled age with a spline"
    fields: dict[str, Any]  # plan field -> its new value
    before: dict[str, Any] = Field(default={})  # and the value that it replaced, so that each can be undone alone
    follows: bool = False  # the decision before it called for it, and takes it along when undone
    after_results: bool = True

    changes_model = True

    @property
    def is_shared(self) -> bool:
        return self.fields.keys() == {"missing_codes"}

    @property
    def restates(self) -> bool:
        """Whether it only turns comparisons round."""
        return self.reason == RESTATES and self.fields.keys() == {"reference"}

    @property
    def usual_reasons(self) -> tuple[str, ...]:
        """It shares the reason of a recipe or a reshaping that called for it."""
        return (*REASONS_TO_CHANGE, RESTATES, *derive.REASONS, *reshaping.REASONS)

    def action(self, wording: "Wording") -> str:
        return f"We {self.summary}" + (", a step that was later superseded" if wording.is_superseded else "")

    def is_superseded_by(self, later: Iterable[Decision]) -> bool:
        fields = dict(self.fields)
        for decision in later:
            fields |= decision.revise(fields) if decision.is_applied else {}
        again = self.revise(fields)
        altered = [name for name, value in self.fields.items() if value != self.before.get(name)]
        return bool(altered) and all(again[name] != fields[name] for name in altered)

    def takes_back(self, earlier: Decision) -> bool:
        """Whether it takes out of a list, such as the exposures, something that the earlier one put there."""
        if not (isinstance(earlier, Change) and self.is_applied):
            return False
        lists = (name for name, value in self.fields.items() if isinstance(value, list))
        return any(
            item in (earlier.fields.get(name) or ()) and item not in (earlier.before.get(name) or ())
            for name in lists
            for item in self.before.get(name) or ()
            if item not in self.fields[name]
        )

    def revise(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {name: _patched(fields.get(name), self.before.get(name), new) for name, new in self.fields.items()}

    @model_validator(mode="after")
    def _explained(self) -> Self:
        if not self.reason.strip():
            raise ReviewError("Give a reason for changing the model. The paper reports it.")
        return self


def _patched(value: Any, old: Any, new: Any) -> Any:
    """Only what lies between `old` and `new` is touched, at any depth."""
    if isinstance(value, dict) and isinstance(old, dict) and isinstance(new, dict):
        kept = {key: item for key, item in value.items() if key in new or key not in old}
        changed = [key for key in new if old.get(key) != new[key]]
        return kept | {key: _patched(value.get(key), old.get(key), new[key]) for key in changed}
    if isinstance(old, list) and isinstance(new, list):
        # In the order of `new`, which may be the whole change, as with the levels of a scale.
        own = [item for item in new if item in (value or ()) or item not in old]
        return own + [item for item in value or () if item not in new and item not in old]
    return new
