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


def log_likelihood(
    model: AnchoringModel,
    values: Floats,
    design: Design,
    answers: Floats,
    noises: Floats,
    lapses: Floats,
) -> Floats:
    """Log densities, shaped (answers, values, noises, lapses)."""
    attentive = densities(model, values, design, answers, noises).transpose(1, 2, 0)
    lapsed = lapse_density(answers)[:, None, None, None]
    with np.errstate(divide="ignore"):
        return np.asarray(np.log((1 - lapses) * attentive[..., None] + lapses * lapsed))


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
