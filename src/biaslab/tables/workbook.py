"""Turns the sheets of an Excel workbook into records."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import cast
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from openpyxl import load_workbook
from openpyxl.cell import Cell as SheetCell
from openpyxl.cell import MergedCell
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from biaslab.errors import InputError, suggest
from biaslab.tables.cells import UNCOMPUTED, Cell, Percent, Record, as_cell
from biaslab.tables.files import open_file

MOST_UNPACKED_BYTES = 100_000_000
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+\d+):([A-Z]+\d+)"')
_FORMULA = re.compile(
    rb'<c r="([A-Z]+\d+)"(?: s="\d+"| t="n")*><f\b[^<>]*(?:/>|>[^<]*</f>)'
    rb"(?:<v ?/>|<v>([^<]*)</v>)?</c>"
)
_AWAITS_COMPUTING = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_DAMAGE = (BadZipFile, ZlibError, ParseError, KeyError, IndexError, OSError, TypeError, ValueError)


@contextmanager
def open_sheets(
    path: Path, title: str | None
) -> Iterator[dict[str, Callable[[], Iterator[Record]]]]:
    """By title, what reads the sheet that the user named, or else each visible one."""
    with open_file(path) as stream, warnings.catch_warnings():
        # They concern styles and extensions, which hold no data.
        warnings.filterwarnings("ignore", module="openpyxl")
        with _blaming(path.name):
            archive = ZipFile(stream)
            unpacked = sum(part.file_size for part in archive.infolist())
        if unpacked > MOST_UNPACKED_BYTES:
            raise InputError(
                f"{path.name} unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB, the "
                "most that biaslab reads from a workbook. Save the sheet as CSV."
            )
        with _blaming(path.name):
            book = load_workbook(stream, read_only=True, data_only=True)
            parts = [name for name in archive.namelist() if name.endswith("workbook.xml")]
            is_stale = any(_AWAITS_COMPUTING.search(archive.read(name)) for name in parts)
        sheets = cast("list[Worksheet]", book.worksheets)
        if title is None:
            chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        elif not (chosen := [s for s in sheets if s.title.casefold() == title.casefold()]):
            remedy = suggest(title, [sheet.title for sheet in sheets])
            raise InputError(f"{path.name} has no sheet {title!r}. {remedy}")
        yield {sheet.title: partial(_records, sheet, path.name, is_stale) for sheet in chosen}


def _records(sheet: Worksheet, source: str, is_stale: bool) -> Iterator[Record]:
    """The rows that are not blank, with a merged cell's value in every row that it spans."""
    with _blaming(source):
        merged, uncomputed = _seemingly_blank(sheet, is_stale)
        carried: dict[int, tuple[int, Cell]] = {}
        # Some programs state the size of a sheet wrongly.
        sheet.reset_dimensions()  # type: ignore[attr-defined]
        for line, row in enumerate(sheet.iter_rows(), start=1):
            cells = [_as_shown(cell) for cell in row]
            for column in uncomputed.get(line, ()):
                _put(cells, column, f"{UNCOMPUTED}{get_column_letter(column + 1)}{line}")
            if any(cells):
                for column, (last_line, cell) in carried.items():
                    if line <= last_line:
                        _put(cells, column, cell)
                for column, last_line in merged.get(line, ()):
                    carried[column] = last_line, cells[column] if column < len(cells) else ""
                yield line, cells


def _as_shown(cell: SheetCell | MergedCell) -> Cell:
    value = cell.value
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if value and is_number and _is_percent(cell.number_format):
        return Percent(cast("float", value))
    return as_cell(value)


@cache
def _is_percent(number_format: str) -> bool:
    """A sign in quotes, or after a backslash, is only text."""
    return "%" in re.sub(r'"[^"]*"|[\\_].', "", number_format)


def _seemingly_blank(
    sheet: Worksheet, is_stale: bool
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
    formulas = _FORMULA.findall(xml)
    # Some programs store 0 for every formula, and ask the spreadsheet to compute them on opening.
    are_stand_ins = is_stale and all(value in (b"", b"0") for _, value in formulas)
    for reference in (cell for cell, value in formulas if are_stand_ins or not value):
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
