"""Text that only one patient has, in a column of categories. It may be a remark, such as "ask Mrs Byron"."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from modelreview.cohort.anonymity import identifies
from modelreview.cohort.selection import Cohort
from modelreview.plan import Plan
from modelreview.tables import Table
from modelreview.worksheet.sheet import with_column

LONGEST_CODE = 4  # characters: "IV" and "T4b" name nobody
VALUE_FIELDS = ("order", "event", "competing", "reference", "missing_codes", "values", "levels", "value", "into")
PROSE_FIELDS = ("into", "summary", "words", "value_labels", "group_names", "event_names")


def stand_ins(cohort: Cohort) -> dict[str, str]:
    """What to print in place of each such value, in the columns that the analysis or its record speaks of."""
    table, plan, found = cohort.file, cohort.plan, dict[str, str]()
    spoken_of = [name for d in (*plan.decisions, *plan.withdrawn) for name in (d.edits, *d.selects_by)]
    in_use = (*cohort.columns_in_use, *plan.lineage(*plan.table_one))
    names = {*spoken_of, *(part for name in in_use for part in (name, *cohort.origins.parts(name)))}
    for name in (name for name in table.columns if name in names and table.column(name).kind == "text"):
        sizes = _patients_with_each(cohort, table.frame[name])
        rare = [level for level in sizes.index[sizes <= 1] if len(level) > LONGEST_CODE]
        if rare and not identifies(table, plan, name):
            for level in (level for level in rare if level not in table.column(name).value_labels):
                found.setdefault(level, f"rare value {len(found) + 1}")
    return found


def _patients_with_each(cohort: Cohort, cells: pd.Series) -> pd.Series:
    """Of the file's own cells. In a table of counts, one row can hold a whole arm."""
    table, plan = cohort.file, cohort.plan
    if plan.patient in table.columns:
        return table.frame[plan.patient].groupby(cells, observed=True).nunique()
    are_sized = plan.group_size and plan.row_is in (None, "group") and len(cohort.sizes) == len(cells)
    sizes = cohort.sizes if are_sized else math.inf if plan.has_groups_of_unknown_size else 1
    return pd.Series(sizes, cells.index).groupby(cells, observed=True).sum()


def masked_table(table: Table, key: Mapping[str, str]) -> Table:
    """In every column, so that two which held the same text still do."""
    for column in table.columns.values():
        levels = table.frame[column.name].cat.categories if column.kind == "text" else ()
        if own := {text: stand_in for text, stand_in in key.items() if text in levels}:
            spellings = {level: others for level, others in column.merged.items() if level not in own}
            column = replace(column, merged=spellings, stand_ins=tuple(own.values()))
            table = with_column(table, column, table.frame[column.name].cat.rename_categories(own))
    return table


def masked_plan(plan: Plan, table: Table, key: Mapping[str, str]) -> Plan:
    """Naming the stand-ins wherever it named the values."""
    folded = {text.casefold(): stand_in for text, stand_in in key.items()}
    anywhere = "|".join(map(re.escape, sorted(key, key=len, reverse=True)))
    texts = (table.frame[name].cat.categories for name, column in table.columns.items() if column.kind == "text")
    levels = {level for categories in texts for level in categories} - key.keys()

    def swapped(pattern: str, text: str) -> str:
        return re.sub(pattern, lambda found: folded.get(found[0].casefold(), found[0]), text, flags=re.IGNORECASE)

    def walk(item: Any, field: str) -> Any:
        if isinstance(item, dict):
            return {
                name: walk(inner, field if field in (*VALUE_FIELDS, *PROSE_FIELDS) else name)
                for name, inner in item.items()
            }
        if isinstance(item, list):
            return [walk(inner, field) for inner in item]
        if not isinstance(item, str) or item in levels:
            return item
        if field == "formula":
            return swapped(f'(?<=")(?:{anywhere})(?=")', item)
        return swapped(rf"(?<!\w)(?:{anywhere})(?!\w)", item) if field in (*VALUE_FIELDS, *PROSE_FIELDS) else item

    return Plan(**walk(plan.model_dump(mode="json"), ""))
