"""Few patients or centres, where their rows are related.

Cluster-robust errors are estimated from one number per cluster, and come out too small when clusters are few. The
stress test is the leave-one-cluster-out jackknife with a t interval. The remedy is a mixed model or GEE, whose
intervals here allow for the number of clusters. With a handful, nothing can: they alone show how clusters differ.
The exception is a comparison that every centre makes, for which the centre can be a covariate.

Sources:
- MacKinnon JG, Nielsen MØ, Webb MD (2022). Cluster-robust inference: a guide to empirical practice. Journal of
  Econometrics, doi:10.1016/j.jeconom.2022.04.001, as summarised in R's help page sandwich::vcovJK. Jackknife
  intervals cover better than other robust ones.
- Cameron AC, Gelbach JB, Miller DL (2008). Bootstrap-based improvements for inference with clustered errors. Review
  of Economics and Statistics 90:414-427. With 5 to 30 clusters, the usual cluster-robust tests reject too often.
"""

from collections.abc import Iterator
from dataclasses import replace

from modelreview.advice import Answer, Finding, Level, Remedy
from modelreview.advice.remedies import NO_CHANGE, cluster_by, compared
from modelreview.checks.sample_size import SampleSize

TOPIC = "sample_size"
TITLE = "Number of clusters"

ENOUGH = 30  # with fewer clusters, the small-sample correction is tried
TOO_FEW = 10  # with fewer, cluster-robust errors cannot be relied on
ENOUGH_IN_A_GROUP = 10  # the correction is also tried if a group of the exposure lies in fewer clusters than this
TOO_FEW_IN_A_GROUP = 4  # and they cannot be relied on if it lies in fewer than this
HANDFUL = 3  # nor can a mixed model or GEE, if it lies in fewer than this, or there are under twice as many in all

SMALL_SAMPLE = "Use errors that allow for few clusters"
WITHIN = "Every {0} has each group of the exposure, so adjust for {0} instead. The answer is then for these alone."


def advise(size: SampleSize, answer: Answer) -> Iterator[Finding]:
    name = answer.plan.cluster
    if name is None or not answer.fit.contrasts or answer.plan.is_survey:
        return
    saw = f"{answer.label(name)} forms {size.clusters:,} clusters."
    groups = [*size.arms, *(size.modifiers if answer.fit.uses_sandwich else ())]
    arm = min(groups, key=lambda arm: arm.clusters, default=None)
    in_a_group = arm.clusters if arm else size.clusters
    if arm and in_a_group < min(ENOUGH_IN_A_GROUP, size.clusters):
        saw += f" Rows where {answer.label(arm.variable)} is {arm.level} lie in only {in_a_group} of them."
    elif size.clusters >= ENOUGH:
        yield _many(size, name, saw, answer)
        return
    if size.allows_for_few_clusters:
        yield _allowed_for(size, in_a_group, saw, answer)
    else:
        yield _uncorrected(size, name, in_a_group, saw, answer)


def _many(size: SampleSize, name: str, saw: str, answer: Answer) -> Finding:
    """GEE's sandwich also falls short where a few of many clusters hold most of the information."""
    is_tried = answer.fit.estimator.is_correlated and not size.allows_for_few_clusters
    if not (is_tried and (doubted := answer.in_doubt(answer.analysis.with_robust_errors()))):
        return Finding(Level.CLEAR, TITLE, saw)
    return Finding(
        Level.NOTE,
        "The interval rests on a few of the clusters",
        f"{saw} A few weigh so much that the usual robust interval may be too narrow.",
        answer.says(doubted),
        "Use the jackknife's interval, or report it beside the planned one.",
        compared(answer, doubted, "With a jackknife correction").strip(),
        variables=(name,),
        refits=(doubted,),
        remedies=_remedies(name, answer),
        doubted=doubted,
    )


def _allowed_for(size: SampleSize, in_a_group: int, saw: str, answer: Answer) -> Finding:
    unit = answer.naming.cluster
    # A mixed model measures a comparison that every cluster makes against the rows' own variation.
    is_within = bool(size.arms) and in_a_group == size.clusters and not answer.fit.uses_sandwich
    if is_within or (in_a_group >= HANDFUL and size.clusters >= 2 * HANDFUL):
        return Finding(Level.CLEAR, TITLE, f"{saw} Your interval allows for there being so few.")
    limitation = (
        f"There were only {size.clusters} clusters, so the effect cannot be told apart with any confidence from "
        "other differences between them."
    )
    if remedies := _within_centres(size, in_a_group, answer):
        limitation = f"There were only {size.clusters} clusters, so the confidence interval is itself uncertain."
        return Finding(
            Level.CHECK,
            "There are too few clusters for cluster-robust errors",
            f"{saw} Your interval rests on how those few differ, and not on the number of {answer.naming.people}.",
            "It may. The interval allows for their number, and so is often far wider than it need be.",
            WITHIN.format(unit),
            limitation,
            limitation=limitation,
            variables=tuple(filter(None, [answer.plan.cluster])),
            remedies=remedies,
            chart="clusters",
        )
    return Finding(
        Level.CHECK,
        "There are too few clusters to compare",
        f"{saw} That says too little about how much one {unit} differs from another by chance.",
        f"It may. The interval allows for their number, but one unusual {unit} could account for the whole result.",
        f"No other model mends this. Declare it, and give each {unit}'s own result.",
        limitation,
        limitation=limitation,
        variables=tuple(filter(None, [answer.plan.cluster])),
        chart="clusters",
        unanswerable=True,
    )


def _uncorrected(size: SampleSize, name: str, in_a_group: int, saw: str, answer: Answer) -> Finding:
    too_few = size.clusters < TOO_FEW or in_a_group < TOO_FEW_IN_A_GROUP
    refit = size.with_cluster_correction()
    level = Level.FIX if too_few else Level.CHECK if answer.matters(refit) else Level.NOTE
    if not too_few:
        changes = answer.says(refit)
    elif any(estimate.exists for estimate in refit.estimates):
        changes = f"It may: these errors cannot be relied on. {answer.change(refit)}"
    else:
        changes = "It may, and no corrected interval could be found."
    within = _within_centres(size, in_a_group, answer) if size.clusters < 2 * HANDFUL else ()
    remedies = within or _remedies(name, answer)
    if not level.is_alarm:
        do = NO_CHANGE
    elif within:
        do = WITHIN.format(answer.naming.cluster)
    elif remedies:
        do = f"{SMALL_SAMPLE}. The interval is then as wide as their number calls for."
    else:
        do = "Declare this, and report the corrected interval beside the planned one."
    return Finding(
        level,
        "There are too few clusters for cluster-robust errors" if too_few else "There are few clusters",
        f"{saw} With so few, cluster-robust intervals tend to be too narrow.",
        changes,
        do,
        compared(answer, refit, f"With a jackknife correction for the {size.clusters} clusters").strip(),
        limitation=f"There were only {size.clusters} clusters, so the confidence interval may be too narrow."
        + compared(answer, refit, "With a jackknife correction"),
        variables=(name,),
        refits=(refit,),
        remedies=remedies if level.is_alarm else (),
    )


def _within_centres(size: SampleSize, in_a_group: int, answer: Answer) -> tuple[Remedy, ...]:
    """Where every centre makes the comparison, and has each of its patients once, it can be a covariate."""
    plan, name = answer.plan, answer.plan.cluster
    has_repeats = plan.repeated or plan.row_is in ("visit", "interval") or name == plan.patient
    if name is None or has_repeats or not size.arms or in_a_group < size.clusters:
        return ()
    fields = {
        "cluster": None,
        "correlation": "independent",
        "covariates": tuple(dict.fromkeys([*plan.covariates, name])),
        "categorical": tuple(dict.fromkeys([*plan.categorical, name])),
    }
    label = answer.label(name)
    return (Remedy(f"Adjust for {label}", f"adjusted for {label} in place of clustering by it", fields),)


def _remedies(name: str, answer: Answer) -> tuple[Remedy, ...]:
    if answer.fit.estimator.is_correlated:
        return (Remedy(SMALL_SAMPLE, "used jackknife standard errors", {"errors": "robust"}),)
    remedy = cluster_by(answer, name)
    return (replace(remedy, label=SMALL_SAMPLE),) if "correlation" in remedy.fields else ()
