"""The likelihood of a single answer, in belief SDs from the belief's mean.

An answer is the model's estimate plus normal response noise or, on a lapse, a draw from a wide
Cauchy distribution around the belief, which makes a wild answer cost every model the same.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from biaslab.arrays import Floats
from biaslab.studies.anchoring.answers.design import Design, members
from biaslab.studies.anchoring.answers.outcomes import Outcome, outcomes

LAPSE_SCALE = 3.0
"""Half of all lapses land within this many belief SDs of the belief's mean."""

_MOST_EXACT_ANCHORS = 200
_ANCHOR_SPACING = 0.02
_BLOCK = 64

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
    density = np.minimum(np.abs(gap), 1e40) ** 2 * (-0.5 / sd**2)
    np.exp(np.maximum(density, -200.0, out=density), out=density)
    density /= sd * np.sqrt(2 * np.pi)
    return np.asarray(density)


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
        distances = design.distances[rows]
        nodes, sides = _nodes(np.abs(distances)), np.where(distances < 0, -1.0, 1.0)
        starts, start_of = np.unique(nodes, return_inverse=True)
        # Chains mirror in sign. Moving an answer with its anchor keeps the atom on the anchor.
        mirrored = sides * (answers[rows] - distances) + nodes
        scaled = values / error_unit if model == "resource_rational" else values
        ends = outcomes(model, scaled, starts, step)
        for start, outcome, group in zip(starts, ends, members(start_of), strict=True):
            for at in np.split(group, range(_BLOCK, len(group), _BLOCK)):
                table[:, rows[at]] = _from(start, outcome, curve, mirrored[at], sides[at], noises)
    return table


def _nodes(distances: Floats) -> Floats:
    """The distances from which chains are computed: their own, or a lattice if they are many."""
    rounded = np.round(distances, 9)
    if len(np.unique(rounded)) <= _MOST_EXACT_ANCHORS:
        return rounded
    return np.round(rounded / _ANCHOR_SPACING) * _ANCHOR_SPACING


def _from(
    anchor: float, outcome: Outcome, curve: Curve, answers: Floats, sides: Floats, noises: Floats
) -> Floats:
    """(noises, answers, values), for answers that have been mirrored to the anchor's side."""
    reached = outcome.masses.max(axis=0) > 1e-12
    gaps = sides[:, None] * (answers[:, None] - outcome.points[reached])
    masses = outcome.masses[:, reached].T
    masses[masses < 1e-100] = 0.0
    sds = noises[:, None, None]
    stayed = curve((sides * (answers - anchor))[:, None], sds) * outcome.atoms
    # Less noise than the grid's spacing would show the grid's points as spikes.
    moved = curve(gaps, np.maximum(sds, outcome.points[1] - outcome.points[0])) @ masses
    return np.asarray(stayed + moved)
