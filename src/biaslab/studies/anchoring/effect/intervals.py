"""Intervals that respect people, items and sites, from each answer's influence on an estimate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtr, stdtrit

from biaslab.arrays import Floats, Ints

FEWEST_GROUPS = 3
"""Fewer items or sites than this say too little about others, and are taken as fixed."""


class Estimate(NamedTuple):
    estimate: float
    low: float
    high: float
    se: float
    p: float

    @classmethod
    def of(cls, estimate: float, se: float, freedom: float) -> "Estimate":
        margin = se * float(stdtrit(freedom, 0.975))
        p = 2 * stdtr(freedom, -abs(estimate) / se) if se > 0 else np.nan
        return cls(estimate, estimate - margin, estimate + margin, se, float(p))

    def columns(self) -> dict[str, float]:
        return {"estimate": self.estimate, "low": self.low, "high": self.high, "se": self.se}


def clustered(
    estimate: float, influence: Floats, people: Ints, groupings: Sequence[Ints], fitted: int
) -> Estimate:
    """The variance between people, plus what each grouping's members differ by beyond chance.

    `influence` sums to the estimate's error, and `fitted` counts what was estimated on the way.
    The degrees of freedom are Satterthwaite's.
    """
    count, within = len(np.unique(people)), pd.Series(influence)
    if len(influence) <= fitted or count < 2 or np.isnan(influence).any():
        return Estimate(estimate, np.nan, np.nan, np.nan, np.nan)
    for groups in groupings:
        within = within - within.groupby(groups).transform("mean")
    inflation = max(count / (count - 1), len(influence) / (len(influence) - fitted))
    variance = inflation * float((within.groupby(people).sum() ** 2).sum())
    doubt = variance**2 / (count - 1)
    for groups in groupings:
        totals = pd.Series(influence).groupby(groups).sum()
        if (size := len(totals)) >= FEWEST_GROUPS:
            between = size / (size - 1) * float((totals**2).sum())
            by_chance = inflation * float((within.groupby([groups, people]).sum() ** 2).sum())
            excess = max(between - by_chance, 0.0)
            variance, doubt = variance + excess, doubt + excess * between / (size - 1)
    return Estimate.of(estimate, np.sqrt(variance), variance**2 / doubt if doubt else np.inf)


def codes(labels: "pd.Series[str]") -> Ints:
    return np.asarray(pd.factorize(labels, sort=True)[0], dtype=np.int64)


def adder(groups: Ints) -> "sparse.csr_array[np.float64]":
    """The matrix that sums rows by group."""
    return sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
