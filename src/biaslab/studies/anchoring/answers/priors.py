"""Each model's grid of hypotheses, from the settings and the design."""

import numpy as np

from biaslab.arrays import Floats
from biaslab.inference.grid import Grid
from biaslab.studies.anchoring.answers.design import Design
from biaslab.studies.anchoring.answers.hierarchy import hypotheses
from biaslab.studies.anchoring.answers.settings import PARAMETERS, AnswerPriors


def grid_of(model: str, priors: AnswerPriors, design: Design) -> Grid:
    stated = getattr(priors, PARAMETERS[model]) if PARAMETERS[model] else None
    values = default_values(model, design) if stated is None else stated
    axes = (values, priors.spread, priors.noise, priors.lapse)
    return hypotheses(*(np.unique(np.asarray(axis, dtype=float)) for axis in axes))


def default_values(model: str, design: Design) -> Floats:
    """Values that run from no pull towards the anchor to never leaving it, or the reverse."""
    farthest, step = float(np.abs(design.distances).max()), float(design.steps.min())
    match model:
        case "resource_rational":
            # No step gains more than 0.4 proposal SDs on average, so no chain moves at the top.
            proposal_sd = float((design.steps * design.error_units).max())
            return _rounded(proposal_sd * np.geomspace(0.001, 0.5, 56))
        case "fixed_iterations":
            enough = 2.5 * farthest / step + 8 / step**2 + 8 * float(design.steps.max())
            return np.unique(np.round([0, *np.geomspace(1, round(enough), 40)]))
        case "until_plausible":
            return _rounded(np.geomspace(0.2, max(4.0, 1.01 * farthest), 32))
        case "linear_pull":
            return np.arange(41) / 40
    return np.zeros(1)


def _rounded(values: Floats) -> Floats:
    return np.array([float(f"{value:.3g}") for value in values])
