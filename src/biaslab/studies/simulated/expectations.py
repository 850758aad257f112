"""What the conditions of a simulated anchoring experiment expect of their median people."""

from collections.abc import Sequence

import numpy as np

from biaslab.errors import InputError
from biaslab.inference.grid import Axis, Grid
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.studies.simulated.groups import Group

_NEAR = 0.1
"""How far a single expected value may lie from the prior's nearest, as a share of itself."""


def narrowed(model: AnchoringModel, grid: Grid, group: Group) -> Grid:
    """The grid with all the weight on the medians that the condition expects."""
    ends = _ends(model, group)
    if ends is None:
        return grid
    values, (low, high) = grid.axes["median"].values, (ends[0], ends[-1])
    inside = (values >= low) & (values <= high)
    nearest = np.abs(values - low).argmin()
    if low == high and abs(values[nearest] - low) <= _NEAR * low:
        inside[nearest] = True
    if not inside.any():
        raise InputError(
            f"conditions.{group.label}.{model.parameter}: the fit has no such value, and its "
            f"nearest is {values[nearest]:g}. Change this, or the list in `single_answers`."
        )
    return Grid(grid.axes | {"median": Axis(values, inside)})


def check_apart(model: AnchoringModel, groups: Sequence[Group], grids: Sequence[Grid]) -> None:
    """A difference that rounds away would look like one that no sample is large enough to find."""
    stated: dict[int, tuple[str, float]] = {}
    for group, grid in zip(groups, grids, strict=True):
        if (ends := _ends(model, group)) and ends[0] == ends[-1]:
            place = int(grid.axes["median"].weights.argmax())
            label, value = stated.setdefault(place, (group.label, ends[0]))
            if value != ends[0]:
                raise InputError(
                    f"conditions.{group.label}.{model.parameter}: this and the {value:g} of "
                    f"{label!r} are the same value to the fit. List both in `single_answers`."
                )


def _ends(model: AnchoringModel, group: Group) -> tuple[float, ...] | None:
    return group.expected.ends(model.parameter)
