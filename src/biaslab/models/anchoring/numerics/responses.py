"""The likelihood of a single answer, in belief SDs from the belief's mean.

An answer is the model's estimate plus normal response noise or, on a lapse, a draw from a wide
Cauchy distribution around the belief, which makes a wild answer cost every model the same.
"""

import numpy as np

from biaslab.arrays import Floats
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.models.anchoring.numerics.design import Design
from biaslab.models.anchoring.numerics.normals import density, share_below

LAPSE_SCALE = 3.0
"""Half of all lapses land within this many belief SDs of the belief's mean."""


def densities(
    model: AnchoringModel, values: Floats, design: Design, answers: Floats, noises: Floats
) -> Floats:
    """Each answer's density without lapses, shaped (noises, answers, values)."""
    return model.blurred(density, values, design, answers, noises)


def shares_below(
    model: AnchoringModel, values: Floats, design: Design, answers: Floats, noises: Floats
) -> Floats:
    """The distribution function that goes with `densities`."""
    return model.blurred(share_below, values, design, answers, noises)


def lapse_density(answers: Floats) -> Floats:
    squares = np.minimum(np.abs(answers), 1e40) ** 2
    return np.asarray(LAPSE_SCALE / np.pi / (LAPSE_SCALE**2 + squares))


def lapse_share_below(answers: Floats) -> Floats:
    return 0.5 + np.arctan(answers / LAPSE_SCALE) / np.pi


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
