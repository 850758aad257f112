# What leaves the results folder: the report and the gallery.

from biaslab.settings.base import Settings
from biaslab.settings.record import record_of


report: "../report/workflow.rst"


rule findings_page:
    input:
        **summary(),
    output:
        page=reported("results/{study}/findings.html", "findings", "findings", caption="findings"),
    log:
        "logs/{study}/findings_page.log",
    wildcard_constraints:
        study=studies_of(Settings),
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    params:
        **step("findings_page", lambda study, wildcards: record_of(study, PROJECT.seed)),
    shell:
        RUN_STEP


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
        PYTHON + " -P -m biaslab.steps.gallery {input:q}"
