"""Runs a recovery study's simulations, and keeps a few numbers from each."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from biaslab.studies.recovery.effects import effect_decisions
from biaslab.studies.recovery.settings import RecoverySimulation
from biaslab.studies.simulated.agents import EVEN_MIX, AgentSimulator
from biaslab.studies.simulated.batches import Batch, Share, batches_of, check_work
from biaslab.studies.simulated.simulator import Simulator

LIKELIHOOD = "(likelihood)"
"""Stands for a parameter in the rows that rank the true hypothesis's likelihood."""

_POPULATION_WORK = 5
"""A population takes about this many times the work of its people."""
_KEYS = ["batch", "model", "simulation"]
_ESTIMATES = ["true", "mean", "median", "low", "high", "mass", "information", "rank"]


class Simulated(NamedTuple):
    estimates: pd.DataFrame
    evidence: pd.DataFrame
    decisions: pd.DataFrame


_COLUMNS = (
    [*_KEYS, "condition", "parameter", *_ESTIMATES],
    [*_KEYS, "fitted_model", "log_evidence"],
    ["batch", "model", "decision", "contrast", "people", "groups", "right", "wrong"],
)


def simulate(
    simulator: Simulator, settings: RecoverySimulation, seed: int, share: Share
) -> Simulated:
    total, sizes, models = settings.simulation_count, settings.sizes(), simulator.models
    batches = batches_of("recovery", models, total, simulator.batch_size())
    work = len(models) * simulator.work(total)
    if settings.effect:
        batches += batches_of("effect", settings.effect_models(), settings.groups, 1)
        work += _POPULATION_WORK * simulator.work(settings.groups * sum(sizes))
    elif sizes:
        truths = models if settings.is_anchoring else [*models, EVEN_MIX]
        batches += batches_of("power", truths, settings.groups, simulator.batch_size(sizes))
        work += len(truths) * simulator.work(settings.groups, sizes)
    check_work(
        work, settings, "`simulations`, `groups`, `sample_sizes`" if sizes else "`simulations`"
    )

    parts: list[list[pd.DataFrame]] = [[] for _ in _COLUMNS]
    for number, batch in share.of(batches):
        rng = batch.rng(seed)
        if batch.purpose == "effect":
            assert settings.effect and isinstance(simulator, AgentSimulator)
            made = [[], [], [effect_decisions(simulator, batch.model, settings.effect, sizes, rng)]]
        elif batch.purpose == "power":
            made = [[], [], [simulator.decide(batch.model, batch.count, sizes, rng)]]
        else:
            made = [*_recover(simulator, batch, settings.credible_level, rng), []]
        for kept, tables in zip(parts, made, strict=True):
            kept += [table.assign(batch=number, model=batch.model) for table in tables]
    return Simulated(
        *(
            pd.concat(tables or [pd.DataFrame()], ignore_index=True).reindex(columns=columns)
            for tables, columns in zip(parts, _COLUMNS, strict=True)
        )
    )


def _recover(
    simulator: Simulator, batch: Batch, level: float, rng: np.random.Generator
) -> tuple[list[pd.DataFrame], list[pd.DataFrame]]:
    fitted = simulator.run(batch.model, batch.count, rng)
    rows = pd.DataFrame({"simulation": batch.first + 1 + np.arange(batch.count)})
    estimates = [
        rows.assign(condition=one.condition, parameter=one.parameter, **one.columns(level, rng))
        for one in fitted.estimates
    ]
    estimates += [
        rows.assign(condition=condition, parameter=LIKELIHOOD, rank=ranks)
        for condition, ranks in fitted.likelihood_ranks.items()
    ]
    evidence = [
        rows.assign(fitted_model=name, log_evidence=column)
        for name, column in zip(simulator.models, fitted.log_evidence.T, strict=True)
    ]
    return estimates, evidence


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """The jobs' rows, as one job would have written them."""
    return table.sort_values("batch", kind="stable", ignore_index=True).drop(columns="batch")
