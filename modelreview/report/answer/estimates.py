"""The estimates that answer the question, crude beside adjusted."""

from modelreview import words
from modelreview.report.answer import scale
from modelreview.report.answer.coefficients import term_tests
from modelreview.report.answer.method import is_at_horizon
from modelreview.report.blocks import Blocks, Figure, Grid, Paragraph
from modelreview.report.charts import Entry, Spec
from modelreview.reviewing import Review


def adjusted_for(review: Review) -> list[str]:
    """The covariates that the fit kept."""
    return [name for name in review.cohort.plan.covariates if name in review.fit.design.variables]


def is_adjusted(review: Review) -> bool:
    """Whether the model holds anything that a crude estimate leaves out."""
    fit = review.fit
    needed = ({contrast.variable, *dict(contrast.within)} for contrast in fit.contrasts)
    return bool(review.cohort.plan.strata) or any(fit.design.variables.keys() - names for names in needed)


def crude_beside_adjusted(review: Review) -> Blocks:
    answer, fit = review.answer, review.fit
    if not any(estimate.exists for estimate in (*answer.estimates, *review.crude)):
        return []
    is_test, both = answer.plan.purpose == "effect", is_adjusted(review)
    kinds = {"Crude": review.crude, "Adjusted": answer.estimates} if both else {"Unadjusted": answer.estimates}
    columns = {"Comparison": [contrast.title for contrast in fit.contrasts]}
    columns |= {f"{kind} (95% CI)": scale.cells(answer, estimates) for kind, estimates in kinds.items()}
    note = (
        "Crude ignores the other variables. Adjusted compares patients who are alike in them. "
        f"Both use the same {fit.design.counted()}."
    )
    caption = scale.effect_title(answer)
    if is_test:
        columns["p-value"] = [words.p_number(estimate.p) for estimate in answer.estimates]
        note += " The p-value is for the adjusted estimate."
    else:
        caption += " (exploratory)"
    blocks: Blocks = [Grid.of_columns(caption, columns, note if both else "")]
    if is_test and not is_at_horizon(answer) and (tests := list(term_tests(fit, answer.exposures))):
        blocks += map(Paragraph, tests)
        if answer.plan.measure:
            scales = f"Unlike the table's p-values, these tests are about {fit.effect.plural}."
            blocks.append(Paragraph(scales, "quiet"))
    if len(fit.contrasts) > 1:
        blocks.append(_comparisons(review, caption))
    return blocks


def _comparisons(review: Review, title: str) -> Figure:
    answer = review.answer
    pairs = list(zip(review.fit.contrasts, answer.estimates, strict=True))

    def spec() -> Spec:
        entries: list[Entry] = [scale.entry(answer, contrast.title, estimate) for contrast, estimate in pairs]
        return scale.plot(answer, entries)

    reading = "Each point is an estimate, and its bar the 95% confidence interval. The solid line is no effect."
    ranked = sorted((pair for pair in pairs if pair[1].exists), key=lambda pair: pair[1].estimate)
    ends = dict.fromkeys(
        f"{answer.value(estimate)} for {contrast.phrase}" for contrast, estimate in ranked[:1] + ranked[-1:]
    )
    shows = f"The estimates run from {' to '.join(ends)}." if len(ends) > 1 else "Not every comparison has an estimate."
    if any(contrast.within for contrast, _ in pairs):
        shows += " Groups need not differ just because one interval crosses the line and another does not."
    return Figure("answers", title, spec, reading, shows)
