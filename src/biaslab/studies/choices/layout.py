"""How the rows of a fit add up to episodes, units, people and the points of a series."""

import numpy as np
from numpy.typing import NDArray

from biaslab.arrays import Bools, Floats, Ints
from biaslab.studies.choices.running import Runs
from biaslab.studies.choices.settings import SeriesEvery
from biaslab.tasks.common.observed import Trials

MOST_SERIES_POINTS = 20_000


def opens(groups: Ints | NDArray[np.str_]) -> Bools:
    """Marks the first row of each run of equal values."""
    return np.concatenate([[True], groups[1:] != groups[:-1]])


def closes(groups: Ints) -> Bools:
    return np.roll(opens(groups), -1)


def series_spacing(trials: Trials) -> SeriesEvery:
    """The finest spacing that keeps a series small."""
    if len(trials) <= MOST_SERIES_POINTS and (trials.count == 1).all():
        return "choice"
    return "episode" if trials.opens.sum() <= MOST_SERIES_POINTS else "participant"


class Layout:
    """Numbers each row's person, unit, episode and point of the series, all from 0."""

    def __init__(self, trials: Trials, rows: slice, every: SeriesEvery) -> None:
        self._trials, self._rows = trials, rows
        self.every = every
        self.count = trials.count[rows]
        self.person = trials.person[rows] - trials.person[rows][0]
        self.unit = trials.unit[rows] - trials.unit[rows][0]
        self.episode = np.cumsum(trials.folds[rows]) - 1
        self.starts = np.flatnonzero(opens(self.episode))
        """Each episode's first row."""
        self.point = {
            "choice": np.arange(len(self.person)),
            "episode": self.episode,
            "participant": self.person,
        }[self.every]

    def labels(self, column: str) -> NDArray[np.str_]:
        """Each unit's participant or condition."""
        one_row = np.unique(self.unit, return_index=True)[1]
        return np.asarray(self._trials.table[column].array[self._rows][one_row], dtype=str)

    def per_unit(self, per_episode: Floats) -> Floats:
        """Sums in which each episode counts as often as it happened."""
        weighted = per_episode * self.count[self.starts]
        return np.asarray(np.bincount(self.unit[self.starts], weighted), dtype=float)

    def free_choices(self) -> Floats:
        """Per episode, the actions that had an alternative."""
        is_free = self._trials.menu[self._rows].sum(axis=1) > 1
        return np.asarray(np.bincount(self.episode, is_free), dtype=float)

    def with_start(self, values: Floats, start: Floats) -> Floats:
        """Values per point, with a row for the prior before each person's."""
        return np.insert(values, self.point[opens(self.person)], start, axis=0)

    def steps_seen(self) -> Ints:
        seen = Runs(self.person).so_far(self.count)[closes(self.point)]
        return self.with_start(seen, np.zeros(())).astype(np.int64)
