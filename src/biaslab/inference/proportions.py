"""The interval of an observed share."""

import numpy as np

from biaslab.arrays import Floats


def wilson_interval(
    share: Floats, total: Floats, quantile: Floats | float
) -> tuple[Floats, Floats]:
    """Wilson's interval, `quantile` standard errors wide on each side. It holds up at 0 and 1."""
    pull = quantile**2 / total
    centre = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - margin, 0, share), np.clip(centre + margin, share, 1)
