"""The findings of a `planning_cost` study, in sentences."""

import numpy as np
import pandas as pd

from biaslab.report import prose
from biaslab.report.prose import AGENTS_BOOK, ANCHORING_PAPER, Section, joined, number, table, text
from biaslab.studies.choices.methods import priors_in_words
from biaslab.studies.job import Job
from biaslab.studies.planning_cost.settings import PlanningCostStudy


def sections(
    study: PlanningCostStudy, chains: pd.DataFrame, bounds: pd.DataFrame, look_ahead: pd.DataFrame
) -> list[Section]:
    return [_planner(study, bounds, look_ahead), _chain(study, chains), _both()]


def _planner(study: PlanningCostStudy, bounds: pd.DataFrame, look_ahead: pd.DataFrame) -> Section:
    shown = _spread(bounds["planning_cost"])
    rows = []
    for name, own in bounds.groupby("task", sort=False):
        earned = look_ahead.loc[look_ahead["task"] == name, "expected_utility"]
        best = own[own["planning_cost"].isin(shown)]
        cells = _pairs(best["reward_bound"], best["utility_lost"])
        rows.append([text(name), number(earned.iloc[0], 4), number(earned.iloc[-1], 4), *cells])
    header = ["Task", "Earns with bound 0", "With no bound", *(f"Cost {number(c)}" for c in shown)]
    task = study.task
    name = text(task.title)
    method = (
        f"A planner in the task {name} ({'; '.join(row[0] for row in rows)}) had "
        f"{priors_in_words(study.agent)} (Evans et al., 2017). For each reward bound we computed "
        "its exact, undiscounted expected utility for an episode, with worlds as it believes them, "
        "and took the least bound that maximised this minus the planning cost times the bound."
    )
    lead = "The best reward bound at each cost, with the utility lost per episode in brackets:"
    return Section("Myopia", [lead, table(header, rows)], [], [method], [AGENTS_BOOK])


def _chain(study: PlanningCostStudy, chains: pd.DataFrame) -> Section:
    shown = _spread(chains["cost_ratio"])
    rows = [
        [number(own["distance"].iloc[0]), *_pairs(own["iterations"], own["bias"])]
        for _, own in chains[chains["cost_ratio"].isin(shown)].groupby("distance")
    ]
    header = ["Distance (prior SDs)", *(f"Cost {number(cost)}" for cost in shown)]
    method = (
        f"A Metropolis-Hastings chain with proposal SD {number(study.proposal_sd)} started "
        f"{joined(map(number, study.distances))} prior SDs from a Gaussian belief (prior SD "
        f"{number(study.prior_sd)}, likelihood SD {number(study.likelihood_sd)}), and took the "
        "least number of iterations that minimised its exact expected absolute error plus the "
        "cost ratio times the iterations (Lieder et al., 2012)."
    )
    lead = "The best number of iterations at each cost, with the bias left in brackets:"
    return Section("Anchoring", [lead, table(header, rows)], [], [method], [ANCHORING_PAPER])


def _both() -> Section:
    caution = (
        "One rule sets both: think for as long as it pays. The costs are in different units, "
        "error per iteration and utility per step, so this does not show that one number governs "
        "both. No data enter this study."
    )
    return Section("Side by side", [caution], ["two_biases"])


def _spread(costs: "pd.Series[float]") -> list[float]:
    values = np.unique(costs)
    return [*np.unique(values[np.linspace(0, len(values) - 1, 5).round().astype(int)])]


def _pairs(steps: "pd.Series[int]", harm: "pd.Series[float]") -> list[str]:
    return [
        f"{count} ({number(round(size, 9), 2)})" for count, size in zip(steps, harm, strict=True)
    ]


def write(job: Job) -> None:
    """The summary of a `planning_cost` study."""
    tables = map(job.read, ("optimal_iterations", "optimal_bounds", "look_ahead"))
    job.write("summary", prose.page(job.study, sections(job.settings(PlanningCostStudy), *tables)))
