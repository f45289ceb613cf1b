"""Exact closed forms for the answers of a least-squares refit with classical errors. Otherwise they give None."""

from collections.abc import Collection, Sequence

import numpy as np

from modelreview.arrays import Floats, Ints, row_dots
from modelreview.model.contrasts import Estimate
from modelreview.model.fit import Fit
from modelreview.model.score_tests import Extension
from modelreview.model.variations import Variation, WithoutRows, WithoutTerms

Answers = tuple[Estimate, ...] | None
LEAST_LEFT = 1e-4  # of the information or a variance, in any direction; with less, a difference loses its digits


def under(fit: Fit, variation: Variation) -> tuple[Answers, int]:
    """The answers, and the rows that they rest on."""
    size = fit.design.size
    if _applies(fit) and type(variation) is WithoutRows:
        places = np.flatnonzero(np.isin(fit.design.rows, list(variation.rows)))
        return _without_rows(fit, places), size - len(places)
    if _applies(fit) and isinstance(variation, WithoutTerms):
        return _without_terms(fit, variation.names), size
    return None, size


def _without_rows(fit: Fit, places: Ints) -> Answers:
    """With their whitened columns G, u = G'e and M = 1 - G'G, the params lose M⁻¹u, and RSS loses e'e + u'M⁻¹u."""
    whitened, residuals = fit.deletion.whitened(places), fit.likelihood.residual[places]
    removed = whitened.T @ whitened
    left = np.eye(len(removed)) - removed
    if np.linalg.eigvalsh(left)[0] < LEAST_LEFT:
        return None
    directions, score = fit.contrast_directions @ fit.root, residuals @ whitened
    step, spread = np.linalg.solve(left, score), np.linalg.solve(left, removed)
    rss_lost = float(residuals @ residuals + score @ step)
    return _updated(fit, -directions @ step, row_dots(directions @ spread, directions), rss_lost, len(places))


def _without_terms(fit: Fit, names: Collection[str]) -> Answers:
    """The whitened params lose their part b along the terms' coefficients, and RSS gains b'b."""
    if not fit.basis.kept.all() or any(contrast.variable in names for contrast in fit.contrasts):
        return None
    columns = [column for term, span in fit.design.spans if set(term.names) & set(names) for column in span]
    along = np.linalg.qr((fit.basis.to_design[columns] @ fit.root).T)[0]
    part, across = np.linalg.solve(fit.root, fit.params) @ along, fit.contrast_directions @ fit.root @ along
    if (row_dots(across, across) > (1 - LEAST_LEFT) * np.sum((fit.contrast_directions @ fit.root) ** 2, axis=1)).any():
        return None
    return _updated(fit, -across @ part, -row_dots(across, across), -float(part @ part), -len(columns))


def with_columns(added: Extension, places: Sequence[int]) -> Answers:
    """With whitened scores s and B = -c'A: the estimate gains B s, its variance gains B B', and RSS loses s's."""
    fit = added.fit
    if not _applies(fit):
        return None
    score, projection = added.whitened(places)
    across = -fit.contrast_directions @ projection
    return _updated(fit, across @ score, row_dots(across, across), float(score @ score), len(score))


def _applies(fit: Fit) -> bool:
    is_classical = fit.errors == "classical" and not (fit.uses_sandwich or fit.estimator.is_correlated)
    return fit.estimator.is_least_squares and is_classical and bool(fit.contrasts)


def _updated(fit: Fit, shifts: Floats, extra_variance: Floats, rss_lost: float, df_lost: int) -> Answers:
    scale, df = fit.likelihood.scale, fit.residual_df - df_lost
    rss = scale * fit.residual_df - rss_lost
    if df < 1 or rss < 1e-6 * rss_lost:  # the difference would be mostly rounding
        return None
    errors = np.sqrt(rss / df * (np.array([answer.se for answer in fit.answers]) ** 2 / scale + extra_variance))
    return tuple(
        Estimate.wald(answer.estimate + float(shift), float(se), df) if answer.exists else answer
        for answer, shift, se in zip(fit.answers, shifts, errors, strict=True)
    )
