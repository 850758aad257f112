"""Other experiments that might have been: resampled participants, or redrawn group statistics."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from biaslab.arrays import Floats, Ints
from biaslab.studies.anchoring.experiment import Experiment
from biaslab.studies.anchoring.scales import MAD_TO_SD, floats
from biaslab.studies.anchoring.search import BATCH_VALUES

# The log MAD of n normal values is too low by about this over n, and resampling repeats the bias.
# Left in, it makes anchors look farther out and puts intervals too high.
_LOG_MAD_BIAS = 1.5
# Resampling within a cell hides 1/n of its variance, so smaller cells are resampled together.
_FEWEST_ALONE = 10
# The statistic of so few answers hardly varies, so such a cell counts as often as they are drawn.
_MOST_WEIGHTED = 2


@dataclass(frozen=True)
class Resamples:
    """On the model's scale: (resample, cell) statistics and (resample, item) beliefs."""

    values: Floats
    centres: Floats
    spreads: Floats
    weights: Floats
    """How much each (resample, cell) counts in the loss."""


def resample(experiment: Experiment, count: int, rng: np.random.Generator) -> Resamples:
    beliefs = experiment.beliefs
    centres, spreads = (np.tile(floats(beliefs[name]), (count, 1)) for name in ("centre", "spread"))
    weights = np.ones((count, len(experiment.cells)))
    if experiment.is_grouped:
        return Resamples(_redrawn_groups(experiment.cells, count, rng), centres, spreads, weights)
    rows = experiment.rows
    person, strata = _people(experiment)
    value, cell = floats(rows["value"]), rows["cell"].to_numpy()
    cells = _members(np.flatnonzero(cell >= 0), cell)
    controls = _members(np.flatnonzero(cell < 0), beliefs.index.get_indexer(pd.Index(rows["item"])))
    controls = [members[np.argsort(value[members], kind="stable")] for members in controls]
    statistic = _medians if experiment.model.summary == "median" else _means
    values = np.empty((count, len(cells)))
    size = max(1, BATCH_VALUES // len(strata))
    for start in range(0, count, size):
        batch = slice(start, min(start + size, count))
        times = _draw_people(strata, batch.stop - start, rng)
        values[batch] = statistic(value, person, cells, times)
        for position, members in enumerate(cells):
            if len(members) <= _MOST_WEIGHTED:
                weights[batch, position] = times[:, person[members]].mean(axis=1)
        for item, members in enumerate(controls):
            drawn = times[:, person[members]]
            centres[batch, item], spreads[batch, item] = _robust_belief(value[members], drawn)
    return Resamples(values, centres, spreads, weights)


def _people(experiment: Experiment) -> tuple[Ints, Ints]:
    """Each row's person, and each person's stratum: the people who met the same conditions.

    Without a `participant` column each answer is a person, and each cell a stratum, except that a
    condition's small cells form one together.
    """
    rows = experiment.rows
    if "participant" not in rows:
        cells = rows.groupby(["cell", "item"])
        is_small = (cells["cell"].transform("size") < _FEWEST_ALONE) & (rows["cell"] >= 0)
        pooled = cells.ngroups + pd.factorize(rows["condition"], sort=True)[0]
        return np.arange(len(rows)), np.where(is_small, pooled, cells.ngroup())
    person = pd.factorize(rows["participant"], sort=True)[0]
    condition = pd.factorize(rows["condition"].where(rows["cell"] >= 0), sort=True)[0] + 1
    met = np.zeros((person.max() + 1, condition.max() + 1), dtype=bool)
    met[person, condition] = True
    # Control answers set a stratum apart only for those who gave nothing else.
    return person, np.unique(met[:, 1:], axis=0, return_inverse=True)[1].ravel()


def weighted_median(ordered: Floats, weights: Ints) -> Floats:
    """The median of each row's sample, in which each ordered value occurs so many times."""
    running = np.cumsum(weights, axis=1, dtype=np.int32)
    total = running[:, -1:]
    halves = ((total - 1) // 2, total // 2)
    middles = np.stack([(running <= half).sum(axis=1, dtype=np.int32) for half in halves], 1)
    values = np.broadcast_to(ordered, weights.shape)
    found = np.take_along_axis(values, np.minimum(middles, weights.shape[1] - 1), axis=1)
    return np.where(total[:, 0] > 0, found.mean(axis=1), np.nan)


def _members(rows: Ints, group: Ints) -> list[Ints]:
    """The given rows of each group, in their order."""
    ordered = rows[np.argsort(group[rows], kind="stable")]
    return np.split(ordered, np.flatnonzero(np.diff(group[ordered])) + 1) if len(rows) else []


def _draw_people(strata: Ints, count: int, rng: np.random.Generator) -> Ints:
    """How often each person (column) occurs in each resample. Strata keep their sizes."""
    times = np.empty((count, len(strata)), dtype=np.int64)
    for members in _members(np.arange(len(strata)), strata):
        size = len(members)
        drawn = rng.integers(size, size=(count, size)) + size * np.arange(count)[:, None]
        times[:, members] = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
    return times


def _means(value: Floats, person: Ints, cells: list[Ints], times: Ints) -> Floats:
    rows = np.concatenate(cells)
    where = (np.repeat(np.arange(len(cells)), [len(members) for members in cells]), person[rows])
    shape, by_person = (len(cells), times.shape[1]), np.ascontiguousarray(times.T, dtype=float)
    sums = floats(sparse.coo_array((value[rows], where), shape=shape) @ by_person)
    sizes = floats(sparse.coo_array((np.ones(len(rows)), where), shape=shape) @ by_person)
    return (sums / np.where(sizes > 0, sizes, np.nan)).T


def _medians(value: Floats, person: Ints, cells: list[Ints], times: Ints) -> Floats:
    return np.stack([weighted_median(value[rows], times[:, person[rows]]) for rows in cells], 1)


def _robust_belief(ordered: Floats, weights: Ints) -> tuple[Floats, Floats]:
    centre = weighted_median(ordered, weights)
    gaps = np.abs(ordered - centre[:, None])
    order = np.argsort(gaps, axis=1)
    deviation = weighted_median(
        np.take_along_axis(gaps, order, axis=1), np.take_along_axis(weights, order, axis=1)
    )
    return centre, MAD_TO_SD * deviation * np.exp(2 * _LOG_MAD_BIAS / len(ordered))


def _redrawn_groups(cells: pd.DataFrame, count: int, rng: np.random.Generator) -> Floats:
    """Each statistic moves by its standard error times Student's t, or a normal without `n`."""
    freedom = np.maximum(floats(cells["n"].fillna(1e9)) - 1, 1)
    noise = rng.standard_t(freedom, size=(count, len(cells)))
    return floats(cells["value"]) + floats(cells["se"].fillna(0)) * noise
