"""Reads the columns that may hold numbers or labels."""

from collections.abc import Collection

import numpy as np

from biaslab.arrays import Floats
from biaslab.tables.numerals import SYMBOLS, Fault
from biaslab.tables.oddities import note_codes
from biaslab.tables.rows import Labels, Rows


def read_covariates(rows: Rows, factors: Collection[str] = ()) -> dict[str, Floats | Labels]:
    """The further columns that the table has. `factors` stay text, even if they are numbers."""
    names = [name for name in rows.layout.further if name in rows.columns]
    return {
        name: _levels(rows, name) if name in factors else numbers_or_labels(rows, name)
        for name in names
    }


def numbers_or_labels(rows: Rows, name: str) -> Floats | Labels:
    """Numbers if the whole column is, and else text. A blank is NaN in both."""
    column = rows.columns[name]
    is_text, is_blank = np.zeros((2, len(column.distinct)), dtype=np.bool_)
    for code, reading in rows.readings(name)[1].items():
        is_blank[code] = reading.fault == Fault.MISSING
        is_number = reading.fault == Fault.SEPARATOR or reading.unit in SYMBOLS
        is_text[code] = not (is_blank[code] or is_number)
    if column.value_labels and (is_blank | (np.array(column.value_labels) != "")).all():
        is_text = ~is_blank
    if not is_text.any():
        values = rows.numbers(name, blank_ok=True)
        note_codes(rows, name, values)
        return values
    if is_text.sum() < (~is_text & ~is_blank).sum():
        rows.note(
            is_text[column.codes],
            lambda at: (
                f"{name} {rows.quote(name, at)} is not a number, so the whole column is read "
                "as labels. If it holds numbers, correct the value or list it under `missing`."
            ),
        )
    return _levels(rows, name)


def _levels(rows: Rows, name: str) -> Labels:
    """The column as text, with NaN for a blank."""
    labels = rows.labels(name, blank_ok=True)
    # R and pandas write these for a blank. "None" is a level of many factors.
    labels[np.isin(labels, ["", "NA", "NaN", "nan", "<NA>"])] = np.nan
    return labels
