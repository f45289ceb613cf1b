"""Too few patients to develop a prediction model, by Riley's criteria.

A fixed number of events per coefficient ignores how strong the predictors are. The criteria ask for enough rows
that the coefficients need little shrinking, R² is hardly flattered, and the average is known closely. They need an
expected R². We try a cautious one and the one seen here, adjusted for the model's size, and raise an alarm only by
the kinder. A study that meets the cautious figure, but whose predictors are too weak for its size, is provisional.
After selection by p-values they count every candidate, and cannot be met until the user says how many there were.

Sources:
- Riley RD, Snell KIE, Ensor J, Burke DL, Harrell FE, Moons KGM, Collins GS (2019). Minimum sample size for developing
  a multivariable prediction model: part I, continuous outcomes. Statistics in Medicine 38:1262-1275. The four
  criteria for a measured outcome.
- Riley RD, Snell KIE, Ensor J, Burke DL, Harrell FE, Moons KGM, Collins GS (2019). Minimum sample size for developing
  a multivariable prediction model: part II, binary and time-to-event outcomes. Statistics in Medicine 38:1276-1296.
  The three criteria for events, in place of a fixed number of them per coefficient.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Earlier, Finding, Level
from modelreview.prediction.riley import Riley

TOPIC = "sample_size"
TITLE = "Size needed for a prediction model"

FAR_SHORT = 0.75  # with less than this share of the rows that guard against overfitting, it is an alarm


def advise(riley: Riley, earlier: Earlier) -> Iterator[Finding]:
    need = riley.binding
    basis = "as strong as this one looks" if need is riley.seen else "of modest strength"
    have = f"{riley.rows:,} from {riley.patients:,} patients" if riley.patients < riley.rows else f"{riley.rows:,}"
    saw = (
        f"By Riley's criteria, a model with {words.count(riley.coefficients, 'coefficient')}, {basis}, "
        f"needs at least {need.rows:,} independent rows. You have {have}."
    )
    if riley.lacks_candidates:
        saw += " That counts only the variables that survived the selection. Every candidate counts, so it needs more."
    if riley.patients >= need.rows and riley.lacks_candidates:
        do = "Say in the study step how many candidates there were."
        yield Finding(Level.UNCHECKED, TITLE, saw, do=do, obstacle="the number of candidate predictors is not known")
        return
    if riley.patients >= need.rows:
        yield Finding(Level.CLEAR, TITLE, saw)
        return
    r2 = "R²" if need.r2 == need.strength else "Nagelkerke R²"
    paper = (
        f"Riley's criteria called for at least {need.rows:,} patients ({words.count(riley.coefficients, 'parameter')}, "
        f"{r2} {words.fixed(need.strength, 2)}{', taken from these data' if need is riley.seen else ''}); "
        f"{riley.patients:,} were available."
    )
    if riley.rows >= FAR_SHORT * riley.kinder.against_overfitting:
        overfits = riley.patients < need.against_overfitting
        yield Finding(
            Level.NOTE,
            "The study is somewhat small for a prediction model",
            saw,
            "It may. Predictions can be too extreme in new patients."
            if overfits or riley.lacks_candidates
            else "A little. There are enough rows against overfitting, but the general level and spread of the "
            "predictions are not known closely.",
            "Add no more predictors, and name the size of the study as a limit.",
            paper,
            doubt="Its predictions may be too extreme in new patients." if overfits else "",
        )
        return
    said = next((f for f in earlier.findings if f.unanswerable and f.topic == TOPIC), None)
    affordable = riley.coefficients * riley.rows // need.against_overfitting
    yield Finding(
        Level.NOTE if said else Level.CHECK,
        "The study is too small for this prediction model",
        saw,
        "Very likely. The model will follow the chance features of these patients, and another sample would give "
        "other predictions.",
        f"These rows can support about {words.count(max(affordable, 1), 'coefficient')}. Keep the predictors that "
        "are best known from earlier studies, or collect more data. A penalty helps, but cannot replace patients.",
        paper,
        limitation=f"{paper} The model is therefore likely to be overfitted, and needs validation in other patients.",
        part_of=said,
    )
