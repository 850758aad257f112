"""The ways in which a population's log weights may depart from the prior's.

Each is a column over the hypotheses: shapes for each free parameter, and a term for each pair.
Values enter by rank, so that logarithmic grids and infinite values need no special case.

The standard normal prior is on the pairs' coefficients and on the shapes of the *marginals*. On
the shapes' own coefficients, it would let a pair's term stand in for a slope: a parameter that the
data pin down would then drag one that they say nothing about to an end of its grid.
"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from biaslab.arrays import Floats
from biaslab.inference.grid import Axis, Grid
from biaslab.inference.posterior import Posterior, log_sum_exp, normalise

# Prior SDs in log weight, with each axis running from -1 to 1.
_SLOPE = 3.0
_CURVATURE = 4.0
_CORRELATION = 2.0
_CATEGORY = 2.0
# Smooth bumps, as (SD, width), allow skewed and two-peaked populations.
_BUMPS = ((1.5, 0.5), (0.7, 0.15))
_NEGLIGIBLE_VARIANCE = 1e-3


class Tilts:
    """`table` is (hypotheses, tilts), and a population has a coefficient for each column."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        shapes = {name: _shapes(grid.axes[name]) for name in grid.free}
        self._projections = {name: np.linalg.pinv(own) for name, own in shapes.items()}
        self._shape_count = sum(own.shape[1] for own in shapes.values())
        positions = [
            _positions(grid.axes[name])[grid.indices(name), None]
            for name in grid.free
            if grid.axes[name].ordered or len(grid.axes[name]) == 2
        ]
        columns = [own[grid.indices(name)] for name, own in shapes.items()]
        columns += [_CORRELATION * first * second for first, second in combinations(positions, 2)]
        self.table: Floats = np.hstack([np.empty((grid.size, 0)), *columns])

    def log_weights(self, coefficients: Floats) -> Floats:
        logs = self._grid.log_prior + self.table @ coefficients
        return logs - log_sum_exp(logs)

    def standard(self, coefficients: Floats) -> Floats:
        """The same population, as the numbers whose prior is standard normal."""
        marginals = [
            self._projections[name] @ given.log_evidence
            for name, given in self._conditionals(coefficients)
        ]
        return np.concatenate([*marginals, coefficients[self._shape_count :]])

    def derivatives(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The Jacobian of `standard`, and the sum of its entries times their Hessians."""
        count = len(coefficients)
        rows, bend, mass = [], np.zeros((count, count)), np.zeros(self._grid.size)
        for name, given in self._conditionals(coefficients):
            table, projection = self._around(name, self.table), self._projections[name]
            before, values, after, _ = table.shape
            chances = given.probabilities.reshape(values, before, after)
            means = np.einsum("vba,bvat->vt", chances, table)
            pull = projection @ given.log_evidence @ projection
            rows.append(projection @ means)
            mass += np.einsum("v,vba->bva", pull, chances).ravel()
            bend -= (means.T * pull) @ means
        bend += (self.table.T * mass) @ self.table
        return np.vstack([*rows, np.eye(count)[self._shape_count :]]), bend

    def _conditionals(self, coefficients: Floats) -> Iterator[tuple[str, Posterior]]:
        """Per value of each parameter: the others' weights, and its log marginal over its prior."""
        tilt = self.table @ coefficients
        for name in self._grid.free:
            likeliest = int(self._grid.axes[name].weights.argmax())
            others = self._around(name, self._grid.log_prior)[:, likeliest, None]
            logs = (self._around(name, tilt) + others).swapaxes(0, 1)
            yield name, normalise(logs.reshape(len(logs), -1))

    def _around(self, name: str, values: Floats) -> Floats:
        """Split the first axis into the slower parameters, this one, and the faster ones."""
        shape, at = self._grid.shape, list(self._grid.axes).index(name)
        split = math.prod(shape[:at]), shape[at], math.prod(shape[at + 1 :])
        return values.reshape(*split, *values.shape[1:])


def _positions(axis: Axis) -> Floats:
    return np.linspace(-1.0, 1.0, len(axis))[np.argsort(np.argsort(axis.values))]


def _shapes(axis: Axis) -> Floats:
    """Columns that each sum to zero, since a constant changes no weight."""
    centring = np.eye(len(axis)) - 1 / len(axis)
    variances, directions = np.linalg.eigh(centring @ _covariance(axis) @ centring)
    kept = variances > _NEGLIGIBLE_VARIANCE * (len(axis) if axis.ordered else 1)
    shapes: Floats = directions[:, kept] * np.sqrt(variances[kept])
    return shapes


def _covariance(axis: Axis) -> Floats:
    if not axis.ordered or len(axis) == 2:
        return _CATEGORY**2 * np.eye(len(axis))
    position = _positions(axis)
    product, gap = np.outer(position, position), np.subtract.outer(position, position)
    covariance: Floats = _SLOPE**2 * product + _CURVATURE**2 * product**2
    for sd, width in _BUMPS:
        covariance += sd**2 * np.exp(-0.5 * (gap / width) ** 2)
    return covariance
