"""Fits one model to people's choices, in a single pass over its hypotheses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from biaslab.arrays import Bools, Floats, Ints
from biaslab.choices.hypotheses import Hypotheses
from biaslab.choices.quantities import followed, reported
from biaslab.choices.running import ChoiceProbabilities, EvidenceWithout, RunningMeans, Runs
from biaslab.choices.scoring import Scorer
from biaslab.choices.trials import Trials
from biaslab.settings.choices import Fitting, SeriesEvery

Labels = NDArray[np.str_]
Progress = Callable[[int, int], None]
MOST_SERIES_POINTS = 20_000


@dataclass(frozen=True)
class Fit:
    """One model's results. A unit is a participant in one condition; a person's are adjacent."""

    participant: Labels
    condition: Labels
    episodes: Floats
    choices: Floats
    """Per unit, the actions that were not forced. Like `episodes`, it is weighted by `count`."""
    log_likelihood: Floats
    """(units, hypotheses)."""
    held_out: Floats
    """Per unit, the sum of its episodes' log probabilities given the person's other episodes."""
    series_participant: Labels
    series_step: Ints
    series: Floats
    """(rows, quantities), person by person, from the prior to the last choice."""
    quantities: Labels
    probability: Floats
    """Per row of the trials."""

    def by_person(self, values: Floats) -> Floats:
        """Add up values per unit, such as `log_likelihood`, over each person's conditions."""
        starts = np.flatnonzero(_opens(self.participant))
        summed: Floats = values if len(starts) == len(values) else np.add.reduceat(values, starts)
        return summed

    @property
    def people(self) -> Labels:
        return self.participant[_opens(self.participant)]

    @property
    def log_evidence(self) -> Floats:
        """Per person."""
        last: Floats = self.series[np.roll(self.series_step == 0, -1), -1]
        return last

    @classmethod
    def joined(cls, parts: Sequence["Fit"]) -> "Fit":
        """The fits of consecutive runs of people, as one."""
        if len(parts) == 1:
            return parts[0]
        arrays = {f.name: np.concatenate([vars(p)[f.name] for p in parts]) for f in fields(cls)}
        return replace(cls(**arrays), quantities=parts[0].quantities)


def series_spacing(trials: Trials) -> SeriesEvery:
    """The finest spacing that keeps a series small."""
    if len(trials) <= MOST_SERIES_POINTS and (trials.count == 1).all():
        return "choice"
    return "episode" if (trials.step == 0).sum() <= MOST_SERIES_POINTS else "participant"


def fit_model(
    hypotheses: Hypotheses,
    trials: Trials,
    settings: Fitting,
    rows: slice = slice(None),
    progress: Progress = lambda done, total: None,
) -> Fit:
    """The fit to these rows, which hold whole people."""
    scorer = Scorer(hypotheses, trials, settings, rows)
    quantities = followed(hypotheses, trials, settings)
    values = np.array(list(quantities.values())).reshape(-1, hypotheses.grid.size)
    layout = _Layout(trials, rows, settings.series_every or series_spacing(trials))
    person, count = layout.person, trials.count[rows]
    by_unit, by_point = scorer.totals(layout.unit, count), scorer.totals(layout.point, count)
    by_episode = scorer.totals(layout.episode, np.ones(len(count)))
    first = np.flatnonzero(_opens(layout.episode))

    series = RunningMeans(person[_opens(layout.point)], values)
    without = EvidenceWithout(person[first], count[first])
    chances = ChoiceProbabilities(person, scorer.case)
    log_likelihood = np.empty((layout.unit.max() + 1, hypotheses.grid.size))
    first_units = layout.unit[_opens(person)]
    for chunk, log_p in scorer.chunks():
        log_prior = hypotheses.grid.log_prior[chunk]
        log_likelihood[:, chunk] = by_unit(log_p)
        series.add(chunk, log_prior, by_point(log_p))
        without.add(log_prior, by_episode(log_p))
        chances.add(np.add.reduceat(log_likelihood[:, chunk], first_units) + log_prior, log_p)
        progress(chunk.stop, hypotheses.grid.size)

    log_evidence, means = series.series
    prior_means = np.einsum("qh,h->q", values, np.exp(hypotheses.grid.log_prior))
    shown = reported(
        dict(zip(quantities, layout.with_start(means, prior_means).T, strict=True)), hypotheses
    )
    shown["log_evidence"] = layout.with_start(log_evidence, np.zeros(()))
    final = log_evidence[layout.point[np.roll(_opens(person), -1)]][person[first]]
    held_out = final - np.where(np.isfinite(final), without.log_evidence, 0.0)
    one_row = np.arange(len(trials))[rows][np.unique(layout.unit, return_index=True)[1]]
    participant, condition = (
        trials.table[name].iloc[one_row].to_numpy(str) for name in ("participant", "condition")
    )
    steps = layout.steps_seen(count)
    return Fit(
        participant=participant,
        condition=condition,
        episodes=np.bincount(layout.unit[first], count[first]).astype(float),
        choices=np.bincount(layout.unit, count * (trials.menu[rows].sum(axis=1) > 1)).astype(float),
        log_likelihood=log_likelihood,
        held_out=np.bincount(layout.unit[first], held_out * count[first]).astype(float),
        series_participant=participant[first_units][np.cumsum(steps == 0) - 1],
        series_step=steps,
        series=np.column_stack(list(shown.values())),
        quantities=np.array(list(shown)),
        probability=chances.result(),
    )


class _Layout:
    """Numbers each row's person, unit, episode and point of the series, all from 0."""

    def __init__(self, trials: Trials, rows: slice, every: SeriesEvery) -> None:
        self.person = trials.person[rows] - trials.person[rows][0]
        self.episode = np.cumsum(trials.step[rows] == 0) - 1
        self.unit = trials.unit[rows] - trials.unit[rows][0]
        self.point = {
            "choice": np.arange(len(self.person)),
            "episode": self.episode,
            "participant": self.person,
        }[every]
        self._first_points = self.point[_opens(self.person)]

    def with_start(self, values: Floats, start: Floats) -> Floats:
        """Values per point, with a row for the prior before each person's."""
        return np.insert(values, self._first_points, start, axis=0)

    def steps_seen(self, count: Floats) -> Ints:
        seen = Runs(self.person).so_far(count)
        at_points = seen[np.roll(_opens(self.point), -1)]
        return self.with_start(at_points, np.zeros(())).astype(np.int64)


def _opens(groups: Ints | Labels) -> Bools:
    """Marks the first row of each run of equal values."""
    return np.concatenate([[True], groups[1:] != groups[:-1]])
