"""An experiment, checked and put on the model's scale: answers, beliefs, cells and chains."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints
from biaslab.errors import InputError, place
from biaslab.models.anchoring.numerics.cells import Statistic
from biaslab.studies.anchoring import beliefs as belief_sources
from biaslab.studies.anchoring.outliers import far_from_cell, leave_out, out_of_bounds
from biaslab.studies.anchoring.scales import floats, require_positive, to_item, to_model
from biaslab.studies.anchoring.settings import AnchoringSetup, Outliers

CELL = ["condition", "item", "anchor"]


@dataclass(frozen=True)
class Experiment:
    model: AnchoringSetup
    rows: pd.DataFrame
    """The kept rows, sorted, with `value` on the model's scale and `cell` (−1 for a control)."""
    beliefs: pd.DataFrame
    """By item: `centre`, `spread`, `low`, `high`, `basis`, and `unit`: one SD in cost units."""
    belief_table: pd.DataFrame | None
    excluded: pd.DataFrame
    is_grouped: bool
    filtered: int = 0
    """Rows that the file's `where` passed over."""

    @property
    def statistic(self) -> Statistic:
        in_logs = self.is_grouped and self.model.scale == "log" and self.model.summary == "mean"
        return "log_mean" if in_logs else self.model.summary

    @property
    def resamples_beliefs(self) -> bool:
        return self.belief_table is None and not self.is_grouped

    @cached_property
    def chains(self) -> pd.DataFrame:
        """A row per item and anchor, with the item's belief and the anchor's signed `distance`."""
        pairs = self.cells[["chain", "item", "anchor"]].drop_duplicates("chain")
        chains = pairs.set_index("chain").sort_index().join(self.beliefs, on="item")
        gap = to_model(chains["anchor"], self.model.scale) - chains["centre"]
        # Rounding lets mirrored anchors, and feet and metres, give the very same chain.
        return chains.assign(distance=(gap / chains["spread"]).round(10))

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row per condition, item and anchor: `n`, `value`, its `se`, and `z`, in belief SDs."""
        anchored = self.rows[self.rows["cell"] >= 0]
        groups = anchored.groupby("cell")
        cells = groups[CELL].first()
        if self.is_grouped:
            cells = cells.join(_pooled_groups(anchored, self.model))
        else:
            medians = to_model(groups["estimate"].median(), self.model.scale)
            value = medians if self.model.summary == "median" else floats(groups["value"].mean())
            cells = cells.assign(n=groups.size(), value=value, se=np.nan)
        belief = self.beliefs.loc[cells["item"]]
        return cells.assign(
            chain=cells.groupby(["item", "anchor"]).ngroup(),
            z=(floats(cells["value"]) - floats(belief["centre"])) / floats(belief["spread"]),
        )

    @cached_property
    def conditions(self) -> dict[str, Ints]:
        """The cells of each condition."""
        labels = self.cells["condition"]
        return {label: np.flatnonzero(labels == label) for label in labels.unique()}

    def in_item_units(self, z: Floats, chains: Ints) -> Floats:
        belief = self.chains.iloc[chains]
        values = to_item(floats(belief["centre"]) + floats(belief["spread"]) * z, self.model.scale)
        return np.where(z == floats(belief["distance"]), floats(belief["anchor"]), values)

    def in_belief_sds(self, values: Floats, chains: Ints) -> Floats:
        belief = self.chains.iloc[chains]
        gap = to_model(values, self.model.scale) - floats(belief["centre"])
        return gap / floats(belief["spread"])

    def with_spread_times(self, factor: float) -> "Experiment":
        spread = self.beliefs["spread"] * factor
        return replace(self, beliefs=_with_unit(self.beliefs.assign(spread=spread), self.model))

    def on_other_scale(self) -> "Experiment":
        """The same rows. Steps and costs keep their size in belief SDs, so the fits compare."""
        scale = "log" if self.model.scale == "linear" else "linear"
        model = self.model.model_copy(update={"scale": scale})
        other = _assemble(self.rows, self.excluded, self.belief_table, model, self.is_grouped)
        return replace(other, beliefs=other.beliefs.assign(unit=self.beliefs["unit"]))


def build_experiment(
    kept: pd.DataFrame,
    excluded: pd.DataFrame,
    beliefs: pd.DataFrame | None,
    model: AnchoringSetup,
    filtered: int = 0,
) -> Experiment:
    """From the checked estimates, the rows that their reader left out, and any beliefs table."""
    source = kept["source"].iloc[0]
    if kept["anchor"].isna().all():
        raise InputError(f"{source}: no row has an anchor. Fill in the `anchor` column.")
    is_grouped = _is_grouped(kept)
    if is_grouped and model.outliers != Outliers():
        raise InputError(f"{source}: its rows are groups, not single answers. Remove `outliers`.")
    rows = kept.reindex(columns=list(dict.fromkeys([*kept.columns, "n", "sd", "se"])))
    rows, outside = leave_out(rows, out_of_bounds(rows, model.outliers))
    rows, unused = _without_unused_controls(rows, has_table=beliefs is not None)
    gone = [excluded, outside, unused]
    if model.outliers.max_z is not None:
        _check_logarithms(rows, model, is_grouped)
        rows, wild = leave_out(rows, far_from_cell(rows, model.outliers.max_z, model.scale))
        gone.append(wild)
    if rows["anchor"].isna().all():
        raise InputError(f"{source}: `outliers` leaves no anchored answer. Loosen its rules.")
    all_gone = pd.concat([part for part in gone if len(part)] or [outside])
    experiment = _assemble(rows, all_gone.sort_values("line"), beliefs, model, is_grouped)
    return replace(experiment, filtered=filtered)


def _is_grouped(rows: pd.DataFrame) -> bool:
    """Rows are groups if they say so, or if each cell has one row and nobody is named."""
    if "n" in rows and rows["n"].notna().any():
        return bool((rows["n"] != 1).any())
    if "participant" in rows:
        return False
    has_errors = any(name in rows and rows[name].notna().any() for name in ("sd", "se"))
    return has_errors or not rows.duplicated(CELL).any()


def _without_unused_controls(
    rows: pd.DataFrame, has_table: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    is_control = rows["anchor"].isna().to_numpy()
    is_asked = rows["item"].isin(rows["item"][~is_control].unique()).to_numpy()
    faults = {
        "no anchor, and beliefs come from a table": is_control & has_table,
        "no anchored answer to this item": ~is_asked,
    }
    return leave_out(rows, faults)


def _check_logarithms(rows: pd.DataFrame, model: AnchoringSetup, is_grouped: bool) -> None:
    if model.scale == "log":
        drop = "Leave such answers out with `outliers: {keep_above: 0}`"
        require_positive(rows, "anchor")
        require_positive(rows, "estimate", "Correct it" if is_grouped else drop)


def _assemble(
    rows: pd.DataFrame,
    excluded: pd.DataFrame,
    table: pd.DataFrame | None,
    model: AnchoringSetup,
    is_grouped: bool,
) -> Experiment:
    _check_logarithms(rows, model, is_grouped)
    # A fixed order makes every result, resamples included, independent of the file's order.
    order = [name for name in (*CELL, "estimate", "participant") if name in rows]
    rows = rows.sort_values(order, ignore_index=True)
    rows["value"] = to_model(rows["estimate"], model.scale)
    rows["cell"] = rows.groupby(CELL).ngroup().fillna(-1).astype(np.int64)
    controls, anchored = rows[rows["cell"] < 0], rows[rows["cell"] >= 0]
    if table is not None:
        beliefs = belief_sources.from_table(table, anchored, model)
    elif is_grouped:
        beliefs = belief_sources.from_control_groups(controls, anchored, model)
    else:
        beliefs = belief_sources.from_control_answers(controls, anchored, model.scale)
    beliefs = _with_unit(beliefs.sort_index(), model)
    return Experiment(model, rows, beliefs, table, excluded.reset_index(drop=True), is_grouped)


def _with_unit(beliefs: pd.DataFrame, model: AnchoringSetup) -> pd.DataFrame:
    return beliefs.assign(unit=beliefs["spread"] if model.units == "item" else 1.0)


def _pooled_groups(rows: pd.DataFrame, model: AnchoringSetup) -> pd.DataFrame:
    """Each cell's `n`, `value` and `se`, from one or several rows of group statistics."""
    repeats = np.flatnonzero(rows.duplicated("cell"))
    if len(repeats) and model.summary == "median":
        raise InputError(
            f"{place(rows, int(repeats[0]))}: a second median for the same condition, item and "
            "anchor, and medians cannot be pooled. Keep one row, or give each its own `condition`."
        )
    cell = rows["cell"]
    size = rows["n"].where(rows["n"].notna().groupby(cell).transform("all"), 1.0)
    share = size / size.groupby(cell).transform("sum")
    # In a normal sample the median varies √(π/2) times as much as the mean.
    from_sd = np.sqrt(np.pi / 2) if model.summary == "median" else 1.0
    errors = rows["se"].fillna(from_sd * rows["sd"] / np.sqrt(rows["n"]))
    estimate = (share * rows["estimate"]).groupby(cell).sum()
    se = np.sqrt(((share * errors) ** 2).groupby(cell).agg(pd.Series.sum, skipna=False))
    return pd.DataFrame(
        {
            "n": rows["n"].groupby(cell).agg(pd.Series.sum, skipna=False),
            "value": to_model(estimate, model.scale),
            "se": se / estimate if model.scale == "log" else se,
        }
    )
