"""The chain without sampling, for any one-dimensional belief."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from biaslab.arrays import Floats
from biaslab.chains.distribution import Distributions
from biaslab.chains.kernel import Kernel, LogDensity, extrapolate, grid_through


def evolve(kernel: Kernel, anchors: Floats) -> Iterator[Distributions]:
    """The estimate's distribution from each anchor after 0, 1, 2, ... iterations, without end."""
    first = kernel.first_moves(anchors)
    stay = 1 - first.sum(axis=0)
    atoms, masses = np.ones(len(anchors)), np.zeros_like(first)
    while True:
        yield Distributions(anchors, atoms, kernel.points, masses.T)
        atoms, masses = atoms * stay, kernel.advance(masses) + first * atoms


def expectations(
    log_density: LogDensity,
    functions: Callable[[Floats], Floats],
    anchor: float,
    proposal_sd: float,
    iterations: int,
    *,
    bounds: tuple[float, float],
    spacing: float,
) -> Floats:
    """The expectation of some functions of the estimate, a row per iteration from 0.

    `functions` maps n points to an (n, k) array. `bounds` must hold nearly all of the belief, and
    `spacing` should be about a tenth of the smaller of the belief's width and `proposal_sd`.
    """

    def on_grid(step: float) -> Floats:
        kernel = Kernel(log_density, grid_through(anchor, *bounds, step), proposal_sd)
        values, at_anchor = functions(kernel.points), functions(np.array([anchor]))
        states = islice(evolve(kernel, np.array([anchor])), iterations + 1)
        return np.concatenate([q.masses @ values + q.atoms[0] * at_anchor for q in states])

    return extrapolate(on_grid(spacing), on_grid(spacing / 2))
