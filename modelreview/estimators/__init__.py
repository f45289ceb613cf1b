"""The kinds of model, one in each file."""

from modelreview import words
from modelreview.cohort import Cohort
from modelreview.cohort.outcome_kind import suggest_family
from modelreview.errors import ReviewError, UnusedEvent
from modelreview.estimators.binomial import GroupedFirth, GroupedLogistic
from modelreview.estimators.conditional_logistic import ConditionalLogistic
from modelreview.estimators.correlation import CORRELATED, refuse_unsuited_correlation
from modelreview.estimators.cox import Cox
from modelreview.estimators.fine_gray import FineGray
from modelreview.estimators.firth import Firth
from modelreview.estimators.linear import Linear, LogLinear
from modelreview.estimators.logistic import Logistic
from modelreview.estimators.measures import refuse_unsuited_measure
from modelreview.estimators.negative_binomial import NegativeBinomial
from modelreview.estimators.options import chosen_options, refuse_clashes
from modelreview.estimators.ordinal import ProportionalOdds
from modelreview.estimators.poisson import Poisson, RiskPoisson
from modelreview.estimators.propensity import obstacle_to_weighting
from modelreview.model.estimator import Estimator, Option

# A special case stands before the usual estimator of the same name.
ESTIMATORS = (
    *CORRELATED,
    LogLinear(),
    Linear(),
    ConditionalLogistic(),
    GroupedFirth(),
    Firth(),
    GroupedLogistic(),
    Logistic(),
    ProportionalOdds(),
    RiskPoisson(),
    Poisson(),
    NegativeBinomial(),
    Cox(),
    FineGray(),
)
FAMILIES: dict[str, Estimator] = {estimator.name: estimator for estimator in ESTIMATORS}


def _able_to_use(option: Option, unable: Estimator, cohort: Cohort) -> list[Estimator]:
    """One of the same family if there is one, since it suits the outcome. Otherwise one of each family."""
    able: dict[str, Estimator] = {}
    for other in ESTIMATORS:
        if option in other.options and not other.is_correlated and other.is_meant(cohort):
            able.setdefault(other.name, other)
    if unable.name in able:
        return [able[unable.name]]
    return [each for each in able.values() if cohort.plan.time or option == "time" or not isinstance(each, Cox)]


def estimator_of(cohort: Cohort) -> Estimator:
    """The one that the plan names or its outcome suggests, once the plan's options are known to suit it."""
    plan = cohort.plan
    usual = FAMILIES[plan.family or suggest_family(cohort.table, plan)[0]]
    estimator = next(each for each in ESTIMATORS if each.name == usual.name and each.is_meant(cohort))
    shrinks = plan.penalty not in (None, "firth")
    refuse_unsuited_correlation(cohort, estimator)
    for option, described in chosen_options(plan).items():
        if option == "matched" and estimator.name != "logistic":
            role = "strata" if isinstance(estimator, Cox) else "cluster"
            raise ReviewError(
                f"The model for '{plan.outcome}' is {estimator.title}, which allows for matching in another way. "
                f"Name '{plan.matched}' as the {role}, and not as the matched sets."
            )
        if option not in estimator.options:
            suited = " or ".join(other.title for other in _able_to_use(option, estimator, cohort))
            raise ReviewError(
                f"The model for '{plan.outcome}' is {estimator.title}, which cannot use {described}. "
                + (f"Remove it, or choose {suited}." if suited else "Remove it.")
            )
    refuse_unsuited_measure(plan)
    refuse_clashes(plan)
    if plan.adjustment != "regression" and (obstacle := obstacle_to_weighting(cohort, estimator)):
        raise ReviewError(f"{obstacle} Adjust by regression instead.")
    if plan.purpose == "prediction" and not estimator.can_predict:
        raise ReviewError(f"Prediction is not available with {estimator.title}. Choose another purpose or model.")
    if shrinks and plan.purpose != "prediction":
        raise ReviewError(
            f"A {plan.penalty} penalty shrinks effects on purpose, so it suits prediction only. "
            "Remove it, or set the purpose to prediction."
        )
    if plan.event is not None and cohort.used.any() and not estimator.counts_event(cohort):
        raise UnusedEvent(
            f"You named '{words.code(plan.event)}' as the event in '{plan.outcome}', but {usual.title} takes its "
            "values as numbers. Remove the event, or choose a model for an event that happened or did not."
        )
    return estimator
