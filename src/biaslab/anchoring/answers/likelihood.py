"""The likelihood of a single answer, in belief SDs from the belief's mean.

An answer is the model's estimate plus normal response noise or, on a lapse, a draw from a wide
Cauchy distribution around the belief, which makes a wild answer cost every model the same.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from biaslab.anchoring.answers.design import Design, members
from biaslab.anchoring.answers.outcomes import Outcome, outcomes
from biaslab.arrays import Floats

LAPSE_SCALE = 3.0
"""Half of all lapses land within this many belief SDs of the belief's mean."""

_MOST_EXACT_ANCHORS = 200
_ANCHOR_SPACING = 0.02
_BLOCK = 256

Curve = Callable[[Floats, Floats | float], Floats]
"""A normal density or distribution function, of a gap and an SD."""


def log_likelihood(
    model: str, values: Floats, design: Design, answers: Floats, noises: Floats, lapses: Floats
) -> Floats:
    """Log densities, shaped (answers, values, noises, lapses)."""
    attentive = densities(model, values, design, answers, noises).transpose(1, 2, 0)
    lapsed = lapse_density(answers)[:, None, None, None]
    with np.errstate(divide="ignore"):
        return np.asarray(np.log((1 - lapses) * attentive[..., None] + lapses * lapsed))


def densities(
    model: str, values: Floats, design: Design, answers: Floats, noises: Floats
) -> Floats:
    """Each answer's density without lapses, shaped (noises, answers, values)."""
    return _blurred(_normal_density, model, values, design, answers, noises)


def shares_below(
    model: str, values: Floats, design: Design, answers: Floats, noises: Floats
) -> Floats:
    """The distribution function that goes with `densities`."""
    return _blurred(lambda gap, sd: ndtr(gap / sd), model, values, design, answers, noises)


def lapse_density(answers: Floats) -> Floats:
    squares = np.minimum(np.abs(answers), 1e40) ** 2
    return np.asarray(LAPSE_SCALE / np.pi / (LAPSE_SCALE**2 + squares))


def lapse_share_below(answers: Floats) -> Floats:
    return 0.5 + np.arctan(answers / LAPSE_SCALE) / np.pi


def _normal_density(gap: Floats, sd: Floats | float) -> Floats:
    # The cap, at e^-200, keeps products clear of subnormal numbers, which are very slow.
    capped = np.minimum(np.abs(gap) / sd, 20.0)
    return np.asarray(np.exp(-0.5 * capped * capped) / (sd * np.sqrt(2 * np.pi)))


def _blurred(
    curve: Curve, model: str, values: Floats, design: Design, answers: Floats, noises: Floats
) -> Floats:
    table = np.empty((len(noises), len(answers), len(values)))
    if model in ("linear_pull", "no_anchoring"):
        pull = values if model == "linear_pull" else np.zeros_like(values)
        gaps = answers[:, None] - pull * design.distances[:, None]
        for position, noise in enumerate(noises):
            table[position] = curve(gaps, np.hypot(1 - pull, noise))
        return table
    for rows, step, error_unit in design.chains():
        nodes = _nodes(design.distances[rows])
        starts, start_of = np.unique(nodes, return_inverse=True)
        # Moving the answer with its anchor keeps the atom exactly where the anchor was.
        shifted = answers[rows] + nodes - design.distances[rows]
        scaled = values / error_unit if model == "resource_rational" else values
        ends = outcomes(model, scaled, starts, step)
        for start, outcome, group in zip(starts, ends, members(start_of), strict=True):
            for block in np.split(group, range(_BLOCK, len(group), _BLOCK)):
                table[:, rows[block]] = _from_anchor(curve, outcome, start, shifted[block], noises)
    return table


def _nodes(distances: Floats) -> Floats:
    """The distances from which chains are computed: their own, or a lattice if they are many."""
    rounded = np.round(distances, 9)
    if len(np.unique(rounded)) <= _MOST_EXACT_ANCHORS:
        return rounded
    return np.round(rounded / _ANCHOR_SPACING) * _ANCHOR_SPACING


def _from_anchor(
    curve: Curve, outcome: Outcome, anchor: float, answers: Floats, noises: Floats
) -> Floats:
    reached = outcome.masses.max(axis=0) > 1e-16
    gaps = answers[:, None] - outcome.points[reached]
    masses = outcome.masses[:, reached].T
    masses[masses < 1e-100] = 0.0
    # Less noise than the grid's spacing would show the grid's points as spikes.
    least = float(outcome.points[1] - outcome.points[0])
    return np.stack(
        [
            curve(gaps, max(noise, least)) @ masses
            + curve(answers - anchor, noise)[:, None] * outcome.atoms
            for noise in noises
        ]
    )
