"""Opens a file of any format, or a frame, as a header and the means to get its columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from biaslab.errors import InputError, listed
from biaslab.settings.files import TableFile
from biaslab.tables import body, delimited
from biaslab.tables.cells import Column, Record
from biaslab.tables.files import open_file, read_text
from biaslab.tables.layout import Header, Layout

_HEADER_WITHIN = 100
_OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".mat", ".rds", ".rdata", ".rda"}
_OTHER_FORMATS |= {".parquet", ".feather", ".json", ".pdf", ".zip", ".gz"}


class Sheet(NamedTuple):
    header: Header
    place: str  # Of the header.
    gather: Callable[[set[int]], body.Body]
    delimiter: str = ","


class _Candidate(NamedTuple):
    """A row that may be the header."""

    line: int
    header: Header
    fit: tuple[bool, int, int]

    def sheet(self, rows: Iterator[Record], source: str, delimiter: str = ",") -> Sheet:
        gather = partial(body.gather, rows, self.header)
        return Sheet(self.header, f"{source}, line {self.line}", gather, delimiter)


@contextmanager
def open_sheet(
    path: Path | pd.DataFrame, source: str, file: TableFile, layouts: Sequence[Layout]
) -> Iterator[Sheet]:
    """One of the table's files, which messages call `source`."""
    suffix = path.suffix.lower() if isinstance(path, Path) else ""
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{source}: {suffix} files are not read. Save it as CSV or .xlsx.")
    is_workbook = suffix in {".xlsx", ".xlsm"}
    if file.sheet is not None and not is_workbook:
        raise InputError(f"{source} is not an Excel workbook, so it has no sheets. Remove `sheet`.")
    if isinstance(path, pd.DataFrame):
        yield _of_frame(path, source, file, {})
    elif suffix in {".sav", ".zsav", ".dta"}:
        yield _of_statistics_file(path, source, file)
    elif is_workbook:
        yield from _of_workbook(path, source, file, layouts)
    else:
        yield _of_text(path, source, file, layouts)


def _of_frame(
    frame: pd.DataFrame, source: str, file: TableFile, labels: Mapping[str, Mapping[Any, str]]
) -> Sheet:
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    titles = [str(title) for title in frame.columns]
    filled = frame.notna().any(axis="columns").to_numpy()

    def gather(positions: set[int]) -> body.Body:
        if not filled.any():
            raise InputError(f"{source} has no rows. Add the data.")
        columns = {
            at: Column.of(frame.iloc[filled, at], labels.get(titles[at])) for at in positions
        }
        # Line 2 is the first row, as in the CSV file that the frame would make.
        return body.Body(np.flatnonzero(filled) + 2, columns, None)

    return Sheet(Header(titles, file.columns), source, gather)


def _of_statistics_file(path: Path, source: str, file: TableFile) -> Sheet:
    """The library blanks the values that the file declares missing."""
    import pyreadstat

    read = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    try:
        with open_file(path):
            frame, about = read(
                str(path), encoding=file.encoding, row_limit=delimited.MOST_ROWS + 1
            )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise InputError(
            f"{source} cannot be opened as an SPSS or Stata file ({error}). "
            "Save it again, or as CSV; or set its `encoding`."
        ) from None
    delimited.check_rows(len(frame), source)
    return _of_frame(frame, source, file, about.variable_value_labels)


def _of_text(path: Path, source: str, file: TableFile, layouts: Sequence[Layout]) -> Sheet:
    text = read_text(path, file.encoding)
    delimited.check_length(text, source)
    heads = {
        delimiter: delimited.head(text, delimiter, _HEADER_WITHIN)
        for delimiter in delimited.delimiters(text)
    }
    delimiter, best = _best_headers(heads, source, file, layouts)[0]
    rows = delimited.records(text, delimiter, source, first_line=best.line)
    rows = delimited.within_header(islice(rows, 1, None), len(best.header.titles), source)
    return best.sheet(rows, source, delimiter)


def _of_workbook(
    path: Path, source: str, file: TableFile, layouts: Sequence[Layout]
) -> Iterator[Sheet]:
    """Gives one sheet, and keeps the workbook open meanwhile."""
    from biaslab.tables import workbook  # openpyxl is slow to import.

    with workbook.open_sheets(path, file.sheet) as sheets:
        heads = {title: list(islice(rows(), _HEADER_WITHIN)) for title, rows in sheets.items()}
        ranked = _best_headers(heads, source, file, layouts)
        if len(fitting := [title for title, candidate in ranked if candidate.fit[0]]) > 1:
            raise InputError(
                f"{source}: the sheets {listed(fitting)} all have the columns. "
                f"Choose one, as in `sheet: {fitting[0]}`."
            )
        title, best = ranked[0]
        yield best.sheet((row for row in sheets[title]() if row[0] > best.line), source)


def _best_headers(
    heads: Mapping[str, list[Record]], source: str, file: TableFile, layouts: Sequence[Layout]
) -> list[tuple[str, _Candidate]]:
    """The likeliest header under each delimiter, or on each sheet; the best comes first."""
    found = []
    for key, head in heads.items():
        candidates = []
        for line, cells in head:
            header = Header(cells, file.columns)
            candidates.append(_Candidate(line, header, header.fit(layouts)))
            if candidates[-1].fit[0]:
                break
        if candidates:
            found.append((key, max(candidates, key=lambda one: one.fit)))
    if not found:
        raise InputError(f"{source} is empty. Give it a header, and rows below.")
    return sorted(found, key=lambda pair: pair[1].fit, reverse=True)
