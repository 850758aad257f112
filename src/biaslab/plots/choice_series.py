"""Posterior means and model probabilities as choices arrive, or as the task varies."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from biaslab.plots.choice_labels import (
    DASHES,
    VARIED,
    flowing_panels,
    is_probability,
    label_of,
    model_colors,
    notice,
    wrapped,
)
from biaslab.plots.style import MARKERS, legend

_MOST_MARKERS = 25


def posterior_series(trends: pd.DataFrame) -> Figure:
    means = trends[~trends["quantity"].isin(["log_evidence", "model_probability"])]
    finite = means[np.isfinite(means["median"])]
    drawn = set(finite["quantity"])
    biased = finite[finite["quantity"] == "p_biased"]
    if not biased["median"].between(1e-9, 1 - 1e-9).any():
        drawn.discard("p_biased")
    quantities = [name for name in means["quantity"].unique() if name in drawn]
    quantities.sort(key=lambda name: name == "p_biased")
    if not quantities:
        return notice("No model has a posterior to follow.")
    return _figure(trends, quantities, "Posterior means")


def model_probabilities(trends: pd.DataFrame) -> Figure:
    return _figure(trends, ["model_probability"], "Posterior probabilities")


def _figure(trends: pd.DataFrame, quantities: list[str], what: str) -> Figure:
    figure, axes = flowing_panels(len(quantities))
    varied = [key for key in VARIED if key in trends]
    varied.sort(key=lambda key: -trends[key].nunique())
    handles: dict[str, Artist] = {}
    for panel, quantity in zip(axes, quantities, strict=True):
        handles |= _draw(panel, trends, quantity, varied)
        panel.set(xlabel=VARIED[varied[0]] if varied else "Actions seen", ylabel=label_of(quantity))
        panel.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        if is_probability(quantity):
            panel.set_ylim(-0.04, 1.04)
    legend(figure, list(handles.values()), list(handles), "Model", below=len(quantities) > 1)
    people = trends["participants"].max()
    who = f": median and quartiles of {people:,} people" if people > 1 else ""
    figure.suptitle(what + who, size="medium")
    return figure


def _draw(panel: Axes, trends: pd.DataFrame, quantity: str, varied: list[str]) -> dict[str, Artist]:
    x, others = (varied[0], varied[1:]) if varied else ("step", [])
    palette = model_colors(trends["model"])
    styles = trends.groupby(others or "model", sort=False).ngroup()
    handles: dict[str, Artist] = {}
    chosen = trends[trends["quantity"] == quantity]
    for (model, *values), unsorted in chosen.groupby(["model", *others], sort=False):
        rows = unsorted.sort_values(x).replace([np.inf, -np.inf], np.nan)
        if rows["median"].isna().all():
            continue
        color, rank = palette[str(model)], list(palette).index(str(model))
        if rows["participants"].max() > 1:
            panel.fill_between(rows[x], rows["low"], rows["high"], color=color, alpha=0.15, lw=0)
        (line,) = panel.plot(
            rows[x],
            rows["median"],
            color=color,
            linestyle=DASHES[styles[rows.index[0]] % len(DASHES)],
            marker=MARKERS[rank % len(MARKERS)],
            markevery=1 if len(rows) <= _MOST_MARKERS else 6,
            markersize=3.5,
        )
        settings = (f"{key} {value}" for key, value in zip(others, values, strict=True))
        handles[", ".join([wrapped(str(model)), *settings])] = line
    return handles
