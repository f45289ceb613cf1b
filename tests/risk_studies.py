"""Studies whose answer is a risk or a restricted mean. tests/reference/risks.R fits the same."""

import numpy as np
import pandas as pd
from shared_studies import LOW, VETERANS, frame
from weighted_studies import designed

from modelreview import Plan

STATED = {
    "selection": "prespecified",
    "sampling": "cohort",
    "repeated": False,
    "measured_later": [],
    "exposure_varies": False,
}
AT_90_DAYS = VETERANS.but(covariates=["karno", "age"], event=1, horizon=90, units={"time": "days"})
PROGRESSION = Plan(
    outcome="status",
    event="progression",
    competing=["death"],
    time="ptime",
    exposures=["sex"],
    covariates=["age"],
    family="cox",
    units={"ptime": "months"},
    **STATED,
)


def veterans(**changes):
    data = frame("veteran")
    return data.assign(entry=data["time"] * ((data.index + 1) % 4) // 8), AT_90_DAYS.but(**changes)


def one_group_cut_short(**changes):
    data = frame("veteran")
    ended = (data["celltype"] == "adeno") & (data["time"] > 150)
    data = data.assign(time=data["time"].mask(ended, 150), status=data["status"].mask(ended, 0))
    by_cell = {"exposures": ["celltype"], "covariates": ["karno"], "reference": {"celltype": "squamous"}}
    return data, AT_90_DAYS.but(**by_cell | {"horizon": 180} | changes)


def progression(rows=None, **changes):
    data = frame("mgus2")[:rows]
    status = np.select([data["pstat"] == 1, data["death"] == 1], ["progression", "death"], "alive")
    data = data[["id", "age", "sex", "ptime"]].assign(status=status)
    if changes.get("entry"):
        data["entry"] = data["ptime"] * (data["id"] % 4) // 8
    return data, PROGRESSION.but(**changes)


def early_harm():
    """Surgery kills a tenth in the first month, and halves the hazard afterwards."""
    share, arm = np.tile((np.arange(300) + 0.5) / 300, 2), np.repeat([0, 1], 300)
    time = np.where(
        arm, np.where(share < 0.1, 10 * share, 1 - np.log((1 - share) / 0.9) / 0.012), -np.log(1 - share) / 0.024
    )
    data = pd.DataFrame({"surgery": arm, "months": np.minimum(time, 60).round(3), "died": (time < 60).astype(int)})
    return data, Plan(outcome="died", event=1, time="months", exposures=["surgery"], family="cox", **STATED)


RISKS_HELD_TO_R = {
    "logistic": lambda: (frame("birth_weight"), LOW),
    "logistic, a step": lambda: (
        frame("birth_weight"),
        LOW.but(exposures=["lwt"], covariates=["smoke", "age", "race", "ht", "ui"], steps={"lwt": 10}),
    ),
    "logistic, survey": lambda: designed("birth_weight", LOW),
    "curves": lambda: veterans(covariates=[]),
    "curves, mean": lambda: veterans(covariates=[], horizon=365, measure="rmst_difference"),
    "curves, survey": lambda: designed("veteran", AT_90_DAYS.but(covariates=[])),
    "adjusted": veterans,
    "adjusted, mean": lambda: veterans(horizon=365, measure="rmst_difference"),
    "adjusted, entry": lambda: veterans(entry="entry"),
    "adjusted, strata": lambda: veterans(strata=["prior"]),
    "adjusted, survey": lambda: designed("veteran", AT_90_DAYS),
    "incidence": lambda: progression(covariates=[], horizon=240),
    "incidence, entry": lambda: progression(100, covariates=[], horizon=120, entry="entry"),
}
