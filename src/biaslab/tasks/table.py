"""A task with finitely many worlds and states, given as a table of transitions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import Field

from biaslab.arrays import Bools, Ints
from biaslab.errors import InputError, suggest
from biaslab.planning.graph import NOT_GIVEN, BeliefGraph, Fault
from biaslab.planning.problem import Problem, world_chances
from biaslab.planning.ragged import ranges, runs
from biaslab.planning.table_graph import TableGraph, Transitions
from biaslab.planning.walk import Walker, check_horizons
from biaslab.settings.files import TableFile
from biaslab.tasks.common.base import Followed, Task, Values
from biaslab.tasks.common.settings import Horizon, TaskSettings
from biaslab.tasks.common.trial import Coded

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class TableTask(Problem, Task):
    """A task with finitely many worlds and states, which begins in the state `start`."""

    start: str
    _transitions: Transitions = field(repr=False)

    @property
    def states(self) -> Sequence[str]:  # type: ignore[override]
        return self.outcomes

    def world(self, rng: Any) -> Values:
        return {
            "world": rng.choice(
                len(self.worlds), p=world_chances(self.worlds, self.belief, "belief")
            )
        }

    def respond(self, trial: Values, world: Values, rng: Any) -> Values:
        table = self._transitions
        rows, episode = table.rows_of(
            trial["state"].codes, world["world"].astype(np.int64), trial["action"].codes
        )
        # The first of independent exponential clocks to ring is a draw by their rates.
        order = np.lexsort((rng.exponential(size=len(rows)) / table.probability[rows], episode))
        return {
            "next_state": Coded(
                table.next_state[rows[order[runs(episode)[0]]]], self.states, "state"
            )
        }

    def _graph(self, merge_symmetric: bool) -> BeliefGraph:
        return TableGraph(self._transitions)

    def _with_length(self, length: int) -> Self:
        return self.with_horizon(length)

    def _menu(self, trial: Values, count: int) -> Bools:
        offered: Bools = self._transitions.slots[trial["state"].codes] >= 0
        return offered

    def _out_of_reach(self, horizon: int) -> set[str]:
        table, width = self._transitions, len(self.worlds)
        met, seen = np.zeros(len(self.features), dtype=bool), np.zeros(len(table.first_row), bool)
        pairs = table.start * width + np.arange(width)
        for _ in range(horizon):
            seen[pairs], counts = True, table.row_counts[pairs]
            rows = ranges(table.first_row[pairs], counts)
            met |= table.features[:, rows].any(axis=1)
            pairs = np.unique(table.next_state[rows] * width + np.repeat(pairs % width, counts))
            if met.all() or not len(pairs := pairs[~seen[pairs]]):
                break
        return {name for name, is_met in zip(self.features, met, strict=True) if not is_met}

    def _first_state(self) -> int:
        return self._transitions.start

    def _given_world(self, world: Any, count: int) -> Values:
        if world not in self.worlds:
            hint = suggest(str(world), self.worlds)
            raise InputError(f"the task has no world {world!r}. {hint}")
        return {"world": np.full(count, self.worlds.index(world))}

    def _outcomes(self, rows: "pd.DataFrame") -> Any:
        return rows["next_state"].to_numpy(str) if "next_state" in rows else None

    def _follow(self, rows: "pd.DataFrame") -> Followed:
        walker = Walker(
            self, _Course(self._transitions), rows["action"].to_numpy(str), self._outcomes(rows)
        )
        check_horizons(rows["step"].to_numpy(np.int64), self._horizons(rows))
        episode = rows["episode_index"].to_numpy(np.int64)
        state, slots = walker.walk(episode)
        after = np.where(np.diff(episode, append=-1) == 0, np.roll(state, -1), walker.outcome)
        columns = {
            "action": Coded(walker.action, self.actions, "action"),
            "state": Coded(state, self.states, "state"),
            "next_state": Coded(after, self.states, "state"),
        }
        return Followed(slots >= 0, columns)


class _Course:
    """Follows episodes with no beliefs. A position is the state, then a 1 per world that fits."""

    def __init__(self, table: Transitions) -> None:
        self._table = table

    def start(self, count: int) -> Ints:
        return np.tile([self._table.start] + [1] * len(self._table.worlds), (count, 1))

    def locate(self, positions: Ints) -> tuple[Ints, Ints]:
        return positions[:, 0], self._table.slots[positions[:, 0]]

    def states(self, node: int) -> dict[str, float]:
        return {self._table.states[node]: 1.0}

    def advance(self, positions: Ints, actions: Ints, outcomes: Ints) -> tuple[Ints, Ints]:
        episode, world = np.nonzero(positions[:, 1:])
        rows, branch = self._table.rows_of(positions[episode, 0], world, actions[episode])
        episode, world, reached = episode[branch], world[branch], self._table.next_state[rows]
        after = np.zeros_like(positions)
        after[:, 0] = np.where(outcomes == NOT_GIVEN, reached[runs(episode)[0]], outcomes)
        fits = reached == after[episode, 0]
        after[episode[fits], 1 + world[fits]] = 1
        is_open = (np.bincount(episode, ~fits) > 0) & (outcomes == NOT_GIVEN)
        faults = np.where(after[:, 1:].any(axis=1), Fault.NONE, Fault.OUTCOME_IMPOSSIBLE)
        return after, np.where(is_open, Fault.OUTCOME_NEEDED, faults)


class TableSettings(TaskSettings):
    """The user's own task."""

    reads_a_file = True

    table: TableFile = Field(
        description="Columns `world, state, action, next_state, probability`, then the features."
    )
    start: str = Field(description="The state in which every episode starts.")
    horizon: Horizon = None

    def build(self) -> Task:
        from biaslab.tables.task import read_task  # The Snakefile must not wait for pandas.

        return read_task(self.table, start=self.start, horizon=self.horizon or 1)

    @property
    def title(self) -> str:
        return f"{self.table.name} from {self.start}"

    @property
    def sentence(self) -> str:
        return "A table gave the task's states, actions and outcomes."
