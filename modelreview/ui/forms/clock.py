"""Step 2: what was said of one outcome's follow-up is neither carried to another nor dropped without asking."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from modelreview import words
from modelreview.ui import widgets
from modelreview.ui.draft import Draft
from modelreview.ui.work import Work

STARTS = {"entry": "patients were at risk only from {}", "exposed_from": "the exposure began at {}"}


@contextmanager
def watching(work: Work) -> Iterator[None]:
    """Around a change of the outcome or of its time."""
    before, timed_outcome = work.draft, _timed_outcome(work)
    yield
    after = work.draft
    is_carried = after["time"] and after["time"] == before["time"] and after["outcome"] != timed_outcome
    work.aside["carried_time"] = {(after["outcome"], after["time"]): timed_outcome} if is_carried else {}
    if any(before[field] and not after[field] for field in STARTS):
        work.aside["dropped_starts"] = {work.place: {field: before[field] for field in (*STARTS, "time_origin")}}


def _timed_outcome(work: Work) -> str | None:
    """The outcome for which the present time was chosen."""
    carried: dict[tuple[str, str], str | None] = work.aside.get("carried_time", {})
    return carried.get((work.draft["outcome"], work.draft["time"]), work.draft["outcome"])


def _dropped_starts(work: Work) -> Draft:
    draft, dropped = work.draft, work.aside.get("dropped_starts", {}).get(work.place, {})
    columns = {dropped[field] for field in STARTS if dropped.get(field)}
    can_return = columns <= work.edited.columns.keys() - {draft["time"], draft["outcome"]}
    return dropped if draft["time"] and can_return and not any(draft[field] for field in STARTS) else {}


def unanswered(work: Work) -> str:
    if _timed_outcome(work) != work.draft["outcome"]:
        return "Say whether the follow-up time belongs to this outcome."
    return "Say whether this follow-up starts as the earlier one did." if _dropped_starts(work) else ""


def ask(work: Work, clear_time: Callable[[], None]) -> None:
    def confirm_time(is_its_own: bool) -> None:
        work.forget("carried_time")
        if not is_its_own:
            clear_time()

    def confirm_starts(still_hold: bool) -> None:
        work.forget("dropped_starts")
        if still_hold:
            work.answer(**dropped)

    def phrase(name: str) -> str:
        return work.edited.column(name).phrase

    draft = work.draft
    if _timed_outcome(work) != draft["outcome"]:
        widgets.Field("same_time", None, confirm_time).choose(
            f"You chose {phrase(draft['time'])} for another outcome. Is it also the follow-up time for "
            f"{phrase(draft['outcome'])}?",
            {True: "Yes", False: "No, I will choose again"},
            horizontal=True,
        )
    elif dropped := _dropped_starts(work):
        said = words.listing(clause.format(phrase(dropped[f])) for f, clause in STARTS.items() if dropped[f])
        widgets.Field("same_starts", None, confirm_starts).choose(
            f"With the earlier follow-up, {said}. Does that hold for {phrase(draft['time'])} too?",
            {True: "Yes, both are counted from the same moment", False: "No"},
            horizontal=True,
        )
