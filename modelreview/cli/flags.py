"""The flags of `modelreview check`, most of which are the plan's fields."""

import argparse
import shlex
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from modelreview import words
from modelreview.errors import ReviewError
from modelreview.plan import RECORD, Plan
from modelreview.reading import Reading

# How the plan's fields that pair things up are typed.
PAIRED = {
    "reference": "COLUMN=LEVEL",
    "transforms": "COLUMN=KIND",
    "interactions": "COLUMN:COLUMN",
    "missing_codes": "COLUMN=CODE,CODE",
    "order": "COLUMN=LEVEL,LEVEL",
    "steps": "COLUMN=STEP",
    "labels": "COLUMN=LABEL",
    "units": "COLUMN=UNIT",
    "value_labels": "COLUMN:CODE=LABEL",
    "event_names": "COLUMN:CODE=NAME",
    "group_names": "COLUMN:CODE=NAME",
    "randomised": "COLUMN=yes|no",
    "arrows": "CAUSE:EFFECT",
}
LISTED = {"competing": "VALUE", "periods": "TIME"}  # other lists are of columns
OUTPUTS = {
    "report": ((".docx", ".html"), "the paper, with no patient's ID or values"),
    "audit": ((".docx", ".html"), "the audit trail and query list, which identify patients"),
    "script": ((".R", ".py"), "a script that reproduces the estimate"),
    "commented": ((".docx",), "the draft given to --manuscript, with a comment wherever it needs a look"),
    "save": ((".json",), "the plan and its decisions, for --plan or the wizard"),
}
PLAN_FLAGS = [name for name in Plan.model_fields if name not in ("reading", *RECORD)]


def make_parser() -> argparse.ArgumentParser:
    from importlib.metadata import version

    parser = argparse.ArgumentParser(
        prog="modelreview",
        description="Review a regression model. With no command, the wizard opens in your browser, on this computer "
        "only. Further flags, such as --server.port 8600, go to Streamlit.",
    )
    parser.add_argument("--version", action="version", version=f"modelreview {version('modelreview')}")
    check = parser.add_subparsers(required=True).add_parser(
        "check",
        help="review a model in the terminal",
        description="Fit a model, put it under stress and say what to do.",
        epilog="Exits with 0 when nothing needs action, 1 when something does, 2 on a refusal and 3 on a crash.",
    )
    check.add_argument("file", type=Path, metavar="FILE", help="a CSV, Excel, SPSS, Stata or SAS file")
    check.add_argument("--plan", type=Path, metavar="SAVED.json", help="a saved review, in place of the plan's flags")
    check.add_argument("--second-file", type=Path, metavar="FILE", help="other patients, to test a prediction model on")
    check.add_argument("--analysis", metavar="NAME", help="one secondary analysis of the saved review, by itself")
    check.add_argument("--manuscript", type=Path, metavar="DRAFT", help="your paper, as .docx or .txt, to check")
    group = check.add_argument_group("the plan")
    for name in PLAN_FLAGS:
        field = Plan.model_fields[name]
        group.add_argument(*flags_of(name), dest=name, help=field.description, **_how_typed(name, field.annotation))
    group = check.add_argument_group("reading the file (worked out if left out)")
    for name, field in Reading.model_fields.items():
        group.add_argument(*flags_of(name), help=field.description, **_how_typed(name, field.annotation))
    group = check.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print every number and finding as JSON")
    for name, (suffixes, meaning) in OUTPUTS.items():
        shape = f"OUT{'|'.join(suffixes)}"
        group.add_argument(f"--{name}", type=Path, action="append", default=[], metavar=shape, help=f"write {meaning}")
    return parser


def flags_of(name: str) -> list[str]:
    return ["--exposure", "--exposures"] if name == "exposures" else [f"--{name.replace('_', '-')}"]


def as_typed(fields: Mapping[str, Any]) -> str:
    """The flags that give these values, quoted for a shell."""
    typed = []
    for name, value in fields.items():
        flag = flags_of(name)[0]
        if isinstance(value, bool):
            typed.append(flag if value else flag.replace("--", "--no-"))
        elif isinstance(value, dict):
            typed += [flag, *(f"{column}={_cell(entry, ',')}" for column, entry in value.items())]
        else:
            typed += [flag, *(_cell(each, ":") for each in (value if isinstance(value, tuple | list) else (value,)))]
    return shlex.join(typed)


def _cell(value: Any, between: str) -> str:
    parts = value if isinstance(value, tuple | list) else (value,)
    return between.join(words.code(each) if isinstance(each, float) else str(each) for each in parts)


def _how_typed(name: str, annotation: Any) -> dict[str, Any]:
    if name in PAIRED or get_origin(annotation) is tuple:
        return {"nargs": "+", "action": "extend", "metavar": (PAIRED | LISTED).get(name, "COLUMN")}
    kinds = (annotation, *get_args(annotation))
    if any(get_origin(kind) is tuple for kind in kinds):  # given with no column, it says that there is none
        return {"nargs": "*", "action": "extend", "metavar": "COLUMN"}
    if bool in kinds:
        return {"action": argparse.BooleanOptionalAction}
    return next(({"choices": get_args(kind)} for kind in kinds if get_origin(kind) is Literal), {})


def paired(name: str, items: list[str], columns: Collection[str]) -> Any:
    def split(item: str, mark: str) -> tuple[str, str]:
        """At the mark that ends a column's name, since the name itself may hold that mark."""
        places = [place for place, character in enumerate(item) if character == mark]
        if not places:
            raise ReviewError(f"Write {flags_of(name)[0]} as {PAIRED[name]}, not as '{item}'.")
        place = next((place for place in reversed(places) if item[:place] in columns), places[0])
        return item[:place], item[place + 1 :]

    pairs = [split(item, ":" if ":" in PAIRED[name] else "=") for item in items]
    gathered: dict[str, Any] = {}
    for column, rest in pairs:
        if name in ("missing_codes", "order"):
            gathered[column] = (*gathered.get(column, ()), *rest.split(","))
        elif name in ("value_labels", "event_names", "group_names"):
            gathered[column] = gathered.get(column, {}) | dict([split(rest, "=")])
        else:
            gathered[column] = rest
    return gathered if "=" in PAIRED[name] else pairs
