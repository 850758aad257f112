"""The exact mean and error of each of a study's chains, by iteration."""

from biaslab.anchoring.tradeoff.traces import traces
from biaslab.settings.tradeoff import TradeoffChains
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    job.write("traces", traces(job.settings(TradeoffChains)))


if __name__ == "__main__":
    run_step(run)
