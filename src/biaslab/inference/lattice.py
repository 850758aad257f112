"""Standard normal points that fill space more evenly than random ones."""

from functools import cache

import numpy as np
from scipy.special import ndtri

from biaslab.arrays import Floats

# A rank-1 lattice sequence. Each entry was the best of a random search, given those before it, for
# the worst-case error on periodic functions at every power of two from 16 to 16,384 points.
# fmt: off
_GENERATOR = (
    1, 4825, 22731, 27411, 17549, 28127, 19619, 829, 12413, 15495, 28175, 5295, 16731, 22281,
    8659, 27293, 26071, 5701, 18065, 8747, 5253, 15989, 21223, 12791, 29799, 13765, 29231,
    19677, 26533, 3079, 18179, 29101, 4571, 2021, 13105, 2787, 6059, 121, 1351, 20423, 11369,
    26575, 16653, 11505, 20161, 21279, 18739, 26761, 4073, 2261, 18245, 25661, 31225, 10359,
    6049, 26793, 20659, 15413, 14557, 13947, 525, 2267, 8791, 26859,
)
# fmt: on
MOST_COORDINATES = len(_GENERATOR)
_BITS = 20


def normal_points(shifts: Floats, size: int) -> Floats:
    """Points (n, K, size), from uniform `shifts` (n, K). Any run of them is evenly spread."""
    uniform = _sequence(shifts.shape[1], size) + shifts[..., None]
    uniform -= np.floor(uniform)
    return np.asarray(ndtri(np.maximum(uniform, 1e-16, out=uniform)))


@cache
def _sequence(dimensions: int, size: int) -> Floats:
    index = np.arange(size)
    mirrored = sum(((index >> bit) & 1) << (_BITS - 1 - bit) for bit in range(_BITS))
    return np.asarray(np.outer(_GENERATOR[:dimensions], mirrored) % 2**_BITS / 2**_BITS)
