"""Finds the rules. A rule is one file in the `rules` folder, and is registered nowhere else.

It has a docstring (its reason and sources), TOPIC, TITLE, its thresholds, and `advise`, whose parameter types say
what it needs: the Answer, the Earlier findings, or evidence. Evidence typed `X | None` is optional. With
SYMPTOM = True, its findings join an earlier card if they vanish once that card's cause is dealt with. If its notes
take refits, `suspects` can spare them: it gives the variables that its tests alone speak against.
DISPUTES, if any, is given to each of its findings.
"""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from modelreview.advice.finding import TOPICS, Disputed, Finding
from modelreview.locations import APP_FOLDER


@dataclass(frozen=True)
class Rule:
    name: str
    path: Path
    topic: str
    title: str  # what it looks at: "Equal spread"
    is_symptom: bool
    disputes: Disputed | None
    advise: Callable[..., Iterable[Finding]]
    suspects: Callable[..., Iterable[str]] | None


@cache
def rules() -> tuple[Rule, ...]:
    found = map(_load, (APP_FOLDER / "rules").glob("[!_.]*.py"))
    return tuple(sorted(found, key=lambda rule: (TOPICS.index(rule.topic), rule.name)))


def _load(path: Path) -> Rule:
    spec = spec_from_file_location(f"modelreview_rules.{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    is_symptom, disputes = getattr(module, "SYMPTOM", False), getattr(module, "DISPUTES", None)
    suspects = getattr(module, "suspects", None)
    return Rule(path.stem, path, module.TOPIC, module.TITLE, is_symptom, disputes, module.advise, suspects)
