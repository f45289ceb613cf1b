"""What was said earlier. A look at another outcome, exposure or purpose loses nothing that was said of this one."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from modelreview.plan import OF_THE_OUTCOME, SOLE_ROLES
from modelreview.ui.draft import Draft, predictors

OF_THE_EXPOSURE = ("measured_later", "exposure_varies", "reference")
OF_THE_PURPOSE = ("competing", "measure", "horizon", "entry", "exposed_from", "periods", "important_difference")
QUESTION = ("outcome", "purpose", "exposures", "sampling", "row_is")


@dataclass(frozen=True)
class Trail:
    """The answers that one question has had in a row, each with all the others as they then stood."""

    question: str = ""
    steps: tuple[tuple[object, Draft], ...] = ()

    def leaving(self, question: str, answer: object, draft: Draft) -> "Trail":
        earlier = self.steps if question == self.question else ()
        return Trail(question, (*earlier, (_unordered(answer), draft)))

    def at(self, answer: object) -> Draft | None:
        return next((draft for earlier, draft in self.steps if earlier == _unordered(answer)), None)


def _unordered(answer: object) -> object:
    return set(answer) if isinstance(answer, list | tuple) else answer


@dataclass(frozen=True)
class Memory:
    """The latest answers for each subject. A `place` is that of an analysis, and `columns` are the table's."""

    drafts: Mapping[tuple[object, ...], Draft] = field(default_factory=dict)

    def with_exposure(self, draft: Draft, given: Draft) -> "Memory":
        answered = [name for name in OF_THE_EXPOSURE if draft[name] is not None or name in given]
        return Memory({**self.drafts, **{_exposure(name, draft): draft for name in answered}})

    def with_question(self, place: int, draft: Draft) -> "Memory":
        return Memory({**self.drafts, _question(place, draft): draft})

    def of_exposure(self, draft: Draft, given: Draft) -> Draft:
        """On a return to an exposure, or to fewer covariates, what was said of them before."""
        if given.keys().isdisjoint({"exposures", "covariates", "purpose"}):
            return {}
        later, varies, coded = (self.drafts.get(_exposure(name, draft)) for name in OF_THE_EXPOSURE)
        found: Draft = {}
        if later and draft["measured_later"] is None and set(predictors(draft)) <= set(predictors(later)):
            found["measured_later"] = later["measured_later"]
        if varies and draft["exposure_varies"] is None:
            found["exposure_varies"] = varies["exposure_varies"]
        if coded and "exposures" in given:
            earlier = {name: level for name, level in coded["reference"].items() if name in draft["exposures"]}
            found["reference"] = earlier | draft["reference"]
        return {name: value for name, value in found.items() if name not in given}

    def of_outcome(self, place: int, draft: Draft, columns: Collection[str]) -> Draft:
        """The answers that come back with the draft's outcome."""
        if not (said := self._said(place, draft, columns)):
            return {}
        found, outcome = {name: said[name] for name in (*OF_THE_OUTCOME, "matched")}, draft["outcome"]
        for name in ("transforms", "order"):  # its log scale, or the order of its categories
            found[name] = draft[name] | {column: own for column, own in said[name].items() if column == outcome}
        freed = set(said["strata"]) - set(said["categorical"])  # as covariates, they were made categories
        found["categorical"] = tuple(name for name in draft["categorical"] if name not in freed)
        if said["covariates"] == draft["covariates"] and not draft["measured_later"]:
            found["measured_later"] = said["measured_later"]
        return found

    def of_purpose(self, place: int, draft: Draft, columns: Collection[str]) -> Draft:
        """Those that another purpose emptied, unless the event or its follow-up has changed since."""
        said = self._said(place, draft, columns)
        if not said or any(said[name] != draft[name] for name in ("event", "time", "start")):
            return {}
        found = {name: said[name] for name in (*OF_THE_PURPOSE, "penalty") if said[name] and not draft[name]}
        return found | ({"family": said["family"]} if "competing" in found else {})

    def _said(self, place: int, draft: Draft, columns: Collection[str]) -> Draft:
        said = self.drafts.get(_question(place, draft), {})
        named = {*filter(None, map(said.get, SOLE_ROLES)), *said.get("strata", ()), *said.get("not_times", ())}
        return said if said.get("outcome") and named.issubset(columns) else {}


def _exposure(name: str, draft: Draft) -> tuple[object, ...]:
    return name, frozenset(draft["exposures"]), draft["purpose"] == "prediction"


def _question(place: int, draft: Draft) -> tuple[object, ...]:
    return place, *(draft[name] for name in QUESTION)
