# Studies of kind `choices`: each person's posterior under each model.

from biaslab.settings.choices import ChoiceExport, ChoicesStudy, Presentation, Reporting

CHOICE_TABLES = ("trends", "comparison", "parameters", "held_out", "marginals")
CHOICE_FIGURES = ("posterior_series", "model_probabilities", "parameters", "model_evidence")


def model_fit(study, wildcards):
    return study.fit_of(study.model_files()[wildcards["model"]])


def model_fits(wildcards):
    """Every model's fit, model by model and job by job."""
    study = STUDIES[wildcards.study]
    return [
        f"results/{wildcards.study}/likelihoods/{stem}.{part}.npz"
        for stem in study.model_files()
        for part in range(1, study.jobs + 1)
    ]


include: "simulation.smk"


rule agent_likelihoods:
    input:
        data=data_files(model_fit),
        simulated=simulated_choices,
    output:
        fit="results/{study}/likelihoods/{model}.{part}.npz",
    log:
        "logs/{study}/agent_likelihoods.{model}.{part}.log",
    wildcard_constraints:
        study=studies_of(ChoicesStudy),
        model=r"[\w-]+",
        part=r"\d+",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=120,
    params:
        **step("agent_likelihoods", model_fit),
    shell:
        RUN_STEP


rule posterior_series:
    input:
        fits=model_fits,
    output:
        **result_tables("series", "joint", *CHOICE_TABLES),
    log:
        "logs/{study}/posterior_series.log",
    wildcard_constraints:
        study=studies_of(ChoicesStudy),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **step("posterior_series", Reporting),
    shell:
        RUN_STEP


rule choice_probabilities:
    input:
        fits=model_fits,
        data=data_files(ChoiceExport),
        simulated=simulated_choices,
    output:
        **tables("choice_probabilities"),
        **result_tables("observations"),
    log:
        "logs/{study}/choice_probabilities.log",
    wildcard_constraints:
        study=studies_of(ChoicesStudy),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **step("choice_probabilities", ChoiceExport),
    shell:
        RUN_STEP


rule choice_figures:
    input:
        **tables("series", *CHOICE_TABLES),
    output:
        **figures(*CHOICE_FIGURES),
    log:
        "logs/{study}/choice_figures.log",
    wildcard_constraints:
        study=studies_of(ChoicesStudy),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        **step("choice_figures", Presentation),
    shell:
        RUN_STEP


include: "group.smk"


rule choices_summary:
    input:
        unpack(extra_findings),
        unpack(group_results),
        **tables("observations", *CHOICE_TABLES),
        **drawn(*CHOICE_FIGURES),
    output:
        **summary(),
    log:
        "logs/{study}/choices_summary.log",
    wildcard_constraints:
        study=studies_of(ChoicesStudy),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        **step("choices_summary", ChoicesStudy),
    shell:
        RUN_STEP
