"""The chains of a `hard_problems` study."""

from biaslab.experiments.hard_problems import curves
from biaslab.settings.hard_problems import HardChains
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    settings = job.settings(HardChains)
    batches = curves.batch_means(settings, job.seed, job.progress)
    job.write("problems", curves.problems(settings))
    job.write("batch_means", batches)
    job.write("decay", curves.traces(batches))


if __name__ == "__main__":
    run_step(run)
