"""A review as a small JSON file: the plan, its decisions and the data's SHA-256, but no copy of the table."""

import codecs
import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import pandas as pd
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from modelreview import secondary, words
from modelreview.decisions import Decision, RowDecision
from modelreview.decisions.new_data import NewData
from modelreview.decisions.one_copy import OneCopy
from modelreview.errors import ReviewError
from modelreview.frozen import Frozen
from modelreview.plan import Plan
from modelreview.provenance import finding
from modelreview.saved import version_1
from modelreview.tables import Table

FORMAT = "modelreview"
VERSION = 2
OTHER_DATA = "These are not the data that the review was made with, so the numbers may differ."
REARRANGED = "This file has the values that the review was made with, but its layout has changed."


class DataFile(Frozen):
    name: str = ""
    sha256: str
    sheet: str | None = None

    @classmethod
    def of(cls, table: Table) -> "DataFile":
        digest = table.sha256 or hashlib.sha256(table.frame.to_csv().encode()).hexdigest()
        return cls(name=table.name, sha256=digest, sheet=table.choices.sheet)


@dataclass(frozen=True)
class Progress:
    """What a review holds beside its plan."""

    seen: bool | None = None  # whether results had been seen; None where that is not known
    unrecorded: dict[str, Any] = field(default_factory=dict)  # answers on the forms that await a reason
    reason: str = ""  # as far as it had been given
    second_file: DataFile | None = None  # of the external validation
    analysis: int = 0  # the place of the one that was open, to which `unrecorded` belongs
    centre: str | None = None  # the column that step 3 was told names the centres
    centre_added: bool = False  # whether that answer made it a covariate


@dataclass(frozen=True)
class Saved:
    plan: Plan
    data: DataFile
    progress: Progress = field(default_factory=Progress)
    version: int = VERSION
    values: str | None = None  # a digest of the cells, the same for a file that was only sorted
    lines: str | None = None  # and of the cells with their lines, the same for one that was only saved again


@dataclass(frozen=True)
class Reopened:
    plan: Plan
    notes: tuple[str, ...] = ()  # empty where the table is the one that the review was saved with


def save(table: Table, plan: Plan, progress: Progress | None = None) -> str:
    decisions = [
        finding.stamped(table, plan, d)
        if isinstance(d, RowDecision) and not d.held and finding.lacks_marks(plan, d)
        else d
        for d in plan.decisions
    ]
    # Defaults are written out too, so that a later change of default cannot alter a saved analysis.
    content = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"modelreview {version('modelreview')}",
        "data": DataFile.of(table),
        **dict(zip(("values", "lines"), _digests(table), strict=True)),
        "plan": plan.but(decisions=decisions),
        "progress": progress or Progress(),
    }
    return json.dumps(to_jsonable_python(content), indent=2) + "\n"


def is_one(data: bytes) -> bool:
    """Whether a file is a saved review, whole or damaged, whatever it has been renamed to."""
    opening = data[:64].removeprefix(codecs.BOM_UTF8).lstrip()
    return opening.startswith(b"{") and re.search(rb'"format"\s*:\s*"%b"' % FORMAT.encode(), data) is not None


def load(text: str | bytes) -> Saved:
    try:
        content = json.loads(text.lstrip("\ufeff") if isinstance(text, str) else text)
    except (ValueError, RecursionError):
        raise _damaged("it is not complete JSON") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ReviewError("This file is not a saved review. Choose the .json file that “Save review” gave you.")
    written = content.get("version")
    if type(written) is not int or written < 1:
        raise _damaged("it has no version number")
    if written > VERSION:
        raise ReviewError(
            f"This review was saved in format {written} by a newer modelreview, and this one reads up to format "
            f"{VERSION}. Update modelreview to open it."
        )
    data, fields = content.get("data"), content.get("plan")
    if not isinstance(fields, dict) or not isinstance(data, dict) or not isinstance(data.get("sha256"), str):
        raise _damaged("its plan or the description of its data is missing")
    try:
        plan = Plan(**(version_1.upgraded(fields) if written == 1 else fields))
        plan.current()
        progress = _progress(content.get("progress", {}))
        if progress.analysis not in secondary.names(plan):
            raise _damaged("the analysis that was open is missing")
        return Saved(plan, DataFile(**data), progress, written, content.get("values"), content.get("lines"))
    except ReviewError as error:
        raise ReviewError(f"This saved review is damaged. {error}") from None
    except (TypeError, AttributeError, KeyError, ValidationError):
        raise _damaged("its plan cannot be read") from None


def reopen(saved: Saved, table: Table) -> Reopened:
    """The saved plan for this table. A row decision whose patient cannot be found for certain is held."""
    now = DataFile.of(table)
    is_same = has_same_values = saved.data.sha256 == now.sha256 and saved.data.sheet in (None, now.sheet)
    if not is_same:
        values, lines = _digests(table)
        has_same_values, is_same = values == saved.values, lines == saved.lines
    plan = version_1.on_table(saved.plan, table, is_same) if saved.version == 1 else saved.plan
    notes = [] if is_same else [REARRANGED if has_same_values else OTHER_DATA]

    def placed(decision: Decision) -> tuple[Sequence[Decision], str]:
        if isinstance(decision, OneCopy) and not is_same:  # it knows rows only by their places
            notes.append(
                "The decision to keep one copy of the table is dropped. If this file has copies, a card says so."
            )
            return [], ""
        if not isinstance(decision, RowDecision) or (is_same and (decision.held or not decision.compared)):
            return [decision], ""
        return (finding.on_the_same_lines if is_same else finding.find_again)(table, plan, decision)

    decisions: list[Decision] = []
    for parts, doubt in map(placed, plan.decisions):
        decisions += parts
        if doubt and isinstance(held := parts[-1], RowDecision) and held.revoked is None:
            who = f"patient {held.patient}" if held.patient else f"row {held.row} of the earlier file"
            notes.append(f"The decision on {who} ({held.status}) is held and not applied, because {doubt}.")
    if not is_same and (matched := sum(d.concerns_rows and d.is_applied for d in decisions)):
        notes.append(f"{words.count(matched, 'row decision was', 'row decisions were')} matched by patient ID.")
    if saved.progress.seen and not has_same_values:
        decisions.append(NewData(name=saved.data.name, sha256=saved.data.sha256))
        notes.append("The paper will say that the data were revised after the results were seen.")
    withdrawn = [part for parts, _ in map(placed, plan.withdrawn) for part in parts]
    return Reopened(plan.but(decisions=decisions, withdrawn=withdrawn), tuple(notes))


def _digests(table: Table) -> tuple[str, str]:
    """`Saved.values` and `Saved.lines`."""
    rows = pd.util.hash_pandas_object(table.frame.sort_index(axis="columns"), index=False)
    in_place = rows.to_numpy().tobytes() + repr((sorted(table.columns), table.lines.tolist())).encode()
    return hashlib.sha256(rows.sort_values().to_numpy().tobytes()).hexdigest(), hashlib.sha256(in_place).hexdigest()


def _progress(content: dict[str, Any]) -> Progress:
    # A half-finished answer may be empty where a plan's cannot.
    kinds: dict[str, Any] = {name: field.annotation for name, field in Plan.model_fields.items()}
    answers = {
        name: None if value is None else TypeAdapter(kinds[name]).validate_python(value)
        for name, value in content.get("unrecorded", {}).items()
    }
    return TypeAdapter(Progress).validate_python(content | {"unrecorded": answers})


def _damaged(why: str) -> ReviewError:
    return ReviewError(f"This saved review is damaged: {why}. Use another copy, or save the review again.")
