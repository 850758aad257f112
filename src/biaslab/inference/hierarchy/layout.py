"""What each person has of their own, and how the population's quantities set its distribution.

A person has L coordinates: a score for each parameter, then their own effects. These are
independent normals given the population. The population's own quantities are sampled as scores
too: its coefficients, then its spreads, then the breaks of a stick for each list's shares.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtr

from biaslab.arrays import Bools, Floats, Ints
from biaslab.inference.grid import Grid
from biaslab.inference.terms import Term


class Place(NamedTuple):
    parameter: int
    term: Term
    coefficients: slice
    spread: int | None


class Populations(NamedTuple):
    """Many populations, one a row."""

    coefficients: Floats
    spreads: Floats
    shares: dict[str, Floats]
    cells: Floats  # the share of each cell of the grid


@dataclass(frozen=True)
class Layout:
    loadings: Floats  # (units, L, K): from a person's coordinates to a unit's scores
    design: Floats  # (P, L, B): from coefficients to the means of a person's coordinates
    coefficient_sds: Floats  # (B,), and 0 for one that is left out
    spread_of: Ints  # (L,)
    spread_sd: float
    places: list[Place]
    grid: Grid

    @property
    def is_spread(self) -> Bools:
        """For each of the population's scores."""
        breaks = sum(np.count_nonzero(axis.weights) - 1 for axis in self.grid.axes.values())
        counts = [np.count_nonzero(self.coefficient_sds), self.spread_of.max() + 1, breaks]
        return np.repeat([False, True, False], np.array(counts))

    def without(self, place: Place) -> "Layout":
        sds = self.coefficient_sds.copy()
        sds[place.coefficients] = 0.0
        return replace(self, coefficient_sds=sds)

    def populations(self, scores: Floats) -> Populations:
        free = np.flatnonzero(self.coefficient_sds)
        coefficients = np.zeros((len(scores), len(self.coefficient_sds)))
        coefficients[:, free] = scores[:, : len(free)] * self.coefficient_sds[free]
        used = len(free) + self.spread_of.max() + 1
        spreads = self.spread_sd * np.abs(scores[:, len(free) : used])
        breaks = iter(ndtr(scores[:, used:].T))
        shares, cells = {}, np.ones((len(scores), self.grid.size))
        for name in self.grid.free:
            weights = self.grid.axes[name].weights
            *values, last = np.flatnonzero(weights)
            counts = weights * (len(values) + 1)
            share, left = np.zeros((len(scores), len(weights))), np.ones(len(scores))
            for value in values:
                part = betaincinv(counts[value], counts[value + 1 :].sum(), next(breaks))
                share[:, value], left = left * part, left * (1 - part)
            share[:, last] = left
            shares[name] = share
            cells *= share[:, self.grid.indices(name)]
        return Populations(coefficients, spreads, shares, cells)


def lay_out(
    person: Ints,
    effects: Sequence[Sequence[Term]],
    grid: Grid,
    spread_sd: float,
    effect_sd: float,
) -> Layout:
    count, people = len(effects), int(person.max()) + 1
    units = units_of(person)
    ones = np.ones((len(person), 1))
    loadings = [ones * row for row in np.eye(count)]
    spread_of, places, sds = list(range(count)), [], [1.0] * count
    entries = [(slice(k, k + 1), [k], np.ones((people, 1, 1))) for k in range(count)]
    for parameter, terms in enumerate(effects):
        own, rows = ones, [parameter]
        for term in terms:
            width, spread = term.columns.shape[1], None
            where = slice(len(sds), len(sds) + width)
            sds += [effect_sd] * width
            if not term.within:
                first = [mine[0] for mine in units]
                entries.append((where, [parameter], term.columns[first, None]))
            elif (made := _made_of(own, term.columns, units)) is not None:
                # A group's difference in an effect moves its members' own effects, and adds none.
                entries.append((where, rows, made))
            else:
                spread = max(spread_of) + 1
                added = list(range(len(loadings), len(loadings) + width))
                loadings += [np.outer(one, np.eye(count)[parameter]) for one in term.columns.T]
                spread_of += [spread] * width
                entries.append((where, added, np.tile(np.eye(width), (people, 1, 1))))
                own, rows = np.hstack([own, term.columns]), rows + added
            places.append(Place(parameter, term, where, spread))
    design = np.zeros((people, len(loadings), len(sds)))
    for where, coordinates, values in entries:
        design[:, coordinates, where] = values
    stacked = np.stack(loadings, axis=1)
    return Layout(stacked, design, np.array(sds), np.array(spread_of), spread_sd, places, grid)


def units_of(person: Ints) -> list[Ints]:
    return np.split(np.argsort(person, kind="stable"), np.cumsum(np.bincount(person))[:-1])


def _made_of(own: Floats, columns: Floats, units: list[Ints]) -> Floats | None:
    """Each person's weights on `own` that give `columns`, if everyone has such weights."""
    weights = []
    for mine in units:
        weights.append(np.linalg.lstsq(own[mine], columns[mine])[0])
        if not np.allclose(own[mine] @ weights[-1], columns[mine]):
            return None
    return np.array(weights)
