"""Opening a file, an example or a saved review, without losing what was open before."""

import hashlib
from contextlib import suppress
from dataclasses import replace

from modelreview import saved
from modelreview.errors import ReviewError
from modelreview.examples import EXAMPLES, Example
from modelreview.plan import Plan
from modelreview.tables import Table, read_bytes
from modelreview.ui import session
from modelreview.ui.work import Upload, Work

OPENED, KEPT = "Your saved review is open.", "Your question and answers were kept."


def open_example(example: Example) -> None:
    upload = _upload_of(example)
    work = _work(upload, _table(upload), example.plan)
    work.aside["example_decisions"] = example.plan.decisions
    _begin(work)


def open_file(name: str, data: bytes) -> None:
    """A data file or a saved review. A refusal is kept for the first step to show."""
    work = session.current() or session.begin(Work())
    work.aside.pop("refusal", None)
    try:
        if work.awaited and not work.waiting and hashlib.sha256(data).hexdigest() == work.awaited.sha256:
            work.take_second_file(name, data)
            return
        if not (saved.is_one(data) or name.lower().endswith(".json")):
            read(work, Upload(name, data))
            return
        work.waiting = saved.load(data)
    except ReviewError as refusal:
        work.aside["refusal"] = str(refusal)
        return
    for upload in filter(None, [work.upload, *map(_upload_of, EXAMPLES.values())]):
        if hashlib.sha256(upload.data).hexdigest() == work.waiting.data.sha256:
            read(work, replace(upload, reading=work.waiting.plan.reading))
            return


def read(work: Work, upload: Upload) -> None:
    """Read a file, or the same one in another way. The question is carried over if it suits the new table."""
    if work.waiting and not (work.offered and upload.data is work.offered.data):
        upload = replace(upload, reading=work.waiting.plan.reading)
    work.offered = upload
    work.aside.pop("refusal", None)
    try:
        table = _table(upload)
        _begin(_reopened(work, work.waiting, upload, table) if work.waiting else _carried_over(work, upload, table))
    except ReviewError as refusal:
        work.aside["refusal"] = str(refusal)


def resume(work: Work) -> None:
    """Go back to the review that this one replaced."""
    assert work.before
    _begin(work.before.copy())


def _begin(work: Work) -> None:
    old = session.current()
    if old and old.plan:
        work.before = replace(old.copy(), before=None, analyses=[])
        work.before.drop_offer()
    elif old:
        work.before = old.before
    session.begin(work)


def _reopened(current: Work, review: saved.Saved, upload: Upload, table: Table, note: str = OPENED) -> Work:
    reopened = saved.reopen(review, table)
    work = Work(upload, upload, table, aside={"notes": (note, *reopened.notes)})
    work.take_up(reopened.plan.but(reading=upload.reading), review.progress)
    if current.second_file and work.awaited == saved.DataFile.of(current.second_file):
        work.second_file, work.awaited = current.second_file, None
    return work


def _carried_over(current: Work, upload: Upload, table: Table) -> Work:
    old = current if current.plan or not current.before else current.before
    work = _work(upload, table)
    # An example's answers describe its own study, until the user has made it theirs.
    if not old.table or old.aside.get("example_decisions") == old.decisions:
        return work
    if not old.plan:
        if old.table.columns.keys() == table.columns.keys():
            with suppress(ReviewError):
                work.prepare(*(d for d in old.preparation if not d.concerns_rows))
                work.answer(**old.draft | {"reading": upload.reading})
        return work
    try:
        return _reopened(old, saved.load(saved.save(old.table, old.whole, old.progress)), upload, table, KEPT)
    except ReviewError as refusal:
        # For another study's file, which column is missing first tells nothing.
        why = "" if old.table.columns.keys().isdisjoint(table.columns) else f" {refusal}"
        work.aside["notes"] = (f"Your earlier question does not suit this table, so it starts afresh.{why}",)
        return work


def _work(upload: Upload, table: Table, plan: Plan | None = None) -> Work:
    work = Work(upload, upload, table)
    if plan:
        work.adopt(plan)
    else:
        work.answer(reading=upload.reading)
    return work


def _table(upload: Upload) -> Table:
    return read_bytes(upload.data, upload.name, **upload.reading.model_dump())


def _upload_of(example: Example) -> Upload:
    return Upload(example.file, example.path.read_bytes(), credit=example.credit)
