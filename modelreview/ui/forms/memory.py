"""Step 2: a look at another outcome, or at another purpose, loses nothing that was said of this one."""

from modelreview.plan import OF_THE_OUTCOME, SOLE_ROLES
from modelreview.ui.draft import Draft
from modelreview.ui.forms import clock
from modelreview.ui.work import Work

OF_THE_PURPOSE = ("competing", "measure", "horizon", "entry", "exposed_from", "periods", "important_difference")


def remember(work: Work) -> None:
    if not clock.unanswered(work):
        work.aside["questions"] = work.aside.get("questions", {}) | {_question(work, work.draft): work.draft}


def of_outcome(work: Work, name: str | None, fields: Draft) -> Draft:
    """The answers that come back with this outcome, given the other `fields` that are about to change."""
    if not (said := _said_before(work, {"outcome": name})):
        return {}
    found = {field: said[field] for field in (*OF_THE_OUTCOME, "matched")}
    for field in ("transforms", "order"):  # its log scale, or the order of its categories
        found[field] = (work.draft | fields)[field] | {key: own for key, own in said[field].items() if key == name}
    if said["covariates"] == work.draft["covariates"] and not work.draft["measured_later"]:
        found["measured_later"] = said["measured_later"]
    return found


def of_purpose(work: Work, purpose: str) -> Draft:
    """Those that another purpose emptied, unless the event or its follow-up has changed since."""
    said, draft = _said_before(work, {"purpose": purpose}), work.draft
    if not said or any(said[field] != draft[field] for field in ("event", "time", "start")):
        return {}
    found = {field: said[field] for field in (*OF_THE_PURPOSE, "penalty") if said[field] and not draft[field]}
    return found | ({"family": said["family"]} if "competing" in found else {})


def _question(work: Work, draft: Draft) -> tuple[object, ...]:
    return work.place, *(draft[field] for field in ("outcome", "purpose", "exposures", "sampling", "row_is"))


def _said_before(work: Work, changes: Draft) -> Draft:
    said: Draft = work.aside.get("questions", {}).get(_question(work, work.draft | changes), {})
    named = {*filter(None, map(said.get, SOLE_ROLES)), *said.get("strata", ()), *said.get("not_times", ())}
    return said if said.get("outcome") and named <= work.edited.columns.keys() else {}
