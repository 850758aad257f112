"""The one reader: from a file or a frame to the rows and columns that a table needs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from biaslab.errors import InputError, listed
from biaslab.settings.files import TableFile
from biaslab.tables import body, delimited
from biaslab.tables.cells import Column, Record
from biaslab.tables.files import read_text
from biaslab.tables.layout import Header, Layout
from biaslab.tables.notation import Notation
from biaslab.tables.rows import Rows

Table = TableFile | pd.DataFrame | str | PathLike[str]

_HEADER_WITHIN = 100
# `missing` leaves these alone: 99 may be both a code and a participant or a step.
_PLACING = {"participant", "condition", "episode", "step", "item"}
_OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".sav", ".dta", ".mat", ".rds", ".rdata"}
_OTHER_FORMATS |= {".rda", ".parquet", ".feather", ".json", ".pdf", ".zip", ".gz"}


@dataclass(frozen=True)
class _Candidate:
    """A row that may be the header."""

    line: int
    header: Header
    fit: tuple[bool, int, int]


def read_rows(table: Table, *layouts: Layout) -> Rows:
    """Read the table in the first of the layouts whose columns it has."""
    if isinstance(table, str | PathLike) and Path(table).name:
        table = TableFile(path=Path(table))
    elif isinstance(table, pd.DataFrame):
        table = TableFile(path=table)
    if not isinstance(table, TableFile):
        raise InputError(
            f"{layouts[0].name}: {table!r:.60} is not a table. Give a DataFrame or a file's path."
        )
    path = table.path
    if isinstance(path, pd.DataFrame):
        return _read_frame(path, table, layouts)
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{path.name}: {path.suffix} files are not read. Save it as CSV or .xlsx.")
    read = _read_workbook if path.suffix.lower() in {".xlsx", ".xlsm"} else _read_delimited
    return read(path, table, layouts)


def _read_frame(frame: pd.DataFrame, file: TableFile, layouts: Sequence[Layout]) -> Rows:
    source = layouts[0].name
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    filled = frame.notna().any(axis="columns").to_numpy()

    def gather(positions: set[int]) -> body.Body:
        if not filled.any():
            raise InputError(f"{source} has no rows. Add the data.")
        columns = {at: Column.of(frame.iloc[filled, at]) for at in positions}
        # Line 2 is the first row, as in the CSV file that the frame would make.
        return body.Body(np.flatnonzero(filled) + 2, columns, None)

    header = Header([str(title) for title in frame.columns], file.columns)
    return _select(gather, header, source, source, file, layouts, delimiter=",")


def _read_delimited(path: Path, file: TableFile, layouts: Sequence[Layout]) -> Rows:
    source, text = path.name, read_text(path, file.encoding)
    delimited.check_length(text, source)
    if file.sheet is not None:
        raise InputError(f"{source} is not an Excel workbook, so it has no sheets. Remove `sheet`.")
    heads = {
        delimiter: delimited.head(text, delimiter, _HEADER_WITHIN)
        for delimiter in delimited.delimiters(text)
    }
    delimiter, best = _best_headers(heads, file, layouts)[0]
    rows = delimited.records(text, delimiter, source, first_line=best.line)
    rows = delimited.within_header(islice(rows, 1, None), len(best.header.titles), source)
    return _read_body(rows, best, file, layouts, delimiter)


def _read_workbook(path: Path, file: TableFile, layouts: Sequence[Layout]) -> Rows:
    from biaslab.tables import workbook  # openpyxl is slow to import.

    source = path.name
    with workbook.open_sheets(path, file.sheet) as opened:
        sheets = {sheet.title: sheet for sheet in opened}
        heads = {
            title: list(islice(workbook.records(sheet, source), _HEADER_WITHIN))
            for title, sheet in sheets.items()
        }
        ranked = _best_headers(heads, file, layouts)
        if len(fitting := [title for title, candidate in ranked if candidate.fit[0]]) > 1:
            raise InputError(
                f"{source}: the sheets {listed(fitting)} all have the columns. "
                f"Choose one, as in `sheet: {fitting[0]}`."
            )
        title, best = ranked[0]
        rows = (row for row in workbook.records(sheets[title], source) if row[0] > best.line)
        return _read_body(rows, best, file, layouts, delimiter=",")


def _best_headers(
    heads: Mapping[str, list[Record]], file: TableFile, layouts: Sequence[Layout]
) -> list[tuple[str, _Candidate]]:
    """The likeliest header under each delimiter, or on each sheet; the best comes first."""
    found = []
    for key, head in heads.items():
        headers = [(line, Header(cells, file.columns)) for line, cells in head]
        candidates = [_Candidate(line, header, header.fit(layouts)) for line, header in headers]
        if candidates:
            complete = (candidate for candidate in candidates if candidate.fit[0])
            found.append((key, next(complete, max(candidates, key=lambda one: one.fit))))
    if not found:
        raise InputError(
            f"{file.name} is empty. "
            f"Give it a header with {listed(layouts[0].required)}, and rows below."
        )
    return sorted(found, key=lambda pair: pair[1].fit, reverse=True)


def _read_body(
    rows: Iterator[Record],
    found: _Candidate,
    file: TableFile,
    layouts: Sequence[Layout],
    delimiter: str,
) -> Rows:
    gather, place = partial(body.gather, rows, found.header), f"{file.name}, line {found.line}"
    return _select(gather, found.header, file.name, place, file, layouts, delimiter)


def _select(
    gather: Callable[[set[int]], body.Body],
    header: Header,
    source: str,
    place: str,
    file: TableFile,
    layouts: Sequence[Layout],
    delimiter: str,
) -> Rows:
    layout, positions = header.locate(layouts, place)
    filters = {name: header.position(name, f"{place}, for `where`") for name in file.where}
    if layout.keeps_other_columns:
        positions = {n: at for n, at in positions.items() if n in layout.names or n not in filters}
    lines, by_position, total_line = gather({*positions.values(), *filters.values()})
    columns = {name: by_position[at] for name, at in positions.items()}
    for name in columns.keys() - _PLACING if file.missing else ():
        columns[name] = columns[name].without(file.missing or ())
    is_data = ~body.repeats_header(by_position, header, len(lines))
    if not is_data.any():
        raise InputError(f"{source} has no rows below its header. Add the data.")
    chosen = is_data.copy()
    for name, at in filters.items():
        chosen &= body.matches(by_position[at], name, file.where[name], source)
    if not chosen.any():
        raise InputError(f"{source}: no row meets all of `where` at once. Remove a condition.")
    if lines[chosen][-1] == total_line:
        raise InputError(
            f"{source}, line {total_line}: this looks like a row of totals. "
            "Remove it, or move it up if it is data."
        )
    notation = Notation.infer(_numeric(columns, layout), file.decimal, delimiter)
    filtered = int(is_data.sum() - chosen.sum())
    return Rows(source, layout, lines, columns, notation, file.dates, filtered).take(chosen)


def _numeric(columns: Mapping[str, Column], layout: Layout) -> list[Column]:
    return [column for name, column in columns.items() if name not in layout.labels]
