"""Time what users wait for: on the command line, in Python, and in a real browser.

python benchmarks/felt.py [tasks] [designs] [launch] [wizard]    all of them if none is named
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from statistics import median

import pandas as pd
import pyreadstat
from exam.designs import COVARIATES, PLANS, cohort
from studies import simulate
from timing import SIZES, Rows, once, print_tables, seconds

import modelreview
from modelreview import manuscript, provenance, saved
from modelreview.report import paper, scripts
from modelreview.report.documents import audit
from modelreview.report.writers import html, images, word

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from browser.driver import STEPS, Wizard, chromium, serving

SEED, ROUNDS = 41, 3
DESIGN_ROWS = 10_000
EMPTY_APP = "import streamlit as st\nst.button('Again')\n"
WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "csv": lambda data, path: data.to_csv(path, index=False),
    "xlsx": lambda data, path: data.to_excel(path, index=False),
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


def table(columns: list[dict[str, float]]) -> Rows:
    yield ["Seconds", *(f"{rows:,} rows" for rows in SIZES)]
    for name in columns[0]:
        yield [name, *(f"{column[name]:.2f}" for column in columns)]


def command(*arguments: object) -> None:
    done = subprocess.run([sys.executable, "-m", "modelreview", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode > 1 or "Traceback" in done.stderr:  # an alarm and a crash both give 1
        raise RuntimeError(done.stderr)


def tasks() -> Rows:
    """On a faulty logistic study."""
    with tempfile.TemporaryDirectory() as folder:
        yield from table([_tasks(rows, Path(folder)) for rows in SIZES])


def _tasks(rows: int, folder: Path) -> dict[str, float]:
    data, fields = simulate("logistic", rows, faulty=True, seed=SEED)
    jobs: dict[str, Callable[[], object]] = {}
    for kind, write in WRITERS.items():
        write(data, path := folder / f"study.{kind}")
        jobs[f"Read .{kind}"] = partial(modelreview.read, path)
    plan, read = modelreview.Plan(**fields), modelreview.read(csv := folder / "study.csv")
    result = modelreview.review(read, plan)
    blocks = paper.paper_blocks(result)  # as in the wizard, where the paper is on the screen before any download
    decided = provenance.decide(read, plan, int(result.fit.design.rows[0]), "confirmed", after_results=True)
    check = ("check", csv, "--outcome=y", "--exposure=x0", "--covariates", *plan.covariates)
    jobs |= {
        "`modelreview --help`": partial(command, "--help"),
        "`modelreview check`": partial(command, *check),
        "`modelreview check --report`": partial(command, *check, "--report", folder / "report.docx"),
        "Review, in Python": lambda: modelreview.review(read, plan).to_dict(),
        "Review after a decision": lambda: modelreview.review(read, decided).verdict,
        "Prediction review, with bootstrap validation": lambda: (
            modelreview.review(read, plan.but(purpose="prediction")).verdict
        ),
        "Stepwise demonstration, 20 runs": partial(modelreview.stepwise_demo, read, plan, runs=20),
        "Writing the paper": partial(paper.paper_blocks, result),
        "Word report": lambda: word.to_word(blocks, "Report"),
        "HTML report": lambda: html.to_html(blocks, "Report"),
        "Figures at print resolution": partial(images.zipped_figures, blocks),
        "Audit trail": lambda: word.to_word(audit.audit_blocks(result), "Audit"),
        "Query list": lambda: word.to_word(audit.query_list_blocks(result), "Queries"),
        "R script": partial(scripts.r_script, result),
        "Python script": partial(scripts.python_script, result),
        "Saved review": partial(saved.save, read, decided),
    }
    for job in jobs.values() if rows == SIZES[0] else ():
        job()  # loads its libraries
    return {name: seconds(job) for name, job in jobs.items()}


def wizard() -> Rows:
    """From the click until the screen has settled and its charts are drawn, on the same study."""
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        yield from table([_wizard(browser, rows, Path(folder, "study.csv")) for rows in SIZES])


def designs() -> Rows:
    """Each design once, after a small study of it has loaded its libraries."""
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, serving() as address:
        for place, design in enumerate(PLANS):
            _design_in_python(design, 400, Path(folder))
            times = _design_in_python(design, DESIGN_ROWS, Path(folder))
            csv, review = Path(folder, "study.csv"), Path(folder, "review.json")
            times["Command line"] = once(partial(command, "check", csv, "--plan", review))
            times |= _design_in_wizard(Wizard.start(browser, address), csv, review)
            if place == 0:
                yield ["Seconds", *times]
            yield [design, *(f"{taken:.2f}" for taken in times.values())]


def _design_in_python(design: str, rows: int, folder: Path) -> dict[str, float]:
    cohort(rows, design, SEED).to_csv(csv := folder / "study.csv", index=False)
    read = modelreview.read(csv)
    plan = modelreview.Plan(exposures=["treated"], covariates=COVARIATES, selection="prespecified", **PLANS[design])
    (folder / "review.json").write_text(saved.save(read, plan), encoding="utf-8")
    result = cache(partial(modelreview.review, read, plan))
    blocks = cache(lambda: paper.paper_blocks(result()))
    report = cache(lambda: word.to_word(blocks(), "Report"))
    jobs: dict[str, Callable[[], object]] = {
        "Review": lambda: result().to_dict(),
        "Paper": blocks,
        "Word": report,
        "Other downloads": lambda: (
            html.to_html(blocks(), "Report"),
            images.zipped_figures(blocks()),
            word.to_word(audit.audit_blocks(result()), "Audit"),
            scripts.r_script(result()),
            scripts.python_script(result()),
        ),
        "Draft checked": lambda: manuscript.commented(manuscript.check_draft(result(), manuscript.read_word(report()))),
    }
    return {name: once(job) for name, job in jobs.items()}


def _design_in_wizard(user: Wizard, csv: Path, review: Path) -> dict[str, float]:
    user.visit()
    user.upload(review)
    user.upload(csv)
    steps = {f"To {step}": partial(user.go_to, step) for step in STEPS[4:]}
    times = {name: once(lambda move=move: (move(), user.wait_for_charts())) for name, move in steps.items()}
    user.page.context.close()
    return times


def launch() -> Rows:
    """Beside a Streamlit app of one button, which no app can beat."""
    yield ["Task", "Seconds"]
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        (empty := Path(folder, "empty.py")).write_text(EMPTY_APP)
        for name, script in {"Launch to first screen": None, "Launch an empty Streamlit app": empty}.items():
            yield [name, f"{median(_launch(browser, script) for _ in range(ROUNDS)):.2f}"]
        with serving(empty) as address:
            (user := Wizard.start(browser, address)).visit()
            yield ["Rerun an empty Streamlit app", f"{seconds(partial(user.click, 'Again')):.2f}"]


def _launch(browser, script: Path | None) -> float:
    start = time.perf_counter()
    with serving(script) as address:
        (user := Wizard.start(browser, address)).visit()
        taken = time.perf_counter() - start
        user.page.context.close()
    return taken


def _wizard(browser, rows: int, csv: Path) -> dict[str, float]:
    data, plan = simulate("logistic", rows, faulty=True, seed=SEED)
    data.to_csv(csv, index=False)
    times = {}
    with serving() as address:
        (user := Wizard.start(browser, address)).visit()
        time.sleep(3)  # a user takes at least this long to find a file
        times["Upload"] = once(partial(user.upload, csv))

        def drawn(move: Callable[[], object]) -> float:
            return once(lambda: (move(), user.wait_for_charts()))

        for step in STEPS[1:]:
            times[f"To {step}, first time"] = drawn(user.next)
            if step == "Question":
                user.select("Outcome", "y")
                user.select("Exposure", "x0")
                answers = once(partial(user.select, "Adjust for", *plan["covariates"]))
                times["Add a covariate"] = answers / len(plan["covariates"])
        walks = [{step: drawn(partial(user.go_to, step)) for step in STEPS[1:]} for _ in range(ROUNDS)]
        times |= {f"To {step}, again": median(walk[step] for walk in walks) for step in STEPS[1:]}
        user.go_to("Advice")
        times["Open a patient's record"] = once(partial(user.click, "Check row"))
        user.choose("It matches")
        times["Record a decision"] = drawn(partial(user.click, "Record this"))
        user.page.context.close()
    return times


if __name__ == "__main__":
    print_tables(tasks, designs, launch, wizard)
