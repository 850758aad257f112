import pandas as pd
import pytest
from support.workflow import REFERENCE

import biaslab

ESTIMATES = pd.read_csv(REFERENCE / "anchoring" / "estimates.csv")
BELIEFS = pd.read_csv(REFERENCE / "anchoring" / "beliefs.csv")


def test_every_public_name_is_documented_in_code():
    assert all(getattr(biaslab, name).__doc__ for name in biaslab.__all__)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"resamples": 1}, "resamples: 1 is out of range. Use 200 or more"),
        ({"units": "item"}, "proposal_sd: `units: item` needs it"),
        ({"scale": "logs"}, "scale: 'logs' is not a choice"),
    ],
)
def test_fit_cost_ratio_checks_its_arguments_as_the_config_does(arguments, message):
    with pytest.raises(biaslab.InputError, match=message):
        biaslab.fit_cost_ratio(ESTIMATES, BELIEFS, **arguments)


def test_fit_cost_ratio_warns_of_rows_that_it_leaves_out():
    answers = pd.DataFrame({"item": "item_1", "anchor": 100, "estimate": [105, 108, "no idea"]})
    with pytest.warns(UserWarning, match=r"left out: 1 \(not a number\)"):
        biaslab.fit_cost_ratio(answers, BELIEFS)
