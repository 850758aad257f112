"""The paper's two formulas: the optimum under geometric decay, and binary predictions."""

from biaslab.anchoring.tradeoff.binary import binary_prediction
from biaslab.anchoring.tradeoff.optimum import closed_form_optimum
from biaslab.settings.tradeoff import BinaryPrediction
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    job.write(
        "closed_form", closed_form_optimum(job.read("traces"), job.read("optimal_iterations"))
    )
    job.write("binary_prediction", binary_prediction(job.settings(BinaryPrediction)))


if __name__ == "__main__":
    run_step(run)
