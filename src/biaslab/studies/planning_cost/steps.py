"""The steps of a `planning_cost` study."""

from biaslab.studies.planning_cost.settings import PlanningCostStudy, Thinkers
from biaslab.studies.step import Step, summary_step

STUDY = PlanningCostStudy
STEPS = [
    Step(
        "optimal_bounds",
        ".analysis:cost_of_thinking",
        Thinkers,
        tables=["look_ahead", "optimal_bounds", "optimal_iterations"],
        mem_mb=4000,
        minutes=30,
    ),
    Step(
        "two_biases",
        ".figures:draw",
        reads=["optimal_bounds", "optimal_iterations"],
        figures=["two_biases"],
    ),
    summary_step("planning_cost_summary", PlanningCostStudy),
]
