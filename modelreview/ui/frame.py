"""What surrounds every step. A deep link can run a page without the entry script, so each page calls this."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import streamlit as st

from modelreview.crashes import crash_report
from modelreview.errors import ReviewError
from modelreview.ui import jobs, session, steps, text, widgets
from modelreview.ui.steps import ADVICE, DATA, DATA_CHECK, MODEL, PAPER, QUESTION, STEPS, STUDY, Step

if TYPE_CHECKING:
    from modelreview.ui.work import Work

STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"
FAULT = (
    "The fault is in this program, not in your data. Your answers are intact: save the review, or go back and change "
    "the last one. The terminal in which the program runs has the details for its developers."
)


def surround(step: Step) -> "Work | None":
    """Draw the steps, the question and the Back and Next buttons."""
    jobs.finish_undertaken()
    steps.depart()
    widgets.start_run()
    work = session.current()
    # Checking an emoji loads Streamlit's whole catalogue of them, which the first screen should not wait for.
    st.set_page_config(page_title=f"{step.name} · modelreview", page_icon="🩺" if work else None)
    st.html(STYLE)
    if work and work.place and step in (DATA, PAPER) and not (work.unrecorded or _unanswered(work)):
        with suppress(ReviewError):
            work.open_analysis(0)  # the file and the paper belong to the whole review
    furthest = _furthest(work)
    with st.container(key="top", gap="xxsmall"):
        with st.container(key="steps", horizontal=True, gap=None, wrap=False):
            for other in STEPS:
                kind = "here" if other == step else "step"
                closed = other.number > furthest.number and other != step
                _link(f"**{other.number}** {other.name}", other, f"{kind}_{other.number}", "tertiary", closed)
        # A decision taken on a result brings the new result into view.
        decided = len(work.plan.decisions) if work and work.plan and step.number >= MODEL.number else 0
        session.keep(f"{step.number}:{decided}")
        if work and work.plan and step not in (DATA, PAPER):
            from modelreview.ui.forms import analyses

            analyses.switch(work)
        if work and work.plan and not work.unfinished:
            _question(work)
    if work and work.table:
        _bottom_bar(work, step, furthest)
    text.heading(step.title, 1)
    return work


@contextmanager
def page(step: Step) -> Iterator["Work"]:
    """A step after the first. It runs only if the earlier ones allow it, and a refusal is shown as a message."""
    work = surround(step)
    if not work or not work.table:
        with st.container(key="nothing_open"):
            _send_back("No review is open in this tab. Start with a file, an example or a saved review.", DATA)
    if step.number > _furthest(work).number:
        _send_back(f"The question is not finished. {_unanswered(work)}", QUESTION)
    from modelreview.ui import history, record
    from modelreview.ui.forms import recipes

    work.drop_offer()
    has_results = step.number >= MODEL.number
    try:
        if has_results and work.unrecorded:
            history.ask_for_reason(work)
            widgets.stop_run()
        if has_results:
            _ = work.analysis.review  # a model that is refused has no results to be seen
            work.see_results()
        yield work
        record.show_if_open(work, with_results=has_results)
    except ReviewError as refusal:
        text.refuse(refusal)
        recipes.offer(work, refusal.offers, "refusal")
        with st.container(horizontal=True):
            for other in (QUESTION, DATA_CHECK):
                if other.number < step.number:
                    _link(f"Back to the {other.name.lower()}", other, f"mend_{other.number}")
        if has_results:
            history.decisions(work)
    except Exception as crash:
        logging.getLogger(__name__).error(crash_report(crash))
        text.callout("This step could not be finished", FAULT, "fault")
    recipes.show_if_open(work)
    if work.unrecorded:
        history.ask_for_reason(work)
    widgets.stop_run()  # after a refusal, the page's own lines must not run


def _furthest(work: "Work | None") -> Step:
    if not work or not work.table:
        return DATA
    return QUESTION if _unanswered(work) else STEPS[-1]


def _unanswered(work: "Work") -> str:
    from modelreview.ui.forms.outcome import unanswered

    return work.unfinished or unanswered(work)


def _question(work: "Work") -> None:
    from modelreview.cohort.sizes import rows_used
    from modelreview.report.study.question import question_sentence

    with suppress(ReviewError):
        cohort = work.analysis.cohort
        sentence = escape(work.analysis.once("question", lambda: question_sentence(cohort, labelled=False)))
        text.show(
            '<div class="question">',
            '<span class="chip check">Exploratory</span>' if cohort.plan.purpose == "exploration" else "",
            f'<span class="sentence" title="{sentence}">{sentence}</span>',
            f'<span class="rows">{rows_used(cohort)}</span></div>',
        )


def _bottom_bar(work: "Work", step: Step, furthest: Step) -> None:
    from modelreview.saved import save
    from modelreview.ui.forms import clock

    with st.bottom, st.container(key="foot", horizontal=True, vertical_alignment="center", wrap=False):
        if step != DATA:
            _link("Back", STEPS[step.number - 2], "back")
        table, plan, progress = work.table, work.plan and work.whole, work.progress if work.plan else None
        st.download_button(
            "Save review",
            (lambda: save(table, plan, progress)) if table and plan else "",
            "review.json",
            "application/json",
            key="save",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
            disabled=plan is None or (furthest == QUESTION and not work.seen) or bool(clock.unanswered(work)),
        )
        st.space("stretch")
        if step == furthest == QUESTION:
            st.html(text.tag("span", escape(_unanswered(work)), "hint"), width="content")
        elif work.unrecorded:
            is_free = work.unrecorded == work.restated
            _link("Record your change" if is_free else "Your change needs a reason", MODEL, "explain", "tertiary")
        elif step.number < ADVICE.number - 1 and furthest != QUESTION and _may_skip(work, step):
            _link("Skip to the verdict", ADVICE, "skip", "tertiary")
        if step != STEPS[-1]:
            following = STEPS[step.number]
            _link(f"Next: {following.name}", following, "next", "primary", following.number > furthest.number)


def _may_skip(work: "Work", step: Step) -> bool:
    """The study is skipped only for an example, and the data check only if it has no cell to ask about."""
    from modelreview.ui.forms.data_check import has_cells_in_doubt

    if step.number >= DATA_CHECK.number or work.seen or work.credit:
        return True
    with suppress(ReviewError):
        return step == STUDY and not has_cells_in_doubt(work)
    return False


def _link(name: str, to: Step, key: str, kind: str = "secondary", closed: bool = False) -> None:
    st.button(name, key=key, on_click=steps.go, args=(to,), type=kind, disabled=closed)  # type: ignore[arg-type]


def _send_back(message: str, to: Step) -> NoReturn:
    text.callout("", message)
    _link(f"Go to step {to.number}: {to.name}", to, "go_back", "primary")
    widgets.stop_run()
