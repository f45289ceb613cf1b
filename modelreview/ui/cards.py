"""One finding: its four parts, the records and the chart behind it, and its remedies."""

from collections.abc import Iterable
from functools import partial
from html import escape
from itertools import groupby

import streamlit as st

from modelreview.advice import Finding, Remedy
from modelreview.advice.declaring import closed
from modelreview.advice.denials import Denial
from modelreview.decisions import declaration
from modelreview.decisions.base import REASONS_TO_CHANGE
from modelreview.report.blocks import Block, Card
from modelreview.report.steps.diagnostics import figure_for
from modelreview.ui import blocks, record, text, widgets
from modelreview.ui.forms import data_check, outcome, recipes, stepwise, structure
from modelreview.ui.work import Work


def draw(work: Work, advice: Iterable[Block], place: str) -> None:
    """Blocks with cards among them."""
    for index, (are_cards, run) in enumerate(groupby(advice, lambda block: isinstance(block, Card))):
        if are_cards:
            for card in run:
                assert isinstance(card, Card)
                _card(work, card, place)
        else:
            blocks.draw(work, run, f"{place}:{index}")


def _card(work: Work, card: Card, place: str) -> None:
    finding = card.finding
    # What is open or typed must not pass to another finding of the same rule once a decision has settled this one.
    key = f"{place}:{finding.id}:{hash((finding.variables, finding.rows))}"
    with st.container(border=True):
        is_first = finding is work.analysis.review.cards[0]
        text.show(
            '<div id="first-card"></div>' if is_first else "", f'<div id="{anchor(finding.id)}"></div>', _html(card)
        )
        if finding.rows:
            about_a_cell = finding.topic == "data" and finding.variables
            record.buttons(work, finding.rows, finding.variables[0] if about_a_cell else None, key)
        if finding.unknown_because and not finding.declared:
            data_check.offer_unknown(work, finding.rows, finding.variables[0], finding.unknown_because, key)
        if finding.asks_if_it_happened and not finding.declared:
            data_check.ask_if_it_happened(work, finding.rows, finding.variables[0], key)
        recipes.offer(work, finding.offers, key)
        if finding.remedies or finding.level.is_alarm:
            with st.container(horizontal=True):
                for remedy in finding.remedies:
                    name = f"remedy:{key}:{remedy.label}"
                    if isinstance(remedy, Denial):
                        structure.offer_denial(work, remedy, name)
                    else:
                        widgets.popup(remedy.label, name, partial(_ask_why, work, remedy, name))
                if finding.level.is_alarm:
                    name = f"remedy:{key}:declare"
                    widgets.popup(
                        "Keep my analysis and declare this", name, partial(_ask_why_kept, work, finding, name)
                    )
        if finding.chart:
            chart = partial(_chart, work, finding.chart, key)
            asks_for_a_time = finding.level.is_alarm and any(remedy.time for remedy in finding.remedies)
            widgets.folded("Show the chart", key, chart, type="compact", expanded=asks_for_a_time)
        if finding.topic == "selection" and (model := outcome.family(work)) and model.can_predict:
            stepwise.demonstration(work)


def anchor(finding: str) -> str:
    return f"card-{finding.replace(':', '-')}"


def link_to_first_alarm() -> None:
    text.show('<a class="onward" href="#first-card">See what to do ↓</a>')


def _chart(work: Work, chart: str, key: str) -> None:
    blocks.show(work, f"chart:{key}", lambda: filter(None, [figure_for(work.analysis.review, chart)]))


def _html(card: Card) -> str:
    finding = card.finding
    explained: set[str] = set()
    title = text.tag("h3", escape(finding.title)) + text.tag("span", finding.status, f"chip {finding.level}")
    body = "".join(
        text.tag("b", name) + text.tag("p", text.glossed(said, explained)) for name, said in card.parts.items()
    )
    folds = {"What else this explains": finding.explains, "Tests and p-values": finding.details}
    folded = "".join(
        text.tag("details", text.tag("summary", name) + text.list_html(items, explained))
        for name, items in folds.items()
        if items
    )
    return text.tag("div", title, "card-title") + text.tag("div", body, "parts") + folded


def _ask_why(work: Work, remedy: Remedy, key: str) -> None:
    assert work.plan
    plan = work.plan
    if remedy.time:
        asked = widgets.aside(work, f"{key}:time", remedy.time.suggested)
        chosen = asked.number(remedy.time.asks, min_value=0.0, step=1.0, format="%g")
        remedy = remedy.time.remedy_at(chosen or remedy.time.suggested)

    def apply() -> None:
        changed = remedy.applied(plan, reason)
        work.require_fit(changed)
        work.decide(changed)
        work.forget("remedy")

    text.say(f"The paper will say that you {remedy.summary} after seeing the results. You can undo it.", "quiet")
    usual = remedy.makes.usual_reasons if remedy.makes and not remedy.fields else REASONS_TO_CHANGE
    reason = widgets.reason(work, f"{key}:reason", "Why?", usual)
    widgets.action("Apply", apply, f"{key}:apply", type="primary")


def _ask_why_kept(work: Work, finding: Finding, key: str) -> None:
    def declare() -> None:
        work.decide(work.analysis.review.declaring(finding, reason))
        work.forget("remedy")

    limitation = closed(finding, work.analysis.review.answer).limitation
    text.say(f"The paper will give this as a limitation: “{limitation}”", "quiet")
    text.say("The alarm closes, and the verdict can then be provisional but not green. You can undo it.", "quiet")
    reason = widgets.reason(work, f"{key}:reason", "Why keep it?", declaration.REASONS)
    widgets.action("Declare it", declare, f"{key}:apply", type="primary")
