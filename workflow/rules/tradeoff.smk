# Studies of kind `tradeoff`, from their chains on.

from biaslab.settings.tradeoff import BinaryPrediction, TradeoffStudy, Trajectories

TRADEOFF_TABLES = ("traces", "optimal_iterations", "closed_form", "binary_prediction")
TRADEOFF_FIGURES = (
    "bias_decay",
    "trajectories",
    "optimal_iterations",
    "optimal_bias",
    "closed_form",
    "binary_prediction",
)


rule sample_trajectories:
    input:
        **tables("traces"),
    output:
        **result_tables("trajectories", "distribution"),
    log:
        "logs/{study}/sample_trajectories.log",
    wildcard_constraints:
        study=studies_of(TradeoffStudy),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        **step("sample_trajectories", Trajectories, seeded=True),
    shell:
        RUN_STEP


rule closed_forms:
    input:
        **tables("traces", "optimal_iterations"),
    output:
        **result_tables("closed_form", "binary_prediction"),
    log:
        "logs/{study}/closed_forms.log",
    wildcard_constraints:
        study=studies_of(TradeoffStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("closed_forms", BinaryPrediction),
    shell:
        RUN_STEP


rule tradeoff_figures:
    input:
        **tables(*TRADEOFF_TABLES, "trajectories", "distribution"),
    output:
        **figures(*TRADEOFF_FIGURES),
    log:
        "logs/{study}/tradeoff_figures.log",
    wildcard_constraints:
        study=studies_of(TradeoffStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("tradeoff_figures"),
    shell:
        RUN_STEP


rule tradeoff_summary:
    input:
        **tables(*TRADEOFF_TABLES),
        **drawn(*TRADEOFF_FIGURES),
    output:
        **summary(),
    log:
        "logs/{study}/tradeoff_summary.log",
    wildcard_constraints:
        study=studies_of(TradeoffStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("tradeoff_summary", TradeoffStudy),
    shell:
        RUN_STEP
