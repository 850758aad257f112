"""Blanks the codes that the user says stand for no answer."""

from collections.abc import Mapping
from dataclasses import replace

from biaslab.errors import InputError, suggest
from biaslab.tables.rows import Rows

# A list of codes leaves these alone: 99 may be both a code and a participant or a step.
_PLACING = {
    "participant",
    "condition",
    "episode",
    "step",
    "item",
    "deadline",
    "horizon",
    "count",
    "n",
}
# A blank has a meaning in these, so a real value that happens to be a code would change the result.
_TELLING = ("anchor", "reward", "state", "next_state")


def without_codes(rows: Rows, missing: Mapping[str, tuple[str, ...]] | tuple[str, ...]) -> Rows:
    if isinstance(missing, Mapping):
        codes = dict(missing)
        known = {*rows.columns, *rows.layout.names}
        if strangers := sorted(codes.keys() - known):
            raise InputError(
                f"{rows.source}: `missing` names {strangers[0]!r}, which is not one of our "
                f"columns. {suggest(strangers[0], sorted(known))}"
            )
    else:
        codes = dict.fromkeys(rows.columns.keys() - _PLACING, missing)
    columns = {
        name: column.without(codes[name]) if name in codes else column
        for name, column in rows.columns.items()
    }
    answer = rows.layout.answer
    if answer in columns and not isinstance(missing, Mapping):
        for name in filter(columns.__contains__, _TELLING):
            lost = columns[name].blanks() & ~rows.columns[name].blanks()
            rows.note_value(
                lost & ~columns[answer].blanks(),
                name,
                "is listed under `missing`, so it counts as a blank. If it is a real value, "
                f"give the codes by column, as in `missing: {{{answer}: [{missing[0]}]}}`.",
            )
    return replace(rows, columns=columns)
