# Studies of kind `recovery`.

from biaslab.settings.recovery import PowerTarget, RecoverySimulation, RecoveryStudy

RECOVERY_TABLES = ("procedure", "recovery", "calibration", "confusion", "power", "sample_size")
RECOVERY_FIGURES = ("parameter_recovery", "rank_calibration", "confusion", "power")


def simulated_parts(*names):
    """One job's tables, as outputs."""
    return {name: f"results/{{study}}/simulated/{name}.{{part}}.csv" for name in names}


def all_simulated_parts(*names):
    """Every job's tables, as inputs. All jobs write the same layout, so the first one's serves."""

    def paths(wildcards):
        folder = f"results/{wildcards.study}/simulated"
        parts = range(1, STUDIES[wildcards.study].jobs + 1)
        found = {name: [f"{folder}/{name}.{part}.csv" for part in parts] for name in names}
        return {**found, "layout": f"{folder}/layout.1.csv"}

    return unpack(paths)


def display_of(study, wildcards):
    return study.display()


rule simulate_recovery:
    input:
        data=data_files(RecoverySimulation),
    output:
        **simulated_parts("estimates", "evidence", "decisions", "layout"),
    log:
        "logs/{study}/simulate_recovery.{part}.log",
    wildcard_constraints:
        study=studies_of(RecoveryStudy),
        part=r"\d+",
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        **step("simulate_recovery", RecoverySimulation, seeded=True),
    shell:
        RUN_STEP


rule score_recovery:
    input:
        all_simulated_parts("estimates", "evidence", "decisions"),
    output:
        **result_tables(*RECOVERY_TABLES, "recovered", "true_and_recovered", "ranks"),
    log:
        "logs/{study}/score_recovery.log",
    wildcard_constraints:
        study=studies_of(RecoveryStudy),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=10,
    params:
        **step("score_recovery", PowerTarget),
    shell:
        RUN_STEP


rule recovery_figures:
    input:
        **tables("true_and_recovered", "recovery", "ranks", "confusion", "power"),
    output:
        **figures(*RECOVERY_FIGURES),
    log:
        "logs/{study}/recovery_figures.log",
    wildcard_constraints:
        study=studies_of(RecoveryStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("recovery_figures", display_of),
    shell:
        RUN_STEP


rule recovery_summary:
    input:
        **tables(*RECOVERY_TABLES),
        **drawn(*RECOVERY_FIGURES),
    output:
        **summary(),
    log:
        "logs/{study}/recovery_summary.log",
    wildcard_constraints:
        study=studies_of(RecoveryStudy),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("recovery_summary", RecoveryStudy),
    shell:
        RUN_STEP
