"""What leaves the results folder: the report and the gallery."""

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
