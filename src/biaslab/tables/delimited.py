"""Splits CSV and TSV files into records that know their lines."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from biaslab.errors import InputError
from biaslab.tables.cells import Record

MOST_ROWS = 2_000_000
_LONGEST_LINE = 1_000_000
_MOST_COLUMNS = 16_384  # As in Excel.
_HEAD_CHARACTERS = 2_000_000
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t ]*[\r\n]', re.IGNORECASE)


def check_rows(count: int, source: str) -> None:
    if count > MOST_ROWS:
        raise InputError(
            f"{source} has more than {MOST_ROWS:,} rows, the most that biaslab reads. "
            "Split it into several studies."
        )


def check_length(text: str, source: str) -> None:
    check_rows(max(text.count("\n"), text.count("\r")) - 1, source)
    for end in range(_LONGEST_LINE, len(text), _LONGEST_LINE):
        if all(text.find(ending, end - _LONGEST_LINE, end) < 0 for ending in "\n\r"):
            raise InputError(
                f"{source} has a line of more than {_LONGEST_LINE:,} characters. "
                "Save it with one row of the table on each line."
            )


def delimiters(text: str) -> str:
    """The characters that may separate this file's cells."""
    declared = _DECLARED_DELIMITER.match(text)
    return declared[1] if declared and declared[1] != '"' else ",;\t|"


def head(text: str, delimiter: str, count: int) -> list[Record]:
    """The first records. Lenient, since the delimiter is on trial and titles may be anything."""
    found: list[Record] = []
    with suppress(InputError):
        for record in islice(records(text[:_HEAD_CHARACTERS], delimiter, "", strict=False), count):
            found.append(record)
    return found


def records(
    text: str, delimiter: str, source: str, *, first_line: int = 1, strict: bool = True
) -> Iterator[Record]:
    """The rows that are not blank. pandas' own splitter does not tell a row's physical line."""
    lines = islice(io.StringIO(text, newline=""), first_line - 1, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = first_line
    try:
        for cells in reader:
            # A table that was copied from a page may end in its code fence.
            if any(cells) and cells != ["```"]:
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{source}, line {line}: this row cannot be split into cells ({error}). "
            'Close any open quotation mark, and write one inside a quoted cell as "".'
        ) from None


def within_header(rows: Iterator[Record], width: int, source: str) -> Iterator[Record]:
    """Refuse rows with more cells than the header: their cells may be in the wrong columns."""
    if width > _MOST_COLUMNS:
        raise InputError(
            f"{source} has more than {_MOST_COLUMNS:,} columns. Remove those that are not needed."
        )
    some_row_fits, suspect = False, None
    for record in rows:
        line, cells = record
        if len(cells) <= width:
            some_row_fits = True
        elif any(cells[width:]):
            raise _too_wide(source, line, width)
        elif suspect is None and re.search(r"\0\d{1,3}\0\d{3}\0", "\0".join(map(str, cells))):
            # An unquoted 29,000 may have pushed an empty last cell over the edge.
            suspect = line
        yield record
    if some_row_fits and suspect is not None:
        raise _too_wide(source, suspect, width)


def _too_wide(source: str, line: int, width: int) -> InputError:
    return InputError(
        f"{source}, line {line}: this row has more cells than the header's {width}. "
        'Put quotes around a value that holds the separator, as in "29,000", or name every column.'
    )
