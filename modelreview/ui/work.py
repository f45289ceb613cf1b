"""One tab's state: a table, a plan, and the answers on the forms. All else is derived from these."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

from modelreview import secondary
from modelreview.arrays import Mask
from modelreview.cohort import RecordEntry, prepared, select
from modelreview.decisions import Decision, Reshaping, change
from modelreview.errors import ReviewError
from modelreview.plan import Plan
from modelreview.reading import Reading
from modelreview.reviewing import review
from modelreview.saved import DataFile, Progress, Saved
from modelreview.tables import Table, read_bytes
from modelreview.ui import changes, study_answers
from modelreview.ui import draft as drafts
from modelreview.ui.derived import Derived
from modelreview.ui.memory import Memory, Trail
from modelreview.ui.outdated import outdated_by
from modelreview.worksheet import Worksheet

NEEDS_A_REASON = "You have seen the results, so give a reason. The paper reports it."
ANALYSES_KEPT = 2  # so that undoing the last change refits nothing


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)
    reading: Reading = field(default_factory=Reading)
    credit: str = ""  # an example has one


@dataclass(eq=False)
class Work:
    offered: Upload | None = None  # the last file offered, whether or not it could be read
    upload: Upload | None = None  # the last one that could
    table: Table | None = None
    waiting: Saved | None = None  # a saved review that needs its data
    draft: drafts.Draft = field(default_factory=drafts.blank)
    stated: Plan | None = None  # the last complete plan on the forms
    plan: Plan | None = None  # the plan with its history; once results are seen, it changes only with a reason
    place: int = 0  # of the open analysis, which `plan` and the forms are about; 0 is the primary
    primary: Plan | None = None  # while another analysis is open
    preparation: tuple[Decision, ...] = ()  # the decisions while there is no plan to hold them
    unfinished: str = "Choose the outcome."  # why the draft is not a plan
    seen: bool = False
    second_file: Table | None = None  # of other patients, to test a prediction model on
    awaited: DataFile | None = None  # the second file of a saved review, until it is added again
    before: "Work | None" = None  # the review that this one replaced, in case that was a slip
    aside: dict[str, Any] = field(default_factory=dict)  # answers that are no part of a plan
    memory: Memory = field(default_factory=Memory)
    trail: Trail = field(default_factory=Trail)  # any other answer or decision ends it
    analyses: list[Derived] = field(default_factory=list)

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        own = (len(self.upload.data) if self.upload else 0) + (8 * self.table.frame.size if self.table else 0)
        own += 8 * self.second_file.frame.size if self.second_file else 0
        return own + (self.before.size if self.before else 0)

    @property
    def credit(self) -> str:
        return self.upload.credit if self.upload else ""

    def copy(self) -> Self:
        return replace(self, aside=dict(self.aside), analyses=list(self.analyses))

    @property
    def whole(self) -> Plan:
        """The primary plan, which holds every analysis."""
        assert self.plan
        return self._holding(self.plan)

    def _holding(self, plan: Plan) -> Plan:
        return secondary.holding(self.primary, self.place, plan) if self.primary else plan

    @property
    def is_being_set_up(self) -> bool:
        """Whether a secondary analysis is open whose result has not been shown, and so can be changed freely."""
        return self.primary is not None and not self.primary.secondary[self.place - 1].seen

    def open_analysis(self, place: int, whole: Plan | None = None) -> None:
        """Turn the forms to this analysis, of the review as it stands or of another version of it."""
        assert self.table
        if self.unrecorded:
            raise ReviewError("First give a reason for your change to this analysis, or keep the model as it was.")
        whole = whole or self.whole
        plan = secondary.plan_at(whole, place)
        select(self.table, plan)
        self.place, self.primary = place, whole if place else None
        self.forget("offered")
        self.adopt(plan)

    def revise_analyses(self, whole: Plan) -> None:
        """Take this list of analyses, in which the open one is as it was."""
        assert self.plan
        if self.primary:
            self.primary = whole
        else:
            self.plan = self.plan.but(secondary=whole.secondary)

    def _require_others_stand(self, plan: Plan) -> None:
        """A decision on the data must not take away a column that another analysis uses."""
        assert self.table and self.plan
        before, after = self.whole, self._holding(plan)
        if not after.secondary or plan.decisions[: len(self.plan.decisions)] == self.plan.decisions:
            return
        for place, name in secondary.names(after).items():
            obstacle = place != self.place and _obstacle(self.table, after, place)
            if obstacle and not _obstacle(self.table, before, place):
                raise ReviewError(f"“{name}” needs this. Change or remove that analysis first. {obstacle}")

    def drop_offer(self) -> None:
        """Give up on a file that was refused, or on a saved review whose data never came."""
        self.offered, self.waiting = self.upload, None
        self.aside.pop("refusal", None)

    def answer(self, **fields: Any) -> None:
        """Take these answers, even if they leave the question unfinished."""
        assert self.table
        self.trail = Trail() if fields else self.trail
        draft = self.draft | fields | drafts.following_cluster(self.draft, fields)
        draft |= outdated_by(self.draft, fields, results_seen=self.seen)
        draft |= self.memory.of_exposure(draft, fields)
        self.memory = self.memory.with_exposure(draft, fields)
        try:
            stated = drafts.plan_from(draft, self.plan, self.preparation)
        except ReviewError as problem:
            self.draft, self.unfinished = draft, str(problem)
            return
        self.draft, self.stated, self.unfinished = draft, drafts.suited_to(self.table, stated), ""
        before = self.plan
        if not (self.seen and self.plan):
            self.plan, self.preparation = self.stated, ()
        elif descriptions := self._differences()[0]:
            self.plan = self.plan.describing(descriptions)
        if before and self.primary:
            self.primary = study_answers.passed_back(self.table, before, self.plan, self.primary)
        elif before:
            self.plan = study_answers.passed_on(self.table, before, self.plan)
            self.plan = study_answers.with_references(self.table, before, self.plan)

    @contextmanager
    def answering(self, question: str, old: object, new: object) -> Iterator[None]:
        """Around a new answer on a form. One that is taken back brings back all that it put an end to."""
        trail, draft, subject = self.trail, self.draft, self._subject
        yield
        if (self.draft == draft and question != trail.question) or self._subject != subject:
            return
        # An unfinished question hides the later forms, among them the one that would mend this.
        if (twice := drafts.in_two_roles(self.draft)) and not drafts.in_two_roles(draft):
            self.draft = draft
            self.answer()
            raise ReviewError(f"The model already uses {self.edited.column(twice).phrase}. Give each column one role.")
        trail = trail.leaving(question, old, draft)
        if earlier := trail.at(new):
            self.draft = earlier
            self.answer()
        self.trail = trail

    @property
    def _subject(self) -> tuple[int, list[Decision]]:
        """Which analysis the forms are about, and of what table."""
        return self.place, [decision for decision in self.decisions if not decision.changes_model]

    def answer_for(self, field: str, name: str, value: object) -> None:
        """One column's entry in a field such as `labels`. None removes it."""
        entries = {**(self.draft[field] or {}), name: value}
        self.answer(**{field: {key: entry for key, entry in entries.items() if entry is not None}})

    def forget(self, form: str) -> None:
        """Empty a form whose answers are kept aside."""
        self.aside = {key: value for key, value in self.aside.items() if key.partition(":")[0] != form}

    def adopt(self, plan: Plan) -> None:
        """Take this plan, and set the forms to it."""
        assert self.table
        cohort = select(self.table, plan)  # refuses a plan that does not suit the table
        self.draft = drafts.draft_of(plan) | {"correlation": drafts.wanted_correlation(cohort, self.draft)}
        self.plan, self.preparation, self.trail = plan, (), Trail()
        self.seen |= plan.shows_results_were_seen
        self.answer()

    def _adopt_changed(self, plan: Plan) -> None:
        assert self.table and self.plan
        self.adopt(plan if self.primary else study_answers.with_references(self.table, self.plan, plan))

    def decide(self, plan: Plan) -> None:
        """Take this plan, which differs only in its decisions."""
        assert self.table and self.plan
        self._require_others_stand(plan)
        if drafts.draft_of(plan) != drafts.draft_of(self.plan):
            pending = self.progress.unrecorded
            self._adopt_changed(plan)
            self.answer(**pending)
        else:
            select(self.table, plan)
            self.plan = plan
            self.answer()

    def withdraw(self, plan: Plan) -> None:
        """After the results: take this plan, in which a decision is undone. A column that is lost leaves the model."""
        assert self.table and self.plan
        made, kept = ({n for d in each.decisions if d.is_applied for n in d.makes} for each in (self.plan, plan))
        if not (lost := made - kept - self.table.columns.keys()):
            self.decide(plan)
            return
        plan = changes.without_columns(plan, lost, self.edited)
        self._require_others_stand(plan)
        left = drafts.without(self.draft, lost)
        pending = {name: left[name] for name in self.progress.unrecorded if self.draft["outcome"] not in lost}
        self.adopt(plan)
        self.answer(**pending)

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return self.plan.decisions if self.plan else self.preparation

    def preview(self, *decisions: Decision) -> Worksheet:
        """The table as these further decisions would leave it."""
        assert self.table
        return prepared(self.table, (*self.decisions, *decisions), self.plan)[0]

    def prepare(self, *decisions: Decision) -> None:
        """Add decisions on the data, whether or not there is a plan yet. A refusal changes nothing."""
        if not self.seen:
            self.redecide((*self.decisions, *decisions))
            return
        assert self.plan
        if not all(decision.reason.strip() for decision in decisions):
            raise ReviewError(NEEDS_A_REASON)
        self.decide(self.plan.deciding(*(decision.but(after_results=True) for decision in decisions)))

    def reshape(self, decision: Reshaping) -> None:
        """As `prepare`, and the question follows its columns and rows. After the results, that is on record too."""
        if not self.seen:
            self.redecide((*self.decisions, decision))
            return
        assert self.table and self.plan
        if not decision.reason.strip():
            raise ReviewError(NEEDS_A_REASON)
        table, sheet = self.table, self.preview(decision)

        def follow(plan: Plan, is_seen: bool) -> Plan:
            if is_seen:
                return changes.reshaped(table, plan, decision, sheet)
            answers = drafts.following(drafts.draft_of(plan), decision, sheet)
            return drafts.suited_to(table, drafts.plan_from(answers, plan))

        plan = follow(self.plan.deciding(decision.but(after_results=True)), True)
        whole = study_answers.following_layout(self._holding(plan), self.place, follow)
        plan = secondary.plan_at(whole, self.place)
        review(table, plan)  # a layout that cannot be fitted is refused, not recorded
        self.adopt(plan)
        self.revise_analyses(whole)

    def redecide(self, decisions: Sequence[Decision]) -> None:
        """Before any result: these decisions in place of all. An answer follows its column, or goes with it."""
        assert self.table and not self.seen
        sheet = prepared(self.table, decisions, self.plan)[0]
        before, after = ([d for d in each if isinstance(d, Reshaping)] for each in (self.decisions, decisions))
        names: dict[str, str | None] = dict.fromkeys(self.edited.columns.keys() - sheet.table.columns.keys())
        made = [d for d in after if d not in before]
        names |= {old: new for d in made for old, new in drafts.moved_by(d).items()}
        # A column that is stacked into another is gone from the table, but its codes for unknown still count.
        codes = {name: codes for name, codes in self.draft["missing_codes"].items() if name in sheet.arrivals}
        trial = replace(self, plan=None, stated=None, preparation=tuple(decisions))
        table = self.table

        def moved(draft: drafts.Draft) -> drafts.Draft:
            if after == before:
                return drafts.renamed(draft, names) | {"missing_codes": codes}
            patient = after[-1].patient if after else names.get(draft["patient"], draft["patient"])
            return drafts.with_visits(drafts.laid_out(draft, names, sheet, patient), made) | {"missing_codes": codes}

        def follow(plan: Plan, _: bool) -> Plan:
            return drafts.suited_to(table, drafts.plan_from(moved(drafts.draft_of(plan)), plan))

        # The last complete answers stand while those on the forms are unfinished.
        for draft in [drafts.draft_of(self.plan), self.draft] if self.plan else [self.draft]:
            trial.answer(**moved(draft))
        if self.plan and (self.primary or self.plan.secondary):
            if not trial.plan:
                raise ReviewError("This analysis uses that column. Put another in its place in step 2 first.")
            trial.plan = trial.plan.but(secondary=self.plan.secondary)
            if after == before:
                self._require_others_stand(trial.plan)
            else:
                trial.revise_analyses(study_answers.following_layout(trial.whole, self.place, follow))
        vars(self).update(vars(trial))

    def take_second_file(self, name: str, data: bytes) -> None:
        self.second_file, self.awaited = read_bytes(data, name, **self.draft["reading"].for_another_file()), None

    def drop_second_file(self) -> None:
        self.second_file = self.awaited = None

    @property
    def progress(self) -> Progress:
        """All that a saved review needs beside the plan."""
        assert self.plan
        agreed = drafts.draft_of(self.plan)
        answers = {name: value for name, value in self.draft.items() if value != agreed[name] and name != "reading"}
        return Progress(
            self.seen,
            answers if self.unrecorded or self.unfinished else {},
            self.aside.get("why_changed", ""),
            DataFile.of(self.second_file) if self.second_file else self.awaited,
            self.place,
            self.aside.get("centre"),
            self.aside.get("centre_added", False),
        )

    def take_up(self, plan: Plan, progress: Progress) -> None:
        """Go on from a saved review. One that does not say whether results had been seen is taken to have."""
        self.adopt(plan)
        self.aside["may_be_unseen"] = progress.seen is None and not self.seen
        if progress.seen is not False:
            self.see_results(of_all=progress.seen is None)
        if progress.analysis:
            self.open_analysis(progress.analysis)
        self.answer(**progress.unrecorded)
        self.aside.update(centre=progress.centre, centre_added=progress.centre_added)
        self.aside["why_changed"], self.awaited = progress.reason, progress.second_file

    def see_results(self, *, of_all: bool = True) -> None:
        assert self.plan
        if of_all and not all(each.seen for each in self.whole.secondary):
            self.revise_analyses(secondary.all_seen(self.whole))
            self.draft = self.draft | {"family": self.plan.current().family}
        if not self.seen:
            self.seen, self.draft = True, self.draft | {"family": self.plan.family}

    @property
    def unrecorded(self) -> drafts.Draft:
        """How the forms depart from the model whose results were seen."""
        return self._differences()[1] if self.seen and not self.unfinished else {}

    @property
    def change_summary(self) -> str:
        assert self.plan and self.stated
        return changes.summary(self.edited, self.plan.current(), self.stated)

    def record_change(self, reason: str) -> None:
        assert self.plan
        plan, fields, restated, trail = self.plan, self.unrecorded, self.restated, self.trail
        # Codes for unknown reach every analysis, so they are a change of their own.
        shared = {name: fields.pop(name) for name in ["missing_codes"] if name in fields}
        rest = {name: value for name, value in fields.items() if name not in restated}
        for part, why in ((shared, reason.strip()), (rest, reason.strip()), (restated, change.RESTATES)):
            if part:
                summary = changes.summary(self.edited, plan.current(), plan.current().but(**part))
                plan = plan.changing(summary, part, why)
        self._adopt_changed(plan)
        self.trail = trail

    @property
    def restated(self) -> drafts.Draft:
        """The part of `unrecorded` that leaves the fit as it was. It goes on record by itself, with no reason asked."""
        assert self.plan and self.stated
        is_restated = "reference" in self.unrecorded and changes.restates(self.plan.current(), self.stated)
        return {"reference": self.unrecorded["reference"]} if is_restated else {}

    @property
    def analysis(self) -> Derived:
        """Of the last complete answers. With a change unrecorded, it must not be used to show results."""
        plan = self.stated if self.unrecorded else self.plan
        assert self.table and plan
        matches = (known for known in self.analyses if known.table is self.table and known.plan == plan)
        found = next(matches, None) or Derived(self.table, plan)
        self.analyses = [found, *(other for other in self.analyses if other is not found)][:ANALYSES_KEPT]
        return found

    def require_fit(self, plan: Plan) -> None:
        """Refuses a plan that cannot be fitted. Its review is kept, so that taking the plan fits nothing again."""
        assert self.table
        tried = Derived(self.table, plan)
        _ = tried.review
        self.analyses = [tried, *self.analyses][:ANALYSES_KEPT]

    @property
    def record(self) -> tuple[RecordEntry, ...]:
        """The decisions, with the changes of model that `analysis` lacks while another awaits its reason."""
        assert self.table
        if not self.plan:
            return self._prepared[1]
        return (select(self.table, self.plan) if self.unrecorded else self.analysis.cohort).record

    @property
    def edited(self) -> Table:
        """The table with the user's labels and decisions."""
        assert self.table
        return self.analysis.cohort.table if self.plan else self._prepared[0].table

    @property
    def eligible(self) -> Mask:
        return self.analysis.cohort.eligible if self.plan else self._prepared[0].eligible

    @property
    def _prepared(self) -> tuple[Worksheet, tuple[RecordEntry, ...]]:
        assert self.table
        if self.aside.get("prepared", (None,))[0] != (key := (self.table, self.preparation)):
            self.aside["prepared"] = (key, prepared(*key))
        return self.aside["prepared"][1]

    def _differences(self) -> tuple[drafts.Draft, drafts.Draft]:
        assert self.table and self.plan and self.stated
        if self.aside.get("differences", (None,))[0] != (key := (self.table, self.plan, self.stated)):
            # Tidied like the forms' plan, so that an answer which no longer applies is not taken for a change.
            agreed = drafts.suited_to(self.table, drafts.plan_from(drafts.draft_of(self.plan), self.plan))
            self.aside["differences"] = (key, changes.differences(self.table, agreed, self.stated))
        free, changed = map(dict, self.aside["differences"][1])
        if self.is_being_set_up:
            free |= {name: changed.pop(name) for name in changed.keys() - {"missing_codes"}}
        return free, changed


def _obstacle(table: Table, whole: Plan, place: int) -> ReviewError | None:
    try:
        select(table, secondary.plan_at(whole, place))
    except ReviewError as refusal:
        return refusal
    return None
