"""Descriptions of behaviour that apply alike to real and to simulated episodes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from biaslab.arrays import Bools, Floats, Ints
from biaslab.inference.proportions import wilson_interval
from biaslab.planning.task import Task
from biaslab.tasks.bernoulli_bandit import BernoulliBandit
from biaslab.tasks.procrastination import Procrastination

DAYS_AROUND_DEADLINE = 21


class Actions(NamedTuple):
    """A row per action, by episode and step. `origin` is the real episode that it is or mimics."""

    origin: Ints
    step: Ints
    action: Ints
    reward: Floats


class Events(NamedTuple):
    """Occasions on which the measured thing could happen, and whether it did."""

    measure: str
    origin: Ints
    step: Ints
    happened: Bools


def events(task: Task, actions: Actions) -> Iterator[Events]:
    if isinstance(task, Procrastination):
        yield from _timing(task, actions)
    elif isinstance(task, BernoulliBandit):
        yield from _staying(actions)
    else:
        for index, name in enumerate(task.actions):
            yield Events(f"chose_{name}", actions.origin, actions.step, actions.action == index)


def _timing(task: Procrastination, actions: Actions) -> Iterator[Events]:
    """Steps count days from the deadline. An episode that breaks off has no known day."""
    opens = actions.step == 0
    episode, works = np.cumsum(opens) - 1, actions.action == task.actions.index("work")
    day = np.full(opens.sum(), np.inf)
    day[episode[works]] = actions.step[works] - task.deadline
    known = np.isfinite(day) | (np.bincount(episode) == task.horizon)
    days = np.arange(-DAYS_AROUND_DEADLINE, min(task.late_days + 1, DAYS_AROUND_DEADLINE) + 1)
    origin, step = np.repeat(actions.origin[opens][known], len(days)), np.tile(days, known.sum())
    yield Events("worked_on_day", origin, step, (day[known, None] == days).ravel())
    yield Events("worked_by_day", origin, step, (day[known, None] <= days).ravel())


def _staying(actions: Actions) -> Iterator[Events]:
    stayed = actions.action == np.roll(actions.action, 1)
    for measure, reward in (("stayed_after_win", 1), ("stayed_after_loss", 0)):
        rows = (actions.step > 0) & (np.roll(actions.reward, 1) == reward)
        yield Events(measure, actions.origin[rows], actions.step[rows], stayed[rows])
    rows = ~np.isnan(actions.reward)
    yield Events("won", actions.origin[rows], actions.step[rows], actions.reward[rows] == 1)


def shares(tallies: pd.DataFrame, level: float) -> pd.DataFrame:
    """Each measure's share at each step, from `hits` and `occasions` per person.

    The interval is Wilson's, with fewer effective occasions where people differ. With one person
    it takes the occasions as independent.
    """
    by_person = tallies.groupby(["measure", "step", "person"])[["hits", "occasions"]].sum()
    groups = by_person.groupby(level=["measure", "step"])
    totals, people, whole = groups.sum(), groups.size(), groups.transform("sum")
    surprise = by_person["hits"] - by_person["occasions"] * whole["hits"] / whole["occasions"]
    share, occasions = totals["hits"] / totals["occasions"], totals["occasions"]
    spread = (surprise**2).groupby(level=["measure", "step"]).sum() * people / (people - 1)
    clustering = (spread / (occasions * share * (1 - share))).clip(lower=1).fillna(1)
    clustering = clustering.where(people > 1, 1)
    quantile = stdtrit(np.where(people > 1, people - 1, np.inf), (1 + level) / 2)
    effective = (occasions / clustering).to_numpy()
    low, high = wilson_interval(share.to_numpy(), effective, np.asarray(quantile))
    return pd.DataFrame(
        {"occasions": occasions.astype(int), "observed": share, "low": low, "high": high}
    )
