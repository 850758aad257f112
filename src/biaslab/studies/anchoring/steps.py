"""The steps of an `anchoring` study."""

from biaslab.studies.anchoring.settings import (
    AnchoringAnswers,
    AnchoringCovariates,
    AnchoringData,
    AnchoringDisplay,
    AnchoringFit,
    AnchoringRivals,
    AnchoringStudy,
)
from biaslab.studies.step import Step, summary_step

STUDY = AnchoringStudy
STEPS = [
    Step(
        "measure_anchoring",
        ".effect.analysis:measure_anchoring",
        AnchoringFit,
        tables=["anchoring_effect", "heterogeneity", "people_slopes", "reliability"],
        seeded=True,
        mem_mb=2000,
    ),
    Step(
        "explain_anchoring",
        ".effect.analysis:explain_anchoring",
        AnchoringCovariates,
        tables=["effects"],
        mem_mb=2000,
    ),
    Step(
        "simulate_chains",
        ".analysis:simulate_chains",
        AnchoringData,
        tables=["traces"],
        mem_mb=2000,
    ),
    Step(
        "optimal_iterations",
        ".analysis:optimal_iterations",
        reads=["traces"],
        tables=["optimal_iterations"],
    ),
    Step(
        "fit_cost_ratios",
        ".analysis:fit_cost_ratios",
        AnchoringFit,
        reads=["optimal_iterations"],
        tables=[
            *("costs", "differences", "predictions", "losses", "proposals", "sensitivity"),
            *("agreement", "anchoring_index", "beliefs_used", "sample", "excluded"),
        ],
        seeded=True,
        mem_mb=2000,
        minutes=30,
    ),
    Step(
        "compare_rivals",
        ".analysis:compare_rivals",
        AnchoringRivals,
        reads=["traces", "optimal_iterations"],
        tables=["comparison", "parameters", "item_losses"],
        mem_mb=2000,
        minutes=30,
    ),
    Step(
        "fit_single_answers",
        ".analysis:fit_single_answers",
        AnchoringAnswers,
        reads=["costs", "predictions"],
        tables=[
            *("answer_evidence", "answer_posteriors", "answer_marginals", "answer_people"),
            "answer_distributions",
        ],
        seeded=True,
        mem_mb=4000,
        minutes=60,
    ),
    Step(
        "anchoring_figures",
        ".figures.draw:anchoring_figures",
        AnchoringDisplay,
        reads=[
            *("costs", "predictions", "agreement", "losses", "sensitivity", "comparison"),
            *("answer_evidence", "answer_distributions"),
        ],
        figures=[
            *("adjustment", "loss_by_cost", "cost_ratios", "model_comparison"),
            "answer_distributions",
        ],
    ),
    Step(
        "proposal_tradeoff",
        ".figures.draw:proposal_figure",
        AnchoringDisplay,
        reads=["proposals", "costs"],
        figures=["proposal_tradeoff"],
        when=lambda study: len(study.proposals) > 1,
    ),
    summary_step("anchoring_summary", AnchoringDisplay, ".summary.page:write"),
]
