"""Follow-up that one row for each patient, from time zero, does not describe.

Start-and-stop rows count the same time at risk again and again. Patients who join late were not at risk before, and
nobody is at risk after their event. An exposure that starts during follow-up gives the exposed a wait that they cannot
have died in. Each is found from the other columns of the file, and from the user's answers. The remedy is the model
that allows for it, and that model is also the refit that grades it.

Sources:
- Suissa S (2007). Immortal time bias in observational studies of drug effects. Pharmacoepidemiology and Drug Safety
  16:241-249. Immortal time makes an ineffective drug look protective.
- R's vignette survival::timedep (Therneau, Crowson and Atkinson). Intervals with a start and a stop.
"""

from collections.abc import Iterator
from dataclasses import replace

from modelreview.advice import Answer, Finding, Level, Remedy
from modelreview.advice.denials import denials_of
from modelreview.advice.remedies import compared
from modelreview.advice.signs import card, each_row_a_patient
from modelreview.advice.time_at_risk import remedies_for
from modelreview.checks.changing_exposure import ChangingExposure
from modelreview.model.analysis import Refit
from modelreview.model.outcome import Count, Survival
from modelreview.model.variations import Replanned
from modelreview.structure import Structure
from modelreview.structure.earlier_event import EarlierEvent
from modelreview.structure.follow_up import IMMORTAL_TIME, LateEntry, StartAndStop, WaitForExposure

TOPIC = "design"
TITLE = "The layout of follow-up"

AS_PATIENTS = "Intervals of follow-up were analysed as if each were a patient followed from time zero."
AS_EXPOSED = "Time before the exposure began was counted as exposed, which causes immortal time bias."
NO_START = "It may. Until we know when each began, we cannot say by how much."
NAME_THE_INTERVALS = (
    "In the study step, say which column holds the start of each interval, adding one to the file if need be. Or keep "
    "one row for each patient, with the values at entry."
)


def advise(structure: Structure, changing: ChangingExposure | None, answer: Answer) -> Iterator[Finding]:
    plan, outcome = answer.plan, answer.fit.design.outcome
    yield from (_intervals(sign, answer) for sign in structure.of(StartAndStop))
    if plan.row_is == "interval" and not (plan.entry or structure.of(StartAndStop)):
        is_timed = isinstance(outcome, Survival)
        yield Finding(
            Level.FIX if is_timed else Level.CHECK,
            "Intervals of follow-up need their own model",
            "You said that each row is an interval of a patient's follow-up. This model knows nothing of when each "
            "interval starts.",
            NO_START,
            NAME_THE_INTERVALS if is_timed else f"In step 2, choose when each interval stops. {NAME_THE_INTERVALS}",
            limitation=AS_PATIENTS,
            subject="intervals",
        )
    yield from (_late_entry(sign, answer) for sign in structure.of(LateEntry))
    yield from (_earlier_event(sign, answer) for sign in structure.of(EarlierEvent))
    yield from filter(None, (_wait(sign, answer) for sign in structure.of(WaitForExposure)))
    is_followed = changing or (plan.entry and plan.row_is == "interval" and not plan.patient)
    is_explained = any(isinstance(sign, WaitForExposure | StartAndStop) for sign in structure.signs)
    is_open = plan.exposure_varies and not (is_followed or is_explained)
    if is_open and isinstance(outcome, Count) and plan.time and _may_be_divided(answer):
        yield _time_by_exposure(answer)
    elif is_open:
        yield Finding(
            Level.FIX,
            "The exposure starts during follow-up",
            f"Patients had to stay free of the event long enough to become exposed. {IMMORTAL_TIME}",
            NO_START,
            _name_the_start(answer),
            limitation=AS_EXPOSED,
            variables=plan.exposures,
            symptoms={"hazards": plan.exposures[:1]},
        )


def _may_be_divided(answer: Answer) -> bool:
    """Whether a patient's time can lie under more than one exposure."""
    plan, cohort = answer.plan, answer.cohort
    if plan.row_is == "group" or not (plan.patient and plan.exposures):
        return plan.row_is == "group" or bool(plan.repeated)
    return bool(cohort.cells(plan.exposures[0]).groupby(cohort.cells(plan.patient), observed=True).nunique().max() > 1)


def _time_by_exposure(answer: Answer) -> Finding:
    """Rows of events and person-time can divide a patient's time between exposures. Only their maker knows."""
    return Finding(
        Level.NOTE,
        "Time must be counted under the exposure of the moment",
        "You said that the exposure can change. These rows allow for that if each patient's time was divided at the "
        "change. If all of it went to the group in which the patient ended, the event looks rarer there than it is "
        "(immortal time bias).",
        "The rows cannot show how they were made.",
        "Check that the time before each change was counted under the earlier exposure. If not, tabulate it again.",
        "Events and person-time were classified by the exposure at the time [confirm this].",
        doubt="We assumed that time was counted under the exposure of the moment. Check how the rows were made.",
        variables=answer.plan.exposures,
    )


def _name_the_start(answer: Answer) -> str:
    if answer.plan.purpose == "prediction":
        return "Predict only from what is known when follow-up begins."
    name = "In the study step, say which column holds the time at which the exposure began."
    if isinstance(outcome := answer.fit.design.outcome, Survival):
        return name
    if outcome.time is None:
        return f"Choose a follow-up time in step 2. {name}"
    return (
        "Give each patient one row for the time before the exposure began and one for the time after, each with its "
        "own events. Then say in the study step that patients have several rows."
    )


def _refit(remedies: tuple[Remedy, ...], answer: Answer, label: str) -> Refit | None:
    """The analysis as the remedy would leave it, if that is for the same answer."""
    if not remedies or remedies[0].fields.keys() & {"measure", "family", "missing", "adjustment"}:
        return None
    fields, made = remedies[0].fields, remedies[0].makes
    if made:
        fields = fields | {"decisions": answer.plan.settled().deciding(made).decisions}
    return answer.analysis.under(Replanned(fields), label=label)


def _graded(finding: Finding, refit: Refit | None, answer: Answer, how: str, *, at_least: Level) -> Finding:
    """The right model is the refit. `at_least` is the level where it gives the same answer."""
    if refit is None:
        return finding
    instead = compared(answer, refit, how)
    return replace(
        finding,
        level=at_least if answer.holds(refit) else finding.level,
        changes=answer.says(refit),
        paper=instead.strip() or finding.paper,
        limitation=finding.limitation + instead,
        refits=(refit,),
    )


def _intervals(sign: StartAndStop, answer: Answer) -> Finding:
    """Never harmless: every count of patients, and every curve, would be wrong."""
    remedies = remedies_for(sign, answer.cohort)
    finding = card(
        sign,
        answer,
        Level.FIX,
        despite=each_row_a_patient(answer),
        changes="It may." if remedies else NO_START,
        do="Count each row as at risk only from its own start." if remedies else NAME_THE_INTERVALS,
        limitation=AS_PATIENTS,
        remedies=remedies,
        symptoms={"hazards": ()},
    )
    refit = _refit(remedies, answer, "Counting each interval from its own start")
    return _graded(finding, refit, answer, "With each interval at risk from its own start", at_least=Level.FIX)


def _late_entry(sign: LateEntry, answer: Answer) -> Finding:
    """Where it is evident, the curves and risks are wrong even if the ratio holds."""
    remedies, label = remedies_for(sign, answer.cohort), answer.label(sign.column)
    unseen = "although no event could be observed in it" if sign.is_evident else "which is wrong if that marks entry"
    finding = card(
        sign,
        answer,
        Level.FIX if sign.is_evident else Level.CHECK,
        changes="It may, if that is when they joined.",
        do=f"If {label} is when patients came under observation, count them as at risk only from then."
        + ("" if remedies else " Name it in the study step. The data check then shows any row that does not fit."),
        limitation=f"Time before {label} was counted as time at risk, {unseen}.",
        remedies=(*remedies, *denials_of(sign, answer.cohort)),
        symptoms={"hazards": ()} if sign.is_evident else {},
    )
    refit = _refit(remedies, answer, f"Counting time at risk only from {label}")
    least = Level.CHECK if sign.is_evident else Level.NOTE
    return _graded(finding, refit, answer, f"With time at risk counted only from {label}", at_least=least)


def _earlier_event(sign: EarlierEvent, answer: Answer) -> Finding:
    """The rates, curves and risks are wrong even if the ratio holds."""
    remedies, (label, time) = remedies_for(sign, answer.cohort), map(answer.label, sign.variables)
    finding = card(
        sign,
        answer,
        Level.CHECK,
        changes="It may, if that is when it happened.",
        do=f"If {label} is when the event happened, end follow-up there. If not, say so, and this closes.",
        limitation=f"Events were dated by {time}, although {label} suggests that they came earlier.",
        remedies=(*remedies, *denials_of(sign, answer.cohort)),
        symptoms={"hazards": ()},
    )
    refit = _refit(remedies, answer, f"Ending follow-up at {label}")
    graded = _graded(finding, refit, answer, f"With follow-up ending at {label}", at_least=Level.CHECK)
    if refit and answer.holds(refit):
        return replace(graded, changes=f"The rates, curves and risks would change. {answer.change(refit)}")
    return graded


def _wait(sign: WaitForExposure, answer: Answer) -> Finding | None:
    """One that may be a dose is raised only where it would change the answer."""
    is_denied = answer.plan.exposure_varies is False and not sign.may_be_a_dose
    despite = "the exposure could not start after follow-up began" if is_denied else ""
    is_certain = sign.wait and not sign.may_be_a_dose and isinstance(answer.fit.design.outcome, Survival)
    remedies, (began, label) = remedies_for(sign, answer.cohort), map(answer.label, sign.variables)
    if_a_time = f"If {began} is when {label} began, the time before it was counted as exposed (immortal time bias)."
    finding = card(
        sign,
        answer,
        Level.FIX if is_certain else Level.CHECK,
        despite=despite,
        changes="It may." if remedies else NO_START,
        do=f"Count each patient as unexposed until {label} began." if remedies else _name_the_start(answer),
        limitation=if_a_time if sign.may_be_a_dose else AS_EXPOSED,
        remedies=(*remedies, *denials_of(sign, answer.cohort)),
        symptoms={"hazards": (sign.exposure,)},  # the waits come early, and so the bias fades with time
    )
    refit = _refit(remedies, answer, f"Counting {label} only from {began}")
    graded = _graded(finding, refit, answer, f"With {label} as a time-varying exposure", at_least=Level.NOTE)
    if graded.level.is_alarm:
        return graded
    if sign.may_be_a_dose and not answer.plan.exposure_varies:
        return None
    return replace(graded, doubt="The wait for it was counted as exposed time.")
