# The words that the other rule files are written in.

import shlex

from biaslab.steps.wiring import Wiring

WIRING = Wiring(PROJECT)
step = WIRING.step
studies_of = WIRING.studies_of

PYTHON = shlex.quote(sys.executable).replace("{", "{{").replace("}", "}}")
# -P keeps a user's own numpy.py or random.py in the working folder from being imported.
RUN_STEP = PYTHON + " -P -m {params.module} {params.job:q} {log:q}"


def data_files(uses):
    """The user's files in these settings. Their content decides a rerun, not their dates."""
    # Snakemake would take braces in a path for a wildcard.
    return lambda wildcards: ancient(
        [path for path in WIRING.data_files(uses, wildcards) if not set(path) & set("{}")]
    )


def tables(*names):
    """Tables of a study, by name: inputs, or outputs that stay out of the report."""
    return {name: f"results/{{study}}/{name}.csv" for name in names}


def reported(path, name, subcategory, caption=None):
    return report(
        path,
        caption=caption and str(ROOT / "workflow" / "report" / f"{caption}.rst"),
        category="{study}",
        subcategory=subcategory,
        labels={"name": name},
    )


def result_tables(*names):
    """Output tables that the report offers."""
    return {name: reported(path, name, "tables") for name, path in tables(*names).items()}


def drawn(*names):
    """Figures of a study, as inputs."""
    return {
        f"{name}_{form}": f"figures/{{study}}/{name}.{form}"
        for name in names
        for form in ("png", "pdf")
    }


def figures(*names):
    """Output figures. Each has its caption in workflow/report/<name>.rst."""
    outputs = drawn(*names)
    for name in names:
        outputs[f"{name}_png"] = reported(outputs[f"{name}_png"], name, "figures", caption=name)
    return outputs


def summary():
    return {"summary": "results/{study}/summary.md"}
