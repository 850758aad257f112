"""The chains of a study, and when they should stop."""

from biaslab.settings.tradeoff import TradeoffChains, TradeoffCosts, TradeoffStudy


rule simulate_chains:
    output:
        **result_tables("traces"),
    log:
        "logs/{study}/simulate_chains.log",
    wildcard_constraints:
        study=studies_of(TradeoffStudy),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        **step("simulate_chains", TradeoffChains),
    shell:
        RUN_STEP


rule optimal_iterations:
    input:
        **tables("traces"),
    output:
        **result_tables("optimal_iterations"),
    log:
        "logs/{study}/optimal_iterations.log",
    wildcard_constraints:
        study=studies_of(TradeoffStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("optimal_iterations", TradeoffCosts),
    shell:
        RUN_STEP
