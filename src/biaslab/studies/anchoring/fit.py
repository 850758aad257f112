"""The cost ratio of each condition, and the tables that describe the fit."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from biaslab.errors import InputError
from biaslab.studies.anchoring.experiment import Experiment
from biaslab.studies.anchoring.intervals import Bootstrap, bootstrap
from biaslab.studies.anchoring.policy import Policy, by_proposal, policies_of, stopping_table
from biaslab.studies.anchoring.scales import floats, to_item, to_model
from biaslab.studies.anchoring.scores import skew
from biaslab.studies.anchoring.search import Best, best_costs, best_proposals, pieces
from biaslab.studies.anchoring.survey import CELL
from biaslab.studies.anchoring.traces import trace_table
from biaslab.studies.anchoring.verdict import SPREAD_DOUBTS, STEP_DOUBTS, under_doubt, verdicts


@dataclass(frozen=True)
class Fit:
    """One cost ratio for each condition, and one proposal SD for them all."""

    experiment: Experiment
    stopping: pd.DataFrame

    @classmethod
    def of(cls, experiment: Experiment) -> "Fit":
        return cls(experiment, stopping_table(trace_table(experiment)))

    @cached_property
    def policies(self) -> list[Policy]:
        return policies_of(self.experiment, self.stopping)

    @cached_property
    def best(self) -> Best:
        observed = floats(self.experiment.cells["z"])[None]
        return best_costs(self.policies, observed, list(self.experiment.conditions.values()))

    @cached_property
    def chosen(self) -> int:
        """The position of the best proposal SD; the smallest on ties."""
        return int(best_proposals(self.best)[:, 0].argmax())

    def proposals(self) -> pd.DataFrame:
        """As `proposals.csv`: the fit of each condition at each proposal SD."""
        model, conditions = self.experiment.model, list(self.experiment.conditions)
        return pd.DataFrame(
            {
                "condition": conditions * len(model.proposals),
                "cost_ratio": self.best.cost_ratio.ravel(),
                "tie_low": self.best.low.ravel(),
                "tie_high": self.best.high.ravel(),
                "loss": self.best.loss.ravel(),
                "units": model.units,
                "scale": model.scale,
                "proposal_sd": np.repeat(model.proposals, len(conditions)),
            }
        )

    def point_costs(self) -> pd.DataFrame:
        return by_proposal(self.proposals())[self.chosen].reset_index(drop=True)

    def bootstrap(self, resamples: int, rng: np.random.Generator) -> Bootstrap:
        return bootstrap(self.experiment, self.policies, resamples, rng)

    def costs(self, resampled: Bootstrap) -> pd.DataFrame:
        """As `costs.csv`."""
        low, high = resampled.intervals()
        costs = self.point_costs().assign(ci_low=low, ci_high=high)
        costs = costs.join(verdicts(costs, self.predictions, self._proposal_fault()))
        taken = ["beliefs"] * (not self.experiment.resamples_beliefs)
        taken += ["proposal_sd"] * (len(self.policies) == 1)
        doubted = under_doubt(costs, self._doubts())
        return doubted.assign(conditional_on="; ".join([*taken, "people alike"]))

    def _doubts(self) -> Iterator[pd.DataFrame]:
        """Refits with other beliefs and, unless they were fitted, other steps."""
        variants = [self.experiment.with_spread_times(factor) for factor in SPREAD_DOUBTS]
        if len(self.policies) == 1:
            variants += [self.experiment.with_steps_times(factor) for factor in STEP_DOUBTS]
        for variant in variants:
            with suppress(InputError):  # A chain that is too long to compute.
                yield Fit.of(variant).point_costs()

    def _proposal_fault(self) -> str:
        experiment = self.experiment
        if len(self.policies) > 1 and len(experiment.cells) <= len(experiment.conditions) + 1:
            return "too few cells to fit the proposal SD as well"
        return "several proposal SDs fit equally well" * (int(best_proposals(self.best).sum()) > 1)

    def losses(self) -> pd.DataFrame:
        """As `losses.csv`: the loss from `cost_low` up to `cost_high`, at the best proposal SD."""
        parts = []
        for condition, cells in self.experiment.conditions.items():
            observed = floats(self.experiment.cells["z"])[None, cells]
            steps = pieces(self.policies[self.chosen].of(cells), observed)
            columns = {"cost_low": steps.low[0], "cost_high": steps.high[0], "loss": steps.loss[0]}
            parts.append(pd.DataFrame({"condition": condition, **columns})[::-1])
        table = pd.concat(parts)
        return table[table["loss"] < np.inf].reset_index(drop=True)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """As `predictions.csv`."""
        experiment, cells = self.experiment, self.experiment.cells
        policy, steps = self.policies[self.chosen], by_proposal(self.stopping)[self.chosen]
        cost = np.empty(len(cells))
        for c, members in enumerate(experiment.conditions.values()):
            cost[members] = self.best.inside[self.chosen, c, 0]
        first = np.searchsorted(steps["chain"].to_numpy(), cells["chain"].to_numpy())
        stopped = steps.iloc[first + policy.step_at(cost)]
        table = cells[CELL].assign(
            observed=to_item(cells["value"], experiment.model.scale),
            predicted=stopped["predicted"].to_numpy(),
            iterations=stopped["iterations"].to_numpy(),
            n=cells["n"].astype("Int64"),
            distance=floats(experiment.chains["distance"])[cells["chain"]],
            can_move=policy.thresholds[:, 0] > 0,
            observed_at_anchor=_share_at_anchor(experiment),
            predicted_at_anchor=stopped["at_anchor"].to_numpy(),
        )
        return _with_skews(table, experiment).reset_index(drop=True)


def cost_table(experiment: Experiment, resamples: int = 1000, seed: int = 0) -> pd.DataFrame:
    """The whole way from an experiment to `costs.csv`."""
    fit = Fit.of(experiment)
    return fit.costs(fit.bootstrap(resamples, np.random.default_rng(seed)))


def _share_at_anchor(experiment: Experiment) -> "pd.Series[float] | float":
    if experiment.is_grouped:
        return np.nan
    rows = experiment.rows[experiment.rows["cell"] >= 0]
    stayed = np.isclose(rows["estimate"], rows["anchor"], rtol=1e-9, atol=0)
    return pd.Series(stayed, index=rows.index).groupby(rows["cell"]).mean()


def _with_skews(table: pd.DataFrame, experiment: Experiment) -> pd.DataFrame:
    """Skew is in the item's units. Adjustment is the same score on the model's scale."""
    belief, scale = experiment.beliefs.loc[table["item"]], experiment.model.scale
    frame = [floats(table["anchor"]), floats(belief["low"]), floats(belief["high"])]
    modelled = [to_model(values, scale) for values in frame]
    for name in ("observed", "predicted"):
        table[f"{name}_skew"] = skew(floats(table[name]), *frame)
    for name in ("observed", "predicted"):
        table[f"{name}_adjustment"] = skew(to_model(table[name], scale), *modelled)
    return table.assign(belief_adjustment=skew(floats(belief["centre"]), *modelled))
