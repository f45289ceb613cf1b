"""Events that rule out the one being studied, as death from another cause does.

They are found from a third value of the outcome, or from another column of the file. Counted as censoring, they leave
the hazard ratio right for those still free of every event, but they inflate every risk. Once they are named, risks are
cumulative incidences, and the cause-specific and Fine-Gray ratios stand side by side. They answer different
questions, so a gap between them is worth a sentence and is no fault.

Sources:
- Pintilie M (2011). An introduction to competing risks analysis. Revista Española de Cardiología 64:599-605.
  Competing events call for cumulative incidence.
"""

from collections.abc import Iterator
from dataclasses import replace

from modelreview import words
from modelreview.advice import Answer, Finding, Level, Remedy
from modelreview.advice.denials import denials_of
from modelreview.advice.signs import card
from modelreview.cohort import distinct
from modelreview.decisions import Value
from modelreview.decisions.merge import Merge
from modelreview.model.outcome import Survival
from modelreview.recipes import fill
from modelreview.structure import Structure
from modelreview.structure.competing import CompetingEvent

TOPIC = "design"
TITLE = "Competing events"

MOST_REMEDIES = 3  # with more ways for follow-up to end, they are named in the question
ON_COMPETING = {
    "changes": "It changes what the answer means. The hazard ratio holds among patients still free of every event, "
    "and a Kaplan-Meier curve overstates the risk.",
    "paper": "Other events were treated as censoring, so hazard ratios are cause-specific.",
    "limitation": "Competing events were treated as censoring, so hazard ratios are cause-specific and Kaplan-Meier "
    "curves overstate the risk.",
    "topic": "hazards",
}
THEN = "Any risks then allow for it, and you get a hazard ratio for each kind of event."
FOR_PREDICTION = "If it does compete, the predicted risks are too high. Predict the first event of either kind instead."


def advise(outcome: Survival, structure: Structure, answer: Answer) -> Iterator[Finding]:
    if answer.plan.competing:
        return
    for sign in structure.of(CompetingEvent):
        finding = _in_another_column(sign, answer)
        yield replace(finding, remedies=(*finding.remedies, *denials_of(sign, answer.cohort)))
    if len(outcome.others) > 1:
        yield _among_the_statuses(outcome, answer)


def _among_the_statuses(outcome: Survival, answer: Answer) -> Finding:
    plan, column = answer.plan, answer.column(answer.plan.outcome)
    cells = answer.fit.design.cells(plan.outcome)
    names = {level: column.level_name(level) for level in distinct(cells) if column.level_name(level) in outcome.others}
    # Those still being followed at the end are likeliest to be the censored.
    times = answer.fit.design.outcome.time  # unlike the outcome's own, they are not split into periods
    assert times is not None
    latest = {level: float(times[(cells == level).to_numpy()].mean()) for level in names}

    def all_but(censored: Value) -> Remedy:
        rivals = [level for level in names if level != censored]
        said = words.listing(f"“{names[level]}”" for level in rivals)
        recorded = [each for level in rivals for each in answer.cohort.as_recorded(plan.outcome, level)]
        label = f"Treat {said} as competing, and “{names[censored]}” as censored"
        return Remedy(label, f"treated {said} as competing", {"competing": tuple(recorded)})

    merged = Merge(column=plan.outcome, levels=tuple(names), into="Censored")
    none = Remedy("None of them rules out the event", "merged them, as the end of follow-up", {}, makes=merged)
    can_mend = plan.purpose != "prediction"
    ranked = sorted(names, key=latest.__getitem__, reverse=True) if can_mend and len(names) <= MOST_REMEDIES else []
    ranked = [level for level in ranked if answer.naming.reads_as_no_event(level)] or ranked  # step 2 allows any
    do = f"Say which values rule the event out, {'here or ' if ranked else ''}in step 2. {THEN}"
    return Finding(
        Level.CHECK,
        "There may be competing risks",
        f"{answer.outcome} has more than two values. The model counts "
        f"{words.listing(f'“{status}”' for status in outcome.others)} alike, as the end of follow-up without the "
        "event. If one of them prevents the event, as death from another cause does, it competes.",
        ON_COMPETING["changes"],
        f"{do if can_mend else FOR_PREDICTION} If none does, say so here. If one means unknown, mark it so in the "
        "data check.",
        ON_COMPETING["paper"],
        limitation=ON_COMPETING["limitation"],
        variables=(plan.outcome,),
        remedies=(*(_suited(all_but(level), answer) for level in ranked), none),
        topic=ON_COMPETING["topic"],
    )


def _in_another_column(sign: CompetingEvent, answer: Answer) -> Finding:
    label, can_mend = answer.label(sign.column), answer.plan.purpose != "prediction"
    do = f"If it does rule the event out, say so. {THEN}" if can_mend else FOR_PREDICTION
    finding = card(sign, answer, Level.CHECK, do=do, **ON_COMPETING)
    if sign.row is not None:
        value = answer.column(sign.column).level_name(answer.cohort.table.frame.at[sign.row, sign.column])
        label = f"“{value}” in {label}"
        finding = replace(finding, title=f"{label} may be a competing event")
    if not can_mend:
        return replace(finding, offers=())
    (offer,) = sign.offers
    outline = fill(offer.recipe, answer.cohort.table, offer.answers).outline
    if not outline or answer.fit.design.patients is not None:
        return finding  # the user has to say which value marks it, and to see that it marks only a patient's last row
    said = f"{label} as a competing event"
    remedy = Remedy(f"Treat {said}", f"treated {said}", dict(outline.plan), makes=outline.decision)
    return replace(finding, remedies=(_suited(remedy, answer),), offers=())


def _suited(remedy: Remedy, answer: Answer) -> Remedy:
    """A restricted mean cannot allow for competing events, and gives way to the risks at the same time."""
    if answer.plan.measure != "rmst_difference":
        return remedy
    fields = remedy.fields | {"measure": "risk_difference", "important_difference": None}
    return replace(remedy, summary=f"{remedy.summary}, and compared risks in place of restricted means", fields=fields)
