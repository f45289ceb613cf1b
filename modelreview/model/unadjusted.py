"""The crude estimates, which stand beside the adjusted ones."""

from modelreview.model.analysis import Analysis
from modelreview.model.contrasts import Estimate
from modelreview.model.variations import AdjustedBy, Unstratified, Variation, WithErrors, WithoutTerms


def estimates(analysis: Analysis) -> tuple[Estimate, ...]:
    """For each contrast, the estimate without the other variables, on the same rows."""
    fit = analysis.fitted
    found, unweighted = [], [AdjustedBy("regression")] if fit.design.weighting else []
    for which, contrast in enumerate(fit.contrasts):
        others = fit.design.variables.keys() - {contrast.variable, *dict(contrast.within)}
        alone = (*unweighted, WithoutTerms(frozenset(others)), Unstratified())
        if others and borrows_dispersion(analysis):
            found.append(_widened(analysis, alone, which))
        else:
            found.append(analysis.under(*alone).estimates[which])
    return tuple(found)


def borrows_dispersion(analysis: Analysis) -> bool:
    """In a table, a crude model's own dispersion would take all that the covariates explain for noise."""
    fit = analysis.fitted
    plan = fit.design.cohort.plan
    is_table = plan.has_groups_of_unknown_size or (plan.trials and not plan.has_totals_within_patients)
    is_plain = not (plan.cluster or plan.is_survey or fit.design.weighting)
    return bool(is_table and is_plain and plan.errors != "classical" and "quasi" in fit.estimator.options)


def _widened(analysis: Analysis, alone: tuple[Variation, ...], which: int) -> Estimate:
    """With classical errors, times the factor by which the planned model's exceed those."""
    plain, crude = (analysis.under(WithErrors("classical"), *each).estimates[which] for each in ((), alone))
    factor = analysis.estimates[which].se / plain.se
    return Estimate.wald(crude.estimate, crude.se * factor, analysis.fit.df) if factor > 0 else Estimate()
