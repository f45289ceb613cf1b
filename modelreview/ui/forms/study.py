"""Step 3: what only the people who did the study can know."""

from functools import partial

import streamlit as st

from modelreview import words
from modelreview.model.estimands import planned_effect
from modelreview.plan import MOST_CANDIDATES, REPEATING_ROWS
from modelreview.structure import clustering_mends, read_structure, unique_ids
from modelreview.structure.assignment import AssignedByGroup
from modelreview.ui import text, widgets
from modelreview.ui.forms import matching, outcome, sizes
from modelreview.ui.work import Work

CENTRES_TO_CLUSTER = 30  # with fewer, cluster-robust intervals are too narrow, and adjusting is safer

YES_NO = {False: "No", True: "Yes", None: "Not sure"}
ROWS = {
    "patient": "One patient, who is in no other row",
    "visit": "One of a patient's several visits, eyes or lesions",
    "interval": "An interval of one patient's follow-up, with a start and a stop",
    "group": "A group of patients, with a column that says how many",
    None: "Not sure",
}
SAMPLING = {
    "cohort": "A cohort or registry: everyone who was eligible",
    "trial": "A randomised trial",
    "case_control": "Cases and controls: chosen by their outcome",
    "matched": "Matched pairs or sets",
    "survey": "A survey with sampling weights",
    None: "Not sure",
}
SELECTION = {
    "prespecified": "Beforehand, from clinical knowledge or a protocol",
    "univariable": "Those that were significant one at a time",
    "stepwise": "By stepwise selection: forward, backward or both",
    None: "Not sure",
}


def ask_patients(work: Work) -> None:
    table, draft = work.edited, work.draft
    found = next((repeats for repeats in work.analysis.data_check.repeats if repeats.kind == "patient"), None)

    def store(**fields: object) -> None:
        before, after = work.draft, work.draft | fields
        patient = after["patient"] or (found.column if found and fields.get("repeated") else None)
        was_clustered = before["cluster"] is not None and before["cluster"] == before["patient"]
        # Once results are seen, an answer about the study never changes the model by itself.
        if not work.seen and (was_clustered or not before["cluster"]):
            is_remedy = patient and after["repeated"] and clustering_mends(work.analysis.cohort, str(patient))
            fields["cluster"] = patient if is_remedy else None
        with sizes.dropping_made_total(work):
            work.answer(**fields | {"patient": patient} | sizes.after_answer(work, fields))

    stated = draft["row_is"] or {None: None, False: "patient", True: "visit"}[draft["repeated"]]
    field = widgets.Field("row_is", stated, lambda kind: store(row_is=kind, repeated=kind and kind in REPEATING_ROWS))
    field.choose("What is one row of the file?", ROWS)
    if draft["row_is"] == "group" and not draft["patient"]:
        return
    if read_structure(work.analysis.cohort).says_what_a_row_is:
        text.say("See what the file suggests, above.", "quiet")
    elif draft["sampling"] == "matched":
        text.say("The members of a matched set count as different patients.", "quiet")
    elif found:
        rows = "intervals" if draft["row_is"] == "interval" and draft["entry"] else "visits"
        suggestion = (
            f"The data suggest {rows}: {found.rows:,} rows, but {found.distinct:,} different values of "
            f"{table.column(found.column).phrase}, with up to {found.most_rows:,} rows each."
        )
        text.callout("", suggestion, "neutral" if draft["repeated"] else "caution")
    elif not (draft["patient"] or read_structure(work.analysis.cohort).of(AssignedByGroup)):
        text.say("No column looks like a patient ID that repeats.", "quiet")
    widgets.Field("patient", draft["patient"], lambda name: store(patient=name)).select(
        "Which column identifies the patient?",
        widgets.columns_except(table, [draft["outcome"]]),
        placeholder="None",
        help="With an ID, anything doubtful is named by patient. IDs never go into the manuscript.",
    )


def suggest_patient(work: Work) -> None:
    """Once for each file: a column that is written like an ID and never repeats, unless another seems to."""
    if work.aside.get("patient_suggested") or work.seen or work.draft["frequency"]:
        return
    work.aside["patient_suggested"] = True
    cohort = work.analysis.cohort
    if work.draft["patient"] or any(repeats.kind == "patient" for repeats in work.analysis.data_check.repeats):
        return
    if found := unique_ids(cohort):
        work.answer(patient=found[0])


def ask_centre(work: Work) -> None:
    table, draft, plan = work.edited, work.draft, work.analysis.cohort.plan
    centre = draft["cluster"] if draft["cluster"] != draft["patient"] else None
    if not centre and work.aside.get("centre") in plan.covariates:
        centre = work.aside["centre"]

    def store(name: str | None, how: str | None = None) -> None:
        # Adjusting for a centre that fixes the exposure would leave nothing to compare.
        fixing = [sign.column for sign in read_structure(work.analysis.cohort).of(AssignedByGroup) if sign.is_fixed]
        are_many = name is not None and table.frame[name].nunique() >= CENTRES_TO_CLUSTER
        how = how or ("cluster" if are_many or name in fixing else "adjust")
        # A covariate that was chosen in step 2 is not this question's to remove.
        own = centre if work.aside.get("centre_added") or name == centre else None
        covariates = [other for other in draft["covariates"] if other != own]
        by_patient = draft["patient"] if draft["repeated"] and not work.seen else None
        if by_patient and not clustering_mends(work.analysis.cohort, by_patient):
            by_patient = None
        cluster, categorical = by_patient if draft["cluster"] == centre else draft["cluster"], draft["categorical"]
        work.aside.update(centre=name, centre_added=name not in covariates)
        if name and how == "cluster":
            cluster = name
        elif name:
            covariates, categorical = [*covariates, name], (*categorical, name)
        work.answer(covariates=tuple(covariates), cluster=cluster, categorical=tuple(dict.fromkeys(categorical)))

    taken = (plan.outcome, plan.time, plan.start, plan.patient, *plan.exposures, *plan.strata)
    widgets.Field("centre", centre, store).select(
        "If patients came from several hospitals, wards or surgeons, which column says so?",
        widgets.columns_except(table, taken),
        placeholder="One centre, or not sure",
    )
    if centre:
        how = widgets.Field(
            "centre_how", "cluster" if draft["cluster"] == centre else "adjust", lambda v: store(centre, v)
        )
        ways = {
            "adjust": "Adjust for it (few centres, each with both groups)",
            "cluster": "Allow for it as a cluster (30 or more, or one group in each)",
        }
        how.choose("How should the model allow for it?", ways, horizontal=True)
    elif likely := [
        r for r in work.analysis.data_check.repeats if r.kind == "centre" and r.column not in plan.variables
    ]:
        hints = (f"{table.column(repeats.column).phrase} ({repeats.distinct:,} groups)" for repeats in likely)
        text.say(f"Going by its values alone, it could be {words.listing(hints, last='or')}.", "quiet")


def ask_design(work: Work) -> None:
    def store(sampling: str | None) -> None:
        follow = matching.after_sampling(work, sampling) | sizes.after_answer(work, {"sampling": sampling})
        work.answer(sampling=sampling, randomised=as_offered if sampling == "trial" else None, **follow)

    plan = work.analysis.cohort.plan
    as_offered = dict.fromkeys(plan.exposures, True)
    # The choice of a trial answers for the exposure too, unless it was made for another.
    is_asked_apart = plan.sampling == "trial" and (plan.randomised != as_offered)
    assigned = words.listing(work.edited.column(name).phrase for name in plan.exposures)
    of_what = f", which assigned {assigned}" if assigned and not is_asked_apart else ""
    left, right = st.columns(2, gap="medium")
    with left:
        widgets.Field("sampling", work.draft["sampling"], store).choose(
            "How did patients come to be in the study?",
            SAMPLING | {"trial": SAMPLING["trial"] + of_what},
            help="If the data are a trial's, but your exposure is not what it randomised, choose a cohort.",
        )
    with right:
        if plan.selected_by_results or not plan.compares_arms_alone:
            widgets.planned(work, "selection").choose(
                "How were the variables chosen?",
                SELECTION,
                help=text.explain("univariable screening", "stepwise selection"),
            )
        if plan.selected_by_results:
            widgets.planned(work, "candidates").number(
                "How many variables were tried in all?",
                min_value=1,
                max_value=MOST_CANDIDATES,
                step=1,
                placeholder="Not sure",
                help="Count those that were kept too. A variable with four categories counts as three.",
            )
    for name in plan.exposures if is_asked_apart else ():
        widgets.Field(
            f"randomised:{widgets.key_of(name)}",
            (plan.randomised or {}).get(name),
            partial(work.answer_for, "randomised", name),
        ).choose(f"Did the trial assign {work.edited.column(name).phrase} at random?", YES_NO, horizontal=True)
    if plan.exposures and plan.time:
        widgets.planned(work, "exposure_varies").choose(
            f"Could {work.edited.column(plan.exposures[0]).phrase} start or change after follow-up began?",
            YES_NO,
            horizontal=True,
            # After the results an answer no longer changes the model, which a No would then contradict.
            disabled=bool(work.seen and plan.exposed_from and plan.exposure_varies),
            help="A transplant during follow-up, for example: the patient had to live long enough to receive it.",
        )


def ask_timing(work: Work) -> None:
    plan, later = work.analysis.cohort.plan, work.draft["measured_later"]
    if plan.compares_arms_alone:
        _ask_as_randomised(work)
        return
    began = "the prediction would be made" if plan.purpose == "prediction" else "the exposure or follow-up began"

    def store(some: bool | None) -> None:
        work.aside["some_later"] = some
        work.answer(measured_later=() if some is False else None)

    some = work.aside.get("some_later") or None if later is None else bool(later)
    if widgets.Field("any_later", some, store).choose(
        f"Was any predictor measured after {began}?",
        YES_NO,
        horizontal=True,
        help="A complication, the length of stay or of follow-up, or a blood test on day 3, for example.",
    ):
        names = dict.fromkeys([*plan.predictors, *plan.strata, *(later or ())])
        field = widgets.Field("measured_later", later or (), lambda chosen: work.answer(measured_later=chosen or None))
        field.select_many("Which?", widgets.columns(work.edited, names), placeholder="Choose columns")


def _ask_as_randomised(work: Work) -> None:
    """The same question, where the treatment is the only predictor."""
    arm, later = work.analysis.cohort.plan.exposures, work.draft["measured_later"]
    stated = None if later is None else arm[0] not in later
    answers = {True: (), False: arm, None: None}
    widgets.Field("as_randomised", stated, lambda is_so: work.answer(measured_later=answers[is_so])).choose(
        f"Is {work.edited.column(arm[0]).phrase} the group to which each patient was randomised?",
        {True: "Yes", False: "No, it was recorded later", None: "Not sure"},
        horizontal=True,
        help="The treatment that was in fact received, for example, is known only later.",
    )


def ask_important_difference(work: Work) -> None:
    model, column = outcome.family(work), work.edited.column(work.draft["outcome"])
    if not model or work.draft["purpose"] != "effect":
        return
    effect = planned_effect(work.analysis.cohort, model.effect)
    size = f"difference in {column.title}" if effect.is_in_outcome_unit else effect.name
    size += f" ({effect.unit})" if effect.unit else ""
    field = widgets.Field(
        "important_difference",
        work.draft["important_difference"],
        lambda v: work.answer(important_difference=v or None),
    )
    meaning = f"\n\n{text.explain(effect.name)}" if effect.is_ratio and effect is model.effect else ""
    field.number(
        f"What is the smallest {size} that would matter to patients?",
        min_value=0.0,
        step=0.1 if effect.is_ratio else 1.0,
        format="%g",
        placeholder="Not sure (1.2 would mean 20% higher)" if effect.is_ratio else "Not sure",
        help="We measure each doubt against this. Without it, a shift of a tenth of the answer counts." + meaning,
    )
