"""The Monte Carlo error of a share of independent simulations."""

import numpy as np

from biaslab.arrays import Floats

Z_95 = 1.959964
"""Standard errors on each side of a 95% Monte Carlo interval."""


def share_columns(name: str, hits: Floats, total: Floats) -> dict[str, Floats]:
    """The share, its standard error, and Wilson's 95% interval, which holds up at 0 and 1."""
    share, pull = hits / total, Z_95**2 / total
    variance = share * (1 - share) / total
    centre = (share + pull / 2) / (1 + pull)
    margin = Z_95 * np.sqrt(variance + pull / (4 * total)) / (1 + pull)
    return {
        name: share,
        "se": np.sqrt(variance),
        "low": np.clip(centre - margin, 0, share),
        "high": np.clip(centre + margin, share, 1),
    }
