"""Multiple imputation: how it was done, and the imputed values beside the recorded ones."""

import math
from collections.abc import Iterator

from modelreview import words
from modelreview.checks.imputation import Imputation, ImputedColumn, ImputedTables
from modelreview.imputation.draws import DONORS
from modelreview.imputation.scheme import Scheme
from modelreview.model.outcome import Survival
from modelreview.report.blocks import Figure, Grid, Paragraph
from modelreview.report.charts import Axis, Entry, bars
from modelreview.report.presentation import Panel, Passage, Presentation
from modelreview.report.view import View
from modelreview.stats.grouping import SMALLEST_GROUP

MOST_DRAWN = 6  # columns; the table has them all
METHODS = {
    "matching": f"predictive mean matching with {DONORS} donors from a bootstrap sample",
    "logistic": "logistic regression",
    "multinomial": "multinomial logistic regression",
}


def methods(view: View, imputation: Imputation) -> Iterator[str]:
    if not (tables := imputation.tables):
        return
    scheme, label = tables.scheme, view.answer.label
    lead = "We made" if imputation.is_main else "As a sensitivity analysis, we imputed the missing predictors, making"
    iterations = f"{scheme.cycles} iterations each; " if scheme.cycles > 1 else ""
    by_method = {how: [label(t.name) for t in scheme.targets if t.method == method] for method, how in METHODS.items()}
    ways = (f"{how} for {words.listing(names, len(names))}" for how, names in by_method.items() if names)
    yield (
        f"{lead} {tables.count} imputed data sets by chained equations ({iterations}seed {tables.seed}), "
        f"using {'; '.join(ways)}."
    )
    parts = list(_held(view, scheme))
    yield f"The imputation models included {words.listing(parts, len(parts))}."
    for target in scheme.targets:
        if target.partners:
            partners = view.answer.labels(target.partners)
            yield f"The model for {label(target.name)} included the interaction of the outcome with {partners}."
    if once := [target.name for target in scheme.targets if target.per_group]:
        yield f"We imputed {view.answer.labels(once)} once for each value of {label(scheme.grouping or '')}."
    if scheme.passive:
        yield f"We recalculated {view.answer.labels(scheme.passive)} from the imputed values."
    yield "Estimates were pooled by Rubin's rules, with Barnard-Rubin degrees of freedom."
    if imputation.is_main:
        if not view.plan.imputations and tables.count >= 100 * tables.most_missing_information:
            yield "The number of data sets was at least the percentage of missing information."
        yield (
            "Every other sensitivity analysis was pooled likewise. For terms that the model lacked, such as curves, we "
            "took the median p-value over the data sets. Diagnostic plots used the first data set."
        )


def _held(view: View, scheme: Scheme) -> Iterator[str]:
    plan, outcome = view.plan, view.design.outcome
    if isinstance(outcome, Survival):
        causes = "" if outcome.competing is None else " of each cause"
        yield f"the event indicator and the Nelson-Aalen cumulative hazard{causes}"
    else:
        yield "the outcome" if outcome.time is None else "the outcome with its denominator"
    yield "every other variable in the analysis model"
    if scheme.grouping:
        how = "indicators" if scheme.has_few_groups else "group means"
        yield f"the grouping by {view.answer.label(scheme.grouping)} (as {how})"
    if helping := [view.answer.label(name) for name in scheme.variables if name not in plan.predictors]:
        yield f"the auxiliary variable{'s' if helping[1:] else ''} {words.listing(helping, len(helping))}"


def _results(view: View, imputation: Imputation) -> Iterator[str]:
    if not (tables := imputation.tables):
        return
    if not imputation.other.failure:
        how = "In the complete cases" if imputation.is_main else "With multiple imputation"
        yield f"{how} (n = {view.analysed(imputation.other)}), {view.answer.reported(imputation.other)}."
    if imputation.is_main:
        share = words.percent(tables.most_missing_information)
        most = "largest " if len(tables.missing_information) > 1 else ""
        yield f"The {most}fraction of missing information was {share}{view.see('imputed_values')}."


def _limitations(imputation: Imputation) -> Iterator[str]:
    if imputation.is_main:
        yield "Multiple imputation assumes that values were missing at random, which the data cannot confirm."


def _pooled_note(imputation: Imputation) -> Iterator[Paragraph]:
    if imputation.is_main and imputation.tables:
        yield Paragraph(
            f"These estimates are pooled over {imputation.tables.count} imputed tables, so the "
            f"{words.count(imputation.incomplete, 'row')} with a gap {'is' if imputation.incomplete == 1 else 'are'} "
            "included, and each interval allows for the values that are not known.",
            "quiet",
        )


def _describable(view: View, tables: ImputedTables) -> list[ImputedColumn]:
    """A band's limit is somebody's value, and a level's name may be somebody's name."""
    cohort = view.review.cohort
    return [
        column
        for column in tables.columns
        if column.recorded >= SMALLEST_GROUP * len(column.bands) or not column.moments
        if not cohort.identifies(column.variable, as_amount=bool(column.moments))
    ]


def _figure(view: View, imputation: Imputation) -> Iterator[Figure]:
    if not (imputation.tables and (columns := _describable(view, imputation.tables))):
        return
    entries, recorded = [], []
    for column in sorted(columns, key=lambda column: -column.gaps)[:MOST_DRAWN]:
        title = view.answer.column(column.variable).label
        entries.append(Entry(title, text=f"{view.counts.cell(column.gaps)} imputed", style="heading"))
        entries += [
            Entry(
                band.label, band.imputed, text=f"{words.percent(band.imputed)}; recorded {words.percent(band.recorded)}"
            )
            for band in column.bands
        ]
        recorded += [math.nan, *(band.recorded for band in column.bands)]
    widest, band = max(
        ((c, b) for c in columns for b in c.bands), key=lambda pair: abs(pair[1].imputed - pair[1].recorded)
    )
    yield Figure(
        "imputed",
        "Imputed values beside recorded ones",
        lambda: bars(entries, Axis("Share of the values", percent=True), targets=recorded),
        f"Each bar is a share of the imputed values, over all {imputation.tables.count} imputations, and each diamond "
        "that of the recorded values. They rightly differ where those with a gap differ in other ways. A difference "
        "that is clinically implausible suggests that the imputation lacks a variable.",
        f"They differ most in {view.answer.label(widest.variable)}: {words.percent(band.imputed)} of the imputed "
        f"values are “{band.label}”, against {words.percent(band.recorded)} of the recorded ones.",
    )


def _table(view: View, imputation: Imputation) -> Iterator[Grid]:
    if not (imputation.tables and (columns := _describable(view, imputation.tables))):
        return
    rows: list[tuple[str, ...]] = []
    for each in columns:
        column, gaps = view.answer.column(each.variable), view.counts.cell(each.gaps)
        if each.moments:
            mean, sd, other_mean, other_sd = (
                words.fixed(x, words.decimals_for(each.moments[1], 2)) for x in each.moments
            )
            rows.append((f"{column.title}, mean (SD)", gaps, f"{mean} ({sd})", f"{other_mean} ({other_sd})"))
        elif view.counts.below:  # its percentages would give back what Table 1 withholds
            rows.append((column.label, gaps, "–", "–"))
        else:
            rows.append((column.label, gaps, "", ""))
            rows += [(f"\u2003{b.label}", "", words.percent(b.recorded), words.percent(b.imputed)) for b in each.bands]
    note = f"Imputed values are summarised over all {imputation.tables.count} data sets. SD, standard deviation."
    headers = "Variable", "Missing", "Recorded", "Imputed"
    yield Grid("Recorded and imputed values", headers, tuple(rows), note, key="imputed_values")


PRESENTATION = Presentation(
    Imputation,
    "missing",
    blocks={Panel.AFTER_ESTIMATES: _pooled_note, Panel.GAPS: _figure, Panel.SUPPLEMENT: _table},
    sentences={Passage.RESULTS: _results, Passage.LIMITATIONS: _limitations},
    rank=61,
)
