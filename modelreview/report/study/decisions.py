"""The user's decisions in words, and what they did to the answer."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from modelreview import words
from modelreview.advice.declaring import signature
from modelreview.cohort import Cohort, matching
from modelreview.cohort.replay import RecordEntry
from modelreview.decisions import Numbering, Value
from modelreview.decisions.base import IN_THE_AUDIT
from modelreview.decisions.declaration import Declaration
from modelreview.errors import ReviewError
from modelreview.report.answer import scale
from modelreview.report.answer.method import method_title
from modelreview.report.blocks import Blocks, Grid, Paragraph
from modelreview.report.view import View, analysed
from modelreview.reviewing import Review
from modelreview.tables import Table
from modelreview.worksheet.values import folded

FEWEST_PLACEHOLDERS = 5  # rows with one date

ANALYSED = "Number analysed"


def decisions_grid(review: Review) -> Grid | None:
    """For a journal. The review must be the anonymous one."""
    cohort = review.cohort
    titles = {signature(finding, cohort): finding.title for finding in review.findings if finding.declared}

    def described(entry: RecordEntry) -> str:
        if not isinstance(entry.decision, Declaration):
            return entry.text(public=True)
        if entry.decision.alarm in titles:
            return entry.decision.describe_as(titles[entry.decision.alarm], cohort.wording)
        return f"{entry.text(public=True)} That warning does not arise in the analysis reported here."

    made = map(described, _by_the_author(cohort))
    on_rows = {entry.text(public=True) for entry in (*cohort.record, *cohort.undone) if entry.decision.concerns_rows}
    texts = Counter([*made, *undone(cohort, public=True)])
    rows = tuple(
        (text, cohort.counts.cell(times) if text in on_rows else f"{times:,}") for text, times in texts.items()
    )
    note = "Changes to a further analysis alone are given with its methods." if review.plan.secondary else ""
    return Grid("Every correction, exclusion and change", ("What was done", "Times"), rows, note) if rows else None


def _by_the_author(cohort: Cohort) -> list[RecordEntry]:
    """Numbering is the report's own doing, and changes nothing."""
    return [entry for entry in cohort.record if not isinstance(entry.decision, Numbering)]


def undone(cohort: Cohort, *, public: bool, shared_too: bool = True) -> list[str]:
    entries = (entry for entry in cohort.undone if shared_too or not entry.decision.is_shared)
    return [
        f"Tried, and later undone: {entry.text(public=public)}"
        if entry.decision.revoked is None
        else f"{entry.text(public=public)} It was later restored."
        for entry in entries
    ]


def unknown_codes(cohort: Cohort) -> Iterator[str]:
    in_use = {part for name in cohort.columns_in_use for part in (name, *cohort.origins.parts(name))}
    for name, codes in cohort.plan.missing_codes.items():
        first = cohort.first_with(name)
        label = cohort.table.columns.get(name, first.column(name)).phrase
        used = [code for code in codes if (name, code) not in cohort.unmatched]
        if name not in in_use or cohort.identifies(name, as_amount=True) or cohort.blank_means_none(name):
            continue
        if named := [
            f"“{code}”" if isinstance(code, str) else words.code(code) for code in used if _is_code(first, name, code)
        ]:
            yield f"In {label}, {words.listing(named, last='or')} stood for a missing value."
        if len(named) < len(used):
            yield f"In {label}, entries that could not be used were treated as missing."
    for name in filter(cohort.blank_means_none, cohort.columns_in_use):
        first = cohort.source
        was_filled = first.frame[name].notna() | first.frame.index.isin(list(first.column(name).unreadable))
        if blanked := int((was_filled & cohort.amended.frame[name].isna() & cohort.used).sum()):
            entries = cohort.counts.sum(
                blanked, noun="entry that could not be used was", plural="entries that could not be used were"
            )
            yield f"In {cohort.table.column(name).phrase}, {entries} taken to mean that there was none."


def _is_code(table: Table, name: str, code: Value) -> bool:
    """Unreadable text is somebody's remark or mistyped date, and so is a date that few rows share."""
    rows = int(matching(table, name, [code]).sum())
    if table.column(name).kind == "date":
        return rows >= FEWEST_PLACEHOLDERS
    return bool(rows) or folded(code) not in map(folded, table.column(name).unreadable.values())


def row_work(cohort: Cohort, see: str) -> Iterator[str]:
    """Work on single records, counted. `see` cites the table of decisions."""
    for after_results, when in {False: "In checking the data", True: "After the results were seen"}.items():
        cells: dict[tuple[str, str], set[object]] = {}
        for entry in cohort.record:
            if entry.decision.after_results == after_results and (tally := entry.tally):
                cells.setdefault((tally.noun, tally.done), set()).update(tally.cells)
        counted = [
            f"{cohort.counts.sum(len(n), noun=f'{noun} was', plural=f'{noun}s were')} {done}"
            for (noun, done), n in cells.items()
        ]
        if counted:
            yield f"{when}, {words.listing(counted)}{see}."


def decisions_in_methods(view: View) -> Iterator[str]:
    """A declared alarm is left to the limitations."""
    cohort, see = view.review.cohort, view.see("decisions")
    if masked := [
        column.phrase
        for column in cohort.file.columns.values()
        if column.stand_ins and column.name in cohort.columns_in_use
    ]:
        yield f"In {words.listing(masked)}, text that only one patient had is called a rare value in this report."
    yield from row_work(cohort, see)
    made = [e for e in cohort.record if e.decision.is_applied and not (e.decision.concerns_rows or e.decision.declares)]
    made = [entry for entry in made if not (view.is_secondary and entry.decision.is_shared)]
    for _, run in groupby(made, lambda e: (e.decision.after_results, e.decision.public_reason(e.decision.reason))):
        yield from _with_one_reason(list(run))
    yield from (entry.text(public=True) for entry in cohort.record if not entry.decision.is_applied)
    if cohort.undone:
        tried = words.count(len(cohort.undone), "further change was", "further changes were")
        yield f"After the results were seen, {tried} tried and undone{see}."
    if all(entry.decision.declares for entry in _by_the_author(cohort)):
        yield "[Report any correction or exclusion that was made before this analysis.]"


def _with_one_reason(entries: list[RecordEntry]) -> Iterator[str]:
    """Decisions that were made in a row, at one stage and for one reason, which is given once."""
    first = entries[0].decision
    actions = [entry.decision.action(replace(entry.wording, public=True)) for entry in entries]
    reason = first.public_reason(first.reason).removesuffix(".")
    why = f" {reason}" if reason == IN_THE_AUDIT else f" ({reason[0].lower()}{reason[1:]})" if reason else ""
    if not (why or first.after_results):
        yield from (f"{action}." for action in actions)
        return
    opening = f"After the results were seen, {words.lower(actions[0])}" if first.after_results else actions[0]
    yield f"{'; '.join([opening, *map(words.lower, actions[1:])])}{why}."


def planned_beside_current(review: Review, *, public: bool = False) -> Blocks:
    """Empty unless a decision was made after the results were seen."""
    try:
        first = review.first_planned
    except ReviewError as refusal:
        if public:  # the refusal may name a row
            return [Paragraph("The analysis as first planned cannot be fitted to these data, so it is not shown.")]
        return [Paragraph(f"The analysis as first planned cannot be fitted, so there is nothing to compare. {refusal}")]
    if first is None:
        return []
    before, now = _results(first), _results(review)
    if before["Outcome"] == now["Outcome"]:
        del before["Outcome"], now["Outcome"]
    if public:
        before[ANALYSED] = analysed(review, first.fit.design.observations)
    rows = tuple((name, *(results.get(name, "not estimated") for results in (before, now))) for name in before | now)
    note = "Report both. Readers need to know what was planned, and what was decided after seeing the results."
    if public:
        note = "“As first planned” leaves out every decision that was made after the results were seen."
    elif first.fit.design.size != review.fit.design.size:
        note += " The two analyses use different rows."
    caption = "The analysis as first planned, and as it stands"
    return [Grid(caption, ("", "As first planned", "As reported" if public else "Now"), rows, note)]


def _results(review: Review) -> dict[str, str]:
    answer, fit = review.answer, review.fit
    results = {
        "Outcome": words.capital(scale.event_name(answer)),
        "Model": words.capital(method_title(answer)),
        ANALYSED: f"{fit.design.observations:,}",
    }
    for which, estimate in enumerate(answer.estimates):
        name = words.capital(answer.quantity(which)) + (", with 95% CI" if fit.contrasts else "")
        results[name] = scale.cell(answer, estimate)
    return results
