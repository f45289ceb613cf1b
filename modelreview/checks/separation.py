"""Terms with no finite estimate, with the raw counts that show why."""

from dataclasses import dataclass

import numpy as np

from modelreview import words
from modelreview.arrays import Mask
from modelreview.checks.sample_size import SampleSize
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.cumulative_logit import Ordinal
from modelreview.model.fit import Fit
from modelreview.model.outcome import Binary, Continuous, Outcome
from modelreview.model.terms import PERIOD_END, Term

KEY = "separation"


@dataclass(frozen=True)
class Cell:
    name: str
    rows: int
    events: int
    is_one_sided: bool  # its outcome is predicted perfectly
    grades: tuple[str, ...] = ()  # of an ordered outcome, those that these rows have


@dataclass(frozen=True)
class SeparatedTerm:
    term: str
    variables: tuple[str, ...]
    cells: tuple[Cell, ...]  # by category
    ranges: tuple[str, str] | None  # for a number: its range in rows without the event, and with it
    is_parted: bool = False  # those ranges do not overlap


@dataclass(frozen=True)
class Separation:
    terms: tuple[SeparatedTerm, ...]
    answer_is_infinite: bool
    bias_reduced: Refit | None


def measure(analysis: Analysis, size: SampleSize) -> Separation | None:
    """Under Firth's method, it reports the separation that ordinary maximum likelihood would meet."""
    fit = next((each for each in analysis.fits if each.is_separated), analysis.fit)
    if isinstance(fit.design.outcome, Continuous):
        return None
    plain = fit.unpenalised
    if not plain.is_separated:
        return Separation((), False, None)
    infinite = ~plain.is_finite(plain.basis.to_design) & plain.basis.kept
    terms = [_describe(fit, term) for term, span in fit.design.spans if infinite[span].any()]
    # Where one category or number is enough to explain it, the other terms only follow.
    plain_causes = [term for term in terms if term.is_parted or any(cell.is_one_sided for cell in term.cells)]
    return Separation(
        tuple(plain_causes or terms),
        not plain.is_finite(plain.contrast_directions)[fit.basis.can_estimate(fit.design.weights(fit.contrasts))].all(),
        size.bias_reduced(),
    )


def _describe(fit: Fit, term: Term) -> SeparatedTerm:
    design, outcome, y = fit.design, fit.design.outcome, fit.design.outcome.y
    cells: dict[str, Mask] = {"": ~design.is_imputed(*term.names)}
    for variable in term.variables:
        values = design.values[variable.name]
        if variable.is_continuous:
            parts = [values[side & ~design.is_imputed(*term.names)] for side in (y < 1, y > 0)]
            none, some = (
                f"{variable.show(part.min())} to {variable.show(part.max())}" if len(part) else "" for part in parts
            )
            if not (none and some) or isinstance(outcome, Ordinal):
                return SeparatedTerm(term.name, term.names, (), None)
            is_parted = max(part.min() for part in parts) >= min(part.max() for part in parts)
            return SeparatedTerm(term.name, term.names, (), (none, some), bool(is_parted) and len(term.names) == 1)
        cells = {
            words.listing(filter(None, [name, f"{variable.phrase} is {variable.show(level)}"])): rows
            & (values == level)
            for name, rows in cells.items()
            for level in variable.groups
        }
    if periods := term.periods:
        places = np.searchsorted(periods.ends, design.values[PERIOD_END])
        spans = list(enumerate(periods.names))
        cells = {f"{name}, {span}": rows & (places == at) for name, rows in cells.items() for at, span in spans}
    counted = (_cell(name, outcome, rows) for name, rows in cells.items() if rows.any())
    return SeparatedTerm(term.name, term.names, tuple(counted), None)


def _cell(name: str, outcome: Outcome, rows: Mask) -> Cell:
    own = outcome.take(rows)
    grades = tuple(own.levels[place] for place in own.present) if isinstance(own, Ordinal) else ()
    size = outcome.count(rows)
    is_uniform = own.events == 0 or (own.events == size and isinstance(outcome, Binary))
    return Cell(name, size, own.events, len(grades) == 1 if grades else is_uniform, grades)
