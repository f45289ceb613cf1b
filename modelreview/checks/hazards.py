"""Whether a hazard ratio holds throughout follow-up: the score test of R's cox.zph, and refits split in time."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import betaincc

from modelreview import words
from modelreview.arrays import Floats, Ints, Mask
from modelreview.errors import CannotCheck
from modelreview.estimators.cox import Cox
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.contrasts import Contrast, Estimate
from modelreview.model.deletion import group_sums
from modelreview.model.fit import Fit, Model, Test, chi_square_test
from modelreview.model.horizons import CALENDAR_TIMES
from modelreview.model.incidence import OwnBaseline
from modelreview.model.outcome import Survival
from modelreview.model.partial_likelihood import PartialLikelihood
from modelreview.model.pieces import in_periods, periods_at, tied
from modelreview.model.score_tests import UNTESTABLE
from modelreview.model.terms import PERIOD_END, Term
from modelreview.model.variations import Variation
from modelreview.stats.survival import kaplan_meier

KEY = "hazards"
COVARIATE_PERIODS = 3
FEWEST_EVENTS, LEAST_SHARE = 10, 0.05  # on each side of a cut that the data suggest
SHARE_MOVED = 0.02  # of the events, which may change sides when a cut is rounded


@dataclass(frozen=True)
class SplitInTime(Variation):
    """The named variables get their own coefficients in each period."""

    names: frozenset[str]
    cuts: tuple[float, ...]
    adds_terms = True

    def apply(self, model: Model) -> Model:
        design, estimator = model.design, model.estimator
        assert isinstance(estimator, Cox)
        split = in_periods(design, self.names, periods_at(design, self.cuts), keeps_competing=estimator.keeps_competing)
        return replace(model, design=split.take(estimator.order(split.outcome)))


@dataclass(frozen=True)
class InPeriod(Variation):
    """After a split, one variable's contrasts in the period with this end. The others get no estimate."""

    name: str
    planned_end: float | None  # of the planned period that was split, if there are any
    end: float
    narrows_question = True

    def apply(self, model: Model) -> Model:
        def narrowed(contrast: Contrast) -> Contrast:
            is_split = (contrast.variable, contrast.period_end) == (self.name, self.planned_end)
            return replace(contrast, period_end=self.end) if is_split else replace(contrast, factor=0)

        return replace(model, contrasts=tuple(map(narrowed, model.contrasts)))


@dataclass(frozen=True)
class TermTrend:
    term: str
    variables: tuple[str, ...]
    test: Test


@dataclass(frozen=True)
class CutInTime:
    time: float
    early_share: float  # of the events in the period that it divides
    planned_end: float | None  # of that period, where the plan has periods
    strength: float = 0  # a chi-square, to choose between cuts


@dataclass(frozen=True)
class EarlyAndLate:
    cut: CutInTime
    spans: tuple[str, str]  # "up to 90 days", "after 90 days"
    early: Refit
    late: Refit


@dataclass(frozen=True)
class Schoenfeld:
    """What each event alone says about one comparison."""

    title: str
    overall: Estimate
    rows: Ints  # of the events
    points: Callable[[], tuple[Floats, Floats]]  # their times and scaled residuals, made only when drawn
    period_end: float | None = None

    @property
    def drift(self) -> float:
        """Between the earlier and the later half of the events, on an arbitrary scale."""
        middle = self.best_cut(np.zeros(0))
        return middle.strength if middle else 0

    def best_cut(self, candidates: Floats) -> CutInTime | None:
        """The one before and after which the residuals differ most clearly. Failing any, it halves the events."""
        times, residuals = self.points()
        order, size = np.argsort(times), len(times)
        counts = times[order].searchsorted(candidates, "right")
        is_inside = np.minimum(counts, size - counts) >= max(FEWEST_EVENTS, LEAST_SHARE * size)
        if not (candidates := candidates[is_inside]).size:
            candidates = np.array([_rounded(cut, times) for cut in _quantile_cuts(times, 2)])
        if not candidates.size:
            return None
        counts = times[order].searchsorted(candidates, "right")
        sums = (residuals[order] - residuals.mean()).cumsum()[counts - 1]
        strengths = sums**2 / (counts * (size - counts) / size) / (residuals.var() or 1)
        best = strengths.argmax()
        return CutInTime(float(candidates[best]), float(counts[best] / size), self.period_end, float(strengths[best]))


@dataclass(frozen=True)
class Hazards:
    analysis: Analysis
    terms: tuple[TermTrend, ...]
    overall: Test
    clusters: int  # between which the tests' variance was measured, or 0

    def scaled_schoenfeld(self, direction: Floats, among: Mask | slice = slice(None)) -> tuple[Floats, Floats]:
        """Each event's time, and what that event alone says about this weighted sum of the params."""
        fit, outcome = self.analysis.fit, self.analysis.fit.design.outcome
        assert outcome.time is not None
        events = np.flatnonzero(outcome.y)[among]
        residuals = schoenfeld(fit, fit.basis.columns @ (fit.root @ (fit.root.T @ direction)))[among]
        weights = outcome.weighted(outcome.y)[events]
        return outcome.time[events], direction @ fit.params + len(events) * weights * residuals

    def comparisons(self, trend: TermTrend) -> list[Schoenfeld]:
        """Those of a term that have an estimate. One that is for a period has that period's events."""
        fit = self.analysis.fit
        term, span = next((term, span) for term, span in fit.design.spans if term.name == trend.term)
        if len(trend.variables) == 1:
            contrasts = fit.design.contrasts(trend.variables)
            named, directions = [(each.title, each.period_end) for each in contrasts], fit.directions(contrasts)
        else:
            named = [(f"{term.label} ({part})" if part else term.label, None) for part in term.parts]
            directions = fit.basis.to_design[span]
        events, found = np.flatnonzero(fit.design.outcome.y), []
        for (title, end), direction, overall in zip(named, directions, fit.along(directions), strict=True):
            among = slice(None) if end is None else fit.design.values[PERIOD_END][events] == end
            points = partial(self.scaled_schoenfeld, direction, among)
            found.append(Schoenfeld(title, overall, fit.design.rows[events][among], points, end))
        return [each for each in found if each.overall.exists]

    def early_and_late(self, name: str, *, where_it_changes: bool = False) -> EarlyAndLate | None:
        """The answer before and after half of the events, or the round time at which it changes most."""
        analysis, design = self.analysis, self.analysis.fit.design
        trend = next(each for each in self.terms if each.term == name)
        candidates = _round_times(analysis.fit) if where_it_changes else np.zeros(0)
        cuts = filter(None, (each.best_cut(candidates) for each in self.comparisons(trend)))
        if (cut := max(cuts, key=lambda each: each.strength, default=None)) is None:
            return None
        periods = periods_at(design, [*design.cohort.plan.periods, cut.time])
        first, variation = periods.cuts.index(cut.time), SplitInTime(frozenset([name]), (cut.time,))
        halves, refits = analysis.varied(variation), []
        for end, span in zip(periods.ends[first : first + 2], periods.names[first : first + 2], strict=True):
            narrowed = InPeriod(name, cut.planned_end, end)
            analysis.remember(halves.varied(narrowed))
            refits.append(analysis.under(variation, narrowed, label=words.capital(span)))
        return EarlyAndLate(cut, (periods.names[first], periods.names[first + 1]), *refits)

    def varying(self, names: Collection[str]) -> Refit:
        design = self.analysis.fit.design
        assert design.outcome.time is not None
        labels = words.listing(design.variables[name].phrase for name in names)
        cuts = _quantile_cuts(design.outcome.time[design.outcome.y > 0], COVARIATE_PERIODS)
        own_baselines = design.cohort.plan.measure is not None  # a risk needs one curve from start to end
        variation = OwnBaseline(frozenset(names)) if own_baselines else SplitInTime(frozenset(names), cuts)
        return self.analysis.under(variation, label=f"Letting the effect of {labels} change over time")


def measure(outcome: Survival, fit: Fit, analysis: Analysis) -> Hazards:
    analysis.require_answer()
    if np.ptp(clock := _clock(outcome)) == 0:
        raise CannotCheck("all the events happen at one time")
    terms = [term for term, span in fit.design.spans if any(fit.basis.kept[column] for column in span)]
    clusters = fit.cluster_count if _has_related_events(fit) else 0
    *tests, overall = analysis.typical_tests(lambda own: _trend_tests(own, terms, clock, clusters))
    trends = (TermTrend(term.name, term.names, test) for term, test in zip(terms, tests, strict=True))
    return Hazards(analysis, tuple(trends), overall, clusters)


def _trend_tests(fit: Fit, terms: list[Term], clock: Floats, clusters: int) -> list[Test]:
    """Of each term, and then of all."""
    likelihood, columns = fit.likelihood, fit.basis.columns
    assert isinstance(likelihood, PartialLikelihood)
    once = likelihood.timed_information(columns, clock)
    score = ((clock - clock.mean()) * likelihood.event_weight) @ likelihood.schoenfeld(columns)
    # The information would take weights for numbers of patients, and the rows of a cluster for independent ones.
    if fit.design.outcome.has_sampling_weights or clusters:
        scores = likelihood.timed_scores(columns, clock) - likelihood.scores(columns) @ fit.root @ fit.root.T @ once
        scores = scores if fit.design.clusters is None else group_sums(scores, fit.design.clusters)
        variance = scores.T @ scores
    else:
        variance = likelihood.timed_information(columns, clock**2) - once @ fit.root @ fit.root.T @ once

    def test(directions: Floats) -> Test:
        """s' V⁻¹ s, within the span of these directions (k, df)."""
        orthonormal = np.linalg.qr(directions)[0]
        values, vectors = np.linalg.eigh(orthonormal.T @ variance @ orthonormal)
        informed = values > 1e-7
        statistic = float(((score @ orthonormal @ vectors[:, informed]) ** 2 / values[informed]).sum())
        if not informed.any():
            return UNTESTABLE
        df = int(informed.sum())
        return _hotelling_test(statistic, df, clusters) if clusters else chi_square_test(statistic, df)

    spans = {term.name: span for term, span in fit.design.spans}
    kept = ([column for column in spans[term.name] if fit.basis.kept[column]] for term in terms)
    return [*(test(fit.basis.from_design[:, at]) if at else UNTESTABLE for at in kept), test(np.eye(fit.rank))]


def _hotelling_test(statistic: float, df: int, clusters: int) -> Test:
    """That G clusters' scores u average zero. The statistic is (Σu)' (Σuu')⁻¹ Σu, and over G it follows a beta.

    The baseline hazard costs one degree of freedom, as the overall mean does in comparing two groups of clusters.
    """
    if (spare := clusters - df - 1) < 1:
        return UNTESTABLE
    return Test(statistic, df, float(betaincc(df / 2, spare / 2, min(statistic / clusters, 1))))


def _has_related_events(fit: Fit) -> bool:
    """The intervals of a patient who can have only one event are as good as independent."""
    clusters = fit.design.clusters
    return clusters is not None and bool(np.bincount(clusters, fit.design.outcome.y).max() > 1)


def schoenfeld(fit: Fit, column: Floats) -> Floats:
    """For each event, how far this column was from its mean among those at risk."""
    assert isinstance(fit.likelihood, PartialLikelihood)
    return fit.likelihood.schoenfeld(column[:, None])[:, 0]


def _clock(outcome: Survival) -> Floats:
    """Each event's time on R's default scale, one minus Kaplan-Meier; or its rank, if late entry empties the curve."""
    whole, happened = outcome.unsplit(), outcome.time[outcome.y > 0]
    times, surviving = kaplan_meier(whole.time, whole.y, whole.entry)
    before = np.concatenate([[1.0], surviving])[times.searchsorted(happened)]
    return 1 - before if before.min() > 0 else np.sort(happened).searchsorted(happened) / len(happened)


def _quantile_cuts(times: Floats, periods: int) -> tuple[float, ...]:
    """That share out the events at these times. There are none if all happen at once."""
    if np.ptp(times) == 0:
        return ()
    cuts = np.quantile(times, np.arange(1, periods) / periods, method="lower")
    return tuple(np.unique(np.minimum(cuts, times[times < times.max()].max())).tolist())


def _rounded(cut: float, times: Floats) -> float:
    """To the fewest digits that divide these events nearly as the cut does, since a paper will quote it."""
    before = (times <= cut).mean()
    nearby = tied(np.array([float(f"{cut:.{digits}g}") for digits in (1, 2, 3)]))
    alike = (time for time in nearby if abs((times <= time).mean() - before) < SHARE_MOVED)
    return float(next((time for time in alike if times.min() <= time < times.max()), cut))


def _round_times(fit: Fit) -> Floats:
    """Those at which a clinician might cut follow-up."""
    unit = words.unit_of_time(fit.design.cohort.naming.time_unit or "")
    plain = np.outer(10.0 ** np.arange(-3, 6), np.arange(1, 10)).ravel()
    return tied(np.array(CALENDAR_TIMES.get(unit or "", plain), dtype=float))
