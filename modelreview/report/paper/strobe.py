"""The items of STROBE (2007) that concern the analysis, paraphrased."""

from collections.abc import Iterator

from modelreview.checks.risks import Risks
from modelreview.report.answer.estimates import is_adjusted
from modelreview.report.blocks import Grid
from modelreview.report.paper.checklist import (
    AUTHOR,
    COVERED,
    NOT_APPLICABLE,
    ChecklistItem,
    Status,
    baseline,
    checklist,
    either,
    estimate,
    further_analyses,
)
from modelreview.report.view import View

NOTE = (
    "Numbered as in the STROBE statement of 2007, and paraphrased. The other items concern design, measurement and "
    "interpretation, which only you can report. Submit the official checklist."
)


def strobe_grid(view: View) -> Grid:
    caption = "STROBE items on the analysis" + (" (exploratory)" if view.plan.purpose == "exploration" else "")
    return checklist(view, caption, [*_methods(view), *_results(view)], NOTE)


def has_absolute_effect(view: View) -> bool:
    return bool(view.review.evidence.get(Risks) or view.plan.measure) or not view.answer.effect.is_ratio


def _methods(view: View) -> Iterator[ChecklistItem]:
    plan = view.plan
    yield ChecklistItem(
        "10", "How the study size was arrived at", (AUTHOR, "The data cannot show this."), ["sample_size"]
    )
    coding = AUTHOR, "Methods says how each entered the model. Say why any was grouped."
    yield ChecklistItem(
        "11",
        "How quantitative variables were handled",
        coding if _has_categories(view) else (COVERED, "Methods"),
        ["curvature"],
    )
    methods = either(plan.selection, "Methods", "Say how the variables were chosen.")
    yield ChecklistItem("12a", "Statistical methods, with control of confounding", methods, ["selection", "adjustment"])
    subgroups = either(plan.interactions or plan.subgroups, "Methods", "Describe any that you examined.")
    yield ChecklistItem("12b", "Subgroups and interactions", subgroups, ["interaction"])
    yield ChecklistItem("12c", "How missing data were addressed", (COVERED, "Methods"), ["missing"])
    design = either(plan.matched or plan.is_survey, "Methods", "Describe whichever applies to your design.")
    yield ChecklistItem("12d", "Loss to follow-up, matching or sampling", design, ["independence", "design"])
    yield ChecklistItem(
        "12e", "Sensitivity analyses", either("sensitivity" in view.cited, "Methods", "Describe any that you ran.")
    )


def _results(view: View) -> Iterator[ChecklistItem]:
    plan, cited, cohort = view.plan, view.cited, view.review.cohort
    flow, table = cited["flow"], cited["estimates"]
    yield ChecklistItem(
        "13a", "Numbers at each stage", (AUTHOR, f"{flow} starts at the data set. Add those screened before.")
    )
    yield ChecklistItem(
        "13b", "Reasons for not taking part", (AUTHOR, f"{flow} gives those within the data set. Add others.")
    )
    yield ChecklistItem("13c", "A flow diagram", (COVERED, flow))
    yield ChecklistItem("14a", "Characteristics of participants", baseline(view))
    gaps = f"{flow}; {cited['patients']}" if cohort.gaps else f"Methods; {cited['patients']}"
    yield ChecklistItem("14b", "Numbers with missing data", (COVERED, gaps))
    followed = either(
        plan.time and not view.naming.denominator, "Results", "Give it if patients were followed over time."
    )
    has_controls = plan.picked_by_outcome and not plan.time and view.design.outcome.event is not None
    yield ChecklistItem("14c", "Follow-up time", (NOT_APPLICABLE, "For cohorts.") if has_controls else followed)
    counted = "Cases and controls in each exposure category" if has_controls else "Outcome events or summaries"
    is_counted = not has_controls or all(view.design.variables[name].groups for name in view.answer.exposures)
    yield ChecklistItem("15", counted, either(is_counted, table, f"Summarise the exposure in {cited['patients']}."))
    why = (
        f"{table}. Add why these covariates were chosen."
        if is_adjusted(view.review)
        else f"{table} is unadjusted. Say why."
    )
    yield ChecklistItem("16a", "Unadjusted and adjusted estimates", estimate(view, (AUTHOR, why)), is_the_estimate=True)
    boundaries = AUTHOR, "Give them for any category that was made from a measurement."
    yield ChecklistItem(
        "16b",
        "Category boundaries",
        boundaries if _has_categories(view) else (NOT_APPLICABLE, "No variable is grouped."),
    )
    yield ChecklistItem("16c", "Absolute as well as relative risk", _absolute(view))
    yield ChecklistItem("17", "Other analyses", further_analyses(view))
    yield ChecklistItem("19", "Limitations", (AUTHOR, "Complete the paragraph of limitations."))


def _has_categories(view: View) -> bool:
    return bool(view.review.cohort.merged) or any(variable.groups for variable in view.design.variables.values())


def _absolute(view: View) -> Status:
    if view.plan.sampling == "matched" and view.plan.time:
        return AUTHOR, "None is given, in case sets were picked by their outcome. If not, add absolute risks."
    if view.plan.picked_by_outcome:
        return NOT_APPLICABLE, "The design gives no absolute risks."
    if view.design.outcome.event is None and view.design.outcome.time is None and not view.plan.trials:
        return NOT_APPLICABLE, "The estimate is no relative risk."
    return either(has_absolute_effect(view), "Results", "Crude rates are given. Add risks at a time that matters.")
