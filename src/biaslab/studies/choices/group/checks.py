"""Whether a model misses a pattern of behaviour by more than chance, and by enough to matter."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv

MARGIN = 0.1
"""The gap between two shares that is too small to matter."""
FALSE_ALARMS = 0.05
"""At most this often does chance fail a model that is within the margin everywhere."""

COLUMNS = (
    *("model", "measure", "passed", "condition", "step", "occasions", "observed", "simulated"),
    *("gap", "allowed", "label", "by"),
)


def comparable(observed: pd.DataFrame, played: pd.DataFrame) -> pd.DataFrame:
    """One measure's real and simulated share at each level, and under a blank one at all of them.

    `observed` has `occasions` and `observed` by `step`, and `played` has `hits` and `occasions` by
    `person` and `step`. `effective` is the number of independent occasions that the gap is worth:
    fewer where one simulated player's occasions go together, or where few were simulated.
    """
    level = observed.index.get_indexer(pd.Index(played["step"]))
    person, hits, chances = (
        played[name].to_numpy()[level >= 0] for name in ("person", "hits", "occasions")
    )
    level, real = level[level >= 0], observed["occasions"].to_numpy(float)
    count = np.bincount(level, chances, len(observed))
    if not (met := count > 0).any():
        return pd.DataFrame()
    share = np.bincount(level, hits, len(observed)) / np.maximum(count, 1)
    surprise, binomial = hits - chances * share[level], count * share * (1 - share)
    spread = np.bincount(level, surprise**2, len(observed))

    def with_total(values: np.ndarray, total: float | None = None) -> np.ndarray:
        return np.append(values[met], values[met].sum() if total is None else total)

    clustering = with_total(spread, (np.bincount(person, surprise) ** 2).sum()) / np.maximum(
        with_total(binomial), 1e-9
    )
    occasions = with_total(real)
    return pd.DataFrame(
        {
            "step": with_total(observed.index.to_numpy(float), np.nan),
            "occasions": occasions.astype(int),
            "observed": with_total(real * observed["observed"].to_numpy()) / occasions,
            "simulated": with_total(real * share) / occasions,
            "effective": 1 / (1 / occasions + 1 / with_total(count)) / np.maximum(clustering, 1),
        }
    )


def judged(points: pd.DataFrame) -> pd.DataFrame:
    """A row per measure of one model, at the point that comes nearest to failing or fails most.

    A point fails if the simulated share lies more than the margin outside the exact binomial
    interval of the real one. The false alarms are split among all of the model's points.
    """
    points = points.reset_index(drop=True)
    gap, count = points["simulated"] - points["observed"], points["effective"]
    towards = points["observed"].where(gap < 0, 1 - points["observed"])
    hits = (towards * count).clip(lower=1e-9)
    edge = betaincinv(hits, count - hits + 1, FALSE_ALARMS / 2 / len(points))
    allowed = MARGIN + (towards - edge).clip(lower=0)
    points = points.assign(gap=gap, allowed=allowed, passed=gap.abs() <= allowed)
    worst = (gap.abs() / allowed).groupby(points["measure"], sort=False).idxmax()
    return points.loc[worst, list(COLUMNS)]
