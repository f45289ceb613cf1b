"""The answer under every stress test, as one forest plot and as a table."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from modelreview import words
from modelreview.advice import Finding, Level
from modelreview.advice.grading import error_size, shift_size
from modelreview.advice.verdict import rivals
from modelreview.cohort.sizes import noun_of
from modelreview.model.analysis import Refit
from modelreview.model.contrasts import Estimate
from modelreview.model.variations import OnAnotherScale, WithoutRows
from modelreview.report.answer import scale
from modelreview.report.blocks import Figure, Grid
from modelreview.report.charts import Entry, Spec
from modelreview.report.charts.listed import Style
from modelreview.report.view import View
from modelreview.reviewing import Review

ALL_DRAWN_UP_TO = 3  # comparisons; with more, the tests that change nothing share one line


@dataclass(frozen=True)
class Trial:
    """What one stress test does to one comparison."""

    label: str
    refit: Refit
    estimate: Estimate
    planned: Estimate
    style: Style
    says: str


def forest_figure(review: Review) -> Figure:
    answer, view = review.answer, View(review)

    def spec() -> Spec:
        return scale.plot(answer, list(_entries(view)))

    reading = "Each line is the model refitted under one doubt."
    if answer.fit.contrasts:
        reading += " The symbol is the estimate and the bar its 95% confidence interval. The solid line is no effect."
    else:
        reading += " The symbol shows how well it predicts patients left out of the fit, and has no interval."
    if any(estimate.exists for estimate in answer.estimates):
        reading += f" The square and the dashed line are {view.model}."
        reading += " A triangle changes the answer, and a circle does not."
    if any(trial.style == "doubt" for trials in _trials(view) for trial in trials):
        reading += " A diamond moves it, but the checks found no clear fault that calls for that refit."
    title = "The answer under every stress test"
    if answer.plan.purpose == "exploration":
        title += " (exploratory)"
    return Figure("forest", title, spec, reading, _summary(view))


def sensitivity_grid(review: Review) -> Grid:
    answer, view, contrasts = review.answer, View(review), review.fit.contrasts
    rows = []
    for which, trials in enumerate(_trials(view)):
        name = [contrasts[which].title] if len(contrasts) > 1 else []
        rows.append(
            (*name, view.model_label, f"{view.design.observations:,}", scale.cell(answer, answer.estimates[which]), "")
        )
        for trial in trials:
            if trial.refit.failure:
                rows.append((*name, trial.label, "", "", f"Could not be fitted, because {trial.refit.failure}"))
                continue
            comparable = trial.estimate.exists and trial.planned.exists
            reply = f"Yes, it {trial.says}" if trial.style == "alarm" else words.capital(trial.says) or "No"
            value = "; ".join(filter(None, [scale.cell(answer, trial.estimate), _same_rows(view, trial)]))
            used = f"{trial.refit.rows_used:,}"
            rows.append((*name, trial.label, used, value, reply if comparable else "Cannot be compared"))
    effect = scale.effect_title(answer) + (", with 95% CI" if contrasts else "")
    counted = words.capital(f"{noun_of(answer.plan)}s")
    headers = (*(["Comparison"] if len(contrasts) > 1 else []), "Analysis", counted, effect, "Changes the answer?")
    return Grid(f"Sensitivity analyses of {_subject(review)}", headers, tuple(rows))


def _subject(review: Review) -> str:
    return review.answer.subject() if len(review.fit.contrasts) < 2 else f"each {review.answer.effect.name}"


def _trials(view: View) -> list[list[Trial]]:
    """For each comparison, every stress test."""
    review, answer = view.review, view.answer
    alarms = {r.variations for f in review.findings if f.is_fault or f.part_of for r in f.refits if _is_of(f, r)}
    cures = [finding.resolved for finding in review.findings if finding.is_fault and finding.resolved]
    alarms |= {r.variations for r in review.stress_tests for v in r.variations if any(map(v.includes, cures))}
    # An estimate for one part of the question scatters more than the whole, so its own test says whether it differs.
    parts_alike = {
        (refit.variations, which)
        for finding in review.findings
        for which in (range(len(answer.estimates)) if finding.level is Level.CLEAR else finding.alike)
        for refit in finding.refits
        if refit.is_of_a_part
    }
    found: list[list[Trial]] = [[] for _ in answer.estimates]
    for refit in review.stress_tests:
        shifted = answer.shifted(refit)
        for which, (trials, old, new) in enumerate(zip(found, refit.planned, refit.estimates, strict=True)):
            shifts = which in shifted
            moves = shifts or (error_size(old, new) >= 1 and not refit.is_of_a_part)  # a part has its own precision
            covers_whole = refit.is_of_a_part and new.covers(old.estimate)
            is_chance = moves and (covers_whole or (refit.variations, which) in parts_alike)
            style: Style = "plain" if is_chance or not moves else "alarm" if refit.variations in alarms else "doubt"
            what = "answer" if shifts else "interval"
            says = {"alarm": f"changes the {what}", "doubt": f"moves the {what}, but shows no fault"}
            if refit.is_of_a_part:
                says = dict.fromkeys(says, "differs from the whole")
            is_rescaled = any(isinstance(variation, OnAnotherScale) for variation in refit.variations)
            says["plain"] = "" if not is_chance else "on another scale" if is_rescaled else "within chance"
            trials.append(Trial(refit.label, refit, new, old, style, says[style]))
    return found


def _is_of(finding: Finding, refit: Refit) -> bool:
    """A card about some rows also carries the usual refits, which may be without others."""
    left_out = [each.rows for each in refit.variations if isinstance(each, WithoutRows)]
    return (
        finding.topic != "influence" or not finding.rows or all(not rows.isdisjoint(finding.rows) for rows in left_out)
    )


def _entries(view: View) -> Iterator[Entry]:
    answer, contrasts = view.answer, view.review.fit.contrasts
    for which, trials in enumerate(_trials(view)):
        if len(contrasts) > 1:
            yield Entry(contrasts[which].title, style="heading")
        yield scale.entry(answer, view.model_label, answer.estimates[which], "main")
        fitted = [trial for trial in trials if not trial.refit.failure]
        alike = [each for each in fitted if each.style == "plain" and not each.refit.is_of_a_part]
        quiet = alike if len(contrasts) > ALL_DRAWN_UP_TO else []
        for trial in fitted:
            if len(quiet) < 2 or trial not in quiet:
                used, planned = trial.refit.rows_used, view.design.observations
                rows = f"{view.design.counted(used)}, not {planned:,}" if used != planned else ""
                remarks = trial.says, rows, _same_rows(view, trial)
                yield scale.entry(answer, trial.label, trial.estimate, trial.style, *remarks)
        values = sorted((each.estimate for each in quiet if each.estimate.exists), key=attrgetter("estimate"))
        if values and len(quiet) > 1:
            low, high = (answer.effect.shown(estimate.estimate) for estimate in (values[0], values[-1]))
            label = f"Range in {words.count(len(values), 'other refit')}"
            yield Entry(label, math.nan, low, high, f"{answer.value(values[0])} to {answer.value(values[-1])}")
    for trial in _trials(view)[0]:
        if trial.refit.failure:
            yield Entry(trial.label, text=f"could not be fitted: {trial.refit.failure}")


def _same_rows(view: View, trial: Trial) -> str:
    """For prediction, a refit on fewer rows is judged against the planned model on those rows."""
    answer = view.answer
    if answer.fit.contrasts or answer.value(trial.planned) == answer.value(answer.estimates[0]):
        return ""
    return f"{view.model} on these rows: {answer.value(trial.planned)}"


def _summary(view: View) -> str:
    review = view.review
    trials, counted = [trial for each in _trials(view) for trial in each], rivals(review.stress_tests)
    failures = sum(bool(refit.failure) for refit in review.stress_tests)
    parts = len(review.stress_tests) - failures - len(counted)
    changing = {trial.refit.variations: trial for trial in trials if trial.style == "alarm"}
    moving = {t.refit.variations: t for t in trials if t.style == "doubt" and t.refit.variations not in changing}
    changed, moved = ([t.label for t in each.values() if not t.refit.is_of_a_part] for each in (changing, moving))
    done, said = words.count(len(counted), "stress test"), []
    if not any(estimate.exists for estimate in review.answer.estimates):
        return f"{words.capital(view.model)} has no finite answer, so there is nothing to compare a refit with."
    if changed:
        said.append(f"The answer changes in {len(changed)} of {done}: {_quoted(changed)}.")
    if moved:
        which = f"{len(moved)} more" if changed else f"{len(moved)} of {done}" if counted[1:] else "The one stress test"
        gives = "give" if moved[1:] else "gives"
        said.append(f"{which} {gives} another figure, but no clear fault calls for that refit: {_quoted(moved)}.")
    if overfitting := [refit.label for refit in counted if _is_plainly_worse(refit)]:
        said.append(f"More terms predict worse, which speaks for {view.model}: {_quoted(overfitting)}.")
    if not said:
        is_one = len(review.fit.contrasts) < 2
        stays = f"{_subject(review)} never moves" if is_one else f"no {review.answer.effect.name} moves"
        said.append(
            f"In {done}, {stays} enough to matter." if counted else "No stress test could be run on this model."
        )
        said += ["That does not settle an open alarm."] if counted and review.needs_action else []
    if parts:
        lines = words.count(parts, "related estimate answers", "related estimates answer")
        differing = [trial.label for trial in (changing | moving).values() if trial.refit.is_of_a_part]
        unlike = f" Those that differ from the whole: {_quoted(differing)}." if differing else ""
        said.append(f"{lines} a narrower question, and {'is' if parts == 1 else 'are'} not counted.{unlike}")
    if failures:
        said.append(f"{words.count(failures, 'refit')} could not be fitted.")
    return " ".join(said)


def _is_plainly_worse(refit: Refit) -> bool:
    return refit.only_overfits and shift_size(refit.planned[0], refit.estimates[0], None) >= 1


def _quoted(labels: list[str]) -> str:
    return words.listing((f"“{label}”" for label in labels), 4)
