"""Sampled chains, many at once, for any belief in any number of dimensions."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from biaslab.arrays import Floats, Ints
from biaslab.chains.kernel import LogDensity


def walk(
    log_density: LogDensity, starts: Floats, proposal_sd: Floats | float, rng: np.random.Generator
) -> Iterator[Floats]:
    """Every chain's state after 0, 1, 2, ... iterations, without end.

    `starts` is (chains,) or (chains, dimensions), and `log_density` gives one value a chain.
    """
    states = np.array(starts, dtype=float)
    heights = log_density(states)
    per_chain = (-1,) + (1,) * (states.ndim - 1)
    while True:
        yield states
        proposals = states + proposal_sd * rng.standard_normal(states.shape)
        proposed = log_density(proposals)
        accepted = proposed > heights - rng.standard_exponential(len(states))
        states = np.where(accepted.reshape(per_chain), proposals, states)
        heights = np.where(accepted, proposed, heights)


def sample_paths(
    log_density: LogDensity,
    starts: Floats,
    proposal_sd: Floats | float,
    iterations: int,
    rng: np.random.Generator,
) -> Floats:
    """Whole trajectories, shaped (iterations + 1, *starts.shape)."""
    return np.stack(list(islice(walk(log_density, starts, proposal_sd, rng), iterations + 1)))


def normal_log_density(mean: Floats | float = 0.0, sd: Floats | float = 1.0) -> LogDensity:
    """A one-dimensional normal belief; `mean` and `sd` may differ by chain."""
    return lambda x: -0.5 * ((x - mean) / sd) ** 2


def states_after(iterations: Ints, starts: Floats, step: float, rng: np.random.Generator) -> Floats:
    """Where each chain on a standard normal belief is after its own number of iterations."""
    ends = np.empty_like(starts)
    states = islice(walk(normal_log_density(), starts, step, rng), int(iterations.max()) + 1)
    for i, state in enumerate(states):
        np.copyto(ends, state, where=iterations == i)
    return ends
