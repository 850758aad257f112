"""The steps of a `tradeoff` study."""

from biaslab.studies.step import Step, summary_step
from biaslab.studies.tradeoff.settings import (
    BinaryPrediction,
    TradeoffChains,
    TradeoffCosts,
    TradeoffStudy,
    Trajectories,
)

STUDY = TradeoffStudy
STEPS = [
    Step(
        "simulate_chains",
        ".analysis:simulate_chains",
        TradeoffChains,
        tables=["traces"],
        mem_mb=2000,
    ),
    Step(
        "optimal_iterations",
        ".analysis:optimal_iterations",
        TradeoffCosts,
        reads=["traces"],
        tables=["optimal_iterations"],
    ),
    Step(
        "sample_trajectories",
        ".analysis:sample_trajectories",
        Trajectories,
        reads=["traces"],
        tables=["trajectories", "distribution"],
        seeded=True,
        mem_mb=2000,
    ),
    Step(
        "closed_forms",
        ".analysis:closed_forms",
        BinaryPrediction,
        reads=["traces", "optimal_iterations"],
        tables=["closed_form", "binary_prediction"],
    ),
    Step(
        "tradeoff_figures",
        ".figures:draw",
        reads=[
            "traces",
            "optimal_iterations",
            "closed_form",
            "binary_prediction",
            "trajectories",
            "distribution",
        ],
        figures=[
            "bias_decay",
            "trajectories",
            "optimal_iterations",
            "optimal_bias",
            "closed_form",
            "binary_prediction",
        ],
    ),
    summary_step("tradeoff_summary", TradeoffStudy),
]
