"""The paragraph of limitations: each declared alarm, and what follows from the design."""

from collections.abc import Iterator

from modelreview import words
from modelreview.report.paper.disclosure import withheld_estimates
from modelreview.report.paper.prose import paragraphs
from modelreview.report.paper.standing import declared
from modelreview.report.paper.units import rows_are_patients
from modelreview.report.prediction import External, miscalibration
from modelreview.report.presentation import Passage, written_in
from modelreview.report.view import View

NOTABLE_LOSS = 0.05  # of those eligible, to missing values


def limitations(view: View, external: External | None) -> list[str]:
    said = [
        *(finding.as_limitation for finding in declared(view.review)),
        *(() if withheld_estimates(view.review) else written_in(Passage.LIMITATIONS, view)),
        *_of_the_design(view, external),
    ]
    return paragraphs([*said, "[Add the limitations of the study's conduct, its measurements and its setting.]"])


def _of_the_design(view: View, external: External | None) -> Iterator[str]:
    review, plan, cohort = view.review, view.plan, view.review.cohort
    lost = 1 - cohort.count(cohort.used) / cohort.count(cohort.eligible)
    if lost >= NOTABLE_LOSS and not (
        declared(review, ["missing"]) or view.counts.hides(*cohort.losses(kind="missing"))
    ):
        eligible = "those eligible, who" if rows_are_patients(review) else "the eligible observations, which"
        yield f"Missing values excluded {words.percent(lost)} of {eligible} may differ from those analysed."
    if any(finding.doubted and not finding.declared for finding in review.findings) and "sensitivity" in view.cited:
        yield f"The estimate or its precision depended in part on the choice of analysis{view.see('sensitivity')}."
    if plan.shows_results_were_seen and "planned" in view.cited:
        yield "Some decisions were made after the results had been seen."
    if plan.purpose == "prediction":
        if not (external and external.is_external):
            yield "The model was validated only internally, and needs testing in other patients before it is used."
        elif faults := miscalibration(external):
            yield f"In the second data set the predictions were {faults}, so the model needs updating for use there."
    elif plan.purpose == "exploration":
        yield "The analysis was exploratory, so some associations may have arisen by chance."
    elif plan.sampling == "matched" and not plan.matched:  # pairs are also made in trials
        yield "Confounding by factors that were not matched or adjusted for cannot be excluded [unless randomised]."
    elif plan.sampling != "trial":
        yield "The study was observational, so confounding by factors that were not adjusted for cannot be excluded."
    elif not (plan.may_be_randomised or plan.unsaid_if_randomised):
        yield "This comparison was not the randomised one, so confounding cannot be excluded."
    elif not review.answer.compares_randomised_arms:
        exposures = review.answer.labels(plan.exposures)
        yield f"[Unless the trial assigned {exposures} at random, say that confounding cannot be excluded.]"
