"""Charts with one named line for each item: forest plots and horizontal bars."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from modelreview.report.charts.canvas import Axis, Layer, Spec, draw, layer, wrapped
from modelreview.report.charts.marks import BLUE, INK, LINE_HEIGHT, ORANGE

LABEL_LETTERS, TEXT_LETTERS, STACKED_LETTERS = 32, 28, 44
NARROW = "narrow"  # the key of a spec's second layout, in its "usermeta"
GAP = 10
BAR_HALF_HEIGHT = 8

Style = Literal["plain", "main", "alarm", "doubt", "heading", "subheading"]
SYMBOLS: dict[Style, tuple[str, str]] = {
    "plain": ("circle", BLUE),
    "main": ("square", INK),
    "alarm": ("triangle-up", ORANGE),
    "doubt": ("diamond", BLUE),
}


@dataclass(frozen=True)
class Entry:
    """Without a value, only its words are drawn. A "main" entry starts a dashed line down to the next heading."""

    label: str
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    text: str = ""  # at the right; a line break starts a new line
    style: Style = "plain"

    @property
    def tip(self) -> str:
        return f"{self.label}: {'; '.join(self.text.splitlines())}" if self.text else self.label


def forest(entries: Sequence[Entry], axis: Axis, no_effect: float | None = None) -> Spec:
    """It carries a second layout, for a screen too narrow for its two margins of words."""
    middles, height, margins = _lay_out(entries)
    breaks = [y - GAP for entry, y in zip(entries, middles, strict=True) if entry.style == "heading"]
    guides = [
        layer("dashed segments", x=e.value, x2=e.value, y=y, y2=next((b for b in breaks if b > y), height))
        for e, y in zip(entries, middles, strict=True)
        if e.style == "main"
    ]
    layers = [] if no_effect is None else [layer("segments", x=no_effect, x2=no_effect, y=0, y2=height)]
    layers.append(Layer("dashed segments", [value for each in guides for value in each.values]))
    wide = draw(axis, Axis(limits=(height, 0)), *layers, *_marks(entries, middles), *margins, height=height)
    return wide | {"usermeta": {NARROW: _stacked(entries, axis, no_effect)}}


def _stacked(entries: Sequence[Entry], axis: Axis, no_effect: float | None) -> Spec:
    """Each entry's words stand above its bar, and the lines down the plot break for them."""
    said, middles, mains, top, main = Layer("inner text", []), [], [], 0.0, math.nan
    for entry in entries:
        for line in wrapped(entry.tip, STACKED_LETTERS, 6):
            said.values.append(
                {"y": top + LINE_HEIGHT / 2, "text": line, "bold": entry.style not in ("plain", "doubt")}
            )
            top += LINE_HEIGHT
        has_bar = math.isfinite(entry.value) or math.isfinite(entry.low)
        main = {"main": entry.value, "heading": math.nan}.get(entry.style, main)
        middles.append(top + GAP if has_bar else math.nan)
        mains.append(main)
        top += 2.5 * GAP if has_bar else GAP / 2
    ends: dict[str, Any] = {"y": [y - GAP for y in middles], "y2": [y + GAP for y in middles]}
    layers = [] if no_effect is None else [layer("segments", x=no_effect, x2=no_effect, **ends)]
    layers.append(layer("dashed segments", x=mains, x2=mains, **ends))
    return draw(axis, Axis(limits=(top, 0)), *layers, *_marks(entries, middles), said, height=top)


def _marks(entries: Sequence[Entry], middles: Sequence[float]) -> tuple[Layer, Layer]:
    shapes, colours = zip(*(SYMBOLS.get(entry.style, SYMBOLS["plain"]) for entry in entries), strict=True)
    common: dict[str, Any] = {"y": middles, "colour": colours, "tip": [entry.tip for entry in entries]}
    return (
        layer("spans", x=[entry.low for entry in entries], x2=[entry.high for entry in entries], **common),
        layer("symbols", x=[entry.value for entry in entries], shape=shapes, **common),
    )


def bars(entries: Sequence[Entry], axis: Axis, *, marks: Sequence[float] = (), targets: Sequence[float] = ()) -> Spec:
    """A dashed line runs down each of the `marks`. `targets` has a value for each entry, drawn as a diamond."""
    middles, height, margins = _lay_out(entries)
    values, tips = [entry.value for entry in entries], [entry.tip for entry in entries]
    start = 1 if axis.log else 0
    end = max(filter(math.isfinite, [*values, *marks, *targets, start]))
    tops, bottoms = ([y + side * BAR_HALF_HEIGHT for y in middles] for side in (-1, 1))
    return draw(
        replace(axis, limits=axis.limits or (start, 1.05 * end if end > start else start + 1)),
        Axis(limits=(height, 0)),
        layer("boxes", x=start, x2=values, y=tops, y2=bottoms, tip=tips),
        layer("dashed segments", x=list(marks), x2=list(marks), y=0, y2=height),
        layer("symbols", x=list(targets) or math.nan, y=middles, shape="diamond", colour=INK, tip=tips),
        *margins,
        height=height,
    )


def _lay_out(entries: Sequence[Entry]) -> tuple[list[float], float, tuple[Layer, Layer]]:
    """The middle of each entry and the height of all, in pixels, and the words in the two margins."""
    margins = Layer("left text", []), Layer("right text", [])
    middles, top = [], 0.0
    for entry in entries:
        right = [line for part in entry.text.splitlines() for line in wrapped(part, TEXT_LETTERS)]
        sides = wrapped(entry.label, LABEL_LETTERS, 5), right
        height = LINE_HEIGHT * max(map(len, sides)) + GAP
        if entry.style == "heading" and top > 0:
            top += GAP
        middles.append(top + height / 2)
        bold = (entry.style in ("heading", "subheading"), entry.style in ("main", "alarm"))
        for margin, lines, is_bold in zip(margins, sides, bold, strict=True):
            first = middles[-1] - LINE_HEIGHT * (len(lines) - 1) / 2
            margin.values.extend(
                {"y": first + LINE_HEIGHT * place, "text": line, "bold": is_bold} for place, line in enumerate(lines)
            )
        top += height
    return middles, top, margins
