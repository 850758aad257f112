# A rule for each step that a kind of study lists in src/biaslab/studies/<kind>/steps.py.

import shlex

from biaslab.running.leftovers import records_stamp

# -P keeps a user's own numpy.py or random.py in the working folder from being imported.
PYTHON = shlex.quote(sys.executable).replace("{", "{{").replace("}", "}}") + " -P"


def inputs(name):
    def paths(wildcards):
        made = [path for paths in WIRING.inputs(name, wildcards).values() for path in paths]
        # Content decides a rerun, not dates. Snakemake would take braces for a wildcard.
        own = [path for path in WIRING.data_files(name, wildcards) if not set(path) & set("{}")]
        return [*made, *ancient(own), records_stamp()]

    return paths


def outputs(step):
    """The step's outputs. `--report` shows each study's page, which holds its figures and tables."""
    paths = step.outputs()
    if "findings" in paths:
        caption = str(ROOT / "workflow/report/findings.rst")
        paths["findings"] = report(
            paths["findings"], caption, category="Studies", labels={"study": "{study}"}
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
        threads: 1
        resources:
            mem_mb=step.mem_mb,
            runtime=step.minutes,
        params:
            **WIRING.params(name),
        shell:
            PYTHON + " -m biaslab.running.job {params.job:q} {log:q}"
