"""When each of a study's chains should stop, by cost ratio."""

from biaslab.anchoring.tradeoff.optimum import exact_optimum
from biaslab.settings.tradeoff import TradeoffCosts
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    cost_ratios = job.settings(TradeoffCosts).cost_ratios
    job.write("optimal_iterations", exact_optimum(job.read("traces"), cost_ratios))


if __name__ == "__main__":
    run_step(run)
