"""Recipes that sort patients into groups."""

import re
from collections import defaultdict
from itertools import pairwise

from modelreview import words
from modelreview.decisions import NewColumn, Value
from modelreview.decisions.restriction import LIMITS
from modelreview.errors import ReviewError
from modelreview.formula.syntax import column, literal
from modelreview.recipes.form import Form, Outline, Unanswered
from modelreview.tables import typed_value
from modelreview.worksheet import distinct

MOST_LEVELS = 60
MOST_CONDITIONS = 8
MOST_CUTS = 11
BLANKS = ("is blank", "is not blank")


def yes_or_no(form: Form) -> Outline:
    conditions = [_ask_condition(form, 1)]
    while conditions[-1][0] and len(conditions) < MOST_CONDITIONS:
        conditions.append(_ask_condition(form, len(conditions) + 1))
    conditions = [each for each in conditions if each[0]]
    joiner = "AND"
    if conditions[1:]:
        joiner = form.choice("joiner", "It is yes if", {"AND": "All of these hold", "OR": "Any of these holds"}, joiner)
    name = form.name("Condition")
    form.require()
    tests, said = zip(*(_condition(form, *each) for each in conditions), strict=True)
    test = f"{joiner}({', '.join(tests)})" if tests[1:] else tests[0]
    defined = f"whether {words.listing(said, len(said), last=joiner.lower())}"
    return Outline(
        [NewColumn(name=name, formula=f"IF({test}, 1, 0)", value_labels={"0": "No", "1": "Yes"}, words=defined)]
    )


def _ask_condition(form: Form, place: int) -> tuple[str, str, tuple[Value, ...]]:
    asks, optional = ("Yes if", "") if place == 1 else (f"Condition {place}", "Add one, if you need it")
    if not (name := form.column(f"column{place}", asks, optional=optional)):
        return "", "", ()
    ways = [*(() if form.table.has_names(name) else LIMITS), "is", "is not", *BLANKS]
    usual = "is" if form.table.frame[name].nunique() <= 2 or form.table.column(name).value_labels else ways[0]
    way = form.choice(f"way{place}", "Comparison", {way: way for way in ways}, usual, beside=True)
    if way in BLANKS:
        return name, way, ()
    if way not in LIMITS and (levels := levels_of(form, name)):
        return name, way, form.choices(f"levels{place}", "Value", levels, beside=True)
    hint = "2024-01-31" if form.kind(name) == "date" else ""
    return name, way, (form.text(f"value{place}", "Value", hint, beside=True),)


def _condition(form: Form, name: str, way: str, values: tuple[Value, ...]) -> tuple[str, str]:
    """As a formula, and in words."""
    cells = f"INT({column(name)})" if form.has_times(name) else column(name)
    if way in BLANKS:
        test, said = f"ISBLANK({column(name)})", f"{column(name)} was {'missing' if way == BLANKS[0] else 'recorded'}"
        return (test if way == BLANKS[0] else f"NOT({test})"), said
    show = form.table.column(name).show
    written, shown = zip(
        *(form.value(name, v) if isinstance(v, str) else (literal(v), show(v)) for v in values), strict=True
    )
    if way in LIMITS:
        return f"{cells} {LIMITS[way][1]} {written[0]}", f"{column(name)} was {way} {shown[0]}"
    test = among(cells, written)
    said = f"{column(name)} {way.replace('is', 'was')} {words.listing(shown, len(shown), last='or')}"
    return (test if way == "is" else f"NOT({test})"), said


def cut(form: Form) -> Outline:
    source = form.column("column", "Measurement", "number")
    typed = form.text("points", "Cut-points, with spaces between", "18.5 25 30")
    goes_up = form.choice("goes_up", "A value at a cut-point goes", {True: "Above it", False: "Below it"}, True)
    name = form.name(f"{form.label(source)} group" if source else "Group")
    form.require()
    if (form.table.column(source).notation.decimal or form.table.choices.decimal) != ",":
        typed = re.sub(r",(?!\d{3}\b)", " ", typed)  # 25,30 is a list, and 2,500 is one number
    parts = [part.strip(",") for part in typed.replace(";", " ").split() if part.strip(",")]
    if not 0 < len(parts) <= MOST_CUTS:
        raise ReviewError(f"Give from 1 to {MOST_CUTS} cut-points.")
    points = sorted({float(typed_value(form.table, source, part)) for part in parts})
    said, cells = [words.amount(point) for point in points], form.table.frame[source]
    if points[0] > cells.max() or points[-1] < cells.min():
        span = f"{words.amount(cells.min())} to {words.amount(cells.max())}"
        raise ReviewError(f"{form.label(source)} runs from {span}, so {words.listing(said)} would not divide it.")
    if goes_up:
        labels = [f"under {said[0]}", *(f"{a} to under {b}" for a, b in pairwise(said)), f"{said[-1]} or more"]
    else:
        labels = [f"{said[0]} or less", *(f"over {a} to {b}" for a, b in pairwise(said)), f"over {said[-1]}"]
    sign = "<" if goes_up else "<="
    tests = [f"{column(source)} {sign} {literal(point)}, {code}" for code, point in enumerate(points, 1)]
    new = NewColumn(
        name=name,
        formula=f"IFS({', '.join(tests)}, {len(labels)})",
        value_labels={str(code): label for code, label in enumerate(labels, 1)},
        words=f"{column(source)} in {len(labels)} groups ({'; '.join(labels)})",
    )
    return Outline([new], {}, ["Groups lose information. If the model uses them, the advice will also try it whole."])


def recode(form: Form) -> Outline:
    source = form.column("column", "Column", "text", "number")
    form.require()
    if not (levels := levels_of(form, source)):
        raise ReviewError(f"'{source}' has more than {MOST_LEVELS} different values. Use cut-points, or a condition.")
    groups = defaultdict(list)
    for place, (level, old) in enumerate(levels.items()):
        new = form.text(f"to:{source}:{words.code(level)}", f"{old} becomes", old, optional=True, beside=place % 2 == 1)
        groups[" ".join(new.split()) or old].append(level)
    name = form.name(f"{form.label(source)} recoded")
    cells = column(source)
    tests = [f"{among(cells, tuple(map(literal, old)))}, {literal(new)}" for new, old in groups.items()]
    changes = [
        f"{words.listing((f'“{levels[level]}”' for level in old), len(old))} as “{new}”"
        for new, old in groups.items()
        if [levels[level] for level in old] != [new]
    ]
    if not changes:
        raise Unanswered("Give a new name to at least one value. Values with the same name become one group.")
    # A value that only a later file has keeps its own name.
    formula = f"IFS({', '.join(tests)}, TEXT({cells}))"
    return Outline([NewColumn(name=name, formula=formula, words=f"{cells}, counting {', and '.join(changes)}")])


def does_not_apply(form: Form) -> Outline:
    source = form.column("column", "Column that was asked only of some", "number", "text")
    by = form.column("by", "It does not apply where", "number", "text")
    groups = levels_of(form, by) if by else {}
    levels = form.choices("levels", "Is", groups, beside=True)
    usual = "Does not apply" if form.kind(source) == "text" else "0"
    typed = form.text("value", "Give their blanks the value", usual, optional=True) or usual
    name = form.name(f"{form.label(source)} for all" if source else "For all")
    form.require()
    form.distinct(source, by)
    value, said = (literal(typed), f"“{typed}”") if form.kind(source) == "text" else form.value(source, typed)
    where = f"{column(by)} was {words.listing((groups[level] for level in levels), len(levels), last='or')}"
    filled = f"IF({among(column(by), tuple(map(literal, levels)))}, {value}, {column(source)})"
    new = NewColumn(
        name=name,
        formula=f"COALESCE({column(source)}, {filled})",
        unit=form.unit(source),
        value_labels=dict(form.table.column(source).value_labels),
        words=f"{column(source)}, taken as {said} where it was blank and {where}",
    )
    remark = f"Keep {form.label(by)} in the model too, unless {said} is truly their value."
    return Outline([new], {}, [remark], {source: name})


def levels_of(form: Form, name: str) -> dict[Value, str]:
    """Empty where there are too many to list."""
    found = [] if form.kind(name) == "date" else distinct(form.table.frame[name])
    return {level: form.table.column(name).level_name(level) for level in found} if len(found) <= MOST_LEVELS else {}


def among(cells: str, values: tuple[str, ...]) -> str:
    tests = [f"{cells} = {value}" for value in values]
    return f"OR({', '.join(tests)})" if tests[1:] else tests[0]
