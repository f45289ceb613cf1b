"""The status of each number.

A match by chance is worse than none, so the fewer digits a number has, the more its labels must say.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from modelreview import words
from modelreview.manuscript import consistency, labels
from modelreview.manuscript.catalogue import Catalogue, own_estimate, rounding
from modelreview.manuscript.context import (
    CLOSE,
    RARE,
    SAME,
    TELLING,
    UNCOMMON,
    UNMISTAKABLE,
    Labelled,
    Surroundings,
    distance,
    is_row_of_a_model,
    rarity,
    without_p,
)
from modelreview.manuscript.facts import Among, Fact
from modelreview.manuscript.labels import stems
from modelreview.manuscript.quotes import Quote, Role, is_of_another_test
from modelreview.manuscript.slips import Cause, Slips
from modelreview.manuscript.typed import Typed, as_precisely

Status = Literal["matches", "differs", "inconsistent", "not_found"]
_INTERVAL: tuple[Role, ...] = ("value", "low", "high")
_ROLES: dict[Role, str] = {
    "value": "the first number",
    "low": "the lower limit",
    "high": "the upper limit",
    "sd": "the spread",
    "n": "the count",
    "total": "the total",
    "percent": "the percentage",
}
_ANALYSED = re.compile(r"(?i)\banaly[sz]|\bmodel|regression")
_ANOTHER_SIZE = re.compile(r"(?i)screen|exclu|eligib|invit|approach|needed|required|power|lost|missing")
_OTHER_MODEL = re.compile(r"(?i)model|adjust|\+|without|exclud|dropp|leaving")
_ASIDE = re.compile(
    r"(?i)sensitiv|subgroup|strat|exclu|omit|without|restrict|among|only|imput|robust|when|further|addition|similar"
    r"|model [0-9A-Z]\b|\+|adjust\w* for|supplement"
)
_WEIGHTED = re.compile(r"(?i)propensity|\bweight(?:ed|ing|s)\b|\bIPT?W\b")
_GROUPED = re.compile(r"(?i)\b(?:among|who|whose|groups?|arms?|those|without|cases|controls|survivors)\b")
_CHANGE = re.compile(r"(?i)lower|higher|greater|increase|decrease|reduc|more likely|less likely")
_STANDARD_ERROR = re.compile(r"\bS\.?EM?\b|(?i:standard error)")
MANY = 300  # patients; among fewer, some count of ours too often equals that of a variable which the data lack
LONGEST_ABSTRACT = 100  # results; past these, the abstract has ended without a heading
# The share of the words beside a number in our report that the draft must have beside it too.
SOME_WORDS, MOST_WORDS = 0.3, 0.6


@dataclass(frozen=True)
class Judged:
    quote: Quote
    status: Status
    explanation: str = ""  # which number it is, or what is amiss; it identifies nobody
    slip: str | None = None  # the kind of slip
    is_close: bool = False  # none of ours, but labelled as one of ours and close to it

    @property
    def needs_a_look(self) -> bool:
        return self.status in ("differs", "inconsistent") or self.is_close


def judge(quotes: Sequence[Quote], catalogue: Catalogue) -> Iterator[Judged]:
    return map(_Judge(quotes, catalogue).status, quotes)


class _Judge:
    def __init__(self, quotes: Sequence[Quote], catalogue: Catalogue) -> None:
        self.catalogue, self.draft = catalogue, Surroundings(quotes, catalogue)
        self.cells = [quote for quote in quotes if quote.cell and len(quote.numbers) > 1]
        self.abstract = {*[quote for quote in quotes if quote.place.piece.section == "abstract"][:LONGEST_ABSTRACT]}

    def status(self, quote: Quote) -> Judged:
        said = self.draft.labelled(quote)
        if swapped := self._of_another_arm(said):
            return swapped
        found = self._as_ours(said)
        if quote.is_ambiguous and not found:
            found = self._as_ours(self.draft.labelled(quote.as_mean))
        if found and found.status == "matches":
            return found
        if printed := self.catalogue.as_printed(quote):
            return _matching(quote, printed)
        if found := found or self._as_slip(said):
            return found
        miscopied = self._miscopied_in_arm(said) or self._miscopied(said)
        ours = miscopied or self._close_in_arm(said) or self._counterpart(said)
        if problem := self._contradiction(quote, ours):
            return Judged(quote, "inconsistent", f"{problem} {_here(quote, ours)}" if ours else problem)
        if miscopied:
            (role,) = (role for role in without_p(quote).numbers if not _fits(quote, miscopied, role))
            text = f"Only {_ROLES[role]} differs, as after a slip in copying. {_here(quote, miscopied)}"
            return Judged(quote, "differs", text, "copying")
        if ours and not all(_fits(quote, ours, role) for role in without_p(quote).numbers):
            text = (
                f"It seems to stand for one of ours. {_here(quote, ours)} If that is what you mean, yours may be "
                "miscopied, or come from an earlier version of the data or from another analysis."
            )
            return Judged(quote, "not_found", text, is_close=True)
        if "low" in quote.numbers and self.draft.model_of(quote):
            text = "The rest of this column is from the review's adjusted model, which has no such result."
            return Judged(quote, "not_found", text, is_close=True)
        return Judged(quote, "not_found")

    # The numbers are ours

    def _as_ours(self, said: Labelled) -> Judged | None:
        quote, core = said.quote, without_p(said.quote)
        facts = self.catalogue.fitting(core)
        if not facts and quote.statistic in ("estimate", None) and labels.DOWNWARD.search(quote.sentence):
            # "361 g lower" is −361 g.
            facts = [fact for fact in self.catalogue.fitting(_negated(core)) if fact.scale == "difference"]
        facts = [fact for fact in facts if self._is_meant(said, fact)]
        facts.sort(
            key=lambda f: (not (f.is_usual or f.is_size), f.variable not in said.subjects, not said.names_level_of(f))
        )
        # The report's rounded copy of a number must not excuse what its exact value shows.
        judged = [self._with_labels(said, fact) for fact in [fact for fact in facts if not fact.printed] or facts]
        return next((each for each in judged if each.status == "matches"), judged[0] if judged else None)

    def _is_meant(self, said: Labelled, fact: Fact) -> bool:
        quote, core, draft = said.quote, without_p(said.quote), self.draft
        rare, is_doubted = rarity(core), quote.is_cited or draft.is_foreign
        if fact.printed:
            if self._is_outdone(core, fact.printed):
                return False
            shared = _shared_words(quote, fact.printed)
            if len(core.numbers) == 1 and "n" in core.numbers and "percent" in fact.values:
                return False
            if len(core.numbers) == 1 or rare < UNCOMMON:
                return shared >= MOST_WORDS and not is_doubted
            if is_doubted or fact.statistic == "count":
                return (rare >= RARE or not is_doubted) and shared >= SOME_WORDS
            return rare >= RARE or shared >= SOME_WORDS
        if len(core.numbers) == 1:
            return not is_doubted and self._is_meant_alone(said, fact, rare)
        is_named = fact.variable in said.mentioned
        if is_doubted:
            return rare >= (RARE if is_named else UNMISTAKABLE)
        if fact.among and fact.among.variable not in (None, *said.mentioned) and self._is_of_everyone(quote):
            return False
        if is_named or fact.variable is None:
            return (
                rare >= UNCOMMON
                or (fact.variable in said.subjects and said.names_level_of(fact))
                or (draft.is_ours and rare >= TELLING)
            )
        if fact.statistic == "count":  # among our own patients, a percentage adds nothing to its count
            is_main = fact.is_size and fact.variable in (None, self.catalogue.review.cohort.plan.outcome)
            return (is_main and not quote.cell and not said.subjects and rare >= UNCOMMON) or self._is_likely(
                said, fact
            )
        if fact.is_usual and not said.subjects and fact.adjusted is not None and draft.model_of(quote) == fact.adjusted:
            return True
        if fact.among in said.groups or (fact.is_answer and not said.subjects):
            return rare >= UNCOMMON
        return rare >= RARE

    def _is_of_everyone(self, quote: Quote) -> bool:
        """A sentence's only mean or median, with no word of a group."""
        is_alone = quote.statistic in ("mean", "median") and not quote.cell and quote.rank[1] == 1
        return is_alone and self.draft.is_akin and not _GROUPED.search(quote.sentence)

    def _is_likely(self, said: Labelled, fact: Fact) -> bool:
        """Whether a count under no name that we know may be taken for one of the model's, which are few among many."""
        is_modelled = fact.is_usual and fact.variable in self.catalogue.review.cohort.plan.variables
        if not (self.draft.is_ours and is_modelled and fact.among) or said.quote.cell:
            return False
        is_grouped = fact.among.variable is None or "total" in said.quote.numbers
        is_unnamed = self.draft.named_in(said.quote.near) <= {fact.among.variable}
        return is_grouped and is_unnamed and fact.among.size >= MANY

    def _is_meant_alone(self, said: Labelled, fact: Fact, rare: float) -> bool:
        """A lone number equals something in any review."""
        quote, is_named = said.quote, fact.variable in said.subjects
        if fact.statistic == "estimate":
            if quote.statistic == "test":
                is_plain = not quote.cell and not is_of_another_test(quote.near)
                return is_named and fact.is_answer and fact.is_usual and is_plain
            is_implied = fact.is_answer and fact.is_usual and not said.subjects and rare >= UNCOMMON / 2
            return quote.scale == fact.scale and (is_named or is_implied)
        if fact.is_size and "n" in quote.numbers:
            if said.groups and self.draft.head_of(quote) == fact.values["n"]:
                return Among(fact.variable, fact.level) in said.groups
            is_plain = rare >= TELLING and (self.draft.is_ours or fact.variable is None)
            return is_plain or fact.variable in said.mentioned
        if not fact.among:
            return is_named and (fact.is_size or bool(_CHANGE.search(quote.near)))
        is_grouped = fact.among in said.groups if said.groups else fact.among.variable in (None, *said.mentioned)
        is_level = said.names_level_of(fact) or (self.draft.is_ours and rare >= UNCOMMON)
        return (is_named or (self.draft.is_ours and fact.variable in said.mentioned)) and is_grouped and is_level

    def _is_outdone(self, core: Quote, printed: Quote) -> bool:
        """Whether the printed number is known exactly, and then does not fit or has labels that say more."""
        if len(core.numbers) == 1:
            return False
        exact = [fact for fact in self.catalogue.fitting(without_p(printed)) if not fact.printed]
        if printed.cell and any(fact.among and fact.is_usual for fact in exact) and printed.statistic == "count":
            return bool(core.cell) and not stems(printed.cell.label) & stems(core.near)
        return bool(exact) and not any(all(_fits(core, fact, role) for role in core.numbers) for fact in exact)

    def _with_labels(self, said: Labelled, fact: Fact) -> Judged:
        quote = said.quote
        mistake = self._mislabelled(said, fact)
        if "p" not in quote.numbers or _fits(quote, fact, "p"):
            return Judged(quote, "differs", mistake[1], mistake[0]) if mistake else _matching(quote, fact)
        ours = fact.values.get("p", math.nan)
        typed = quote.numbers["p"]
        shown = (
            f"p = {as_precisely(ours, typed)}"
            if typed.half < 0.001 < ours and typed.text[0] not in "<>"
            else words.p_value(ours)
        )
        here = f" Here, {fact.name} has {shown}." if math.isfinite(ours) and not fact.printed else ""
        if mistake:
            also = f" The p-value differs too.{here}" if here else ""
            return Judged(quote, "differs", mistake[1] + also, mistake[0])
        if problem := consistency.contradiction(quote, fact.scale):
            return Judged(quote, "inconsistent", problem + here)
        if here:
            text = f"Only the p-value differs.{here} Yours may be miscopied, or from another kind of test."
            return Judged(quote, "differs", text, "p_value")
        return _matching(quote, fact)

    def _mislabelled(self, said: Labelled, fact: Fact) -> tuple[str, str] | None:
        quote, this = said.quote, f"This is {fact.name}"
        if fact.printed or quote.statistic == "test":
            return None
        usual = [each for each in self.catalogue.usual.get(fact.variable, []) if each.statistic == fact.statistic]
        fellows = [each for each in usual if each.level == fact.level]
        if None not in (said.adjusted, fact.adjusted) and said.adjusted != fact.adjusted:
            meant = [each for each in fellows if each.adjusted == said.adjusted and each.step == fact.step]
            kind = "adjusted" if said.adjusted else "crude"
            given = f"it stands among {kind} ones" if quote.adjusted is None else f"the draft calls it {kind}"
            return "crude", " ".join([f"{this}, but {given}.", *(_here(quote, each) for each in meant[:1])])
        is_aside = fact.statistic == "estimate" and not fact.is_usual and not fact.mistaken
        is_weighted = fact.is_weighted and bool(_WEIGHTED.search(quote.around))
        is_given_as_main = is_weighted or (said.adjusted is not None and len(self.cells) > 1)
        if is_aside and is_given_as_main and not _ASIDE.search(quote.around):
            meant = [
                each
                for each in fellows
                if (each.is_weighted and each.adjusted if is_weighted else each.adjusted == said.adjusted)
            ]
            if meant and not stems(fact.name) - stems(meant[0].name) & stems(quote.around):
                return "refit", f"{this}, but the draft gives it as the main result. {_here(quote, meant[0])}"
        scales = {quote.scale, fact.scale}
        if len(scales) == 2 and not scales & {None, "ratio", "difference"} and scales != {"risk", "rate"}:
            return "measure", f"{this}, but the draft calls it another kind of ratio."
        if fact.reference and labels.compares(quote.near, fact.reference, fact.level):
            return "reference", f"{this}, but the draft words the comparison the other way round."
        if fact.step and (step := labels.step_in(quote.near)) and step != fact.step:
            return "unit", f"{this}, but the draft gives it per {words.code(step)}."
        if fact.step not in (None, 1) and fact.variable in said.subjects and not _gives_a_step(quote):
            return "unit", f"{this}, but the draft gives no step, so readers will take it to be per one unit."
        if fact.mistaken == "logarithm" and quote.scale != "difference":
            return "unit", f"{this}, and not the ratio itself."
        if fact.mistaken == "standard error" and not _STANDARD_ERROR.search(quote.around):
            meant = [each for each in fellows if each.among == fact.among]
            text = f"{this} with its {fact.mistaken}, and not its standard deviation."
            return "spread", " ".join([text, *(_here(quote, each) for each in meant[:1])])
        if fact.among and said.groups and fact.among not in said.groups and fact.variable in said.subjects:
            meant = [each for each in fellows if each.among in said.groups]
            if meant and len(quote.numbers) > 1:
                return "group", f"{this}, but the draft gives it for another group. {_here(quote, meant[0])}"
        if quote.cell and fact.is_usual and stems(fact.level) and said.level is None and not said.names_level_of(fact):
            meant = [
                each for each in usual if stems(each.level) and each.among == fact.among and said.names_level_of(each)
            ]
            if meant and len(quote.numbers) > 1:
                return "row", f"{this}, but it stands in the row of “{quote.cell.label}”."
        if (cell := quote.cell) and fact.is_usual and fact.variable not in said.mentioned and len(quote.numbers) > 1:
            row = (
                None if _OTHER_MODEL.search(f"{cell.label} {cell.parent}") else self.catalogue.only_name_in(cell.label)
            )
            if row and any(each.statistic == fact.statistic for each in self.catalogue.usual.get(row, [])):
                return "row", f"{this}, but it stands in the row of “{cell.label}”."
        return self._miscounted(quote, fact)

    def _miscounted(self, quote: Quote, fact: Fact) -> tuple[str, str] | None:
        """The size of the file, given as the number analysed."""
        if fact.variable or not fact.is_size or quote.numbers.keys() != {"n"} or quote.cell:
            return None
        analysed = self.catalogue.usual[None][0]
        size, is_said = analysed.values["n"], _ANALYSED.search(quote.near) or labels.SCALE.search(quote.sentence)
        if is_said and fact.values["n"] > size and f"{size:.0f}" not in re.sub(r"[,.\s]", "", quote.place.piece.text):
            return "size", f"This is {fact.name}. {_here(quote, analysed)}"
        return None

    # The sentence gives the numbers to one group

    def _arm_facts(self, said: Labelled) -> list[Fact]:
        """Its group's summaries of the outcome, and of any column that its sentence names."""
        if not (said.arm and self.draft.is_on_our_question):
            return []
        core, outcome = without_p(said.quote), self.catalogue.review.cohort.plan.outcome
        return [
            fact
            for variable in sorted(said.mentioned | {outcome})
            for fact in self.catalogue.usual.get(variable, [])
            if fact.among == said.arm
            and core.statistic in (None, fact.statistic)
            and core.numbers.keys() <= fact.values.keys()
        ]

    def _of_another_arm(self, said: Labelled) -> Judged | None:
        quote, core, arm = said.quote, without_p(said.quote), said.arm
        if not arm or core.numbers.keys() == {"n"} or self.catalogue.as_printed(quote):
            return None
        fitting = [fact for fact in self.catalogue.fitting(core) if fact.among]
        if any(arm in (fact.among, Among(fact.variable, fact.level)) for fact in fitting):
            return None
        for meant in self._arm_facts(said):
            needed = TELLING if meant.variable in said.mentioned else UNCOMMON / 2 if self.draft.is_ours else RARE
            for fact in fitting if rarity(core) >= needed else ():
                is_alike = (fact.variable, fact.level, fact.statistic) == (meant.variable, meant.level, meant.statistic)
                if is_alike and fact.is_usual and fact.among and fact.among.variable == arm.variable:
                    text = f"This is {fact.name}, but the draft gives it to another group. {_here(quote, meant)}"
                    return Judged(quote, "differs", text, "group")
        return None

    def _miscopied_in_arm(self, said: Labelled) -> Fact | None:
        core = without_p(said.quote)
        facts = [
            fact
            for fact in self._arm_facts(said)
            if fact.variable in said.mentioned
            and sum(not _fits(core, fact, role) for role in core.numbers) == 1
            and _is_precise(core, fact)
        ]
        return min(facts, key=lambda fact: distance(core, fact), default=None)

    def _close_in_arm(self, said: Labelled) -> Fact | None:
        core = without_p(said.quote)
        facts = [f for f in self._arm_facts(said) if f.variable in said.mentioned and distance(core, f) <= 1]
        return min(facts, key=lambda fact: distance(core, fact), default=None) if len(core.numbers) > 1 else None

    # The numbers are ours with a slip

    def _as_slip(self, said: Labelled) -> Judged | None:
        quote, core = said.quote, without_p(said.quote)
        if quote.statistic not in ("estimate", None) or set(core.numbers) not in ({_INTERVAL[0]}, set(_INTERVAL)):
            return None
        if len(core.numbers) == 3:
            core = replace(core, numbers=_ordered(core.numbers["value"], core.numbers["low"], core.numbers["high"]))
        candidates = sorted(self.catalogue.slips, key=lambda slips: slips.contrast.variable not in said.subjects)
        for tier in ("restatements", "refits", "pairs"):
            found = [
                (slips, cause)
                for slips in candidates
                if rarity(core) >= self._rarity_needed(said, slips, tier)
                for cause in getattr(slips, tier)
                if _gives(cause, core) and (len(core.numbers) == 3 or cause.kind != "unit" or cause.step == 1)
            ]
            if found:
                return self._caused(said, found[:1] if tier == "pairs" else found)
        return None

    def _rarity_needed(self, said: Labelled, slips: Slips, tier: str) -> float:
        """Each slip that is tried is one more chance of a false one."""
        quote, variable = said.quote, slips.contrast.variable
        is_answer = variable in slips.review.answer.exposures
        is_named = variable in said.subjects or (is_answer and variable in said.mentioned)
        is_doubted = quote.is_cited or not self.draft.is_on_our_question
        if "low" not in quote.numbers:
            is_plain = is_named and not is_doubted and tier != "pairs" and quote.scale == own_estimate(slips).scale
            return UNCOMMON / 2 if is_plain else math.inf
        if is_named:
            return (UNMISTAKABLE if is_doubted else RARE) if tier == "pairs" else RARE if is_doubted else TELLING
        if self.draft.is_ours and not (is_doubted or said.subjects) and tier != "pairs":
            return UNCOMMON if tier == "restatements" else RARE
        if is_doubted or not (is_answer or quote.cell):
            return UNMISTAKABLE if is_answer and tier != "pairs" else math.inf
        return UNMISTAKABLE if tier == "pairs" else RARE

    def _caused(self, said: Labelled, found: list[tuple[Slips, Cause]]) -> Judged:
        quote = said.quote
        for slips, cause in found:
            if sides := _stated(quote, cause):
                name = f"the {slips.answer.effect.name} for {words.lower(slips.contrast.label)}, restated ({sides})"
                problem = consistency.contradiction(quote, own_estimate(slips).scale)
                return (
                    Judged(quote, "inconsistent", problem) if problem else Judged(quote, "matches", f"This is {name}.")
                )
        slips, cause = next((pair for pair in found if said.names_level_of(own_estimate(pair[0]))), found[0])
        texts = dict.fromkeys([cause.text, *(other.text for each, other in found if each is slips)])
        own = own_estimate(slips)
        alike = [f for f in self.catalogue.usual.get(own.variable, []) if (f.scale, f.level) == (own.scale, own.level)]
        alike = [
            f
            for f in alike
            if (f.adjusted is False) == (said.adjusted is False) and (f.step == own.step or cause.kind != "unit")
        ]
        ours = (
            min(alike, key=lambda fact: distance(without_p(quote), fact)) if own.step and alike else (alike or [own])[0]
        )
        here = _here(quote, ours if slips.review is self.catalogue.review else own)
        text = f"This is what you get {'; or '.join(list(texts)[:2])}. {here}"
        return Judged(quote, "differs", text, cause.kind)

    def _miscopied(self, said: Labelled) -> Fact | None:
        """One of ours with the same labels, and the same numbers but for one."""
        quote, core = said.quote, without_p(said.quote)
        if len(core.numbers) < 2 or quote.is_cited or not self.draft.is_on_our_question:
            return None
        facts = [fact for fact in self.catalogue.fitting(core, but=1) if self._is_miscopy_of(said, fact)]
        return min(facts, key=lambda fact: (bool(fact.printed), distance(core, fact)), default=None)

    def _is_miscopy_of(self, said: Labelled, fact: Fact) -> bool:
        core = without_p(said.quote)
        is_telling = len(core.numbers) == 3 and min(rarity(core), _rarity_of(core, fact)) >= UNCOMMON
        if fact.printed:
            shared = _shared_words(said.quote, fact.printed)
            is_alike = fact.statistic == core.statistic and fact.scale in (None, said.quote.scale or fact.scale)
            return is_alike and is_telling and shared >= SOME_WORDS
        if fact.statistic == "estimate" and is_telling:
            return fact.variable in said.mentioned or _rarity_of(core, fact) >= RARE
        if fact.is_usual and is_telling and fact.variable in (None, *said.mentioned):
            return True
        if self._is_likely(said, fact) and not self.draft.is_share(core):
            return _is_precise(core, fact) and (_fits(core, fact, "n") or rarity(core) >= 5 * RARE)
        return self._is_labelled_as(said, fact) and (
            bool(said.groups) or distance(core, fact) <= 1 or (self.draft.is_ours and _is_precise(core, fact))
        )

    def _is_labelled_as(self, said: Labelled, fact: Fact) -> bool:
        quote = said.quote
        # The author's word for a code is unknown, so the numbers must tell the category.
        is_coded = self.draft.is_akin and said.level is None and not quote.cell and not stems(fact.level)
        if not (fact.is_usual and fact.variable in said.subjects and (is_coded or said.names_level_of(fact))):
            return False
        if fact.among:
            is_range = "low" in quote.numbers and re.search(r"(?i)(?<!quartile )range|\bmin", quote.around)
            is_grouped = fact.among in said.groups if said.groups else fact.among.variable in (None, *said.mentioned)
            if self.draft.is_akin and not said.groups and len(quote.numbers) > 1:
                is_grouped = is_grouped or fact.among.variable in self.catalogue.review.cohort.plan.exposures
            return is_grouped and not is_range
        return labels.may_be(quote.scale, fact.scale) and said.adjusted in (None, fact.adjusted or False, fact.adjusted)

    def _counterpart(self, said: Labelled) -> Fact | None:
        """The number of ours that it is labelled as, if the two are close."""
        quote, core = said.quote, without_p(said.quote)
        if quote.is_cited or not self.draft.is_on_our_question or quote.statistic == "test":
            return None
        if core.numbers.keys() == {"n"}:
            return self._near_size(said)
        if not quote.cell and not self.draft.named_in(quote.near) and self.draft.is_share(core):
            return None
        is_vague = quote.statistic == "count" and not (self.draft.is_akin and self.draft.named_in(quote.near))
        if len(core.numbers) == 1 and (is_vague or quote.place.piece.section == "discussion"):
            return None
        facts = [
            fact
            for variable in sorted(said.subjects)
            for fact in self.catalogue.usual.get(variable, [])
            if quote.statistic in (None, fact.statistic) and core.numbers.keys() <= fact.values.keys()
        ]
        is_placed = self.draft.model_of(quote) is not None
        close = [
            fact
            for fact in facts
            if self._is_labelled_as(said, fact)
            and (distance(core, fact) <= 1 or (said.groups if fact.among else is_placed))
        ]
        is_unnamed = not self.draft.named_in(quote.near) - {self.catalogue.review.cohort.plan.outcome}
        if not close and is_unnamed and self.draft.is_akin and len(core.numbers) > 1:
            close = [fact for fact in self.catalogue.facts if self._is_likeness_of(said, fact)]
        return min(close, key=lambda fact: distance(core, fact), default=None)

    def _is_likeness_of(self, said: Labelled, fact: Fact) -> bool:
        """Under no name that we know, but so close to one of the model's that it can hardly be anything else."""
        core = without_p(said.quote)
        if not (fact.is_usual and fact.statistic == core.statistic and core.numbers.keys() <= fact.values.keys()):
            return False
        if fact.statistic == "estimate":
            is_free = not core.cell or is_row_of_a_model(core)
            return is_free and said.adjusted in (None, fact.adjusted) and distance(core, fact) <= SAME
        return self._is_likely(said, fact) and not self.draft.is_share(core) and distance(core, fact) <= CLOSE / 2

    def _near_size(self, said: Labelled) -> Fact | None:
        quote, typed = said.quote, said.quote.numbers["n"]
        if quote.cell and self.draft.head_of(quote) == typed.value:
            sizes = [
                f
                for g in said.groups
                for f in self.catalogue.usual.get(g.variable, [])
                if f.is_size and f.level == g.level
            ]
            return sizes[0] if sizes else None
        if quote.cell and said.subjects and self.draft.is_akin:
            counts = [
                f for name in sorted(said.subjects) for f in self.catalogue.usual.get(name, []) if "n" in f.values
            ]
            close = [fact for fact in counts if said.names_level_of(fact) and distance(quote, fact) <= 1]
            return min(close, key=lambda fact: (fact.among != Among(), distance(quote, fact)), default=None)
        analysed = self.catalogue.usual[None][0]
        if (quote.cell and not is_row_of_a_model(quote)) or _ANOTHER_SIZE.search(quote.near):
            return None
        if "identif" in quote.near and f"{analysed.values['n']:.0f}" in re.sub(r"[,.\s]", "", quote.place.piece.text):
            return None
        sizes = [analysed]
        if self.draft.is_akin and re.search(r"\b(?:group|arm)\b", quote.after):
            exposures = self.catalogue.review.cohort.plan.exposures
            sizes += [fact for name in exposures for fact in self.catalogue.usual.get(name, []) if fact.is_size]
        near = [fact for fact in sizes if _is_near(typed.value, fact.values["n"])]
        return min(near, key=lambda fact: abs(typed.value - fact.values["n"]), default=None)

    def _contradiction(self, quote: Quote, ours: Fact | None) -> str | None:
        problem = consistency.contradiction(quote, quote.scale or (ours.scale if ours else None))
        is_count = not quote.is_ambiguous or (ours is not None and ours.statistic == "count")
        if not problem and quote.cell and (total := self.draft.head_of(quote)) and is_count:
            if ours and ours.values.get("total") == total and quote.numbers.keys() == {"n", "percent"}:
                problem = consistency.against_total(quote, total) if _fits(quote, ours, "n") else None
            problem = problem or consistency.against_column(quote, total, self.draft.fellows_of(quote))
        if not problem and quote in self.abstract and not quote.is_cited:
            problem = consistency.against_tables(quote, self.cells)
        return problem


def _matching(quote: Quote, fact: Fact) -> Judged:
    return Judged(
        quote, "matches", words.stopped(f"This is {fact.name}") if not fact.printed else f"This is {fact.name}"
    )


def _is_near(typed: float, size: float) -> bool:
    ours, theirs = f"{size:.0f}", f"{typed:.0f}"
    is_mistyped = len(ours) == len(theirs) > 2 and (
        sum(map(str.__ne__, ours, theirs)) == 1 or sorted(ours) == sorted(theirs)
    )
    return is_mistyped or abs(typed - size) <= size / 20


def _fits(quote: Quote, fact: Fact, role: Role) -> bool:
    return quote.numbers[role].fits(fact.values.get(role, math.nan), rounding(fact, role))


def _gives(cause: Cause, core: Quote) -> bool:
    # R reads its profile limits off a spline, which is right to about four digits.
    slack = 3e-4 if cause.kind == "profile" else 0
    values = dict(zip(_INTERVAL, cause.values, strict=True))
    return all(typed.fits(values[role], slack * abs(values[role])) for role, typed in core.numbers.items())


def _stated(quote: Quote, cause: Cause) -> str | None:
    """What the draft says that makes this no slip."""
    if cause.step is not None and cause.step == labels.step_in(quote.near):
        return f"per {words.code(cause.step)}"
    if cause.unit and cause.unit in re.findall(r"[A-Za-z]+", f"{quote.near} {quote.cell.header if quote.cell else ''}"):
        return f"in {cause.unit}"
    return " vs ".join(cause.sides) if all(cause.sides) and labels.compares(quote.near, *cause.sides) else None


def _gives_a_step(quote: Quote) -> bool:
    """Or may do so, in a footnote."""
    words_beside = f"{quote.cell.parent} {quote.cell.label}" if quote.cell else f"{quote.before} {quote.after}"
    return bool(re.search(r"[0-9*†‡§¶]|(?i:decade)", words_beside) or labels.step_in(quote.around))


def _ordered(value: Typed, *limits: Typed) -> dict[Role, Typed]:
    return {"value": value, "low": min(limits, key=lambda t: t.value), "high": max(limits, key=lambda t: t.value)}


def _negated(core: Quote) -> Quote:
    turned = {
        role: Typed(t.text, tuple((-value, half) for value, half in t.readings)) for role, t in core.numbers.items()
    }
    if turned.keys() == set(_INTERVAL):
        turned = _ordered(turned["value"], turned["low"], turned["high"])
    return replace(core, numbers=turned)


def _shared_words(quote: Quote, printed: Quote) -> float:
    cell = printed.cell
    is_lone = len(without_p(quote).numbers) == 1
    own = stems(f"{cell.label} {cell.header} {cell.table.caption if is_lone else ''}" if cell else printed.sentence)
    return len(own & stems(quote.around)) / len(own) if own else 0


def _rarity_of(core: Quote, fact: Fact) -> float:
    """Of our own numbers, if they were typed as precisely."""
    numbers = {role: Typed("", ((fact.values[role], typed.half),)) for role, typed in core.numbers.items()}
    return rarity(replace(core, numbers=numbers))


def _is_precise(core: Quote, fact: Fact) -> bool:
    """Whether a number that agrees has enough digits to mean something."""
    return any(_fits(core, fact, role) and abs(t.value) >= 50 * t.half for role, t in core.numbers.items())


def _here(quote: Quote, fact: Fact) -> str:
    """Our own numbers, in the draft's form and to its precision."""
    roles = [role for role in without_p(quote).numbers if math.isfinite(fact.values.get(role, math.nan))]
    if fact.printed:
        return f"We have {fact.printed.text} {fact.name}."
    ours = {role: as_precisely(fact.values[role], quote.numbers[role]) for role in roles}
    if fact.statistic == "count":
        first = "/".join(ours[role] for role in ("n", "total") if role in ours)
        second = f"{ours['percent']}%" if "percent" in ours else ""
    else:
        first, second = ours.get("value", ""), " to ".join(ours[role] for role in ("low", "high", "sd") if role in ours)
    return f"Here, {fact.name} is {f'{first} ({second})' if first and second else first or second}."
