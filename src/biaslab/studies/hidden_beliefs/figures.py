"""The figures of a `hidden_beliefs` study."""

import math
from itertools import product

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from biaslab.report import style
from biaslab.report.prose import counted
from biaslab.studies.hidden_beliefs.settings import HiddenCriteria
from biaslab.studies.job import Job

_MEASURES = {
    "coverage": "Coverage of the cost's\n95% interval",
    "width": "Width of that interval\n(upper end / lower end)",
    "centre_error": "Error of the belief's\ncentre (belief SDs)",
}
_MOST_PANELS = 4
_MOST_INTERVALS = 100


def designs_without_controls(designs: pd.DataFrame, criteria: HiddenCriteria) -> Figure:
    sides = _few(designs["lopsidedness"])
    figure, grid = style.panels(len(sides), 3, size=(2.7, 2.3 + 0.8 / len(sides)), share_x=True)
    samples = sorted(set(zip(designs["people"], designs["items"], strict=True)))
    limits = {"coverage": criteria.least_coverage, "width": criteria.widest_interval}
    dodge = 0.04 * (designs["distance"].max() - designs["distance"].min() or 1) / len(samples)
    keys = {}
    for position, (axes, (side, measure)) in enumerate(
        zip(grid, product(sides, _MEASURES), strict=True)
    ):
        for place, (people, items) in enumerate(samples):
            rows = designs[
                (designs[["lopsidedness", "people", "items"]] == (side, people, items)).all(axis=1)
            ]
            x = rows["distance"] + dodge * (place - (len(samples) - 1) / 2)
            look = style.colors(len(samples))[place], style.MARKERS[place % len(style.MARKERS)]
            keys[f"{people} per anchor, {counted(items, 'item')}"] = _line(
                axes, x, rows, measure, *look
            )
            if measure == "centre_error":
                _line(axes, x, rows, "midpoint_error", *look, is_rival=True)
        if measure in limits:
            axes.axhline(limits[measure], color=style.GREY, linewidth=0.8, linestyle=":")
        if position >= 3:
            axes.sharey(grid[position % 3])
        axes.set(ylabel=_MEASURES[measure], title=_side(side))
    grid[0].set_ylim(min(designs["coverage_low"].min(), criteria.least_coverage) - 0.03, 1.01)
    grid[1].set_ylim(1, 1.2 * max(designs["width_high"].max(), criteria.widest_interval))
    style.log_axis(grid[1], "y")
    grid[2].set_ylim(0, 1.05 * designs[["centre_error_high", "midpoint_error_high"]].max().max())
    for axes in grid[-3:]:
        axes.set_xlabel("Anchor distance (belief SDs)")
    keys["plain midpoint"] = Line2D(
        [], [], color=style.GREY, ls="--", marker="o", mfc="white", ms=4
    )
    keys["criterion"] = Line2D([], [], color=style.GREY, linewidth=0.8, linestyle=":")
    style.legend(figure, list(keys.values()), list(keys), below=True)
    return style.mark_simulated(figure)


def costs_without_controls(experiments: pd.DataFrame) -> Figure:
    people, items = experiments["people"].max(), experiments["items"].max()
    shown = experiments[(experiments["people"] == people) & (experiments["items"] == items)]
    sides, distances = _few(shown["lopsidedness"]), _few(shown["distance"])
    size = (max(2.0, 4.6 / len(distances)), 2.1 + 0.6 / len(sides))
    figure, grid = style.panels(len(sides), len(distances), size, share_x=True, share_y=True)
    (blue,) = style.colors(1)
    ends = [shown[["low", "true_cost_ratio"]].min().min(), shown["high"].max()]
    for axes, (side, distance) in zip(grid, product(sides, distances), strict=True):
        rows = shown[(shown["lopsidedness"] == side) & (shown["distance"] == distance)]
        rows = rows.head(_MOST_INTERVALS)
        axes.vlines(
            rows["true_cost_ratio"], rows["low"], rows["high"], color=blue, lw=0.6, alpha=0.6
        )
        axes.plot(rows["true_cost_ratio"], rows["cost_ratio"], "o", color=blue, markersize=2)
        axes.plot(ends, ends, color="0.2", linewidth=0.8)
        axes.set_title(f"Distance {distance:g}\n{_side(side).lower()}")
    style.log_axis(grid[0], "x")
    style.log_axis(grid[0], "y")
    grid[0].minorticks_off()
    for axes in grid[:: len(distances)]:
        axes.set_ylabel("Inferred cost ratio")
    for axes in grid[-len(distances) :]:
        axes.set_xlabel("True cost ratio")
    figure.suptitle(f"{counted(people, 'person', 'people')} per anchor, {counted(items, 'item')}")
    return style.mark_simulated(figure)


def _line(
    axes: Axes,
    x: "pd.Series[float]",
    rows: pd.DataFrame,
    measure: str,
    color: style.Color,
    marker: str,
    is_rival: bool = False,
) -> Line2D:
    axes.vlines(x, rows[f"{measure}_low"], rows[f"{measure}_high"], color=color, linewidth=0.7)
    dashes, fill = ("--", "white") if is_rival else ("-", color)
    return axes.plot(
        x, rows[measure], color=color, ls=dashes, lw=1.1, marker=marker, mfc=fill, ms=4
    )[0]


def _few(values: "pd.Series[float]") -> list[float]:
    distinct = sorted(set(values))
    return distinct[:: math.ceil(len(distinct) / _MOST_PANELS)]


def _side(lopsidedness: float) -> str:
    return f"Lopsidedness {lopsidedness:g}" if lopsidedness else "Symmetric anchors"


def draw(job: Job) -> None:
    """The figures of a `hidden_beliefs` study."""
    criteria = job.settings(HiddenCriteria)
    job.save("designs_without_controls", designs_without_controls(job.read("designs"), criteria))
    job.save("costs_without_controls", costs_without_controls(job.read("experiments")))
