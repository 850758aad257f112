"""Points for each person's coordinates, drawn under a prior of their own."""

from dataclasses import dataclass

import numpy as np

from biaslab.arrays import Bools, Floats, Ints
from biaslab.inference import mixtures
from biaslab.inference.hierarchy.layout import Layout
from biaslab.inference.hierarchy.reweighting import Curves, Points
from biaslab.inference.posterior import log_sum_exp
from biaslab.inference.sampler import Draws, LogLikelihood, Progress, Sampler, blocks


@dataclass(frozen=True)
class People:
    """Whoever is `ruled_out` counts as having no data."""

    unit_likelihood: LogLikelihood
    units: list[Ints]
    layout: Layout
    ruled_out: Bools

    def in_cells(self, people: Ints, coordinates: Floats) -> Floats:
        """Log likelihoods (n, D, G), summed over each person's units."""
        logs = np.zeros((*coordinates.shape[:2], self.layout.grid.size))
        counts = np.array([len(self.units[person]) for person in people]) * ~self.ruled_out[people]
        for rank in range(counts.max()):
            rows = np.flatnonzero(counts > rank)
            units = np.array([self.units[person][rank] for person in people[rows]])
            scores = coordinates[rows] @ self.layout.loadings[units]
            logs[rows] += self.unit_likelihood(units, scores)
        return logs

    def log_likelihood(self, people: Ints, coordinates: Floats) -> Floats:
        logs = self.in_cells(people, coordinates)
        if logs.shape[2] == 1:
            return logs[..., 0]
        return log_sum_exp(logs + self.layout.grid.log_prior)

    def points(self, people: Ints, draws: Draws, means: Floats, sds: Floats) -> Points:
        """From draws in the scores of these normal priors."""
        white = draws.scores.swapaxes(1, 2)
        coordinates = np.ascontiguousarray(means[..., None] + sds[..., None] * white)
        logs = np.where(self.ruled_out[people, None], 0.0, draws.log_likelihood)
        cells = np.ones((*logs.shape, self.layout.grid.size), dtype=np.float32)
        if cells.shape[2] > 1:
            for rows in blocks(np.arange(len(people)), logs.shape[1]):
                each = self.in_cells(people[rows], coordinates[rows].swapaxes(1, 2))
                average = np.where(np.isfinite(logs[rows]), logs[rows], 0.0)
                cells[rows] = np.exp(np.minimum(each - average[..., None], 40))
        # A volume's constant factor cancels in the ratios that it enters.
        return Points(coordinates, draws.log_prior + (white**2).sum(axis=1) / 2, logs, cells)

    def redraw(
        self,
        people: Ints,
        curves: Curves,
        means: Floats,
        sds: Floats,
        size: int,
        rng: np.random.Generator,
        progress: Progress,
    ) -> Points:
        """Points under these priors (n, L), starting from where the curves put the posteriors."""

        def log_likelihood(rows: Ints, scores: Floats) -> Floats:
            return self.log_likelihood(people[rows], means[rows, None] + sds[rows, None] * scores)

        curvature = curves.curvature[people]
        covariances = np.linalg.inv(
            curvature * sds[:, None] * sds[..., None] + np.eye(sds.shape[1])
        )
        pull = curvature @ (curves.centre[people] - means)[..., None]
        centres = covariances @ (sds[..., None] * (curves.slope[people, :, None] + pull))
        guess = mixtures.single(centres[..., 0], np.asarray(covariances))
        start = mixtures.blend((0.875, guess.widened(1.3)), (0.125, mixtures.standard(*sds.shape)))
        seeds = rng.integers(2**62, size=len(people))
        return self.points(
            people, Sampler(log_likelihood, size).run(seeds, start, progress), means, sds
        )
