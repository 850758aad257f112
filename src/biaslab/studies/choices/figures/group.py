"""Figures of a group: how common each model is, and the population's parameters."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from biaslab.report.labels import label_of, notice, wrapped
from biaslab.report.style import GREY, LIGHT_GREY, MARKERS, colors, legend, panels

POOLED = ""
MOST_CONDITIONS = 4
"""With more, a figure that needs a colour or a row of panels for each shows them pooled."""
_CAVEATS = {
    "undetermined": "undetermined",
    "at_edge": "at the grid’s edge",
    "too_coarse": "grid too coarse",
}


def group_models(table: pd.DataFrame, level: float) -> Figure:
    if table["people"].max() < 2:
        return notice("Shares of people need two people or more.")
    models, conditions = list(table["model"].unique()), list(table["condition"].unique())
    if len(conditions) > MOST_CONDITIONS + 1:
        conditions = [POOLED]
    height = 0.9 + len(models) * (0.2 + 0.08 * len(conditions))
    figure, (shares, chances) = panels(1, 2, (3.5, max(height, 1.8)), share_y=True)
    step, handles = 0.7 / len(conditions), []
    for index, (condition, color) in enumerate(
        zip(conditions, colors(len(conditions)), strict=True)
    ):
        rows = table[table["condition"] == condition]
        y = np.arange(len(models)) + (index - (len(conditions) - 1) / 2) * step
        shares.hlines(y, rows["low"], rows["high"], color=color, clip_on=False)
        handles += shares.plot(rows["frequency"], y, MARKERS[index], color=color, clip_on=False)
        chances.barh(y, rows["protected_exceedance"], 0.9 * step, color=color)
        (sampled,) = chances.plot(rows["sampled_exceedance"], y, "k|", mew=1.2, clip_on=False)
    shares.set_yticks(range(len(models)), map(wrapped, models))
    shares.set(xlim=(0, 1), ylim=(len(models) - 0.5, -0.5), ylabel="Model")
    shares.set_xlabel(f"Share of people ({level * 100:g}% interval)")
    chances.set(xlim=(0, 1), xlabel="Probability of being the most common\n(bars: protected)")
    names = [wrapped(name) or "All choices" for name in conditions]
    shown = slice(None if len(conditions) > 1 else 0)
    labels = [*names[shown], "Sampled exceedance"]
    legend(figure, [*handles[shown], sampled], labels, below=True)
    return figure


def population(
    means: pd.DataFrame, shrunk: pd.DataFrame, selection: pd.DataFrame, level: float
) -> Figure:
    """The parameters of the most frequent model that has any."""
    ranked = selection[selection["condition"] == POOLED].sort_values("frequency", kind="stable")
    candidates = ranked["model"][ranked["model"].isin(means["model"])]
    if candidates.empty:
        return notice("A population needs two people and a free parameter.")
    model = candidates.iloc[-1]
    means, shrunk = means[means["model"] == model], shrunk[shrunk["model"] == model]
    parameters, conditions = list(means["parameter"].unique()), list(means["condition"].unique())
    columns = math.ceil(len(parameters) / math.ceil(len(parameters) / 3))
    size = (max(2.6, 6.0 / columns), 1.1 + 0.45 * len(conditions))
    figure, all_axes = panels(math.ceil(len(parameters) / columns), columns, size, share_y=True)
    for axes, name in zip(all_axes, parameters, strict=False):
        own, people = means[means["parameter"] == name], shrunk[shrunk["parameter"] == name]
        _parameter(axes, own, people, conditions)
        axes.set_xlabel(label_of(name) + _caveat(own))
        axes.locator_params("x", nbins=4)
    for axes in all_axes[len(parameters) :]:
        axes.remove()
    all_axes[0].set_yticks(
        range(len(conditions)), [wrapped(c) or "All choices" for c in conditions]
    )
    all_axes[0].set_ylim(len(conditions) - 0.5, -0.5)
    keys = {
        f"Population mean ({level * 100:g}% interval)": Line2D([], [], color="k", marker="o"),
        "Person, shrunk": Line2D([], [], color=colors(1)[0], marker=".", ls=""),
        "Prior mean": Line2D([], [], color=GREY, ls=":"),
    }
    legend(figure, list(keys.values()), list(keys), below=True)
    figure.suptitle(f"Population under the model {wrapped(model, 50)}", size="medium")
    return figure


def _parameter(axes: Axes, means: pd.DataFrame, people: pd.DataFrame, rows: list[str]) -> None:
    row = {condition: index for index, condition in enumerate(rows)}
    jitter = np.arange(len(people)) * 0.618034 % 1 * 0.35
    crowd = max(len(people) / len(rows), 1)
    axes.scatter(
        people["mean"],
        people["condition"].map(row).to_numpy(float) + 0.05 + jitter,
        s=np.clip(80 / crowd**0.5, 2, 12),
        alpha=np.clip(10 / crowd**0.5, 0.1, 0.8),
        color=colors(1)[0],
        linewidths=0,
        rasterized=crowd > 500,
    )
    y = means["condition"].map(row).to_numpy(float) - 0.15
    axes.axvline(means["prior_mean"].iloc[0], color=GREY, ls=":", lw=1)
    axes.hlines(y, means["low"], means["high"], color="k")
    axes.plot(means["mean"], y, "ko", ms=4)
    for boundary in range(1, len(rows)):
        axes.axhline(boundary - 0.5, color=LIGHT_GREY, lw=0.5)


def _caveat(means: pd.DataFrame) -> str:
    return next((f"\n({words})" for flag, words in _CAVEATS.items() if means[flag].any()), "")
