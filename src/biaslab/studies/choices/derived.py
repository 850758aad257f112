"""Each person's posterior over what a model derives from its parameters."""

import numpy as np
import pandas as pd

from biaslab.models.base import Model
from biaslab.models.posteriors import Posteriors
from biaslab.settings.outside import blamed
from biaslab.studies.choices.fit import Labels
from biaslab.tasks.common.base import by_name

COLUMNS = ("participant", "quantity", "mean", "median", "low", "high")


def derived_table(posteriors: Posteriors, people: Labels, level: float) -> pd.DataFrame:
    """A person whom the model rules out has no rows."""
    cls, rows = posteriors.hypotheses.model.model, []
    for person in range(len(people)) if cls.derived is not Model.derived else ():
        mass = posteriors[person : person + 1].probabilities[0]
        if not len(held := np.flatnonzero(mass > 0)):
            continue
        with blamed(cls, "derived"), np.errstate(all="ignore"):
            found = by_name(cls().derived(posteriors.points(person, held).columns()))
            for name, given in found.items():
                values = np.broadcast_to(given, len(held))
                order = np.argsort(values)
                cuts = [0.5, (1 - level) / 2, (1 + level) / 2]
                at = np.searchsorted(np.cumsum(mass[held[order]])[:-1], cuts)
                rows.append((people[person], name, mass[held] @ values, *values[order[at]]))
    return pd.DataFrame(rows, columns=COLUMNS)
