"""The models, ranked by their scores on single answers."""

import numpy as np
import pandas as pd

from biaslab.arrays import Bools, Floats
from biaslab.inference.posterior import model_probabilities
from biaslab.studies.anchoring.scales import floats

DECISIVE_ODDS = 20
"""The best model beats another if the odds reach this, and their logarithm two standard errors."""


def is_beaten(gaps: Floats, errors: Floats | float) -> Bools:
    return np.asarray((gaps >= np.log(DECISIVE_ODDS)) & (gaps >= 2 * errors))


def evidence_table(scores: pd.DataFrame, column: str) -> pd.DataFrame:
    """Best first. Errors say how each gap would vary with other people."""
    models = scores["model"].unique()[::-1]  # Of models that score alike, the simpler goes first.
    people = scores.pivot_table(column, "person", "model", "sum")[models]
    totals = floats(people.sum()).round(6)
    best = int(totals.argmax())
    # With one person there is nobody to vary, and the odds alone decide.
    errors = np.sqrt(len(people) * floats(people.sub(people.iloc[:, best], axis=0).var().fillna(0)))
    table = pd.DataFrame({"model": models, "log_evidence": totals}).assign(
        model_probability=model_probabilities(totals),
        difference=totals[best] - totals,
        difference_se=errors,
        ties_with_best=~is_beaten(totals[best] - totals, errors),
    )
    return table.sort_values("difference", kind="stable", ignore_index=True)
