"""A change to the model: a card's remedy, or an edit made after the results were seen."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, model_validator

from modelreview.decisions.base import Decision
from modelreview.errors import ReviewError

if TYPE_CHECKING:
    from modelreview.worksheet import Wording

REASONS = (
    "A check of the model showed the need",
    "It is the same measurement in another unit",
    "It follows the protocol",
    "Clinical judgement",
    "A reviewer asked for it",
    "The first model was set up by mistake",
)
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
    def usual_reasons(self) -> tuple[str, ...]:
        return (*REASONS, RESTATES)

    def action(self, wording: "Wording") -> str:
        return f"We {self.summary}"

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
        kept_items = [item for item in value or () if item in new or item not in old]
        return kept_items + [item for item in new if item not in old and item not in kept_items]
    return new
