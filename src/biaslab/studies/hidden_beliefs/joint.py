"""The joint posterior of a cost ratio and of each item's belief, from two anchored groups.

An item is measured in its own anchors: the low one is 0 and the high one is 1. The analyst knows
those, so one table of likelihoods serves every item and design, and it cannot know the truth.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from biaslab.arrays import Floats, Ints
from biaslab.inference.grid import Axis, Grid
from biaslab.inference.marginals import credible_interval, quantile
from biaslab.inference.posterior import update
from biaslab.models.anchoring.built_in import PAPER
from biaslab.models.anchoring.numerics.design import Design
from biaslab.models.anchoring.numerics.responses import lapse_share_below, shares_below
from biaslab.studies.hidden_beliefs.settings import HiddenFit

GAPS = (0.7, 20.0)
"""The prior's bounds on the gap between the anchors, in belief SDs."""
ANCHORS = (-3.0, 12.0)
"""Its bounds on how many SDs an anchor lies out on its own side."""

# Answers are binned by how far they moved towards the other anchor, most finely near their own.
EDGES = 0.25 * np.sinh((np.arange(-14, 25) + 0.5) * 0.12)
_NEGLIGIBLE = -60.0
_MOVES = np.sinh(np.linspace(-2.8, 3.7, 201))


class Beliefs(NamedTuple):
    """Candidate beliefs, each a pair of `distances`: of the low anchor and of the high one."""

    distances: Floats
    low: Ints
    high: Ints
    log_prior: Floats

    @property
    def gaps(self) -> Floats:
        return self.distances[self.low] + self.distances[self.high]

    @property
    def centres(self) -> Floats:
        return self.distances[self.low] / self.gaps


class Estimates(NamedTuple):
    """Per experiment, the cost ratio's median and 95% interval; per item, posterior means."""

    cost_ratio: Floats
    low: Floats
    high: Floats
    centres: Floats
    sds: Floats
    """Geometric means."""


def candidate_beliefs(resolution: float, beyond_anchors: float) -> Beliefs:
    """A prior that is flat in the belief's centre and in the logarithm of its SD."""
    ends = np.arcsinh(np.array(ANCHORS) / 3)
    even = np.linspace(ends[0], ends[1], round(66 * resolution))
    distances, widths = 3 * np.sinh(even), np.cosh(even)
    gaps = distances[:, None] + distances
    is_near = np.minimum.outer(distances, distances) >= -beyond_anchors * gaps
    low, high = np.nonzero(is_near & (gaps >= GAPS[0]) & (gaps <= GAPS[1]))
    weights = widths[low] * widths[high] / gaps[low, high] ** 2
    return Beliefs(distances, low, high, np.log(weights / weights.sum()))


def bin_counts(answers: Floats) -> Floats:
    """From answers (..., 2, people), low anchor first, to both groups' counts (..., 2·bins)."""
    moved = np.stack([answers[..., 0, :], 1 - answers[..., 1, :]], axis=-2)
    bins = np.searchsorted(EDGES, moved).reshape(-1, answers.shape[-1])
    width = len(EDGES) + 1
    cells = bins + width * np.arange(len(bins))[:, None]
    counts = np.bincount(cells.ravel(), minlength=width * len(bins))
    return counts.reshape(*answers.shape[:-2], 2 * width).astype(float)


@dataclass(frozen=True)
class JointModel:
    shared: Grid
    """What the items have in common. Given it, they are independent."""
    beliefs: Beliefs
    log_chances: NDArray[np.float32]
    """Shaped (shared hypotheses, 2·bins, beliefs). Single precision halves the time."""

    @classmethod
    def build(cls, settings: HiddenFit) -> "JointModel":
        shared = Grid({"noise": Axis(settings.noises), "cost_ratio": Axis(settings.cost_ratios)})
        beliefs = candidate_beliefs(settings.resolution, settings.beyond_anchors)
        table = np.empty((shared.size, 2, len(EDGES) + 1, len(beliefs.low)), dtype=np.float32)
        # Swapping a belief's two distances mirrors it, and the chain with it.
        mirror = np.lexsort([beliefs.low, beliefs.high])
        for hypothesis, below in enumerate(_moves_below(settings, beliefs.distances)):
            table[hypothesis, 0] = np.log(_bin_chances(below, beliefs, settings.lapse))
            table[hypothesis, 1] = table[hypothesis, 0][:, mirror]
        return cls(shared, beliefs, table.reshape(shared.size, -1, len(beliefs.low)))

    def fit(self, answers: Floats) -> Estimates:
        """Fit each experiment of `answers`, shaped (experiments, items, 2, people)."""
        counts = bin_counts(answers)
        log_evidence, means = self.given_shared(counts.reshape(-1, counts.shape[-1]))
        by_item = (*counts.shape[:2], self.shared.size)
        posterior = update(self.shared.log_prior, log_evidence.reshape(by_item).sum(axis=1))
        centres, log_sds = np.einsum(
            "es,eisq->qei", posterior.probabilities, means.reshape(*by_item, 2)
        )
        axis = self.shared.axes["cost_ratio"]
        costs = self.shared.marginal(posterior.probabilities, "cost_ratio")
        low, high = (np.searchsorted(axis.values, end) for end in credible_interval(axis, costs))
        edges = cell_edges(axis.values)
        median = quantile(axis, costs, 0.5)
        return Estimates(median, edges[low], edges[high + 1], centres, np.exp(log_sds))

    def given_shared(self, counts: Floats) -> tuple[Floats, Floats]:
        """Per item and shared hypothesis: the log evidence, and the mean centre and log SD."""
        beliefs = self.beliefs
        weights = np.exp(beliefs.log_prior)
        moments = np.stack([weights, weights * beliefs.centres, -weights * np.log(beliefs.gaps)])
        single_counts, single_moments = counts.astype(np.float32), moments.T.astype(np.float32)
        peaks = np.empty((len(counts), self.shared.size))
        sums = np.empty((*peaks.shape, len(moments)))
        for hypothesis, log_chances in enumerate(self.log_chances):
            # In place, and floored: subnormal numbers would make this many times slower.
            likelihood = single_counts @ log_chances
            peaks[:, hypothesis] = peak = likelihood.max(axis=1)
            likelihood -= peak[:, None]
            np.exp(np.maximum(likelihood, _NEGLIGIBLE, out=likelihood), out=likelihood)
            sums[:, hypothesis] = likelihood @ single_moments
        return peaks + np.log(sums[..., 0]), sums[..., 1:] / sums[..., :1]


def cell_edges(cost_ratios: Floats) -> Floats:
    """The true cost lies between grid values, so each stands for those that are nearest to it."""
    inner = np.sqrt(cost_ratios[1:] * cost_ratios[:-1])
    return np.concatenate([cost_ratios[:1], inner, cost_ratios[-1:]])


def _moves_below(settings: HiddenFit, distances: Floats) -> Floats:
    """The chance of moving less than each of `_MOVES` SDs: (shared, distances, moves)."""
    anchors = np.repeat(-distances, len(_MOVES))
    below = shares_below(
        PAPER,
        np.array(settings.cost_ratios),
        Design.of(anchors, settings.proposal_sd),
        anchors + np.tile(_MOVES, len(distances)),
        np.array(settings.noises),
    )
    return below.transpose(0, 2, 1).reshape(-1, len(distances), len(_MOVES))


def _bin_chances(below: Floats, beliefs: Beliefs, lapse: float) -> Floats:
    """The chance of each bin (rows) in the low anchor's group, under each belief."""
    moves = EDGES[:, None] * beliefs.gaps
    position = np.interp(moves, _MOVES, np.arange(len(_MOVES)))
    cell = np.minimum(position.astype(np.int64), len(_MOVES) - 2)
    left, right = below[beliefs.low, cell], below[beliefs.low, cell + 1]
    attentive = left + (position - cell) * (right - left)
    lapsed = lapse_share_below(moves - beliefs.distances[beliefs.low])
    # Rounding in the chain's total must not turn an empty bin negative.
    chances = np.maximum(np.diff(attentive, axis=0, prepend=0, append=1), 0)
    return np.asarray((1 - lapse) * chances + lapse * np.diff(lapsed, axis=0, prepend=0, append=1))
