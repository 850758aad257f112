import json
import subprocess
import sys

import jsonschema
import pytest
import yaml
from support.workflow import ROOT

import biaslab
from biaslab.cli import main
from biaslab.running.schema import schema_text


def run(*arguments, cwd=None):
    command = [sys.executable, "-m", "biaslab", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


@pytest.mark.parametrize(("flag", "shown"), [("--help", "init"), ("--version", "biaslab 0.")])
def test_help_and_version_load_nothing_heavy(flag, shown):
    command = [sys.executable, "-X", "importtime", "-m", "biaslab", flag]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert shown in done.stdout
    assert not [name for name in ("numpy", "pydantic", "snakemake") if name in done.stderr]


def test_set_swaps_a_value_in_the_working_folders_config(lab):
    lab.write("config.yaml", "studies: {mine: {extends: burn_in, distances: 2}}")
    swap = ["--set", "studies.mine.distances=[3, 4]"]
    done = run(*swap, "results/mine/traces.csv", cwd=lab.folder)
    assert done.returncode == 0, done.stderr
    assert set(lab.table("mine", "traces")["distance"]) == {3, 4}


def test_broken_yaml_is_one_line(lab):
    lab.write("config.yaml", "studies: {mine: [}")
    done = run(cwd=lab.folder)
    assert done.returncode == 1
    assert done.stderr.startswith("Error in config.yaml, line 1:")
    assert done.stderr.count("\n") == 1


def test_init_never_overwrites(lab):
    lab.write("config.yaml", "mine")
    with pytest.raises(SystemExit, match="exists already"):
        main(["init", str(lab.folder)])
    assert [path.read_text() for path in lab.folder.iterdir()] == ["mine"]


def test_the_committed_schema_is_current():
    stored = (ROOT / "config.schema.json").read_text(encoding="utf-8")
    assert stored == schema_text(), "Run: ./run biaslab schema > config.schema.json"


@pytest.mark.parametrize("path", [ROOT / "config.yaml", *ROOT.glob("examples/*/config.yaml")])
def test_the_schema_accepts_our_configs(path):
    jsonschema.validate(yaml.safe_load(path.read_text(encoding="utf-8")), json.loads(schema_text()))


@pytest.mark.parametrize("study", [{"extends": "burn_in", "proposl_sd": 1}, {"prior_sd": 1}])
def test_the_schema_refuses_a_misspelt_key_or_no_kind(study):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"studies": {"mine": study}}, json.loads(schema_text()))


def test_the_citation_names_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == biaslab.__version__
