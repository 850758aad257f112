"""The one reader: from files or a frame to the rows and columns that a table needs."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from os.path import commonpath
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from biaslab.arrays import Bools, Ints
from biaslab.errors import InputError
from biaslab.settings.files import TableFile
from biaslab.tables import body, wide
from biaslab.tables.cells import UNCOMPUTED, Column
from biaslab.tables.delimited import check_rows
from biaslab.tables.layout import ANY_ID, Layout
from biaslab.tables.missing import without_codes
from biaslab.tables.notation import Notation
from biaslab.tables.oddities import note_disorder, note_lookalikes
from biaslab.tables.rows import Rows
from biaslab.tables.sheets import Sheet, open_sheet

Table = TableFile | pd.DataFrame | str | PathLike[str]


class _Part(NamedTuple):
    """What one file holds."""

    source: str
    layout: Layout
    lines: Ints
    columns: dict[str, Column]
    filters: dict[str, Column]
    is_data: Bools
    is_total: Bools
    delimiter: str
    people: tuple[str, Column] | None  # The title and cells of an unmapped participant column.
    counter: tuple[str, Column] | None  # Likewise for the trials' numbers.
    lookalikes: list[tuple[str, str]]


def read_rows(table: Table, *layouts: Layout) -> Rows:
    """Read the table in the first of the layouts whose columns it has."""
    file = _as_file(table, layouts[0])
    if not file.wide:
        return _read(file, layouts)
    return wide.lengthened(_read(*wide.as_saved(file, layouts[0])), file.wide, layouts[0])


def _as_file(table: Table, layout: Layout) -> TableFile:
    if isinstance(table, str | PathLike) and Path(table).name:
        return TableFile(path=Path(table))
    if isinstance(table, pd.DataFrame):
        return TableFile(path=table)
    if not isinstance(table, TableFile):
        raise InputError(
            f"{layout.name}: {table!r:.60} is not a table. Give a DataFrame or a file's path."
        )
    return table


def _read(file: TableFile, layouts: Sequence[Layout]) -> Rows:
    paths = file.files()
    is_several = bool(paths) and paths != [file.path]
    source = file.name if paths else layouts[0].name
    named: dict[str, Path | pd.DataFrame] = {source: file.path}
    if is_several:
        folder = commonpath([path.absolute().parent for path in paths])
        named = {path.absolute().relative_to(folder).as_posix(): path for path in paths}
    parts = []
    for name, path in named.items():
        with open_sheet(path, name, file, layouts) as sheet:
            parts.append(_part(sheet, name, file, layouts))
        _check_alike(parts[0], parts[-1])
    rows = _joined(parts, source, file, is_several)
    rows.notes.extend(
        f"{source} has no {name}, so that counts as 0, and its column {title!r} is not read. "
        f"If that is it, set `columns: {{{name}: {title}}}`. If not, map it to null."
        for name, title in parts[0].lookalikes[:1]
    )

    is_data = np.concatenate([part.is_data for part in parts])
    chosen = is_data.copy()
    for name, wanted in file.where.items():
        column = Column.joined([part.filters[name] for part in parts])
        _refuse_uncomputed(rows, name, column, is_data)
        chosen &= body.matches(column, name, wanted, source)
    if not chosen.any():
        raise InputError(f"{source}: no row meets all of `where` at once. Remove a condition.")
    replace(rows, columns={}).refuse(
        chosen & np.concatenate([part.is_total for part in parts]),
        "this looks like a row of totals. Remove it, or move it up if it is data.",
    )
    for name, column in rows.columns.items():
        _refuse_uncomputed(rows, wide.title_of(name), column, chosen)
    rows = _with_participants(rows, parts, chosen, file)
    rows = replace(rows, filtered=int(is_data.sum() - chosen.sum())).take(chosen)
    if len(counters := [part.counter for part in parts if part.counter]) == len(parts):
        numbers = Column.joined([column for _, column in counters]).take(chosen)
        note_disorder(rows, counters[0][0], numbers)
    rows = without_codes(rows, file.missing) if file.missing else rows
    for name in filter(rows.columns.__contains__, rows.layout.labels):
        note_lookalikes(rows, name)
    return rows


def _part(sheet: Sheet, source: str, file: TableFile, layouts: Sequence[Layout]) -> _Part:
    header = sheet.header
    layout, positions = header.locate(layouts, sheet.place)
    filters = {name: header.position(name, f"{sheet.place}, for `where`") for name in file.where}
    if layout.keeps_other_columns:
        positions = {n: at for n, at in positions.items() if n in layout.names or n not in filters}
    lacks_people = "participant" in layout.names and "participant" not in positions
    suspects = header.like_participant(positions.values()) if lacks_people else []
    used = {*positions.values(), *filters.values()}
    counters = header.like_step() if layout.is_ordered else []
    lines, found, total_line = sheet.gather({*used, *suspects, *counters})
    is_data = ~body.repeats_header({at: found[at] for at in used}, header, len(lines))
    if not is_data.any():
        raise InputError(f"{source} has no rows below its header. Add the data.")
    people = [(header.titles[at], found[at]) for at in suspects]
    return _Part(
        source,
        layout,
        lines,
        {name: found[at] for name, at in positions.items()},
        {name: found[at] for name, at in filters.items()},
        is_data,
        lines == total_line,
        sheet.delimiter,
        next((one for one in people if tells_people_apart(one[0], one[1].take(is_data))), None),
        next(((header.titles[at], found[at]) for at in counters if at not in used), None),
        header.like_absent(layout, positions),
    )


def tells_people_apart(title: str, column: Column) -> bool:
    """A bare `id` that never repeats may just number the rows."""
    count = len(set(column.distinct) - {""})
    return count > 1 and not (ANY_ID.fullmatch(title) and count == len(column.codes))


def _check_alike(first: _Part, other: _Part) -> None:
    if odd := sorted(first.columns.keys() ^ other.columns.keys()):
        has, lacks = (first, other) if odd[0] in first.columns else (other, first)
        raise InputError(
            f"{lacks.source} has no column {odd[0]!r}, and {has.source} has. Give the files the "
            f"same columns, or ignore this one with `columns: {{{odd[0]}: null}}`."
        )


def _joined(parts: list[_Part], source: str, file: TableFile, is_several: bool) -> Rows:
    layout, lines = parts[0].layout, np.concatenate([part.lines for part in parts])
    check_rows(len(lines), source)
    columns = {
        name: Column.joined([part.columns[name] for part in parts]) for name in parts[0].columns
    }
    numeric = [column for name, column in columns.items() if name not in layout.labels]
    # Among files with different separators, as with semicolons, only the numbers can tell.
    delimiters = {part.delimiter for part in parts}
    notation = Notation.infer(
        numeric, file.decimal, ";" if delimiters - {parts[0].delimiter} else parts[0].delimiter
    )
    files = Column.joined([Column.filled(part.source, len(part.lines)) for part in parts])
    return Rows(
        source, layout, lines, columns, notation, file.dates, 0, files if is_several else None
    )


def _with_participants(rows: Rows, parts: list[_Part], chosen: Bools, file: TableFile) -> Rows:
    """Where no column is mapped, one that is named like it tells who is who, or the files do."""
    if "participant" in {*rows.columns, *file.columns} or "participant" not in rows.layout.names:
        return rows
    names = [
        Column.filled(Path(one.source).with_suffix("").as_posix(), len(one.lines)) for one in parts
    ]
    titles = [part.people[0] for part in parts if part.people]
    if not titles:
        if rows.files is None or file.wide:
            return rows
        columns = {**rows.columns, "participant": Column.joined(names)}
        return replace(rows, columns=columns, named_by_file=True)
    remedy = f"`columns: {{participant: {titles[0]}}}`, or else `columns: {{participant: null}}`"
    people = Column.joined([one.people[1] for one in parts if one.people])
    if len(titles) < len(parts):
        raise InputError(
            f"{rows.source}: in some files, the column {titles[0]!r} seems to name several "
            f"participants. If it does, set {remedy}."
        )
    if people.blanks()[chosen].any():
        rows.notes.append(
            f"{rows.source}: the column {titles[0]!r} seems to name participants, but not on every "
            f"row, so all rows count as one person's. If it does, fill it in and set {remedy}."
        )
        return rows
    rows.notes.append(
        f"{rows.source}: the column {titles[0]!r} was taken for the participant. "
        f"If that is right, set {remedy}."
    )
    return replace(rows, columns={**rows.columns, "participant": people})


def _refuse_uncomputed(rows: Rows, name: str, column: Column, chosen: Bools) -> None:
    if UNCOMPUTED not in "".join(map(str, column.distinct)):
        return
    marked = [isinstance(cell, str) and cell.startswith(UNCOMPUTED) for cell in column.distinct]
    replace(rows, columns={}).refuse(
        column.spread(marked) & chosen,
        lambda at: (
            f"{name} is a formula that was never computed, in cell "
            f"{column.text(at).removeprefix(UNCOMPUTED)}. Open the workbook in a spreadsheet "
            "program, recalculate it, and save it."
        ),
    )
