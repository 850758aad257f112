"""What release 0.1.0 wrote, in a form small enough to keep.

In `tests/reference/release/`, `tables.json` has `sampled` of that release's own result files, to 12
digits, and `paths.json` the files' names. Both are by `CONFIG:STUDY`. Never regenerate them.
"""

import numpy as np
import pandas as pd

ROWS = 12


def sampled(table):
    """The number of rows, and each column at evenly spaced rows."""
    rows = np.unique(np.linspace(0, len(table) - 1, min(ROWS, len(table))).round().astype(int))
    cells = {name: table[name].iloc[rows].tolist() for name in table}
    return len(table), {
        name: [None if pd.isna(cell) else cell for cell in column] for name, column in cells.items()
    }
