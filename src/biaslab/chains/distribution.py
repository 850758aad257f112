"""The distribution of a chain's estimate: an atom at the anchor plus a density."""

from dataclasses import dataclass

import numpy as np

from biaslab.arrays import Floats


@dataclass(frozen=True)
class Distributions:
    """Several distributions, one a row, on one even grid.

    `masses[k, j]` is spread over the cell around `points[j]`; with `atoms[k]` it sums to one.
    """

    anchors: Floats
    atoms: Floats
    points: Floats
    masses: Floats

    @property
    def spacing(self) -> float:
        return float(self.points[1] - self.points[0])

    def mean(self) -> Floats:
        return self.atoms * self.anchors + self.masses @ self.points

    def log_mean_exp(self, rates: Floats) -> Floats:
        """`log E[exp(rate·X)] / rate`: the arithmetic mean of a quantity modelled in logs."""
        with np.errstate(divide="ignore"):
            terms = np.log(self.masses) + rates[:, None] * self.points
            at_anchor = np.log(self.atoms) + rates * self.anchors
        peak = np.maximum(terms.max(axis=1), at_anchor)
        total = np.exp(terms - peak[:, None]).sum(axis=1) + np.exp(at_anchor - peak)
        return np.asarray((peak + np.log(total)) / rates)

    def quantile(self, level: float) -> Floats:
        """The quantile of each distribution, atom included."""
        # The density's own quantile, if the atom lies wholly above it, and if wholly below it.
        cumulative = np.cumsum(self.masses, axis=1)
        atom_above = self._reach(cumulative, np.full_like(self.atoms, level))
        atom_below = self._reach(cumulative, level - self.atoms)
        return np.clip(self.anchors, atom_below, atom_above)

    def _reach(self, cumulative: Floats, levels: Floats) -> Floats:
        """Where the density's running total reaches each level; infinite if out of its range."""
        cell = np.minimum((cumulative < levels[:, None]).sum(axis=1), len(self.points) - 1)
        rows = np.arange(len(cell))
        excess = (cumulative[rows, cell] - levels) / np.maximum(self.masses[rows, cell], 1e-300)
        inside = self.points[cell] + self.spacing * (0.5 - excess)
        inside[levels > cumulative[:, -1]] = np.inf
        inside[levels <= 0] = -np.inf
        return np.asarray(inside)
