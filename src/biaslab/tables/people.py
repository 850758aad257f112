"""Checks a table with a row per participant."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from biaslab.tables.covariates import numbers_or_labels
from biaslab.tables.layout import Layout
from biaslab.tables.reader import Table, read_rows

PEOPLE = Layout(
    name="people", required=("participant",), labels=("participant",), keeps_other_columns=True
)


def read_people(table: Table, covariates: Collection[str] | None = None) -> pd.DataFrame:
    """`participant`, and those of the covariates that the table has; by default, every column."""
    layout = PEOPLE
    if covariates is not None:
        layout = replace(PEOPLE, keeps_other_columns=False).extended(covariates, covariates)
    rows = read_rows(table, layout)
    participants = rows.labels("participant")
    rows.refuse(
        pd.Series(participants).duplicated().to_numpy(),
        lambda at: (
            f"this participant is also on "
            f"{rows.line(int((participants == participants[at]).argmax()))}. Keep one row for each."
        ),
    )
    names = [
        name for name in covariates or rows.columns if name in {*rows.columns} - {"participant"}
    ]
    if covariates is None:
        names = [name for name in names if name not in {"source", "line"}]
    return rows.frame(
        {"participant": participants} | {name: numbers_or_labels(rows, name) for name in names}
    )
