"""Step 2: what rules the event out, and whether the answer is to be a risk."""

from contextlib import suppress

from modelreview import words
from modelreview.cohort import recognises
from modelreview.decisions import Value
from modelreview.errors import ReviewError
from modelreview.model.design import Design, build_design
from modelreview.model.estimator import Estimator
from modelreview.model.horizons import usual_horizon
from modelreview.model.incidence import follows_each_patient_in_one_row
from modelreview.model.outcome import Survival
from modelreview.plan import Measure
from modelreview.ui import text, widgets
from modelreview.ui.forms import levels, outcome
from modelreview.ui.work import Work

QUESTIONS = {
    "cox": "Does it act on the event itself, among those who can still have it?",
    "fine_gray": "Does it go with more or fewer patients ever having the event?",
}
QUESTIONS_SUIT = ["For causes and mechanisms: a cause-specific hazard ratio", "For prognosis: a Fine-Gray ratio"]
MEASURES: dict[Measure, tuple[str, str]] = {
    "risk_difference": ("A difference in {}", "Such as 8 fewer patients in every 100"),
    "risk_ratio": ("A ratio of {}s", "Such as half as many"),
    "rmst_difference": ("Time gained or lost", "Such as 2 more months free of the event (restricted mean survival)"),
}


def ask_competing(work: Work) -> None:
    """Only where follow-up ends in more than two ways."""
    cohort = work.analysis.cohort
    plan, column = cohort.plan, cohort.table.column(cohort.plan.outcome)
    if plan.event is None or not plan.time or plan.purpose == "prediction":
        return
    ends = levels.options(work, plan.outcome)
    others = {level: name for level, name in ends.items() if not recognises(column, level, plan.event)}
    if not plan.competing and (len(others) < 2 or not outcome.suits(work, competing=tuple(others)[:1])):
        return

    def store(chosen: tuple[Value, ...]) -> None:
        work.answer(competing=tuple(each for level in chosen for each in cohort.as_recorded(plan.outcome, level)))

    stated = tuple(level for level in others if any(recognises(column, level, value) for value in plan.competing))
    widgets.Field("competing", stated, store).select_many(
        "Does any other value rule the event out, as death from another cause does?",
        others,
        placeholder="None: the event could still have come later",
        help=text.explain("competing risk", "cumulative incidence"),
    )
    if plan.competing and not plan.measure and outcome.suits(work, family="fine_gray"):
        about = words.listing(cohort.table.column(name).phrase for name in plan.exposures) or "each variable"
        widgets.Field("competing_question", plan.family, lambda family: work.answer(family=family)).choose(
            f"What do you want to know about {about}? You will see both answers, and this one leads.",
            QUESTIONS,
            captions=QUESTIONS_SUIT,
        )


def invite(work: Work) -> None:
    model, plan = outcome.family(work), work.analysis.cohort.plan
    if model and not plan.picked_by_outcome and (_measures(work, model) or "horizon" in model.options):
        title = (
            "Risks, and the time at which to give them" if plan.time else "Give the answer as a risk or a prevalence"
        )
        widgets.folded(title, "measure", lambda: _ask(work, model), expanded=bool(plan.measure or plan.horizon))


def ask_prevalence(work: Work) -> None:
    """Of an outcome that is yes or no. It changes only words."""
    if work.analysis.cohort.plan.can_give_prevalence:
        widgets.planned(work, "prevalence").switch(
            "The outcome was already present when people were seen, so call it a prevalence",
            help=text.explain("prevalence"),
        )


def _design(work: Work, model: Estimator) -> Design | None:
    with suppress(ReviewError):  # the step says why
        return work.analysis.once("design", lambda: build_design(work.analysis.cohort, model))
    return None


def _measures(work: Work, model: Estimator) -> list[Measure]:
    family = "cox" if issubclass(model.outcome_type, Survival) else model.name
    return [measure for measure in MEASURES if outcome.suits(work, measure=measure, family=family)]


def _ask(work: Work, model: Estimator) -> None:
    plan, design, measures = work.analysis.cohort.plan, _design(work, model), _measures(work, model)
    is_timed = issubclass(model.outcome_type, Survival)
    usual = usual_horizon(design) if design and is_timed else None

    def store(measure: Measure | None) -> None:
        timing = {"horizon": plan.horizon or usual, "family": "cox"} if measure and is_timed else {}
        work.answer(measure=measure, **timing)

    if is_timed and design and measures and not plan.measure:
        if not follows_each_patient_in_one_row(design):
            measures = []
        elif not all(design.variables[name].groups for name in plan.exposures):
            measures = []
            text.say("For a risk to be the answer itself, the exposure must be groups and not an amount.", "quiet")
    ask_prevalence(work)
    if measures:
        ratio = "As the model gives it"
        widgets.Field("measure", plan.measure, store).choose(
            "How should the answer be given?",
            {None: ratio} | {measure: MEASURES[measure][0].format(plan.risk_name) for measure in measures},
            captions=[f"The {model.effect.name}", *(MEASURES[measure][1] for measure in measures)],
            help=text.explain("standardised risk", *(["restricted mean survival"] if is_timed else [])),
        )
    if is_timed:
        unit = work.analysis.cohort.naming.time_unit or "in the unit of the follow-up"

        def store_horizon(time: float | None) -> None:
            work.answer(horizon=time or (usual if plan.measure else None))

        widgets.Field("horizon", plan.horizon, store_horizon).number(
            f"At what time should risks be given ({unit})?",
            min_value=0.0,
            step=1.0,
            format="%g",
            placeholder=f"We would take {words.amount(usual)}" if usual else "",
            help="Choose one that matters to patients, such as 30 days or 5 years, and that every group reaches.",
        )
        if plan.measure:
            text.say("Each group gets its own curve, so the answer holds even if the curves cross.", "quiet")
