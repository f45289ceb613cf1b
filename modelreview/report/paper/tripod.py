"""The TRIPOD+AI checklist (Collins and colleagues, BMJ 2024), paraphrased, with what this report supplies."""

from collections import Counter

from modelreview.prediction.equation import Equation
from modelreview.prediction.external import External
from modelreview.prediction.riley import Riley
from modelreview.prediction.validation import Validation
from modelreview.report.blocks import Block, Grid, Paragraph
from modelreview.report.paper.checklist import AUTHOR, COVERED, OPEN
from modelreview.report.prediction.equation import quantity
from modelreview.reviewing import Review

ITEMS = {
    "1, 2": "Title and abstract name the model, the patients and the outcome",
    "3, 4": "Clinical background, intended use, known inequalities, and aims",
    "5, 6": "Data sources, dates, setting, eligibility and treatments",
    "7": "How the data were prepared and checked",
    "8": "The outcome, its time horizon, and who assessed it how",
    "9a": "How the candidate predictors were chosen",
    "9b, 9c": "How, when and by whom predictors were measured",
    "10": "Why the study is large enough",
    "11": "What was done about missing data",
    "12a": "Which data served development and which evaluation",
    "12b": "The form in which each predictor enters",
    "12c": "Type of model, tuning and internal validation",
    "12d, 23b": "Differences between centres or other clusters",
    "12e": "Measures and plots of performance",
    "12f, 24": "Any updating of the model after evaluation",
    "12g": "How predictions were computed for the evaluation",
    "13": "Any correction for class imbalance",
    "14": "How fairness was considered",
    "15": "What the model puts out, and any thresholds",
    "16": "How the evaluation data differ in setting and definitions",
    "17 to 19": "Ethics, funding, interests, protocol, registration, sharing, and patient involvement",
    "20a, 21": "Flow of patients, and the numbers of patients and events",
    "20b": "Characteristics of the patients",
    "20c": "Evaluation patients compared with development patients",
    "22": "The whole model, usable by others",
    "23a": "Performance with intervals, in key subgroups too",
    "25 to 27": "Interpretation, limits, use in practice, and next steps",
}


def tripod_blocks(review: Review, external: External | None = None) -> list[Block]:
    known = _development(review) | _evaluation(external)
    rows = tuple((item, asks, *known.get(item, (AUTHOR, "Only you can say."))) for item, asks in ITEMS.items())
    counts = Counter(row[2] for row in rows)
    return [
        Paragraph(
            f"Covered by this report: {counts[COVERED]}. Open, and in need of more analysis or data: {counts[OPEN]}. "
            f"For you to write: {counts[AUTHOR]}."
        ),
        Grid(
            "TRIPOD+AI items",
            ("Item", "What it asks for", "Status", "Where it stands"),
            rows,
            "Paraphrased from TRIPOD+AI (Collins et al., BMJ 2024, doi:10.1136/bmj-2023-078378). "
            "Submit the official checklist.",
        ),
    ]


def _development(review: Review) -> dict[str, tuple[str, str]]:
    plan, evidence = review.cohort.plan, review.evidence
    equation, validation, riley = evidence.get(Equation), evidence.get(Validation), evidence.get(Riley)
    lost = review.cohort.count(review.cohort.eligible & ~review.cohort.used)

    def either(done: object, covered: str, still_open: str) -> tuple[str, str]:
        return (COVERED, covered) if done else (OPEN, still_open)

    no_model, not_validated = "The model has no usable equation.", "The model could not be validated."
    output = f"The predicted {quantity(equation)}, with no threshold." if equation else ""
    declared = {finding.topic for finding in review.findings if finding.declared}
    doubt = "A doubt about them is declared as a limitation. " if "data" in declared else ""
    limits = {"25 to 27": (AUTHOR, "Include the declared limitations.")} if declared else {}
    return limits | {
        "7": (OPEN, "A doubt about the data is still open.")
        if any(finding.topic == "data" and finding.level.is_alarm for finding in review.findings)
        else (AUTHOR, f"Each decision made here is reported. {doubt}Add the checks and cleaning done before."),
        "9a": (OPEN, "They were chosen by their results, which the validation cannot repeat.")
        if plan.selected_by_results
        else (AUTHOR, "Give the earlier studies or the clinical reasons."),
        "10": _size(riley),
        "11": (AUTHOR, "Incomplete rows were left out, as the methods report. Say why values were missing.")
        if lost
        else (COVERED, "Given in the methods."),
        "12a": either(validation, "All served development; none was split off.", not_validated),
        "12b": either(equation, "Given with the full model.", no_model),
        "12c": either(validation, "Given with the penalty, if any, and the bootstrap validation.", not_validated),
        "12d, 23b": (OPEN, "Performance was not compared between clusters.")
        if plan.cluster and plan.cluster != plan.patient
        else (AUTHOR, "Say whether the patients came from more than one centre."),
        "12e": either(validation, "Discrimination or R², and calibration. Not clinical utility.", not_validated),
        "13": either(validation, "None was applied.", not_validated),
        "15": either(equation, "A score for ranking only." if plan.picked_by_outcome else output, no_model),
        "20a, 21": (COVERED, "Given with the flow of patients."),
        "20b": (AUTHOR, "Add dates, treatments and demographics to the table of characteristics."),
        "22": either(equation, "Given as an equation with all its codings.", no_model),
        "23a": (AUTHOR, "Given overall, with intervals. Add key subgroups.") if validation else (OPEN, not_validated),
    }


def _size(riley: Riley | None) -> tuple[str, str]:
    if riley is None:
        return OPEN, "Riley's criteria do not cover counts."
    if riley.patients < riley.binding.rows:
        return OPEN, "The study is smaller than Riley's criteria ask."
    if riley.lacks_candidates:
        return OPEN, "Riley's criteria cannot be judged without the number of candidate predictors."
    return AUTHOR, "Riley's criteria are met. Say how the size came about."


def _evaluation(external: External | None) -> dict[str, tuple[str, str]]:
    if external is None or not external.is_external:
        return dict.fromkeys(["12f, 24", "12g", "16", "20c"], (OPEN, "The model has not been tried on other data."))
    incomplete = {"11": (AUTHOR, "Incomplete rows were left out. Say why values were missing.")}
    return (incomplete if external.design.cohort.gaps else {}) | {
        "12a": (COVERED, "The first file served development, and the second evaluation."),
        "12f, 24": (COVERED, "The model was frozen, and not updated."),
        "12g": (COVERED, "By the frozen equation."),
        "20c": (COVERED, "Given with the external validation."),
    }
