"""Refits with beliefs from resampled control answers.

Averaging their posteriors carries the beliefs' uncertainty into the parameters, without letting
the anchored answers change the beliefs, which all models must share. There are many refits, so
each leaves out detail that the resampling would drown.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from biaslab.arrays import Floats, Ints
from biaslab.inference.grid import Axis, Grid
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.models.anchoring.numerics.design import Design
from biaslab.studies.anchoring.answers.hierarchy import Fit, fit_each
from biaslab.studies.anchoring.answers.people import Sample
from biaslab.studies.anchoring.experiment import Experiment
from biaslab.studies.anchoring.resampling import resample
from biaslab.studies.anchoring.scales import floats

_MOST_SPREAD_RATIO = 4.0
_DEPTH = 2.0
_COARSEST_ANSWERS = 0.05


@dataclass(frozen=True)
class BeliefDraws:
    """(draw, item) arrays, in SDs of the beliefs as estimated."""

    shifts: Floats
    ratios: Floats
    moves_steps: bool
    """With `units: item`, a wider belief has shorter steps."""

    def __len__(self) -> int:
        return len(self.shifts)

    @classmethod
    def of(cls, experiment: Experiment, count: int, rng: np.random.Generator) -> "BeliefDraws":
        centre, spread = floats(experiment.beliefs[["centre", "spread"]]).T
        moves_steps = experiment.model.units == "item"
        if not (experiment.resamples_beliefs and count):
            return cls(np.empty((0, len(centre))), np.empty((0, len(centre))), moves_steps)
        drawn = resample(experiment, count, rng)
        # A resample of a few control answers can lose its spread, or all of its answers.
        shifts = np.nan_to_num((drawn.centres - centre) / spread)
        ratios = np.nan_to_num(drawn.spreads / spread, nan=1.0)
        logs = np.log(np.clip(ratios, 1 / _MOST_SPREAD_RATIO, _MOST_SPREAD_RATIO))
        if moves_steps:
            # Each step size needs its own chains. Rounding leaves about five sizes an item, and
            # adds a twelfth to their variance.
            rung = np.maximum(logs.std(axis=0), 1e-3)
            logs = rung * np.round(logs / rung)
        return cls(shifts.round(9), np.exp(logs).round(9), moves_steps)

    def samples(self, sample: Sample, items: Ints) -> Iterator[Sample]:
        """The same answers, in the SDs of each draw's beliefs. `items` gives each answer's."""
        design = sample.design
        for shift, ratio in zip(self.shifts, self.ratios, strict=True):
            centre, spread = shift[items], ratio[items]
            unit = spread if self.moves_steps else 1.0
            distances = (design.distances - centre) / spread
            redrawn = Design(distances, design.steps / unit, design.error_units * unit)
            yield Sample(redrawn, (sample.answers - centre) / spread, sample.people)


def refits(
    model: AnchoringModel, fit: Fit, sample: Sample, items: Ints, draws: BeliefDraws
) -> Iterator[Fit]:
    grid = _narrowed(fit)
    rounded = _rounded(sample, min(_COARSEST_ANSWERS, float(grid.axes["noise"].values[0])))
    return fit_each(model, grid, draws.samples(rounded, items), _DEPTH)


def _narrowed(fit: Fit) -> Grid:
    """The median lapse rate; the noises and spreads with any mass, and one more on each side."""
    axes = dict(fit.grid.axes)
    for name in ("noise", "spread"):
        likely = np.flatnonzero(fit.grid.marginal(fit.posterior, name) > 1e-3)
        axes[name] = Axis(axes[name].values[max(likely[0] - 1, 0) : likely[-1] + 2])
    median = np.searchsorted(fit.grid.marginal(fit.posterior, "lapse").cumsum(), 0.5)
    return Grid(axes | {"lapse": Axis(axes["lapse"].values[median])})


def _rounded(sample: Sample, spacing: float) -> Sample:
    """Equal answers are computed once. Those on the anchor stay there."""
    anchors = sample.design.distances
    steps = np.round(np.round((sample.answers - anchors) / spacing, 4))
    return Sample(sample.design, anchors + spacing * steps, sample.people)
