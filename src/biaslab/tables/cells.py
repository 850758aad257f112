"""Cells, whatever kind of file they came from."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, time
from math import isnan
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from biaslab.arrays import Bools, Ints

# A fraction that a workbook or frame stored as a number stays one: its separator is not in doubt.
Cell = str | float
# A row's first physical line, and its cells.
Record = tuple[int, list[str] | list[Cell]]

_MISSING = frozenset({"", "na", "nan", "n/a", "<na>", "null", "none", "."})
_INVISIBLE = "\ufeff\u200b\u200e\u200f\x1a"


def as_cell(value: object) -> Cell:
    """A value from a workbook or a frame, as a text file would hold it."""
    if isinstance(value, float | np.floating):
        number = float(value)
        return "" if isnan(number) else str(int(number)) if number.is_integer() else number
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return date.isoformat(value.date())
    return str(value)


def tidy(cell: Cell) -> Cell:
    """The cell without differences that nobody can see."""
    if isinstance(cell, float):
        return cell
    if cell.isascii() and cell.isprintable():
        return cell.strip()
    return unicodedata.normalize("NFC", cell.replace("\r\n", "\n")).strip(_INVISIBLE).strip()


def is_missing(cell: Cell) -> bool:
    """Whether this stands for no value, in a column of numbers or dates."""
    return isinstance(cell, str) and cell.lower() in _MISSING


def _code(text: str) -> str:
    return re.sub(r"(?<=\d)[.,]0{1,2}$", "", text.replace("−", "-")).casefold()


@dataclass(frozen=True)
class Column:
    """A column as its distinct cells, so that each is parsed once."""

    distinct: list[Cell]
    codes: Ints

    @classmethod
    def of(cls, values: "NDArray[np.object_] | pd.Series") -> Self:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        cells = [tidy(v if type(v) is str else as_cell(v)) for v in distinct.tolist()]
        return cls(cells, codes.astype(np.int64, copy=False))

    def take(self, chosen: Bools) -> "Column":
        codes, used = pd.factorize(self.codes[chosen])
        return Column([self.distinct[code] for code in used.tolist()], codes.astype(np.int64))

    def without(self, codes: Collection[str]) -> "Column":
        """With a blank for each of these texts, and for -99.0 as for -99."""
        unwanted = {_code(code.strip()) for code in codes}
        cells = ["" if _code(str(cell)) in unwanted else cell for cell in self.distinct]
        return Column(cells, self.codes)

    def text(self, position: int) -> str:
        return str(self.distinct[self.codes[position]])

    def spread(self, flags: list[bool]) -> Bools:
        """From a flag per distinct cell to a flag per row."""
        return np.array(flags, dtype=np.bool_)[self.codes]
