"""Each item's answers in bins, beside the share that each model predicts for the bin."""

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.models.anchoring.built_in import PAPER
from biaslab.models.anchoring.fixed_iterations import FixedIterations
from biaslab.models.anchoring.numerics.design import Design
from biaslab.studies.anchoring.answers.hierarchy import Fit
from biaslab.studies.anchoring.answers.likelihood import lapse_share_below, shares_below
from biaslab.studies.anchoring.answers.study import Condition, design_of, in_belief_sds
from biaslab.studies.anchoring.experiment import Experiment
from biaslab.studies.anchoring.scales import floats, to_item, to_model

BINS = 36
_MOST_ANCHORS = 4
_STAND_INS = 480


def distribution_table(
    experiment: Experiment,
    conditions: list[Condition],
    iterations: Ints,
    proposal_sd: float,
    models: list[str],
) -> pd.DataFrame:
    """As `answer_distributions.csv`. A table of groups has no `conditions` to go by, and gets the
    chain after each cell's fitted `iterations`."""
    cells = _grouped(experiment, experiment.cells.assign(iterations=iterations))
    edges = _edges(experiment, cells)
    groups = _groups(experiment, cells)
    bounds = floats(edges.loc[groups["item"]])
    shares = {name: np.full((len(groups), BINS), np.nan) for name in ("observed", *models)}
    if conditions:
        shares["observed"] = _observed(experiment, cells, bounds)
    stand_ins = _stand_ins(cells)
    for label, anchors in stand_ins.groupby("condition"):
        fits = next((c.results for c in conditions if c.label == label), {})
        at = anchors.iloc[np.arange(len(anchors)).repeat(BINS + 1)]
        points = in_belief_sds(bounds[anchors["group"]].ravel(), at, experiment.beliefs)
        design = design_of(experiment, at, experiment.beliefs, proposal_sd)
        below = {
            model: _below(result.model, result.fit, design, points)
            for model, result in fits.items()
        }
        below = below or {PAPER.name: _below_after(floats(at["iterations"]), design, points)}
        for model, cumulative in below.items():
            binned = pd.DataFrame(np.diff(cumulative.reshape(-1, BINS + 1)))
            mixed = binned.mul(floats(anchors["share"]), axis=0).groupby(floats(anchors["group"]))
            shares[model][np.unique(anchors["group"])] = mixed.sum()
    ends = to_item(bounds, experiment.model.scale)
    table = groups.iloc[np.arange(len(groups)).repeat(BINS)].reset_index(drop=True)
    table = table.assign(bin_low=ends[:, :-1].ravel(), bin_high=ends[:, 1:].ravel())
    return table.assign(**{name: share.ravel().round(8) + 0.0 for name, share in shares.items()})


def _grouped(experiment: Experiment, cells: pd.DataFrame) -> pd.DataFrame:
    """A `group` for each cell: its own, or its side of the belief if the anchors are many."""
    distance = floats(experiment.chains["distance"])[cells["chain"]]
    many = cells.groupby(["item", "condition"])["anchor"].transform("size") > _MOST_ANCHORS
    key = np.where(many, distance > 0, distance)
    return cells.assign(group=cells.groupby(["item", "condition", key]).ngroup())


def _groups(experiment: Experiment, cells: pd.DataFrame) -> pd.DataFrame:
    by_group, scale = cells.groupby("group"), experiment.model.scale
    groups = by_group[["item", "condition"]].first()
    if experiment.is_grouped:
        size = cells["n"].fillna(1)
        centres = (size * cells["value"]).groupby(cells["group"]).sum()
        centres = centres / size.groupby(cells["group"]).sum()
    else:
        values, group = _answers(experiment, cells)
        centres = pd.Series(values).groupby(group).agg(experiment.model.summary)
    return groups.assign(
        anchor_low=by_group["anchor"].min(),
        anchor_high=by_group["anchor"].max(),
        n=by_group["n"].sum(min_count=1).astype("Int64"),
        belief=to_item(experiment.beliefs["centre"].loc[groups["item"]], scale),
        observed_centre=to_item(centres, scale),
    )


def _answers(experiment: Experiment, cells: pd.DataFrame) -> tuple[Floats, Ints]:
    rows = experiment.rows[experiment.rows["cell"] >= 0]
    return floats(rows["value"]), cells["group"].to_numpy()[rows["cell"]]


def _edges(experiment: Experiment, cells: pd.DataFrame) -> pd.DataFrame:
    """Even bins for each item, over its anchors, its belief and all but its wildest answers."""
    beliefs, anchored = experiment.beliefs, experiment.rows[experiment.rows["cell"] >= 0]
    anchors = pd.Series(to_model(cells["anchor"], experiment.model.scale), index=cells["item"])
    low = np.minimum(anchors.groupby(level=0).min(), beliefs["centre"] - 2.5 * beliefs["spread"])
    high = np.maximum(anchors.groupby(level=0).max(), beliefs["centre"] + 2.5 * beliefs["spread"])
    first, last = floats(low), floats(high)
    values, reach = anchored.groupby("item")["value"], last - first
    tail, most = (0.0, np.inf) if experiment.is_grouped else (0.01, reach / 2)
    first = np.clip(floats(values.quantile(tail)), first - most, first)
    last = np.clip(floats(values.quantile(1 - tail)), last, last + most)
    # The outermost anchor or answer falls in the middle of the second bin.
    margin = 1.5 * (last - first) / (BINS - 3)
    edges = np.linspace(first - margin, last + margin, BINS + 1, axis=1)
    return pd.DataFrame(edges, index=beliefs.index)


def _observed(experiment: Experiment, cells: pd.DataFrame, bounds: Floats) -> Floats:
    values, group = _answers(experiment, cells)
    first, last = bounds[group, 0], bounds[group, -1]
    bins = np.floor(np.round(BINS * (values - first) / (last - first), 9))
    inside = (bins >= 0) & (bins < BINS)
    counts = np.zeros((len(bounds), BINS))
    np.add.at(counts, (group[inside], bins[inside].astype(np.int64)), 1)
    return counts / np.bincount(group)[:, None]


def _stand_ins(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells whose predictions are mixed, with their `share`: quantiles, if they are many."""
    most = max(12, _STAND_INS // cells["group"].nunique())
    parts = []
    for _, members in cells.groupby("group"):
        share = floats(members["n"].fillna(1) / members["n"].fillna(1).sum())
        if len(members) > most:
            picks = np.searchsorted(np.cumsum(share), (np.arange(most) + 0.5) / most)
            parts.append(members.iloc[picks].assign(share=1 / most))
        else:
            parts.append(members.assign(share=share))
    return pd.concat(parts)


def _below(model: AnchoringModel, fit: Fit, design: Design, points: Floats) -> Floats:
    """The distribution function of a new person's answer, averaged over the posterior."""
    axes, chances = fit.grid.axes, fit.predictive()
    likely = chances.sum(axis=(1, 2)) > 1e-3
    chances = chances[likely] / chances[likely].sum()
    attentive = np.einsum("slk,l->sk", chances, 1 - axes["lapse"].values)
    below = shares_below(model, axes["median"].values, design, points, axes["noise"].values[likely])
    lapsed = (1 - attentive.sum()) * lapse_share_below(points)
    return np.asarray(np.einsum("snk,sk->n", below, attentive) + lapsed)


def _below_after(iterations: Floats, design: Design, points: Floats) -> Floats:
    counts, own = np.unique(iterations, return_inverse=True)
    below = shares_below(FixedIterations(), counts, design, points, np.array([1e-9]))
    return floats(below[0, np.arange(len(points)), own])
