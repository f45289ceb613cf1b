"""Kaplan-Meier or cumulative incidence curves with their bands, and the numbers at risk beneath them."""

import math
from collections.abc import Mapping

import numpy as np

from modelreview.arrays import Floats
from modelreview.report.charts.canvas import HEIGHT, Axis, Layer, Spec, draw, layer, round_ticks, wrapped
from modelreview.report.charts.marks import LINE_HEIGHT
from modelreview.small_counts import SmallCounts
from modelreview.stats.survival import SurvivalCurve

MOST_STEPS = 400  # a curve with more is read off at evenly spaced times
BANDS_UP_TO = 3  # groups
TABLE_TOP = HEIGHT + 62
LABEL_LETTERS = 24


def survival_chart(
    curves: Mapping[str, SurvivalCurve],
    x_title: str,
    y_title: str,
    *,
    public: bool,
    counts: SmallCounts,
    with_bands: bool = True,
) -> Spec:
    """Curves fall from 100% or, where events compete, rise from none."""
    longest = max(float(curve.times[-1]) for curve in curves.values()) or 1.0
    start = _start(curves, longest)
    ticks = np.array(round_ticks(start, longest))
    if public:  # the longest follow-up is one patient's, so it is rounded up
        step = float(ticks[1] - ticks[0]) / 2
        longest = step * math.ceil(longest / step)
    banded = with_bands and len(curves) <= BANDS_UP_TO
    span = start, longest
    layers = [each for name, curve in curves.items() for each in _curve(name, curve, span, banded, public, counts)]
    top: float = TABLE_TOP
    names = Layer("left text", [{"y": top, "text": "Number at risk", "bold": True}], in_pixels=True)
    for name, curve in curves.items():
        top += LINE_HEIGHT + 4
        at_first, *later = curve.at_risk(ticks).tolist()
        at_risk = [counts.cell(at_first), *map(counts.rounded, later)]
        align, dx = np.where(ticks == start, "left", "center"), np.where(ticks == start, -6, 0)
        layers.append(layer("text", x=ticks, y=top, text=at_risk, align=align, dx=dx, in_pixels=True))
        lines = wrapped(name, LABEL_LETTERS, 2)
        names.values.extend({"y": top + LINE_HEIGHT * place, "text": line} for place, line in enumerate(lines))
        top += LINE_HEIGHT * (len(lines) - 1)
    x, y = (
        Axis(x_title, (start, longest + 0.02 * (longest - start)), ticks=tuple(ticks.tolist())),
        Axis(y_title, (0, _top(curves, banded)), percent=True),
    )
    return draw(x, y, *layers, names, groups=list(curves))


def _start(curves: Mapping[str, SurvivalCurve], longest: float) -> float:
    """A round time before anybody joined. With age as the time, most of an axis from zero would be empty."""
    earliest = min(0.0 if curve.entry is None else float(curve.entry.min()) for curve in curves.values())
    first, second, *_ = round_ticks(0, longest - earliest)
    return (second - first) * (earliest // (second - first))


def _top(curves: Mapping[str, SurvivalCurve], banded: bool) -> float:
    if any(curve.competing is None for curve in curves.values()):
        return 1
    highest = max(float(curve.risk_at(curve.times)[2 if banded else 0].max()) for curve in curves.values())
    return min(math.ceil(10 * highest + 0.01) / 10, 1)


def _curve(
    name: str, curve: SurvivalCurve, span: tuple[float, float], banded: bool, public: bool, counts: SmallCounts
) -> list[Layer]:
    times = np.unique(np.append(curve.times, span[0]))
    exact = len(times) <= MOST_STEPS and not public
    if not exact:
        times = np.linspace(*span, MOST_STEPS // 2 + 1)
        times = times[times <= curve.times[-1] + times[1] - times[0]]
    if counts.below:
        times = _pooled_steps(curve, times, counts.below)
    falls, censored = curve.competing is None, curve.event == 0
    share, *limits = (1 - each if falls else each for each in curve.risk_at(times))
    low, high = np.sort(limits, axis=0)
    layers = [layer("group step bands", x=times, y=low, y2=high, group=name)] if banded else []
    x, y = np.append(span[0], times), np.append(float(falls), share)
    layers.append(layer("group steps", x=x, y=y, group=name, tip=name))
    if exact:
        ticked = np.isin(times, curve.time[censored if curve.competing is None else censored & ~curve.competing])
        layers.append(layer("group ticks", x=times[ticked], y=share[ticked], group=name))
    return layers


def _pooled_steps(curve: SurvivalCurve, times: Floats, fewest: int) -> Floats:
    """The times at which to read the curve, so that no step, nor what is left after one, is of a few patients."""
    ends = np.sort(curve.time[curve.event > 0])
    followed = times[curve.at_risk(np.nextafter(times, np.inf)) >= fewest]
    kept, drawn = [] if len(ends) and ends[0] <= 0 else [float(times[0])], 0
    for time, so_far in zip(followed.tolist(), ends.searchsorted(followed, "right").tolist(), strict=True):
        if so_far == drawn or (so_far - drawn >= fewest and not 0 < len(ends) - so_far < fewest):
            kept.append(time)
            drawn = so_far
    return np.array(kept)
