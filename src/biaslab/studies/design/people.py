"""How many people the best candidate needs, from the simulations that ranked it."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from biaslab.arrays import Floats
from biaslab.studies.design.settings import MODEL, DesignStudy
from biaslab.studies.simulated.decisions import DECISIVE_ODDS, most_common_model
from biaslab.studies.simulated.shares import Z_95, share_columns

POWER = 0.8
MAJORITY = 0.9
"""The share of people who follow the model that is to be found."""
CORRELATION = 0.3
"""Of a parameter with another measure: the effect that is to be found."""
GROUPS = 200
_SIZES = (5, 10, 15, 20, 30, 40, 60, 80, 100, 150, 200, 300, 400, 600, 1000, 2000)
_POOL_PER_PERSON = 4
"""A sample that takes much of the simulated pool would mostly repeat the pool's own luck."""


def people_table(
    study: DesignStudy, rows: pd.DataFrame, planned: int, rng: np.random.Generator
) -> pd.DataFrame:
    """As `people.csv`, from one candidate's simulations, of `planned` people each."""
    models = study.simulated_models()
    evidence = [rows[rows["model"] == one].filter(like="log_evidence").to_numpy() for one in models]
    found: dict[str, object]
    if study.about == MODEL and study.is_anchoring:
        found = {"people": planned, **_decisive(evidence)}
    elif study.about == MODEL:
        found = _most_common(evidence, rng)
    elif study.is_anchoring:
        found = {"people": planned, **_width(rows)}
    else:
        found = _correlated(rows)
    table = pd.DataFrame([{"candidate": rows["candidate"].iloc[0], **found}])
    columns = ["candidate", "people", "measure", "value", "low", "high", "most_tried"]
    return table.reindex(columns=columns).astype({"people": "Int64", "most_tried": "Int64"})


def _most_common(evidence: Sequence[Floats], rng: np.random.Generator) -> dict[str, object]:
    """The least size at which samples from the pool find each model, by a real study's rule."""
    sizes = [size for size in _SIZES if size * _POOL_PER_PERSON <= len(evidence[0])]
    pool, order = np.stack(evidence), list(range(len(evidence)))
    for size in sizes:
        rates = []
        for truth in order:
            if (rate := _power(pool, truth, size, rng)) is None:
                order.insert(0, order.pop(order.index(truth)))  # It is likely to fail again.
                break
            rates.append(rate)
        else:
            return {"people": size, "measure": "power", "value": min(rates), "most_tried": size}
    return {"measure": "power", "most_tried": sizes[-1]}


def _power(pool: Floats, truth: int, size: int, rng: np.random.Generator) -> float | None:
    """None as soon as it cannot reach `POWER`."""
    shares = np.full(len(pool), (1 - MAJORITY) / (len(pool) - 1))
    shares[truth], misses = MAJORITY, 0
    for _ in range(GROUPS):
        sample = pool[rng.choice(len(pool), size, p=shares), rng.integers(pool.shape[1], size=size)]
        misses += most_common_model(sample) != truth
        if GROUPS - misses < POWER * GROUPS:
            return None
    return 1 - misses / GROUPS


def _decisive(evidence: Sequence[Floats]) -> dict[str, object]:
    """How often an experiment clearly favours the true model, for the model that does worst."""
    hits = min(
        (logs[:, truth] - np.delete(logs, truth, axis=1).max(axis=1) >= np.log(DECISIVE_ODDS)).sum()
        for truth, logs in enumerate(evidence)
    )
    return {"measure": "power", **share_columns("value", hits, np.array(len(evidence[0])))}


def _width(rows: pd.DataFrame) -> dict[str, object]:
    """The median width of the 95% interval, and the range that holds 95% of the widths."""
    is_ratio = (rows["low"] > 0).all()
    widths = rows["high"] / rows["low"] if is_ratio else rows["high"] - rows["low"]
    value, low, high = widths.quantile([0.5, 0.025, 0.975])
    return {"measure": "factor" if is_ratio else "width", "value": value, "low": low, "high": high}


def _correlated(rows: pd.DataFrame) -> dict[str, object]:
    """Noise in the estimates shrinks a correlation by their own correlation with the truth."""
    if min(rows["true"].nunique(), rows["median"].nunique()) < 2:
        return {"measure": "correlation"}
    value = min(rows["true"].rank().corr(rows["median"].rank()), 1 - 1e-12)
    # Fisher's z, with the variance that Spearman's correlation has.
    low, high = np.tanh(
        np.arctanh(value) + np.array([-1, 1]) * Z_95 * (1.06 / (len(rows) - 3)) ** 0.5
    )
    found: dict[str, object] = {"measure": "correlation", "value": value, "low": low, "high": high}
    if low > 0:
        needed = 1.06 * ((Z_95 + ndtri(POWER)) / math.atanh(CORRELATION * value)) ** 2 + 3
        found["people"] = math.ceil(needed)
    return found
