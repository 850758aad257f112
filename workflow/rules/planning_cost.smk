# Studies of kind `planning_cost`: both biases against their cost of thinking.

from biaslab.settings.planning_cost import PlanningCostStudy, Thinkers

THINKING_TABLES = ("look_ahead", "optimal_bounds", "optimal_iterations")


rule optimal_bounds:
    input:
        data=data_files(Thinkers),
    output:
        **result_tables(*THINKING_TABLES),
    log:
        "logs/{study}/optimal_bounds.log",
    wildcard_constraints:
        study=studies_of(PlanningCostStudy),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **step("optimal_bounds", Thinkers),
    shell:
        RUN_STEP


rule two_biases:
    input:
        **tables("optimal_bounds", "optimal_iterations"),
    output:
        **figures("two_biases"),
    log:
        "logs/{study}/two_biases.log",
    wildcard_constraints:
        study=studies_of(PlanningCostStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("two_biases"),
    shell:
        RUN_STEP


rule planning_cost_summary:
    input:
        **tables(*THINKING_TABLES),
        **drawn("two_biases"),
    output:
        **summary(),
    log:
        "logs/{study}/planning_cost_summary.log",
    wildcard_constraints:
        study=studies_of(PlanningCostStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("planning_cost_summary", PlanningCostStudy),
    shell:
        RUN_STEP
