"""The fit that the author specified, or a refusal that says why there is none."""

from dataclasses import dataclass

import numpy as np

from modelreview import words
from modelreview.cohort import Cohort
from modelreview.errors import CannotCheck, ReviewError, Unidentified
from modelreview.imputation.fits import first_table
from modelreview.model.basis import Basis
from modelreview.model.contrasts import count_asked
from modelreview.model.design import Design, build_design
from modelreview.model.estimator import Estimator
from modelreview.model.fit import Fit, Model, NotConverged, fit_model

PERFECT_FIT = 1e-14  # share of the outcome's variance left over


@dataclass(frozen=True)
class Alias:
    """A term that adds nothing to its partners. With no partners, it is the same in every row."""

    term: str
    variables: tuple[str, ...]
    partners: tuple[str, ...]
    whole: bool  # False where only some of its columns are redundant


@dataclass(frozen=True)
class Aliases:
    found: tuple[Alias, ...]


def fit_planned(cohort: Cohort, estimator: Estimator) -> tuple[Fit, Aliases]:
    """A covariate that adds nothing is set aside, as R does. An exposure that cannot be told apart is refused."""
    plan = cohort.plan
    cohort.require_readable()
    design = first_table(build_design(cohort, estimator))
    fit = _fit(design, estimator)
    aliases = _aliases(design, fit.basis)
    for name in plan.exposures if plan.purpose == "effect" else ():
        _require_estimable(name, fit, aliases)
    # What is fixed within each stratum has no effect of its own, but can still modify another's.
    modifiers = {name for pair in plan.interactions for name in pair} if plan.compared_within else set()
    mains = [alias for alias in aliases if alias.whole and len(alias.variables) == 1]
    if redundant := [alias.term for alias in mains if alias.partners or alias.term not in modifiers]:
        design = design.without(redundant)
        if not design.terms:
            raise ReviewError(f"{_quoted(redundant)}: the same in every row used. Choose a column that varies.")
        fit = _fit(design, estimator)
    if estimator.is_least_squares and fit.likelihood.scale <= PERFECT_FIT * design.outcome.y.var():
        sizes = np.abs(fit.basis.to_design @ fit.params) * fit.basis.scales
        sources = [term.name for term, span in design.spans if sizes[span].max() > 1e-6 * sizes.max()]
        raise ReviewError(
            f"'{plan.outcome}' can be calculated exactly from {_quoted(sources)}, so there is no uncertainty to "
            "estimate. Take out the columns that it was made from, or that were made from it."
        )
    return fit, Aliases(aliases)


def is_within_limits(cohort: Cohort, estimator: Estimator) -> bool:
    """Whether the plan would be accepted with this estimator, so that it can be offered."""
    try:
        _model(build_design(cohort, estimator), estimator)
    except ReviewError:
        return False
    return True


def _model(design: Design, estimator: Estimator) -> Model:
    plan = design.cohort.plan
    names = {"effect": plan.exposures, "exploration": plan.predictors, "prediction": ()}[plan.purpose]
    contrasts = design.contrasts(names, ends=plan.purpose == "effect")
    if (asked := count_asked(contrasts)) > estimator.most_comparisons:
        raise ReviewError(
            f"The question makes {asked} comparisons, and the limit for {estimator.title} is "
            f"{estimator.most_comparisons}. Merge categories, or ask about fewer variables."
        )
    return Model(design, estimator, plan.errors, contrasts)


def _fit(design: Design, estimator: Estimator) -> Fit:
    plan = design.cohort.plan
    try:
        return fit_model(_model(design, estimator))
    except NotConverged:
        extremes = {name: np.abs(v - v.mean()).max() / (v.std() or 1) for name, v in design.values.items()}
        raise ReviewError(
            f"The model did not converge, so it has no estimates. The likely cause is "
            f"'{max(extremes, key=extremes.__getitem__)}', which has the most extreme values or the rarest category. "
            "Check it for typing errors, merge its rare categories, or take it out."
        ) from None
    except Unidentified as failure:
        raise ReviewError(failure.refusal) from None
    except CannotCheck:
        raise ReviewError(f"'{plan.outcome}' has too few rows or events for this model. Check the outcome.") from None


def _aliases(design: Design, basis: Basis) -> tuple[Alias, ...]:
    mixes = np.zeros((design.width,) * 2)
    mixes[~basis.kept] = np.abs(basis.aliases)
    found = []
    for term, span in design.spans:
        if len(span) == 0 or not basis.kept[span].all():
            involved = mixes[span].max(axis=0, initial=0) > 1e-6
            partners = [name for other, at in design.spans if involved[at].any() for name in other.names]
            others = tuple(name for name in dict.fromkeys(partners) if name not in term.names)
            found.append(Alias(term.name, term.names, others, not basis.kept[span].any()))
    return tuple(found)


def _require_estimable(name: str, fit: Fit, aliases: tuple[Alias, ...]) -> None:
    contrasts = [contrast for contrast in fit.contrasts if contrast.variable == name]
    if contrasts and fit.basis.can_estimate(fit.design.weights(contrasts)).any():
        return
    sets = [(*alias.variables, *alias.partners) for alias in aliases]
    twins = dict.fromkeys(other for names in sets if name in names for other in names if other != name)
    if twins:
        raise ReviewError(
            f"The effect of '{name}' cannot be told apart from {_quoted(list(twins))}: knowing one gives the other "
            "exactly. If it is a copy, take it out. If not, these data cannot answer the question."
        )
    strata = fit.design.cohort.plan.compared_within
    where = f"within each group of {_quoted(list(strata))}" if strata else "in every row used"
    raise ReviewError(f"'{name}' is the same {where}, so there is nothing to compare. Choose another exposure.")


def _quoted(names: list[str]) -> str:
    return words.listing(f"'{name}'" for name in names)
