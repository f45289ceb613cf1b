"""The sensitivity analyses as a journal prints them: every one, with no judgement beside it."""

from collections import Counter
from collections.abc import Iterator

from modelreview import words
from modelreview.advice import STRONG, Finding
from modelreview.advice.finding import IN_METHODS
from modelreview.model.analysis import Refit
from modelreview.model.variations import Variation
from modelreview.report.answer import scale
from modelreview.report.blocks import INDENT, Figure, Grid
from modelreview.report.charts import Entry, Spec
from modelreview.report.paper.disclosure import withheld_estimates
from modelreview.report.paper.prose import effect_heading, effect_name
from modelreview.report.view import View, analysed
from modelreview.reviewing import Review
from modelreview.small_counts import WITHHELD, WITHHELD_NOTE

MAIN = "Main analysis"
RELATED = "Related estimates, which answer a different question"
FEWEST_DRAWN, MOST_DRAWN = 3, 30  # lines of the forest plot; otherwise the table says it all
MOST_OF_A_KIND = 2  # sentences in the results from one rule
HELD_OUT = "Each patient was predicted by the model fitted to the others."


def analyses(review: Review) -> list[Refit]:
    """Those that ask the planned question again. An estimate for one period does not."""
    return [refit for refit in review.stress_tests if not refit.is_of_a_part]


def _name(refit: Refit) -> str:
    return refit.public_label or refit.label


def sensitivity_table(review: Review) -> Grid | None:
    answer, contrasts, refits = review.answer, review.fit.contrasts, analyses(review)
    related = [refit for refit in review.stress_tests if refit.is_of_a_part and not refit.failure]
    withheld = withheld_estimates(review)
    if not (refits or related) or len(withheld) == len(answer.estimates):
        return None
    rows, indent = list[tuple[str, ...]](), INDENT if len(contrasts) > 1 else ""
    for which, planned in enumerate(answer.estimates):
        if which in withheld:
            continue
        if indent:
            rows.append((words.capital(contrasts[which].phrase), "", ""))
        rows.append((indent + MAIN, f"{review.fit.design.observations:,}", scale.cell(answer, planned, unit=False)))
        for refit in (refit for refit in refits if not refit.failure):
            value = scale.cell(answer, refit.estimates[which], unit=False)
            if not contrasts and refit.rows_used < review.fit.design.observations:
                value += f" (main model, in the same observations: {answer.value(refit.planned[which])})"
            rows.append((indent + _name(refit), analysed(review, refit.rows_used), value))
        if others := [refit for refit in related if refit.estimates[which].exists]:
            rows.append((indent + RELATED, "", ""))
            rows += [
                (INDENT + _name(r), analysed(review, r.rows_used), scale.cell(answer, r.estimates[which], unit=False))
                for r in others
            ]
    notes = [f"{_name(refit)} could not be done, because {refit.failure}." for refit in refits if refit.failure]
    notes += [f"The {effect_name(answer)} is for {contrasts[0].phrase}."] if len(contrasts) == 1 else []
    notes.append("CI, confidence interval." if contrasts else f"{HELD_OUT} {review.fit.design.outcome.explained_note}")
    if any(row[1] == WITHHELD for row in rows):
        notes.append(WITHHELD_NOTE)
    headers = ("Analysis", "n", effect_heading(answer) if contrasts else scale.effect_title(answer))
    return Grid("Sensitivity analyses", headers, tuple(rows), " ".join(notes), "sensitivity")


def sensitivity_figure(review: Review) -> Figure | None:
    answer, contrasts = review.answer, review.fit.contrasts
    refits = [refit for refit in analyses(review) if not refit.failure]
    if len(refits) < FEWEST_DRAWN - 1 or not 0 < len(contrasts) * (len(refits) + 1) <= MOST_DRAWN:
        return None
    if withheld_estimates(review):
        return None

    def spec() -> Spec:
        entries = []
        for which, contrast in enumerate(contrasts):
            entries += [Entry(words.capital(contrast.phrase), style="heading")] if len(contrasts) > 1 else []
            entries.append(scale.entry(answer, MAIN, answer.estimates[which], "main"))
            entries += [scale.entry(answer, _name(refit), refit.estimates[which]) for refit in refits]
        return scale.plot(answer, entries)

    legend = (
        "Bars are 95% confidence intervals. The dashed line is the main estimate, and the solid line no difference."
    )
    return Figure("forest", "The main analysis and the sensitivity analyses", spec, legend, "")


def robustness(view: View) -> Iterator[str]:
    review, answer = view.review, view.answer
    done = [refit for refit in analyses(review) if not refit.failure]
    values = [refit.estimates[0] for refit in done if refit.estimates[0].exists]
    tests = "one sensitivity analysis" if len(done) == 1 else f"{words.spelt(len(done))} sensitivity analyses"
    has_one = len(review.fit.contrasts) == 1 and answer.estimates[0].exists and not withheld_estimates(review)
    if values and len(values) == len(done) and has_one:
        lowest, highest = answer.extremes(values)
        low, high = answer.value(lowest), answer.value(highest)
        span = words.span(answer.numbers(lowest)[0] if answer.unit and low != high else low, high)
        yield f"In {tests}, the {effect_name(answer)} {span}{view.see('sensitivity', 'forest')}."
    elif done and "sensitivity" in view.cited:
        yield f"We ran {tests}{view.see('sensitivity', 'forest')}."
    elif "sensitivity" in view.cited:
        yield f"{view.cited['sensitivity']} gives related estimates."
    said, quoted = Counter[str](), set[tuple[Variation, ...]]()
    for card in review.cards:
        # A fault in the data is mended, not reported: its sentence would describe something that was not done.
        if card.level.is_alarm and (card.topic == "data" or not card.paper):
            yield f"[Still open: {card.title}.]"
        elif card.topic not in IN_METHODS and not card.declared and _adds_to_the_table(card, view):
            said[card.rule] += 1
            own = {refit.variations for refit in card.refits}
            if (said[card.rule] <= MOST_OF_A_KIND and not own <= quoted) or card.level.is_alarm or not own:
                quoted |= own if len(own) == 1 else set()
                yield card.paper
    if "planned" in view.cited and (first := review.first_planned):
        text = "Without the decisions that were made after the results were seen, "
        if (outcome := scale.event_name(first.answer)) != scale.event_name(answer):
            text += f"the outcome was {outcome}, and "
        if len(estimates := first.answer.estimates) == 1:
            yield f"{text}{first.answer.subject()} was {first.answer.full(estimates[0], view.cited['planned'])}."
        else:
            yield f"{text}the estimates were those in {view.cited['planned']}."


def _adds_to_the_table(card: Finding, view: View) -> bool:
    """A refit that changes nothing, for a doubt about a covariate, needs no sentence of its own."""
    if not card.refits or card.level.is_alarm or card.doubted or card.resolved:
        return True
    is_of_the_outcome = view.plan.outcome in card.variables and card.p < STRONG
    if is_of_the_outcome or view.answer.exposures & set(card.variables):
        return True
    return any(not refit.failure and view.answer.matters(refit) for refit in card.refits)
