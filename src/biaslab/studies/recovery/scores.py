"""How well parameters and models came back, from the rows that `trials.simulate` keeps."""

import numpy as np
import pandas as pd

from biaslab.inference.calibration import uniformity
from biaslab.inference.posterior import model_probabilities
from biaslab.studies.recovery.trials import LIKELIHOOD
from biaslab.studies.simulated.shares import share_columns

FALSE_ALARMS = 0.01
"""The most that a correct fit risks failing any of a study's rank checks."""

KEYS = ["model", "condition", "parameter"]
_SCORES = ["simulations", "correlation", "rmse", "true_sd", "information"]
_COVERAGE = ["coverage", "se", "low", "high", "expected_coverage"]
_CURVE = np.arange(51) / 50
_TIED = 1e-9


def recovered_table(estimates: pd.DataFrame) -> pd.DataFrame:
    """As `recovered.csv`: a row per simulation and parameter."""
    return estimates[estimates["parameter"] != LIKELIHOOD]


def count_table(recovered: pd.DataFrame) -> pd.DataFrame:
    """As `true_and_recovered.csv`: how often each true value gave each posterior median."""
    table = (
        recovered.groupby([*KEYS, "true", "median"], sort=False).size().reset_index(name="count")
    )
    totals = table.groupby([*KEYS, "true"])["count"].transform("sum")
    return table.assign(share=table["count"] / totals)


def recovery_table(recovered: pd.DataFrame) -> pd.DataFrame:
    """As `recovery.csv`: a row per model, condition and parameter."""
    rows = [
        dict(zip(KEYS, keys, strict=True)) | _scores(group)
        for keys, group in recovered.groupby(KEYS, sort=False)
    ]
    return pd.DataFrame(rows, columns=[*KEYS, *_SCORES, *_COVERAGE])


def _scores(rows: pd.DataFrame) -> dict[str, object]:
    true, mean = rows["true"].to_numpy(), rows["mean"].to_numpy()
    is_finite = np.isfinite(true).all() and np.isfinite(mean).all()
    varies = rows["true"].nunique() > 1 and rows["median"].nunique() > 1
    covered = (rows["low"] <= rows["true"]) & (rows["true"] <= rows["high"])
    coverage = share_columns("coverage", np.array(covered.sum()), np.array(len(rows)))
    return {
        "simulations": len(rows),
        "correlation": rows["true"].rank().corr(rows["median"].rank()) if varies else np.nan,
        "rmse": np.sqrt(np.mean((mean - true) ** 2)) if is_finite else np.nan,
        "true_sd": true.std() if is_finite else np.nan,
        "information": rows["information"].mean(),
        **{name: float(value) for name, value in coverage.items()},
        "expected_coverage": rows["mass"].mean(),
    }


def calibration_table(estimates: pd.DataFrame) -> pd.DataFrame:
    """As `calibration.csv`. The checks share `FALSE_ALARMS` equally."""
    rows = [
        (*keys, len(ranks), *uniformity(ranks.to_numpy()))
        for keys, ranks in estimates.groupby(KEYS, sort=False)["rank"]
    ]
    table = pd.DataFrame(rows, columns=[*KEYS, "simulations", "distance", "p_value"])
    return table.assign(uniform=table["p_value"] >= FALSE_ALARMS / max(len(table), 1))


def rank_table(estimates: pd.DataFrame) -> pd.DataFrame:
    """As `ranks.csv`: the share of ranks up to each point, less the point, with its limit."""
    groups = estimates.groupby(KEYS, sort=False)["rank"]
    rows = [
        (*keys, point, float((ranks.to_numpy() <= point).mean() - point), limit)
        for keys, ranks in groups
        # Dvoretzky, Kiefer and Wolfowitz's bound, which is a little wider than the exact test.
        for limit in [np.sqrt(np.log(2 * groups.ngroups / FALSE_ALARMS) / (2 * len(ranks)))]
        for point in _CURVE
    ]
    return pd.DataFrame(rows, columns=[*KEYS, "rank", "excess", "limit"])


def confusion_table(evidence: pd.DataFrame) -> pd.DataFrame:
    """As `confusion.csv`: how often each model has the most evidence. Ties split evenly."""
    models, parts = list(evidence["fitted_model"].unique()), []
    for model, rows in evidence.groupby("model", sort=False):
        wide = rows.set_index(["simulation", "fitted_model"])["log_evidence"].unstack()
        logs = wide[models].to_numpy(float)
        is_best = logs >= logs.max(axis=1, keepdims=True) - _TIED
        wins = (is_best / is_best.sum(axis=1, keepdims=True)).sum(axis=0)
        parts.append(
            pd.DataFrame(
                {"model": model, "fitted_model": models, "simulations": len(logs)}
                | share_columns("share", wins, np.array(len(logs)))
                | {"mean_probability": model_probabilities(logs).mean(axis=0)}
            )
        )
    return pd.concat(parts, ignore_index=True)
