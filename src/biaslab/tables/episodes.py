"""Puts participants and their episodes in order."""

import re

import numpy as np
import pandas as pd

from biaslab.arrays import Ints
from biaslab.tables.rows import Labels

_LAST_NUMBER = re.compile(r"(?<!\d)(\d{1,15})(\D*)$")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def episode_indices(participants: Labels, conditions: Labels, episodes: Labels) -> Ints:
    """Number each row's episode, participant by participant, in the order of play.

    Labels that differ only in their last number go by that number; all else goes by the file.
    """
    if all((labels == labels[0]).all() for labels in (participants, conditions, episodes)):
        return np.zeros(len(episodes), dtype=np.int64)
    rows = pd.DataFrame(
        {"participant": natural_ranks(participants), "condition": pd.factorize(conditions)[0]}
    )
    rows["episode"], labels = pd.factorize(episodes)
    row_episode = rows.groupby(list(rows.columns), sort=False).ngroup().to_numpy()
    found = rows.drop_duplicates(ignore_index=True).copy()

    stems, numbers = zip(*map(_stem_and_number, labels), strict=True)
    codes = found["episode"].to_numpy()
    found["stem"] = pd.factorize(np.array(stems, dtype=object))[0][codes]
    # Where the numbering starts again in each condition, the conditions were played as blocks.
    restarts = found.duplicated(["participant", "episode"]).groupby(found["participant"])
    found["block"] = found["condition"].where(restarts.transform("any"), -1)
    series = found.groupby(["participant", "block", "stem"], sort=False).ngroup()

    order = np.lexsort((np.array(numbers)[codes], series, found["participant"]))
    return np.argsort(order).astype(np.int64)[row_episode]


def _stem_and_number(label: str) -> tuple[str, float]:
    if _NUMBER.fullmatch(label):
        return "", float(label)
    if match := _LAST_NUMBER.search(label):
        return f"{label[: match.start()]}#{match[2]}", float(match[1])
    return label, 0.0


def natural_ranks(labels: Labels) -> Ints:
    """Ranks in which p2 comes before p10, so that the order of the rows does not matter."""
    codes, distinct = pd.factorize(labels)
    keys = [(re.sub(r"\d+", lambda run: run[0].zfill(20), label), label) for label in distinct]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return np.argsort(order).astype(np.int64)[codes]
