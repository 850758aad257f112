"""The figure of each item's answers against the predicted distribution."""

from biaslab.plots.answers import answer_distributions
from biaslab.plots.style import mark_simulated
from biaslab.settings.anchoring import AnchoringDisplay
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    study = job.settings(AnchoringDisplay)
    ranking = list(job.read("answer_evidence")["model"])
    bins = job.read("answer_distributions")
    figure = answer_distributions(bins, ranking, study.scale == "log", study.summary)
    job.save("answer_distributions", mark_simulated(figure, study.simulated))


if __name__ == "__main__":
    run_step(run)
