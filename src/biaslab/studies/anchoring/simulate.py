"""Simulated answers under each of the five models, by sampling."""

from itertools import islice

import numpy as np

from biaslab.arrays import Floats, Ints
from biaslab.chains.gaussian import standard_traces
from biaslab.chains.sampler import normal_log_density, walk
from biaslab.chains.stopping import stopping_thresholds


def draw_answers(
    model: str, parameter: Floats | float, distances: Floats, step: float, rng: np.random.Generator
) -> Floats:
    """One answer for each distance, all in belief SDs. `parameter` may differ between answers."""
    values = np.broadcast_to(np.asarray(parameter, dtype=float), distances.shape)
    match model:
        case "resource_rational":
            distinct, chain = np.unique(distances, return_inverse=True)
            thresholds = stopping_thresholds(standard_traces(distinct, step).error)
            return _after((thresholds[chain] > values[:, None]).sum(axis=1), distances, step, rng)
        case "fixed_iterations":
            return _after(values.astype(np.int64), distances, step, rng)
        case "until_plausible":
            return _first_within(values, distances, step, rng)
        case "linear_pull":
            return np.asarray(rng.normal(values * distances, 1 - values))
        case "no_anchoring":
            return rng.standard_normal(len(distances))
    raise LookupError(f"There is no model {model!r}.")


def _after(iterations: Ints, distances: Floats, step: float, rng: np.random.Generator) -> Floats:
    answers = np.empty_like(distances)
    states = islice(walk(normal_log_density(), distances, step, rng), int(iterations.max()) + 1)
    for i, state in enumerate(states):
        np.copyto(answers, state, where=iterations == i)
    return answers


def _first_within(
    half_widths: Floats, distances: Floats, step: float, rng: np.random.Generator
) -> Floats:
    answers = np.full_like(distances, np.nan)
    states = walk(normal_log_density(), distances, step, rng)
    while (waiting := np.isnan(answers)).any():
        state = next(states)
        np.copyto(answers, state, where=waiting & (np.abs(state) <= half_widths))
    return answers
