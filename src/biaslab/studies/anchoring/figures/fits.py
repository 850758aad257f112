"""How well the anchoring models follow the data."""

import math
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from biaslab.report import style


def adjustment(predictions: pd.DataFrame, agreement: pd.DataFrame, scale: str) -> Figure:
    figure, (axes,) = style.panels(size=(5.4, 3.7))
    handles: list[Artist] = []
    labels = []
    looks = zip(style.colors(len(agreement)), cycle(style.MARKERS))
    for (_, row), (color, marker) in zip(agreement.iterrows(), looks, strict=True):
        cells = predictions[predictions["condition"] == row["condition"]]
        faces = [color if can_move else (1, 1, 1) for can_move in cells["can_move"]]
        x, y = cells["predicted_adjustment"], cells["observed_adjustment"]
        axes.scatter(x, y, s=24, marker=marker, facecolors=faces, edgecolors=[color], zorder=3)
        handles.append(Line2D([], [], color=color, marker=marker, linestyle=""))
        name = "cells" if list(agreement["condition"]) == ["all"] else row["condition"]
        r = row["correlation"]
        labels.append(name if math.isnan(r) else f"{name}, r = {r:.2f}")
    if not predictions["can_move"].all():
        handles.append(Line2D([], [], color=style.GREY, marker="o", mfc="white", linestyle=""))
        labels.append("anchor too near\nto move")
    ends = (*axes.get_xlim(), *axes.get_ylim())
    limits = min(ends), max(ends)
    handles += axes.plot(limits, limits, color=style.GREY, linewidth=0.8, linestyle="--")
    unit = "share of the plausible range" + (", log scale" if scale == "log" else "")
    axes.set(xlim=limits, ylim=limits)
    axes.set(xlabel=f"Predicted adjustment\n({unit})", ylabel=f"Observed adjustment\n({unit})")
    style.legend(figure, handles, [*labels, "perfect fit"])
    return figure


def model_comparison(comparison: pd.DataFrame) -> Figure:
    is_tested = bool(comparison["held_out_loss"].notna().all())
    figure, both = style.panels(1, 1 + is_tested, size=(3.6 if is_tested else 5, 2.9), share_y=True)
    rows, color = np.arange(len(comparison)), style.colors(1)[0]
    fitted = both[0].barh(rows - 0.19 * is_tested, comparison["loss"], 0.38, color=style.LIGHT_GREY)
    handles, labels = [fitted], ["fitted to all items"]
    if is_tested:
        handles.append(both[0].barh(rows + 0.19, comparison["held_out_loss"], 0.38, color=color))
        labels.append("items left out")
        both[1].axvline(0, color=style.GREY, linewidth=0.8, linestyle=":")
        errors = comparison["difference_se"]
        both[1].errorbar(comparison["difference"], rows, xerr=errors, fmt="o", color=color)
        both[1].set(xlabel="Held-out loss above the best\n(± one paired SE)")
        if comparison["held_out_loss"].iloc[-1] > 5 * comparison["held_out_loss"].iloc[-2] > 0:
            _cut_off_worst(both[0], both[1], comparison)
    both[0].set_yticks(rows, comparison["model"].str.replace("_", " "))
    both[0].set(xlabel="Loss (squared belief SDs)", ylabel="Model", ylim=(len(rows) - 0.5, -0.5))
    style.legend(figure, [group[0] for group in handles], labels, below=True)
    return figure


def _cut_off_worst(bars: Axes, gaps: Axes, comparison: pd.DataFrame) -> None:
    """The worst model would squash the others, so its values are written instead."""
    others, worst, row = comparison.iloc[:-1], comparison.iloc[-1], len(comparison) - 1
    longest = others[["loss", "held_out_loss"]].to_numpy().max()
    low, high = (others["difference"] + side * others["difference_se"] for side in (-1, 1))
    width = max(high.max() - low.min(), longest / 100)
    bars.set_xlim(0, 1.5 * longest)
    gaps.set_xlim(low.min() - 0.1 * width, low.min() + 1.5 * width)
    marks = ((bars, "held_out_loss", row + 0.21, "white"), (gaps, "difference", row, "black"))
    for axes, name, y, color in marks:
        edge, label = axes.get_xlim()[1], f"{worst[name]:,.4g} → "
        axes.text(edge, y, label, color=color, size="small", ha="right", va="center")
