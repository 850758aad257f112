"""The map of a gridworld, and the moves that people made or planned on it."""

from collections.abc import Iterable, Mapping
from typing import cast

import numpy as np
import pandas as pd

from biaslab.planning.imagine import imagine
from biaslab.studies.choices.simulated import Cast
from biaslab.tasks.common.observed import Trials
from biaslab.tasks.gridworld import STEPS, Gridworld

_MOVE = ["x", "y", "next_x", "next_y"]
PATH_COLUMNS = ["participant", "condition", "path", *_MOVE, "share"]
_CELLS = {"#": "wall", ".": "street", "@": "start"}


def maps_of(trials: Trials) -> dict[str, Gridworld]:
    tasks = {name: trials.tasks.of(name) for name in trials.table["condition"].unique()}
    return cast(dict[str, Gridworld], tasks)


def map_table(maps: Mapping[str, Gridworld]) -> pd.DataFrame:
    rows = [
        (condition, x, y, _CELLS.get(symbol, "restaurant"), task.restaurants.get(symbol, ""))
        for condition, task in maps.items()
        for y, row in enumerate(task.rows[::-1])
        for x, symbol in enumerate(row)
    ]
    return pd.DataFrame(rows, columns=["condition", "x", "y", "cell", "restaurant"])


def taken_paths(trials: Trials) -> pd.DataFrame:
    """Each move between cells, with the share of a person's episodes that made it."""
    cells = np.zeros((len(trials), 2), dtype=np.int64)
    for stage in trials.stages:
        task, states = cast(Gridworld, stage.task), np.asarray(trials.coded["state"][stage.rows])
        cells[stage.rows] = np.array([task.cell(state) for state in states])
    who = ["participant", "condition"]
    rows = trials.table[[*who, "episode_index", "action"]].assign(x=cells[:, 0], y=cells[:, 1])
    rows["episodes"] = rows.groupby(who)["episode_index"].transform("nunique")
    moves = _moves(rows).drop_duplicates(["episode_index", *_MOVE])
    made = moves.groupby([*who, *_MOVE], sort=False)["episodes"]
    shares = (made.size() / made.first()).rename("share").reset_index()
    return shares.assign(path="taken")[PATH_COLUMNS]


def planned_paths(
    casts: Iterable[Cast], maps: Mapping[str, Gridworld], size_limit: int
) -> pd.DataFrame:
    """The likeliest path that each simulated planner intends at the start."""
    rows = [
        (participant, condition, step.action, *cell)
        for players in casts
        if players.hypotheses.model.plans
        for number, participant in enumerate(players.participants)
        for condition, task in maps.items()
        for agent in [players.planner(number, task, size_limit)]
        for step in imagine(task, agent, size_limit=size_limit).path
        if (cell := task.cell(step.state))
    ]
    steps = pd.DataFrame(rows, columns=["participant", "condition", "action", "x", "y"])
    return _moves(steps).drop_duplicates().assign(path="planned", share=1.0)[PATH_COLUMNS]


def pooled_paths(paths: pd.DataFrame, trials: Trials) -> pd.DataFrame:
    """The mean share over each condition's people, under a blank name."""
    people = trials.table.groupby("condition")["participant"].nunique()
    totals = paths.groupby(["condition", "path", *_MOVE], sort=False)["share"].sum().reset_index()
    shares = totals["share"] / totals["condition"].map(people)
    return totals.assign(participant="", share=shares)[PATH_COLUMNS]


def _moves(steps: pd.DataFrame) -> pd.DataFrame:
    moves = steps[steps["action"].isin(STEPS)]
    shifts = np.array([STEPS[action] for action in moves["action"]], dtype=np.int64).reshape(-1, 2)
    return moves.assign(next_x=moves["x"] + shifts[:, 0], next_y=moves["y"] + shifts[:, 1])
