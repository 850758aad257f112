# Studies of kind `hard_problems`.

from biaslab.settings.hard_problems import HardChains, HardCosts, HardProblemsStudy

HARD_PROBLEMS_FIGURES = ("bias_by_dimension", "bias_by_shape", "decay_by_dimension")


rule hard_problems_chains:
    output:
        **tables("batch_means"),
        **result_tables("problems", "decay"),
    log:
        "logs/{study}/hard_problems_chains.log",
    wildcard_constraints:
        study=studies_of(HardProblemsStudy),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **step("hard_problems_chains", HardChains, seeded=True),
    shell:
        RUN_STEP


rule hard_problems_optimum:
    input:
        **tables("batch_means", "problems"),
    output:
        **result_tables("optimal_stops", "verdicts"),
    log:
        "logs/{study}/hard_problems_optimum.log",
    wildcard_constraints:
        study=studies_of(HardProblemsStudy),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        **step("hard_problems_optimum", HardCosts),
    shell:
        RUN_STEP


rule hard_problems_figures:
    input:
        **tables("optimal_stops", "decay"),
    output:
        **figures(*HARD_PROBLEMS_FIGURES),
    log:
        "logs/{study}/hard_problems_figures.log",
    wildcard_constraints:
        study=studies_of(HardProblemsStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("hard_problems_figures", HardCosts),
    shell:
        RUN_STEP


rule hard_problems_summary:
    input:
        **tables("optimal_stops", "verdicts"),
        **drawn(*HARD_PROBLEMS_FIGURES),
    output:
        **summary(),
    log:
        "logs/{study}/hard_problems_summary.log",
    wildcard_constraints:
        study=studies_of(HardProblemsStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("hard_problems_summary", HardProblemsStudy),
    shell:
        RUN_STEP
