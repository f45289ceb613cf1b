"""The matched sets, and how many of them the answer rests on."""

from collections.abc import Iterator

from modelreview import words
from modelreview.checks.matched_sets import SetCounts
from modelreview.model.conditional_likelihood import Matched
from modelreview.report.blocks import Block, Grid, Paragraph
from modelreview.report.presentation import Panel, Passage, Presentation, Reply
from modelreview.report.view import View


def _has_few(view: View, counts: SetCounts) -> bool:
    """Each kind of set follows from the others and the total."""
    alike = (counts.informative - sets for sets in counts.discordant.values())
    kinds = counts.without_event, counts.only_events, counts.informative
    return view.counts.hides(*kinds, *counts.discordant.values(), *alike)


def _table(view: View, counts: SetCounts) -> Iterator[Grid]:
    lines = {
        "All sets": counts.sets,
        "Nobody had the event": counts.without_event,
        "Everybody had the event": counts.only_events,
        "Some had it and some did not": counts.informative,
        **{f"Of those, {view.answer.label(name)} differed": sets for name, sets in counts.discordant.items()},
    }
    if _has_few(view, counts):
        return
    rows = tuple((name, f"{sets:,}") for name, sets in lines.items())
    note = "Only a set whose members differ in both the outcome and the exposure shows the effect directly."
    yield Grid("The matched sets", ("Sets", "Number"), rows, note, key="sets")


def _beside_estimates(view: View, counts: SetCounts) -> Iterator[Block]:
    yield from _table(view, counts)
    if not view.plan.picked_by_outcome:  # which is reason enough, and is given with the risks
        yield Paragraph("Absolute risks are not shown: a comparison within sets gives only ratios.", "quiet")


def _sets(view: View, counts: SetCounts) -> Iterator[str]:
    fewest, most = counts.sizes
    size = f"{fewest:,}" if fewest == most else f"{fewest:,} {'or' if most == fewest + 1 else 'to'} {most:,}"
    if counts.informative == counts.sets or _has_few(view, counts):
        yield f"The analysis had {words.count(counts.sets, 'matched set')} of {size}{view.see('sets')}."
    else:
        yield (
            f"Of {words.count(counts.sets, 'matched set')}, {counts.informative:,} had members both with and without "
            f"the event, and so contributed to the estimates{view.see('sets')}."
        )
    for name, discordant in () if _has_few(view, counts) else counts.discordant.items():
        yield f"The members of {discordant:,} of these differed in {view.answer.label(name)}."


def _exposed(view: View, outcome: Matched, counts: SetCounts) -> Iterator[str]:
    """The share with the event was set by the matching, so the exposure is described by outcome."""
    for name in counts.discordant:
        variable = view.design.variables[name]
        for group in variable.groups[1:] if len(variable.groups) == 2 else ():
            is_in = view.design.values[name] == group
            cases, controls = (
                f"{is_in[rows].sum():,} of {rows.sum():,} ({words.percent(is_in[rows].mean())})"
                for rows in (outcome.y == 1, outcome.y == 0)
            )
            who = view.naming.group(name, variable.level(group))
            yield f"{who} made up {cases} of those with {view.naming.event}, and {controls} of those without."


def _reply(view: View, counts: SetCounts) -> Iterator[str]:
    yield f"We used {view.review.fit.estimator.title}, which compares {view.naming.people} only within their own set."
    yield from _sets(view, counts)


PRESENTATION = Presentation(
    SetCounts,
    blocks={Panel.AFTER_ESTIMATES: _beside_estimates, Panel.SUPPLEMENT: _table},
    sentences={Passage.PATIENTS: _sets, Passage.GROUPS: _exposed},
    reply=Reply("Did the analysis allow for the matching?", _reply),
    rank=15,
)
