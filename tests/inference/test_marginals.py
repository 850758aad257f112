import numpy as np
import pytest

from biaslab.inference.grid import Axis
from biaslab.inference.marginals import credible_interval, summarise

FLAGS = ("barely_moved", "at_edge", "too_coarse")
FIVE = Axis([0, 1, 2, 3, 4])


def flags(axis, mass, **options):
    summary = summarise(axis, np.array(mass, dtype=float), **options)
    return {name for name in FLAGS if getattr(summary, name)}


def test_intervals_sort_the_values_and_hold_at_least_their_level():
    axis = Axis([np.inf, 2, 0, 1])
    low, high = credible_interval(
        axis, np.array([[0.02, 0.5, 0.02, 0.46], [0.03, 0.5, 0.03, 0.44]])
    )
    assert low.tolist() == [1, 0] and high.tolist() == [2, np.inf]


@pytest.mark.parametrize(
    ("mass", "expected"),
    [
        ([0.02, 0.2, 0.56, 0.2, 0.02], set()),
        ([0.19, 0.2, 0.2, 0.2, 0.21], {"barely_moved"}),
        ([0, 0, 0.1, 0.3, 0.6], {"at_edge"}),
        ([1, 0, 0, 0, 0], {"at_edge"}),
        ([0, 0, 0.1, 0.55, 0.35], set()),
        ([0, 0.02, 0.96, 0.02, 0], {"too_coarse"}),
    ],
)
def test_flags(mass, expected):
    assert flags(FIVE, mass) == expected


def test_a_pile_is_found_on_a_fine_grid():
    mass = np.exp(np.arange(100) / 10)
    assert flags(Axis(np.arange(100)), mass / mass.sum()) == {"at_edge"}


def test_natural_limits_infinity_and_categories_are_not_edges():
    assert flags(FIVE, [0.7, 0.3, 0, 0, 0], limits=(0, np.inf)) == set()
    assert flags(Axis([1, 2, np.inf]), [0, 0, 1]) == set()
    assert flags(Axis([0, 1, 2], ordered=False), [0, 1, 0]) == set()
    assert flags(Axis(3), [1]) == set()


def test_the_edge_is_the_last_value_that_the_prior_allows():
    assert flags(Axis([0, 1, 2, 3], [1, 1, 1, 0]), [0, 0.2, 0.8, 0]) == {"at_edge"}


def test_impossible_data_have_no_summary():
    summary = summarise(FIVE, np.zeros(5))
    assert np.isnan(summary[:5]).all() and not any(summary[5:8])


def test_the_sd_is_undefined_only_with_mass_on_infinity():
    mass = np.array([[0.5, 0.5, 0], [0.5, 0, 0.5]])
    np.testing.assert_array_equal(summarise(Axis([1, 5, np.inf]), mass).sd, [2, np.nan])
