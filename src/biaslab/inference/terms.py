"""The terms of a regression, as arrays."""

from typing import NamedTuple

from biaslab.arrays import Floats


class Term(NamedTuple):
    """Each column's coefficient has the same prior SD.

    `contrasts` maps a label, like `group: b - a`, to the weights on the term's coefficients that
    give that difference, or the effect of one unit of a numeric covariate.
    """

    name: str
    columns: Floats  # (units, coefficients)
    contrasts: dict[str, Floats]
    within: bool
