"""Paths on a gridworld's map, and what explains them."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from biaslab.report.heat import shade
from biaslab.report.labels import notice, wrapped
from biaslab.report.style import Color, colors, legend, panels

_SHADES = {"wall": 0.72, "street": 1.0, "start": 1.0, "restaurant": 0.92}
_MOST_COLUMNS = 4
_EVERYONE = "Mean of all"


def paths(cells: pd.DataFrame, moves: pd.DataFrame) -> Figure:
    """A map for each participant and condition."""
    groups = moves.groupby(["participant", "condition"], sort=False)
    if not len(groups):
        return notice("Nobody moved.")
    columns = min(len(groups), _MOST_COLUMNS)
    shape = (cells["y"].max() + 1) / (cells["x"].max() + 1)
    width = 2.7 if columns > 1 else 5.0
    size = (width, (width - 0.5) * min(shape, 1.5) + 1.4)
    figure, axes = panels(math.ceil(len(groups) / columns), columns, size)
    taken, planned = colors(2)
    for panel, ((who, condition), own) in zip(axes, groups, strict=False):
        _map(panel, cells[cells["condition"] == condition])
        _moves(panel, own[own["path"] == "planned"], planned, "--", -0.14)
        _moves(panel, own[own["path"] == "taken"], taken, "-", 0.1)
        where = f", {condition}" if cells["condition"].nunique() > 1 else ""
        panel.set_title(wrapped(f"{who or _EVERYONE}{where}"))
    for spare in axes[len(groups) :]:
        spare.remove()
    handles = {"Taken in all episodes": Line2D([], [], color=taken, linewidth=_width(1))}
    if (moves["share"] < 1).any():
        handles["In a quarter"] = Line2D([], [], color=taken, linewidth=_width(0.25))
    if (moves["path"] == "planned").any():
        handles["Planned at the start"] = Line2D([], [], color=planned, linestyle="--")
    legend(figure, list(handles.values()), list(handles), below=True)
    return figure


def _map(panel: Axes, cells: pd.DataFrame) -> None:
    shades = cells.assign(shade=cells["cell"].map(_SHADES)).pivot(
        index="y", columns="x", values="shade"
    )
    rows, columns = (np.arange(length + 1) - 0.5 for length in shades.shape)
    panel.pcolormesh(columns, rows, shades, cmap="gray", vmin=0, vmax=1)
    named = cells[cells["cell"].isin(["start", "restaurant"])]
    for x, y, name in zip(named["x"], named["y"], named["restaurant"], strict=True):
        label = wrapped(name.replace("_", " ") or "start", 8)
        panel.text(x, y - (0 if name else 0.3), label, ha="center", va="center", size=6, zorder=4)
    panel.set(aspect="equal", xlabel="x (cells)", ylabel="y (cells)")
    panel.locator_params(integer=True, min_n_ticks=1)


def _width(share: float) -> float:
    return 0.3 + 2.2 * share


def _moves(panel: Axes, moves: pd.DataFrame, color: Color, style: str, aside: float) -> None:
    """An arrow per move. Its offset keeps a plan in sight beside the path taken."""
    start = moves[["x", "y"]].to_numpy(float) + aside
    shift = moves[["next_x", "next_y"]].to_numpy(float) + aside - start
    ends = start + shift
    # A path stops short of its last cell, whose name stays readable.
    is_last = ~(ends[:, None].round(3) == start.round(3)).all(axis=2).any(axis=1)
    ends[is_last] -= 0.45 * shift[is_last]
    widths = [_width(share) if style == "-" else 1.4 for share in moves["share"]]
    lines = list(np.stack([start, ends], axis=1))
    panel.add_collection(LineCollection(lines, colors=[color], linewidths=widths, linestyle=style))
    for marker, step in {">": (1, 0), "<": (-1, 0), "^": (0, 1), "v": (0, -1)}.items():
        heads = (shift.round() == step).all(axis=1) & (is_last | (style == "-"))
        at = np.where(is_last[:, None], ends, start + shift / 2)[heads]
        sizes = 6 + 10 * np.array(widths)[heads]
        panel.scatter(at[:, 0], at[:, 1], sizes, color=color, marker=marker, linewidths=0, zorder=3)


def explanations(joint: pd.DataFrame) -> Figure:
    """For each participant and model: bias down the side, taste and noise along the bottom."""
    if joint.empty:
        return notice("No model is a planning agent.")
    people, models = joint["participant"].unique(), joint["model"].unique()
    biases = sorted(joint["bias"].unique(), key=lambda bias: (bias != "none", "+" in bias, bias))
    size = (4.6 if len(models) > 1 else 6.0, max(0.2 * len(biases) + 1.0, 2.6 / len(people)))
    figure, axes = panels(len(people), len(models), size, share_y=True)
    for (who, model), own in joint.groupby(["participant", "model"], sort=False):
        row, column = list(people).index(who), list(models).index(model)
        panel = axes[row * len(models) + column]
        cells = own.pivot(index="bias", columns=["favourite", "alpha"], values="probability")
        cells = cells.reindex(biases).sort_index(axis="columns")
        mesh = shade(panel, cells)
        _name_columns(panel, cells.columns.to_frame(index=False), row == len(people) - 1)
        panel.set_title(wrapped(f"{who or _EVERYONE}, under {model}", 48), size=8)
        panel.set_ylabel("" if column else "Bias")
    axes[0].set_yticks(range(len(biases)), biases)
    axes[0].set_ylim(len(biases) - 0.5, -0.5)
    figure.colorbar(mesh, ax=axes, label="Posterior probability", aspect=15 * len(people))
    return figure


def _name_columns(panel: Axes, columns: pd.DataFrame, is_bottom: bool) -> None:
    step = math.ceil(len(columns) / 12)
    alphas = [f"{alpha:.4g}" for alpha in columns["alpha"]]
    panel.set_xticks(range(0, len(columns), step), alphas[::step], size=7)
    panel.tick_params(axis="x", labelbottom=is_bottom)
    spans = columns.reset_index().groupby("favourite")["index"]
    for edge in spans.min().iloc[1:]:
        panel.axvline(edge - 0.5, color="black", linewidth=0.6)
    if is_bottom:
        middles = spans.mean()
        below = panel.secondary_xaxis(0)
        below.set_xticks(middles, [wrapped(name, 15) for name in middles.index], size=7)
        below.tick_params(length=0, pad=19)
        below.set_xlabel("Precision α, by favourite restaurant")
