"""Who is analysed, who is left out, and how they differ."""

from dataclasses import replace

from modelreview import words
from modelreview.checks import missing
from modelreview.cohort import Cohort
from modelreview.cohort.sizes import noun_of
from modelreview.report.blocks import Blocks, Grid, Paragraph
from modelreview.stats.grouping import SMALLEST_GROUP

NOTABLE_DIFFERENCE = 0.25  # in standard deviations


def flow_blocks(cohort: Cohort) -> Blocks:
    if cohort.flow or cohort.origins.visits:
        return [_flow(cohort), *_left_out(cohort)]
    rows = words.count(len(cohort.used), "row")
    gaps = "The missing values are imputed." if cohort.imputed else "None lacks a value that is needed."
    return [Paragraph(f"All {rows} in the file are used. {gaps}")]


def left_out_grid(cohort: Cohort) -> Grid | None:
    """For a journal. Those left out are a small group, whose percentages would give small counts away."""
    if cohort.plan.suppress_below:
        return None
    grid = next((block for block in _left_out(cohort) if isinstance(block, Grid)), None)
    note = "The standardised difference is those left out less those included, in standard deviations."
    caption = "Those analysed, and those excluded for missing values"
    return grid and replace(grid, caption=caption, note=note + _unweighted(cohort))


def _unweighted(cohort: Cohort) -> str:
    return " These figures describe the sample, and are not weighted." if cohort.plan.weights else ""


def _flow(cohort: Cohort) -> Grid:
    total = left = len(cohort.used)
    rows = [("Rows in the file", "", f"{len(cohort.file.frame):,}")]
    if visits := cohort.origins.visits:
        rows.append((f"With a row for each of {words.count(len(visits), 'visit')}", "", f"{total:,}"))
    for step in cohort.flow:
        left -= step.rows
        rows.append((words.capital(step.reason), f"{step.rows:,}", f"{left:,}"))
    rows.append(("Analysed", "", f"{left:,} ({words.percent(left / total)})"))
    if cohort.plan.group_size:
        rows.append((f"{words.capital(noun_of(cohort.plan))}s in those rows", "", f"{cohort.count(cohort.used):,}"))
    note = ""
    if sum(cohort.gaps.values()) > sum(cohort.count(step.lost) for step in cohort.flow if step.kind == "missing"):
        gaps = words.listing(f"{cohort.table.column(name).phrase} {n:,}" for name, n in cohort.gaps.items())
        note = f"A row that lacks several values is counted once, under the first. Missing in all: {gaps}."
    return Grid("Who is analysed", ("Step", "Left out", "Remaining"), tuple(rows), note)


def _left_out(cohort: Cohort) -> Blocks:
    comparisons = missing.compare(cohort)
    lost = cohort.count(cohort.eligible & ~cohort.used)
    # The mean of a few patients is close to being their own values, and shows nothing.
    comparisons = tuple(comparison for comparison in comparisons if comparison.excluded_rows >= SMALLEST_GROUP)
    if not comparisons:
        few = "Too few of the rows left out have values to compare them with the rows analysed."
        return [Paragraph(few, "quiet")] if lost and cohort.used.any() else []
    rows = tuple(
        (*map(words.capital, missing.describe(cohort, c)), f"{c.excluded_rows:,}", words.fixed(c.difference, 2))
        for c in comparisons
    )
    headers = (
        "Variable",
        f"Included ({cohort.count(cohort.used):,})",
        f"Left out ({lost:,})",
        "Left out, with a value",
        "Standardised difference",
    )
    note = (
        "If those left out differ from those included, the answer may not apply to them. A standardised difference "
        f"beyond about {NOTABLE_DIFFERENCE} either way is worth a thought, though small groups show one by chance."
    )
    return [
        Grid("Those analysed, against those left out for missing values", headers, rows, note + _unweighted(cohort))
    ]
