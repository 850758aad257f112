"""Each person's posterior over the free parameters of one model."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.inference.marginals import summarise
from biaslab.inference.posterior import update
from biaslab.studies.choices.fit import Labels
from biaslab.studies.choices.hypotheses import Hypotheses

FEW_PEOPLE = 8
"""Up to this many, results hold each person's whole posterior, and figures show each by name."""

_BLOCK_CELLS = 2**22
_ESTIMATES = ("mean", "sd", "median", "low", "high", "information")
_FLAGS = ("barely_moved", "at_edge", "too_coarse")
PARAMETER_COLUMNS = ("parameter", "prior_mean", *_ESTIMATES, *_FLAGS)
MARGINAL_COLUMNS = ("parameter", "value", "prior", "probability")
JOINT_COLUMNS = ("first", "second", "first_value", "second_value", "probability")


def posteriors(log_prior: Floats, log_likelihood: Floats) -> Iterator[tuple[slice, Floats]]:
    """The posteriors of a few people at a time."""
    length = max(1, _BLOCK_CELLS // len(log_prior))
    for start in range(0, len(log_likelihood), length):
        people = slice(start, start + length)
        yield people, update(log_prior, log_likelihood[people]).probabilities


def parameter_table(
    hypotheses: Hypotheses, people: Labels, log_likelihood: Floats, level: float
) -> pd.DataFrame:
    """Estimates, intervals and flags. They are blank for a person whom the model rules out."""
    parts = []
    for rows, posterior in posteriors(hypotheses.grid.log_prior, log_likelihood):
        for name in hypotheses.free:
            axis, marginal = hypotheses.marginal(posterior, name)
            summary = summarise(axis, marginal, level, hypotheses.parameters[name].limits)
            columns = {column: getattr(summary, column) for column in (*_ESTIMATES, *_FLAGS)}
            start = {"participant": people[rows], "parameter": name}
            prior_mean = {"prior_mean": axis.values @ axis.weights}
            parts.append(pd.DataFrame(start | prior_mean | columns, range(len(people))[rows]))
    return _stacked(parts, PARAMETER_COLUMNS)


def marginal_table(hypotheses: Hypotheses, people: Labels, log_likelihood: Floats) -> pd.DataFrame:
    """The prior and the posterior of each value of each free parameter."""
    posterior = update(hypotheses.grid.log_prior, log_likelihood).probabilities
    parts = []
    for name in hypotheses.free:
        axis, marginal = hypotheses.marginal(posterior, name)
        person = np.repeat(np.arange(len(people)), len(axis))
        columns = {
            "participant": people[person],
            "parameter": name,
            "value": np.tile(axis.values, len(people)),
            "prior": np.tile(axis.weights, len(people)),
            "probability": marginal.ravel(),
        }
        parts.append(pd.DataFrame(columns, person))
    return _stacked(parts, MARGINAL_COLUMNS)


def joint_table(hypotheses: Hypotheses, people: Labels, log_likelihood: Floats) -> pd.DataFrame:
    """The posterior of each pair of values, for each pair of parameters that can differ freely."""
    posterior = update(hypotheses.grid.log_prior, log_likelihood).probabilities
    parts = []
    for first, second in itertools.combinations(hypotheses.free, 2):
        one, other = hypotheses.parameters[first], hypotheses.parameters[second]
        is_tied = hypotheses.is_tied(first) or hypotheses.is_tied(second)
        if one.axis == other.axis or is_tied:
            continue
        joint = hypotheses.grid.marginal(posterior, one.axis, other.axis)
        person, row, column = np.indices(joint.shape).reshape(3, -1)
        cells = pd.Series(joint.ravel()).groupby([person, one.values[row], other.values[column]])
        summed = cells.sum()
        owner, first_value, second_value = map(summed.index.get_level_values, range(3))
        columns = {
            "participant": people[owner],
            "first": first,
            "second": second,
            "first_value": first_value,
            "second_value": second_value,
            "probability": summed.to_numpy(),
        }
        parts.append(pd.DataFrame(columns, owner))
    return _stacked(parts, JOINT_COLUMNS)


def _stacked(parts: list[pd.DataFrame], columns: tuple[str, ...]) -> pd.DataFrame:
    """The parts in the order of their people, whose numbers are the index."""
    if not parts:
        return pd.DataFrame(columns=["participant", *columns])
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
