"""How much the effect differs between many conditions, such as the sites of a replication."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import chdtrc, chdtri, stdtrit

from biaslab.arrays import Floats
from biaslab.studies.anchoring.effect.size import MANY_CONDITIONS
from biaslab.studies.anchoring.scales import floats

_COLUMNS = [
    *("measure", "conditions", "estimate", "tau", "tau_low", "tau_high", "i_squared", "p"),
    *("new_low", "new_high"),
]


def heterogeneity_table(effect: pd.DataFrame) -> pd.DataFrame:
    """As `heterogeneity.csv`: a random-effects model, by Paule and Mandel's method.

    The conditions answer the same items, so each one's error is that of its people alone.
    """
    rows = []
    own = effect[(effect["condition"] != "") & (effect["item"] == "") & (effect["people_se"] > 0)]
    for measure, part in own.groupby("measure", sort=False):
        if (count := len(part)) < MANY_CONDITIONS:
            continue
        values, variances = floats(part["estimate"]), floats(part["people_se"]) ** 2
        targets = (count - 1, chdtri(count - 1, 0.025), chdtri(count - 1, 0.975))
        tau, low, high = (_tau(values, variances, float(target)) for target in targets)
        weights, q = 1 / (variances + tau**2), _q(values, variances, 0)
        mean = np.average(values, weights=weights)
        reach = stdtrit(count - 2, 0.975) * np.sqrt(tau**2 + 1 / weights.sum())
        spread = (tau, low, high, max(0, 1 - (count - 1) / max(q, 1e-12)), chdtrc(count - 1, q))
        rows.append((measure, count, mean, *spread, mean - reach, mean + reach))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _q(values: Floats, variances: Floats, tau: float) -> float:
    weights = 1 / (variances + tau**2)
    return float(weights @ (values - np.average(values, weights=weights)) ** 2)


def _tau(values: Floats, variances: Floats, target: float) -> float:
    """The SD between conditions at which Cochran's Q falls to the target."""
    if _q(values, variances, 0) <= target:
        return 0.0
    most = 100 * float(np.ptp(values))
    return float(brentq(lambda tau: _q(values, variances, tau) - target, 0, most))
