"""From `people`, the choices' own columns and `effects` to each parameter's terms."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pandas as pd

from biaslab.arrays import Ints
from biaslab.errors import InputError, listed, suggest
from biaslab.inference.formulas import coded_terms, doubts_about, parse
from biaslab.inference.terms import Term, covariates
from biaslab.models.engine import first_alike
from biaslab.settings.files import TableFile
from biaslab.tables.people import read_people
from biaslab.tasks.common.observed import Trials

_MOST_UNITS_A_PERSON = 50


class Units(NamedTuple):
    """A unit is one person's rows that share every covariate."""

    of_row: Ints
    person: Ints
    terms: dict[str, list[Term]]
    """By parameter."""


def units_of(effects: Mapping[str, str], people: TableFile | None, trials: Trials) -> Units:
    table, terms = _by_row(effects, people, trials), {}
    codes = [pd.factorize(table[name])[0] for name in table]
    first, unit = first_alike(trials.person, *codes)
    person = trials.person[first]
    if (most := np.bincount(person).max()) > _MOST_UNITS_A_PERSON:
        raise InputError(
            f"effects: {listed(table)} take {most:,} different values within one person, and the "
            f"most is {_MOST_UNITS_A_PERSON}. Round them, or let a model read them as `columns`."
        )
    for parameter, formula in effects.items():
        with _under(parameter):
            terms[parameter] = coded_terms(
                formula, table.iloc[first], np.array(trials.people)[person]
            )
    return Units(unit, person, terms)


def covariate_notes(
    effects: Mapping[str, str], people: TableFile | None, trials: Trials
) -> list[str]:
    doubts = doubts_about(_by_row(effects, people, trials), trials.person)
    names = covariates(" + ".join(effects.values()))
    read = read_people(people, names).attrs["notes"] if people and names else []
    return [*read, *doubts]


@contextmanager
def _under(parameter: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"effects.{parameter}: {error}") from None


def _by_row(effects: Mapping[str, str], people: TableFile | None, trials: Trials) -> pd.DataFrame:
    for parameter, formula in effects.items():
        with _under(parameter):
            parse(formula)
    choices, names = trials.table, covariates(" + ".join(effects.values()))
    table = pd.DataFrame({name: choices[name] for name in names if name in choices}, choices.index)
    listing = (
        read_people(people, names).set_index("participant") if people and names else pd.DataFrame()
    )
    for name in names:
        key = next(f"effects.{k}" for k, formula in effects.items() if name in covariates(formula))
        if name in listing and people:
            if absent := [one for one in trials.people if one not in listing.index]:
                raise InputError(
                    f"{key}: {name!r} is missing for {listed(absent)}, as {people.name} has no row "
                    "for them. Add them, or leave them out with `where`."
                )
            stated = choices["participant"].map(listing[name])
            if name in table and table[name].nunique() > 1 and (table[name] != stated).any():
                raise InputError(
                    f"{key}: {name!r} differs between {people.name} and the choices. Keep one."
                )
            table[name] = stated
        elif name not in table:
            files = " or ".join([choices["source"].iloc[0], *([people.name] if people else [])])
            others = (
                [c for c in read_people(people) if c not in ("source", "line")] if people else []
            )
            hint = suggest(name, others) if others else "Add it there, or in a table `people`."
            raise InputError(f"{key}: {name!r} is no column of {files}. {hint}")
    # Conditions are labels, also where they are numbered.
    return table.astype({"condition": "category"}) if "condition" in table else table
