"""Runs release 0.1.0 itself, from git's history, and compares every cell with today's.

It takes minutes and needs seaborn, so pytest runs it only when it is named.
"""

import os
import shutil
import subprocess
import sys

import pytest
from support.release import PATHS, assert_kept, sampled
from support.workflow import ENVIRONMENT, ROOT

from biaslab.tables.results import read_result

COMMIT = "1249967"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    packed = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    if packed.returncode:
        pytest.skip("this clone lacks the release's commit")
    subprocess.run(["tar", "-x", "-C", folder], input=packed.stdout, check=True)
    return folder


def built(code, config, files, folder):
    """Builds with this code, in a copy of the release's own folder."""
    shutil.copytree(config.parent, folder, ignore=shutil.ignore_patterns("src", "profiles"))
    command = [sys.executable, "-m", "snakemake", *files, "-s", code / "Snakefile", "--cores", "1"]
    environment = ENVIRONMENT | {"PYTHONPATH": os.fspath(code / "src")}
    subprocess.run([*command, "--configfile", config.name], cwd=folder, env=environment, check=True)
    return [read_result(folder / file) for file in files]


@pytest.mark.parametrize("key", [key for key in PATHS if not key.startswith("small")])
def test_every_table_is_the_releases_on_this_machine(release, key, tmp_path):
    config, study = key.split(":")
    names = [file.removesuffix(".csv") for file in PATHS[key]["results"] if file.endswith(".csv")]
    files = [f"results/{study}/{name}.csv" for name in names]
    now = built(ROOT, release / config, files, tmp_path / "now")
    then = built(release, release / config, files, tmp_path / "then")
    assert names
    for name, *both in zip(names, now, then, strict=True):
        assert_kept(f"{key}:{name}", *(sampled(table, len(table)) for table in both))
