"""Each person's posterior over the free parameters of one model."""

import itertools

import numpy as np
import pandas as pd

from biaslab.models.posteriors import Posteriors
from biaslab.studies.choices.fit import Labels

_ESTIMATES = ("mean", "sd", "median", "low", "high", "information")
_FLAGS = ("barely_moved", "at_edge", "too_coarse")
PARAMETER_COLUMNS = ("parameter", "prior_mean", *_ESTIMATES, *_FLAGS)
MARGINAL_COLUMNS = ("parameter", "value", "prior", "probability")
JOINT_COLUMNS = ("first", "second", "first_value", "second_value", "probability")


def parameter_table(posteriors: Posteriors, people: Labels, level: float) -> pd.DataFrame:
    """Estimates, intervals and flags. They are blank for a person whom the model rules out."""
    parts = []
    for rows, block in posteriors.blocks():
        for name in posteriors.hypotheses.free:
            prior_mean, summary = block.summary(name, level)
            columns = {column: getattr(summary, column) for column in (*_ESTIMATES, *_FLAGS)}
            start = {"participant": people[rows], "parameter": name, "prior_mean": prior_mean}
            parts.append(pd.DataFrame(start | columns, range(len(people))[rows]))
    return _stacked(parts, PARAMETER_COLUMNS)


def marginal_table(posteriors: Posteriors, people: Labels) -> pd.DataFrame:
    """The prior and the posterior of each value, or bin of values, of each free parameter."""
    parts = []
    for name in posteriors.hypotheses.free if len(people) else ():
        axis, marginal = posteriors.marginal(name)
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


def joint_table(posteriors: Posteriors, people: Labels) -> pd.DataFrame:
    """The posterior of each pair of values, for each pair of parameters that can differ freely."""
    hypotheses, parts = posteriors.hypotheses, []
    for first, second in itertools.combinations(hypotheses.free if len(people) else (), 2):
        is_tied = hypotheses.is_tied(first) or hypotheses.is_tied(second)
        if hypotheses.parameters[first].axis == hypotheses.parameters[second].axis or is_tied:
            continue
        one, other, joint = posteriors.joint(first, second)
        person, row, column = np.indices(joint.shape).reshape(3, -1)
        columns = {
            "participant": people[person],
            "first": first,
            "second": second,
            "first_value": one[row],
            "second_value": other[column],
            "probability": joint.ravel(),
        }
        parts.append(pd.DataFrame(columns, person))
    return _stacked(parts, JOINT_COLUMNS)


def _stacked(parts: list[pd.DataFrame], columns: tuple[str, ...]) -> pd.DataFrame:
    """The parts in the order of their people, whose numbers are the index."""
    if not parts:
        return pd.DataFrame(columns=["participant", *columns])
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
