import sys
from pathlib import Path

from biaslab.errors import InputError
from biaslab.settings.load import load_project
from biaslab.steps.leftovers import products, records_stamp, remove_leftovers

ROOT = Path(workflow.basedir)

try:
    PROJECT = load_project(ROOT / "config.yaml", config, workflow.overwrite_configfiles)
except InputError as error:
    sys.exit(f"Error in {error}")

STUDIES = PROJECT.studies


include: "workflow/rules/common.smk"
include: "workflow/rules/chains.smk"
include: "workflow/rules/tradeoff.smk"
include: "workflow/rules/anchoring.smk"
include: "workflow/rules/answers.smk"
include: "workflow/rules/choices.smk"
include: "workflow/rules/recovery.smk"
include: "workflow/rules/design.smk"
include: "workflow/rules/hard_problems.smk"
include: "workflow/rules/hidden_beliefs.smk"
include: "workflow/rules/planning_cost.smk"
include: "workflow/rules/publish.smk"


for defined in workflow.rules:
    if defined.output:
        defined.input_modifier = defined.output_modifier  # unset in a rule with no input
        defined.set_input(records_stamp())

PRODUCTS = products(STUDIES, [path for defined in workflow.rules for path in defined.output])


rule all:
    default_target: True
    input:
        [path for path, is_made in PRODUCTS.items() if is_made],


onstart:
    remove_leftovers(STUDIES, PRODUCTS)
