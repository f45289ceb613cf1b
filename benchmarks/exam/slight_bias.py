"""A bias that small studies cannot show: python benchmarks/exam/slight_bias.py [--draws 40] [--seed 0]

A third of a covariate is missing, most often where the outcome is high. The bias of the complete rows is the same at
every size, so it harms the interval, and can be told from chance, only as the study grows. The exam asks for an alarm
at large sizes. At small ones, this fails if over 10% are wrongly green: with no alarm or doubt about the gaps, and an
interval that misses the truth.
"""

import argparse
import sys

import numpy as np
from gaps import lost_when_high
from scenarios import study

from modelreview import Plan, review

SIZES, EFFECT = (200, 600, 2000), -5
MOST_WRONGLY_GREEN = 0.1


def judged(rows: int, rng: np.random.Generator) -> tuple[float, bool, bool, bool, bool]:
    """The error in standard errors, and whether the study is covered, alarmed, provisional and wrongly green."""
    drawn = study(lost_when_high(rng, rows), "linear", EFFECT)
    result = review(drawn.data, Plan(**drawn.plan))
    (card,), answer = (f for f in result.findings if f.rule == "missing_rows"), result.answer.estimates[0]
    covers, is_doubted = answer.ci_low < EFFECT < answer.ci_high, bool(card.doubt or card.doubted)
    is_wrongly_green = not (covers or card.level.is_alarm or is_doubted)
    return (answer.estimate - EFFECT) / answer.se, covers, card.level.is_alarm, is_doubted, is_wrongly_green


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    args, worst = parser.parse_args(), 0.0
    print("Rows, bias in standard errors, coverage, alarm, provisional, wrongly green")
    for rows in SIZES:
        found = [judged(rows, np.random.default_rng([args.seed, rows, draw])) for draw in range(args.draws)]
        bias, *shares = np.mean(found, axis=0)
        print(rows, f"{bias:.1f}", *(f"{share:.0%}" for share in shares), flush=True)
        worst = max(worst, shares[-1])
    sys.exit(int(worst > MOST_WRONGLY_GREEN))
