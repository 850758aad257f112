# Studies of kind `design`. They split into jobs with the functions of recovery.smk.

from biaslab.settings.design import DesignStudy

DESIGN_TABLES = ("information", "candidate_pairs", "procedure")


rule simulate_designs:
    input:
        data=data_files(DesignStudy),
    output:
        **simulated_parts("gains", "layout"),
    log:
        "logs/{study}/simulate_designs.{part}.log",
    wildcard_constraints:
        study=studies_of(DesignStudy),
        part=r"\d+",
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        **step("simulate_designs", DesignStudy, seeded=True),
    shell:
        RUN_STEP


rule rank_designs:
    input:
        all_simulated_parts("gains"),
    output:
        **result_tables(*DESIGN_TABLES),
    log:
        "logs/{study}/rank_designs.log",
    wildcard_constraints:
        study=studies_of(DesignStudy),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        **step("rank_designs"),
    shell:
        RUN_STEP


rule design_figure:
    input:
        **tables("information"),
    output:
        **figures("information"),
    log:
        "logs/{study}/design_figure.log",
    wildcard_constraints:
        study=studies_of(DesignStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("design_figure", display_of),
    shell:
        RUN_STEP


rule design_summary:
    input:
        **tables(*DESIGN_TABLES),
        **drawn("information"),
    output:
        **summary(),
    log:
        "logs/{study}/design_summary.log",
    wildcard_constraints:
        study=studies_of(DesignStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("design_summary", DesignStudy),
    shell:
        RUN_STEP
