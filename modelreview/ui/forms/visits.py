"""Step 3: what a study with several visits wants from them, and the model that follows from rows that repeat."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from modelreview.advice.finding import Remedy
from modelreview.advice.visits import as_baseline, at_each_visit, own_baseline
from modelreview.checks.subgroups import MOST_GROUPS
from modelreview.decisions import BaselineVisit
from modelreview.decisions.baseline import baselines_after
from modelreview.errors import ReviewError
from modelreview.estimators.clustering import suited_correlation
from modelreview.plan import Correlation
from modelreview.structure import read_structure
from modelreview.structure.visits import Visits
from modelreview.ui import draft as drafts
from modelreview.ui import text, widgets
from modelreview.ui.work import Work

BEFORE_TREATMENT = {True: "Yes, it is the baseline", False: "No, treatment had begun", None: "Not sure"}
CORRELATIONS: dict[Correlation, str] = {
    "random_intercept": "A mixed model, with a random intercept",
    "exchangeable": "GEE, with an exchangeable correlation",
    "independent": "Only in the standard errors",
}
WHY = {
    "random_intercept": "the model allows each {} a higher or lower level (a mixed model)",
    "exchangeable": "the model counts them as a group, and gives the average effect (GEE)",
    "independent": "the confidence intervals will allow for that",
}


def say_why(work: Work) -> None:
    plan = work.analysis.cohort.plan
    if plan.cluster and not plan.is_survey:
        unit = work.analysis.cohort.naming.cluster
        text.say(f"The rows of one {unit} resemble each other, so {WHY[plan.correlation].format(unit)}.", "quiet")


def ask_correlation(work: Work) -> None:
    """Among step 2's further options, for those who know which model they want."""
    cohort = work.analysis.cohort
    plan = cohort.plan
    suited = {kind: name for kind, name in CORRELATIONS.items() if suited_correlation(cohort, plan, kind) == kind}
    if len(suited) > 1:
        field = widgets.Field("correlation", plan.correlation, lambda kind: work.answer(correlation=kind))
        field.select("How to allow for the clusters", suited, help=text.explain("mixed model", "GEE"))


def ask(work: Work) -> None:
    cohort = work.analysis.cohort
    visits = read_structure(cohort).visits if cohort.plan.patient else None
    made = _baseline(work)
    if made or (visits and visits.first_row):
        _ask_baseline(work, visits, made)
    if visits and cohort.plan.cluster and visits.count <= MOST_GROUPS:
        _ask_which_effect(work, visits)


def _baseline(work: Work) -> BaselineVisit | None:
    return next((d for d in work.decisions if isinstance(d, BaselineVisit) and d.is_applied), None)


def _take_baseline(work: Work, visits: Visits) -> None:
    remedy = as_baseline(work.analysis.cohort, visits)
    work.redecide((*work.decisions, *filter(None, [remedy.makes])))
    _adjust(work, remedy)


def _adjust(work: Work, remedy: Remedy) -> None:
    """Neither a baseline nor a visit's number is measured later, so that answer stands."""
    work.answer(**remedy.fields, measured_later=work.draft["measured_later"])


@contextmanager
def moving_baseline(work: Work, outcome: str | None) -> Iterator[None]:
    """Around a change of outcome: the baseline becomes that of the new outcome."""
    made, plan, before = _baseline(work), work.stated, work.draft["outcome"]
    if not (made and plan) or outcome in (made.name, before):
        yield
        if not made and (kept := baselines_after(work.decisions)):
            work.answer(covariates=drafts.with_baseline(work.draft, kept, before)["covariates"])
        return
    if work.seen or work.primary or plan.secondary or len(plan.baselines) > 1 or plan.baselines_of(outcome):
        asked = plan.model_copy(update={"covariates": work.draft["covariates"]})
        yield
        work.answer(covariates=asked.covariates_for(outcome))
        _add_own_baseline(work)
        return
    work.redecide([decision for decision in work.decisions if decision != made])
    work.answer(first_visit_is_baseline=None)
    yield
    with suppress(ReviewError):  # step 3 then asks again
        visits = None if work.unfinished else read_structure(work.analysis.cohort).visits
        if visits and visits.first_row:
            _take_baseline(work, visits)
            work.answer(first_visit_is_baseline=True)


def _add_own_baseline(work: Work) -> None:
    """Beside the first, which a result or another analysis rests on. After this analysis's result, a card offers it."""
    if work.unfinished or not work.plan or (work.seen and not work.is_being_set_up):
        return
    with suppress(ReviewError):  # step 2 says why
        if (remedy := own_baseline(work.analysis.cohort)) and remedy.makes:
            work.decide(work.plan.deciding(remedy.makes))
            _adjust(work, remedy)


def _ask_baseline(work: Work, visits: Visits | None, made: BaselineVisit | None) -> None:
    cohort = work.analysis.cohort

    def store(is_baseline: bool | None) -> None:
        # Once results are seen, an answer about the study never changes the model by itself. A card then offers to.
        if made and not work.seen:
            work.redecide([decision for decision in work.decisions if not isinstance(decision, BaselineVisit)])
        elif is_baseline and visits and not work.seen:
            _take_baseline(work, visits)
        work.answer(first_visit_is_baseline=is_baseline)

    if made:
        column, first = cohort.table.column(made.visit), made.value
    else:
        assert visits
        column, first = cohort.table.column(visits.column), cohort.table.frame.at[visits.first_row, visits.column]
    widgets.Field("first_visit_is_baseline", True if made else work.draft["first_visit_is_baseline"], store).choose(
        f"Was the first visit ({column.phrase}: {column.level_name(first)}) before treatment began?",
        BEFORE_TREATMENT,
        horizontal=True,
        disabled=bool(made and work.seen),
    )
    if made and work.seen:
        text.say("You have seen the results. To change this, undo the baseline among your decisions.", "quiet")
    if cohort.plan.baselines.get(cohort.plan.outcome) in cohort.plan.covariates:
        outcome = cohort.table.column(cohort.plan.outcome).phrase
        text.say(
            f"Treatment cannot act on a baseline, so the model adjusts for each patient's first {outcome}.", "quiet"
        )


def _ask_which_effect(work: Work, visits: Visits) -> None:
    cohort = work.analysis.cohort
    plan, label = cohort.plan, cohort.table.column(visits.column).phrase
    others = tuple(pair for pair in plan.interactions if set(pair) != {plan.exposures[0], visits.column})

    def store(each: bool) -> None:
        if each:
            _adjust(work, at_each_visit(cohort, visits))
        else:
            work.answer(interactions=others)

    widgets.Field("each_visit", others != plan.interactions, store).choose(
        "Which answer do you want?",
        {False: "One effect, averaged over a patient's rows", True: f"The effect for each {label}"},
        horizontal=True,
    )
