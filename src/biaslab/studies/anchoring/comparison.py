"""The five models, compared by their loss on items left out of the fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from biaslab.arrays import Bools, Floats
from biaslab.studies.anchoring.answers.settings import PARAMETERS
from biaslab.studies.anchoring.experiment import Experiment
from biaslab.studies.anchoring.policy import Policy
from biaslab.studies.anchoring.rivals import CHAIN_MODELS, Candidates, rival_candidates
from biaslab.studies.anchoring.scales import floats
from biaslab.studies.anchoring.search import best_costs, ties

NEGLIGIBLE_LOSS = 1e-6


@dataclass(frozen=True)
class Folds:
    """A model at one proposal SD. Fold 0 fits every item; fold k leaves item k − 1 out."""

    parameters: Floats
    """(condition, fold, [value, tie_low, tie_high])."""
    squares: Floats
    """(fold, cell): the squared miss in belief SDs, of the cells left out too."""


@dataclass(frozen=True)
class Comparison:
    models: pd.DataFrame
    parameters: pd.DataFrame
    items: pd.DataFrame


def compare_models(
    experiment: Experiment, traces: pd.DataFrame, policies: list[Policy]
) -> Comparison:
    """As `comparison.csv`, `parameters.csv` and `item_losses.csv`."""
    return compare_candidates(experiment, policies, rival_candidates(experiment, traces))


def compare_candidates(
    experiment: Experiment, policies: list[Policy], rivals: dict[str, list[Candidates]]
) -> Comparison:
    """The same, from predictions that several data sets of one design can share."""
    item, items = pd.factorize(experiment.cells["item"], sort=True)
    training = np.arange(-1, len(items))[:, None] != item
    fitted = {"resource_rational": [_cost_folds(experiment, p, training) for p in policies]}
    for name, sets in rivals.items():
        fitted[name] = [_grid_folds(experiment, candidates, training) for candidates in sets]
    # A condition with a single item has nothing left to predict that item from.
    is_tested = experiment.cells.groupby("condition")["item"].transform("nunique").to_numpy() > 1
    losses, parameters = [], []
    for name, by_proposal in fitted.items():
        squares = np.stack([folds.squares for folds in by_proposal])
        chosen = ties((squares * training).sum(axis=2), axis=0).argmax(axis=0)
        held_out = squares[chosen[item + 1], item + 1, np.arange(len(item))]
        cells = pd.DataFrame(
            {"loss": squares[chosen[0], 0], "held_out_loss": np.where(is_tested, held_out, np.nan)}
        )
        losses.append(cells.groupby(item).sum(min_count=1).assign(model=name, item=items))
        parameters += _parameter_rows(experiment, name, by_proposal[chosen[0]], int(chosen[0]))
    by_item = pd.concat(losses, ignore_index=True)[["model", "item", "loss", "held_out_loss"]]
    columns = ["model", "condition", "parameter", "value", "tie_low", "tie_high"]
    table = pd.DataFrame(parameters, columns=columns)
    return Comparison(_ranking(by_item, table), table, by_item)


def _cost_folds(experiment: Experiment, policy: Policy, training: Bools) -> Folds:
    observed, conditions = floats(experiment.cells["z"]), list(experiment.conditions.values())
    best = best_costs([policy], np.where(training, observed, np.nan), conditions)
    predicted = np.empty(training.shape)
    for cells, costs in zip(conditions, best.inside[0], strict=True):
        own = policy.of(cells)
        predicted[:, cells] = [own.predict(cost) for cost in costs]
    parameters = np.stack([best.cost_ratio[0], best.low[0], best.high[0]], axis=-1)
    return Folds(parameters, (predicted - observed) ** 2)


def _grid_folds(experiment: Experiment, candidates: Candidates, training: Bools) -> Folds:
    observed, chain = floats(experiment.cells["z"]), experiment.cells["chain"].to_numpy()
    misses = (candidates.predicted[chain] - observed[:, None]) ** 2
    squares, parameters = np.empty(training.shape), []
    for cells in experiment.conditions.values():
        tied = ties(training[:, cells] @ misses[cells], axis=1)
        rank = np.cumsum(tied, axis=1)
        middle = (2 * rank >= rank[:, -1:]).argmax(axis=1)
        squares[:, cells] = misses[cells][:, middle].T
        ends = [middle, tied.argmax(axis=1), rank.argmax(axis=1)]
        parameters.append(candidates.values[np.stack(ends, axis=-1)])
    return Folds(np.stack(parameters), squares)


def _parameter_rows(
    experiment: Experiment, model: str, folds: Folds, proposal: int
) -> list[tuple[object, ...]]:
    rows: list[tuple[object, ...]] = [
        (model, condition, PARAMETERS[model], *folds.parameters[c, 0])
        for c, condition in enumerate(experiment.conditions)
        if PARAMETERS[model]
    ]
    if model in CHAIN_MODELS and len(experiment.model.proposals) > 1:
        rows.append((model, "", "proposal_sd", experiment.model.proposals[proposal], None, None))
    return rows


def _ranking(by_item: pd.DataFrame, parameters: pd.DataFrame) -> pd.DataFrame:
    """The models, best first, each against the best by a paired t interval over items."""
    table = by_item.groupby("model", sort=False)[["loss", "held_out_loss"]].sum(min_count=1)
    is_tested = table["held_out_loss"].notna().all()
    # Of models that predict alike, the simpler, which comes later, goes first.
    order = (
        table[::-1].round(9).sort_values("held_out_loss" if is_tested else "loss", kind="stable")
    )
    table = table.loc[order.index]
    wide = by_item.pivot(index="item", columns="model", values="held_out_loss").dropna()
    gaps = wide.sub(wide[table.index[0]], axis=0)
    table["difference"] = gaps.sum(min_count=1)
    table["difference_se"] = gaps.std() * np.sqrt(len(gaps))
    critical = float(stdtrit(max(len(gaps) - 1, 1), 0.975))
    margin = critical * table["difference_se"] + NEGLIGIBLE_LOSS
    table["ties_with_best"] = (table["difference"] <= margin).where(margin.notna())
    table["items_worse"] = (gaps > NEGLIGIBLE_LOSS).sum()
    table["items"] = len(gaps)
    table["parameters"] = [_described(parameters[parameters["model"] == m]) for m in table.index]
    return table.reset_index()


def _described(parameters: pd.DataFrame) -> str:
    several = (parameters["condition"] != "").sum() > 1
    phrases = []
    for _, row in parameters.iterrows():
        ends = f"{row['tie_low']:.3g} to {row['tie_high']:.3g}"
        is_loose = np.isnan(row["value"]) or row["tie_high"] > 1.5 * row["tie_low"]
        value = ends if is_loose else f"{row['value']:.4g}"
        where = f" ({row['condition']})" if several and row["condition"] else ""
        phrases.append(f"{row['parameter']} {value}{where}")
    return "; ".join(phrases)
