"""Making a column that the file lacks: the recipes' questions on the left, and the result on the right."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import streamlit as st

from modelreview.advice.time_at_risk import given_up
from modelreview.decisions import Derive, derive
from modelreview.errors import Offer, ReviewError
from modelreview.formula.operations import FUNCTIONS
from modelreview.formula.syntax import column
from modelreview.recipes import RECIPES, Outline, Question, Unanswered, fill
from modelreview.report.blocks import Grid
from modelreview.report.study.derived import read_back
from modelreview.ui import blocks, steps, text, widgets
from modelreview.ui import draft as drafts
from modelreview.ui.forms import reshaping
from modelreview.ui.work import Work
from modelreview.worksheet import Worksheet

OPERATORS = 'Write [column], numbers and "text", with + - * / ^, the comparisons = <> < <= > >=, and & to join text.'
BLANKS = 'A blank is unknown, never zero. "" gives one. A date less a date is a number of days.'


def invite(work: Work) -> None:
    st.button("It is not a column yet", "recipe", on_click=_open, args=(work,), type="tertiary", icon=":material/add:")


def offer(work: Work, offers: Iterable[Offer], key: str) -> None:
    if offers := reshaping.offer(work, list(offers), key):
        with st.container(horizontal=True):
            for place, each in enumerate(offers):
                name = text.label(RECIPES[each.recipe].offer or RECIPES[each.recipe].title)
                st.button(name, f"{key}:offer:{place}", on_click=_open, args=(work, each), icon=":material/add:")


def show_if_open(work: Work) -> None:
    if work.aside.get("recipe:is_open") and not work.aside.get("record"):
        st.dialog("Make a column", width="large", on_dismiss=partial(_put_aside, work))(_form)(work)


def _open(work: Work, offered: Offer | None = None) -> None:
    if offered:
        work.forget("recipe")
        work.aside |= {"recipe:chosen": offered.recipe, f"recipe:{offered.recipe}": dict(offered.answers)}
    work.aside["recipe:is_offered"] = offered is not None
    work.aside["recipe:is_open"] = True


def _put_aside(work: Work) -> None:
    """The answers stay, as Escape is easily pressed once too often."""
    work.aside["recipe:is_open"] = False


def _form(work: Work) -> None:
    asking, result = st.columns(2, gap="large")
    with asking:
        titles = {key: recipe.title for key, recipe in RECIPES.items()}
        recipe = widgets.aside(work, "recipe:chosen").select("What do you need?", titles, placeholder="Choose")
        if not recipe:
            text.say("Your file is not changed. Each new column is in the methods and the scripts.", "quiet")
            return
        filled = fill(recipe, work.edited, work.aside.get(f"recipe:{recipe}", {}))
        line = st.container()
        for question, following in zip(filled.questions, (*filled.questions[1:], None), strict=True):
            if not question.beside:
                line = st.container(horizontal=bool(following and following.beside), vertical_alignment="bottom")
            with line:
                _ask(work, recipe, question)
    with result:
        try:
            if not filled.outline:
                raise filled.problem or Unanswered("")
            _offer_to_keep(work, filled.outline, _preview(work, filled.outline.decision))
        except Unanswered as waiting:
            text.say(f"The result will appear here. {waiting}", "quiet")
        except ReviewError as refusal:
            text.refuse(refusal)


def _ask(work: Work, recipe: str, question: Question) -> None:
    def store(answer: object) -> None:
        work.aside[f"recipe:{recipe}"] = work.aside.get(f"recipe:{recipe}", {}) | {question.key: answer}

    field = widgets.Field(f"recipe:{recipe}:{question.key}", question.answer, store)
    asks, options, hint = question.asks, question.options, question.hint
    match question.control:
        case "column":
            field.select(asks, widgets.columns(work.edited, options), placeholder=hint or "Choose a column")
        case "columns":
            field.select_many(asks, widgets.columns(work.edited, options), placeholder="Choose one or more")
        case "choice":
            field.select(asks, options, **({"placeholder": "Choose"} if question.answer is None else {}))
        case "choices":
            field.select_many(asks, options, placeholder="Choose")
        case "number":
            field.number(asks, placeholder=hint, format="%g", step=1.0)
        case "text":
            field.write(asks, placeholder=hint)
        case "formula":
            field.write(asks, placeholder=hint)
            widgets.folded("What a formula can hold", "formula_help", partial(_help, work), type="compact")


def _help(work: Work) -> None:
    text.say(f"{OPERATORS} {BLANKS}", "quiet")
    text.say(f"Your columns: {' '.join(map(column, work.edited.columns))}", "quiet")
    blocks.as_it_stands(Grid("", ("Function", "Gives"), tuple((f.usage, f.meaning) for f in FUNCTIONS.values())))


def _preview(work: Work, decision: Derive) -> Worksheet:
    """A later file may lack text that a formula names. In this one, that is a slip."""
    sheet = work.preview(decision)
    for name, value in (each for made in decision.makes for each in sheet.derivations[made].unmatched):
        raise ReviewError(f"No row has “{value}” in {sheet.table.column(name).label}.")
    return sheet


def _offer_to_keep(work: Work, outline: Outline, sheet: Worksheet) -> None:
    def keep() -> None:
        trial = work.copy()
        trial.prepare(outline.decision.but(reason=reason))
        trial.answer(**_answers(trial, outline))
        # A column that was offered as a remedy needs one reason. A new outcome still has to be read back.
        is_remedy = trial.aside.get("recipe:is_offered") and "outcome" not in outline.plan
        if is_settled := bool(is_remedy and trial.unrecorded and not work.unrecorded):
            trial.record_change(reason)
        trial.forget("recipe")
        vars(work).update(vars(trial))
        if not is_settled and outline.plan.keys() != {"patient"}:  # an ID is no part of the question
            steps.go(steps.QUESTION)

    first_rows, *said = read_back(sheet, outline.decision, outline.remarks)
    assert isinstance(first_rows, Grid)
    blocks.as_it_stands(first_rows)
    blocks.draw(work, said, "recipe")
    question = "You have seen the results. Why is it needed now?"
    reason = widgets.reason(work, "recipe:reason", question, derive.REASONS) if work.seen else ""
    widgets.action("Keep these columns" if outline.columns[1:] else "Keep this column", keep, "keep", type="primary")


def _answers(work: Work, outline: Outline) -> drafts.Draft:
    """Those that the recipe gives to the study's question, and those that follow from them."""
    draft, given, following = work.draft, outline.plan, dict[str, Any]()
    if moved := {old: new for old, new in outline.replaces.items() if old in drafts.in_model(draft)}:
        following = drafts.renamed(draft, moved)
    if "outcome" in given:
        following = dict.fromkeys(["family", "penalty", "important_difference"]) | {"errors": "classical"}
    if given.get("time", draft["time"]) != draft["time"]:
        following["start"] = None
    if "exposed_from" in given and work.stated:
        following |= given_up(work.stated, splits_rows=True)
    if "patient" in given and draft["cluster"] and draft["cluster"] == draft["patient"]:
        following["cluster"] = given["patient"]
    return following | dict(given)
