import os
import sys
from pathlib import Path

from biaslab.errors import InputError
from biaslab.running.build import Build, refuse
from biaslab.running.load import load_project
from biaslab.running.wiring import Wiring

ROOT = Path(workflow.basedir)
PYTHON = sys.executable
FLAGS = workflow.output_settings
IS_REAL = workflow.is_main_process and not FLAGS.dryrun

# Otherwise glibc returns each large temporary array to the system, which costs fits a twentieth.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**25))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**27))

try:
    PROJECT = load_project(ROOT / "config.yaml", config, workflow.configfiles)
except InputError as error:
    refuse(error, config, IS_REAL)

WIRING = Wiring(PROJECT)
BUILD = Build(WIRING)
if IS_REAL:
    BUILD.guard()
    if not (FLAGS.verbose or FLAGS.printshellcmds or FLAGS.quiet or FLAGS.debug_dag):
        BUILD.be_brief(logger)


rule all:
    default_target: True
    input:
        WIRING.targets(),


include: "workflow/rules/studies.smk"
include: "workflow/rules/publish.smk"


onstart:
    BUILD.start(log)


onsuccess:
    BUILD.succeed()


onerror:
    BUILD.fail()
