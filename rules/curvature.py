"""A number whose relation to the outcome is not a straight line.

A clean overall plot can hide one curved variable, so each is tried with an added square and an added spline. A
curve in a covariate matters only if the answer moves when it is allowed for, by more than a chance imbalance
between the groups would move it. A curve in the exposure matters when it is large beside the straight-line effect,
because one slope then misdescribes it. A clear one of half that size keeps the verdict provisional. In a randomised
trial, any shift from a baseline covariate is chance.

A curve can pass for a few odd rows at its end, for a curve in a correlated exposure, or for an interaction. Each is
tried with the other mended, and the one that survives takes the alarm.

Sources:
- Fox J, Weisberg S (2019). An R Companion to Applied Regression, third edition. Sage, as summarised in R's help page
  car::residualPlots. An added square for each term, and Tukey's test for the whole model.
- R's help page Hmisc::rcspline.eval. The restricted cubic spline.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Earlier, Finding, Level, Remedy
from modelreview.advice.grading import FAINT
from modelreview.advice.remedies import NO_CHANGE, compared
from modelreview.checks.curvature import Bend, Curvature, Curve
from modelreview.errors import CannotCheck
from modelreview.model.analysis import Refit
from modelreview.model.variations import Curved

TOPIC = "curvature"
TITLE = "Straight lines"
SYMPTOM = True

LARGE_DEPARTURE = 0.4  # of the exposure's curve from its straight line, relative to the line's own rise and fall
PLAIN_DEPARTURE = 0.2  # a parabola's slope then differs over twofold between the halves of an even range
TOO_FEW_FOR_A_SHAPE = 2  # rows; a bend in the exposure that rests on no more is left to the rule on influence
FEW_CODES = 5  # whole numbers with no more values than this may be codes, so the remedy is categories
CLOSE = 0.2  # correlation with an exposure, from which a covariate's curve can pass for something else
ALIKE = 0.001  # a smaller share of the held-out error is not worth stating
ENOUGH_TO_SEE = 20  # rows or events; with fewer, seeing no curve says nothing
UNTRIED = "there are too few rows, clusters or different values to try a curve"

SHAPES = {
    "U": "falls and then rises again",
    "arch": "rises and then falls again",
    "turns up": "turns upward at the highest values",
    "turns down": "turns downward at the highest values",
    "rises to a plateau": "rises and then levels off",
    "falls to a plateau": "falls and then levels off",
    "rises more slowly": "rises quickly at first, and then more slowly",
    "falls more slowly": "falls quickly at first, and then more slowly",
    "rises in the middle": "rises mainly over its usual values, and little at either end",
    "falls in the middle": "falls mainly over its usual values, and little at either end",
    "waves": "changes direction more than once",
    None: "does not change steadily",
}


def advise(curvature: Curvature, answer: Answer, earlier: Earlier) -> Iterator[Finding]:
    bends = [bend for bend in curvature.bends if not math.isnan(bend.p)]
    if not bends:
        raise CannotCheck(UNTRIED)
    covariates = [bend.variable for bend in bends if bend.variable not in answer.exposures]
    refit = curvature.curved(covariates) if covariates else None
    bent = sorted((bend for bend in bends if bend.p < FAINT), key=lambda bend: bend.p)
    from_errors = _made_by_errors(bent, earlier)
    bent = [bend for bend in bent if bend not in from_errors]
    swaying = {row for f in earlier.findings if f.topic == "influence" and f.level.is_alarm for row in f.rows}
    rivals = [bend for bend in bent if bend.p < WEAK and _can_mislead(bend.variable, swaying, curvature, answer)]
    # If the answer holds with every covariate curved, one card can speak for them all.
    settled = refit is not None and not refit.failure and not answer.matters(refit)
    bystanders = [bend for bend in bent if bend.variable in covariates and settled]
    apart = [bend for bend in bent if bend not in bystanders and _may_be_shown(bend, curvature, answer)]
    cards = [_card(bend, bend in rivals, curvature, answer) for bend in apart]
    cards = [card for card in cards if card.p < WEAK or card.doubted]
    if refit and (seen := sorted((b for b in bystanders if b.p < WEAK), key=lambda bend: bend not in rivals)):
        cards.append(_with_others(_card(seen[0], seen[0] in rivals, curvature, answer), seen[1:], refit, answer))
    unbalanced = [b for b in bent if b.variable in covariates and not answer.is_balanced_by_design(b.variable)]
    # A bend that an error made moves that refit too, so it is no evidence against the others.
    if refit and not from_errors and (together := _together(unbalanced, refit, cards, answer)):
        cards = [*(card for card in cards if not set(card.variables) <= set(together.variables)), together]
    cards += [_error_card(bend, answer) for bend in from_errors if bend.p < WEAK]
    spoken_of = {name for card in cards for name in card.variables}
    yield from _quiet([bend for bend in bends if bend.variable not in spoken_of], refit, curvature, answer)
    yield from cards


def suspects(curvature: Curvature) -> Iterator[str]:
    if all(math.isnan(bend.p) for bend in curvature.bends):
        raise CannotCheck(UNTRIED)
    return (bend.variable for bend in curvature.bends if bend.p < WEAK)


def _made_by_errors(bent: list[Bend], earlier: Earlier) -> list[Bend]:
    """Such a bend has no shape worth describing, and must not share a card with a real one."""
    evidence = earlier.without_errors() if bent else None
    mended = evidence.get(Curvature) if evidence else None
    straight = {bend.variable for bend in mended.bends if bend.p >= FAINT} if mended else set()
    return [bend for bend in bent if bend.variable in straight]


def _error_card(bend: Bend, answer: Answer) -> Finding:
    return Finding(
        Level.NOTE,
        f"{answer.label(bend.variable)} seems not to follow a straight line",
        "The bend is gone once the suspect values are left out.",
        details=(_tests(bend, answer),),
        variables=(bend.variable,),
        chart=f"residuals:{bend.variable}",
        p=bend.p,
    )


def _may_be_shown(bend: Bend, curvature: Curvature, answer: Answer) -> bool:
    """A faint bend in a covariate has a card only if it leaves the answer in doubt."""
    name = bend.variable
    return bend.p < WEAK or name in answer.exposures or bool(answer.in_doubt(curvature.curved([name]), ignoring=name))


def _can_mislead(name: str, swaying: set[int], curvature: Curvature, answer: Answer) -> bool:
    if answer.is_balanced_by_design(name):
        return False
    if answer.fit.design.outcome.can_be_overdispersed:  # any curve passes for extra variation
        return True
    is_close = name in answer.exposures or curvature.closeness(name, answer.exposures) >= CLOSE
    return is_close or (bool(swaying) and curvature.has_at_an_end(name, swaying))


def _together(bends: list[Bend], refit: Refit, cards: list[Finding], answer: Answer) -> Finding | None:
    """One card for curves that change the answer only when all are allowed for."""
    if len(bends) < 2 or any(card.level.is_alarm for card in cards):
        return None
    strong = [bend for bend in bends if bend.p < STRONG]
    is_alarm = len(strong) > 1 and answer.matters(refit) and not answer.is_chance_imbalance(refit)
    if not is_alarm and (any(card.doubted for card in cards) or not answer.in_doubt(refit)):
        return None
    names = [bend.variable for bend in (strong if is_alarm else bends)]
    level, labels = Level.CHECK if is_alarm else Level.NOTE, answer.labels(names)
    return Finding(
        level,
        f"Several curves together {'change' if is_alarm else 'may change'} the answer",
        f"{labels} each {'depart' if is_alarm else 'may depart'} from a straight line, and their effects add up.",
        answer.says(refit, level),
        "Model them with splines, and report the planned model beside it.",
        _all_curved_for_paper(refit, answer),
        limitation=f"The associations of {labels} with the outcome were not linear, which may have {_harm(answer)}. "
        f"{_all_curved_for_paper(refit, answer)}",
        details=tuple(_tests(bend, answer) for bend in bends),
        variables=tuple(names),
        refits=(refit,),
        remedies=(_remedy(names, answer),),
        doubted=None if is_alarm else refit,
        resolved=Curved(frozenset(names)) if is_alarm else None,
        p=bends[0].p,
    )


def _quiet(straight: list[Bend], refit: Refit | None, curvature: Curvature, answer: Answer) -> Iterator[Finding]:
    names, refits = tuple(bend.variable for bend in straight), (refit,) if refit else ()
    details = (_tukey(curvature), *(_tests(bend, answer) for bend in straight))
    if straight and answer.fit.design.outcome.effective_size[0] < ENOUGH_TO_SEE:
        yield Finding(Level.UNCHECKED, TITLE, "The study is too small to show a moderate curve.", details=details)
    elif straight or refit:
        is_of_all = len(straight) == len(curvature.bends)
        title = TITLE if is_of_all else f"A straight line for {answer.labels(names)}"
        yield Finding(
            Level.CLEAR,
            title if straight else "All curves at once",
            f"We saw no curve in {answer.labels(names)}." if straight else "We also tried every curve at once.",
            answer.says(refit, Level.CLEAR) if refit else "",
            paper=_all_curved_for_paper(refit, answer) if refit else "",
            details=details,
            variables=names,
            refits=refits,
            chart=f"residuals:{names[0]}" if names else None,
        )


def _with_others(card: Finding, others: list[Bend], refit: Refit, answer: Answer) -> Finding:
    if not others or card.level.is_alarm:
        return card
    names = [bend.variable for bend in others]
    also = f"There are also signs of a curve in {answer.labels(names)}."
    return replace(
        card,
        title=f"{answer.labels([*card.variables, *names])} may need more flexible curves",
        saw=f"{card.saw} {also}",
        changes=answer.says(refit),
        do=f"{NO_CHANGE} Make no claim about their shapes.",
        paper=_all_curved_for_paper(refit, answer),
        details=(*card.details, *(_tests(bend, answer) for bend in others)),
        variables=(*card.variables, *names),
        remedies=(_remedy([*card.variables, *names], answer),),
        doubted=None,
        if_blamed=card.if_blamed and replace(card.if_blamed, saw=f"{card.if_blamed.saw} {also}"),
    )


def _all_curved_for_paper(refit: Refit, answer: Answer) -> str:
    return "" if refit.failure else f"With splines for the numeric covariates, {answer.reported(refit)}."


def _card(bend: Bend, is_rival: bool, curvature: Curvature, answer: Answer) -> Finding:
    name, label = bend.variable, answer.label(bend.variable)
    curve, rows = curvature.curve(name), curvature.supporting_rows(bend, WEAK) if bend.p < WEAK else ()
    refit, chosen = curve.refit, answer.plan.transforms.get(name)
    form = f"the {chosen} curve that you chose" if chosen else "a straight line"
    level, changes, doubted = _graded(bend, curve, rows, answer)
    shape = f"As {label} increases, {_what_changes(answer)} {SHAPES[curve.shape]}."
    rests = f"The evidence rests on {words.rows(rows)}, and fades without {'it' if len(rows) == 1 else 'them'}."
    as_categories = _as_categories(name, answer)
    mend = (
        f"Model {label} with a spline, which is a smooth flexible curve. Report the planned model beside it, and "
        "claim nothing outside the range that you observed."
    )
    if as_categories:
        do = mend = (
            f"{words.capital(label)} has only a few values. If they are codes for categories, treat them as categories."
        )
    elif doubted:
        do = f"Report the result with a spline for {label}, which is a smooth flexible curve, beside the planned one."
    else:
        do = f"{NO_CHANGE} Make no claim about the {'extremes' if rows else 'shape'} of {label}."
    card = Finding(
        level,
        f"{label} {'does' if bend.p < STRONG and not rows else 'may'} not follow {form}",
        " ".join(filter(None, [shape, rests if rows else "", _held_out(curve, bool(chosen))])),
        changes,
        mend if level.is_alarm else do,
        _for_paper(bend, curve, answer, is_in_doubt=bool(doubted)),
        limitation=_limitation(bend, curve, answer),
        details=(_tests(bend, answer), _tukey(curvature)),
        variables=(name,),
        rows=rows,
        refits=(refit,),
        statistics={"curve": curve},
        remedies=(as_categories or _remedy([name], answer),),
        chart=f"residuals:{name}",
        doubted=doubted,
        p=bend.p,
    )
    if refit.failure:
        return card
    alarm = replace(card, level=Level.CHECK, do=mend, doubted=None, resolved=Curved(frozenset([name])))
    if level.is_alarm:
        return replace(alarm, if_blamed=alarm)
    saw = f"{shape} {_held_out(curve, bool(chosen))}".strip()
    changes = f"Indirectly. It sets off another alarm, which allowing for the curve relieves. {answer.change(refit)}"
    return replace(card, if_blamed=replace(alarm, saw=saw, changes=changes, rows=()) if is_rival else None)


def _held_out(curve: Curve, has_curve: bool) -> str:
    if not (curve.straight_error > 0 and curve.curved_error >= 0):
        return ""
    gain = 1 - curve.curved_error / curve.straight_error
    rival = "yours" if has_curve else "the line"
    if abs(gain) < ALIKE:
        return f"For patients held out of the fit, the curve predicts about as well as {rival}."
    return (
        f"For patients held out of the fit, the curve predicts {'better' if gain > 0 else 'worse'} than {rival} "
        f"(error {words.percent(abs(gain))} {'lower' if gain > 0 else 'higher'})."
    )


def _graded(bend: Bend, curve: Curve, rows: tuple[int, ...], answer: Answer) -> tuple[Level, str, Refit | None]:
    """The level, whether it changes the answer, and the refit if that stays in doubt."""
    name, refit = bend.variable, curve.refit
    if answer.is_balanced_by_design(name) and not refit.failure:
        by_chance = "Only by chance: randomisation keeps your comparison valid, whatever the shape."
        return Level.NOTE, answer.says(refit, yes=by_chance), None
    level = answer.grade(bend.p, refit, ignoring=name)
    if refit.failure or (level.is_alarm and not answer.is_chance_imbalance(refit, ignoring=name)):
        return level, answer.says(refit, level, ignoring=name), None
    doubted = answer.in_doubt(refit, ignoring=name)
    if name in answer.exposures and curve.departure >= LARGE_DEPARTURE:
        consequence = f"your model's {answer.effect.name} misdescribes {answer.label(name)}"
        if bend.p < STRONG and not 0 < len(rows) <= TOO_FEW_FOR_A_SHAPE:
            return Level.CHECK, f"Yes. The bend is large beside the overall trend, so {consequence}.", None
        # Among many exposures, one or another always shows a faint bend.
        doubted = refit if bend.p * len(answer.exposures) < FAINT else doubted
        return Level.NOTE, f"It could, but the evidence is weak. If the bend is real, {consequence}.", doubted
    if name in answer.exposures and curve.departure >= PLAIN_DEPARTURE and bend.p < STRONG and not rows:
        average = f"The trend keeps its direction, but your {answer.effect.name} is an average of unlike slopes."
        return Level.NOTE, f"In part. {average} {answer.change(refit)}", refit
    if name in answer.exposures and not doubted:
        if bend.p * len(answer.exposures) < WEAK and answer.shifts(refit):
            differs = "The bend is small beside the overall trend, but among typical patients the slope differs."
            return Level.NOTE, f"{differs} {answer.change(refit)}", refit
        return Level.NOTE, "No. The bend is small beside the overall trend, so your model is a fair summary.", None
    return Level.NOTE, answer.says(refit, Level.NOTE, ignoring=name), doubted


def _what_changes(answer: Answer) -> str:
    return f"the risk of {answer.naming.event}" if answer.fit.design.outcome.event else answer.outcome


def _for_paper(bend: Bend, curve: Curve, answer: Answer, *, is_in_doubt: bool) -> str:
    label, evidence = answer.label(bend.variable), "evidence" if bend.p < STRONG else "weak evidence"
    found = f"There was {evidence} of a non-linear association with {label} ({words.p_value(bend.p)})."
    if curve.refit.failure:
        return found
    if bend.variable not in answer.exposures:
        return f"With a spline for {label}, {answer.reported(curve.refit)}."
    return f"{found} {curve.refit.label}, {answer.reported(curve.refit)}." if is_in_doubt else found


def _limitation(bend: Bend, curve: Curve, answer: Answer) -> str:
    label = answer.label(bend.variable)
    found = f"The association of {label} with the outcome departed from the form modelled ({words.p_value(bend.p)})"
    if bend.variable in answer.exposures:
        return f"{found}, so a single estimate does not describe it across the range of {label}."
    return f"{found}, which may have {_harm(answer)}." + compared(answer, curve.refit, f"With a curve for {label}")


def _harm(answer: Answer) -> str:
    return "left residual confounding" if answer.exposures else "made predictions less accurate"


def _as_categories(name: str, answer: Answer) -> Remedy | None:
    spread, plan, label = answer.fit.design.variables[name].spread, answer.plan, answer.label(name)
    if not (spread and spread.whole and spread.distinct <= FEW_CODES) or name in plan.transforms:
        return None
    fields = {"categorical": (*plan.categorical, name)}
    return Remedy(f"Treat {label} as categories", f"treated {label} as categories", fields)


def _remedy(names: list[str], answer: Answer) -> Remedy:
    curves = {name: answer.fit.design.variables[name].curved().transform for name in names}
    kind = "a spline" if "spline" in curves.values() else "a curve"
    labels = answer.labels(names)
    return Remedy(
        f"Model {labels} with {kind}", f"modelled {labels} with {kind}", {"transforms": answer.plan.transforms | curves}
    )


def _tests(bend: Bend, answer: Answer) -> str:
    tests = {"square": bend.square, "spline": bend.spline}
    results = [f"added {kind} {words.p_value(test.p)}" for kind, test in tests.items() if not math.isnan(test.p)]
    return f"{answer.label(bend.variable)}: {', '.join(results)}."


def _tukey(curvature: Curvature) -> str:
    result = "not possible with these data" if math.isnan(curvature.tukey.p) else words.p_value(curvature.tukey.p)
    return f"Tukey's test of the model as a whole: {result}."
