"""Checks a table of choices, which has a row per step or a row per submission."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints
from biaslab.errors import InputError
from biaslab.tables.cells import Column
from biaslab.tables.covariates import numbers_or_labels
from biaslab.tables.episodes import episode_indices
from biaslab.tables.layout import Layout
from biaslab.tables.oddities import CODES, note_codes
from biaslab.tables.reader import Table, read_rows
from biaslab.tables.rows import EVERYONE, Labels, Rows
from biaslab.tables.steps import note_alternation, refuse_blank_rows, step_numbers
from biaslab.tables.submissions import SUBMISSIONS, check_submissions

STEPS = Layout(
    name="choices",
    required=("action",),
    optional=(
        *("participant", "condition", "episode", "step"),
        *("state", "next_state", "reward", "deadline", "horizon"),
    ),
    labels=("action", "participant", "condition", "episode", "state", "next_state"),
    answer="action",
)
# Every checked table has these, whether or not the file does.
_ALWAYS = frozenset({"participant", "condition", "episode", "episode_index", "step"})
_NO_RESPONSE = [
    *(str(code) for code in CODES if code < 0 or code in (99, 999, 9999)),
    *("NA", "N/A", "n/a", "NaN", "nan", "None", "null", "NULL", "timeout", "miss", "missed"),
]
_TRUTH = {"true": "1", "false": "0"}


def read_choices(
    table: Table,
    *,
    start: str | float | date | None = None,
    numbers: Collection[str] = (),
    covariates: Collection[str] = (),
    optional: Collection[str] = (),
    is_ordered: bool = True,
) -> pd.DataFrame:
    """The rows by participant, in the order of play. A missed trial has a blank `action`.

    `start` is for submissions that lack one. `numbers` and `covariates` name further columns;
    a covariate may also be text. Those in `optional` may be absent or have blanks.
    """
    further = [name for name in (*numbers, *covariates) if name not in _ALWAYS]
    layouts = (replace(STEPS, is_ordered=is_ordered), SUBMISSIONS)
    rows = read_rows(table, *(one.extended(further, optional) for one in layouts))
    if rows.layout.name == SUBMISSIONS.name:
        return check_submissions(rows, start)
    if start is not None:
        raise InputError(
            f"{rows.source} has a row per action, and `start` is for submissions. Remove `start`."
        )
    if is_ordered and not rows.has("step"):
        refuse_blank_rows(rows)
    return _check_steps(rows, numbers)


def _check_steps(rows: Rows, numbers: Collection[str]) -> pd.DataFrame:
    if "count" in rows.layout.further:
        raise InputError(
            f"{rows.source}: biaslab keeps the name 'count' for how often an episode happened. "
            "Give the column another, as in `columns: {my_count: count}`, and use that."
        )
    has_missed = rows.columns["action"].blanks().any()
    rows = _without_idle_people(rows) if has_missed else rows
    participants = rows.labels("participant", default=EVERYONE)
    conditions = rows.labels("condition", default=EVERYONE)
    episodes = rows.labels("episode", default="1")
    indices = episode_indices(participants, conditions, episodes)
    if rows.layout.is_ordered and not rows.has("step"):
        note_alternation(rows, indices, participants, episodes)
    steps = step_numbers(rows, indices, participants, conditions)
    # Missed trials make a program write whole numbers as fractions.
    labels = rows.codes if has_missed else partial(rows.labels, blank_ok=True)
    actions = labels("action")
    _note_no_responses(rows, actions)
    columns: dict[str, Labels | Floats | Ints] = {
        "participant": participants,
        "condition": conditions,
        "episode": episodes,
        "episode_index": indices,
        "step": steps,
        "action": actions,
    }
    for name in filter(rows.has, ("state", "next_state")):
        columns[name] = labels(name)
    if rows.has("reward") or "reward" in rows.layout.needed:
        columns["reward"] = rewards = np.where(actions == "", np.nan, _rewards(rows))
        note_codes(rows, "reward", rewards)
    for name in filter(rows.columns.__contains__, rows.layout.further):
        if name in numbers:
            columns[name] = values = rows.numbers(name, blank_ok=True)
            note_codes(rows, name, values)
            if name in rows.layout.needed:
                rows.refuse_blank(np.isnan(values) & (actions != ""), name)
        else:
            columns[name] = numbers_or_labels(rows, name)
    for name, least in (("deadline", 0), ("horizon", 1)):
        if rows.has(name):
            columns[name] = _per_episode(rows, name, least, indices)
    return rows.frame(columns).take(np.lexsort((steps, indices))).reset_index(drop=True)


def _without_idle_people(rows: Rows) -> Rows:
    made = pd.Series(~rows.columns["action"].blanks())
    if not made.any():
        raise InputError(f"{rows.source}: every action is missing. Check that `columns` is right.")
    has_chosen = made.groupby(rows.labels("participant", default=EVERYONE)).transform("any")
    rows.note(
        ~has_chosen.to_numpy(),
        "this participant has no action on any row, and is left out. Check that none was lost.",
    )
    return rows.take(has_chosen.to_numpy())


def _note_no_responses(rows: Rows, actions: Labels) -> None:
    rows.note(
        pd.Series(actions).isin(_NO_RESPONSE).to_numpy(),
        lambda at: (
            f"action {actions[at]!r} looks like a code for a missed trial, but counts as a choice. "
            f"If it is a code, add `missing: ['{actions[at]}']` beside the `path`."
        ),
    )


def _rewards(rows: Rows) -> Floats:
    column = rows.columns["reward"]
    cells = [_TRUTH.get(str(cell).lower(), cell) for cell in column.distinct]
    numeric = replace(rows, columns={**rows.columns, "reward": Column(cells, column.codes)})
    return numeric.numbers("reward", blank_ok=True)


def _per_episode(rows: Rows, name: str, least: int, indices: Ints) -> Ints:
    """A setting of the task, which needs to be on just one row of each episode."""
    values = rows.whole_numbers(name, least=least, blank_ok=True)
    first = pd.Series(values).groupby(indices).transform("first").to_numpy()
    rows.refuse(np.isnan(first), f"this episode has no {name}. Fill it in.")
    rows.refuse(
        np.abs(values - first) > 0,
        lambda at: (
            f"{name} changes from {first[at]:g} to {values[at]:g} within an episode. "
            "Give each episode one value, or check the `episode` column."
        ),
    )
    return first.astype(np.int64)
