import pytest
import yaml
from support.workflow import ROOT

from biaslab.errors import InputError
from biaslab.running.load import load_project

WEIGHTS = {"alpha": {"values": [1, 10], "weights": [0.2, 0.3, 0.5]}}


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (
            {"extends": "burn_in", "proposl_sd": 1},
            "studies.mine.proposl_sd: unknown key. Did you mean 'proposal_sd'?",
        ),
        (
            {"extends": "burn_in", "prior_sd": -1},
            "studies.mine.prior_sd: -1 is too small. Use a number above 0.",
        ),
        (
            {"extends": "procrastination", "priors": WEIGHTS},
            "studies.mine.priors.alpha.weights: 3 weights for 2 values. Give one weight per value.",
        ),
    ],
)
def test_a_bad_setting_is_told_in_one_line(study, message):
    with pytest.raises(InputError) as caught:
        load_project(ROOT / "config.yaml", {"studies": {"mine": study}})
    assert str(caught.value) == f"the command line: {message}"


def loaded(tmp_path, study, *swaps, name="mine"):
    """A study as the Snakefile gets it: Snakemake has read the file its own way."""
    file = tmp_path / "mine.yaml"
    file.write_text(f"studies: {{{name}: {study}}}")
    gathered = yaml.safe_load(file.read_text()) | {"set": list(swaps)}
    return load_project(ROOT / "config.yaml", gathered, [file]).studies[name]


def bandit(arms):
    return f"{{extends: bandit_myopia, task: {{name: bernoulli_bandit, horizon: 3, arms: {arms}}}}}"


@pytest.mark.parametrize(
    "labels", ["010, 020", "1.10, 1.1", "0x1A, 1_0", "1:30, +1", "1e3, 2.5e-1", ".5, .inf", "08, 1"]
)
def test_a_label_that_looks_like_a_number_stays_as_written(tmp_path, labels):
    twin = loaded(tmp_path, bandit(labels.split(", ")))
    assert loaded(tmp_path, bandit(f"[{labels}]")).model_dump_json() == twin.model_dump_json()
    swapped = loaded(tmp_path, bandit(2), f"studies.mine.task.arms=[{labels}]")
    assert swapped.model_dump_json() == twin.model_dump_json()


@pytest.mark.parametrize("labels", ["yes, no", "on, off", "2024-01-01, 2024-01-02", "a, null"])
def test_any_other_label_that_yaml_changes_is_to_be_quoted(tmp_path, labels):
    with pytest.raises(InputError, match=r"task\.arms: .* Put it in quotes"):
        loaded(tmp_path, bandit(f"[{labels}]"))


@pytest.mark.parametrize("written", ["1e7", "1E+7", "1.0e7", "10_000_000", "0.1e8"])
def test_a_whole_number_may_have_an_exponent(tmp_path, written):
    assert loaded(tmp_path, f"{{extends: bandit, size_limit: {written}}}").size_limit == 10**7
    swap = f"studies.mine.size_limit={written}"
    assert loaded(tmp_path, "{extends: bandit}", swap).size_limit == 10**7


@pytest.mark.parametrize(
    ("written", "message"),
    [("010", "YAML reads 010 as 8"), ("1:30", "YAML reads 1:30 as 90"), ("15e-1", "whole number")],
)
def test_a_number_is_never_misread(tmp_path, written, message):
    with pytest.raises(InputError, match=message):
        loaded(tmp_path, f"{{extends: bandit, size_limit: {written}}}")


def test_a_swap_finds_studies_and_models_whose_names_have_dots(tmp_path):
    study = "{extends: bandit, models: {v1.5: {discount: 1}}}"
    swapped = loaded(tmp_path, study, "studies.exp.2.models.v1.5.discount=2", name="exp.2")
    assert swapped == loaded(tmp_path, study.replace("discount: 1", "discount: 2"))


def test_a_huge_file_is_refused_by_its_size(tmp_path):
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(5 * 10**9)
    with pytest.raises(InputError, match=r"studies\.mine\.choices: huge\.csv is larger than"):
        loaded(tmp_path, f"{{extends: bandit, choices: {huge}}}")
