"""Real behaviour beside behaviour simulated from each person's posterior."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints
from biaslab.errors import InputError
from biaslab.inference.posterior import draw, update
from biaslab.planning.simulate import RuledOutError, simulate
from biaslab.studies.choices.fit import Fit
from biaslab.studies.choices.group.measures import Actions, Events, events, shares
from biaslab.studies.choices.group.samples import POOLED, labelled
from biaslab.studies.choices.hypotheses import Hypotheses
from biaslab.studies.choices.simulation import Actors
from biaslab.studies.choices.trials import Trials
from biaslab.tasks.procrastination import Procrastination

COLUMNS = (
    *("condition", "model", "measure", "step", "occasions", "observed", "low", "high"),
    "simulated",
)


class Behaviour:
    """The real episodes, to which each model's are compared."""

    def __init__(self, trials: Trials, level: float) -> None:
        self._trials = trials
        self._first = np.flatnonzero(trials.step == 0)
        self._episode = np.cumsum(trials.step == 0) - 1
        self._person, self._count = trials.person[self._first], trials.count[self._first]
        self._condition, self._conditions = pd.factorize(
            trials.table["condition"].iloc[self._first]
        )
        tallies = self._tally(self._real_events(), self._count, self._person)
        # Steps count from the deadline, and days before every task's start would only be clutter.
        tasks = [stage.task for stage in trials.stages]
        longest = max((t.deadline for t in tasks if isinstance(t, Procrastination)), default=0)
        tallies = tallies[tallies["step"] >= -longest]
        self._observed = {name: shares(rows, level) for name, rows in self._by_condition(tallies)}

    def beside(
        self,
        model: str,
        hypotheses: Hypotheses,
        fit: Fit,
        episodes: int,
        rng: np.random.Generator,
        size_limit: int,
    ) -> pd.DataFrame:
        """The observed shares and the model's. An `InputError` says why it cannot be simulated."""
        origin, chosen = self._cast(hypotheses, fit, episodes, rng)
        played = self._played_events(hypotheses, origin, chosen, rng, size_limit)
        try:
            tallies = self._tally(played, np.ones(len(self._first)), np.zeros_like(self._person))
        except RuledOutError:
            raise InputError(
                "one of its beliefs rules out a world that the task can have. Give every world "
                "some weight in each belief."
            ) from None
        simulated = {}
        for condition, rows in self._by_condition(tallies):
            totals = rows.groupby(["measure", "step"])[["hits", "occasions"]].sum()
            simulated[condition] = totals["hits"] / totals["occasions"]
        parts = [
            labelled(
                observed.join(simulated[condition].rename("simulated")).reset_index(),
                condition=condition,
                model=model,
            )
            for condition, observed in self._observed.items()
        ]
        return pd.concat(parts, ignore_index=True)

    def _cast(
        self, hypotheses: Hypotheses, fit: Fit, episodes: int, rng: np.random.Generator
    ) -> tuple[Ints, Ints]:
        """Real episodes to replay, evenly spread, and for each a hypothesis of its person's."""
        weight = self._count * np.isfinite(fit.log_evidence)[self._person]
        if not weight.any():
            raise InputError("it rules out everyone's choices.")
        # A stride through episodes in their own order could keep hitting the same few tasks.
        order = rng.permutation(len(weight))
        points = (np.arange(episodes) + rng.random()) / episodes * weight.sum()
        origin = np.sort(order[np.searchsorted(np.cumsum(weight[order]), points)])
        log_likelihood, log_prior = fit.by_person(fit.log_likelihood), hypotheses.grid.log_prior
        chosen = [
            draw(update(log_prior, log_likelihood[person]).probabilities, rng, int(count))
            for person, count in zip(
                *np.unique(self._person[origin], return_counts=True), strict=True
            )
        ]
        return origin, np.concatenate(chosen)

    def _real_events(self) -> Iterator[Events]:
        trials = self._trials
        reward = np.full(len(trials), np.nan)
        if "reward" in trials.table:
            reward[:] = trials.table["reward"].to_numpy(float)
        for stage in trials.stages:
            rows = stage.rows
            actions = Actions(
                self._episode[rows], trials.step[rows], trials.action[rows], reward[rows]
            )
            yield from events(stage.task, actions)

    def _played_events(
        self,
        hypotheses: Hypotheses,
        origin: Ints,
        chosen: Ints,
        rng: np.random.Generator,
        size_limit: int,
    ) -> Iterator[Events]:
        table = self._trials.table
        for stage in self._trials.stages:
            here = np.isin(origin, self._episode[stage.rows])
            if not here.any():
                continue
            rows = self._first[origin[here]]
            horizons = table["horizon"].to_numpy()[rows] if "horizon" in table else None
            actors = Actors(hypotheses, stage.task, chosen[here], size_limit)
            played = simulate(stage.task, actors, len(rows), rng, horizons=horizons)
            # In the one task whose measures use rewards, an outcome's index is its reward.
            reward = played.outcome.astype(float)
            actions = Actions(origin[here][played.episode], played.step, played.action, reward)
            yield from events(stage.task, actions)

    def _tally(self, found: Iterable[Events], weight: Floats, person: Ints) -> pd.DataFrame:
        parts = []
        for measure, origin, step, happened in found:
            rows = pd.DataFrame(
                {"condition": self._condition[origin], "person": person[origin], "step": step}
                | {"hits": weight[origin] * happened, "occasions": weight[origin]}
            )
            totals = rows.groupby(["condition", "person", "step"], as_index=False).sum()
            parts.append(totals.assign(measure=measure))
        return pd.concat(parts, ignore_index=True)

    def _by_condition(self, tallies: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
        yield POOLED, tallies
        for index, name in enumerate(self._conditions if len(self._conditions) > 1 else ()):
            yield name, tallies[tallies["condition"] == index]
