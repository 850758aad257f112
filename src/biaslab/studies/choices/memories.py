"""What a model remembers at every trial, averaged over each person's posterior."""

import numpy as np

from biaslab.arrays import Floats
from biaslab.models.engine import Personal
from biaslab.models.posteriors import Posteriors
from biaslab.settings.outside import CodeFault, blamed

_NEGLIGIBLE = 1e-14
_POINTS_AT_ONCE = 1024


def mean_memories(
    engine: Personal, posteriors: Posteriors, first_person: int, rows: slice
) -> dict[str, Floats]:
    """Each entry of the memory before each of these rows' choices. NaN for a person ruled out."""
    means = {name: np.zeros(len(engine.same)) for name in engine.remembers}
    run, is_known = posteriors.hypotheses.habits_per_policy, np.zeros(len(engine.same), dtype=bool)
    if not engine.remembers:
        return {}
    for person in range(len(posteriors)):
        weights = posteriors[person : person + 1].probabilities.reshape(-1, run).sum(axis=1)
        likely = np.flatnonzero(weights > _NEGLIGIBLE)
        for first in range(0, len(likely), _POINTS_AT_ONCE):
            chosen = likely[first : first + _POINTS_AT_ONCE]
            p = {k: v[None] for k, v in posteriors.points(person, chosen * run).columns().items()}
            for at, memory in engine.memories(first_person + person, p):
                is_known[at] = True
                for name, values in memory.items():
                    each = np.broadcast_to(values, (len(at), len(chosen)))
                    means[name][at] += np.einsum("rp,p->r", each, weights[chosen])
    for name, total in means.items():
        if np.isnan(total).any():
            with blamed(posteriors.hypotheses.model.model, "update"):
                raise CodeFault(
                    f"the memory of {name!r} becomes NaN. Guard each division and logarithm."
                )
    return {name: np.where(is_known, total, np.nan)[rows] for name, total in means.items()}
