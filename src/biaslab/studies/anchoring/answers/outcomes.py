"""Where the three models that run a chain end up, for each value of their parameter."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from biaslab.arrays import Floats, Ints
from biaslab.chains.exact import evolve
from biaslab.chains.gaussian import check_size, standard_kernel, standard_traces
from biaslab.chains.kernel import Kernel
from biaslab.chains.passage import first_within
from biaslab.chains.stopping import iterations_at, stopping_thresholds

_MOST_MASSES = 8_000_000
_REACHES = (16, 64, 256)


class Outcome(NamedTuple):
    """From one anchor: the chance of staying there (K,), and of reaching each point (K, P)."""

    atoms: Floats
    points: Floats
    masses: Floats


def best_iterations(distances: Floats, step: float, cost_ratios: Floats) -> Ints:
    """The optimal number of iterations (distances, cost ratios), with costs in belief SDs."""
    thresholds = stopping_thresholds(standard_traces(distances, step).error)
    return np.stack([iterations_at(row, cost_ratios) for row in thresholds])


def outcomes(model: str, values: Floats, distances: Floats, step: float) -> Iterator[Outcome]:
    """An outcome for each of the ascending distances in turn. Cost ratios are in belief SDs."""
    # Near anchors should not pay for the wide grid of a far one.
    for alike in np.split(distances, np.searchsorted(distances, _REACHES)):
        if len(alike):
            yield from _on_one_grid(model, values, alike, step)


def _on_one_grid(model: str, values: Floats, distances: Floats, step: float) -> Iterator[Outcome]:
    farthest = float(np.abs(distances).max())
    check_size(farthest, step, int(values.max()) if model == "fixed_iterations" else None)
    kernel = standard_kernel(farthest, step)
    if model == "resource_rational":
        settings = best_iterations(distances, step, values).astype(float)
    else:
        settings = np.broadcast_to(values, (len(distances), len(values)))
    size = max(1, _MOST_MASSES // (len(values) * len(kernel.points)))
    for start in range(0, len(distances), size):
        batch = slice(start, start + size)
        if model == "until_plausible":
            atoms, masses = _on_arrival(kernel, distances[batch], values)
        else:
            atoms, masses = _after(kernel, distances[batch], settings[batch].astype(np.int64))
        for stays, moves in zip(atoms, masses, strict=True):
            yield Outcome(stays, kernel.points, moves)


def _after(kernel: Kernel, distances: Floats, iterations: Ints) -> tuple[Floats, Floats]:
    atoms = np.empty(iterations.shape)
    masses = np.empty((*iterations.shape, len(kernel.points)))
    wanted = set(iterations.ravel().tolist())
    for iteration, state in enumerate(islice(evolve(kernel, distances), max(wanted) + 1)):
        if iteration in wanted:
            rows, columns = np.nonzero(iterations == iteration)
            atoms[rows, columns], masses[rows, columns] = state.atoms[rows], state.masses[rows]
    return atoms, masses


def _on_arrival(kernel: Kernel, distances: Floats, half_widths: Floats) -> tuple[Floats, Floats]:
    arrivals = list(first_within(kernel, distances, half_widths))
    return (
        np.stack([arrival.atoms for arrival in arrivals], axis=1),
        np.stack([arrival.masses for arrival in arrivals], axis=1),
    )
