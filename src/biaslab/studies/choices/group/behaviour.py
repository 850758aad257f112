"""Real behaviour beside behaviour simulated from each person's posterior."""

from collections.abc import Iterable, Iterator
from math import ceil

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints
from biaslab.errors import InputError
from biaslab.models.hypotheses import Points
from biaslab.models.posteriors import Posteriors
from biaslab.planning.policy import RuledOutError
from biaslab.planning.ragged import owners, ranges, starts_of
from biaslab.studies.choices.group import checks
from biaslab.studies.choices.group.measures import grouped, shares
from biaslab.studies.choices.group.samples import POOLED, labelled
from biaslab.studies.choices.simulation import act_out, script_for
from biaslab.studies.job import stacked
from biaslab.tasks.common.base import Events, Played
from biaslab.tasks.common.observed import Trials

COLUMNS = (
    *("condition", "model", "measure", "step", "occasions", "observed", "low", "high"),
    *("simulated", "label", "by"),
)
_USUAL_LENGTH = 50
"""A longer episode counts as several of those to simulate."""
_MOST_AGENTS = 1000
_FEWEST_PLAYERS = 50


class Behaviour:
    """The real episodes, to which each model's are compared."""

    def __init__(self, trials: Trials, level: float) -> None:
        self._trials = trials
        self._first = np.flatnonzero(trials.opens)
        self._episode = np.cumsum(trials.opens) - 1
        self._person, self._count = trials.person[self._first], trials.count[self._first]
        self._condition, self._conditions = pd.factorize(
            trials.table["condition"].iloc[self._first]
        )
        found = list(self._real_events())
        self._words = {events.measure: {"label": events.label, "by": events.by} for events in found}
        self._levels = {
            measure: grouped(np.concatenate([e.step for e in found if e.measure == measure]))
            for measure in self._words
        }
        tallies = self._tally(found, np.arange(len(self._first)), self._count, self._person)
        self._observed = {name: shares(rows, level) for name, rows in self._by_condition(tallies)}

    def beside(
        self,
        model: str,
        posteriors: Posteriors,
        episodes: int,
        rng: np.random.Generator,
        size_limit: int,
        owner: Ints | None = None,
    ) -> dict[str, pd.DataFrame]:
        """The tables `behaviour` and `behaviour_checks`, or an `InputError` that says why not.

        `owner` has each row's place in the posteriors. By default that is its person.
        """
        whose = self._person if owner is None else owner[self._first]
        if owner is not None and (whose[self._episode] != owner).any():
            raise InputError("its `effects` change its parameters within an episode.")
        episodes = min(episodes, ceil(episodes * _USUAL_LENGTH * self._trials.opens.mean()))
        origin, player, points, chosen = self._cast(posteriors, whose, episodes, rng)
        played = self._played_events(origin, player, points, chosen, rng, size_limit)
        try:
            tallies = self._tally(played, origin, np.ones(len(origin)), player)
        except RuledOutError:
            raise InputError(
                "one of its beliefs rules out a world that the task can have. Give every world "
                "some weight in each belief."
            ) from None
        tables, compared = [pd.DataFrame(columns=COLUMNS)], []
        for condition, rows in self._by_condition(tallies):
            for measure, real in self._observed[condition].groupby("measure"):
                real, own = real.droplevel("measure"), rows[rows["measure"] == measure]
                names = {"condition": condition, "model": model, "measure": str(measure)}
                words = self._words[str(measure)]
                totals = own.groupby("step")[["hits", "occasions"]].sum()
                both = real.assign(simulated=totals["hits"] / totals["occasions"], **words)
                tables.append(labelled(both.reset_index(), **names))
                compared.append(checks.comparable(real, own).assign(**names, **words))
        compared = [part for part in compared if len(part)]
        return {"behaviour": stacked(tables)} | (
            {"behaviour_checks": checks.judged(pd.concat(compared))} if compared else {}
        )

    def _cast(
        self, posteriors: Posteriors, whose: Ints, episodes: int, rng: np.random.Generator
    ) -> tuple[Ints, Ints, Points, Ints]:
        """Real episodes to replay, evenly spread, with who plays each and which point they are.

        Where anything lasts across episodes, a player replays all of a person's in a condition.
        """
        trials, hypotheses = self._trials, posteriors.hypotheses
        lasts = hypotheses.model.lasts or trials.tasks.usual.across_episodes
        run = trials.unit[self._first] if lasts else np.arange(len(self._first))
        members, sizes = np.argsort(run, kind="stable"), np.bincount(run)
        heads = members[starts_of(sizes)]
        if (whose != whose[heads][run]).any():
            raise InputError("its `effects` change its parameters while the task runs on.")
        weight = self._count[heads] * np.isfinite(posteriors.log_evidence)[whose[heads]]
        if not weight.any():
            raise InputError("it rules out everyone's choices.")
        # A stride through episodes in their own order could keep hitting the same few tasks.
        order, players = rng.permutation(len(weight)), -(-episodes * len(sizes) // len(run))
        # A few long runs would stand for few of the people, and hide how runs differ by chance.
        players = max(players, _FEWEST_PLAYERS) if lasts else players
        points = (np.arange(players) + rng.random()) / players * weight.sum()
        picked = np.sort(order[np.searchsorted(np.cumsum(weight[order]), points)])
        picked = picked[np.argsort(whose[heads[picked]], kind="stable")]
        people, counts = np.unique(whose[heads[picked]], return_counts=True)
        # On a grid many draws are one agent anyway. Off it, each would need a plan of its own.
        kept = min(1, _MOST_AGENTS / players) if hypotheses.continuous else 1
        drawn = [
            posteriors.drawn(who, ceil(n * kept), rng)
            for who, n in zip(people, counts, strict=True)
        ]
        cast, chosen = hypotheses.cast(*map(np.concatenate, zip(*drawn, strict=True)))
        own, who = np.array([len(cells) for cells, _ in drawn]), owners(counts)
        chosen = chosen[starts_of(own)[who] + ranges(0 * counts, counts) % own[who]]
        player = owners(sizes[picked])
        return (
            members[ranges(starts_of(sizes)[picked], sizes[picked])],
            player,
            cast,
            chosen[player],
        )

    def _real_events(self) -> Iterator[Events]:
        trials = self._trials
        names = filter(
            trials.has,
            ("step", "action", "state", "next_state", "reward", *trials.tasks.usual.columns),
        )
        columns = {name: trials.column(name) for name in names}
        earliest = min(stage.task._first_step() for stage in trials.stages)
        for stage in trials.stages:
            own = {name: column[stage.rows] for name, column in columns.items()}
            # Counted episodes have no order.
            own |= {"player": trials.unit[stage.rows]} if (trials.count == 1).all() else {}
            for events in stage.task._patterns(Played(self._episode[stage.rows], own)):
                # Days before every task's start would only be clutter.
                yield events.where(events.step >= earliest)

    def _played_events(
        self,
        origin: Ints,
        player: Ints,
        points: Points,
        chosen: Ints,
        rng: np.random.Generator,
        size_limit: int,
    ) -> Iterator[Events]:
        table, script = self._trials.table, script_for([points.model], self._trials)
        for stage in self._trials.stages:
            here = np.isin(origin, self._episode[stage.rows])
            if not here.any():
                continue
            horizons = (
                table["horizon"].to_numpy()[self._first[origin[here]]]
                if "horizon" in table
                else None
            )
            played = act_out(
                points,
                stage.task,
                chosen[here],
                rng,
                player[here],
                horizons=horizons,
                script=script and script.take(origin[here]),
                size_limit=size_limit,
            )
            # With nothing that lasts, episodes drawn for one person can stand for their next ones.
            lasts = points.model.lasts or stage.task.across_episodes
            who = player[here] if lasts else self._trials.unit[self._first[origin[here]]]
            played = Played(played.episode, {**played.columns, "player": who[played.episode]})
            for events in stage.task._patterns(played):
                yield events._replace(episode=np.flatnonzero(here)[events.episode])

    def _tally(
        self, found: Iterable[Events], origin: Ints, weight: Floats, person: Ints
    ) -> pd.DataFrame:
        """Each episode copies the real one `origin`, and has a weight and a person."""
        parts = []
        for measure, episode, step, happened, *_ in found:
            if measure not in self._words:
                continue
            if levels := self._levels[measure]:
                step = levels[1][np.searchsorted(levels[0], step)]
            rows = pd.DataFrame(
                {"condition": self._condition[origin[episode]], "person": person[episode]}
                | {"step": step, "hits": weight[episode] * happened, "occasions": weight[episode]}
            )
            totals = rows.groupby(["condition", "person", "step"], as_index=False).sum()
            parts.append(totals.assign(measure=measure))
        return pd.concat(parts, ignore_index=True)

    def _by_condition(self, tallies: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
        yield POOLED, tallies
        for index, name in enumerate(self._conditions if len(self._conditions) > 1 else ()):
            yield name, tallies[tallies["condition"] == index]
