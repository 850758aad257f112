"""The terms of a regression, as arrays."""

import re
from typing import NamedTuple

from biaslab.arrays import Floats

NAME = re.compile(r"`([^`]+)`|([^\W\d][\w.]*)")


class Term(NamedTuple):
    """Each column's coefficient has the same prior SD.

    `contrasts` maps a label, like `group: b - a`, to the weights on the term's coefficients that
    give that difference, or the effect of one unit of a numeric covariate.
    """

    name: str
    columns: Floats  # (units, coefficients)
    contrasts: dict[str, Floats]
    within: bool


def covariates(formula: str) -> list[str]:
    """The columns that a formula names, in order."""
    return list(dict.fromkeys(odd or plain for odd, plain in NAME.findall(formula)))
