"""Hypotheses as the product of independent priors, each on a finite set of values."""

import math
from collections.abc import Mapping
from functools import cached_property
from string import ascii_letters

import numpy as np
from numpy.typing import ArrayLike

from biaslab.arrays import Floats, Ints


class Axis:
    """One parameter's prior. The values of an axis that is not `ordered` only name categories."""

    def __init__(
        self, values: ArrayLike, weights: ArrayLike | None = None, ordered: bool = True
    ) -> None:
        self.values: Floats = np.array(values, dtype=float, ndmin=1)
        mass = np.ones_like(self.values) if weights is None else np.array(weights, float, ndmin=1)
        if mass.shape != self.values.shape or not (mass >= 0).all() or not 0 < mass.sum() < np.inf:
            raise ValueError("An axis needs one weight per value, none negative and not all zero.")
        self.weights: Floats = mass / mass.sum()
        self.ordered = ordered

    def __len__(self) -> int:
        return len(self.values)


class Grid:
    """Every combination of the axes' values, with the last axis changing fastest."""

    def __init__(self, axes: Mapping[str, Axis]) -> None:
        self.axes = dict(axes)
        self.shape = tuple(len(axis) for axis in self.axes.values())
        self.size = math.prod(self.shape)
        self.free = tuple(name for name, axis in self.axes.items() if len(axis) > 1)

    @cached_property
    def log_prior(self) -> Floats:
        total = np.zeros(self.size)
        with np.errstate(divide="ignore"):
            for name in self.free:
                total += np.log(self.axes[name].weights)[self.indices(name)]
        return total

    def indices(self, name: str) -> Ints:
        """Each hypothesis's position on the named axis."""
        length = len(self.axes[name])
        stride = math.prod(self.shape[list(self.axes).index(name) + 1 :])
        return np.arange(self.size, dtype=np.int64) // stride % length

    def column(self, name: str) -> Floats:
        """Each hypothesis's value of the named parameter."""
        return self.axes[name].values[self.indices(name)]

    def marginal(self, probabilities: Floats, *names: str) -> Floats:
        """Sum out the other parameters: the hypothesis axis becomes one axis per name."""
        leading = probabilities.shape[:-1]
        # Fixed parameters get no dimension, since NumPy limits how many an array may have.
        cube = probabilities.reshape(
            math.prod(leading), *(len(self.axes[name]) for name in self.free)
        )
        letters = dict(zip(self.free, ascii_letters, strict=False))
        kept = "".join(letters.get(name, "") for name in names)
        summed: Floats = np.einsum(f"...{''.join(letters.values())}->...{kept}", cube)
        return summed.reshape(*leading, *(len(self.axes[name]) for name in names))
