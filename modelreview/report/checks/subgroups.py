"""The effect within subgroups: the forest plot, its table, and their sentences."""

import math
from collections.abc import Iterable, Iterator

from modelreview import words
from modelreview.advice import WEAK
from modelreview.checks.changing_exposure import ChangingExposure
from modelreview.checks.subgroups import Division, Headcount, Subgroups
from modelreview.report.answer import scale
from modelreview.report.answer.method import is_at_horizon
from modelreview.report.blocks import INDENT, Block, Figure, Fold, Grid
from modelreview.report.charts import Entry, Spec
from modelreview.report.groups import exposure_names, unrecorded_note
from modelreview.report.presentation import Panel, Passage, Presentation
from modelreview.report.view import View, sentences
from modelreview.small_counts import WITHHELD, WITHHELD_NOTE

READING = (
    "Each point is an estimate, and its bar the 95% confidence interval. The dashed line is the overall estimate. "
    "Whether groups differ is judged by the test of interaction, not by which intervals exclude no effect."
)


def _arm_names(view: View) -> list[str]:
    """The reference comes last, as it does in "A vs B"."""
    return _reference_last(exposure_names(view.design)) or ["All"]


def _reference_last(items: list[str]) -> list[str]:
    return items[1:] + items[:1]


def _has_few(view: View, arms: Iterable[Headcount]) -> bool:
    return view.counts.hides(*(count for arm in arms for count in (arm.events or 0, arm.size - (arm.events or 0))))


def _counts(view: View, arms: tuple[Headcount, ...]) -> list[str]:
    if _has_few(view, arms):
        return [WITHHELD] * len(arms)
    return _reference_last([f"{a.size:,}" if a.events is None else f"{a.events:,}/{a.size:,}" for a in arms])


def _is_withheld(view: View, subgroups: Subgroups, division: Division) -> bool:
    """A small count follows from the others and the totals, or from its group's estimate, so they all go together."""
    arms = [arm for group in division.groups for arm in group.arms]
    for place, whole in enumerate(subgroups.arms):
        parts = [group.arms[place] for group in division.groups]
        events = (whole.events or 0) - sum(part.events or 0 for part in parts)
        arms.append(Headcount(whole.size - sum(part.size for part in parts), events))  # in no subgroup
    return _has_few(view, arms) or view.counts.hides(division.unknown)


def _counted(subgroups: Subgroups) -> str:
    return "number" if subgroups.arms[0].events is None else "events/number"


def _on_the_counts(view: View) -> str:
    return sentences(
        unrecorded_note(view.review, [view.design.exposure]),
        "Counts are for the whole of follow-up." if view.plan.periods or is_at_horizon(view.answer) else "",
        "Numbers are of observations." if view.plan.repeated and not view.plan.entry else "",
        f"Numbers are of {view.naming.people}, and each can have several events."
        if view.design.has_recurrences
        else "",
        "Those who changed group are counted in each." if _changes_group(view) else "",
    )


def _changes_group(view: View) -> bool:
    changing = view.review.evidence.get(ChangingExposure)
    return bool(changing and changing.changed and view.design.exposure.groups)


def _title(view: View, division: Division) -> str:
    label = words.capital(view.answer.column(division.column).label)
    return f"{label} ({'planned' if division.planned else 'not planned'})"


def _test(view: View, subgroups: Subgroups, division: Division) -> str:
    if _is_withheld(view, subgroups, division):
        return "withheld"
    return words.p_value(division.interaction_p) if math.isfinite(division.interaction_p) else "not testable"


def _all_together(view: View) -> str:
    return "The whole curve" if view.design.exposure.is_curved else "All comparisons together"


def _figure(view: View, subgroups: Subgroups) -> Figure:
    answer, contrasts = view.answer, view.answer.of_first_exposure

    def heading(division: Division, *, with_test: bool) -> Entry:
        test = f"Interaction: {_test(view, subgroups, division)}" if with_test else ""
        return Entry(_title(view, division), text=test, style="subheading")

    def compared(arms: tuple[Headcount, ...], which: int) -> str:
        """The counts of the two groups in this comparison."""
        groups, contrast = view.design.exposure.groups, answer.fit.contrasts[which]
        own = tuple(arms[groups.index(at)] for at in (contrast.low, contrast.high)) if groups else arms
        return " vs ".join([WITHHELD] * len(own) if _has_few(view, arms) else _counts(view, own))

    def spec() -> Spec:
        entries = []
        for place, which in enumerate(contrasts):
            if len(contrasts) > 1:
                entries.append(Entry(answer.fit.contrasts[which].title, style="heading"))
            entries.append(
                scale.entry(answer, "Overall", answer.estimates[which], "main", compared(subgroups.arms, which))
            )
            for division in subgroups.divisions:
                entries.append(heading(division, with_test=len(contrasts) == 1))
                entries += [
                    Entry(group.name, text="Withheld (small counts)")
                    if _is_withheld(view, subgroups, division)
                    else scale.entry(answer, group.name, group.estimates[place], "plain", compared(group.arms, which))
                    for group in division.groups
                ]
        if len(contrasts) > 1:
            entries.append(Entry(_all_together(view), style="heading"))
            entries += [heading(division, with_test=True) for division in subgroups.divisions]
        return scale.plot(answer, entries)

    title = f"{words.capital(answer.effect.plural)} for {answer.label(view.plan.exposures[0])}, by subgroup"
    arms = f" ({' vs '.join(_arm_names(view))})" if len(subgroups.arms) == 2 else ""
    what = "numbers" if subgroups.arms[0].events is None else "events and numbers"
    counts = sentences(f"Beneath each estimate are the {what} analysed{arms}.", _on_the_counts(view))
    return Figure(
        "subgroups", title, spec, f"{READING} {counts}", "" if view.public else " ".join(_findings(view, subgroups))
    )


def subgroup_grid(view: View, subgroups: Subgroups) -> Grid:
    answer, contrasts = view.answer, view.answer.of_first_exposure
    overall = (scale.cell(answer, answer.estimates[which], unit=False) for which in contrasts)
    rows = [("Overall", *_counts(view, subgroups.arms), *overall, "")]
    blanks = ("",) * (len(subgroups.arms) + len(contrasts))
    for division in subgroups.divisions:
        p = words.p_number(division.interaction_p) if math.isfinite(division.interaction_p) else "not testable"
        is_withheld = _is_withheld(view, subgroups, division)
        rows.append((_title(view, division), *blanks, WITHHELD if is_withheld else p))
        for group in division.groups:
            cells = [*_counts(view, group.arms), *(scale.cell(answer, own, unit=False) for own in group.estimates)]
            rows.append((INDENT + group.name, *([WITHHELD] * len(cells) if is_withheld else cells), ""))
    effects = (
        f"{scale.effect_title(answer)}, {answer.fit.contrasts[which].comparison} (95% CI)" for which in contrasts
    )
    arms = (f"{name}, {_counted(subgroups)}" for name in _arm_names(view))
    unknown = [
        f"{answer.label(each.column)} for {view.counts.sum(each.unknown)}"
        for each in subgroups.divisions
        if each.unknown
    ]
    note = f"Not recorded: {words.listing(unknown, len(unknown))}." if unknown else ""
    headers = ("Subgroup", *arms, *effects, "p for interaction")
    starred = WITHHELD_NOTE if any(WITHHELD in row for row in rows) else ""
    note = sentences(note, f"Each p-value is for {words.lower(_all_together(view))}." if len(contrasts) > 1 else "")
    note = sentences(note, _on_the_counts(view), starred, "CI, confidence interval.")
    return Grid("Subgroup analyses", headers, tuple(rows), note, "subgroup table")


def _on_screen(view: View, subgroups: Subgroups) -> Iterator[Block]:
    yield _figure(view, subgroups)
    yield Fold("The subgroups as a table", (subgroup_grid(view, subgroups),))


def _main(view: View, subgroups: Subgroups) -> Iterator[Block]:
    yield _figure(view, subgroups)


def _supplement(view: View, subgroups: Subgroups) -> Iterator[Block]:
    yield subgroup_grid(view, subgroups)


def _methods(view: View, subgroups: Subgroups) -> Iterator[str]:
    what = "effect" if view.answer.compares_randomised_arms else "association"
    changed = view.plan.changed_question
    query = f" [confirm that, since the {changed} changed]" if changed else ""
    for planned, when in {True: f"as planned in the protocol{query}", False: "which was not planned"}.items():
        if names := [view.answer.label(each.column) for each in subgroups.divisions if each.planned == planned]:
            yield f"We estimated the {what} within subgroups of {words.listing(names, len(names))}, {when}."
    tested = sum(math.isfinite(each.interaction_p) for each in subgroups.divisions)
    if subgroups.in_one_model:
        test = " and given a Wald test" if tested else ""
        yield f"For each subgroup variable, its product with the exposure was added to the model{test}."
        if others := sorted(view.plan.modifiers):
            yield f"The gap between subgroups was taken to be the same at every value of {view.answer.labels(others)}."
    else:
        test = f", and the {view.answer.effect.plural} were compared by Cochran's Q test" if tested else ""
        if any(each.shares_clusters and math.isfinite(each.interaction_p) for each in subgroups.divisions):
            test += ", allowing for their correlation through the clusters that they shared"
        yield f"Each subgroup was analysed by itself{test}."
    if centres := [each.column for each in subgroups.divisions if each.is_by_centre]:
        yield (
            f"Each subgroup of {view.answer.labels(centres)} was one cluster, so for these estimates the "
            f"{view.naming.people} within it were taken as independent."
        )
    if sparse := [each.column for each in subgroups.divisions if each.has_few_clusters]:
        yield (
            f"Some subgroups of {view.answer.labels(sparse)} lay in few clusters, so their robust errors were "
            "corrected for small-sample bias, and inference used Satterthwaite's degrees of freedom, which need "
            "more than one cluster."
        )
    if tested > 1:
        yield "The tests of interaction were not corrected for their number."


def _findings(view: View, subgroups: Subgroups) -> Iterator[str]:
    def listed(divisions: list[Division], last: str) -> str:
        named = [
            f"{view.answer.label(each.column)} ({_test(view, subgroups, each)} for interaction)" for each in divisions
        ]
        return words.listing(named, len(named), last=last)

    shown = [each for each in subgroups.divisions if not _is_withheld(view, subgroups, each)]
    tested = [each for each in shown if math.isfinite(each.interaction_p)]
    differing = [each for each in tested if each.interaction_p < WEAK]
    if differing:
        yield f"The {view.answer.effect.name} varied with {listed(differing, 'and')}."
        if len(tested) > 1 or not differing[0].planned:
            yield "Such a finding can arise by chance, and needs confirmation."
    if alike := [each for each in tested if each not in differing]:
        yield f"There was no clear evidence that the {view.answer.effect.name} varied with {listed(alike, 'or')}."
    if untested := [view.answer.label(each.column) for each in shown if each not in tested]:
        why = "as a group had too few patients, events or clusters"
        yield f"The interaction with {words.listing(untested, len(untested))} could not be tested, {why}."


def _results(view: View, subgroups: Subgroups) -> Iterator[str]:
    yield f"We examined the subgroups{view.see('subgroups', 'subgroup table')}."
    yield from _findings(view, subgroups)


PRESENTATION = Presentation(
    Subgroups,
    blocks={Panel.AFTER_ESTIMATES: _on_screen, Panel.MAIN: _main, Panel.SUPPLEMENT: _supplement},
    sentences={Passage.METHODS: _methods, Passage.RESULTS: _results},
    rank=200,
)
