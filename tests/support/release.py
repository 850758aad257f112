"""What release 0.1.0 wrote, in a form small enough to keep.

In `tests/reference/release/`, `tables.json` has `sampled` of that release's own result files, to 12
digits, and `paths.json` the files' names. Both are by `CONFIG:STUDY`. Never regenerate them.
"""

import json
import re

import numpy as np
import pandas as pd
import pytest
from support.workflow import REFERENCE

RELEASE = REFERENCE / "release"
PATHS = json.loads((RELEASE / "paths.json").read_bytes())
ROWS = 12
FLAGS = ("at_edge", "too_coarse", "undetermined")
"""The release missed grids that decide a result. What it did flag stays flagged."""
# The release took the step as known and credited models for the answers' shape. And it called a
# cost identified that slightly narrower beliefs move elevenfold.
CORRECTED = r".*:survey:answer_\w+|.*:many_labs:costs:(identified|verdict)"


def assert_kept(table, found, released, within=1e-9):
    """`table` is `CONFIG:STUDY:TABLE`. The other two are as `sampled` gives them."""
    assert released[1].keys() <= found[1].keys(), table
    if re.fullmatch(CORRECTED, table):
        return
    assert found[0] == released[0], table
    for column, cells in released[1].items():
        if column in FLAGS:
            assert all(now for now, then in zip(found[1][column], cells, strict=True) if then)
        elif not re.fullmatch(CORRECTED, f"{table}:{column}"):
            close = [
                pytest.approx(cell, rel=within, abs=within) if isinstance(cell, float) else cell
                for cell in cells
            ]
            assert found[1][column] == close, (table, column)


def sampled(table, most=ROWS):
    """The number of rows, and each column at evenly spaced rows."""
    rows = np.unique(np.linspace(0, len(table) - 1, min(most, len(table))).round().astype(int))
    cells = {name: table[name].iloc[rows].tolist() for name in table}
    return len(table), {
        name: [None if pd.isna(cell) else cell for cell in column] for name, column in cells.items()
    }
