"""How the covariates are adjusted for: in the regression, or by propensity weights."""

from modelreview.ui import text, widgets
from modelreview.ui.forms import outcome
from modelreview.ui.work import Work

WAYS = {
    "regression": ("In the model", "The effect among patients who are alike"),
    "ipw": ("By weights, for everyone", "Inverse probability weighting"),
    "overlap": ("By weights, for those who could have had either", "Overlap weighting"),
}


def suits(work: Work) -> bool:
    """Only for two groups that were not randomised."""
    return not work.analysis.cohort.plan.is_trial and outcome.suits(work, adjustment="ipw")


def ask_adjustment(work: Work) -> None:
    if work.draft["adjustment"] != "regression" or suits(work):
        widgets.planned(work, "adjustment").choose(
            "How should the groups be made comparable?",
            {way: said for way, (said, _) in WAYS.items()},
            captions=[caption for _, caption in WAYS.values()],
            horizontal=True,
            help=text.explain("propensity"),
        )
