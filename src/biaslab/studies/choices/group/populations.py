"""One model's population in each condition, its people's shrunk estimates, and the differences."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from biaslab.arrays import Bools, Floats
from biaslab.inference.contrasts import PopulationMean, difference
from biaslab.inference.marginals import summarise
from biaslab.inference.population import Population, fit_population
from biaslab.inference.resolution import Doubts, doubts_about_mean
from biaslab.models.hypotheses import Hypotheses
from biaslab.models.posteriors import Posteriors
from biaslab.studies.choices.fit import Fit, Labels
from biaslab.studies.choices.group.samples import POOLED, Sample, labelled, samples
from biaslab.studies.choices.parameters import parameter_table
from biaslab.tasks.common.observed import Trials

UNDETERMINED_SHARE = 0.8
"""An interval that spans this much of what the grid allows says next to nothing."""

FLAGS = ["at_edge", "too_coarse"]

COLUMNS = {
    "population": (
        *("condition", "model", "parameter", "people", "prior_mean", "mean", "low", "high"),
        *("undetermined", "at_edge", "too_coarse"),
        *("median", "median_low", "median_high", "spread", "spread_low", "spread_high"),
    ),
    "effects": ("model", "parameter", "term", "estimate", "low", "high", "scale", "bayes_factor"),
    "population_evidence": ("model", "log_evidence", "error"),
    "population_weights": ("condition", "model", "parameter", "value", "prior", "probability"),
    "shrunk": (
        *("condition", "model", "participant", "parameter", "mean", "sd", "median", "low", "high"),
        "unshrunk_mean",
    ),
    "condition_differences": (
        *("model", "parameter", "first", "second", "difference", "low", "high", "people_in_both"),
        *FLAGS,
    ),
}


@dataclass(frozen=True)
class _Estimates:
    people: Labels
    means: dict[str, PopulationMean]
    flags: pd.DataFrame


def population_tables(
    model: str, hypotheses: Hypotheses, fit: Fit, trials: Trials, level: float
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Parts of the tables in `COLUMNS`. It takes two people whom the model allows."""
    if not hypotheses.free or hypotheses.continuous:
        return
    log_prior, by_condition = hypotheses.grid.log_prior, {}
    biased = hypotheses.is_biased(trials)
    for sample in samples(fit, hypotheses):
        population = fit_population(hypotheses.grid, sample.posteriors.log_likelihood)
        if population.counts.sum() < 2:
            continue
        means = _means(hypotheses, population, biased)
        table = _mean_table(hypotheses, population, means, biased, level)
        table = with_doubts(table, sample.posteriors, np.exp(population.log_weights))
        if sample.condition != POOLED:
            by_condition[sample.condition] = _Estimates(
                sample.people, means, table.set_index("parameter")[FLAGS]
            )
        tables = {
            "population": table,
            "population_weights": _weight_table(hypotheses, np.exp(population.log_weights)),
            "shrunk": _shrunk_table(hypotheses, sample, population.log_tilt(log_prior), level),
        }
        for name, table in tables.items():
            yield name, labelled(table, condition=sample.condition, model=model)
    yield "condition_differences", labelled(_difference_table(by_condition, level), model=model)


def with_doubts(means: pd.DataFrame, own: Posteriors, weights: Floats) -> pd.DataFrame:
    """Flags each mean that a finer or wider list would move. `weights` are the population's."""
    hypotheses, table = own.hypotheses, means.set_index("parameter")
    each = [block.doubts for _, block in own.blocks()]
    for name, reach in hypotheses.ranges.items():
        people = Doubts(*map(np.concatenate, zip(*(one[name] for one in each), strict=True)))
        names = [key for key, one in hypotheses.parameters.items() if one.axis == name]
        rows = table.index.intersection([*names, f"{name}_if_finite"])
        margin = (table["high"] - table["low"])[rows].min() / 2
        found = doubts_about_mean(*hypotheses.marginal(weights, name), reach, people, margin)
        table.loc[rows, FLAGS] |= np.array(found)
        # An interval that an end of the list cuts off is not the normal one that was assumed.
        ends = hypotheses.grid.axes[name].values
        table.loc[rows, "undetermined"] |= table.loc[rows, ["low", "high"]].isin(ends).any(axis=1)
        if any(name in none for none in hypotheses.model.model.biases.values()):
            table.loc[table.index == "p_biased", "too_coarse"] |= found[1]
    return table.reset_index()


def _quantities(hypotheses: Hypotheses, biased: Bools, weights: Floats) -> dict[str, Floats]:
    """Finite values per hypothesis, whose means under `weights` are the ones to report."""
    values = {}
    for name in hypotheses.free:
        column = hypotheses.column(name)
        finite = np.isfinite(column)
        if finite.all():
            values[name] = column
        elif (share := weights @ finite) > 0:
            # A ratio of two means, linearised so that it has the right value and variance.
            ratio = weights[finite] @ column[finite] / share
            if np.ptp(column[finite]) > 0:
                values[f"{name}_if_finite"] = ratio + np.where(finite, column - ratio, 0.0) / share
            values[f"p_{name}_finite"] = finite.astype(float)
    if biased.any() and not biased.all():
        values["p_biased"] = biased.astype(float)
    return values


def _means(
    hypotheses: Hypotheses, population: Population, biased: Bools
) -> dict[str, PopulationMean]:
    quantities = _quantities(hypotheses, biased, np.exp(population.log_weights))
    means = {name: population.mean(values) for name, values in quantities.items()}
    for name in hypotheses.free:
        if (key := f"{name}_if_finite") in means:
            values = hypotheses.parameters[name].values
            means[key] = replace(means[key], limits=(values.min(), values[values < np.inf].max()))
    return means


def _mean_table(
    hypotheses: Hypotheses,
    population: Population,
    means: dict[str, PopulationMean],
    biased: Bools,
    level: float,
) -> pd.DataFrame:
    prior, weights = np.exp(hypotheses.grid.log_prior), np.exp(population.log_weights)
    under_prior, rows = _quantities(hypotheses, biased, prior), []
    for name, mean in means.items():
        low, high = mean.interval(level)
        undetermined = high - low > UNDETERMINED_SHARE * np.ptp(mean.limits)
        estimates = (prior @ under_prior[name], mean.value, low, high)
        rows.append(
            (
                name,
                int(mean.people),
                *estimates,
                undetermined,
                *_grid_flags(hypotheses, weights, name),
            )
        )
    return pd.DataFrame(rows, columns=COLUMNS["population"][2:11])


def _grid_flags(hypotheses: Hypotheses, weights: Floats, name: str) -> tuple[bool, bool]:
    name = name if name in hypotheses.free else name.removesuffix("_if_finite")
    if name not in hypotheses.free:
        return False, False
    limits = hypotheses.parameters[name].limits
    summary = summarise(*hypotheses.marginal(weights, name), limits=limits)
    return bool(summary.at_edge), bool(summary.too_coarse)


def _weight_table(hypotheses: Hypotheses, weights: Floats) -> pd.DataFrame:
    parts = []
    for name in hypotheses.free:
        axis, marginal = hypotheses.marginal(weights, name)
        columns = {"value": axis.values, "prior": axis.weights, "probability": marginal}
        parts.append(pd.DataFrame({"parameter": name, **columns}))
    return pd.concat(parts, ignore_index=True)


def _shrunk_table(
    hypotheses: Hypotheses, sample: Sample, log_tilt: Floats, level: float
) -> pd.DataFrame:
    alone, shrunk = (
        parameter_table(Posteriors.on_grid(hypotheses, logs), sample.people, level)
        for logs in (sample.posteriors.log_likelihood, sample.posteriors.log_likelihood + log_tilt)
    )
    return shrunk.assign(unshrunk_mean=alone["mean"])


def _difference_table(by_condition: dict[str, _Estimates], level: float) -> pd.DataFrame:
    rows = []
    for (first, one), (second, other) in combinations(by_condition.items(), 2):
        _, here, there = np.intersect1d(one.people, other.people, return_indices=True)
        for name in (name for name in one.means if name in other.means):
            means = one.means[name], other.means[name]
            in_both = int(means[0].counts[here] @ means[1].counts[there])
            rows.append(
                (
                    name,
                    first,
                    second,
                    *difference(*means, (here, there), level),
                    in_both,
                    *(one.flags.loc[name] | other.flags.loc[name]),
                )
            )
    return pd.DataFrame(rows, columns=COLUMNS["condition_differences"][1:])
