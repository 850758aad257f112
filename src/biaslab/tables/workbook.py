"""Turns the sheets of an Excel workbook into records."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from openpyxl import load_workbook
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet.worksheet import Worksheet

from biaslab.errors import InputError, suggest
from biaslab.tables.cells import Cell, Record, as_cell
from biaslab.tables.files import open_file

MOST_UNPACKED_BYTES = 100_000_000
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+\d+):([A-Z]+\d+)"')
_UNCOMPUTED = re.compile(rb'<c r="([A-Z]+\d+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_DAMAGE = (BadZipFile, ZlibError, ParseError, KeyError, IndexError, OSError, TypeError, ValueError)


@contextmanager
def open_sheets(path: Path, title: str | None) -> Iterator[list[Worksheet]]:
    """The sheet that the user named, or else all visible ones."""
    with open_file(path) as stream, warnings.catch_warnings():
        # They concern styles and extensions, which hold no data.
        warnings.filterwarnings("ignore", module="openpyxl")
        with _blaming(path.name):
            unpacked = sum(part.file_size for part in ZipFile(stream).infolist())
        if unpacked > MOST_UNPACKED_BYTES:
            raise InputError(
                f"{path.name} unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB, the "
                "most that biaslab reads from a workbook. Save the sheet as CSV."
            )
        with _blaming(path.name):
            book = load_workbook(stream, read_only=True, data_only=True)
        sheets = cast("list[Worksheet]", book.worksheets)
        if title is None:
            yield [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        elif named := [s for s in sheets if s.title.casefold() == title.casefold()]:
            yield named
        else:
            remedy = suggest(title, [sheet.title for sheet in sheets])
            raise InputError(f"{path.name} has no sheet {title!r}. {remedy}")


def records(sheet: Worksheet, source: str) -> Iterator[Record]:
    """The rows that are not blank, with a merged cell's value in every row that it spans."""
    with _blaming(source):
        merged, uncomputed = _seemingly_blank(sheet)
        carried: dict[int, tuple[int, Cell]] = {}
        # Some programs state the size of a sheet wrongly.
        sheet.reset_dimensions()  # type: ignore[attr-defined]
        for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            cells = [as_cell(value) for value in values]
            for column in uncomputed.get(line, ()):
                _put(cells, column, "=(a formula that was never computed)")
            if any(cells):
                for column, (last_line, cell) in carried.items():
                    if line <= last_line:
                        _put(cells, column, cell)
                for column, last_line in merged.get(line, ()):
                    carried[column] = last_line, cells[column] if column < len(cells) else ""
                yield line, cells


def _seemingly_blank(
    sheet: Worksheet,
) -> tuple[dict[int, list[tuple[int, int]]], dict[int, list[int]]]:
    """By line: merged cells and formulas with no value, which openpyxl streams as blanks.

    Left so, they would turn anchored answers into control answers.
    """
    with sheet._get_source() as stream:  # type: ignore[attr-defined]
        xml = stream.read()
    merged: dict[int, list[tuple[int, int]]] = {}
    for first, last in _MERGED.findall(xml):
        line, column = coordinate_to_tuple(first.decode())
        merged.setdefault(line, []).append((column - 1, coordinate_to_tuple(last.decode())[0]))
    uncomputed: dict[int, list[int]] = {}
    for reference in _UNCOMPUTED.findall(xml):
        line, column = coordinate_to_tuple(reference.decode())
        uncomputed.setdefault(line, []).append(column - 1)
    return merged, uncomputed


def _put(cells: list[Cell], column: int, cell: Cell) -> None:
    cells.extend([""] * (column + 1 - len(cells)))
    cells[column] = cell


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(
            f"{source} cannot be opened as an Excel workbook ({error}). "
            "Save it again as .xlsx, with no password, or as CSV."
        ) from None
