"""The ways in which a population's log weights may depart from the prior's.

Each is a column over the hypotheses, scaled so that its coefficient has a standard normal prior.
Values enter by rank, so that logarithmic grids and infinite values need no special case.
"""

from itertools import combinations

import numpy as np

from biaslab.arrays import Floats
from biaslab.inference.grid import Axis, Grid

# Prior SDs in log weight, with each axis running from -1 to 1.
_SLOPE = 3.0
_CURVATURE = 4.0
_CORRELATION = 2.0
_CATEGORY = 2.0
# Smooth bumps, as (SD, width), allow skewed and two-peaked populations.
_BUMPS = ((1.5, 0.5), (0.7, 0.15))
_NEGLIGIBLE_VARIANCE = 1e-3


def tilts(grid: Grid) -> Floats:
    """A table (hypotheses, tilts): shapes for each free parameter, and a term for each pair."""
    columns = [_shapes(grid.axes[name])[grid.indices(name)] for name in grid.free]
    positions = [
        _positions(grid.axes[name])[grid.indices(name), None]
        for name in grid.free
        if grid.axes[name].ordered or len(grid.axes[name]) == 2
    ]
    columns += [_CORRELATION * first * second for first, second in combinations(positions, 2)]
    return np.hstack([np.empty((grid.size, 0)), *columns])


def _positions(axis: Axis) -> Floats:
    return np.linspace(-1.0, 1.0, len(axis))[np.argsort(np.argsort(axis.values))]


def _shapes(axis: Axis) -> Floats:
    if not axis.ordered or len(axis) == 2:
        return _CATEGORY * np.eye(len(axis))
    position = _positions(axis)
    product, gap = np.outer(position, position), np.subtract.outer(position, position)
    covariance = _SLOPE**2 * product + _CURVATURE**2 * product**2
    for sd, width in _BUMPS:
        covariance += sd**2 * np.exp(-0.5 * (gap / width) ** 2)
    variances, directions = np.linalg.eigh(covariance)
    kept = variances > _NEGLIGIBLE_VARIANCE * len(axis)
    shapes: Floats = directions[:, kept] * np.sqrt(variances[kept])
    return shapes
