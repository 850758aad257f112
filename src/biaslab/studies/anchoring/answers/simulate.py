"""Simulated answers. They come from sampled chains, so they also test the exact likelihood."""

import numpy as np

from biaslab.arrays import Floats
from biaslab.studies.anchoring.answers.design import Design
from biaslab.studies.anchoring.answers.likelihood import LAPSE_SCALE
from biaslab.studies.anchoring.simulate import draw_answers


def simulate_answers(
    model: str,
    values: Floats | float,
    design: Design,
    noise: Floats | float,
    lapse: Floats | float,
    rng: np.random.Generator,
) -> Floats:
    """An answer to each question, in belief SDs. Parameters are one for all, or one an answer."""
    count = len(design)
    own = np.broadcast_to(values, count)
    if model == "resource_rational":
        own = own / design.error_units
    estimates = np.empty(count)
    for rows, step, _ in design.chains():
        estimates[rows] = draw_answers(model, own[rows], design.distances[rows], step, rng)
    attentive = estimates + noise * rng.standard_normal(count)
    return np.where(rng.random(count) < lapse, LAPSE_SCALE * rng.standard_cauchy(count), attentive)
