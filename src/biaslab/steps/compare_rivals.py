"""The resource-rational model against its four rivals, on items left out of the fit."""

from biaslab.anchoring.comparison import compare_models
from biaslab.anchoring.policy import policies_of
from biaslab.settings.anchoring import AnchoringData
from biaslab.steps.anchoring_data import load_experiment
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    data = job.settings(AnchoringData)
    experiment = load_experiment(data.estimates, data.beliefs, data)
    policies = policies_of(experiment, job.read("optimal_iterations"))
    comparison = compare_models(experiment, job.read("traces"), policies)
    job.write("comparison", comparison.models)
    job.write("parameters", comparison.parameters)
    job.write("item_losses", comparison.items)


if __name__ == "__main__":
    run_step(run)
