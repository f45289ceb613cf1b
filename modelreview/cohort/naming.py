"""What a sentence calls this study's outcome, groups, people and time. Every phrase is fit for mid-sentence."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from modelreview import words
from modelreview.cohort.outcome import SOUNDS_CENSORED, time_unit
from modelreview.cohort.outcome_kind import suggest_family
from modelreview.decisions import Value
from modelreview.plan import Plan
from modelreview.proper_names import PLACES
from modelreview.tables import Table
from modelreview.worksheet import recognises

# These lists choose between wordings. They decide nothing about the analysis.
AFFIRMATIVE, NEGATIVE = ("yes", "true", "y"), ("no", "false", "n")
HAPPENED, ABSENT = ("1", *AFFIRMATIVE), ("none", "absent")
SMOKED, PREPOSITION = re.compile(r"smoke[ds]?((?: .*)?)"), re.compile(r" (?:at|by|during|for|from|in|to|with) ")
PERSON = re.compile(r"(.*[ -])?(smoker|drinker|user|carrier|donor|responder|survivor)")
ADJECTIVE = re.compile(
    r"[a-z]{2,}[^e\W]ed|(fe)?male|pregnant|obese|overweight|frail|elderly|(diab|asthm)[ae]tic|hypertensive"
)
DEATHS = ("died", "dead", "deceased", "death")
DIED_OF = re.compile(r"(?:died|dead) (?:of|from) (.+)", re.IGNORECASE)
NAMES_NO_EVENT = re.compile(
    r"((vital|final|first|event)[ _.]?)?(status|outcome|event|result|response|y|d|delta|case)\d?"
)
MOST_IN_OWN_UNIT = 120  # so that 72 months does not stand as 6 years beside 78 months
PER_YEAR = {"years": 1.0, "months": 12.0, "weeks": 365.25 / 7, "days": 365.25, "hours": 365.25 * 24}
ROMAN_NUMERAL = re.compile(r"(I{1,3}|IV|VI{0,3}|IX|XI{0,2})[A-Ca-c]?\d?")  # as of a stage: III, IIb
GLANCE = 5000  # rows
UNNAMED_EVENT = "the event"


def _having(trait: str, has: bool) -> str:
    """with diabetes, who were smokers, who were not vaccinated."""
    if smoking := SMOKED.fullmatch(trait):
        return f"who {'smoked' if has else 'did not smoke'}{smoking[1]}"
    first = PREPOSITION.split(trait)[0]
    if PERSON.fullmatch(trait) or (ADJECTIVE.fullmatch(first) and first not in DEATHS):
        return f"who were {'' if has else 'not '}{trait}{'s' if PERSON.fullmatch(trait) else ''}"
    return f"{'with' if has else 'without'} {trait}"


@dataclass(frozen=True)
class Naming:
    table: Table
    plan: Plan

    @property
    def people(self) -> str:
        """patients, or the author's own word, such as women."""
        return self.plan.participants or f"{self.person}s"

    @property
    def person(self) -> str:
        """One of them. A survey is of a population, most of whom are nobody's patients."""
        return "participant" if self.plan.participants or self.plan.sampling == "survey" else "patient"

    @property
    def followed(self) -> str:
        """What a curve or a risk counts. A patient's intervals are joined, but their eyes or lesions are not."""
        return "observations" if self._are_rows_parts else self.people

    @property
    def _are_rows_parts(self) -> bool:
        return bool(self.plan.repeated) and not (self.plan.entry and self.plan.row_is != "visit")

    @property
    def cluster(self) -> str:
        """To follow "each": patient, hospital."""
        name = self.plan.cluster
        return "patient" if name is None or name == self.plan.patient else self.table.column(name).phrase

    @property
    def event(self) -> str:
        """To follow "the risk of": death, low birth weight. For a measurement or a count, it is the outcome."""
        if self.plan.event is not None:
            return self.status(self.plan.event)
        column, stated = self.table.column(self.plan.outcome), self.plan.event_names.get(self.plan.outcome, {})
        obvious = (name for code, name in stated.items() if column.level_name(code).casefold() in HAPPENED)
        return next(obvious, None) or self._outcome_as_event()

    @property
    def risk(self) -> str:
        """To follow "predicted". Where patients were picked by their outcome, the model's figure is nobody's risk."""
        return "share of cases" if self.plan.picked_by_outcome else self.plan.risk_name

    @property
    def is_event_named(self) -> bool:
        return self.event != UNNAMED_EVENT

    def defined_event(self, level: str | None) -> str:
        """For the methods, where an event with no name is traced to its code and left for the author to name."""
        if self.is_event_named:
            return self.event
        return f"[name the event that is recorded as “{level}” in {self.table.column(self.plan.outcome).phrase}]"

    def _outcome_as_event(self) -> str:
        label = self.table.column(self.plan.outcome).label
        if label.casefold() in DEATHS:
            return "death"
        return UNNAMED_EVENT if NAMES_NO_EVENT.fullmatch(label.casefold()) else words.lower(label)

    def status(self, level: Value) -> str:
        """Any value of the outcome as a noun, such as a competing event: death, transplant, stage (severe)."""
        column = self.table.column(self.plan.outcome)
        name = column.level_name(level)
        if own := self._stated(self.plan.event_names, column.name, level):
            return own
        is_the_event = self.plan.event is None or recognises(column, level, self.plan.event)
        if name.casefold() in HAPPENED and is_the_event:
            return self._outcome_as_event()
        if name.casefold() in DEATHS:
            return "death"
        if cause := DIED_OF.fullmatch(name):
            return f"death from {cause[1]}"
        if not NAMES_NO_EVENT.fullmatch(column.label.casefold()):
            return f"{column.phrase} ({words.lower(name)})"
        if name.replace(" ", "").replace("-", "").isalpha():
            is_nameless = is_the_event and NAMES_NO_EVENT.fullmatch(name.casefold())
            return UNNAMED_EVENT if is_nameless else words.lower(name)
        return UNNAMED_EVENT if is_the_event else f"{column.phrase} {name}"

    def group(self, name: str, level: Value) -> str:
        """To follow "in": women, the placebo group, patients with diabetes, patients with trt = 2."""
        if own := self._stated(self.plan.group_names, name, level):
            return own
        column = self.table.column(name)
        shown = self.in_sentence(name, column.level_name(level))
        is_arm = self.plan.is_trial and name in self.plan.exposures
        if self._is_yes_or_no(name):
            has = shown.casefold() in AFFIRMATIVE
            if is_arm:
                return f"the {column.phrase} group" if has else "the control group"
            return f"{self._those_with(name)} {_having(column.phrase, has)}"
        if shown.casefold() in ("male", "female"):
            return f"{shown.casefold()} {self.people}"
        if shown.casefold() in ABSENT:
            return f"{self._those_with(name)} with no {column.phrase}"
        if self.is_code(name, level):
            return f"{self._those_with(name)} with {column.phrase} = {column.show(level)}"
        return f"the {shown} group"

    def _those_with(self, name: str) -> str:
        """Where one eye was treated and the other not, neither group is of patients."""
        if not (self._are_rows_parts and (patient := self.plan.patient or self.plan.cluster)):
            return self.people
        glance = self.table.frame[:GLANCE]
        is_mixed = glance[name].groupby(glance[patient], observed=True).nunique() > 1
        return "observations" if is_mixed.mean() > 0.5 else self.people

    def after_a_count(self, name: str, level: Value) -> str:
        """The same group, to follow "339": in the placebo group, women treated early."""
        group = self.group(name, level)
        return f"in {group}" if group.startswith("the ") or group.endswith(("group", "arm")) else group

    def in_sentence(self, name: str, shown: str) -> str:
        """One of a column's categories. Beside a place that we know, the others are taken for places too."""
        column, cells = self.table.column(name), self.table.frame[name]
        others = cells.cat.categories if column.kind == "text" else column.value_labels.values()
        is_proper = any(other in PLACES for other in others) and shown.casefold() not in ("other", "unknown", *ABSENT)
        return shown if is_proper else words.lower(shown)

    def heading(self, name: str, level: Value) -> str:
        """The same group, to head a column or a box: Placebo, Smokers, Diabetes: yes."""
        column = self.table.column(name)
        if own := self._stated(self.plan.group_names, name, level):
            return words.capital(own.removeprefix("the "))
        if column.level_name(level).casefold() in ABSENT:
            return f"No {column.phrase}"
        if self._is_yes_or_no(name) or self.is_code(name, level):
            return f"{words.capital(column.label)}: {self.in_sentence(name, column.show(level))}"
        return words.capital(column.level_name(level))

    def short(self, name: str, level: Value, *, under_name: bool = False) -> str:
        """For a legend or a row: Placebo, Yes, 50-59, but Trt: 2, unless it stands under the variable's name."""
        shown = self.table.column(name).level_name(level)
        is_bare = not under_name and self.is_code(name, level) and shown.lstrip("−-").replace(".", "").isalnum()
        return self.heading(name, level) if is_bare or self._stated(self.plan.group_names, name, level) else shown

    def reads_as_no_event(self, level: Value) -> bool:
        """Of a value of the outcome, such as Alive or 0."""
        shown = self.table.column(self.plan.outcome).level_name(level)
        return bool(SOUNDS_CENSORED.search(shown)) or shown.casefold() in ("0", "never", *NEGATIVE, *ABSENT)

    def is_code(self, name: str, level: Value) -> bool:
        """Whether nothing says what it means. Even 0 and 1 may be two sexes, or two drugs."""
        shown = self.table.column(name).level_name(level)
        is_word = shown[:1].isalpha() and (len(shown) > 2 or shown.casefold() == "no" or self._is_yes_or_no(name))
        is_word = is_word and not ROMAN_NUMERAL.fullmatch(shown)
        return not (is_word or self._stated(self.plan.group_names, name, level))

    def _stated(self, names: Mapping[str, Mapping[str, str]], name: str, level: Value) -> str | None:
        column = self.table.column(name)
        codes = (code for code in names.get(name, {}) if column.level_name(code) == column.level_name(level))
        return next((names[name][code] for code in codes), None)

    def _is_yes_or_no(self, name: str) -> bool:
        column = self.table.column(name)
        names = {column.level_name(level).casefold() for level in self.table.frame[name].dropna().unique()}
        return names <= {*AFFIRMATIVE, *NEGATIVE}

    @property
    def time_unit(self) -> str | None:
        return time_unit(self.table, self.plan)

    @property
    def per_year(self) -> float | None:
        """How many of the unit of time make a year, if it is one that we know."""
        return PER_YEAR.get(words.unit_of_time(self.time_unit or "") or "")

    def time(self, value: float) -> str:
        """A moment or a length of follow-up: 90 days, 5 years for 1,826 days, 6.2 years, or "not reached" for NaN."""
        if math.isnan(value):
            return "not reached"
        years = value / self.per_year if self.per_year else 0
        if value > MOST_IN_OWN_UNIT and abs(years - round(years)) < 0.003 * years:
            return words.step(round(years), "years")
        if years >= 2 and value > MOST_IN_OWN_UNIT:
            return f"{words.fixed(years, 1)} years"
        rounded = round(value, words.decimals_for(value))
        return words.step(rounded, self.time_unit) if self.time_unit else words.amount(rounded)

    def person_time(self, total: float) -> str:
        """5,148 person-years. A total of under ten years keeps its own unit."""
        divisor, unit = self.person_time_unit(total)
        return f"{words.number(total / divisor)} {unit}"

    def person_time_unit(self, total: float) -> tuple[float, str]:
        """What to divide times by in a study with this much follow-up, and what they then are."""
        whose = "observation" if self._may_times_overlap else "person"
        if self.per_year and total >= 10 * self.per_year:
            return self.per_year, f"{whose}-years"
        if unit := words.unit_of_time(self.time_unit or ""):
            return 1.0, f"{whose}-{unit}"
        return 1.0, self.time_unit or f"units of {self.denominator or f'{whose}-time'}"

    @property
    def denominator(self) -> str | None:
        """What a count is divided by, unless its unit shows it to be a time: a population, or expected deaths."""
        if not self.plan.time or self._is_survival or words.unit_of_time(self.time_unit or ""):
            return None
        return self.table.column(self.plan.time).phrase

    @property
    def _is_survival(self) -> bool:
        plan = self.plan
        return bool(plan.time) and (plan.family or suggest_family(self.table, plan)[0]) in ("cox", "fine_gray")

    @property
    def _may_times_overlap(self) -> bool:
        """Two eyes are followed at once, whereas a patient's counts are of one period after another."""
        return self._are_rows_parts and self._is_survival
