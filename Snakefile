import sys
from pathlib import Path

from biaslab.errors import InputError
from biaslab.running.leftovers import remove_leftovers
from biaslab.running.load import load_project
from biaslab.running.wiring import Wiring

ROOT = Path(workflow.basedir)

try:
    PROJECT = load_project(ROOT / "config.yaml", config, workflow.configfiles)
except InputError as error:
    sys.exit(f"Error in {error}")

WIRING = Wiring(PROJECT)


rule all:
    default_target: True
    input:
        WIRING.targets(),


include: "workflow/rules/studies.smk"
include: "workflow/rules/publish.smk"


onstart:
    remove_leftovers(PROJECT.studies, WIRING.targets())
