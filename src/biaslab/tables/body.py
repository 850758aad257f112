"""Gathers the rows below a header, and tells which of them are wanted."""

from array import array
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count, islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from biaslab.arrays import Bools, Ints
from biaslab.errors import InputError, suggest
from biaslab.tables.cells import Cell, Column, Record, as_whole
from biaslab.tables.layout import Header

_CHUNK_ROWS = 512
_QUALTRICS = {"StartDate": "Start Date", "ResponseId": "Response ID", "V1": "ResponseID"}
_TOTALS = frozenset({"total", "totals", "grand total", "sum", "average", "mean"})


class Body(NamedTuple):
    lines: Ints
    columns: dict[int, Column]
    total_line: int | None


def _after_survey_headers(rows: Iterator[Record], header: Header) -> Iterator[Record]:
    """Skip the question texts and import ids that Qualtrics puts below the header."""
    first = list(islice(rows, 2))
    skip = 0
    for number, (_, cells) in enumerate(first, start=1):
        if any(
            str(cell).startswith(('{"ImportId"', "{'ImportId'")) or _QUALTRICS.get(title) == cell
            for title, cell in zip(header.titles, cells, strict=False)
        ):
            skip = number
    return chain(first[skip:], rows)


def gather(rows: Iterator[Record], header: Header, positions: set[int]) -> Body:
    """Keep only these columns, a chunk at a time, so that a wide file costs no memory."""
    width = max(positions) + 1
    rows = _after_survey_headers(rows, header)
    lines = array("q")
    tail: deque[Record] = deque(maxlen=_CHUNK_ROWS)
    seen: dict[int, dict[Cell, int]] = {at: defaultdict(count().__next__) for at in positions}
    codes = {at: array("q") for at in positions}
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        lines.extend(map(itemgetter(0), chunk))
        cells = list(map(itemgetter(1), chunk))
        tail.extend(chunk)
        if min(map(len, cells)) < width:
            cells = [[*row, *[""] * width] for row in cells]
        for at in positions:
            codes[at].extend(map(seen[at].__getitem__, map(itemgetter(at), cells)))
    columns = {at: Column.coded(seen.pop(at), codes.pop(at)) for at in positions}
    return Body(np.array(lines, dtype=np.int64), columns, _total_line(tail))


def _total_line(tail: deque[Record]) -> int | None:
    """The last line, if it alone begins with a word such as "Total"."""
    totals = [
        line
        for line, cells in tail
        if str(next(filter(None, cells))).strip(": ").lower() in _TOTALS
    ]
    return totals[0] if totals and totals == [tail[-1][0]] else None


def repeats_header(columns: Mapping[int, Column], header: Header, length: int) -> Bools:
    """Files joined end to end repeat their header."""
    repeats = np.ones(length, dtype=np.bool_)
    for at, column in columns.items():
        if repeats.any():
            repeats &= column.spread([cell == header.titles[at] for cell in column.distinct])
    return repeats


def matches(column: Column, name: str, wanted: Iterable[str], source: str) -> Bools:
    """The rows that hold one of the texts, as a value or as its label."""
    cells = [_plain(str(cell)) for cell in column.distinct]
    texts = [_plain(text) for text in column.texts()]
    values = {_plain(value.strip()) for value in wanted}
    if absent := sorted(values.difference(texts, cells)):
        raise InputError(
            f"{source}: `where` asks for {absent[0]!r} in {name!r}, and no row has that text. "
            f"{suggest(absent[0], texts[:1000])}"
        )
    return column.spread([not values.isdisjoint(pair) for pair in zip(cells, texts, strict=True)])


def _plain(text: str) -> str:
    """YAML forgets how `TRUE` was spelled."""
    return text.lower() if text.lower() in {"true", "false"} else as_whole(text)
