"""The steps that make the tables of a `tradeoff` study."""

from biaslab.studies.job import Job
from biaslab.studies.tradeoff.binary import binary_prediction
from biaslab.studies.tradeoff.optimum import closed_form_optimum, exact_optimum
from biaslab.studies.tradeoff.settings import (
    BinaryPrediction,
    TradeoffChains,
    TradeoffCosts,
    Trajectories,
)
from biaslab.studies.tradeoff.traces import distribution, settling_time, traces, trajectories


def simulate_chains(job: Job) -> None:
    """The exact mean and error of each of a study's chains, by iteration."""
    job.write("traces", traces(job.settings(TradeoffChains)))


def optimal_iterations(job: Job) -> None:
    """When each of a study's chains should stop, by cost ratio."""
    cost_ratios = job.settings(TradeoffCosts).cost_ratios
    job.write("optimal_iterations", exact_optimum(job.read("traces"), cost_ratios))


def sample_trajectories(job: Job) -> None:
    """Sampled chains, and the exact distribution that they come from."""
    chains = job.settings(Trajectories)
    iterations = settling_time(job.read("traces"))
    job.write("trajectories", trajectories(chains, iterations, job.rng()))
    job.write("distribution", distribution(chains, iterations))


def closed_forms(job: Job) -> None:
    """The paper's two formulas: the optimum under geometric decay, and binary predictions."""
    job.write(
        "closed_form", closed_form_optimum(job.read("traces"), job.read("optimal_iterations"))
    )
    job.write("binary_prediction", binary_prediction(job.settings(BinaryPrediction)))
