"""A hospital, a village or another cluster on which the answer depends.

Where clusters are the independent units, no single row shows what one of them does to the answer. So the cluster with
most pull is left out whole. Among a few clusters, some one always moves the answer, so a move is a doubt only if it is
more than any of them would make by chance. The cluster's patients are real, and so this is never an alarm.

Sources:
- R's help page lme4::influence.merMod. Deletion diagnostics for a mixed model leave out one group at a time.
"""

import math
from collections.abc import Iterator

from scipy.special import stdtr

from modelreview.advice import WEAK, Answer, Finding, Level
from modelreview.advice.remedies import compared
from modelreview.checks.independence import Independence
from modelreview.checks.influence import Influence
from modelreview.errors import CannotCheck
from modelreview.model.analysis import Refit

TOPIC = "influence"
TITLE = "Influential clusters"
SYMPTOM = True

FEWEST = 6  # with fewer, every cluster is decisive, and the rule on their number says so


def advise(independence: Independence, influence: Influence | None, answer: Answer) -> Iterator[Finding]:
    plan = answer.plan
    patients = [each.column for each in independence.groupings if each.kind == "patient"]
    if plan.cluster in (None, plan.patient, *patients) or plan.is_survey or not answer.fit.contrasts:
        return
    if answer.fit.cluster_count < FEWEST:
        return
    if not influence:
        raise CannotCheck("the model has no finite answer to compare")
    if not (cluster := influence.cluster):
        return
    refit = cluster.without
    name = answer.column(cluster.column).level_name(answer.cohort.table.frame.at[cluster.rows[0], cluster.column])
    doubted = refit if _chance(refit, answer) < WEAK else None
    level = Level.UNCHECKED if refit.failure else Level.NOTE if doubted else Level.CLEAR
    by_chance = f"No more than one of so few clusters would by chance. {answer.change(refit)}"
    yield Finding(
        level,
        "One cluster sways the answer" if doubted else TITLE,
        f"The cluster with most pull is the one where {answer.label(cluster.column)} is {name}.",
        by_chance if answer.matters(refit) and not doubted else answer.says(refit),
        "Keep it. Ask whether its patients, care or records differed, and report the result both ways."
        if doubted
        else "",
        f"Without the most influential cluster, {answer.reported(refit)}.",
        limitation="The result was sensitive to one cluster, which we kept in the analysis."
        + compared(answer, refit, "Without it"),
        refits=(refit,),
        doubted=doubted,
    )


def _chance(without: Refit, answer: Answer) -> float:
    """Bonferroni's p-value. Of G like clusters, one moves an estimate by about the others' error over √(G − 1)."""
    clusters = answer.fit.cluster_count
    pairs = [(without.planned[which], without.estimates[which]) for which in answer.shifted(without)]
    t = max((abs(new.estimate - old.estimate) / new.se for old, new in pairs if new.se > 0), default=0)
    return float(2 * stdtr(clusters - 3, -t * math.sqrt(clusters - 1)) * clusters * len(without.estimates))
