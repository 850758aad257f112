# A rule for each step that a kind of study lists in src/biaslab/studies/<kind>/steps.py.

from biaslab.running.wiring import records_stamp


def inputs(name):
    def paths(wildcards):
        made = [path for paths in WIRING.inputs(name, wildcards).values() for path in paths]
        # The content of users' files decides a rerun, not their dates.
        return [*made, *ancient(WIRING.data_files(name, wildcards)), records_stamp()]

    return paths


def job_file(name):
    return lambda wildcards: WIRING.job_file(name, wildcards)


def outputs(step):
    """The step's outputs. `--report` shows each study's page, which holds its figures and tables."""
    paths = step.outputs()
    if "report" in paths:
        caption = str(ROOT / "workflow/report/page.rst")
        paths["report"] = report(
            paths["report"], caption, category="Studies", labels={"study": "{study}"}
        )
    return list(paths.values())


wildcard_constraints:
    model=r"[\w-]+",
    part=r"\d+",


for name, step in WIRING.rules.items():

    rule:
        name:
            name
        input:
            inputs(name),
        output:
            outputs(step),
        log:
            WIRING.log(name),
        wildcard_constraints:
            study=WIRING.studies_with(name),
        # The longest jobs start first, so that no core waits for one at the end.
        priority: step.minutes
        threads: 1
        resources:
            mem_mb=step.mem_mb,
            runtime=step.minutes,
        params:
            job=job_file(name),
        shell:
            # -P keeps a user's own numpy.py or random.py in the working folder from being imported.
            "{PYTHON:q} -P -m biaslab.running {params.job:q} {log:q}"
