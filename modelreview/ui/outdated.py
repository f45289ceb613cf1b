"""The answers that another answer puts an end to."""

from collections.abc import Iterator

from modelreview.estimators import FAMILIES
from modelreview.plan import PICKED_BY_OUTCOME, strata_as_covariates
from modelreview.ui.draft import Draft, predictors

TIMING: Draft = {"entry": None, "exposed_from": None, "periods": ()}


def outdated_by(before: Draft, given: Draft, *, results_seen: bool) -> Draft:
    """Each with its empty value. Those just given are the user's own, and stay."""
    changed = {name for name in given if given[name] != before[name]}
    timing = _timing(before, before | given, changed, results_seen=results_seen)
    gone = {name: TIMING[name] for name in timing} | ({"time_origin": None} if "time" in changed else {})
    gone |= dict.fromkeys(_said_of_others(before, before | given))
    gone = {name: empty for name, empty in gone.items() if name not in given}
    return _measures(before, given, changed) | gone | _freed_strata(before, before | given, changed)


def _said_of_others(before: Draft, draft: Draft) -> Iterator[str]:
    """A "no" holds only for the variables of which it was asked. A "yes" is a doubt, and is never dropped."""
    is_other_exposure = bool(set(draft["exposures"]) - set(before["exposures"]))
    is_other_moment = is_other_exposure or (draft["purpose"] == "prediction") != (before["purpose"] == "prediction")
    if before["measured_later"] == () and (is_other_moment or set(predictors(draft)) - set(predictors(before))):
        yield "measured_later"
    if before["exposure_varies"] is False and is_other_exposure:
        yield "exposure_varies"


def _freed_strata(before: Draft, draft: Draft, changed: set[str]) -> Draft:
    freed = [name for name in before["strata"] if name not in draft["strata"]]
    return strata_as_covariates(draft, freed) if changed & {"outcome", "time"} else {}


def _new_family_lacks(option: str, draft: Draft, changed: set[str]) -> bool:
    family = FAMILIES.get(draft["family"] or "")
    return "family" in changed and family is not None and option not in family.options


def _timing(before: Draft, draft: Draft, changed: set[str], *, results_seen: bool) -> set[str]:
    """Entry, the start of the exposure, and periods."""
    if "time" in changed or draft["purpose"] == "prediction":
        return set(TIMING)
    gone = {name for name in TIMING if _new_family_lacks(name, draft, changed)}
    if draft["exposures"][:1] != before["exposures"][:1]:
        gone.add("exposed_from")
    if not draft["exposures"]:
        gone.add("periods")
    if not results_seen:  # after that, an answer about the study never changes the model by itself
        if "exposure_varies" in changed and not draft["exposure_varies"]:
            gone.add("exposed_from")
        if "row_is" in changed and before["row_is"] == "interval":
            gone.add("entry")
    return gone


def _measures(before: Draft, given: Draft, changed: set[str]) -> Draft:
    """Competing events, the measure and the horizon."""
    draft, gone = before | given, dict[str, object]()

    def lacks(option: str) -> bool:
        return _new_family_lacks(option, draft, changed)

    events_change_places = "event" in changed and draft["event"] in draft["competing"] and before["event"] is not None
    if "outcome" in changed or not draft["time"] or draft["purpose"] == "prediction" or lacks("competing"):
        gone["competing"] = ()
    elif events_change_places:
        gone["competing"] = tuple(before["event"] if value == draft["event"] else value for value in draft["competing"])
    has_no_risks = changed & {"outcome", "time"} or draft["sampling"] in PICKED_BY_OUTCOME
    if has_no_risks or lacks("horizon"):
        gone["horizon"] = None
    is_cut_short = draft["measure"] == "rmst_difference" and draft["competing"]
    follows_no_one_curve = draft["periods"] or draft["exposed_from"] or draft["row_is"] == "interval"
    if has_no_risks or lacks("risk_measure") or draft["purpose"] != "effect" or is_cut_short or follows_no_one_curve:
        gone["measure"] = None
    gone = {name: value for name, value in gone.items() if name not in given}
    if (draft | gone)["measure"] != before["measure"] and "important_difference" not in given:
        gone["important_difference"] = None  # it was on the other scale
    if before["competing"] and not (draft | gone)["competing"] and draft["family"] == "fine_gray":
        gone["family"] = None
    return gone
