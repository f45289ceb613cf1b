"""The items of CONSORT 2025 that concern the analysis, paraphrased."""

from collections.abc import Iterator

from modelreview.report.blocks import Grid
from modelreview.report.paper.checklist import (
    AUTHOR,
    COVERED,
    ChecklistItem,
    Status,
    baseline,
    checklist,
    either,
    estimate,
)
from modelreview.report.paper.checklist import further_analyses as further
from modelreview.report.paper.flow import is_by_arm
from modelreview.report.paper.strobe import has_absolute_effect
from modelreview.report.view import View

NOTE = (
    "Numbered as in CONSORT 2025 (Hopewell et al., PLoS Med 2025;22:e1004587), and paraphrased. The other items "
    "concern the trial's design, conduct and interpretation. Submit the official checklist."
)
BY_DOSE: Status = AUTHOR, "The dose was analysed as a number. Treat it as categories to get each group's figures."


def consort_grid(view: View) -> Grid:
    has_clusters = view.plan.cluster not in (None, view.plan.patient)
    extension = " If clusters were randomised, use CONSORT's extension for cluster trials too." if has_clusters else ""
    return checklist(view, "CONSORT 2025 items on the analysis", _items(view), NOTE + extension)


def _items(view: View) -> Iterator[ChecklistItem]:
    plan, cited = view.plan, view.cited
    changes = f"{cited['decisions']} has those made here. " if "decisions" in cited else ""
    yield ChecklistItem(
        "1b", "A structured summary", (AUTHOR, "The results are drafted. Add the design and conclusions.")
    )
    yield ChecklistItem("10", "Changes after the trial began", (AUTHOR, f"{changes}Add any changes to the protocol."))
    yield ChecklistItem(
        "14", "Outcomes, with their metric and time point", (AUTHOR, "Say which was primary, and when assessed.")
    )
    yield ChecklistItem(
        "16a", "How the sample size was determined", (AUTHOR, "The data cannot show this."), ["sample_size"]
    )
    methods = AUTHOR, "Methods has this outcome. Add the other outcomes, and harms."
    yield ChecklistItem("21a", "Methods for comparing the groups", methods, ["selection", "adjustment", "independence"])
    yield ChecklistItem("21b", "Who was analysed, and in which group", (AUTHOR, "Confirm this in the gap in Methods."))
    yield ChecklistItem("21c", "How missing data were handled", (COVERED, "Methods"), ["missing"])
    has_further = further(view)[0] == COVERED
    yield ChecklistItem(
        "21d", "Methods for additional analyses", either(has_further, "Methods", "Describe any that you ran.")
    )
    arms = "gives those allocated and analysed" if is_by_arm(view.review) else "is not by group"
    yield ChecklistItem(
        "22a", "Flow in each group", (AUTHOR, f"{cited['flow']} {arms}. Add who received the intervention.")
    )
    losses = f"{cited['flow']} gives those within the data set. Add the reasons, and any who are not in it."
    yield ChecklistItem("22b", "Losses and exclusions after randomisation", (AUTHOR, losses))
    is_a_dose = not view.design.exposure.groups
    yield ChecklistItem("25", "Baseline characteristics by group", BY_DOSE if is_a_dose else baseline(view))
    is_whole = has_absolute_effect(view) or view.design.outcome.event is None or plan.time
    result = either(is_whole, f"{cited['estimates']}, for this outcome", "Add the absolute effect, with its interval.")
    result = BY_DOSE if is_a_dose else result
    yield ChecklistItem("26", "Numbers, results and effect by group", estimate(view, result), is_the_estimate=True)
    yield ChecklistItem("27", "Harms in each group", (AUTHOR, "Analyse them as further outcomes."))
    yield ChecklistItem("28", "Ancillary analyses", further(view), ["interaction"])
    yield ChecklistItem("30", "Limitations", (AUTHOR, "Complete the paragraph of limitations."))
