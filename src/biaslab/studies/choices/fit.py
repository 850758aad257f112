"""Fits one model to people's choices, in a single pass over its hypotheses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from biaslab.arrays import Floats, Ints
from biaslab.studies.choices.hypotheses import Hypotheses
from biaslab.studies.choices.layout import Layout, closes, opens
from biaslab.studies.choices.quantities import followed, implied, reported
from biaslab.studies.choices.running import ChoiceProbabilities, EvidenceWithout, RunningMeans
from biaslab.studies.choices.scoring import Scorer, totals
from biaslab.studies.choices.settings import Fitting
from biaslab.studies.choices.trials import Trials

Labels = NDArray[np.str_]
Progress = Callable[[int, int], None]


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
    implied_names: Labels
    implied_values: Floats
    """What the task settles where the priors are silent, for series that another model frees."""
    probability: Floats
    """Per row of the trials."""

    def by_person(self, values: Floats) -> Floats:
        """Add up values per unit, such as `log_likelihood`, over each person's conditions."""
        starts = np.flatnonzero(opens(self.participant))
        summed: Floats = values if len(starts) == len(values) else np.add.reduceat(values, starts)
        return summed

    @property
    def people(self) -> Labels:
        return self.participant[opens(self.participant)]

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
        common = ("quantities", "implied_names", "implied_values")
        return cls(**arrays | {name: vars(parts[0])[name] for name in common})


def fit_model(
    hypotheses: Hypotheses,
    trials: Trials,
    settings: Fitting,
    rows: slice = slice(None),
    progress: Progress = lambda done, total: None,
    checks: bool = True,
) -> Fit:
    """The fit to these rows, which hold whole people.

    Without `checks` it takes half as long, and `held_out` and `probability` are NaN.
    """
    scorer, grid = Scorer(hypotheses, trials, settings, rows), hypotheses.grid
    quantities = followed(hypotheses, trials, settings)
    values = np.array(list(quantities.values())).reshape(-1, grid.size)
    layout = Layout(trials, rows, settings.series_every)
    sums = _Sums(layout, scorer.case, values, checks)
    for chunk, log_p in scorer.chunks():
        sums.add(chunk, grid.log_prior[chunk], log_p)
        progress(chunk.stop, grid.size)

    log_evidence, means = sums.running.series
    means = layout.with_start(means, np.einsum("qh,h->q", values, np.exp(grid.log_prior)))
    shown = reported(dict(zip(quantities, means.T, strict=True)), hypotheses)
    shown["log_evidence"] = layout.with_start(log_evidence, np.zeros(()))
    participant, steps = layout.labels("participant"), layout.steps_seen()
    unsaid = implied(hypotheses, trials.tasks)
    return Fit(
        participant=participant,
        condition=layout.labels("condition"),
        episodes=layout.per_unit(np.ones(len(layout.starts))),
        choices=layout.per_unit(layout.free_choices()),
        log_likelihood=sums.log_likelihood,
        held_out=layout.per_unit(sums.held_out()),
        series_participant=participant[opens(participant)][np.cumsum(steps == 0) - 1],
        series_step=steps,
        series=np.column_stack(list(shown.values())),
        quantities=np.array(list(shown)),
        implied_names=np.array(list(unsaid), dtype=str),
        implied_values=np.array(list(unsaid.values()), dtype=float),
        probability=sums.chances.result(),
    )


class _Sums:
    """All that a fit keeps of the log probabilities as they go by."""

    def __init__(self, layout: Layout, case: Ints, quantities: Floats, checks: bool) -> None:
        self._layout, self._checks, starts = layout, checks, layout.starts
        episodes, count = layout.episode[starts], layout.count[starts]
        self._by_episode = totals(layout.episode, case, np.ones(len(case)))
        self._by_unit = totals(layout.unit[starts], episodes, count)
        self._by_point = (
            totals(layout.point, case, layout.count)
            if layout.every == "choice"
            else totals(layout.point[starts], episodes, count)
        )
        self._first_units = layout.unit[opens(layout.person)]
        self._without = EvidenceWithout(layout.person[starts], count)
        self.running = RunningMeans(layout.person[opens(layout.point)], quantities)
        self.chances = ChoiceProbabilities(layout.person, case)
        self.log_likelihood = np.empty((layout.unit.max() + 1, quantities.shape[1]))

    def add(self, chunk: slice, log_prior: Floats, log_p: Floats) -> None:
        episodes = self._by_episode(log_p)
        self.log_likelihood[:, chunk] = units = self._by_unit(episodes)
        points = self._by_point(log_p if self._layout.every == "choice" else episodes)
        self.running.add(chunk, log_prior, points)
        if self._checks:
            self._without.add(log_prior, episodes)
            self.chances.add(np.add.reduceat(units, self._first_units) + log_prior, log_p)

    def held_out(self) -> Floats:
        """Each episode's log probability given the person's other episodes."""
        layout = self._layout
        if not self._checks:
            return np.full(len(layout.starts), np.nan)
        by_person = self.running.series.log_evidence[layout.point[closes(layout.person)]]
        whole: Floats = by_person[layout.person[layout.starts]]
        return whole - np.where(np.isfinite(whole), self._without.log_evidence, 0.0)
