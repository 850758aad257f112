"""The information that each candidate is expected to give, and which differences are real."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.inference.posterior import model_probabilities
from biaslab.studies.design.settings import MODEL, DesignStudy
from biaslab.studies.simulated.batches import Share, batches_of, check_work
from biaslab.studies.simulated.shares import Z_95
from biaslab.studies.simulated.simulator import Fitted, Simulator, bits_gained

_GAIN_COLUMNS = ["batch", "candidate", "model", "bits", "most_bits", "responses"]
_ROUNDING = 1e-9


def simulate_gains(
    simulators: Mapping[str, Simulator], study: DesignStudy, seed: int, share: Share
) -> pd.DataFrame:
    """A row per simulation: the bits by which its posterior differs from the prior."""
    total = study.simulation_count
    work = sum(len(one.models) * one.work(total) for one in simulators.values())
    check_work(work, study, "`simulations`, `candidates`")
    batches = [
        batch
        for name, one in simulators.items()
        for batch in batches_of(name, one.models, total, one.batch_size())
    ]
    parts = []
    for number, batch in share.of(batches):
        fitted = simulators[batch.purpose].run(batch.model, batch.count, batch.rng(seed))
        values = (number, batch.purpose, batch.model, *gains(fitted, study.about), fitted.responses)
        columns = dict(zip(_GAIN_COLUMNS, values, strict=True))
        parts.append(pd.DataFrame(columns | _findings(fitted, study.about, batch.rng(seed))))
    return pd.concat(parts) if parts else pd.DataFrame(columns=_GAIN_COLUMNS)


def gains(fitted: Fitted, about: str) -> tuple[Floats, float]:
    """Each simulation's gain, and the prior's entropy. Conditions are independent, so they add."""
    if about == MODEL:
        count = fitted.log_evidence.shape[1]
        return bits_gained(np.full(count, 1 / count), model_probabilities(fitted.log_evidence))
    bits, most = zip(
        *(one.bits() for one in fitted.estimates if one.parameter == about), strict=True
    )
    return np.sum(bits, axis=0), sum(most)


def _findings(fitted: Fitted, about: str, rng: np.random.Generator) -> dict[str, Floats]:
    """What a real study would report of each simulation. The sample size rests on it."""
    if about == MODEL:
        return {f"log_evidence_{n}": column for n, column in enumerate(fitted.log_evidence.T)}
    columns = next(one for one in fitted.estimates if one.parameter == about).columns(0.95, rng)
    return {name: columns[name] for name in ("true", "median", "low", "high")}


def information_table(simulated: pd.DataFrame, layout: pd.DataFrame) -> pd.DataFrame:
    """As `information.csv`, best first. Each true model has its own, equal share of the rows."""
    rows = simulated.sort_values("batch", kind="stable")
    strata = rows.groupby(["candidate", "model"], sort=False)["bits"]
    variances = (strata.var() / strata.size()).groupby("candidate", sort=False)
    own = rows.groupby("candidate", sort=False)
    table = pd.DataFrame(
        {
            "bits": own["bits"].mean(),
            "se": variances.sum() ** 0.5 / variances.size(),
            "most_bits": own["most_bits"].first(),
            "trials": (layout["people"] * layout["trials"]).groupby(layout["candidate"]).sum(),
            "responses": own["responses"].mean(),
            "simulations": own.size(),
        }
    )
    table = table.rename_axis("candidate").sort_values("bits", ascending=False, kind="stable")
    bits, error = table["bits"], table["se"]
    table.insert(2, "low", (bits - Z_95 * error).clip(lower=0))
    table.insert(3, "high", (bits + Z_95 * error).clip(upper=table["most_bits"]))
    table["ties_with_best"] = bits.iloc[0] - bits <= _margin(np.hypot(error, error.iloc[0]))
    table = table.reset_index()
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table


def pair_table(information: pd.DataFrame) -> pd.DataFrame:
    """As `candidate_pairs.csv`. Candidates are simulated independently."""
    rows = [
        (a["candidate"], b["candidate"], a["bits"] - b["bits"], np.hypot(a["se"], b["se"]))
        for a, b in combinations(information.to_dict("records"), 2)
    ]
    table = pd.DataFrame(rows, columns=["first", "second", "difference", "se"])
    return table.assign(told_apart=table["difference"] > _margin(table["se"].to_numpy(float)))


def _margin(errors: Floats) -> Floats:
    return Z_95 * errors + _ROUNDING
