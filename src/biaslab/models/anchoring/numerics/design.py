"""Answers in belief SDs, which is all that the models need to know of an experiment."""

from dataclasses import dataclass

import numpy as np

from biaslab.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Design:
    """The question behind each answer."""

    distances: Floats
    """(anchor − mean)/sd."""
    steps: Floats
    """proposal_sd/sd."""
    error_units: Floats
    """One belief SD in the cost ratio's units: 1 for `units: belief`, else the SD itself."""

    @classmethod
    def of(cls, distances: Floats, step: float = 1.0) -> "Design":
        """A design with `units: belief`."""
        count = len(distances)
        return cls(distances.astype(float), np.full(count, float(step)), np.ones(count))

    def __len__(self) -> int:
        return len(self.distances)

    def take(self, rows: Ints | Bools) -> "Design":
        return Design(self.distances[rows], self.steps[rows], self.error_units[rows])

    def chains(self) -> list[tuple[Ints, float, float]]:
        """The rows that share a step and a unit of error, with those two."""
        keys, group = distinct_rows(self.steps, self.error_units)
        return [
            (rows, float(self.steps[first]), float(self.error_units[first]))
            for first, rows in zip(keys, members(group), strict=True)
        ]


def distinct_rows(*columns: Floats) -> tuple[Ints, Ints]:
    """One row of each distinct kind, in sorted order, and every row's place among those."""
    order = np.lexsort(columns[::-1])
    is_new = np.ones(len(order), dtype=bool)
    is_new[1:] = np.any([column[order][1:] != column[order][:-1] for column in columns], axis=0)
    kind = np.empty(len(order), dtype=np.int64)
    kind[order] = np.cumsum(is_new) - 1
    return order[is_new], kind


def members(groups: Ints) -> list[Ints]:
    """The positions of 0, of 1, and so on."""
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
