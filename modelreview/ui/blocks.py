"""Blocks on the screen. A card is made of blocks, and is drawn by `cards`."""

from collections.abc import Callable, Iterable
from functools import partial
from html import escape
from itertools import groupby, starmap

import streamlit as st

from modelreview.report.blocks import Block, Bullets, Callout, Deferred, Figure, Fold, Grid, Heading, Paragraph
from modelreview.report.charts.listed import NARROW
from modelreview.ui import text, widgets
from modelreview.ui.work import Work

WIDEST_NUMBER = 28  # characters; a longer cell is a sentence, and may wrap


def show(work: Work, name: str, build: Callable[[], Iterable[Block]], doing: str = "Working…") -> None:
    """Draw blocks that are built once for each analysis."""
    draw(work, work.analysis.once(name, partial(_built, build), doing), name)


def _built(build: Callable[[], Iterable[Block]]) -> tuple[Block, ...]:
    return tuple(build())


def draw(work: Work, blocks: Iterable[Block], place: str) -> None:
    """`place` keeps the keys of these blocks' widgets apart from any others on the page."""
    explained: set[str] = set()
    for is_live, run in groupby(enumerate(blocks), lambda pair: isinstance(pair[1], Figure | Fold | Deferred)):
        if not is_live:
            text.show(*(_html(block, explained) for _, block in run))
            continue
        for index, block in run:
            if isinstance(block, Figure):
                _figure(work, block, f"{place}:{index}")
            elif isinstance(block, Deferred):
                draw(work, work.analysis.once(block, partial(_built, block.build)), f"{place}:{index}")
            elif isinstance(block, Fold):
                inside = partial(draw, work, block.blocks, f"{place}:{index}")
                widgets.folded(block.title, f"{place}:{index}:{block.title}", inside)


def _html(block: Block, explained: set[str]) -> str:
    match block:
        case Heading():
            return text.tag(f"h{min(max(block.level, 2), 4)}", escape(block.text))
        case Paragraph():
            return text.tag("p", text.glossed(block.text, explained), block.tone)
        case Callout():
            return text.callout_html(block.headline, block.text, block.tone)
        case Bullets():
            return text.list_html(block.items, explained)
    assert isinstance(block, Grid)
    return _grid(block, partial(text.glossed, explained=explained))


def as_it_stands(grid: Grid) -> None:
    """The user's own table, in which “CI” or “term” is no term of ours."""
    text.show(_grid(grid, escape))


def _grid(grid: Grid, gloss: Callable[[str], str]) -> str:
    def cell(place: int, content: str) -> str:
        is_number = len(content) <= WIDEST_NUMBER and content.lstrip("−<>+")[:1].isdigit()
        return text.tag("td", escape(content) if place else gloss(content), "number" if is_number else "")

    caption = text.tag("p", gloss(grid.caption), "caption") if grid.caption else ""
    head = text.tag("tr", "".join(text.tag("th", gloss(header)) for header in grid.headers))
    body = "".join(text.tag("tr", "".join(starmap(cell, enumerate(row)))) for row in grid.rows)
    table = text.tag("table", text.tag("thead", head) + text.tag("tbody", body))
    note = text.tag("p", gloss(grid.note), "quiet") if grid.note else ""
    return caption + text.tag("div", table, "grid") + note


def _figure(work: Work, figure: Figure, key: str) -> None:
    explained: set[str] = set()
    title, shows = (text.glossed(said, explained) for said in (figure.title, figure.shows))
    text.show(text.tag("h4", title), text.tag("p", shows))
    spec = work.analysis.once(figure, figure.spec, "Drawing…")
    # A record cannot open from inside another.
    if figure.selectable and work.seen and not key.startswith("record"):
        # A new key clears the selection, so that the same point can be opened again.
        key = f"chart:{key}:{work.aside.get('records_opened', 0)}"
        st.vega_lite_chart(
            spec=spec, width="stretch", key=key, on_select=lambda: _pick(work, key), selection_mode="picked"
        )
        hint = " Click a point to open its record."
    else:
        # The server does not know the window's width, so the style sheet picks between two layouts.
        wide = {part: value for part, value in spec.items() if part != "usermeta"}
        narrow = spec.get("usermeta", {}).get(NARROW)
        for kind, layout in (
            {"wide-chart-or": wide, "narrow-chart": narrow} if narrow else {"wide-chart": wide}
        ).items():
            with st.container(key=f"{kind}-{widgets.key_of(key)}"):
                st.vega_lite_chart(spec=layout, width="stretch")
        hint = ""
    text.show(text.tag("p", text.glossed(f"How to read it. {figure.how_to_read}{hint}", explained), "quiet"))


def _pick(work: Work, key: str) -> None:
    points = st.session_state[key]["selection"].get("picked") or [{}]
    if row := points[0].get("row"):
        work.aside["record"] = (int(row), None)
