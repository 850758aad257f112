"""Every model fitted to every condition, averaged over the beliefs' uncertainty."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.inference.grid import Grid
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.models.anchoring.numerics.design import Design
from biaslab.studies.anchoring.answers.hierarchy import Fit, fit_model
from biaslab.studies.anchoring.answers.people import Sample
from biaslab.studies.anchoring.answers.priors import grid_of
from biaslab.studies.anchoring.answers.refits import BeliefDraws, refits
from biaslab.studies.anchoring.answers.settings import AnswerPriors
from biaslab.studies.anchoring.experiment import Experiment
from biaslab.studies.anchoring.scales import floats, to_model


@dataclass
class Result:
    """One model in one condition.

    `fit` and the lapse rate take the beliefs as they are. The rest is averaged over the refits.
    """

    model: AnchoringModel
    fit: Fit
    marginals: dict[str, Floats]
    population: Floats
    personal: Floats
    redrawn_evidence: list[float] = field(default_factory=list)

    @classmethod
    def of(cls, model: AnchoringModel, fit: Fit, full: Grid) -> "Result":
        marginals = {name: np.zeros(len(axis)) for name, axis in full.axes.items()}
        for name, marginal in marginals.items():
            at = np.searchsorted(full.axes[name].values, fit.grid.axes[name].values)
            marginal[at] = fit.grid.marginal(fit.posterior, name)
        return cls(model, fit, marginals, fit.predictive().sum(axis=(0, 1)), fit.personal.copy())

    def include(self, refit: Fit) -> None:
        """Add a refit to the running averages. The first replaces the plain fit."""
        self.redrawn_evidence.append(refit.log_evidence)
        other, share = Result.of(self.model, refit, self.fit.grid), 1 / len(self.redrawn_evidence)
        self.population += share * (other.population - self.population)
        self.personal += share * (other.personal - self.personal)
        for name in ("median", "spread", "noise"):
            self.marginals[name] += share * (other.marginals[name] - self.marginals[name])


@dataclass(frozen=True)
class Condition:
    label: str
    rows: pd.DataFrame
    results: dict[str, Result]

    @property
    def participants(self) -> list[str]:
        """In the order of the fits' people; none without a `participant` column."""
        return sorted(self.rows["participant"].unique()) if "participant" in self.rows else []


def fit_conditions(
    experiment: Experiment,
    priors: AnswerPriors,
    proposal_sd: float,
    rng: np.random.Generator,
    models: Sequence[AnchoringModel],
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Condition]:
    anchored = experiment.rows[experiment.rows["cell"] >= 0]
    design = sample_of(experiment, anchored, experiment.beliefs, proposal_sd).design
    grids = {model: grid_of(model, priors, design) for model in models}
    draws = BeliefDraws.of(experiment, priors.belief_draws, rng)
    conditions: list[Condition] = []
    done, total = count(1), len(experiment.conditions) * len(grids) * (1 + len(draws))
    for label, rows in anchored.groupby("condition"):
        sample = sample_of(experiment, rows, experiment.beliefs, proposal_sd)
        items = experiment.beliefs.index.get_indexer(pd.Index(rows["item"]))
        results: dict[str, Result] = {}
        for model, grid in grids.items():
            fit = fit_model(model, grid, sample)
            results[model.name] = Result.of(model, fit, grid)
            progress(next(done), total)
            for refit in refits(model, fit, sample, items, draws):
                results[model.name].include(refit)
                progress(next(done), total)
        conditions.append(Condition(str(label), rows, results))
    return conditions


def design_of(
    experiment: Experiment, rows: pd.DataFrame, beliefs: pd.DataFrame, proposal_sd: float
) -> Design:
    """The design of rows that have an `item` and an `anchor`."""
    anchors = to_model(rows["anchor"], experiment.model.scale)
    spreads = floats(beliefs["spread"].loc[rows["item"]])
    units = spreads if experiment.model.units == "item" else np.ones(len(rows))
    return Design(in_belief_sds(anchors, rows, beliefs), proposal_sd / units, units)


def sample_of(
    experiment: Experiment, rows: pd.DataFrame, beliefs: pd.DataFrame, proposal_sd: float
) -> Sample:
    named = "participant" in rows
    people = pd.factorize(rows["participant"], sort=True)[0] if named else np.arange(len(rows))
    answers = in_belief_sds(floats(rows["value"]), rows, beliefs)
    return Sample(design_of(experiment, rows, beliefs, proposal_sd), answers, people)


def in_belief_sds(values: Floats, rows: pd.DataFrame, beliefs: pd.DataFrame) -> Floats:
    centres, spreads = floats(beliefs[["centre", "spread"]].loc[rows["item"]]).T
    # Rounding makes feet and metres give the very same numbers.
    return np.asarray(np.round((values - centres) / spreads, 9))
