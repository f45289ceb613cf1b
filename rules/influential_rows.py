"""A row, or a small group of rows, on which the answer depends.

An unusual row is a question about the data, never a reason to delete it. Check where it came from. An error is
corrected and declared. A real patient stays in, and the paper gives the result with and without them.

Rows matter if the model fitted without them cannot explain them and the refit matters, or if one row alone moves the
estimate a long way. So does a group that does so together, if its rows are outlying and of high leverage, or form a
remote cluster in an exposure. Candidates come from a fit that outliers cannot move, so they cannot hide each other.
Unusual predictor values (leverage) are harmless by themselves. The largest values of a long-tailed or skewed outcome
are no alarm either. Where the answer shifts without such a row, or without one that was confirmed, the verdict is
provisional.

In a randomised trial, chance decides which arm gets an extreme patient. If the planned interval has widened to allow
for that, the verdict is only provisional. A measurement far beyond others that have no long tail is still an alarm,
as it may be an error.

Sources:
- R's help page robustbase::ltsReg. Least trimmed squares, a fit that a minority of outliers cannot move.
- Cook RD, Weisberg S (1982). Residuals and Influence in Regression. Chapman and Hall, as summarised in R's help page
  influence.measures. Diagnostics from leaving out one row.
- R's help page car::outlierTest. The Bonferroni test of the most extreme row.
- Van den Broeck J, Argeseanu Cunningham S, Eeckels R, Herbst K (2005). Data cleaning: detecting, diagnosing, and
  editing data abnormalities. PLoS Medicine 2:e267. Report the result with and without the outliers that remain.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace

from modelreview import words
from modelreview.advice import STRONG, Answer, Earlier, Finding, Level
from modelreview.advice.answer import ORDINARY_MOVE
from modelreview.advice.grading import BEYOND_CHANCE, NARROWER, WEAK, WIDER, has_long_tails
from modelreview.advice.remedies import compared
from modelreview.checks.influence import Influence, RowInfluence
from modelreview.checks.outliers import Outliers, OutlyingRows
from modelreview.model.analysis import Refit
from modelreview.model.contrasts import Estimate
from modelreview.model.variations import WithoutRows

TOPIC = "influence"
TITLE = "Influential rows"
SYMPTOM = True

DECISIVE_DFBETAS = 1.25  # standard errors by which one row must move an estimate; k rows, by √k times as many
BEYOND_THE_TAIL = 2.0  # where residuals have long tails, an outlier is this many times further out than the next row
MOST_OUTLIERS = 10  # more count as a long tail
GROUP_P = 1.0  # Bonferroni's p for each row of a group: chance would put less than one row so far out
HIGH_LEVERAGE = 2.0  # times the mean leverage, for each row of a group
FAR_RESIDUAL = 4.0  # standardised; a row beyond it that moves the answer has its values shown
SPOILT_SHARE = 0.1  # of the variation explained, that one row costs a prediction model

CHECK_FIRST = (
    "Do not delete {them}. Check the source record first: do the values match, are the units right, was the patient "
    "eligible? Correct an error and say so. If the data are real, keep {them} and report the result both ways."
)


def advise(influence: Influence, outliers: Outliers, answer: Answer, earlier: Earlier) -> Iterator[Finding]:
    single = outliers.at(STRONG, uneven_spread_p=STRONG)
    group = outliers.at(GROUP_P, uneven_spread_p=STRONG, least_leverage=HIGH_LEVERAGE)
    tail = outliers.in_skewed_tail({row for found in (single, group) if found for row in found.rows}, STRONG)
    # Rows that stand apart in an exposure share one error of extrapolation, so that none is surprising alone.
    groups = [set(group.rows if group else ()) - tail, *map(outliers.remote_cluster, sorted(answer.exposures))]
    candidates = [row for row in influence.rows if row.may_be_decisive]
    refitted = [{"row": row.row, "dfbetas": row.dfbetas, "without": row.without} for row in candidates]
    for finding in _findings(influence, outliers, candidates, single, groups, tail, answer, earlier):
        yield replace(finding, statistics={"surprising_rows": single, "surprising_group": group, "refitted": refitted})


def _findings(
    influence: Influence,
    outliers: Outliers,
    candidates: list[RowInfluence],
    single: OutlyingRows | None,
    groups: list[set[int]],
    tail: set[int],
    answer: Answer,
    earlier: Earlier,
) -> Iterator[Finding]:
    named = {row for f in earlier.findings if f.topic == "data" and f.resolved for row in f.rows}
    unusual = _beyond_the_tail(single, answer.fit.design.size)
    outlying = unusual - tail
    decisive = {row.row for row in candidates if row.dfbetas >= DECISIVE_DFBETAS and answer.shifts(row.without)}
    decisive -= {row.row for row in candidates if _is_an_ordinary_group(row, answer)}
    decisive |= {row.row for row in influence.rows if row.row in outlying and answer.matters(row.without)}

    def without(rows: Collection[int]) -> Refit:
        refit = answer.analysis.without_rows(sorted(rows), f"the unusual {answer.plan.row_noun}s")
        return next((row.without for row in influence.rows if set(rows) == {row.row}), refit)

    flagged = set(decisive)
    if outlying and answer.matters(without(outlying)):
        flagged |= outlying
    for together in groups:
        if len(together) > 1 and _is_decisive(without(together), len(together), answer):
            flagged |= together
    flagged = flagged - named or flagged
    confirmed = flagged & answer.cohort.confirmed()
    standard = _standard_refits(influence)
    if rows := flagged - confirmed:
        level = Level.CHECK
        if _is_allowed_for(without(rows), len(rows), answer) and _may_be_real(rows, single, outliers, answer):
            level = Level.NOTE
            # Rows that pull in opposite directions leave the answer in doubt only one at a time.
            alone = ({row} for row in sorted(rows & decisive))
            rows = next((some for some in (rows, *alone) if answer.in_doubt(without(some))), rows)
        yield _card(level, sorted(rows), without(rows), standard, influence, answer)
    if confirmed:
        yield _confirmed(sorted(confirmed), without(confirmed), standard, answer)
    if flagged:
        return
    if rows := unusual - named:
        yield _card(Level.NOTE, sorted(rows), without(rows), standard, influence, answer)
    elif not answer.plan.matched:  # a row counts only through its set, which has its own rule
        yield _quiet(standard, influence, answer)


def _is_an_ordinary_group(row: RowInfluence, answer: Answer) -> bool:
    """A row that holds much of the study moves the answer by right, unless it also departs from the others."""
    return bool(answer.plan.trials) and abs(row.residual) < BEYOND_CHANCE


def _is_decisive(without: Refit, rows: int, answer: Answer) -> bool:
    """What chance does to an estimate grows as the root of the number of rows."""
    needed = DECISIVE_DFBETAS * math.sqrt(rows)

    def is_far(planned: Estimate, other: Estimate) -> bool:
        limit = needed * max(planned.se, other.se)
        if other.se > WIDER * planned.se:  # the rows carry much of the precision, so Hausman's test is the sharper
            limit = min(limit, BEYOND_CHANCE * math.sqrt(other.se**2 - planned.se**2))
        return abs(planned.estimate - other.estimate) > limit

    return answer.shifts(without) and any(map(is_far, without.planned, without.estimates))


def _is_allowed_for(without: Refit, rows: int, answer: Answer) -> bool:
    """Whether a trial's interval is as wide as the other rows' error and the chance of these rows' arms require."""
    return answer.compares_randomised_arms and all(
        planned.se >= NARROWER * math.hypot(other.se, (planned.estimate - other.estimate) / math.sqrt(rows))
        for planned, other in zip(without.planned, without.estimates, strict=True)
    )


def _may_be_real(rows: set[int], single: OutlyingRows | None, outliers: Outliers, answer: Answer) -> bool:
    """Counts and times have long tails by nature. A measurement's tail must show in the other rows."""
    if not answer.fit.estimator.is_least_squares or single is None:
        return True
    return has_long_tails(single.kurtosis, answer.fit.design.size) or outliers.are_skewed_towards(rows, WEAK)


def _beyond_the_tail(found: OutlyingRows | None, size: int) -> set[int]:
    if found is None or not (has_long_tails(found.kurtosis, size) or len(found.rows) > MOST_OUTLIERS):
        return set(found.rows) if found else set()
    ranked = sorted(zip(map(abs, found.sizes), found.rows, strict=True))
    below = [found.largest_other, *(size for size, _ in ranked)]
    gaps = [place for place, (size, _) in enumerate(ranked) if size >= BEYOND_THE_TAIL * below[place]]
    return {row for _, row in ranked[gaps[0] :]} if gaps else set()


def _standard_refits(influence: Influence) -> tuple[Refit, ...]:
    """Without the row that moves the whole model most, and without the one that moves the answer most."""
    one = influence.fit.design.cohort.plan.row_noun
    names = {influence.by_cook[0]: f"the {one} with the largest Cook's distance"}
    estimate = "any one of the estimates" if len(influence.fit.contrasts) > 1 else "the estimate"
    if influence.by_dfbetas:
        names[influence.strongest.row] = f"the {one} that moves {estimate} most"
    return tuple(
        replace(row.without, public_label=f"Leaving out {names[row.row]}") for row in influence.rows if row.row in names
    )


def _card(
    level: Level, rows: list[int], refit: Refit, standard: tuple[Refit, ...], influence: Influence, answer: Answer
) -> Finding:
    one, noun = len(rows) == 1, answer.plan.row_noun
    some, them = ("One row", "it") if one else (f"{len(rows):,} rows", "them")
    lead = influence.weightiest(rows)
    saw = _story(lead, answer)
    if not one:
        saw = f"{words.capital(words.rows(rows))} do not follow the pattern of the others. {saw}"
    doubted = None if level.is_alarm else answer.in_doubt(refit)
    changes, sensitivity = answer.says(refit, None if doubted else level), compared(answer, refit, f"Without {them}")
    title, do = f"{some} {'sways' if one else 'sway'} the answer", CHECK_FIRST.format(them=them)
    check = _check(rows, answer)
    if level.is_alarm and answer.holds(refit):
        changes = f"Yes, one at a time, because they pull in opposite directions. {answer.change(lead.without)}"
        sensitivity = compared(answer, lead.without, "Without the most influential of them")
    elif doubted:
        title = f"The answer leans on {'one extreme value' if one else f'{len(rows):,} extreme values'}"
        do = f"Keep {them}, and report the result both ways.{check}"
    elif not level.is_alarm:
        title = f"{some} {'is' if one else 'are'} unusual"
        do = f"Keep {them}.{check}"
    return Finding(
        level,
        title,
        saw,
        changes,
        do,
        f"{words.capital(words.count(len(rows), f'unusual {noun}'))} {'was' if one else 'were'} "
        f"{'[checked against the source record and] ' if level.is_alarm else ''}kept. "
        f"Without {them}, {answer.reported(refit)}.",
        limitation=f"The result was sensitive to {f'one {noun}' if one else f'{len(rows):,} {noun}s'}, which "
        f"we kept in the analysis.{sensitivity}",
        details=(_figures(lead), _counts(influence)),
        rows=tuple(rows),
        refits=(*standard, refit),
        chart="influence",
        doubted=doubted,
        resolved=WithoutRows(frozenset(rows)) if level.is_alarm else None,
    )


def _confirmed(rows: list[int], refit: Refit, standard: tuple[Refit, ...], answer: Answer) -> Finding:
    some = words.count(len(rows), f"influential {answer.plan.row_noun}")
    return Finding(
        Level.NOTE,
        f"The answer leans on {words.count(len(rows), 'row')} that you confirmed",
        f"You found {words.rows(rows)} true to the source record.",
        answer.says(refit),
        "Real patients stay in the analysis. Report the result with and without them.",
        f"We checked {some} against the source record and kept the data as recorded. "
        f"Without {'it' if len(rows) == 1 else 'them'}, {answer.reported(refit)}.",
        rows=tuple(rows),
        refits=(*standard, refit),
        chart="influence",
        doubted=answer.in_doubt(refit),
        resolved=WithoutRows(frozenset(rows)),
    )


def _check(rows: Collection[int], answer: Answer) -> str:
    return "" if set(rows) <= answer.cohort.confirmed() else " If the record is at hand, check the values."


def _quiet(standard: tuple[Refit, ...], influence: Influence, answer: Answer) -> Finding:
    strongest = influence.strongest
    if strongest.without.failure:
        saw = f"This could not be checked, because {strongest.without.failure}."
        return Finding(Level.UNCHECKED, TITLE, saw)
    if not answer.fit.contrasts and (card := _spoils_the_score(strongest, standard, answer)):
        return card
    pairs = zip(strongest.without.planned, strongest.without.estimates, strict=True)
    vanishes = any(planned.exists and not without.exists for planned, without in pairs)
    moves = vanishes or answer.shifts(strongest.without)
    doubted = None if _is_an_ordinary_group(strongest, answer) else answer.leans_on(strongest.without)
    reply = ORDINARY_MOVE if moves else "No."
    if doubted:
        reply = "Yes. One row can move the estimate by about its standard error, or more."
    result = "an estimate was no longer finite" if vanishes else answer.reported(strongest.without)
    if vanishes:
        reply = "It could. The data are so sparse that without this row there is no finite estimate."
    saw = f"No row is both surprising and decisive. The one with most pull is {answer.row(strongest.row)}."
    do = "Keep this row, and report the result both ways." if doubted else "Keep this row." if moves else ""
    if moves and abs(strongest.residual) > FAR_RESIDUAL:  # in a long tail, where it does not stand alone
        saw = f"The row with most pull is far from its prediction. {_story(strongest, answer)}"
        do += _check([strongest.row], answer)
    return Finding(
        Level.NOTE if moves else Level.CLEAR,
        "The estimate is sensitive to single rows" if moves else TITLE,
        saw,
        f"{reply} {answer.change(strongest.without)}",
        do,
        f"Without the {answer.plan.row_noun} that moved the result most, {result}.",
        details=(_figures(strongest), _counts(influence)),
        rows=(strongest.row,) if moves else (),
        refits=standard,
        chart="influence",
        doubted=doubted,
    )


def _spoils_the_score(row: RowInfluence, standard: tuple[Refit, ...], answer: Answer) -> Finding | None:
    """For prediction. A row can leave the model as it is, and spoil its score by being far from its prediction."""
    (overall,), (in_others,) = answer.estimates, row.without.planned
    if not in_others.estimate - max(overall.estimate, 0) >= SPOILT_SHARE:
        return None
    figures = f"{answer.value(overall)} with it, and {answer.value(in_others)} in the others"
    return Finding(
        Level.NOTE,
        "One row is predicted very badly",
        _story(row, answer),
        f"It sets how good the model looks. {words.capital(answer.subject())} is {figures}.",
        CHECK_FIRST.format(them="it") + " A log scale can tame a predictor with a long tail.",
        f"One {answer.plan.row_noun} was predicted very badly: {answer.subject()} was {figures}.",
        rows=(row.row,),
        refits=standard,
        chart="influence",
        doubt=f"{answer.subject()} is {figures}.",
    )


def _story(row: RowInfluence, answer: Answer) -> str:
    if math.isnan(row.expected):
        return f"The other rows cannot predict {answer.row(row.row)}, because none shares its category."
    comparison = answer.fit.design.outcome.against_expected(answer.cohort, row.row, row.observed, row.expected)
    text = f"In {answer.row(row.row)}, {comparison}."
    if row.extrapolates:
        text += (
            f" No other row has such values{_furthest_out(row.row, answer)}, so that expectation is an extrapolation, "
            "and the outcome may well be right."
        )
    return text


def _furthest_out(row: int, answer: Answer) -> str:
    """The row's one value that lies most standard deviations beyond all the others, if any does."""
    design, beyond = answer.fit.design, {}
    is_own = design.rows == row
    for variable in (each for each in design.variables.values() if each.is_continuous):
        own, others = design.values[variable.name][is_own][0], design.values[variable.name][~is_own]
        if (gap := max(own - others.max(), others.min() - own)) > 0 and not design.is_imputed(variable.name)[is_own][0]:
            beyond[f" ({variable.phrase} is {variable.show(own)})"] = gap / (others.std() or 1)
    return max(beyond, key=beyond.__getitem__, default="")


def _figures(row: RowInfluence) -> str:
    return (
        f"Row {row.row}: standardised residual {words.fixed(row.residual, 2)} (how far from its prediction), leverage "
        f"{words.number(row.leverage, 2)} (how unusual its predictors are), Cook's distance "
        f"{words.number(row.cook, 2)} "
        "(how much it moves the whole model)."
    )


def _counts(influence: Influence) -> str:
    return (
        f"Cook's distance is above 1 in {words.count(influence.cook_above_1, 'row')}, above 0.5 in "
        f"{influence.cook_above_half:,}, and above 4/n in {influence.cook_above_4_over_n:,}. "
        "Sound data always have some above 4/n."
    )
