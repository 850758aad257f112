"""The one look of every figure."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any, Literal

import matplotlib as mpl
from cycler import cycler
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

Color = tuple[float, float, float]
GREY = "0.45"
LIGHT_GREY = "0.82"
MARKERS = "osD^vP<>Xh"

# Okabe and Ito's colours, with their yellow last, since it is faint on white.
_PALETTE = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#333333", "#f0e442")

_LOOK: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "axes.titlesize": 9.5,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "legend.fontsize": 8.5,
    "axes.prop_cycle": cycler(color=_PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.8,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,
    # Users' labels may hold dollar signs, so no text is ever read as mathematics.
    "text.parse_math": False,
}


class _Figure(Figure):
    """Keeps its look when it is drawn later, under a notebook's own settings."""

    def draw(self, renderer: RendererBase) -> None:
        with mpl.rc_context(_LOOK):
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with mpl.rc_context(_LOOK):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(file := BytesIO(), format="png", dpi=110)
        return file.getvalue()


def panels(
    rows: int = 1,
    columns: int = 1,
    size: tuple[float, float] = (3.6, 2.8),
    share_x: bool = False,
    share_y: bool = False,
) -> tuple[Figure, list[Axes]]:
    """A figure and its axes, row by row. `size` is that of one panel, in inches."""
    mpl.rcParams.update(_LOOK)  # For all that is drawn next. `Study` restores a notebook's own.
    figure = _Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    grid = figure.subplots(rows, columns, sharex=share_x, sharey=share_y, squeeze=False)
    return figure, list(grid.flat)


def colors(count: int) -> list[Color]:
    """Colour-blind-safe colours for unordered groups."""
    return [to_rgb(_PALETTE[number % len(_PALETTE)]) for number in range(count)]


def ordered_colors(count: int) -> list[Color]:
    """Colour-blind-safe colours from dark to light, for values of a number."""
    return [to_rgb(mpl.colormaps["viridis"]((n + 1) / (count + 1))) for n in range(count)]


def log_axis(axes: Axes, which: Literal["x", "y"]) -> None:
    """A logarithmic axis with plain numbers. Use it in place of `set_xscale`, after plotting."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = sorted(axis.get_view_interval())
    if high < 50 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def legend(
    figure: Figure,
    handles: Sequence[Artist],
    labels: Sequence[str],
    title: str | None = None,
    below: bool = False,
    columns: int = 4,
) -> None:
    """A legend outside the axes, where it hides nothing. It keeps labels that start with `_`."""
    figure.legend(
        handles,
        labels,
        title=title,
        loc="outside lower center" if below else "outside right center",
        ncols=min(len(labels), columns) if below else 1,
    )


def good_region(axes: Axes, low: float, high: float) -> None:
    """Shades the heights that meet a criterion."""
    axes.axhspan(low, high, color="0.93", linewidth=0, zorder=0)


def percent_axis(axes: Axes, which: Literal["x", "y"]) -> None:
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.3g}%"))


def mark_simulated(figure: Figure, simulated: bool = True) -> Figure:
    if simulated:
        title = figure.get_suptitle()
        figure.suptitle(f"{title} (simulated data)" if title else "Simulated data", size="medium")
    return figure
