"""Tables of probabilities, drawn as shaded cells."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh

_MOST_NUMBERED = 100
_LEAST_NUMBERED = 0.005


def shade(panel: Axes, cells: pd.DataFrame) -> QuadMesh:
    """Cell (row, column) is centred on those positions. One that the prior lacks is grey."""
    values = cells.to_numpy(float)
    rows, columns = (np.arange(length + 1) - 0.5 for length in values.shape)
    mesh = panel.pcolormesh(columns, rows, values, cmap="Blues", vmin=0, vmax=1)
    panel.set_facecolor("0.88")
    if values.size <= _MOST_NUMBERED:
        for row, column in np.argwhere(values >= _LEAST_NUMBERED):
            value = values[row, column]
            label = f"{value:.2f}".removeprefix("0").replace("1.00", "1")
            color = "white" if value > 0.55 else "black"
            text = panel.text(column, row, label, ha="center", va="center", size=6, color=color)
            text.set_in_layout(False)
    return mesh
