"""What the models that adjust by a Metropolis-Hastings chain share."""

from typing import TYPE_CHECKING

import numpy as np

from biaslab.arrays import Floats
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.models.anchoring.numerics.design import Design

if TYPE_CHECKING:
    from biaslab.models.anchoring.numerics.normals import Curve
    from biaslab.models.anchoring.numerics.outcomes import Outcomes


class ChainModel(AnchoringModel):
    takes_steps = True
    limits = (0.0, np.inf)

    def outcomes(self, values: Floats, distances: Floats, step: float) -> "Outcomes":
        """Where the chain ends from each of the ascending distances, exactly."""
        raise NotImplementedError

    def blurred(
        self, curve: "Curve", values: Floats, design: Design, answers: Floats, noises: Floats
    ) -> Floats:
        from biaslab.models.anchoring.numerics.outcomes import blurred

        def ends(distances: Floats, step: float, unit: float) -> "Outcomes":
            return self.outcomes(self.in_belief_sds(values, unit), distances, step)

        return blurred(curve, ends, len(values), design, answers, noises)


def rounded(values: Floats) -> Floats:
    return np.array([float(f"{value:.3g}") for value in values])
