"""Lists of unequal length, stored end to end in one flat array."""

from itertools import pairwise

import numpy as np

from biaslab.arrays import Ints


def starts_of(sizes: Ints) -> Ints:
    """Where each list begins in the flat array."""
    return np.cumsum(sizes) - sizes


def owners(sizes: Ints) -> Ints:
    """The list to which each item of the flat array belongs."""
    return np.repeat(np.arange(len(sizes)), sizes)


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """`range(start, start + size)` for each pair, end to end."""
    shifts = np.repeat(starts - starts_of(sizes), sizes)
    return shifts + np.arange(len(shifts))


def runs(*keys: Ints) -> tuple[Ints, Ints]:
    """The start and the size of each stretch over which no key changes."""
    edges = np.ones(len(keys[0]) + 1, dtype=bool)
    edges[1:-1] = keys[0][1:] != keys[0][:-1]
    for key in keys[1:]:
        edges[1:-1] |= key[1:] != key[:-1]
    bounds = np.flatnonzero(edges)
    return bounds[:-1], bounds[1:] - bounds[:-1]


def groups(*keys: Ints) -> list[Ints]:
    """The positions that share all keys, group by group in the order of the keys."""
    order = np.lexsort(keys[::-1])
    starts, sizes = runs(*(key[order] for key in keys))
    return [order[start : start + size] for start, size in zip(starts, sizes, strict=True)]


class Numbering:
    """Gives each distinct list of integers a number, in order of first appearance."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}

    def number(self, items: Ints, sizes: Ints) -> tuple[Ints, Ints]:
        """Each list's number, and the positions of the lists that got a new one."""
        numbers, known, flat = self._numbers, len(self._numbers), items.tobytes()
        ends = [0, *(np.cumsum(sizes) * items.itemsize).tolist()]
        found = np.array(
            [numbers.setdefault(flat[a:b], len(numbers)) for a, b in pairwise(ends)], dtype=np.int64
        )
        highest = np.maximum.accumulate(np.append(known - 1, found))
        return found, np.flatnonzero(found > highest[:-1])
