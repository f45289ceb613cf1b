"""Which studies propensity weights suit."""

from modelreview.cohort import Cohort
from modelreview.estimators.options import CLASHES, chosen_options
from modelreview.model.estimator import Estimator


def obstacle_to_weighting(cohort: Cohort, estimator: Estimator) -> str | None:
    """A sentence that says why this plan cannot be adjusted by weights, if it cannot."""
    plan, chosen = cohort.plan, chosen_options(cohort.plan)
    if plan.purpose != "effect" or len(plan.exposures) > 1 or cohort.cells(plan.exposures[0]).nunique() != 2:
        return "Propensity weights compare the two groups of one exposure."
    if not plan.covariates:
        return "Propensity weights are made from the columns that you adjust for, and there are none."
    if plan.picked_by_outcome:
        return "Patients who were picked by their outcome do not show how common the exposure is, as weights require."
    if plan.row_is == "interval":
        return "Propensity weights suit an exposure that is fixed at the start, and these rows are intervals."
    if plan.has_groups_of_unknown_size:
        return "Propensity weights are made for patients, and these rows are groups. Adjust by regression."
    if any(plan.exposures[0] in pair for pair in plan.interactions):
        return "Propensity weights give one effect for all patients. For the effect within groups, ask for subgroups."
    if clashing := [chosen[other] for other in CLASHES["propensity"] if other in chosen]:
        return f"Propensity weights cannot be used together with {clashing[0]}."
    return None if "propensity" in estimator.options else f"Propensity weights are not offered for {estimator.title}."
