"""An exposure that follows a grouping column, whatever the column is called.

When treatment goes by hospital, the hospitals are what is compared, and patients in one resemble each other. The
refit clusters by the column, with the jackknife because such groups are often few. It is an alarm when that widens
the interval; where the exposure follows the groups only in part, the residuals must also be alike within them.
A column from which the exposure was made, as an age band is from age, is no grouping.

Sources:
- R's help page sandwich::vcovCL. Errors that allow for correlation within clusters.
- R's help page sandwich::vcovJK. Jackknife intervals cover better than other robust ones.
"""

from collections.abc import Iterator

from modelreview.advice import STRONG, Answer, Finding, Level
from modelreview.advice.denials import denials_of
from modelreview.advice.remedies import cluster_by
from modelreview.advice.signs import card
from modelreview.checks.independence import grouping_of
from modelreview.model.fit import Fit
from modelreview.model.variations import ClusteredBy, WithErrors
from modelreview.structure import Structure
from modelreview.structure.assignment import AssignedByGroup

TOPIC = "independence"
TITLE = "An exposure given by group"


def advise(structure: Structure, fit: Fit | None, answer: Answer) -> Iterator[Finding]:
    for sign in structure.of(AssignedByGroup):
        label, exposure = answer.label(sign.column), answer.label(sign.exposure)
        refit = answer.analysis.under(
            ClusteredBy(sign.column),
            WithErrors("jackknife"),
            label=f"Clustering standard errors by {label}",
        )
        has_interval = not refit.failure and any(estimate.exists for estimate in refit.estimates)
        widens = has_interval and answer.matters(refit) and answer.error_factor(refit) > 1
        if sign.is_fixed:
            level = Level.FIX if widens else Level.NOTE if has_interval else Level.CHECK
        else:
            alike = fit and grouping_of(fit, sign.column, "centre", fit.design.groups(sign.column))
            level = Level.CHECK if widens and alike and alike.p < STRONG else Level.NOTE
        yield card(
            sign,
            answer,
            level,
            changes=answer.says(refit, level),
            do=f"If patients were recruited or treated in these groups, cluster by {label}. If {exposure} was "
            "worked out from it, or it is something else, such as a diagnosis, say that it is no such group.",
            paper=f"With standard errors clustered by {label}, {answer.reported(refit)}.",
            limitation=f"{exposure} went with {label}, and the analysis did not allow for that grouping, so the "
            "confidence interval may be too narrow.",
            refits=(refit,),
            remedies=(cluster_by(answer, sign.column), *denials_of(sign, answer.cohort)),
            doubted=refit if widens and not level.is_alarm else None,
            resolved=ClusteredBy(sign.column) if level.is_alarm else None,
        )
