"""How strong a confounder that was not measured would have to be.

The E-value is the least risk ratio that such a confounder would need with both the exposure and the outcome, beyond
the measured covariates, to explain the estimate away. For scale, the change that the strongest measured covariate made
is put in the same terms. It is never an alarm, and never proof. A randomised comparison gets none.

Sources:
- VanderWeele TJ, Ding P (2017). Sensitivity analysis in observational research: introducing the E-value. Annals of
  Internal Medicine 167:268-274. The formula, and the conversions from other measures to a risk ratio.
- D'Agostino McGowan L, Greevy RA (2020). Contextualizing E-values for interpretable sensitivity to unmeasured
  confounding analyses. arXiv:2011.07030. The E-value of an observed covariate.
"""

from collections.abc import Iterator, Sequence

from modelreview import words
from modelreview.advice import Answer, Earlier, Finding, Level
from modelreview.checks.confounding import Confounding, EValue, clearest

TOPIC = "confounding"
TITLE = "A confounder that was not measured"

MOST_LISTED = 4  # with more comparisons, the paper gives the E-value of the clearest


def advise(confounding: Confounding, answer: Answer, earlier: Earlier) -> Iterator[Finding]:
    lead, strongest = clearest(confounding.e_values), confounding.strongest
    if all(answer.is_vacuous(each) for each in answer.estimates if each.exists):
        return
    saw = (
        f"To explain away {answer.subject(lead.which)}, a confounder that you did not measure would have to go with "
        f"both the exposure and the outcome by a risk ratio of {_number(lead.estimate)} each. That is the E-value."
    )
    if lead.limit > 1:
        saw += f" One of {_number(lead.limit)} would bring the interval to no effect."
    else:
        saw += f" {words.capital(_holding_none(lead, answer))} already allows for no effect."
    count = len(confounding.e_values)
    paper = [_listed(confounding.e_values, answer) if 1 < count <= MOST_LISTED else _reported(lead, answer)]
    paper += [f"Of the {count} comparisons, none had a larger one for its interval."] if count > MOST_LISTED else []
    changes = "The data cannot say."
    if strongest and _number(strongest.strength) != _number(1):  # a balanced covariate gives no scale
        label, strength = answer.label(strongest.variable), _number(strongest.strength)
        changes += f" For scale, your strongest measured confounder, {label}, acts like one of {strength}."
        if lead.limit > 1:
            would = "could" if strongest.strength >= lead.limit else "would not"
            changes += f" Another as strong {would} bring the interval to no effect."
        which = f" for {answer.fit.contrasts[lead.which].phrase}" if count > 1 else ""
        paper.append(f"On that scale, the strongest measured confounder{which}, {label}, had a strength of {strength}.")
    if fault := next((f for f in earlier.findings if f.level is Level.FIX and not f.declared), None):
        changes = f"Settle “{fault.title}” first. The E-value of a faulty estimate is no reassurance."
    yield Finding(
        Level.NOTE,
        "How much unmeasured confounding it would take",
        saw,
        changes,
        "Name what you could not measure, and judge whether it could be that strong. A large E-value is not proof.",
        " ".join(paper),
        details=tuple(_reported(each, answer) for each in confounding.e_values if each is not lead),
        variables=answer.plan.exposures,
    )


def _reported(each: EValue, answer: Answer) -> str:
    limit = f"{_number(each.limit)} for the confidence limit nearer to no effect"
    aside = limit if each.limit > 1 else f"1 for {_holding_none(each, answer)}, which includes no effect"
    return f"The E-value of {answer.subject(each.which)} was {_number(each.estimate)} ({aside})."


def _holding_none(each: EValue, answer: Answer) -> str:
    """With few events, the interval of a difference can exclude no effect while that of the ratio does not."""
    return "the confidence interval" + ("" if answer.estimates[each.which].covers(0) else " of the corresponding ratio")


def _listed(e_values: Sequence[EValue], answer: Answer) -> str:
    each = [
        f"{_number(e.estimate)} ({_number(e.limit) if e.limit > 1 else 1}) for {answer.fit.contrasts[e.which].phrase}"
        for e in e_values
    ]
    return (
        f"The E-values, with those of the confidence limit nearer to no effect, were {words.listing(each, len(each))}."
    )


def _number(value: float) -> str:
    return words.fixed(value, 2) if value < 10 else words.number(value)
