"""What the file itself says about the study, before any estimate: the event in step 2, and all of it in step 3."""

import streamlit as st

from modelreview.advice.denials import Denial, denials_of
from modelreview.structure import read_structure
from modelreview.structure.endings import SwappedEvent
from modelreview.ui import text, widgets
from modelreview.ui.forms import recipes, sizes
from modelreview.ui.work import Work


def show_signs(work: Work) -> None:
    if _show(work, object):
        text.say("We read this from the values alone. Step 7 says whether it changes your answer.", "quiet")


def query_event(work: Work) -> None:
    plan = work.analysis.cohort.plan
    if plan.time and plan.event is not None:
        _show(work, SwappedEvent)


def _show(work: Work, kind: type) -> bool:
    cohort = work.analysis.cohort
    structure = work.analysis.once("structure", lambda: read_structure(cohort), "Reading the file's structure…")
    signs = [sign for sign in structure.signs if isinstance(sign, kind)]
    for sign in signs:
        title, saw, means = sign.describe(lambda name: cohort.table.column(name).label)
        text.callout(title, f"{saw} {means}", "caution")
        recipes.offer(work, sign.offers, key := f"sign:{sign.kind}:{sign.column}")
        with st.container(horizontal=True):
            sizes.offer(work, sign)
            for denial in denials_of(sign, cohort):
                offer_denial(work, denial, key)
    return bool(signs)


def offer_denial(work: Work, denial: Denial, key: str) -> None:
    widgets.action(denial.label, lambda: work.answer(**denial.fields), f"{key}:denial")
