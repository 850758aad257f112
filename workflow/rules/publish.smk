# What leaves the results folder: the index, the report and the gallery.

from biaslab.running.fingerprints import code_hash


report: "../report/workflow.rst"


rule index_page:
    input:
        [f"results/{study}/report.html" for study in PROJECT.studies],
    output:
        "results/index.html",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    params:
        code=code_hash("biaslab.running.index_page", with_wording=True),
    shell:
        "{PYTHON:q} -P -m biaslab.running.index_page {output:q} {input:q}"


GALLERY = {
    "bandit_myopia": ["bounds"],
    "burn_in": ["trajectories"],
    "deadlines": ["behaviour"],
    "hard_problems": ["bias_by_dimension"],
    "hidden_beliefs": ["designs_without_controls"],
    "jacowitz_kahneman": ["adjustment"],
    "patience": ["effects"],
    "planning_cost": ["two_biases"],
    "procrastination": ["posterior_series"],
    "restaurant": ["paths"],
}


rule gallery:
    """Refresh the committed pictures. With no output, this never passes for up to date."""
    input:
        [f"figures/{study}/{name}.png" for study, names in GALLERY.items() for name in names],
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    shell:
        "{PYTHON:q} -P -m biaslab.running.gallery {input:q}"
