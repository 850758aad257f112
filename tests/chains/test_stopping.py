from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biaslab.chains import gaussian
from biaslab.chains.stopping import GeometricDecay, optimal_iterations, stopping_thresholds

OPTIMA = pd.read_csv(Path(__file__).parents[1] / "reference/anchoring/optimal_iterations.csv")


@pytest.mark.parametrize("distance", range(1, 6))
def test_optima_match_the_reference(distance):
    rows = OPTIMA[OPTIMA.distance == distance]
    chain = gaussian.trace(0, distance, np.sqrt(0.5), 1)
    best = optimal_iterations(chain.error, rows.cost_ratio.to_numpy())
    assert best.tolist() == rows.iterations.tolist()
    assert distance - chain.mean[best] == pytest.approx(rows.bias, abs=1e-4 * distance)


@settings(deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 40), min_size=1, max_size=25), st.integers(0, 80))
def test_the_optimum_is_the_global_minimum_and_the_least_on_ties(errors, quarters):
    errors, cost = np.array(errors, dtype=float), quarters / 4
    expected = np.argmin(errors + cost * np.arange(len(errors)))
    assert optimal_iterations(errors, np.array([cost]))[0] == expected


def test_near_anchors_never_move_and_one_sd_out_even_free_thinking_stops():
    errors = gaussian.standard_traces(np.array([0.0, 0.5, 0.84, 0.9, 1.0]), 1.0).error
    free = (stopping_thresholds(errors) > 0).sum(axis=1)
    assert free[:3].tolist() == [0, 0, 0]
    assert free[3] > 0
    assert free[4] == 3
    assert errors[4, 3] < gaussian.LIMIT_ERROR


def test_no_anchor_moves_at_a_cost_above_four_tenths():
    errors = gaussian.standard_traces(np.linspace(0, 30, 61), 1.0).error
    assert 0.39 < stopping_thresholds(errors).max() < 0.4


def test_the_closed_form_is_right_for_a_geometric_gap():
    gaps, costs = 5 * 0.8 ** np.arange(200), np.array([0.001, 0.05, 0.5, 3])
    decay = GeometricDecay.fit(gaps)
    assert (decay.size, decay.rate) == pytest.approx((5, 0.8))
    assert decay.iterations(costs) == pytest.approx(optimal_iterations(gaps, costs), abs=0.55)
    assert decay.gap_left(costs) == pytest.approx([*(costs[:3] / np.log(1.25)), 5])
