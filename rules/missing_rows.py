"""Rows left out because a value is missing.

Complete rows are unbiased if, given the model's variables, being incomplete has nothing to do with the outcome. The
stress test imputes the missing predictors. It is an alarm if that moves the answer by more than leaving out as many
rows at random would, and imputation is then the remedy. Where the gaps cannot be imputed, the covariate that costs most
rows is dropped instead, in both the complete rows and the wider set, so that losing patients is told apart from losing
the covariate.

Imputation does not bring back a missing outcome. Those are counted in each group of the exposure, since a few can bias
a comparison if all are on one side, and a tipping point says how differently they would have had to fare. Where the
design has none, the card and the paper say so, and a loss of over 5%, or of over 10% in a group, is never green.

Sources:
- White IR, Carlin JB (2010). Bias and efficiency of multiple imputation compared with complete-case analysis for
  missing covariate values. Statistics in Medicine 29:2920-2931. Complete cases have negligible bias if, given the
  covariates, missingness is unrelated to the outcome.
- Sterne JAC, White IR, Carlin JB, Spratt M, Royston P, Kenward MG, Wood AM, Carpenter JR (2009). Multiple imputation
  for missing data in epidemiological and clinical research: potential and pitfalls. BMJ 338:b2393. When imputation
  helps, and what to report.
- Cro S, Carpenter JR, Kenward MG (2019). Information-anchored sensitivity analysis: theory and application. Journal of
  the Royal Statistical Society A 182:623-645. A sensitivity analysis should neither add nor lose information.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Finding, Level, Remedy
from modelreview.advice.lost_outcomes import LARGE_LOSS, NO_TIPPING_POINT, loss_by_group, tipping_points
from modelreview.advice.remedies import drop
from modelreview.checks.imputation import IMPUTED, Imputation, imputable
from modelreview.checks.missing import WORTH_TIPPING, Comparison, Missing, describe
from modelreview.cohort.selection import required
from modelreview.cohort.sizes import noun_of
from modelreview.errors import Offer
from modelreview.imputation.limits import obstacle
from modelreview.model.analysis import Refit

TOPIC = "missing"
TITLE = "Missing values"

TOO_MANY = 0.1  # losing more than this share of the eligible rows is an alarm, unless imputation brings them back
TOO_FEW = 0.05  # without imputation, losing more than this share is an alarm if bringing the rows back moves the answer
MOSTLY_LOST = 0.5  # with more than this share imputed, an unmoved answer is still provisional
UNEVEN = 1.5  # loss is uneven if one arm lacks this many times another's share of outcomes
ARM_GAP = 0.03  # if the shares also differ by this much, strong evidence is an alarm, and weak evidence a doubt
LOPSIDED = 0.7  # it is an alarm too if a measured exposure differs in those lost by this many standard deviations
LOPSIDED_ERRORS = 3.5  # and by this many standard errors
DIFFERENT = 0.3  # standard deviations between included and excluded patients that are worth naming
ENOUGH_TO_COMPARE = 10  # excluded rows

IMPUTE = Remedy("Impute the missing values", "used multiple imputation for the missing values", IMPUTED.fields)


@dataclass(frozen=True)
class Regained:
    """What a refit that brings back some of the rows shows."""

    rows: int = 0
    moves: bool = False  # by more than chance
    is_alarm: bool = False
    says: str = ""  # a sentence for the card
    reported: str = ""  # and one for the paper
    refits: tuple[Refit, ...] = ()
    doubted: Refit | None = None


def advise(missing: Missing, imputation: Imputation | None, answer: Answer) -> Iterator[Finding]:
    noun = noun_of(answer.plan)
    if not missing.gaps:
        yield Finding(Level.CLEAR, TITLE, "Every eligible row has a value for every variable in the model.")
    if not missing.lost:
        return
    is_imputed, share = answer.plan.missing == "impute", missing.lost / missing.eligible
    gaps = {name: rows for name, rows in missing.gaps.items() if name in required(answer.plan)}
    names = sorted(gaps, key=lambda name: -gaps[name])
    compared = [c for c in missing.comparisons if c.excluded_rows >= ENOUGH_TO_COMPARE]
    uneven, evidence = _uneven_loss(missing, compared, answer)
    tried = imputation if imputation and not imputation.is_main else None
    can_impute = bool(tried and tried.tables and any(estimate.exists for estimate in tried.other.estimates))
    regained = _by_imputation(tried, missing, answer) if tried and can_impute else _by_dropping(missing, answer)
    # A group to which a question may not apply has a card of its own.
    accounted = (
        regained.rows if can_impute else 0 if is_imputed else max((g.rows for g in missing.not_asked), default=0)
    )
    is_alarm = missing.lost - accounted > TOO_MANY * missing.eligible or regained.is_alarm or evidence < STRONG
    doubt = uneven if evidence < WEAK else ""
    if regained.moves and not regained.doubted:
        doubt = regained.reported
    elif can_impute and share > MOSTLY_LOST and not regained.doubted:
        doubt = "Most rows are incomplete, so the answer rests on why values are missing."
    is_untested = answer.plan.purpose == "effect" and not missing.tipping and missing.worst_loss >= WORTH_TIPPING
    if is_untested and (missing.worst_loss > LARGE_LOSS or missing.without_outcome > TOO_FEW * missing.eligible):
        doubt = _joined(doubt, "The answer is biased if those without an outcome fared differently.", NO_TIPPING_POINT)

    do, remedies = ["Recover what you can from the records. Report who was left out and why."], list[Remedy]()
    if can_impute:
        remedies.append(IMPUTE)
        if regained.moves or regained.doubted:
            do.append("Make imputation your main analysis: it uses all that is known of these patients.")
    elif (
        not (imputation or is_imputed or obstacle(answer.plan))
        and imputable(answer.cohort) > TOO_FEW * missing.eligible
    ):
        remedies.append(IMPUTE)  # the file is too large for it to be tried unasked
    elif tried and tried.other.failure:
        do.append(f"The gaps cannot be imputed soundly, because {tried.other.failure}.")
    if missing.costliest and _can_do_without_costliest(missing, answer):
        do.append(
            f"A trial does not need {answer.label(missing.costliest)}, and without it more patients are analysed."
        )
        remedies.append(drop(answer, [missing.costliest]))
    if is_alarm and not (can_impute and regained.is_alarm):
        do.append("Declare the loss" + (", with what the tipping-point analysis showed." if missing.tipping else "."))
    if offers := _one_visit(answer):
        do.insert(0, f"If {answer.outcome} is only recorded at one visit, keep just that visit's row for each patient.")

    counts, parts = answer.cohort.counts, answer.cohort.losses(kind="missing")
    left_out = counts.share(parts, missing.eligible, "observation")
    any_of_them = words.listing(map(answer.label, names), last="or")
    kept = "every complete observation of each patient" if answer.plan.repeated else "complete cases"
    tipped = list(tipping_points(missing.tipping, answer)) if missing.tipping else []
    tipped += [NO_TIPPING_POINT] if is_untested else []
    by_group = loss_by_group(missing.dropout, answer) if missing.dropout and (uneven or tipped) else uneven
    yield Finding(
        Level.CHECK if is_alarm else Level.NOTE,
        f"{counts.sum(*parts, noun=f'{noun} is', plural=f'{noun}s are')} left out for missing values",
        _joined(_saw(missing, names, compared, answer), by_group),
        _joined(_changes(missing, answer, regained, is_uneven=bool(uneven), by_imputation=can_impute), *tipped),
        _joined(*do),
        _joined(
            f"We left out {left_out} that lacked {any_of_them}, which we did not impute."
            if is_imputed
            else f"We analysed {kept}, leaving out {left_out}.",
            by_group,
            _how_they_fared(missing, compared, answer),
            f"This analysis assumes that, given {_given(answer)}, missingness was unrelated to the outcome.",
            "We made no tipping-point analysis of the missing outcomes." if is_untested else "",
        ),
        limitation=_joined(
            f"Missing values excluded {left_out} from the main analysis.",
            by_group,
            "The results are biased if those excluded differed in outcome from similar patients who were analysed.",
            regained.reported,
        ),
        variables=tuple(names),
        refits=regained.refits,
        remedies=tuple(remedies),
        offers=offers,
        chart="gaps" if len(missing.patterns) > 2 else None,
        doubted=None if is_alarm else regained.doubted,
        doubt="" if is_alarm else doubt,
    )


def _can_do_without_costliest(missing: Missing, answer: Answer) -> bool:
    """A trial needs a covariate that moves its answer or narrows its interval, as the outcome's baseline does."""
    refits = missing.without_costliest() if answer.plan.is_trial and answer.plan.purpose == "effect" else None
    return bool(refits and answer.holds(refits[1]))


def _how_they_fared(missing: Missing, compared: list[Comparison], answer: Answer) -> str:
    """A reader must weigh the assumption that follows against this."""
    own = next((each for each in compared if each.variable == answer.plan.outcome), None)
    if own is None or abs(own.difference) < DIFFERENT or answer.plan.suppress_below:
        return ""
    return f"Those left out differed in {_gap(own, missing, answer)}."


def _given(answer: Answer) -> str:
    """A mixed model also learns from the patient's other outcomes."""
    plan = answer.plan
    learns = plan.correlation == "random_intercept" and plan.cluster == plan.patient
    return "the model's variables" + (" and the outcomes that were observed" if learns else "")


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _saw(missing: Missing, names: list[str], compared: list[Comparison], answer: Answer) -> str:
    causes = words.listing(f"{answer.label(name)} ({missing.gaps[name]:,})" for name in names)
    saw = (
        f"{missing.lost:,} of {missing.eligible:,} eligible {noun_of(answer.plan)}s "
        f"({words.percent(missing.lost / missing.eligible)}) {'lacks' if missing.lost == 1 else 'lack'} "
        f"a value: {causes}."
    )
    widest = max(compared, key=lambda comparison: abs(comparison.difference), default=None)
    if widest and abs(widest.difference) >= DIFFERENT:
        saw += f" Those left out differ most in {_gap(widest, missing, answer)}."
    return saw


def _gap(comparison: Comparison, missing: Missing, answer: Answer) -> str:
    what, included, excluded = describe(answer.cohort, comparison)
    if comparison.level is None:
        what, excluded = answer.label(comparison.variable), f"mean {excluded}"
    known = f" in the {comparison.excluded_rows:,} with a value" if comparison.excluded_rows < missing.lost else ""
    return f"{words.lower(what)} ({excluded}{known}, against {included} in those kept)"


def _one_visit(answer: Answer) -> tuple[Offer, ...]:
    """Where each patient has the outcome once, and most rows without it are those patients' other visits."""
    cohort, patient = answer.cohort, answer.plan.patient
    if not patient:
        return ()
    ids, has_outcome = cohort.table.frame[patient], cohort.table.frame[answer.plan.outcome].notna()
    recorded, others = ids[cohort.eligible & has_outcome], ids[cohort.eligible & ~has_outcome]
    is_once = recorded.is_unique and 2 * others.isin(recorded.dropna()).sum() > max(len(others), len(recorded))
    return (Offer("one_row_each", {"patient": patient, "keep": "visit"}),) if is_once else ()


def _uneven_loss(missing: Missing, compared: list[Comparison], answer: Answer) -> tuple[str, float]:
    """A sentence if outcomes are missing more on one side of the exposure, and a p-value if the gap is large too."""
    if dropout := missing.dropout:
        most, least = dropout.most, dropout.least
        is_one_sided = most.share >= UNEVEN * least.share or most.share - least.share > TOO_FEW
        if not (is_one_sided and (dropout.p < WEAK or most.share > TOO_FEW)):
            return "", 1
        return loss_by_group(dropout, answer), dropout.p if most.share - least.share > ARM_GAP else 1
    if missing.without_outcome > TOO_FEW * missing.eligible:
        for each in compared:
            needed = max(LOPSIDED, LOPSIDED_ERRORS / each.excluded_rows**0.5)
            if each.variable in answer.plan.exposures and abs(each.difference) >= needed:
                return f"Outcomes were missing far more often at one end of {answer.label(each.variable)}.", 0
    return "", 1


def _by_imputation(imputation: Imputation, missing: Missing, answer: Answer) -> Regained:
    refit, are_many = imputation.other, imputation.incomplete > TOO_MANY * missing.eligible
    p = min(map(imputation.chance, answer.shifted(refit)), default=1)
    corrected = p * len(refit.estimates)
    return Regained(
        imputation.incomplete,
        p < WEAK,
        corrected < STRONG,
        answer.change(refit),
        f"With multiple imputation, {answer.reported(refit)}.",
        (refit,),
        refit if p < WEAK or (are_many and answer.shifts(refit)) else None,
    )


def _by_dropping(missing: Missing, answer: Answer) -> Regained:
    if not (missing.costliest and (refits := missing.without_costliest())):
        return Regained()
    wider, narrow = refits
    if wider.failure or narrow.failure:
        return Regained(refits=refits)
    of_added_rows = replace(wider, planned=narrow.estimates)
    which = answer.most_moved(of_added_rows)
    moves = answer.shifts_beyond_chance(of_added_rows, (narrow.rows_used, wider.rows_used))
    more = answer.cohort.counts.sum(narrow.rows_used, wider.rows_used - narrow.rows_used)
    said = (
        f"In a model without {answer.label(missing.costliest)}, {answer.subject(which)} was "
        f"{answer.value(narrow.estimates[which])} in the {narrow.rows_used:,} complete cases and "
        f"{answer.value(wider.estimates[which])} in {more} observations."
    )
    if moves:  # the forest plot must judge it as the card does
        refits = (of_added_rows, narrow)
    is_alarm = moves and missing.lost > TOO_FEW * missing.eligible
    return Regained(wider.rows_used - narrow.rows_used, moves, is_alarm, said, said, refits)


def _changes(missing: Missing, answer: Answer, regained: Regained, *, is_uneven: bool, by_imputation: bool) -> str:
    unrecoverable = missing.lost - regained.rows
    # Where events are rare, a few rows can hide a large share of them.
    are_few = unrecoverable <= min(TOO_FEW * missing.eligible, answer.fit.design.outcome.effective_size[0] / 4)
    fared_differently = not by_imputation and any(
        c.variable == answer.plan.outcome and c.excluded_rows >= ENOUGH_TO_COMPARE and abs(c.difference) >= DIFFERENT
        for c in missing.comparisons
    )
    if regained.moves:
        reply = "Yes." if regained.is_alarm else "It could, but that may be chance."
    elif is_uneven:
        reply = "It may. Lost outcomes can bias a comparison, even if they are few, when one side has lost more."
    elif not are_few or (unrecoverable and fared_differently):
        reply = f"It may, {'since' if fared_differently else 'if'} those left out fared differently."
    elif by_imputation:
        reply = "It moves, but no further than chance would take it." if answer.shifts(regained.refits[0]) else "No."
    elif missing.lost > TOO_MANY * missing.eligible:
        reply = "Not in the one refit that we can make, but with so many rows lost that is little comfort."
    else:
        reply = "Not as far as we can see." if regained.says else "Unlikely, with so few rows lost."
    if missing.without_outcome and missing.without_outcome == unrecoverable:
        rest = f"Imputation cannot bring back the {words.count(unrecoverable, 'row')} without an outcome."
    elif regained.says and unrecoverable:
        rest = f"That leaves out {words.count(unrecoverable, 'row')} still."
    else:
        rest = ""
    return _joined(reply, regained.says, rest)
