"""Each person's parameters and models, readable for one person and for thousands."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from biaslab.arrays import Floats
from biaslab.report.labels import (
    flowing_panels,
    label_of,
    last_variation,
    model_colors,
    notice,
    wrapped,
)
from biaslab.report.style import GREY, MARKERS, Color, legend, log_axis, panels

_MOST_NAMED = 12
_MOST_TICKS = 8


def parameters(
    estimates: pd.DataFrame, marginals: pd.DataFrame, comparison: pd.DataFrame, level: float
) -> Figure:
    """One person's whole posteriors, or everyone's estimates with their intervals."""
    palette = model_colors(comparison["model"])
    estimates, title = last_variation(estimates)
    estimates = estimates[estimates["median"].notna()]
    if estimates.empty:
        return notice("No model has a parameter to estimate.")
    if comparison["participant"].nunique() == 1:
        figure = _posteriors(last_variation(marginals)[0], palette)
    else:
        figure = _estimates(estimates, palette, level)
    if title:
        figure.suptitle(title, size="medium")
    return figure


def _posteriors(marginals: pd.DataFrame, palette: dict[str, Color]) -> Figure:
    by_parameter = marginals.groupby("parameter", sort=False)
    figure, axes = flowing_panels(len(by_parameter), (3.1, 2.8))
    handles: dict[str, Artist] = {}
    for panel, (name, rows) in zip(axes, by_parameter, strict=True):
        values = np.unique(rows["value"])
        shares_prior = rows.groupby("value")["prior"].nunique().max() == 1
        for model, own in rows.groupby("model", sort=False):
            if not own["probability"].any():
                continue
            at, color = np.searchsorted(values, own["value"]), palette[str(model)]
            marker = MARKERS[list(palette).index(str(model)) % len(MARKERS)]
            prior_color = GREY if shares_prior else color
            panel.plot(at, own["prior"], color=prior_color, linestyle=":", linewidth=1)
            (handles[wrapped(str(model))],) = panel.plot(
                at, own["probability"], color=color, marker=marker, markersize=3.5, clip_on=False
            )
        stride = 1 if len(values) <= _MOST_TICKS else -(-(len(values) - 1) // 5)
        ticks = np.arange(0, len(values), stride)
        names = [f"{float(f'{value:.3g}'):g}" for value in values[ticks]]
        names = ["naive", "sophisticated"] if name == "sophisticated" else names
        panel.set_xticks(ticks, [text.replace("inf", "∞") for text in names])
        if max(map(len, names)) * len(names) > 28:
            panel.tick_params(axis="x", rotation=45)
        panel.set_xlabel("Type" if name == "sophisticated" else label_of(str(name)))
        panel.set(ylabel="Posterior probability", ylim=(0, None))
    handles["prior"] = Line2D([], [], color=GREY, linestyle=":", linewidth=1)
    legend(figure, list(handles.values()), list(handles), below=len(axes) > 1)
    return figure


def _estimates(estimates: pd.DataFrame, palette: dict[str, Color], level: float) -> Figure:
    groups = estimates.groupby(["model", "parameter"], sort=False)
    people = estimates["participant"].unique().tolist()
    named = people if len(people) <= _MOST_NAMED else []
    height = max(1.6, 1.0 + 0.17 * len(named), 2.2 * (len(groups) <= 3)) if named else 2.3
    figure, axes = flowing_panels(len(groups), (2.7, height), share_y=True)
    for panel, ((model, name), rows) in zip(axes, groups, strict=True):
        _caterpillar(panel, rows, palette[str(model)], named)
        # A title at a set height spares the layout from measuring the axes again.
        panel.set_title(wrapped(str(model)), y=1.0)
        panel.set_xlabel(label_of(str(name)))
    if named:
        _name_rows(axes[0], _shortened(named))
    figure.supylabel("Participant" if named else "People, in order of estimate", size="medium")
    handles = [Line2D([], [], color=GREY, marker="o", linestyle=""), Patch(color=GREY, alpha=0.3)]
    labels = ["Posterior mean (median on an axis with ∞)", f"{level * 100:g}% credible interval"]
    if np.isfinite(estimates["mean"]).all():
        labels[0] = "Posterior mean"
    handles.append(Line2D([], [], color=GREY, linestyle=":", linewidth=1))
    legend(figure, handles, [*labels, "Prior mean"], below=True)
    return figure


def _caterpillar(panel: Axes, rows: pd.DataFrame, color: Color, named: list[str]) -> None:
    """A row per person: in the order of `named`, or without names in that of the estimates."""
    has_infinity = bool(np.isinf(rows[["mean", "high"]].to_numpy()).any())
    centre = "median" if has_infinity else "mean"
    rows = rows.sort_values([centre, "low", "high"])
    values = rows[[centre, "low", "high"]].to_numpy().T
    largest = values[np.isfinite(values)].max(initial=1.0)
    middle, low, high = np.where(np.isinf(values), 1.25 * largest, values)
    if named:
        at = pd.Index(named).get_indexer(pd.Index(rows["participant"]))
        panel.hlines(at, low, high, color=color, alpha=0.3, linewidth=5)
    else:
        at = np.arange(1, len(rows) + 1)
        panel.fill_betweenx(*_steps(low, high), color=color, alpha=0.3, linewidth=0)
    panel.plot(middle, at, "o", color=color, markersize=max(1.0, 4 - np.log10(len(rows))))
    if np.isfinite(prior_mean := rows["prior_mean"].iloc[0]):
        panel.axvline(prior_mean, color=GREY, linestyle=":", linewidth=1)
    if has_infinity:
        marks = MaxNLocator(5, integer=True).tick_values(0, largest)
        ticks = [tick for tick in marks if 0 <= tick <= largest]
        panel.set_xticks([*ticks, 1.25 * largest], [*(f"{tick:g}" for tick in ticks), "∞"])
        panel.set_xlim(-0.06 * largest, 1.32 * largest)
    elif 0 < 100 * low.min() <= high.max():
        log_axis(panel, "x")
        panel.minorticks_off()


def _steps(low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
    """The outline of a bar per person, from 1 on. `Axes.stairs` is slow for thousands."""
    edges = np.repeat(np.arange(len(low) + 1) + 0.5, 2)[1:-1]
    return edges, np.repeat(low, 2), np.repeat(high, 2)


def _shortened(people: list[str]) -> list[str]:
    return [name if len(name) <= 16 else f"{name[:7]}…{name[-8:]}" for name in people]


def _name_people(panel: Axes, people: list[str]) -> None:
    names = _shortened(people)
    is_crowded = max(map(len, names)) * len(names) > 40
    panel.set_xticks(range(1, len(names) + 1), names, rotation=90 if is_crowded else 0)
    panel.set(xlabel="Participant", xlim=(0.5, len(names) + 0.5))


def model_evidence(comparison: pd.DataFrame, held_out: pd.DataFrame) -> Figure:
    """Which model each person favours and, given several episodes, how well each predicts."""
    palette = model_colors(comparison["model"])
    comparison, title = last_variation(comparison)
    scores = last_variation(held_out)[0].dropna(subset="log_score")
    height = max(2.8, 0.35 * len(palette) + 1)
    figure, axes = panels(1, 2 if len(scores) else 1, (4.4, height))
    if comparison["participant"].nunique() == 1:
        _one_person(axes[0], comparison, palette)
    else:
        _everyone(axes[0], comparison, palette)
        patches = [Patch(color=color) for color in palette.values()]
        legend(figure, patches, [wrapped(model) for model in palette], "Model", below=len(axes) > 1)
    if len(scores):
        _scores(axes[1], scores, palette)
    if title:
        figure.suptitle(title, size="medium")
    return figure


def _name_rows(panel: Axes, names: list[str]) -> None:
    panel.set_yticks(range(len(names)), names)
    panel.set_ylim(len(names) - 0.5, -0.5)


def _one_person(panel: Axes, comparison: pd.DataFrame, palette: dict[str, Color]) -> None:
    shares = comparison["model_probability"]
    bars = panel.barh(range(len(shares)), shares, height=0.6, color=list(palette.values()))
    panel.bar_label(bars, fmt="%.3f", padding=3)
    _name_rows(panel, [wrapped(model) for model in palette])
    panel.set(xlabel="Probability of the model", xlim=(0, 1.16), xticks=np.linspace(0, 1, 6))


def _everyone(panel: Axes, comparison: pd.DataFrame, palette: dict[str, Color]) -> None:
    shares = comparison["model_probability"].to_numpy().reshape(-1, len(palette))
    order = np.lexsort((-shares.max(axis=1), shares.argmax(axis=1), ~shares.any(axis=1)))
    edges, floor = np.arange(len(shares) + 1) + 0.5, np.zeros(len(shares))
    for own, color in zip(shares[order].T, palette.values(), strict=True):
        panel.fill_between(*_steps(floor, floor + own), color=color, linewidth=0)
        floor = floor + own
    panel.set(xlabel="People, by their likeliest model", ylabel="Probability of the model")
    panel.set(xlim=(edges[0], edges[-1]), ylim=(0, 1))
    if len(shares) <= _MOST_NAMED:
        panel.vlines(edges[1:-1], 0, 1, color="white")
        _name_people(panel, comparison["participant"].unique()[order].tolist())


def _scores(panel: Axes, scores: pd.DataFrame, palette: dict[str, Color]) -> None:
    names = []
    for rank, (model, color) in enumerate(palette.items()):
        own = scores.loc[scores["model"] == model, "log_score"].to_numpy()
        finite = own[np.isfinite(own)]
        # Multiples of the golden ratio spread the points evenly, with no random numbers.
        spread = 0.6 * ((0.5 + np.arange(len(finite)) * 0.618034) % 1 - 0.5)
        size, alpha = (4, 0.8) if len(finite) <= 100 else (1.5, 0.4)
        panel.plot(finite, rank + spread, "o", color=color, ms=size, alpha=alpha, mew=0)
        ruled_out = len(own) - len(finite)
        names.append(wrapped(model) + (f"\n({ruled_out:,} at −∞)" if ruled_out else ""))
    _name_rows(panel, names)
    panel.set_xlabel("Held-out log score (nats per choice)")
