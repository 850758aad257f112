import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biaslab.errors import InputError
from biaslab.settings.base import NonNegative
from biaslab.settings.messages import validated
from biaslab.settings.priors import Prior

Alpha = Prior[NonNegative]


@pytest.mark.parametrize(
    ("written", "values", "weights"),
    [
        (2, [2], [1]),
        ("1e-3", [0.001], [1]),
        ([0, 1], [0, 1], [0.5, 0.5]),
        ({"values": [1, 2], "weights": [1, 3]}, [1, 2], [0.25, 0.75]),
        ({"from": 0, "to": 0.3, "count": 4}, [0, 0.1, 0.2, 0.3], [0.25] * 4),
        ({"from": 0.1, "to": 100, "count": 4, "log": True}, [0.1, 1, 10, 100], [0.25] * 4),
        ([1, 2, 1, 1], [1, 2], [0.75, 0.25]),
        ({"values": [1, 2], "weights": [0, 3]}, [2], [1]),
    ],
)
def test_each_way_to_write_a_prior(written, values, weights):
    prior = validated(Alpha, written)
    assert (list(prior.values), list(prior.weights)) == (values, weights)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"values": [1, 2], "weights": [1]}, "alpha.weights: 1 weights for 2 values. Give one"),
        ({"values": [1, 2], "weight": [1, 1]}, "alpha.weight: unknown key. Did you mean 'weights'"),
        ({"values": [1], "weights": [0]}, "alpha.weights: all weights are 0"),
        ({"from": 0, "to": 1, "count": 3, "log": True}, "alpha.from: a log range cannot reach 0"),
        ({"from": 0, "to": 1}, "alpha.count: this key is required"),
        ({"same_as": "beta", "values": [1]}, "alpha: `same_as` goes alone"),
        ([1, -1], "alpha: -1 is out of range. Use 0 or more"),
        ("lots", "alpha: 'lots' is not a number"),
        (True, "alpha: true is not a number"),
        ([], "alpha: the prior has no values"),
    ],
)
def test_a_bad_prior_names_its_key(written, message):
    with pytest.raises(InputError) as error:
        validated(Alpha, written, "alpha")
    assert str(error.value).startswith(message)


@given(st.lists(st.tuples(st.floats(0, 1e6), st.floats(1e-6, 1e6)), min_size=1))
def test_a_prior_reaches_a_job_unchanged(pairs):
    values, weights = zip(*pairs, strict=True)
    prior = validated(Alpha, {"values": values, "weights": weights})
    assert math.isclose(sum(prior.weights), 1)
    assert Alpha.model_validate_json(prior.model_dump_json()) == prior
