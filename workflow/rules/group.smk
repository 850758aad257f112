# The group level of a `choices` study.

from biaslab.settings.choices import ChoicesStudy, GroupFigures, GroupLevel

GROUP_TABLES = (
    "group_models",
    "model_pairs",
    "population",
    "population_weights",
    "shrunk",
    "condition_differences",
    "behaviour",
    "not_simulated",
)
GROUP_FIGURES = ("group_models", "population", "behaviour")
GROUP_STUDIES = studies_of(ChoicesStudy, where=lambda study: study.group)


def group_results(wildcards):
    """What the summary reads and shows of the group, if the study has that level."""
    if not STUDIES[wildcards.study].group:
        return {}
    paths = tables(*GROUP_TABLES) | drawn(*GROUP_FIGURES)
    return {name: path.format(study=wildcards.study) for name, path in paths.items()}


rule group_level:
    input:
        fits=model_fits,
        data=data_files(GroupLevel),
        simulated=simulated_choices,
    output:
        **result_tables(*GROUP_TABLES),
    log:
        "logs/{study}/group_level.log",
    wildcard_constraints:
        study=GROUP_STUDIES,
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step("group_level", GroupLevel, seeded=True),
    shell:
        RUN_STEP


rule group_figures:
    input:
        **tables("group_models", "population", "shrunk", "behaviour"),
    output:
        **figures(*GROUP_FIGURES),
    log:
        "logs/{study}/group_figures.log",
    wildcard_constraints:
        study=GROUP_STUDIES,
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        **step("group_figures", GroupFigures),
    shell:
        RUN_STEP
