"""The summary of a `planning_cost` study."""

from biaslab import prose
from biaslab.experiments.planning_cost.summary import sections
from biaslab.settings.planning_cost import PlanningCostStudy
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    tables = map(job.read, ("optimal_iterations", "optimal_bounds", "look_ahead"))
    job.write_text(
        "summary", prose.page(job.study, sections(job.settings(PlanningCostStudy), *tables))
    )


if __name__ == "__main__":
    run_step(run)
