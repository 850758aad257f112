"""Simulated answers. They come from sampled chains, so they also test the exact likelihood."""

import numpy as np

from biaslab.arrays import Floats
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.models.anchoring.numerics.design import Design
from biaslab.studies.anchoring.answers.likelihood import LAPSE_SCALE


def simulate_answers(
    model: AnchoringModel,
    values: Floats | float,
    design: Design,
    noise: Floats | float,
    lapse: Floats | float,
    rng: np.random.Generator,
) -> Floats:
    """An answer to each question, in belief SDs. Parameters are one for all, or one an answer."""
    count = len(design)
    own = model.in_belief_sds(np.broadcast_to(values, count), design.error_units)
    estimates = np.empty(count)
    for rows, step, _ in design.chains():
        estimates[rows] = model.draw(own[rows], design.distances[rows], step, rng)
    attentive = estimates + noise * rng.standard_normal(count)
    return np.where(rng.random(count) < lapse, LAPSE_SCALE * rng.standard_cauchy(count), attentive)
