"""The steps of a `hard_problems` study."""

from biaslab.studies.hard_problems.settings import HardChains, HardCosts, HardProblemsStudy
from biaslab.studies.step import Step, summary_step

STUDY = HardProblemsStudy
STEPS = [
    Step(
        "hard_problems_chains",
        ".analysis:hard_problems_chains",
        HardChains,
        tables=["batch_means", "problems", "decay"],
        seeded=True,
        mem_mb=2000,
        minutes=60,
    ),
    Step(
        "hard_problems_optimum",
        ".analysis:hard_problems_optimum",
        HardCosts,
        reads=["batch_means", "problems"],
        tables=["optimal_stops", "verdicts"],
        mem_mb=2000,
    ),
    Step(
        "hard_problems_figures",
        ".figures:draw",
        HardCosts,
        reads=["optimal_stops", "decay"],
        figures=["bias_by_dimension", "bias_by_loss", "bias_by_shape", "decay_by_dimension"],
    ),
    summary_step("hard_problems_summary", HardProblemsStudy),
]
