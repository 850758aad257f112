"""A hierarchical population, from its scores into the parameters' own units."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import ndtr, ndtri

from biaslab.arrays import Bools, Floats
from biaslab.inference.hierarchy import Hierarchy
from biaslab.inference.marginals import point_quantiles, summarise, summarise_points
from biaslab.inference.posterior import draw
from biaslab.inference.priors import Continuous
from biaslab.models.hypotheses import Hypotheses
from biaslab.models.posteriors import Posteriors
from biaslab.studies.choices.fit import Labels
from biaslab.studies.choices.group.populations import FLAGS, UNDETERMINED_SHARE, with_doubts

_NODES, _MASSES = hermegauss(21)
_MOST_UNITS = 32
_BINS = np.linspace(-4, 4, 41)
_EDGE_SCORE = 1.645
"""A typical person beyond this lies in the last twentieth of a bounded prior."""
_PAIRS = 20_000


@dataclass(frozen=True)
class Described:
    found: Hierarchy
    own: Posteriors
    people: Labels
    biased: Bools
    """Per cell of the grid."""
    level: float

    @property
    def _hypotheses(self) -> Hypotheses:
        return self.own.hypotheses

    def population(self) -> pd.DataFrame:
        rows = []
        for name, values in self._means.items():
            row: dict[str, object] = {
                "parameter": name,
                "people": np.isfinite(self.own.log_evidence).sum(),
            }
            low, middle, high = self._quantiles(values)
            row |= {"mean": middle, "low": low, "high": high, "at_edge": False, "too_coarse": False}
            if name in self._listed:
                mean, reach = self._listed[name][1:]
                row |= {"prior_mean": mean, "undetermined": high - low > UNDETERMINED_SHARE * reach}
            else:
                row |= self._typical(name)
            rows.append(row)
        return with_doubts(pd.DataFrame(rows), self.own, self.found.weights @ self._cells)

    def _typical(self, name: str) -> dict[str, object]:
        prior, at = self._place(name)
        centre, spread = self.found.centres[:, at], self.found.spreads[:, at]
        (low, _, high), mean = self._quantiles(centre), self.found.weights @ centre
        medians = dict(
            zip(
                ("median", "median_low", "median_high"), prior.value([mean, low, high]), strict=True
            )
        )
        least, _, most = self._quantiles(spread)
        end = int(mean > 0)
        is_open = (
            prior.bounded and prior.support[end] != self._hypotheses.parameters[name].limits[end]
        )
        return medians | {
            "prior_mean": prior.mean,
            "spread": self.found.weights @ spread,
            "spread_low": least,
            "spread_high": most,
            "undetermined": high - low > UNDETERMINED_SHARE * 2 * ndtri((1 + self.level) / 2),
            "at_edge": is_open and abs(mean) > _EDGE_SCORE,
        }

    def effects(self) -> pd.DataFrame:
        rows = [
            (
                parameter,
                term,
                self.found.weights @ values,
                *self._quantiles(values)[::2],
                scale,
                factor,
            )
            for parameter, term, values, scale, factor in self._contrasts()
        ]
        return pd.DataFrame(
            rows, columns=["parameter", "term", "estimate", "low", "high", "scale", "bayes_factor"]
        )

    def weights(self) -> pd.DataFrame:
        """The share of people at each listed value, or in each bin of scores."""
        parts = []
        for name in self._hypotheses.free:
            if self._hypotheses.parameters[name].prior:
                prior, at = self._place(name)
                edges = np.r_[-np.inf, (_BINS[1:] + _BINS[:-1]) / 2, np.inf]
                below = ndtr(
                    (edges - self._centres(at)[..., None]) / self.found.spreads[:, at, None, None]
                )
                values, before, after = (
                    prior.value(_BINS),
                    np.diff(ndtr(edges)),
                    np.diff(self.found.weights @ below.mean(axis=1)),
                )
            else:
                axis, after = self._hypotheses.marginal(self.found.weights @ self._cells, name)
                values, before = axis.values, axis.weights
            parts.append(
                pd.DataFrame(
                    {"parameter": name, "value": values, "prior": before, "probability": after}
                )
            )
        return pd.concat(parts, ignore_index=True)

    def shrunk(self) -> pd.DataFrame:
        parts, hypotheses = [], self._hypotheses
        for name in hypotheses.free:
            if prior := hypotheses.parameters[name].prior:
                values = hypotheses.value(name, self.found.coordinates)
                summary = summarise_points(prior, values, self.found.probabilities, self.level)
            else:
                summary = summarise(*hypotheses.marginal(self.found.cells, name), self.level)
            columns = {
                key: getattr(summary, key) for key in ("mean", "sd", "median", "low", "high")
            }
            alone = np.concatenate([block.mean(name) for _, block in self.own.blocks()])
            parts.append(
                pd.DataFrame(
                    {
                        "participant": self.people,
                        "parameter": name,
                        **columns,
                        "unshrunk_mean": alone,
                    }
                )
            )
        return pd.concat(parts).sort_index(kind="stable")

    def minus(self, other: "Described", rng: np.random.Generator) -> pd.DataFrame:
        """Differences of means, as if the two had different people."""
        here, there = (draw(one.found.weights, rng, _PAIRS) for one in (self, other))
        levels, rows = [0.5, (1 - self.level) / 2, (1 + self.level) / 2], []
        for name, values in self._means.items():
            rows.append((name, *np.quantile(values[here] - other._means[name][there], levels)))
        table = pd.DataFrame(rows, columns=["parameter", "difference", "low", "high"])
        table[FLAGS] = self.population()[FLAGS] | other.population()[FLAGS]
        return table.assign(people_in_both=len(np.intersect1d(self.people, other.people)))

    def draws(self) -> dict[str, Floats]:
        draws = {f"{name}_mean": values for name, values in self._means.items()}
        for at, (name, prior) in enumerate(self._hypotheses.continuous.items()):
            draws[f"{name}_median"] = prior.value(self.found.centres[:, at])
            draws[f"{name}_spread"] = self.found.spreads[:, at]
        return draws | {
            f"{name} ~ {term}": values for name, term, values, _, _ in self._contrasts()
        }

    def _contrasts(self) -> Iterator[tuple[str, str, Floats, str, float]]:
        priors = list(self._hypotheses.continuous.items())
        for effect in self.found.effects:
            name, prior = priors[effect.parameter]
            with np.errstate(over="ignore"):
                factor = float(np.exp(effect.log_bayes_factor))
            for term, weights in effect.term.contrasts.items():
                yield name, term, prior.unit * effect.coefficients @ weights, prior.scale, factor

    @cached_property
    def _means(self) -> dict[str, Floats]:
        """Each quantity's mean over people, in each draw of the population."""
        means = {}
        for name in (name for name, one in self._hypotheses.parameters.items() if one.prior):
            prior, at = self._place(name)
            scores = self._centres(at)[..., None] + self.found.spreads[:, at, None, None] * _NODES
            means[name] = prior.value(scores).mean(axis=1) @ _MASSES / _MASSES.sum()
        return means | {name: values for name, (values, _, _) in self._listed.items()}

    @cached_property
    def _listed(self) -> dict[str, tuple[Floats, float, float]]:
        """For the lists' quantities: the means in each draw and under the prior, and the range."""
        hypotheses = self._hypotheses
        cases: dict[str, tuple[Floats, Bools]] = {}
        everywhere = np.ones(hypotheses.size, dtype=bool)
        for name in (name for name in hypotheses.free if not hypotheses.parameters[name].prior):
            column = hypotheses.column(name)
            if (finite := np.isfinite(column)).all():
                cases[name] = column, everywhere
                continue
            cases |= {
                f"{name}_if_finite": (column, finite),
                f"p_{name}_finite": (finite * 1.0, everywhere),
            }
        cases["p_biased"] = self.biased.astype(np.float64), everywhere
        both, listed = np.vstack([self._cells, np.exp(hypotheses.grid.log_prior)]), {}
        for name, (values, kept) in cases.items():
            if reach := float(np.ptp(values[kept])):
                means = both[:, kept] @ values[kept] / both[:, kept].sum(axis=1)
                listed[name] = means[:-1], means[-1], reach
        return listed

    @cached_property
    def _cells(self) -> Floats:
        grid, cells = (
            self._hypotheses.grid,
            np.ones((len(self.found.weights), self._hypotheses.size)),
        )
        for name, shares in self.found.shares.items():
            cells *= shares[:, grid.indices(name)]
        return cells

    def _centres(self, at: int) -> Floats:
        """(draws, units): the centre with the effects, for units that stand for all."""
        effects = [effect for effect in self.found.effects if effect.parameter == at]
        centres = self.found.centres[:, at, None]
        if not effects:
            return centres
        columns = np.hstack([effect.term.columns for effect in effects])
        coefficients = np.hstack([effect.coefficients for effect in effects])
        order = np.argsort(columns @ (self.found.weights @ coefficients), kind="stable")
        count = min(len(order), _MOST_UNITS)
        spaced = (np.arange(count) + 0.5) * len(order) / count
        return np.asarray(centres + coefficients @ columns[order[spaced.astype(int)]].T)

    def _place(self, name: str) -> tuple[Continuous, int]:
        axis, continuous = self._hypotheses.parameters[name].axis, self._hypotheses.continuous
        return continuous[axis], list(continuous).index(axis)

    def _quantiles(self, values: Floats) -> Floats:
        return point_quantiles(
            values, self.found.weights, [(1 - self.level) / 2, 0.5, (1 + self.level) / 2]
        )
