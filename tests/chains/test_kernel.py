from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biaslab.chains.exact import evolve, expectations
from biaslab.chains.kernel import Kernel, grid_through
from biaslab.chains.sampler import sample_paths

BELIEFS = {
    "normal": lambda x: -0.5 * x**2,
    "two peaks": lambda x: np.logaddexp(-2 * (x - 1.5) ** 2, -0.5 * (x + 1) ** 2),
    "heavy tails": lambda x: -3 * np.log1p(x**2 / 5),
    "bounded": lambda x: np.where(x > -0.025, -x, -np.inf),
}
chains = given(st.sampled_from(sorted(BELIEFS)), st.floats(0.1, 5), st.floats(0.25, 8))
quick = settings(max_examples=25, deadline=None, derandomize=True)


def kernel_of(belief, anchor, proposal_sd):
    return Kernel(BELIEFS[belief], grid_through(anchor, -8, 8, 0.1), proposal_sd)


@quick
@chains
def test_mass_is_kept(belief, anchor, proposal_sd):
    for q in islice(evolve(kernel_of(belief, anchor, proposal_sd), np.array([anchor])), 20):
        assert q.masses.min() >= 0
        assert q.atoms[0] + q.masses.sum() == pytest.approx(1, abs=1e-12)


@quick
@chains
def test_detailed_balance_holds(belief, anchor, proposal_sd):
    kernel = kernel_of(belief, anchor, proposal_sd)
    flow = np.exp(kernel.log_density(kernel.points))[:, None] * kernel.transitions.toarray()
    np.testing.assert_allclose(flow, flow.T, rtol=1e-10, atol=1e-300)


@pytest.mark.parametrize("belief", ["two peaks", "heavy tails"])
def test_other_beliefs_agree_with_the_sampler(belief):
    exact = expectations(
        BELIEFS[belief], lambda x: x[:, None], 4, 1, 15, bounds=(-15, 18), spacing=0.1
    )
    paths = sample_paths(BELIEFS[belief], np.full(50_000, 4), 1, 15, np.random.default_rng(0))
    assert exact[:, 0] == pytest.approx(paths.mean(axis=1), abs=0.03)


def test_the_sampler_is_seeded_and_reaches_a_belief_in_many_dimensions():
    def run():
        starts, rng = np.full((2000, 5), 2.0), np.random.default_rng(3)
        return sample_paths(lambda x: -0.5 * (x**2).sum(axis=1), starts, 1, 150, rng)[-1]

    final = run()
    assert np.array_equal(final, run())
    assert np.cov(final.T) == pytest.approx(np.eye(5), abs=0.12)
    assert final.mean(axis=0) == pytest.approx(0, abs=0.1)
