"""What conditions still differ by, once a formula's terms have had their say."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints

_NOTHING = 1e-6


def unspanned(own: Floats, design: Floats) -> Floats:
    """(conditions, directions), orthonormal: the mixes of `own`, a column for each condition,
    that the design lacks. Adding them frees every condition, and aliases no term."""
    rest = own - design @ np.linalg.lstsq(design, own, rcond=_NOTHING)[0]
    _, sizes, axes = np.linalg.svd(rest, full_matrices=False)
    return np.asarray(axes[sizes > _NOTHING * np.sqrt(len(own))].T)


def open_pairs(names: Sequence[str], directions: Floats) -> Iterator[tuple[str, Floats]]:
    """Each pair of conditions that the design takes as alike, with its weights on `directions`."""
    for (a, first), (b, second) in combinations(zip(names, directions, strict=True), 2):
        # The pair's difference has a squared length of 2, if all of it lies in these directions.
        if np.isclose((second - first) @ (second - first), 2):
            yield f"condition: {b} - {a}", second - first


def is_between(columns: Floats, condition: Ints) -> bool:
    """Whether some contrast of these columns never varies within a condition."""
    means = pd.DataFrame(columns).groupby(condition).transform("mean").to_numpy()
    return bool(np.linalg.matrix_rank(columns - means, tol=_NOTHING) < columns.shape[1])
