# Studies of kind `hidden_beliefs`.

from biaslab.settings.hidden_beliefs import HiddenBeliefsStudy, HiddenCriteria, HiddenExperiments

HIDDEN_BELIEFS_FIGURES = ("designs_without_controls", "costs_without_controls")


rule hidden_beliefs_experiments:
    output:
        **result_tables("experiments"),
    log:
        "logs/{study}/hidden_beliefs_experiments.log",
    wildcard_constraints:
        study=studies_of(HiddenBeliefsStudy),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step("hidden_beliefs_experiments", HiddenExperiments, seeded=True),
    shell:
        RUN_STEP


rule hidden_beliefs_designs:
    input:
        **tables("experiments"),
    output:
        **result_tables("designs"),
    log:
        "logs/{study}/hidden_beliefs_designs.log",
    wildcard_constraints:
        study=studies_of(HiddenBeliefsStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("hidden_beliefs_designs", HiddenCriteria),
    shell:
        RUN_STEP


rule hidden_beliefs_figures:
    input:
        **tables("experiments", "designs"),
    output:
        **figures(*HIDDEN_BELIEFS_FIGURES),
    log:
        "logs/{study}/hidden_beliefs_figures.log",
    wildcard_constraints:
        study=studies_of(HiddenBeliefsStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("hidden_beliefs_figures", HiddenCriteria),
    shell:
        RUN_STEP


rule hidden_beliefs_summary:
    input:
        **tables("experiments", "designs"),
        **drawn(*HIDDEN_BELIEFS_FIGURES),
    output:
        **summary(),
    log:
        "logs/{study}/hidden_beliefs_summary.log",
    wildcard_constraints:
        study=studies_of(HiddenBeliefsStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("hidden_beliefs_summary", HiddenBeliefsStudy),
    shell:
        RUN_STEP
