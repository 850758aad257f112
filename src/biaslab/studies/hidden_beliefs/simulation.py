"""Simulated experiments without a control group, and how well each is recovered."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.models.anchoring.built_in import PAPER
from biaslab.models.anchoring.numerics.design import Design
from biaslab.models.anchoring.numerics.outcomes import best_iterations
from biaslab.models.anchoring.numerics.responses import simulate_answers
from biaslab.studies.hidden_beliefs.joint import JointModel
from biaslab.studies.hidden_beliefs.settings import MISPLACEMENT, HiddenExperiments, Span

TRIMMED = 0.1
"""The share cut from each end of a group before its mean is taken, so that lapses do no harm."""

_ITEMS_AT_ONCE = 200


class Plan(NamedTuple):
    distance: float
    lopsidedness: float
    people: int
    items: int


class Simulated(NamedTuple):
    """Truths and answers, in the units of each item's anchors: the low one is 0, the high one 1."""

    cost_ratios: Floats
    centres: Floats
    sds: Floats
    stuck: Floats
    """Per experiment, the share of anchors from which it is best not to move at all."""
    answers: Floats
    """Shaped (experiments, items, 2, people)."""


def experiments(
    settings: HiddenExperiments,
    seed: int,
    progress: Callable[[str, int, int], None] = lambda what, done, total: None,
) -> pd.DataFrame:
    """A row per simulated experiment. Errors are means over its items, in belief SDs."""
    model = JointModel.build(settings)
    varied = (settings.distances, settings.lopsidedness, settings.people, settings.items)
    plans = [Plan(*values) for values in product(*varied)]
    parts = []
    for done, plan in enumerate(plans):
        # A stream per design, so that adding a design leaves the others as they were.
        rng = np.random.default_rng([seed, *(round(value * 1e6) for value in plan)])
        costs = _spread(settings.true_cost_ratio, settings.experiments, rng)
        noises = _spread(settings.true_noise, settings.experiments, rng)
        size = _ITEMS_AT_ONCE // plan.items
        for first in range(0, settings.experiments, size):
            progress(
                "experiments",
                done * settings.experiments + first,
                len(plans) * settings.experiments,
            )
            numbers = np.arange(first, min(first + size, settings.experiments))
            scores = score(model, simulate(settings, plan, costs[numbers], noises[numbers], rng))
            parts.append(pd.DataFrame({**plan._asdict(), "experiment": numbers, **scores}))
    return pd.concat(parts, ignore_index=True)


def simulate(
    settings: HiddenExperiments, plan: Plan, costs: Floats, noises: Floats, rng: np.random.Generator
) -> Simulated:
    """An experiment for each cost ratio and noise. Its beliefs lie off the grid of the fit."""
    count = len(costs)
    planned = plan.distance * (plan.lopsidedness + np.array([-1, 1]))
    anchors = planned + rng.uniform(-MISPLACEMENT, MISPLACEMENT, (count, plan.items, 2))
    step = settings.true_proposal_sd or settings.proposal_sd
    iterations = best_iterations(anchors.ravel(), step, costs).reshape(count, -1, count)
    stuck = (iterations[np.arange(count), :, np.arange(count)] == 0).mean(axis=1)
    each = 2 * plan.items * plan.people
    standard = simulate_answers(
        PAPER,
        np.repeat(costs, each),
        Design.of(np.repeat(anchors, plan.people), step),
        np.repeat(noises, each),
        settings.lapse,
        rng,
    ).reshape(*anchors.shape, plan.people)
    sds = 1 / (anchors[..., 1] - anchors[..., 0])
    centres = -anchors[..., 0] * sds
    return Simulated(costs, centres, sds, stuck, (centres.T + sds.T * standard.T).T)


def score(model: JointModel, truth: Simulated) -> dict[str, Floats]:
    found = model.fit(truth.answers)

    def error(centres: Floats) -> Floats:
        return np.asarray((np.abs(centres - truth.centres) / truth.sds).mean(axis=1))

    return {
        "true_cost_ratio": truth.cost_ratios,
        "stuck": truth.stuck,
        "cost_ratio": found.cost_ratio,
        "low": found.low,
        "high": found.high,
        "centre_error": error(found.centres),
        "midpoint_error": error(midpoints(truth.answers)),
        "sd_error": np.abs(found.sds / truth.sds - 1).mean(axis=1),
    }


def midpoints(answers: Floats) -> Floats:
    """Halfway between the two groups' trimmed means."""
    people = answers.shape[-1]
    cut = int(TRIMMED * people)
    return np.asarray(np.sort(answers)[..., cut : people - cut].mean(axis=(-2, -1)))


def _spread(span: Span, count: int, rng: np.random.Generator) -> Floats:
    """One draw from each equal part of the span, so that no design gets the easy cases by luck."""
    shares = (rng.permutation(count) + rng.random(count)) / count
    return np.asarray(span.first * (span.last / span.first) ** shares)
