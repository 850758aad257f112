"""Axis labels and layout that the figures about choices share."""

import math
import textwrap
from collections.abc import Iterable

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from biaslab.report.pictures import NOTICE
from biaslab.report.style import Color, colors, panels

VARIED = {"horizon": "Horizon (actions)", "deadline": "Deadline (day)", "late_days": "Late days"}
DASHES = ("-", "--", "-.", ":")
_LABEL_WIDTH = 22
_LABELS = {
    "alpha": "Precision α (per unit of utility)",
    "discount": "Discount rate k (per step)",
    "beta": "Present bias β",
    "delta": "Discount factor δ (per step)",
    "sophisticated": "P(sophisticated)",
    "reward_bound": "Reward bound (steps)",
    "update_bound": "Update bound (steps)",
    "reward_bound_if_finite": "Reward bound if finite (steps)",
    "update_bound_if_finite": "Update bound if finite (steps)",
    "p_reward_bound_finite": "P(reward bound is finite)",
    "p_update_bound_finite": "P(update bound is finite)",
    "planning_cost": "Planning cost (utility per step)",
    "repeat": "Tendency to repeat (log odds)",
    "lapse": "Lapse rate",
    "win_stay": "P(stay after a win)",
    "lose_shift": "P(shift after a loss)",
    "learning_rate": "Learning rate",
    "initial_value": "Initial value (reward)",
    "work_chance": "Chance of working (per day)",
    "p_biased": "P(biased)",
    "work_last_minute": "P(work at the deadline)",
    "model_probability": "Probability of the model",
}


def label_of(quantity: str) -> str:
    if quantity in _LABELS:
        label = _LABELS[quantity]
        return label.replace(" (", "\n(") if len(label) > _LABEL_WIDTH else label
    world = quantity.removeprefix("belief_")
    label = quantity if world == quantity else f"Belief in {world}"
    return wrapped(label, _LABEL_WIDTH)


def is_probability(quantity: str) -> bool:
    return _LABELS.get(quantity, "").startswith(("P(", "Probability"))


def wrapped(label: str, width: int = 26) -> str:
    return textwrap.fill(label, width, max_lines=3, placeholder="…")


def model_colors(models: Iterable[str]) -> dict[str, Color]:
    names = list(dict.fromkeys(models))
    return dict(zip(names, colors(len(names)), strict=True))


def flowing_panels(
    count: int, size: tuple[float, float] = (3.0, 2.4), share_y: bool = False
) -> tuple[Figure, list[Axes]]:
    """This many panels, in rows that are as full as can be."""
    columns = 2 if count == 4 else min(count, 3 if count <= 9 else 4)
    size = size if count > 1 else (5.6, 3.0)
    figure, axes = panels(math.ceil(count / columns), columns, size, share_y=share_y)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def notice(message: str) -> Figure:
    """Stands in for a figure that has nothing to show. No summary or page shows it."""
    figure, (axes,) = panels(size=(4.6, 1.0))
    figure.set_label(NOTICE)
    axes.set_axis_off()
    axes.text(0.5, 0.5, message, ha="center", va="center")
    return figure


def last_variation(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The rows of the last value of `vary`, and a title that says so."""
    keys = [key for key in VARIED if key in table and len(table)]
    last = table[keys].tail(1)
    rows = table[(table[keys] == last.iloc[0]).all(axis=1)] if keys else table
    return rows, ", ".join(f"{key} = {last[key].iloc[0]}" for key in keys)
