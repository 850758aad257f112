import pytest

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
def test_a_bad_setting_stops_the_run_in_one_line(lab, study, message):
    lab.configure(mine=study)
    done = lab.run()
    assert done.returncode == 1
    said = [line for line in done.stdout.splitlines() if not line.startswith("Using workflow")]
    assert said == [f"Error in mine.yaml: {message}"]
    assert not (lab.folder / "results").exists()
