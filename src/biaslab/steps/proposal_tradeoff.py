"""The figure of how the proposal SD trades off against the cost ratio."""

from biaslab.plots.costs import proposal_tradeoff
from biaslab.plots.style import mark_simulated
from biaslab.settings.anchoring import AnchoringDisplay
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    figure = proposal_tradeoff(job.read("proposals"), job.read("costs"))
    job.save("proposal_tradeoff", mark_simulated(figure, job.settings(AnchoringDisplay).simulated))


if __name__ == "__main__":
    run_step(run)
