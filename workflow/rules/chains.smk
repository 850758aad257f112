# The chains of a study, and when they should stop.

from biaslab.settings.anchoring import AnchoringData, AnchoringStudy
from biaslab.settings.tradeoff import TradeoffChains, TradeoffCosts, TradeoffStudy


def step_by_kind(**steps):
    """Each kind has its own script, so that a change to one does not rerun the other."""

    def of(wildcards):
        return steps[STUDIES[wildcards.study].kind]

    def chosen(key):
        return lambda wildcards: of(wildcards)[key](wildcards)

    return {
        **{key: chosen(key) for key in ("code", "settings", "data", "seed")},
        "module": lambda wildcards: of(wildcards)["module"],
        "job": lambda wildcards, input, output: of(wildcards)["job"](wildcards, input, output),
    }


rule simulate_chains:
    input:
        data=data_files(AnchoringData),
    output:
        **result_tables("traces"),
    log:
        "logs/{study}/simulate_chains.log",
    wildcard_constraints:
        study=studies_of(TradeoffStudy, AnchoringStudy),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        **step_by_kind(
            tradeoff=step("simulate_chains", TradeoffChains),
            anchoring=step("anchoring_chains", AnchoringData),
        ),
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
        study=studies_of(TradeoffStudy, AnchoringStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step_by_kind(
            tradeoff=step("optimal_iterations", TradeoffCosts),
            anchoring=step("anchoring_iterations"),
        ),
    shell:
        RUN_STEP
