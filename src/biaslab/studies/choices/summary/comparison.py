"""Which model explains the choices, and how clearly."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from biaslab.inference.terms import covariates
from biaslab.studies.choices.group.settings import Effects
from biaslab.studies.choices.shown import Shown
from biaslab.studies.choices.thresholds import SURE, TELLING_FACTOR

_TELLING = np.log(TELLING_FACTOR)
_ERRORS = 2
"""A gap between two sampled evidences counts from this many of its standard errors."""


class Comparison(NamedTuple):
    table: pd.DataFrame
    """A row per model, from the best."""
    log_factor: float
    """For one person: of the best model against the next."""
    unclear: int
    """People whose two best models are too close to tell."""
    ruled_out: int
    """People whom no model allows."""


def comparison_of(shown: Shown) -> Comparison:
    logs = shown.evidence[shown.ranked].to_numpy()
    possible = logs[np.isfinite(logs).any(axis=1)]
    ordered = np.sort(np.column_stack([possible, np.full(len(possible), -np.inf)]))
    margin = ordered[:, -1] - ordered[:, -2]
    winners = possible.argmax(axis=1)[margin >= _TELLING]
    scores = shown.last("held_out").dropna(subset="log_score")
    totals = (scores["log_score"] * scores["choices"]).groupby(scores["model"]).sum()
    per_choice = totals / scores.groupby("model")["choices"].sum()
    table = {
        "model": shown.ranked,
        "log_evidence": logs[0],
        "wins": np.bincount(winners, minlength=logs.shape[1]),
        "rules_out": np.isneginf(logs).sum(axis=0),
        "held_out": per_choice.reindex(shown.ranked).to_numpy(float),
    }
    first = float(margin[0]) if len(margin) else 0.0
    return Comparison(
        pd.DataFrame(table), first, len(margin) - len(winners), len(logs) - len(margin)
    )


class Selection(NamedTuple):
    table: pd.DataFrame
    best: dict[Any, Any]
    is_clear: bool
    is_oversure: bool
    """Protected exceedance names a winner that sampling does not confirm."""
    close_pairs: pd.DataFrame
    """Models that most people's own choices do not separate: the best and a rival, or a true tie.

    `ahead` is blank for a tie.
    """


def selection_of(shown: Shown) -> Selection | None:
    shares = shown.pooled("group_models")
    if len(shares) < 2 or shares["people"].iloc[0] < 2:
        return None
    shares = shares.set_index("model").loc[shown.ranked].reset_index()
    best = shares.to_dict("records")[0]
    protected, sampled = (best[f"{kind}_exceedance"] > SURE for kind in ("protected", "sampled"))
    pairs = shown.pooled("model_pairs")
    pairs = pairs[pairs["undecided"] > pairs["favour_first"] + pairs["favour_second"]]
    total = pairs["log_bayes_factor"]
    ahead = pairs["first"].where(total > 0, pairs["second"]).where(total.abs() >= _TELLING, "")
    close = pairs.assign(ahead=ahead, log_factor=total.abs())
    return Selection(shares, best, protected and sampled, protected and not sampled, close)


def population_evidence(shown: Shown, study: Effects) -> pd.DataFrame:
    """From the best, with the `gap` to it, and whether that `is_telling`.

    `lacks` names a covariate that the best has an effect for, and this model none.
    """
    if len(rows := shown.pooled("population_evidence")) < 2:
        return pd.DataFrame()
    rows = rows.sort_values("log_evidence", ascending=False)
    gap, error = rows["log_evidence"].iloc[0] - rows["log_evidence"], rows["error"].fillna(0)
    noise = _ERRORS * np.hypot(error, error.iloc[0])
    named = [
        covariates(" + ".join(study.effects_in(shown.models[model].continuous).values()))
        for model in rows["model"]
    ]
    lacks = [next((name for name in named[0] if name not in own), "") for own in named]
    return rows.assign(gap=gap, is_telling=(gap >= _TELLING) & (gap > noise), lacks=lacks)
