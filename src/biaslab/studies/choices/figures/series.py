"""Posterior means and model probabilities as choices arrive, or as the task varies."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from biaslab.report.labels import (
    DASHES,
    VARIED,
    flowing_panels,
    is_probability,
    label_of,
    model_colors,
    notice,
    wrapped,
)
from biaslab.report.style import GREY, MARKERS, legend

MOST_DRAWN_APART = 4
"""Quartiles of this few people mean nothing, so each gets a line."""
_MOST_MARKERS = 25


def each_person(series: pd.DataFrame) -> pd.DataFrame:
    """A series in the shape of the trends, with a `participant` column."""
    if varied := [key for key in VARIED if key in series]:
        keys = ["participant", "model", "quantity", *varied]
        series = series.drop_duplicates(keys, keep="last")
    return series.rename(columns={"value": "median"}).assign(participants=1)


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
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        panel.xaxis.set_major_formatter(FuncFormatter(_short_count))
        if is_probability(quantity):
            panel.set_ylim(-0.04, 1.04)
    title = "Model"
    if "participant" in trends and len(varied) < 2:
        handles, title = _keys_to_people(trends), ""
    legend(figure, list(handles.values()), list(handles), title, below=len(quantities) > 1)
    people = trends["participants"].max()
    who = f": median and quartiles of {people:,} people" if people > 1 else ""
    figure.suptitle(what + who, size="medium")
    return figure


def _short_count(count: float, _: object) -> str:
    if count >= 1e6:
        return f"{count / 1e6:g}M"
    return f"{count / 1e3:g}k" if count >= 1e4 else f"{count:g}"


def _colored_by(trends: pd.DataFrame) -> str:
    return "participant" if "participant" in trends and trends["model"].nunique() == 1 else "model"


def _keys_to_people(trends: pd.DataFrame) -> dict[str, Artist]:
    palette, keys = model_colors(trends[_colored_by(trends)]), dict[str, Artist]()
    if by_model := _colored_by(trends) == "model":
        keys |= {wrapped(f"Model {name}", 32): Patch(color=palette[name]) for name in palette}
    for rank, name in enumerate(trends["participant"].unique()):
        color = GREY if by_model else palette[name]
        line = Line2D([], [], color=color, ls=DASHES[rank], marker=MARKERS[rank], markersize=3.5)
        keys[wrapped(f"Participant {name}", 32)] = line
    return keys


def _draw(panel: Axes, trends: pd.DataFrame, quantity: str, varied: list[str]) -> dict[str, Artist]:
    """Dashes show a second varied setting, and otherwise what the markers do: who, or the model."""
    x, others = (varied[0], varied[1:]) if varied else ("step", [])
    who = ["participant"] if "participant" in trends else []
    colored_by = _colored_by(trends)
    palette = model_colors(trends[colored_by])
    markers = trends.groupby(who or "model", sort=False).ngroup()
    dashes = trends.groupby(others, sort=False).ngroup() if others else markers
    handles: dict[str, Artist] = {}
    chosen = trends[trends["quantity"] == quantity]
    for (model, *values), unsorted in chosen.groupby(["model", *who, *others], sort=False):
        rows = unsorted.sort_values(x).replace([np.inf, -np.inf], np.nan)
        if rows["median"].isna().all():
            continue
        color, first = palette[rows[colored_by].iloc[0]], rows.index[0]
        if rows["participants"].max() > 1:
            panel.fill_between(rows[x], rows["low"], rows["high"], color=color, alpha=0.15, lw=0)
        (line,) = panel.plot(
            rows[x],
            rows["median"],
            color=color,
            linestyle=DASHES[dashes[first] % len(DASHES)],
            marker=MARKERS[markers[first] % len(MARKERS)],
            markevery=1 if len(rows) <= _MOST_MARKERS else len(rows) // 10,
            markersize=3.5,
        )
        settings = (f"{key} {value}" for key, value in zip(who + others, values, strict=True))
        handles[", ".join([wrapped(str(model)), *settings])] = line
    return handles
