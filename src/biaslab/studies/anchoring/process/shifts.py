"""How beliefs follow a formula's terms. Else a difference in belief passes for one in the pull."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from biaslab.arrays import Bools, Floats
from biaslab.inference.formulas import parse
from biaslab.studies.anchoring.beliefs import FEWEST_CONTROLS, STATED_RANGES
from biaslab.studies.anchoring.effect.changes import terms_of
from biaslab.studies.anchoring.process.beliefs import ANCHORED_ANSWERS
from biaslab.studies.anchoring.scales import floats
from biaslab.studies.anchoring.survey import COVARIATE

_NAMES_THE_ANCHOR = 0.9
"""A number that correlates with the anchor this well would explain the anchoring away."""


class Shifts(NamedTuple):
    columns: Floats
    """(answers, coefficients). Each item has its own, centred within each belief."""
    shared: list[str]
    """The terms that vary among people who must share a belief."""


class _Covariate(NamedTuple):
    columns: Floats
    """For all answers. NaN for a control whose value is blank, or no anchored answer's level."""
    is_trait: bool
    """A number that varies within conditions. Any other covariate has levels."""


def belief_shifts(rows: pd.DataFrame, formulas: Iterable[str], is_known: Bools) -> Shifts:
    """Levels differ in belief wherever conditions would, and traits wherever it is not `is_known`.

    Stated ranges are each person's own already.
    """
    found, shared = [np.empty((len(rows), 0))], []
    is_open = (rows["basis"] != STATED_RANGES).to_numpy()
    for name, parts in dict(_terms(rows, formulas)).items():
        columns = np.ones((len(rows), 1))
        for part in parts:
            columns = (columns[:, :, None] * part.columns[:, None]).reshape(len(rows), -1)
        table = pd.DataFrame(columns)
        centred = floats((table - table.groupby(rows["belief"]).transform("mean")).fillna(0))
        for _, item in rows[is_open].groupby("item"):
            own = centred * rows.index.isin(item.index)[:, None]
            if not (varies := np.abs(own).max(axis=0) > 1e-9).any():
                continue
            if _can_follow(item, columns, parts, bool(is_known[item["belief"]].any())):
                found.append(own[:, varies])
            else:
                shared.append(name)
    return Shifts(np.hstack(found), list(dict.fromkeys(shared)))


def _terms(rows: pd.DataFrame, formulas: Iterable[str]) -> Iterator[tuple[str, list[_Covariate]]]:
    """But for those that beliefs follow without a formula: the items, and the conditions."""
    for formula in formulas:
        for names in parse(formula):
            if "item" not in names and names != ("condition",):
                yield ":".join(sorted(names)), [_covariate(rows, name) for name in names]


def _covariate(rows: pd.DataFrame, name: str) -> _Covariate:
    is_anchored = rows["anchor"].notna().to_numpy()
    term, given = terms_of(f"`{name}`", rows[is_anchored])[0], rows.get(COVARIATE + name)
    text = (rows[name] if given is None else given).astype(str).str.strip()
    numbers = pd.to_numeric(text, errors="coerce").replace([np.inf, -np.inf], np.nan)
    if name in term.contrasts:
        # Two SDs of a number count as much as the gap between two levels.
        scaled = (numbers - numbers[is_anchored].mean()) * term.contrasts[name][0] / 2
        kinds = numbers[is_anchored].groupby(rows["condition"]).nunique()
        return _Covariate(floats(scaled)[:, None], bool(kinds.max() > 1))
    labels = numbers if given is not None and numbers[is_anchored].notna().all() else text
    levels = pd.DataFrame(term.columns).groupby(labels[is_anchored].to_numpy()).first()
    return _Covariate(floats(levels.reindex(labels.to_numpy())), False)


def _can_follow(
    item: pd.DataFrame, columns: Floats, parts: list[_Covariate], is_known: bool
) -> bool:
    """Whether a term's own beliefs can be told from the pull of the anchors."""
    anchored, controls = item.dropna(subset="anchor"), item[item["anchor"].isna()]
    told = pd.DataFrame(columns[controls.index], controls["belief"]).dropna()
    if len(told) >= FEWEST_CONTROLS and (told.groupby("belief").nunique() > 1).any(axis=None):
        return True
    if traits := [part.columns[anchored.index, 0] for part in parts if part.is_trait]:
        likeness = pd.DataFrame(np.column_stack([anchored["shown"], *traits])).corr().iloc[0, 1:]
        return not is_known and not (likeness.abs() > _NAMES_THE_ANCHOR).any()
    levels = np.hstack([part.columns[anchored.index] for part in parts])
    kinds = anchored["shown"].groupby(list(levels.T)).nunique()
    return bool((item["basis"] == ANCHORED_ANSWERS).all() and kinds.max() > 1)
