# Studies of kind `anchoring`, from their chains on.

from biaslab.settings.anchoring import (
    AnchoringData,
    AnchoringDisplay,
    AnchoringFit,
    AnchoringStudy,
)

FIT_TABLES = (
    "costs",
    "differences",
    "predictions",
    "losses",
    "proposals",
    "sensitivity",
    "agreement",
    "anchoring_index",
    "beliefs_used",
    "sample",
    "excluded",
)
RIVAL_TABLES = ("comparison", "parameters", "item_losses")
ANCHORING_FIGURES = (
    "adjustment",
    "loss_by_cost",
    "cost_ratios",
    "model_comparison",
    "answer_distributions",
)


def fits_proposal(study):
    return len(study.proposals) > 1


def proposal_figure(wildcards):
    if not fits_proposal(STUDIES[wildcards.study]):
        return []
    return list(drawn("proposal_tradeoff").values())


rule fit_cost_ratios:
    input:
        **tables("optimal_iterations"),
        data=data_files(AnchoringData),
    output:
        **result_tables(*FIT_TABLES),
    log:
        "logs/{study}/fit_cost_ratios.log",
    wildcard_constraints:
        study=studies_of(AnchoringStudy),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **step("fit_cost_ratios", AnchoringFit, seeded=True),
    shell:
        RUN_STEP


rule compare_rivals:
    input:
        **tables("traces", "optimal_iterations"),
        data=data_files(AnchoringData),
    output:
        **result_tables(*RIVAL_TABLES),
    log:
        "logs/{study}/compare_rivals.log",
    wildcard_constraints:
        study=studies_of(AnchoringStudy),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **step("compare_rivals", AnchoringData),
    shell:
        RUN_STEP


rule anchoring_figures:
    input:
        **tables("costs", "predictions", "agreement", "losses", "sensitivity", "comparison"),
        **tables("answer_evidence", "answer_distributions"),
    output:
        **figures(*ANCHORING_FIGURES),
    log:
        "logs/{study}/anchoring_figures.log",
    wildcard_constraints:
        study=studies_of(AnchoringStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("anchoring_figures", AnchoringDisplay),
    shell:
        RUN_STEP


rule proposal_tradeoff:
    input:
        **tables("proposals", "costs"),
    output:
        **figures("proposal_tradeoff"),
    log:
        "logs/{study}/proposal_tradeoff.log",
    wildcard_constraints:
        study=studies_of(AnchoringStudy, where=fits_proposal),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("proposal_tradeoff", AnchoringDisplay),
    shell:
        RUN_STEP


rule anchoring_summary:
    input:
        **tables(*FIT_TABLES, *RIVAL_TABLES),
        **tables("answer_evidence", "answer_posteriors", "answer_marginals"),
        **drawn(*ANCHORING_FIGURES),
        proposal_figure=proposal_figure,
    output:
        **summary(),
    log:
        "logs/{study}/anchoring_summary.log",
    wildcard_constraints:
        study=studies_of(AnchoringStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("anchoring_summary", AnchoringDisplay),
    shell:
        RUN_STEP
