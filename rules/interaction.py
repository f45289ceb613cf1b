"""An effect that differs between groups of patients.

The exposure is tried with each covariate, and the p-values are corrected for the number tried. What turns up
unplanned is a hypothesis for another data set. It is an alarm only when the evidence is very strong and the
groups differ by more than the overall effect, so that one figure describes neither. The evidence must also pass a
robust test, which a few extreme values cannot carry.

A standardised answer is also refitted with the interaction, since its average over the patients can then be wrong too.

Sources:
- Brookes ST, Whitely E, Egger M, Davey Smith G, Mulheran PA, Peters TJ (2004). Subgroup analyses in randomized
  trials: risks of subgroup-specific analyses; power and sample size for the interaction test. Journal of Clinical
  Epidemiology 57:229-236. Subgroup findings are often spurious, and a test of interaction has little power.
"""

from collections.abc import Iterator
from dataclasses import replace

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Finding, Level, Remedy
from modelreview.advice.remedies import compared
from modelreview.advice.sizes import fittable
from modelreview.checks.interaction import Interaction, Modifier
from modelreview.errors import CannotCheck
from modelreview.model.contrasts import Contrast, Estimate
from modelreview.model.variations import WithInteraction

TOPIC = "interaction"
TITLE = "The same effect in all groups"
SYMPTOM = True

VERY_STRONG = 0.001  # corrected p-value; stricter than elsewhere, because subgroup findings so often fail to repeat
LARGE_GAP = 1.0  # between the groups' effects, relative to the overall effect
MOST_RETESTED = 3  # of the pairs with the smallest p-values
MOST_QUOTED = 4  # groups; of more, only the two that differ most clearly
ENOUGH_TO_SEE = 40  # rows or events; with fewer, seeing no difference says nothing
OTHER_SHAPE = "Not between these two points. It is the shape of the curve that may differ."


def _strongest(interaction: Interaction) -> Modifier:
    if not interaction.modifiers:
        raise CannotCheck("there are too few rows or clusters to compare the effect between groups")
    leading = sorted(interaction.modifiers, key=lambda modifier: modifier.test.p)[:MOST_RETESTED]
    retested = [interaction.broadly(modifier) for modifier in leading if modifier.corrected_p < WEAK]
    return min(retested or leading, key=lambda modifier: modifier.test.p)


def suspects(interaction: Interaction) -> tuple[str, ...]:
    strongest = _strongest(interaction)
    return (strongest.exposure, strongest.covariate) if strongest.corrected_p < WEAK else ()


def advise(interaction: Interaction, answer: Answer) -> Iterator[Finding]:
    strongest = _strongest(interaction)
    exposure, covariate = answer.label(strongest.exposure), answer.label(strongest.covariate)
    details = (
        f"Strongest of {words.count(len(interaction.modifiers), 'test')}: {exposure} × {covariate}, "
        f"{words.p_value(strongest.corrected_p)} after Bonferroni correction.",
    )
    if strongest.corrected_p >= WEAK:
        if answer.fit.design.outcome.effective_size[0] < ENOUGH_TO_SEE:
            raise CannotCheck("the study is too small for a test that finds no difference to rule one out")
        tested = answer.fit.effect.name if answer.plan.measure else "effect"
        saw = f"The {tested} does not visibly differ with any covariate. Only a large difference would have shown."
        # A subgroup has its own test, which may be on another scale.
        title = f"Interactions of the {tested} with the covariates" if answer.plan.subgroups else TITLE
        yield Finding(Level.CLEAR, title, saw, details=details)
        return
    planned = [_apart_from(strongest.covariate, contrast) for contrast in answer.fit.contrasts]
    groups = [(contrast, estimate) for contrast, estimate in interaction.by_group(strongest) if estimate.exists]
    parts = [[group for group in groups if _apart_from(strongest.covariate, group[0]) == whole] for whole in planned]
    pairs = [
        (which, a, b) for which, part in enumerate(parts) for a in part for b in part if a[1].estimate < b[1].estimate
    ]
    if not pairs:
        raise CannotCheck(f"some combinations of {exposure} and {covariate} have too few rows or events")
    which, low, high = max(pairs, key=lambda pair: _clarity(pair[1][1], pair[2][1]))
    overall = answer.estimates[which]
    large = high[1].estimate - low[1].estimate >= (answer.important or LARGE_GAP * abs(overall.estimate))
    level = Level.CHECK if large and strongest.corrected_p < VERY_STRONG else Level.NOTE
    alike = parts[which]
    quoted = sorted(alike, key=lambda group: group[1].estimate) if len(alike) <= MOST_QUOTED else [low, high]
    by_group = _by_group(quoted, len(alike), strongest.covariate, answer)
    # The test is of a whole curve, of which the estimates compare a few points.
    are_apart = high[1].ci_low > low[1].estimate and low[1].ci_high < high[1].estimate
    is_of_shape = answer.fit.design.variables[strongest.exposure].is_curved and not (large or are_apart)
    pair = (strongest.exposure, strongest.covariate)
    corrected = f", corrected for {words.spelt(tests)} tests" if (tests := len(interaction.modifiers)) > 1 else ""
    test = "robust score test" if strongest.is_robust else "score test"
    scale = f" of the {answer.fit.effect.name}" if answer.plan.measure else ""
    tested = f"({test}{scale}, {words.p_value(strongest.corrected_p)}{corrected})"
    is_subgroup = strongest.covariate in answer.plan.subgroups and strongest.exposure == answer.plan.exposures[0]
    is_planned = is_subgroup and strongest.covariate in answer.plan.planned_subgroups
    lead = "In a planned subgroup analysis" if is_planned else "In an unplanned analysis"
    # A group's interval could give away a count that is to be withheld.
    each = "" if answer.plan.suppress_below or is_of_shape else f": {answer.subject(which)} was {by_group}"
    differed = "differed" if strongest.corrected_p < STRONG else "seemed to differ"
    paper = f"{lead}, the association {differed} by {covariate} {tested}{each}. This needs confirmation."
    card = Finding(
        level,
        f"The effect of {exposure} may differ with {covariate}",
        f"{words.capital(answer.subject(which))} is {by_group}.",
        OTHER_SHAPE
        if is_of_shape
        else _changes(level, large, strongest.corrected_p, which, quoted[0][1], quoted[-1][1], answer),
        "You planned this comparison, so report each group's estimate beside the overall one."
        if is_planned
        else "Unless you planned this comparison, report it as a hypothesis to be tested in other patients.",
        "" if is_subgroup and not level.is_alarm else paper,  # the subgroups report their own test
        limitation=f"{lead}, the association of {exposure} with the outcome differed by {covariate} "
        f"{tested}, so the overall {answer.effect.name} may not apply to every group of patients.",
        details=details,
        variables=pair,
        statistics={"groups": [{"comparison": contrast.comparison, "effect": effect} for contrast, effect in groups]},
        remedies=(
            Remedy(
                f"Show the effect by {covariate}",
                f"added an interaction between {exposure} and {covariate}",
                {"interactions": (*answer.plan.interactions, pair)},
            ),
        ),
        p=strongest.corrected_p,
    )
    card = _with_its_average(card, pair, answer) if answer.plan.measure else card
    yield replace(card, if_blamed=replace(card, resolved=WithInteraction(pair))) if card.level.is_alarm else card


def _with_its_average(card: Finding, pair: tuple[str, str], answer: Answer) -> Finding:
    """A standardised answer is an average over the patients, which a model without the interaction can miss."""
    label = f"Letting the effect differ with {answer.label(pair[1])}"
    refit = answer.analysis.under(WithInteraction(pair), label=label)
    if refit.failure:
        return card
    if not (answer.shifts(refit) or refit.leaves_the_interval):  # a tenth of a large difference is many points
        return replace(card, refits=(refit,))
    weights = Remedy(
        "Adjust by weights, which assume no common effect",
        "adjusted by inverse probability weighting",
        {"adjustment": "ipw"},
    )
    is_alarm = card.level.is_alarm or (card.p < STRONG and answer.shifts(refit))
    average = compared(answer, refit, "Allowing for that")
    return replace(
        card,
        level=Level.CHECK if is_alarm else Level.NOTE,
        changes=f"{'Yes' if card.p < STRONG else 'It could'}, and the average too. {answer.change(refit)}",
        do=f"Report the average that allows for it. {card.do}",
        paper=f"{card.paper}{average}".strip() if card.paper else compared(answer, refit, label).strip(),
        limitation=f"{card.limitation}{average}",
        refits=(refit,),
        remedies=(*fittable([weights], answer.cohort), *card.remedies),
        doubted=None if is_alarm else refit,
    )


def _by_group(quoted: list[tuple[Contrast, Estimate]], groups: int, covariate: str, answer: Answer) -> str:
    variable = answer.fit.design.variables[covariate]
    *lower, highest = (
        f"{answer.full(estimate)} where {variable.phrase} is "
        + answer.naming.in_sentence(covariate, variable.roughly(dict(contrast.within)[covariate]))
        for contrast, estimate in quoted
    )
    text = f"{', '.join(lower)}, and {highest}"
    if variable.is_continuous:
        return f"{text} (from a trend fitted across {variable.phrase}, and not from subgroups)"
    if answer.plan.measure and covariate in answer.plan.subgroups:
        return f"{text} (from one model for everyone, whereas the subgroups were each analysed by themselves)"
    if groups > len(quoted):
        return f"{text} (the two of {words.spelt(groups)} groups that differ most clearly)"
    return text


def _apart_from(covariate: str, contrast: Contrast) -> tuple[object, ...]:
    """What is compared, where and when. The planned model may already give the effect by something else."""
    others = {name: value for name, value in contrast.within if name != covariate}
    return contrast.variable, contrast.low, contrast.high, contrast.period_end, others


def _clarity(low: Estimate, high: Estimate) -> float:
    return (high.estimate - low.estimate) / (low.se + high.se)


def _changes(level: Level, large: bool, p: float, which: int, low: Estimate, high: Estimate, answer: Answer) -> str:
    overall, contrast = answer.estimates[which], answer.fit.contrasts[which]
    is_of_a_part = contrast.within or contrast.period_end
    figure = (
        f"figure of {answer.value(overall)} there" if is_of_a_part else f"overall figure of {answer.value(overall)}"
    )
    if level.is_alarm:
        return f"Yes. Your {figure} does not describe every group."
    if not low.estimate <= overall.estimate <= high.estimate:
        return f"It could. Your {figure} lies outside these, so do not quote it for any one group."
    if large and p < STRONG:
        return f"It could. The evidence is strong, and if the difference is real, your {figure} hides it."
    if large:
        return f"It could, but that may be chance. If the difference is real, your {figure} hides it."
    if p < VERY_STRONG:
        return f"In part. Your {figure} stands as an average, but the groups clearly differ, so give each."
    return f"No. Your {figure} lies among them, and stands as an average."
