"""Whether a variable is spread over the arms as randomisation would spread it."""

import numpy as np
from scipy.special import chdtrc

from modelreview.model.design import Design


def imbalance_p(design: Design, name: str) -> float:
    """For each of its columns, n η² is about χ² on one less than the arms. Returns the least p-value, corrected.

    η² is the share of the column's variance that lies between arms, and n counts the independent units.
    """
    if name not in design.variables:
        return 1.0
    design = design.unsplit()
    sizes = design.cohort.sizes[design.rows - 1] if design.cohort.plan.trials else np.ones(design.size)
    units = sizes.sum() if design.clusters is None else len(np.unique(design.clusters))
    found = []
    for exposure in filter(design.variables.__contains__, design.cohort.plan.exposures):
        arms = np.unique(design.values[exposure], return_inverse=True)[1]
        for column in design.variables[name].encode(design.values[name]):
            centred = column - np.average(column, weights=sizes)
            between = np.sum(np.bincount(arms, sizes * centred) ** 2 / np.bincount(arms, sizes))
            if arms.max() and (total := sizes @ centred**2) > 0:
                found.append(float(chdtrc(arms.max(), units * between / total)))
    return min(min(found, default=1) * max(len(found), 1), 1)
