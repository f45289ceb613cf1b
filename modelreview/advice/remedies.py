"""The remedies that more than one rule offers, and the refits that go with a cause."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from modelreview.advice.answer import Answer
from modelreview.advice.finding import Earlier, Finding, Level, Remedy
from modelreview.cohort import Cohort
from modelreview.estimators.clustering import BEST, is_fitted, suited_correlation
from modelreview.model.analysis import Refit
from modelreview.model.variations import WithoutTerms

NO_CHANGE = "This calls for no change to the model."  # and so cannot contradict a card that does call for one
FIRTH = Remedy("Use Firth's method", "used Firth's penalised likelihood", {"penalty": "firth"})
ROBUST_ERRORS = Remedy("Use robust errors", "used robust standard errors", {"errors": "robust"})
CLUSTERED = {
    "independent": "standard errors clustered by",
    "exchangeable": "generalised estimating equations, clustered by",
    "random_intercept": "a mixed model with a random intercept for",
}


def drop(answer: Answer, names: Collection[str]) -> Remedy:
    labels, fields = answer.labels(names), answer.plan.dropping(names)
    if fields.get("covariates") == () and answer.plan.adjustment != "regression":  # nothing is left to weight by
        fields["adjustment"] = "regression"
    return Remedy(f"Take {labels} out of the model", f"took {labels} out of the model", fields)


def cluster_by(answer: Answer, name: str, *, is_patient: bool = False) -> Remedy:
    label, fields = answer.label(name), {"cluster": name} | ({"patient": name} if is_patient else {})
    plan = answer.plan.model_copy(update=fields | {"errors": "classical"})
    if (correlation := suited_correlation(answer.cohort, plan, BEST)) != plan.correlation:
        fields["correlation"] = correlation
    if correlation != "independent" and answer.plan.errors != "classical":  # these were a remedy for the same fault
        fields["errors"] = "classical"
    return Remedy(f"Allow for rows that share {label}", f"used {CLUSTERED[correlation]} {label}", fields)


def with_suited_correlation(remedies: Iterable[Remedy], cohort: Cohort) -> tuple[Remedy, ...]:
    """A remedy that leads to a model with no mixed form keeps the clusters in its errors."""

    def suited(remedy: Remedy) -> Remedy:
        plan = cohort.plan.model_copy(update=remedy.fields)
        if plan.correlation == "independent" or remedy.makes or is_fitted(cohort, plan, plan.correlation):
            return remedy
        correlation = suited_correlation(cohort, plan, plan.correlation)
        summary = f"{remedy.summary}, with {CLUSTERED[correlation]} {cohort.naming.cluster}"
        return replace(remedy, summary=summary, fields=remedy.fields | {"correlation": correlation})

    return tuple(map(suited, remedies))


def can_drop(answer: Answer, names: Collection[str]) -> bool:
    """Whether a model would be left that still answers the question."""
    plan = answer.plan
    return bool(names) and bool(set(plan.exposures if plan.purpose == "effect" else plan.predictors) - set(names))


def dropping(answer: Answer, names: Collection[str]) -> Refit:
    return answer.analysis.under(WithoutTerms(frozenset(names)), label=f"Dropping {answer.labels(names)}")


def compared(answer: Answer, refit: Refit | None, how: str) -> str:
    """A sentence to follow another in the paper: " Without age, the odds ratio was ...". Empty with no estimate."""
    if refit is None or refit.failure or not refit.estimates[answer.most_moved(refit)].exists:
        return ""
    return f" {how}, {answer.reported(refit)}."


def what_would_help(earlier: Earlier) -> str:
    """For a model that predicts poorly."""
    if curve := next((f for f in earlier.findings if f.topic == "curvature" and f.level.is_raised), None):
        return f"First see “{curve.title}”: a curve may predict better than a straight line."
    return "Report it as it is. Stronger predictors may help, or an interaction that is known from earlier studies."


def robust_errors_disagree(saw: str, refit: Refit, answer: Answer) -> Finding:
    """For a robust interval that is unlike the planned one, though no test says why."""
    doubted = answer.in_doubt(refit)
    return Finding(
        Level.NOTE,
        "The interval may be too narrow" if doubted else "Robust errors give a narrower interval",
        f"{saw} Robust errors, which assume nothing about the variance, disagree with the usual ones.",
        answer.says(refit, Level.NOTE),
        "Use robust errors, or report their interval beside the planned one." if doubted else NO_CHANGE,
        compared(answer, refit, "With robust standard errors").strip(),
        variables=(answer.plan.outcome,),
        refits=(refit,),
        remedies=(ROBUST_ERRORS,) if doubted else (),
        hides_errors=bool(doubted),
        doubted=doubted,
    )


def tried_without(name: str, finding: Finding, answer: Answer) -> Finding:
    """For a predictor that may not belong: the finding with the refit and remedy, if the model can do without it."""
    if not can_drop(answer, [name]):
        return finding
    refit = dropping(answer, [name])
    return replace(
        finding,
        changes=answer.says(refit),
        limitation=finding.limitation + compared(answer, refit, f"Without {answer.label(name)}"),
        refits=(refit,),
        remedies=(drop(answer, [name]),),
        resolved=WithoutTerms(frozenset([name])),
    )
