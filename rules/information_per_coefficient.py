"""Too many coefficients for the number of rows or events.

With few events behind each coefficient, ratios are exaggerated and intervals unreliable. For a yes/no outcome the
rarer of the two outcomes counts, and for survival and counts the events, however few rows hold them. Least squares
has no such bias and needs only about two rows for each, as does a model of patients' counts to judge their spread.
Firth's method removes most of the bias. Variables that were tried and dropped count too. Dropping a confounder is no
cure: it trades noise for bias.

Sources:
- Peduzzi P, Concato J, Kemper E, Holford TR, Feinstein AR (1996). A simulation study of the number of events per
  variable in logistic regression analysis. Journal of Clinical Epidemiology 49:1373-1379. Bias and poor intervals
  below ten events per variable.
- Vittinghoff E, McCulloch CE (2007). Relaxing the rule of ten events per variable in logistic and Cox regression.
  American Journal of Epidemiology 165:710-718. Fewer than ten is often acceptable.
- Austin PC, Steyerberg EW (2015). The number of subjects per variable required in linear regression analyses. Journal
  of Clinical Epidemiology 68:627-636. Two rows for each give sound coefficients, errors and intervals.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Answer, Finding, Level
from modelreview.advice.remedies import FIRTH, compared
from modelreview.checks.sample_size import SampleSize

TOPIC = "sample_size"
TITLE = "Rows or events for each coefficient"

TOO_FEW = 5  # events per coefficient; fewer is an alarm
BARE_MINIMUM = 2  # the same for rows, and for events under Firth's method
THIN = 10  # fewer rows or events than this is a note


def advise(size: SampleSize, answer: Answer) -> Iterator[Finding]:
    if answer.is_from_counts:  # no coefficient stands behind it
        return
    plan, rows = answer.plan, answer.fit.design.outcome.patients
    tried = max(size.coefficients, (plan.selected_by_results and plan.candidates) or 1)
    count, counted = size.count, size.counted
    if rows < BARE_MINIMUM * tried and count >= TOO_FEW * tried and not size.is_grouped:
        count, counted = rows, "row"
    each, which = count / tried, "candidate coefficient" if tried > max(size.coefficients, 1) else "coefficient"
    amount = words.count(count, counted) + (f", in {rows:,} rows," if count > rows else "")
    saw = f"The data hold {amount} for {words.count(tried, which)}: {words.number(each, 2)} for each."
    if plan.selected_by_results and not plan.candidates:
        saw += " That counts only the variables that survived the selection, so the true figure is lower."
    had = f"The model had {words.number(each, 2)} {'observation' if counted == 'row' else counted}s per {which}"
    is_unbiased = counted == "row" or (answer.fit.estimator.is_penalised and bool(answer.fit.contrasts))
    needed = BARE_MINIMUM if is_unbiased else TOO_FEW
    if each >= THIN:
        yield Finding(Level.CLEAR, TITLE, saw)
    elif each >= needed:
        yield Finding(
            Level.NOTE,
            f"The model is large for the number of {counted}s",
            saw,
            _harm_when_thin(counted, answer),
            "Name the size of the study as a limit. Drop no confounder to save a coefficient."
            if plan.purpose == "effect"
            else "Add no more variables, and name the size of the study as a limit.",
            f"{had}, which limits its precision and the power of the checks.",
        )
    else:
        yield _too_few(size, answer, counted, each, f"{saw} Below {needed}", had)
    if not answer.fit.residual_df and not plan.trials:  # a table of risks holds all that its patients' rows would
        assumed = "The confidence intervals assume that events were independent, which these data could not show."
        yield Finding(
            Level.NOTE,
            "The model has a coefficient for every row",
            "It reproduces each rate exactly, so nothing is left over to check it with.",
            "Not the rates. But the interval is too narrow if a patient can have several events, or if they cluster.",
            "Use one row for each patient if you have them. If not, state the assumption.",
            assumed,
            doubt=assumed,
        )


def _harm_when_thin(counted: str, answer: Answer) -> str:
    if not answer.fit.contrasts:
        return "It may. The model will fit its own patients better than new ones."
    if counted == "row":
        return "No. Least squares is not biased by this, and the interval allows for it. Our checks have little power."
    if answer.fit.estimator.is_penalised:
        return "Probably not, since Firth's method removes most of the bias. Our checks have little power."
    return f"Probably not. Below {THIN}, a ratio can be a little exaggerated, and our checks have little power."


def _too_few(size: SampleSize, answer: Answer, counted: str, each: float, below: str, had: str) -> Finding:
    refit = size.bias_reduced() if answer.fit.contrasts and each >= BARE_MINIMUM else None
    refit = None if refit and refit.failure else refit
    if answer.plan.purpose == "effect":
        do = (
            "A randomised trial needs few covariates: keep those that its protocol names. "
            if answer.plan.is_trial
            else "Keep the confounders: dropping one trades noise for bias. "
        ) + (
            "Use Firth's method, which is made for few events, and stress the interval over the estimate."
            if refit
            else "Collect more data, or declare this and offer the estimate as a hint only."
        )
    else:
        do = "Keep the variables that are best known from earlier studies, whatever their p-values, or add patients."
    changes = (
        "It may. So little information gives unstable estimates, and intervals that lean on unchecked assumptions."
    )
    limitation = f"{had}, so its estimates are unstable and their confidence intervals may be unreliable."
    return Finding(
        Level.CHECK,
        f"There are too few {counted}s for this model",
        f"{below}, a model follows the chance features of its own patients.",
        f"{changes} {answer.change(refit)}" if refit else changes,
        do,
        limitation,
        limitation=limitation + compared(answer, refit, "With Firth's penalised likelihood"),
        refits=(refit,) if refit else (),
        remedies=(FIRTH,) if refit else (),
        unanswerable=not refit,
    )
