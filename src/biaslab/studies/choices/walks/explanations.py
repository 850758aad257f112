"""The joint posterior over taste, noise and bias in a gridworld."""

import numpy as np
import pandas as pd

from biaslab.arrays import Bools
from biaslab.studies.choices.fit import Fit
from biaslab.studies.choices.hypotheses import Hypotheses
from biaslab.studies.choices.shown import shown_posteriors
from biaslab.tasks.gridworld import Gridworld

COLUMNS = ["participant", "model", "favourite", "alpha", "bias", "prior", "probability"]
NO_BIAS, TIE = "none", "(tie)"


def explanation_table(
    model: str, hypotheses: Hypotheses, fit: Fit, task: Gridworld, horizon: int
) -> pd.DataFrame:
    """The prior and posterior of each favourite restaurant, precision and kind of bias."""
    kinds = pd.DataFrame(
        {
            "favourite": _favourites(hypotheses, task),
            "alpha": hypotheses.column("alpha"),
            "bias": _biases(hypotheses, horizon, learns=len(task.worlds) > 1),
        }
    )
    groups = kinds.groupby(list(kinds))
    kind, cells = groups.ngroup().to_numpy(), groups.size().index.to_frame(index=False)
    cells["prior"] = np.bincount(kind, np.exp(hypotheses.grid.log_prior))
    parts = [
        cells.assign(participant=name, model=model, probability=np.bincount(kind, posterior))
        for name, posterior in shown_posteriors(hypotheses, fit).items()
    ]
    return pd.concat(parts)[COLUMNS]


def _favourites(hypotheses: Hypotheses, task: Gridworld) -> list[str]:
    """The restaurant whose two courses sum highest. Those that are tied by design share a name."""
    names: dict[bytes, list[str]] = {}
    for name in task.restaurants.values():
        courses = {f"{name}_now", f"{name}_later"} & hypotheses.parameters.keys()
        total = sum(map(hypotheses.column, courses), np.zeros(hypotheses.grid.size))
        names.setdefault(total.tobytes(), []).append(name)
    totals = np.array([np.frombuffer(total) for total in names])
    is_best = np.isclose(totals, totals.max(axis=0), rtol=1e-12, atol=1e-12)
    labels = np.array([" = ".join(equals) for equals in names.values()])
    return [*np.where(is_best.sum(axis=0) > 1, TIE, labels[is_best.argmax(axis=0)])]


def _biases(hypotheses: Hypotheses, horizon: int, learns: bool) -> list[str]:
    column = hypotheses.column
    discounts, foresees = (column("discount") > 0) | (column("beta") < 1), column("sophisticated")
    has: dict[str, Bools] = {
        "naive": discounts & (foresees == 0),
        "sophisticated": discounts & (foresees > 0),
        "myopic": hypotheses.is_myopic(horizon, learns),
    }
    if hypotheses.model.belief:
        is_known = "belief_open" in hypotheses.parameters
        has["false belief"] = column("belief_open") < 1 if is_known else np.ones_like(discounts)
    patterns, pattern = np.unique([*has.values()], axis=1, return_inverse=True)
    labels = [" + ".join(np.array([*has])[held]) or NO_BIAS for held in patterns.T]
    return [labels[at] for at in pattern.ravel()]
