"""How each kind of mark looks. Altair builds them once, and every chart reuses them with its own data."""

import json
from functools import cache
from typing import Any, Literal

INK = "currentColor"  # the text colour of whichever theme is in use
# Mid-tones, which stand out on white and on black. No meaning rests on colour alone.
BLUE, ORANGE, GREY = "#3585c5", "#d9660b", "#868b94"
GROUP_COLOURS = (BLUE, ORANGE, "#1f9e78", "#b765b0", "#a58a1c", GREY)
GROUP_DASHES = ((1, 0), (8, 4), (2, 3), (10, 3, 2, 3), (14, 6), (4, 8))
FONT_SIZE = 12
LINE_HEIGHT = 15

Mark = Literal[
    "rows",  # x, y, row, flagged, tip; they can be picked
    "points",  # x, y, tip
    "flagged points",  # x, y, tip
    "symbols",  # x, y, shape, colour, tip
    "line",  # x, y
    "smooth",  # x, y
    "guide",  # x, y, and optionally a part for each separate line
    "band",  # x, y, y2
    "whiskers",  # x, y, y2
    "spans",  # x, x2, y, colour, tip
    "segments",  # x, y, x2, y2
    "dashed segments",  # x, y, x2, y2
    "boxes",  # x, y, x2, y2, tip
    "shares",  # x, y, x2, y2, grade, tip
    "arrows",  # x, y, x2, y2
    "arrowheads",  # x, y, x2, y2
    "group lines",  # x, y, group, tip
    "group steps",  # x, y, group, tip
    "group bands",  # x, y, y2, group
    "group step bands",  # x, y, y2, group
    "group ticks",  # x, y, group
    "text",  # x, y, text, and optionally align, dx, dy and bold
    "dark text",  # x, y, text; on a pale fill, in either theme
    "left text",  # y, text, bold; in the margin
    "right text",  # y, text, bold
    "inner text",  # y, text, bold; from the plot's left edge
]

_ANGLE = "atan2(scale('y', datum.y2) - scale('y', datum.y), scale('x', datum.x2) - scale('x', datum.x))"
_NODE_CLEARANCE = 17


def mark(name: Mark) -> dict[str, Any]:
    """A fresh copy, since renderers alter the specs that they are given."""
    return json.loads(_templates()[name])


@cache
def _templates() -> dict[str, str]:
    import altair as alt
    from altair.utils.schemapi import debug_mode

    with debug_mode(False):  # the tests validate the specs instead
        built = {name: chart.to_dict(validate=False) for name, chart in _charts(alt).items()}
    return {
        name: json.dumps({part: spec[part] for part in ("mark", "encoding") if part in spec})
        for name, spec in built.items()
    }


def _charts(alt: Any) -> dict[Mark, Any]:
    chart, tip = alt.Chart(), alt.Tooltip("tip:N")
    colour = alt.Color("colour:N", scale=None)
    tinted = {"fill": alt.Fill("colour:N", scale=None, legend=None), "detail": "group:N"}
    dashed = {"color": "group:N", "strokeDash": "group:N", "tooltip": tip}
    words = {"color": INK, "fontSize": FONT_SIZE, "baseline": "middle", "lineBreak": "\n"}
    words["fontWeight"] = alt.ExprRef("datum.bold ? 'bold' : 'normal'")
    away = {axis: f"{_NODE_CLEARANCE} * {trig}({_ANGLE})" for axis, trig in (("x", "cos"), ("y", "sin"))}
    ends = {"x2": "x2:Q", "y2": "y2:Q"}

    def if_flagged(flagged: object, other: object) -> Any:
        return alt.ExprRef(f"datum.flagged ? {flagged!r} : {other!r}")

    return {
        "rows": chart.mark_point(
            filled=True,
            cursor="pointer",
            shape=if_flagged("triangle-up", "circle"),
            fill=if_flagged(ORANGE, BLUE),
            opacity=if_flagged(1, 0.55),
            size=if_flagged(110, 42),
            stroke=INK,
        ).encode(
            tooltip=tip, strokeWidth=alt.StrokeWidthValue(0, condition={"param": "picked", "empty": False, "value": 3})
        ),
        "points": chart.mark_point(filled=True, color=BLUE, opacity=1, size=60).encode(tooltip=tip),
        "flagged points": chart.mark_point(filled=True, color=ORANGE, opacity=1, size=110, shape="triangle-up").encode(
            tooltip=tip
        ),
        "symbols": chart.mark_point(filled=True, opacity=1, size=130).encode(
            shape=alt.Shape("shape:N", scale=None), color=colour, tooltip=tip
        ),
        "line": chart.mark_line(color=BLUE, strokeWidth=2.5, clip=True).encode(order=alt.OrderValue(None)),
        "smooth": chart.mark_line(color=INK, strokeWidth=2, clip=True),
        "guide": chart.mark_line(color=GREY, strokeWidth=1.5, strokeDash=[6, 4], clip=True).encode(detail="part:N"),
        "band": chart.mark_area(color=GREY, opacity=0.22, clip=True).encode(y2="y2:Q"),
        "whiskers": chart.mark_rule(color=BLUE, strokeWidth=1.5, clip=True).encode(y2="y2:Q"),
        "spans": chart.mark_rule(strokeWidth=2.5).encode(x2="x2:Q", color=colour, tooltip=tip),
        "segments": chart.mark_rule(color=GREY, strokeWidth=1.5).encode(**ends),
        "dashed segments": chart.mark_rule(color=GREY, strokeWidth=1.5, strokeDash=[6, 4]).encode(**ends),
        "boxes": chart.mark_rect(color=BLUE, opacity=0.75).encode(**ends, tooltip=tip),
        "shares": chart.mark_rect(stroke=GREY, strokeWidth=1).encode(**ends, fill="grade:N", tooltip=tip),
        "arrows": chart.mark_rule(
            color=GREY,
            strokeWidth=1.5,
            **{f"{axis}Offset": alt.ExprRef(f"0.7 * {gap}") for axis, gap in away.items()},
            **{f"{axis}2Offset": alt.ExprRef(f"-{gap}") for axis, gap in away.items()},
        ).encode(**ends),
        "arrowheads": chart.mark_point(
            filled=True,
            color=GREY,
            opacity=1,
            size=130,
            shape="M1,0L-1,0.6L-1,-0.6Z",
            angle=alt.ExprRef(f"{_ANGLE} * 180 / PI"),
            **{f"{axis}Offset": alt.ExprRef(f"-{gap}") for axis, gap in away.items()},
        ).encode(x="x2:Q", y="y2:Q"),
        "group lines": chart.mark_line(strokeWidth=2.5).encode(**dashed),
        "group steps": chart.mark_line(strokeWidth=2.5, interpolate="step-after").encode(**dashed),
        "group bands": chart.mark_area(opacity=0.16, clip=True).encode(y2="y2:Q", **tinted),
        "group step bands": chart.mark_area(opacity=0.16, interpolate="step-after").encode(y2="y2:Q", **tinted),
        "group ticks": chart.mark_point(shape="M0,-1L0,1", size=80, strokeWidth=1.2, opacity=1).encode(
            stroke=alt.Stroke("colour:N", scale=None, legend=None)
        ),
        "text": chart.mark_text(
            **words,
            align=alt.ExprRef("datum.align || 'center'"),
            dx=alt.ExprRef("datum.dx || 0"),
            dy=alt.ExprRef("datum.dy || 0"),
        ).encode(text="text:N"),
        "dark text": chart.mark_text(**words | {"color": "black"}).encode(text="text:N"),
        "left text": chart.mark_text(**words, align="right", dx=-16).encode(x=alt.XValue(0), text="text:N"),
        "inner text": chart.mark_text(**words, align="left").encode(x=alt.XValue(0), text="text:N"),
        "right text": chart.mark_text(**words, align="left", dx=14).encode(x=alt.XValue("width"), text="text:N"),
    }
