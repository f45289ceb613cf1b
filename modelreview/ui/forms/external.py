"""Testing a prediction model on a second file, with the model frozen."""

from contextlib import suppress

import streamlit as st

from modelreview.errors import ReviewError
from modelreview.report.prediction import External, external_blocks, external_verdict, validate_external
from modelreview.tables import Table
from modelreview.ui import blocks, session, text, widgets
from modelreview.ui.work import Work


def ask_for_new_patients(work: Work) -> None:
    text.heading("Test it on other patients")
    if work.awaited:
        ask_for_awaited_file(work)
    elif (table := work.second_file) is None:
        text.say(
            "External validation is the real test. Add a file from another hospital or period, with the same columns."
        )
        _uploader(work)
    else:
        try:
            external = _validated(work, table)
        except ReviewError as refusal:
            text.refuse(refusal)
        else:
            blocks.show(work, f"external:{table.sha256}", lambda: external_blocks(external, public=False))
        widgets.action(f"Remove {table.name}", work.drop_second_file, "remove_external")


def ask_for_awaited_file(work: Work) -> None:
    """A saved review names its second file, and holds no copy of it."""
    if work.awaited and work.draft["purpose"] == "prediction":
        text.callout(
            f"Add {work.awaited.name} again",
            "You tested the model on that file. Until it is here, the paper lacks the external validation.",
            "caution",
        )
        _uploader(work)
        widgets.action("Go on without the external validation", work.drop_second_file, "remove_external")


def result(work: Work) -> External | None:
    """The validation on the second file, if there is one and it suits the model."""
    if work.second_file and work.draft["purpose"] == "prediction":
        with suppress(ReviewError):
            return _validated(work, work.second_file)
    return None


def recall(work: Work) -> None:
    if external := result(work):
        blocks.draw(work, [external_verdict(external)], "second file")


def _uploader(work: Work) -> None:
    def take(name: str, data: bytes) -> None:
        work.take_second_file(name, data)
        work.aside["external_files"] = files + 1  # a new key empties the widget
        session.release_uploads()

    files = work.aside.get("external_files", 0)
    if file := st.file_uploader("A second file of patients", key=f"external:{files}"):
        widgets.attempt(lambda: take(file.name, file.getvalue()))


def _validated(work: Work, table: Table) -> External:
    analysis = work.analysis
    return analysis.once(("validated", table.sha256), lambda: validate_external(analysis.review, table), "Validating…")
