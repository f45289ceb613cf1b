"""The marks that events leave on lengths of follow-up. Each function compares the times of two groups."""

import numpy as np
from scipy.special import ndtr

from modelreview.arrays import Floats, Ints, Mask
from modelreview.cohort import distinct
from modelreview.decisions import Value
from modelreview.stats.summaries import rank_z
from modelreview.structure.follow_up import FEWEST
from modelreview.structure.row_groups import CHANCE
from modelreview.structure.study_file import SAMPLE, StudyFile

LAST_STRETCH = 0.1  # of the range of the times: a final visit has a window
PILE = 0.25  # the share of one group that ends in it, and the other's share of that at most
A_LITTLE_LATER = 0.55
LATER = 0.6  # the share of pairs in which an event comes after a censoring
MUCH_LATER = 0.7  # the same for any covariate, of which far more have a mild association
FAR_LATER = 0.9  # and where events come evenly, as rare ones do
NEAR_ZERO = 0.25  # of the usual follow-up; a tenth of events come sooner
THINNING = 1.2  # times as long as the earlier events take, the later ones do
EVEN = 4  # times its median: follow-up ends by then, while a laboratory value has a long tail
LONGEST_SCORE = 16  # values; a coma scale or an Apgar score is also low in those who die


def possible_lengths(file: StudyFile) -> Mask:
    """Among the columns."""
    return np.asarray(file.is_number & (file.distinct > LONGEST_SCORE) & ~(file.sample < 0).any(axis=1))


def is_cut_short(early: Floats, late: Floats, *, is_a_time: bool = False) -> bool:
    """As follow-up is by events, which begin at once but hardly ever at zero itself, and mostly thin out.

    Less is asked of a column whose unit says that it is a time.
    """
    (first, middle, last), (usual, longest) = np.quantile(early, (0.1, 0.5, 0.9)), np.quantile(late, (0.5, 0.95))
    if is_a_time:
        return bool(first <= 2 * NEAR_ZERO * usual and outlasts(late, early, A_LITTLE_LATER))
    is_a_length = 0 < first <= NEAR_ZERO * usual and 1 < longest <= EVEN * usual  # a proportion never exceeds 1
    thins_out = last - middle >= THINNING * (middle - first)
    return bool(is_a_length and outlasts(late, early, MUCH_LATER if thins_out else FAR_LATER))


def piles_up(late: Floats, early: Floats) -> bool:
    late, early = known_in(late), known_in(early)
    if min(len(late), len(early)) < FEWEST:
        return False
    first, last = np.quantile(np.concatenate([late, early]), (0.01, 0.99))
    own, others = (times >= last - LAST_STRETCH * (last - first) for times in (late, early))
    return bool(own.mean() >= PILE and others.mean() <= PILE * own.mean() and outlasts(own * 1.0, others * 1.0, 0.5))


def outlasts(late: Floats, early: Floats, share: float) -> bool:
    """In this share of all pairs, and beyond chance."""
    ordered, both = np.sort(early), np.concatenate([late, early])
    pairs = (ordered.searchsorted(late, "left") + ordered.searchsorted(late, "right")).mean() / 2 / len(early)
    return bool(pairs >= share and ndtr(-rank_z(both, np.arange(len(both)) < len(late))) < CHANCE)


def some_of(rows: Mask) -> Ints:
    """Each group is sampled by itself, since events may be rare."""
    places = np.flatnonzero(rows)
    return places[:: 1 + len(places) // SAMPLE]


def known_in(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def value_in(file: StudyFile, name: str, places: Ints) -> Value:
    return distinct(file.cohort.table.frame[name][file.rows[places[:1]]])[0]
