# What leaves the results folder: the report and the gallery.


report: "../report/workflow.rst"


GALLERY = {
    "bandit_myopia": ["bounds"],
    "burn_in": ["trajectories"],
    "deadlines": ["behaviour"],
    "hard_problems": ["bias_by_dimension"],
    "hidden_beliefs": ["designs_without_controls"],
    "jacowitz_kahneman": ["adjustment"],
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
