"""Turns a row per person into a row per answer."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from biaslab.arrays import Bools, Ints
from biaslab.errors import InputError, suggest
from biaslab.settings.files import OtherColumn, TableFile, Wide
from biaslab.tables.cells import Column, is_missing
from biaslab.tables.layout import Layout, MissingColumnError
from biaslab.tables.oddities import note_copies
from biaslab.tables.rows import Rows

# Before the title of a column that `wide` names, which may well be `low` or `n`.
_NAMED = "wide: "


def title_of(name: str) -> str:
    return name.removeprefix(_NAMED)


def as_saved(file: TableFile, layout: Layout) -> tuple[TableFile, list[Layout]]:
    """The settings and the layout with which to read the file as it stands."""
    if layout.answer is None or not file.wide:
        raise InputError(f"{file.name}: a table of {layout.name} cannot be wide. Remove `wide`.")
    ours = [name for name in layout.names if name != layout.answer]
    titles, stated = list(file.wide), set[str]()
    for title, holds in file.wide.items():
        if strangers := sorted(holds.keys() - ours):
            raise InputError(
                f"{file.name}: `wide` gives {title!r} a {strangers[0]!r}, which is not a column "
                f"of {layout.name}. {suggest(strangers[0], ours)}"
            )
        titles += [value.column for value in holds.values() if isinstance(value, OtherColumn)]
        stated |= holds.keys()
    if twice := sorted({layout.answer, *stated}.intersection(file.columns)):
        raise InputError(f"{file.name}: both `wide` and `columns` give {twice[0]!r}. Keep one.")
    named = {_NAMED + title: title for title in titles}
    saved = replace(
        layout,
        required=tuple(named),
        optional=tuple(name for name in ours if name not in {*stated, *layout.further}),
        further=tuple(name for name in layout.further if name not in stated),
        needed=tuple(name for name in layout.needed if name not in {layout.answer, *stated}),
    )
    missing = file.missing
    if isinstance(missing, dict) and layout.answer in missing:
        codes = {_NAMED + title: missing[layout.answer] for title in file.wide}
        missing = {name: one for name, one in missing.items() if name != layout.answer} | codes
    return file.model_copy(update={"columns": file.columns | named, "missing": missing}), [saved]


def lengthened(rows: Rows, questions: Wide, layout: Layout) -> Rows:
    """Person by person, in the order of the questions. Other columns describe the person."""
    count, answer = len(rows), str(layout.answer)
    note_copies(rows)
    personal = {name: one for name, one in rows.columns.items() if not name.startswith(_NAMED)}
    if "participant" not in personal and "item" not in personal:
        who = np.array([rows.line(at) for at in range(count)], dtype=object)
        personal["participant"] = Column.of(who)
    by_title = "item" in layout.names and "item" not in personal
    stated = [
        {answer: OtherColumn(column=title), **({"item": title} if by_title else {}), **holds}
        for title, holds in questions.items()
    ]
    person, question = np.divmod(np.arange(count * len(stated)), len(stated))
    long = replace(rows, layout=layout, columns=personal, was_wide=True).take(person)
    columns = dict(long.columns)
    for name in dict.fromkeys(name for holds in stated for name in holds):
        parts = [_column(rows, holds.get(name)) for holds in stated]
        columns[name] = Column.joined(parts).take(question * count + person)
    for name in layout.required:
        if name not in columns:
            raise MissingColumnError(
                f"{rows.source}: nothing gives the {name}. State it for each column under `wide`, "
                f"as in `{next(iter(questions))}: {{{name}: ...}}`, or map it under `columns`.",
                name,
            )
    long = replace(long, columns=columns)
    return long.take(_asked(columns, answer, person)) if "item" in columns else long


def _column(rows: Rows, value: object) -> Column:
    if isinstance(value, OtherColumn):
        return rows.columns[_NAMED + value.column]
    return Column.filled(value, len(rows))


def _asked(columns: Mapping[str, Column], answer: str, person: Ints) -> Bools:
    """A person sees one version of an item. If all are blank, that is one answer missing."""
    blank = columns[answer].spread([is_missing(cell) for cell in columns[answer].distinct])
    versions = pd.Series(blank).groupby([person, columns["item"].codes])
    return np.asarray(~blank | (versions.transform("all") & (versions.cumcount() == 0)))
