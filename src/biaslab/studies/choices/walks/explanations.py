"""The joint posterior over taste, noise and bias in a gridworld."""

import numpy as np
import pandas as pd

from biaslab.arrays import Bools, Floats
from biaslab.inference.posterior import normalise
from biaslab.models.hypotheses import Points
from biaslab.models.posteriors import FEW_PEOPLE, Posteriors
from biaslab.tasks.common.observed import Trials
from biaslab.tasks.gridworld import Gridworld

COLUMNS = ["participant", "model", "favourite", "alpha", "bias", "prior", "probability"]
NO_BIAS, TIE = "none", "(tie)"


def explanation_table(
    model: str, posteriors: Posteriors, task: Gridworld, trials: Trials
) -> pd.DataFrame:
    """The prior and posterior of each favourite restaurant, precision and kind of bias."""
    hypotheses = posteriors.hypotheses
    shown: dict[str, tuple[Points, Floats, Floats]]
    if not hypotheses.continuous:
        shown = {
            name: (hypotheses, hypotheses.grid.log_prior, own)
            for name, own in posteriors.shown(trials.people).items()
        }
    else:
        each = zip(trials.people, posteriors.log_prior, posteriors.probabilities, strict=True)
        shown = {
            name: (posteriors.points(at), prior, own) for at, (name, prior, own) in enumerate(each)
        }
    parts = []
    for name, (points, log_prior, posterior) in shown.items():
        kinds = {
            "favourite": _favourites(points, task),
            "alpha": points.column("alpha"),
            "bias": _biases(points, trials),
        }
        if hypotheses.parameters["alpha"].prior:
            kinds["alpha"] = 10 ** np.round(np.log10(points.column("alpha")))
        masses = {"prior": normalise(log_prior).probabilities, "probability": posterior}
        cells = pd.DataFrame(kinds | masses).groupby(list(kinds), as_index=False).sum()
        parts.append(cells.assign(participant=name, model=model))
    table = pd.concat(parts)
    if len(shown) > FEW_PEOPLE:
        table = (
            table.groupby(COLUMNS[1:5], as_index=False)[COLUMNS[5:]].sum().assign(participant="")
        )
        table[COLUMNS[5:]] /= table[COLUMNS[5:]].sum()
    return table[COLUMNS]


def explanation_chances(joint: pd.DataFrame) -> pd.DataFrame:
    """The prior and posterior of each kind of bias, and of the most noise that a model allows."""
    kinds = joint["bias"].str.replace(" + ", "|").str.get_dummies().astype(bool)
    kinds = kinds[sorted(kinds, key=lambda name: name != NO_BIAS)].rename(
        columns={NO_BIAS: "no bias"}
    )
    alphas = joint.groupby("model")["alpha"]
    least = alphas.transform("min")
    kinds["most noise"] = (joint["alpha"] == least) & (least < alphas.transform("max"))
    parts = [joint[holds].assign(explanation=str(name)) for name, holds in kinds.items()]
    groups = pd.concat(parts).groupby(["explanation", "participant", "model"], sort=False)
    return groups[["prior", "probability"]].sum().reset_index()


def _favourites(hypotheses: Points, task: Gridworld) -> list[str]:
    """The restaurant whose two courses sum highest. Those that are tied by design share a name."""
    names: dict[bytes, list[str]] = {}
    for name in task.restaurants.values():
        courses = {f"{name}_now", f"{name}_later"} & hypotheses.model.utility.keys()
        total = sum(map(hypotheses.column, courses), np.zeros(hypotheses.size))
        names.setdefault(total.tobytes(), []).append(name)
    totals = np.array([np.frombuffer(total) for total in names])
    is_best = np.isclose(totals, totals.max(axis=0), rtol=1e-12, atol=1e-12)
    labels = np.array([" = ".join(equals) for equals in names.values()])
    return [*np.where(is_best.sum(axis=0) > 1, TIE, labels[is_best.argmax(axis=0)])]


def _biases(hypotheses: Points, trials: Trials) -> list[str]:
    column, biases = hypotheses.column, hypotheses.biases(trials)
    discounts, foresees = biases["present_bias"], column("sophisticated")
    is_partial = any(map(hypotheses.model.stated().get, ("expected_beta", "naivety")))
    has: dict[str, Bools] = {
        "naive": discounts & (foresees == 0) & (not is_partial),
        "partly naive": discounts & is_partial,
        "sophisticated": discounts & (foresees > 0),
        "myopic": biases["reward_myopia"] | biases["update_myopia"],
    }
    if hypotheses.model.belief:
        is_known = any("open" in one for one in hypotheses.model.belief.values)
        has["false belief"] = column("belief_open") < 1 if is_known else np.ones_like(discounts)
    patterns, pattern = np.unique([*has.values()], axis=1, return_inverse=True)
    labels = [" + ".join(np.array([*has])[held]) or NO_BIAS for held in patterns.T]
    return [labels[at] for at in pattern.ravel()]
