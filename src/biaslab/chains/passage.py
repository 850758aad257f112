"""Where a chain first enters a range: adjusting until the value is plausible."""

import numpy as np
from scipy.linalg import solve_banded

from biaslab.arrays import Floats
from biaslab.chains.distribution import Distributions
from biaslab.chains.kernel import Kernel


def first_within(kernel: Kernel, anchors: Floats, half_width: float) -> Distributions:
    """The distribution of the chain's first value within `half_width` of zero, from each anchor."""
    stays = np.abs(anchors) <= half_width
    first = kernel.first_moves(anchors)
    first *= ~stays / first.sum(axis=0)
    # A cell on the range's edge stops the share of arrivals that lands inside the range.
    low, high = kernel.points - kernel.spacing / 2, kernel.points + kernel.spacing / 2
    overlap = np.minimum(high, half_width) - np.maximum(low, -half_width)
    inside = np.clip(overlap / kernel.spacing, 0, 1)
    # Rejected steps change nothing here, so count arrivals: a = first + movesᵀ·(carry on · a).
    moves = kernel.moves
    carry_on = (1 - inside) / (moves @ np.ones(len(inside)))
    reach = len(moves.offsets) // 2
    onward = moves.T.todia()
    bands = -onward.data[np.argsort(-onward.offsets)] * carry_on
    bands[reach] += 1
    arrivals = solve_banded((reach, reach), bands, first, check_finite=False)
    masses = np.maximum(arrivals.T, 0) * inside
    return Distributions(anchors, stays.astype(float), kernel.points, masses)
