"""When evidence is strong, and when a refit changes the answer. Every rule shares these cut-offs.

Sources:
- Maldonado G, Greenland S (1993). Simulation study of confounder-selection strategies. American Journal of
  Epidemiology 138:923-936. A change of 10% in the estimate, there as a way to choose confounders.
- Benjamin DJ, Berger JO, Johannesson M, et al. (2018). Redefine statistical significance. Nature Human Behaviour
  2:6-10, as summarised in R's help page effectsize::interpret_p. The threshold of 0.005, there for claims of new
  findings.
"""

import math

from modelreview.model.contrasts import Estimate

STRONG = 0.005  # a p-value below this can raise an alarm, if the refit matters too
WEAK = 0.05  # a p-value below this earns a note
FAINT = 0.1  # a curve with a p-value below this can keep the verdict provisional
UNBALANCED = 0.001  # randomisation excuses no covariate that differs between the arms with a p-value below this
SHIFT_IN_ERRORS = 0.5  # a refit matters if the estimate moves by this many standard errors (the smaller of the two)
SHIFT_OF_ITSELF = 0.1  # and also by this share of itself, or by the user's smallest important difference
LARGE_DFBETAS = 0.8  # standard errors; a move this large from one ordinary row or patient keeps it provisional too
BEYOND_CHANCE = 2.8  # standard deviations of the shift that as many random rows, or an unrelated term, would give
NARROWER = 0.8  # a refit also matters if its interval is less than this many times as wide as the planned one
WIDER = 1.25  # or above this many times
EXPLAINED_CHANGE = 0.02  # for prediction, the held-out share explained must move by this much, and by a tenth of itself
LONG_TAIL_KURTOSIS = 0.5  # residuals have long tails above this excess kurtosis, if it is also three standard errors


def has_long_tails(kurtosis: float, rows: int) -> bool:
    return kurtosis > max(LONG_TAIL_KURTOSIS, 3 * math.sqrt(24 / rows))


def shift_needed(planned: Estimate, refit: Estimate, important: float | None) -> float:
    """The smallest move of the estimate that matters."""
    if math.isnan(planned.se):
        return max(EXPLAINED_CHANGE, SHIFT_OF_ITSELF * abs(planned.estimate))
    return max(SHIFT_IN_ERRORS * min(planned.se, refit.se), important or SHIFT_OF_ITSELF * abs(planned.estimate))


def shift_size(planned: Estimate, refit: Estimate, important: float | None) -> float:
    """How far the estimate moves, where 1 is just enough to matter."""
    if not (planned.exists and refit.exists):
        return 0.0
    return abs(refit.estimate - planned.estimate) / max(shift_needed(planned, refit, important), 1e-300)


def error_size(planned: Estimate, refit: Estimate) -> float:
    """How far the width of the interval changes, where 1 is just enough to matter."""
    if math.isnan(planned.se) or math.isnan(refit.se) or planned.se == 0:
        return 0.0
    widths = [estimate.ci_high - estimate.ci_low for estimate in (planned, refit)]
    ratio = max(widths[1] / widths[0] if all(width > 0 for width in widths) else refit.se / planned.se, 1e-300)
    return math.log(ratio) / math.log(WIDER if ratio > 1 else NARROWER)


def is_in_doubt(planned: Estimate, refit: Estimate, important: float | None) -> bool:
    """Whether the refit shifts the estimate, or widens its interval, by enough to withhold the green verdict."""
    return shift_size(planned, refit, important) >= 1 or (refit.se > planned.se and error_size(planned, refit) >= 1)
