"""Axes and layers, put together as one spec."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from modelreview import words
from modelreview.report.charts.marks import FONT_SIZE, GROUP_COLOURS, GROUP_DASHES, Mark, mark

Spec = dict[str, Any]

SCHEMA = "https://vega.github.io/schema/vega-lite/v6.json"  # a name for the format; nothing fetches it
WIDTH, HEIGHT = 680, 280
TITLE_LETTERS = {"x": 60, "y": 40}
MOST_TICKS = 7
LEGEND = {"title": None, "symbolType": "stroke", "symbolSize": 900, "symbolStrokeWidth": 2.5, "symbolOpacity": 1}
LOG_TICKS = ((1, 1.1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8, 9), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))


@dataclass(frozen=True)
class Axis:
    title: str = ""  # without one, the axis is not drawn
    limits: tuple[float, float] | None = None
    log: bool = False
    percent: bool = False  # the values are shares
    date: bool = False  # the values are milliseconds since 1970
    whole: bool = False  # ticks at whole numbers only
    ticks: tuple[float, ...] = ()


@dataclass(frozen=True)
class Layer:
    mark: Mark
    values: list[dict[str, Any]]
    in_pixels: bool = False  # y is measured down from the top of the plot


def layer(mark: Mark, *, in_pixels: bool = False, **fields: Any) -> Layer:
    """Each field is an array, or one value for all. A point with a number that is not finite is left out."""
    arrays = np.broadcast_arrays(*(np.atleast_1d(values) for values in fields.values()))
    finite = np.ones(len(arrays[0]), dtype=bool)
    for array in arrays:
        if array.dtype.kind == "f":
            finite &= np.isfinite(array)
    records = zip(*(array[finite].tolist() for array in arrays), strict=True)
    return Layer(mark, [dict(zip(fields, record, strict=True)) for record in records], in_pixels)


def level(y: float, across: ArrayLike) -> Layer:
    """A dashed horizontal line over the range of these values."""
    return layer("guide", x=[np.nanmin(across), np.nanmax(across)], y=y)


def draw(x: Axis, y: Axis, *layers: Layer, height: float = HEIGHT, groups: Sequence[str] = ()) -> Spec:
    """`groups` gives the order of the legend, for layers with a field "group"."""
    drawn = [each for each in layers if each.values] or [Layer("points", [])]
    spec: Spec = {
        "$schema": SCHEMA,
        "width": WIDTH,
        "height": height,
        "autosize": {"type": "fit-x", "contains": "padding"},
        "padding": dict.fromkeys(("left", "top", "right", "bottom"), 8),  # Streamlit fails on a plain number
        "encoding": {"x": _channel("x", x, drawn), "y": _channel("y", y, drawn)},
        "layer": [_unit(each, groups) for each in drawn],
        "config": {
            # Vega's own labels for screen readers would copy titles into expressions, and values into exports.
            "aria": False,
            "view": {"stroke": None},
            "axis": {"labelFontSize": FONT_SIZE, "titleFontSize": FONT_SIZE, "titleFontWeight": "normal"},
            "legend": {"labelFontSize": FONT_SIZE, "labelLimit": 340, "orient": "top", "direction": "vertical"},
        },
    }
    if any(each.mark == "rows" for each in drawn):
        spec["params"] = [{"name": "picked", "select": {"type": "point", "fields": ["row"]}, "views": ["rows"]}]
    return spec


def wrapped(text: str, letters: int, most_lines: int = 4) -> list[str]:
    if len(text) <= letters and text.isprintable():
        return [text]
    lines = textwrap.wrap(text, letters) or [""]
    return lines if len(lines) <= most_lines else [*lines[: most_lines - 1], lines[most_lines - 1][: letters - 1] + "…"]


def round_ticks(low: float, high: float, most: int = MOST_TICKS) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, between the limits."""
    if not high > low:
        return [low]
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * times for times in (1, 2, 5, 10, 20) if (high - low) / (power * times) < most)
    return [float(f"{i * step:.12g}") for i in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _unit(drawn: Layer, groups: Sequence[str]) -> Spec:
    unit: Spec = mark(drawn.mark) | {"data": {"values": drawn.values}}
    encoding = unit.setdefault("encoding", {})
    if drawn.mark == "rows":
        unit["name"] = "rows"
    if drawn.in_pixels:
        encoding["y"] = {"field": "y", "type": "quantitative", "scale": None, "axis": None}
    if drawn.values and "group" in drawn.values[0]:
        order = list(groups or dict.fromkeys(record["group"] for record in drawn.values))
        if "strokeDash" in encoding:
            for name, styles in (("color", list(GROUP_COLOURS)), ("strokeDash", list(map(list, GROUP_DASHES)))):
                encoding[name] |= {"scale": {"domain": order, "range": styles}, "legend": dict(LEGEND)}
        else:  # bands and ticks take their line's colour, and stay out of the legend
            colours = dict(zip(order, cycle(GROUP_COLOURS)))
            unit["data"]["values"] = [record | {"colour": colours[record["group"]]} for record in drawn.values]
    return unit


def _channel(name: str, axis: Axis, layers: Sequence[Layer]) -> Spec:
    scale: Spec = {"type": "log" if axis.log else "utc" if axis.date else "linear", "nice": False}
    if not (axis.log or axis.date):
        scale["zero"] = False
    low, high = axis.limits or _extent(name, layers, axis.log)
    scale["domain"] = [float(low), float(high)]
    guide: Spec = {"title": wrapped(words.capital(axis.title), TITLE_LETTERS[name], 3), "labelOverlap": "greedy"}
    guide |= {"labelSeparation": 6, "labelFlush": False, "gridOpacity": 0.5, "grid": name == "y"}
    if axis.date:
        guide["tickCount"] = 6
    else:
        are_years = axis.ticks and all(1900 <= tick <= 2100 for tick in axis.ticks)
        guide["format"] = ".4~%" if axis.percent else "d" if are_years else ",.10~g"
        ticks = axis.ticks or (_log_ticks(low, high) if axis.log else round_ticks(low, high, MOST_TICKS + 1))
        guide["values"] = [tick for tick in ticks if not axis.whole or tick % 1 == 0]
        guide["tickCount"] = 1000  # or Vega drops some of these values
    kind = "temporal" if axis.date else "quantitative"
    return {"field": name, "type": kind, "scale": scale, "axis": guide if axis.title else None}


def _extent(name: str, layers: Sequence[Layer], log: bool) -> tuple[float, float]:
    """The range of everything drawn, with a margin so that no point sits on the frame."""
    found = [
        [record[field] for record in each.values]
        for each in layers
        for field in (name, f"{name}2")
        if each.values and field in each.values[0] and not (each.in_pixels and name == "y")
    ]
    values = np.concatenate(found) if found else np.ones(1)
    values = np.log(np.maximum(values, 1e-300)) if log else values
    margin = 0.04 * (np.ptp(values) or abs(values[0]) or 1)
    low, high = values.min() - margin, values.max() + margin
    return (math.exp(max(low, -700)), math.exp(min(high, 700))) if log else (float(low), float(high))


def _log_ticks(low: float, high: float) -> list[float]:
    if high / low < 2.5:
        return round_ticks(low, high)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in LOG_TICKS:
        ticks = [tick for power in powers for digit in digits if low <= (tick := float(f"{digit}e{power}")) <= high]
        if len(ticks) <= MOST_TICKS:
            return ticks
    every = math.ceil(len(ticks) / MOST_TICKS)
    return [tick for tick in ticks if round(math.log10(tick)) % every == 0]
