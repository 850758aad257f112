"""How much anchoring there is in single answers: the slope and d."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints
from biaslab.studies.anchoring.effect.contrasts import (
    calm_values,
    contrasted,
    why_not,
    with_steady_controls,
)
from biaslab.studies.anchoring.effect.intervals import Between, clustered, codes
from biaslab.studies.anchoring.effect.shuffles import p_values
from biaslab.studies.anchoring.scales import floats

COLUMNS = [
    "condition",
    "item",
    "measure",
    "estimate",
    "low",
    "high",
    "p",
    "se",
    "people_se",
    "n",
    "tamed",
    "note",
]
ALPHA = 0.05
"""The summary reports an effect where the p values of both the slope and d are below this."""
MANY_CONDITIONS = 6
"""From this many on, conditions are a sample, such as of sites, and not compared pair by pair."""

Row = dict[str, object]


def effect_table(rows: pd.DataFrame, shuffles: int, rng: np.random.Generator) -> pd.DataFrame:
    """As `anchoring_effect.csv`. A blank condition or item pools them."""
    used, found = contrasted(rows), []
    for condition, part in by_condition(used):
        found += [{"condition": condition, **row} for row in _measures(part, shuffles, rng)]
    return completed(found, rows, used)


def by_condition(used: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Everything under a blank label, then each of several conditions that has its own contrast."""
    if len(used):
        yield "", used
    if used["condition"].nunique() > 1:
        for condition, part in used[used["against"] != "conditions"].groupby("condition"):
            yield str(condition), part


def completed(found: list[Row], rows: pd.DataFrame, used: pd.DataFrame) -> pd.DataFrame:
    """The table, with a blank row and the reason wherever there is no slope."""
    anchored = rows[rows["anchor"].notna()]
    lacking = [("", "", rows)] if used.empty else []
    lacking += [
        ("", str(k), part) for k, part in rows.groupby("item") if k not in set(used["item"])
    ]
    for condition in set(anchored["condition"]) - set(used["condition"]) if len(used) else ():
        lacking.append((condition, "", rows[rows["condition"] == condition]))
    blanks = [
        {"condition": condition, "item": item, "measure": "slope", "note": why_not(part)}
        for condition, item, part in lacking
    ]
    table = pd.DataFrame([*found, *blanks]).reindex(columns=COLUMNS)
    table = table.assign(n=table["n"].astype("Int64"), note=table["note"].fillna(""))
    return table.sort_values(["condition", "item"], kind="stable", ignore_index=True)


def samples(rows: pd.DataFrame) -> list[Ints]:
    """What stands for others of its kind, besides people: items, and many conditions."""
    has_sites = rows["condition"].nunique() >= MANY_CONDITIONS
    return [codes(rows[name]) for name in ("item", *["condition"] * has_sites)]


def centred(rows: pd.DataFrame, values: "pd.Series[float] | Floats") -> Floats:
    """Each value less the mean of its stratum."""
    series = pd.Series(floats(values))
    return floats(series - series.groupby(rows["stratum"].to_numpy()).transform("mean"))


def _measures(rows: pd.DataFrame, shuffles: int, rng: np.random.Generator) -> Iterator[Row]:
    items = dict(list(rows.groupby("item")))
    steady = with_steady_controls(rows)
    chances = dict(zip(("slope", "d"), p_values(steady, shuffles, rng), strict=True))
    calm = [_slope(part, calm_values(part))[0] for _, part in steady.groupby("item")]
    for measure, fits in (
        ("slope", [_slope(part, floats(part["value"])) for part in items.values()]),
        ("d", [_d(part.reset_index(drop=True)) for _, part in steady.groupby("item")]),
    ):
        mean = float(np.mean([value for value, _ in fits]))
        # An item's answers share its distance from the mean, which the pooled interval needs.
        shares = [(own + (value - mean) / len(own)) / len(fits) for value, own in fits]
        results = [
            *zip(items, items.values(), *zip(*fits, strict=True), strict=True),
            ("", pd.concat(items.values()), mean, np.concatenate(shares)),
        ]
        for (item, part, value, influence), p, robust in zip(
            results, chances[measure], [*calm, np.mean(calm)], strict=True
        ):
            yield {
                "item": item,
                "measure": measure,
                **_interval(part, value, influence),
                "p": p,
                "n": len(part.drop_duplicates("row")),
                "tamed": robust if measure == "slope" else np.nan,
                "note": "against " + " and ".join(sorted(set(part["against"]))),
            }


def _interval(rows: pd.DataFrame, value: float, influence: Floats) -> dict[str, float]:
    groupings = [Between.of(influence, groups) for groups in samples(rows)]
    fitted = rows["stratum"].nunique() + rows["item"].nunique()
    people = codes(rows["person"])
    within = (
        influence - pd.Series(influence).groupby(groupings[0].groups).transform("mean").to_numpy()
    )
    alone = clustered(value, within, people, [], fitted)
    return clustered(value, influence, people, groupings, fitted).columns() | {
        "people_se": alone.se
    }


def _slope(item: pd.DataFrame, values: Floats) -> tuple[float, Floats]:
    x, y = centred(item, item["x"]), centred(item, values)
    slope = float(x @ y / (x @ x))
    return slope, x * (y - slope * x) / (x @ x)


def _d(item: pd.DataFrame) -> tuple[float, Floats]:
    """On ranks, over the root mean of the two groups' variances, as Klein et al. (2014) had it."""
    is_high, ranks = centred(item, item["x"]) > 0, item["value"].rank() / len(item)
    groups = ranks.groupby(is_high)
    gap, variance = ranks[is_high].mean() - ranks[~is_high].mean(), groups.var().mean(skipna=False)
    if not variance > 0:
        return np.nan, np.full(len(item), np.nan)
    if ranks[is_high].min() > ranks[~is_high].max() or ranks[is_high].max() < ranks[~is_high].min():
        # With no overlap d is at its ceiling, and the ranks say nothing of its error.
        return gap / np.sqrt(variance), np.full(len(item), np.nan)
    # The gap follows the share of the other group that lies below each answer.
    sizes = groups.transform("size")
    above = (ranks * len(item) - groups.rank()) / (len(item) - sizes)
    influence = (
        np.where(is_high, 1, -1) * (above - above.groupby(is_high).transform("mean")) / sizes
    )
    return gap / np.sqrt(variance), floats(influence) * (variance + gap**2 / 4) / variance**1.5
