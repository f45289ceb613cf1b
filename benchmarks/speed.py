"""Time the whole review beside R's checks, on the same data in one run. Prints Markdown tables.

python benchmarks/speed.py [peer] [scale] [shapes] [stepwise] [tasks] [wizard]    all of them if none is named

`peer` and `stepwise` need Rscript on the PATH, with performance, see, DHARMa, car, survival and MASS.
"""

import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
from felt import SIZES, Rows, seconds, tasks, wizard
from studies import FAMILIES, VARIANTS, simulate

import modelreview

SEEDS = range(41, 46)  # how many refits run depends on the data, so each figure is the mean over five studies


def ours(data: pd.DataFrame, plan: dict, repeats: int = 3) -> float:
    return seconds(lambda: modelreview.review(data, modelreview.Plan(**plan)).to_dict(), repeats)


def theirs(data: pd.DataFrame, job: str, repeats: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(path := Path(folder, "study.csv"), index=False)
        command = ["Rscript", Path(__file__).with_name("peer.R"), path, job, str(repeats)]
        return float(subprocess.run(command, capture_output=True, check=True, text=True).stdout)


def peer() -> Rows:
    yield ["Rows", "Family", "modelreview (s)", "R (s)", "Times faster"]
    for rows in SIZES:
        for family in FAMILIES:
            studies = [simulate(family, rows, seed=seed) for seed in SEEDS]
            own = sum(ours(*study) for study in studies) / len(SEEDS)
            for job in (family, "cox-short") if family == "cox" else (family,):
                other = theirs(studies[0][0], job, 21 if rows < 1000 else 3)
                yield [f"{rows:,}", job, f"{own:.3f}", f"{other:.3f}", f"{other / own:.1f}"]


def _alone(family: str, rows: int, faulty: bool) -> tuple[float, float]:
    seeds = SEEDS[:1] if faulty else SEEDS
    taken = sum(ours(*simulate(family, rows, faulty=faulty, seed=seed), repeats=1) for seed in seeds) / len(seeds)
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def scale() -> Rows:
    yield ["Study", "100,000 rows (s)", "1,000,000 rows (s)", "Ratio", "Peak memory (GB)"]
    for faulty, family in product((False, True), FAMILIES):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            (small, _), (large, memory) = process.map(partial(_alone, family, faulty=faulty), [100_000, 1_000_000])
        yield [family + ", faulty" * faulty, f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}", f"{memory:.2f}"]


def shapes() -> Rows:
    yield ["Study", "Rows", *(f"{family} (s)" for family in FAMILIES)]
    cases = [("faulty", rows, 12, True) for rows in SIZES] + [
        (f"{n} predictors", SIZES[-1], n, False) for n in (3, 100)
    ]
    for name, rows, predictors, faulty in cases:
        studies = (simulate(family, rows, predictors, faulty=faulty, seed=SEEDS[0]) for family in FAMILIES)
        yield [name, f"{rows:,}", *(f"{ours(*study, repeats=1):.3f}" for study in studies)]
    for (name, (families, vary)), rows in product(VARIANTS.items(), (SIZES[0], SIZES[-1])):
        times = {f: f"{ours(*vary(*simulate(f, rows, seed=SEEDS[0])), repeats=1):.3f}" for f in families}
        yield [name, f"{rows:,}", *(times.get(family, "–") for family in FAMILIES)]


def stepwise() -> Rows:
    from modelreview.examples import EXAMPLES

    yield ["Job", "modelreview (s)", "R (s)", "Times faster"]
    example = EXAMPLES["birth_weight"]
    data = pd.read_csv(example.path)
    own = seconds(lambda: modelreview.stepwise_demo(data, example.plan, runs=300).to_dict())
    same = data[list(example.plan.predictors)].assign(y=data["bwt"], race="race " + data["race"].astype(str))
    other = theirs(same, "stepwise", 1)
    yield ["300 runs: our three experiments, R's added noise alone", f"{own:.3f}", f"{other:.1f}", f"{other / own:.0f}"]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peer, scale, shapes, stepwise, tasks, wizard)}
    for name in sys.argv[1:] or parts:
        print(f"\n{name}\n")
        for place, cells in enumerate(parts[name]()):
            print(f"| {' | '.join(cells)} |" + ("\n" + "|---" * len(cells) + "|") * (place == 0), flush=True)
