"""Each model's grid of hypotheses, from the settings and the design."""

import numpy as np

from biaslab.inference.grid import Grid
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.models.anchoring.numerics.design import Design
from biaslab.studies.anchoring.answers.hierarchy import hypotheses
from biaslab.studies.anchoring.answers.settings import AnswerPriors


def grid_of(model: AnchoringModel, priors: AnswerPriors, design: Design) -> Grid:
    stated = priors.stated(model.parameter)
    values = model.grid(design) if stated is None else stated
    axes = (values, priors.spread, priors.noise, priors.lapse)
    return hypotheses(*(np.unique(np.asarray(axis, dtype=float)) for axis in axes))
