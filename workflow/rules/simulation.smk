# What only some `choices` studies have: simulated choices, a map, or both bounds at once.

from biaslab.settings.choices import ChoicesStudy, Simulating
from biaslab.settings.extras import Extras, is_gridworld, is_simulated, models_of_both_bounds


def if_simulated(table):
    path = f"results/{{study}}/{table}.csv"
    return lambda wildcards: [path] if is_simulated(STUDIES[wildcards.study]) else []


simulated_choices = if_simulated("simulated_choices")


def extra_findings(wildcards):
    study = STUDIES[wildcards.study]
    if is_gridworld(study):
        return {**tables("paths", "explanations"), **drawn("paths", "explanations")}
    if models_of_both_bounds(study):
        return {**tables("bounds", "exploration"), **drawn("bounds")}
    return {}


rule simulate_choices:
    input:
        data=data_files(Simulating),
    output:
        **result_tables("simulated_choices", "simulated_agents"),
    log:
        "logs/{study}/simulate_choices.log",
    wildcard_constraints:
        study=studies_of(ChoicesStudy, where=is_simulated),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step("simulate_choices", Simulating, seeded=True),
    shell:
        RUN_STEP


rule gridworld_paths:
    input:
        fits=model_fits,
        data=data_files(Extras),
        simulated=simulated_choices,
    output:
        **result_tables("map", "paths", "explanations"),
        **figures("paths", "explanations"),
    log:
        "logs/{study}/gridworld_paths.log",
    wildcard_constraints:
        study=studies_of(ChoicesStudy, where=is_gridworld),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **step("gridworld_paths", Extras, seeded=True),
    shell:
        RUN_STEP


rule both_bounds:
    input:
        fits=model_fits,
        data=data_files(Extras),
        simulated=simulated_choices,
        truth=if_simulated("simulated_agents"),
    output:
        **result_tables("bounds", "exploration"),
        **figures("bounds"),
    log:
        "logs/{study}/both_bounds.log",
    wildcard_constraints:
        study=studies_of(ChoicesStudy, where=models_of_both_bounds),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **step("both_bounds", Extras),
    shell:
        RUN_STEP
