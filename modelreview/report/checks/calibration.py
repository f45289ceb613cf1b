"""A yes/no outcome: calibration, binned residuals and the ROC curve."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from modelreview import words
from modelreview.advice import WEAK
from modelreview.arrays import Floats
from modelreview.checks.calibration import RISK_GROUPS, Calibration, RiskGroup, auc, binned_residuals, risk_groups
from modelreview.cohort.sizes import noun_of
from modelreview.report.answer.scale import event_name
from modelreview.report.blocks import Blocks, Figure, Grid
from modelreview.report.charts import Axis, Spec, draw, layer
from modelreview.report.charts.binned import bins_in_band
from modelreview.report.presentation import Panel, Presentation, Reply
from modelreview.report.residuals import BINNED
from modelreview.report.view import View, sentences
from modelreview.stats.grouping import SMALLEST_GROUP
from modelreview.stats.loess import loess
from modelreview.stats.plots import roc_curve, wilson

ROC_POINTS = 500
PUBLIC_ROC_POINTS = 50


def _blocks(view: View, calibration: Calibration) -> Blocks:
    tenths = risk_groups(view.residuals.predicting, RISK_GROUPS) if view.held_out else calibration.groups
    return [_calibration(view, calibration, tenths), _grid(view, tenths), _binned(view), _roc(view, calibration)]


def _calibration(view: View, calibration: Calibration, groups: Sequence[RiskGroup]) -> Figure:
    risk, is_picked = view.naming.risk, view.plan.picked_by_outcome

    def spec() -> Spec:
        sizes, observed, predicted, variance = _shares(_shown(view, groups))
        # Unequal weights make a group worth fewer patients.
        worth = predicted * (1 - predicted) / variance if view.design.outcome.has_sampling_weights else 1
        low, high = wilson(observed, sizes * worth)
        between = (predicted[0], predicted[-1]) if view.public and len(sizes) else None
        at, curve = loess(view.residuals.expected, view.design.outcome.y, between, view.design.outcome.weights)
        top = min(1.05 * max(np.max(values, initial=0.001) for values in (high, predicted, at, curve)), 1)
        tips = [
            f"{size:,.0f} {noun_of(view.plan)}s: predicted {words.percent(expected)}, observed {words.percent(share)}"
            for size, expected, share in zip(sizes, predicted, observed, strict=True)
        ]
        limits = (-0.02 * top, 1.02 * top)
        return draw(
            Axis(
                f"Predicted {risk}" if is_picked else f"Predicted risk of {event_name(view.answer)}",
                limits,
                percent=True,
            ),
            Axis("Observed share with the event", limits, percent=True),
            layer("guide", x=[0, top], y=[0, top]),
            layer("smooth", x=at, y=np.clip(curve, 0, 1)),
            layer("whiskers", x=predicted, y=low, y2=high),
            layer("points", x=predicted, y=observed, tip=tips),
            height=320,
        )

    gap = sum(abs(group.events - group.expected) for group in groups) / view.design.size
    shows = f"The observed and predicted {risk} differ by {words.fixed(100 * gap, 1)} percentage points on average."
    if not view.held_out and not math.isnan(calibration.p):  # the tests are of the fitted risks
        tests = {
            "Hosmer-Lemeshow test of the groups": calibration.hosmer_lemeshow,
            "test of the curve": calibration.curve,
        }
        shows += "".join(f" The {name} gives {words.p_value(t.p)}." for name, t in tests.items() if not math.isnan(t.p))
        if calibration.p >= WEAK:
            shows += " A quiet test is no proof of calibration, least of all on the model's own data."
    reading = (
        f"Each point is a group with a similar predicted {risk}, with its 95% interval, and the solid curve "
        "is a smooth through everyone. If the model fits, both follow the dashed line."
    )
    if is_picked:
        reading += " The study chose its share of cases, so none of these figures is anyone's risk."
    shows = sentences(view.judged("calibration", "calibration"), shows)
    return Figure("calibration", view.named(f"Observed against predicted {risk} (calibration)"), spec, reading, shows)


def _grid(view: View, groups: Sequence[RiskGroup]) -> Grid:
    rows = tuple(
        (
            str(place),
            f"{group.rows:,.0f}",
            f"{words.fixed(group.expected, 1)} ({words.percent(group.expected / group.rows)})",
            f"{group.events:,.0f} ({words.percent(group.events / group.rows)})",
        )
        for place, group in enumerate(_shown(view, groups), 1)
    )
    headers = (
        f"Group, by rising {view.naming.risk}",
        words.capital(f"{noun_of(view.plan)}s"),
        "Events predicted",
        "Events observed",
    )
    note = "Tenths of the predictions. Patients with the same prediction stay together, so there can be fewer groups."
    if len(rows) < len(groups):
        note += " Groups with small counts are merged."
    if view.design.outcome.has_sampling_weights:
        note += " Counts are weighted, and scaled to the size of the sample."
    return Grid(view.named("Calibration table"), headers, rows, note)


def _binned(view: View) -> Figure:
    bins = binned_residuals(view.residuals.predicting)

    def spec() -> Spec:
        sizes, observed, predicted, variance = _shares(_shown(view, bins))
        layers = bins_in_band(predicted, observed - predicted, variance, np.ceil(sizes).astype(np.int64))
        x, y = (Axis(f"{what} {view.naming.risk}", percent=True) for what in ("Predicted", "Observed less predicted"))
        return draw(x, y, *layers)

    outside = sum(group.is_outside for group in bins)
    shows = f"Outside the band: {outside} of {words.count(len(bins), 'group')}. Chance alone puts about 1 in 20 there."
    return Figure("residuals", view.named("Binned residuals"), spec, BINNED, shows)


def _roc(view: View, calibration: Calibration) -> Figure:
    y, weights = view.design.outcome.y, view.design.outcome.weights
    area = auc(y, view.residuals.predicting.ranking, weights) if view.held_out else calibration.auc

    def spec() -> Spec:
        points, step = (PUBLIC_ROC_POINTS, SMALLEST_GROUP) if view.public else (ROC_POINTS, 1)
        false_alarms, found = roc_curve(y, view.residuals.predicting.ranking, points, step, weights)
        return draw(
            Axis("Without the event, yet above the cut-off (1 − specificity)", (-0.01, 1.01), percent=True),
            Axis("With the event, and above the cut-off (sensitivity)", (-0.01, 1.01), percent=True),
            layer("guide", x=[0, 1], y=[0, 1]),
            layer("line", x=false_alarms, y=found),
            height=320,
        )

    reading = (
        "The curve tries every cut-off of the predictions. The nearer it comes to the top left corner, the better "
        "the model ranks patients; the dashed line is a coin. It says nothing about whether an effect is right."
    )
    shows = (
        f"The area under the curve (AUC) is {words.short_of_one(area)}: of two patients, one with the event and one "
        f"without, the model gives the first the higher risk {words.percent(area)} of the time."
    )
    shows = sentences(view.judged("roc", ""), shows)
    return Figure("roc", view.named("Ranking of patients (ROC curve)"), spec, reading, shows)


def _shown(view: View, groups: Sequence[RiskGroup]) -> list[RiskGroup]:
    """For publication, a group too small to hide its patients joins its neighbour."""
    shown: list[RiskGroup] = []
    for group in groups:
        while view.public and shown and (_is_too_small(view, shown[-1]) or _is_too_small(view, group)):
            last = shown.pop()
            sums = last.expected + group.expected, last.variance + group.variance
            group = RiskGroup(last.rows + group.rows, last.events + group.events, *sums)
        shown.append(group)
    return shown


def _is_too_small(view: View, group: RiskGroup) -> bool:
    return group.rows < SMALLEST_GROUP or view.counts.hides(group.events, group.rows - group.events)


def _shares(groups: Sequence[RiskGroup]) -> tuple[Floats, Floats, Floats, Floats]:
    """Each group's size, then its mean outcome, risk and variance."""
    sizes, events, expected, variance = np.array([(g.rows, g.events, g.expected, g.variance) for g in groups]).T
    return sizes, events / sizes, expected / sizes, variance / sizes


def _reply(view: View, calibration: Calibration) -> Iterator[str]:
    if not calibration.is_saturated and math.isfinite(calibration.hosmer_lemeshow.p):
        yield (
            f"In the fitted data, the Hosmer-Lemeshow test gave {words.p_value(calibration.hosmer_lemeshow.p)} "
            f"and the area under the ROC curve was {words.short_of_one(calibration.auc)}. Neither shows how the model "
            "would do in new patients."
        )
    yield from view.doubts("calibration")


PRESENTATION = Presentation(
    Calibration,
    topic="calibration",
    clause="calibration (observed against predicted outcomes)",
    applies=lambda calibration: not calibration.is_saturated,
    blocks={Panel.OVERALL_FIT: _blocks},
    reply=Reply("Does the model fit?", _reply),
    leads=True,
    rank=90,
)
