import numpy as np
import pytest
from numpy.testing import assert_allclose

from biaslab.inference.contrasts import difference
from biaslab.inference.grid import Axis, Grid
from biaslab.inference.population import _Problem, fit_population
from biaslab.inference.posterior import update
from biaslab.inference.tilts import Tilts

GRID = Grid({"mean": Axis(np.linspace(-3, 3, 25))})
VALUES = GRID.column("mean")


def measure(truth, noise, rng):
    seen = rng.normal(truth, noise)
    return -0.5 * ((seen[:, None] - VALUES) / noise) ** 2


def test_shrunk_estimates_have_less_error():
    rng = np.random.default_rng(0)
    truth = rng.normal(0.5, 0.5, 200)
    logs = measure(truth, 1.0, rng)
    shrunk, alone = (
        np.sqrt(np.mean((update(prior, logs).probabilities @ VALUES - truth) ** 2))
        for prior in (fit_population(GRID, logs).log_weights, GRID.log_prior)
    )
    best_possible = (0.5**-2 + 1) ** -0.5
    assert shrunk < 0.6 * alone and shrunk < 1.1 * best_possible


def test_precise_people_give_the_t_interval():
    indices = np.random.default_rng(1).binomial(24, 0.6, 400)
    logs = np.where(np.arange(25) == indices[:, None], 0, -np.inf)
    sample = VALUES[indices]
    margin = 1.966 * sample.std(ddof=1) / 20
    interval = fit_population(GRID, logs).mean(VALUES).interval()
    assert_allclose(interval, [sample.mean() - margin, sample.mean() + margin], atol=0.1 * margin)


def test_differences_cover_the_truth_and_pairing_narrows_them():
    rng = np.random.default_rng(2)
    rows, paired, between, unpaired = np.arange(30), [], [], []
    for _ in range(100):
        people, others = rng.normal(-0.3, 0.8, (2, 30))
        first, again, second = (
            fit_population(GRID, measure(truth, 0.5, rng)).mean(VALUES)
            for truth in (people, people[::-1] + 0.5, others + 0.5)
        )
        paired.append(difference(again, first, (rows[::-1], rows)))
        unpaired.append(difference(again, first))
        between.append(difference(second, first))
    for _, low, high in (np.transpose(paired), np.transpose(between)):
        assert np.mean((low <= 0.5) & (high >= 0.5)) >= 0.9
    assert np.ptp(paired, axis=1).mean() < 0.7 * np.ptp(unpaired, axis=1).mean()


def test_data_that_say_nothing_leave_the_mean_open_however_many_people():
    population = fit_population(GRID, np.zeros((2000, 25)))
    assert_allclose(population.log_weights, GRID.log_prior, atol=1e-9)
    assert population.mean(VALUES).interval() == (-3, 3)


def test_correlated_parameters_are_learned():
    grid = Grid({"a": Axis([0, 1]), "b": Axis([5, np.inf])})
    logs = np.where(np.eye(4), 0, -np.inf)
    population = fit_population(grid, logs, np.array([450.0, 50, 50, 450]))
    assert_allclose(np.exp(population.log_weights), [0.45, 0.05, 0.05, 0.45], atol=0.005)


def test_well_known_parameters_do_not_drag_an_unknown_one_along():
    grid = Grid({name: Axis([0, 1]) for name in ("a", "b", "c", "unknown")})
    logs = -9 * sum(map(grid.column, "abc")) + np.random.default_rng(0).normal(0, 0.003, (7, 16))
    mean = fit_population(grid, logs).mean(grid.column("unknown"))
    assert 0.4 < mean.value < 0.6  # a prior on the coefficients themselves gives 0.04
    assert mean.interval() == (0, 1)


def test_an_interval_spans_the_peaks_that_the_climbs_reach(monkeypatch):
    grid = Grid({"other": Axis([0, 1]), **GRID.axes})
    logs = np.tile(measure(np.ones(300), 0.5, np.random.default_rng(4)), 2)
    assert fit_population(grid, logs).mean(grid.column("mean")).interval()[0] > 0.8
    climb = _Problem.peak
    monkeypatch.setattr(_Problem, "peak", lambda self, stride: climb(self, stride) * (stride != 1))
    mean = fit_population(grid, logs).mean(grid.column("mean"))
    assert mean.value == pytest.approx(1, abs=0.1) and mean.interval()[0] <= 0


def test_the_derivatives_of_the_prior_match_finite_differences():
    axes = {"a": Axis([1, 2, 3], [0, 1, 2]), "fixed": Axis([1]), "b": Axis([4, 0, 9, 2])}
    tilts = Tilts(Grid(axes | {"c": Axis([0, 1], ordered=False)}))
    point = np.random.default_rng(0).normal(0, 0.5, tilts.table.shape[1])

    def slopes(of):
        steps = 1e-6 * np.eye(len(point))
        return np.array([of(point + step) - of(point - step) for step in steps]).T / 2e-6

    jacobian, bend = tilts.derivatives(point)
    assert_allclose(jacobian, slopes(tilts.standard), atol=1e-7)
    assert_allclose(
        bend, slopes(lambda at: tilts.standard(point) @ tilts.derivatives(at)[0]), atol=1e-6
    )


def test_counts_equal_repeats_and_impossible_people_change_nothing():
    logs = measure(np.array([-1.0, 0, 2]), 0.5, np.random.default_rng(3))
    repeated = fit_population(GRID, logs[[0, 0, 1, 2, 2, 2]]).mean(VALUES)
    logs = np.vstack([logs, np.full(25, -np.inf)])
    weighted = fit_population(GRID, logs, np.array([2.0, 1, 3, 5])).mean(VALUES)
    assert weighted.interval() == pytest.approx(repeated.interval())


def test_one_person_has_no_interval_and_no_parameter_needs_no_fit():
    assert np.isnan(fit_population(GRID, -(VALUES[None] ** 2)).mean(VALUES).interval()).all()
    assert fit_population(Grid({}), np.zeros((3, 1))).log_weights == pytest.approx([0])
