"""The learners of bandits and task tables, against sums done on paper and independent fits."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats
from scipy.special import expit, log_ndtr, ndtr
from support.fitting import fit, frame, hypotheses, trials

import biaslab
from biaslab.models.choices.thompson import log_chances_of_highest
from biaslab.studies.choices.fit import fit_model
from biaslab.studies.choices.settings import Fitting
from biaslab.studies.choices.simulation import simulate_choices
from biaslab.tasks.gaussian_bandit import GaussianBandit
from biaslab.tasks.table import TableSettings

DRIFTING = GaussianBandit(("a", "b"), 3, prior_mean=1, prior_sd=2, reward_sd=2, drift_sd=1)
PULLS = frame("action,reward a,5 b,-8 a,0")
# Before each pull, the mean and variance of the arm chosen and of the other.
MEAN, VARIANCE = (
    np.array([[1, 1], [1, 3], [3, -4]]),
    np.array([[4, 4], [5, 3], [4, 1 + 20 / 9]]),
)
V, RU, TU = -np.diff(MEAN)[:, 0], -np.diff(VARIANCE**0.5)[:, 0], VARIANCE.sum(axis=1) ** 0.5


@pytest.mark.parametrize(
    ("priors", "expected"),
    [
        ({"rule": "bayesian", "alpha": 0.5, "bonus": 0}, expit(0.5 * V)),
        ({"rule": "bayesian", "alpha": 0.5, "bonus": 2}, expit(0.5 * (V + 2 * RU))),
        ({"rule": "thompson"}, ndtr(V / TU)),
        ({"rule": "hybrid", "value_weight": 2, "doubt_weight": 3}, ndtr(2 * V / TU + 3 * RU)),
        (
            {"rule": "delta_rule", "alpha": 1, "learning_rate": 0.5, "loss_rate": 0.25},
            expit(np.array([0, 0.5 - 2.75, 2.75 + 1.625])),
        ),
    ],
)
def test_a_learner_follows_its_equation(priors, expected):
    assert_allclose(fit(DRIFTING, PULLS, **priors).probability, expected)


def test_looking_ahead_adds_the_expected_excess_over_the_other_arm_until_the_last_pull():
    def excess(gap, sd):
        return stats.norm.expect(lambda z: sd * z - gap, lb=gap / sd) if sd else 0

    spread = np.log([[3], [2], [1]]) * VARIANCE / (VARIANCE + 4) ** 0.5
    bonus = np.vectorize(excess, otypes=[float])(np.abs(V)[:, None], spread)
    assert_allclose(
        fit(DRIFTING, PULLS, rule="lookahead", alpha=0.5, foresight=2).probability,
        expit(0.5 * (V + 2 * (bonus[:, 0] - bonus[:, 1]))),
    )


def test_optimism_is_another_prior_mean():
    shared = {"rule": "bayesian", "alpha": 0.5, "bonus": 1}
    richer = GaussianBandit(**{**vars(DRIFTING), "prior_mean": 4})
    assert_allclose(
        fit(DRIFTING, PULLS, **shared, optimism=1.5).probability,
        fit(richer, PULLS, **shared).probability,
    )


def test_with_wins_and_losses_the_greedy_learner_is_the_greedy_planner():
    task = biaslab.bernoulli_bandit(5, ["a", "b"], [[2, 1], [1, 3]])
    pulls = frame("action,reward a,1 a,0 b,1 a,0 b,0")
    assert_allclose(
        fit(task, pulls, rule="bayesian", alpha=4, bonus=0).probability,
        fit(task, pulls, alpha=4, reward_bound=0).probability,
    )


def test_thompsons_chances_among_narrow_and_wide_beliefs():
    means, sds = np.array([3.0, 0, 2.5, -4]), np.array([0.3, 10, 1, 2])

    def highest(x, arm):
        others = np.delete(stats.norm.cdf(x, means, sds), arm).prod()
        return stats.norm.pdf(x, means[arm], sds[arm]) * others

    exact = [integrate.quad(highest, -5, 70, (arm,), points=[2, 3, 4])[0] for arm in range(4)]
    assert_allclose(np.exp(log_chances_of_highest([*means], [*sds])), exact, atol=0.002)


def test_rewards_spread_as_the_task_says():
    keeper = hypotheses(rule="random", repeat=100)
    table = simulate_choices(keeper, DRIFTING, np.zeros(20_000, int), np.random.default_rng(0))
    rewards = table["reward"].to_numpy().reshape(-1, 3)
    assert_allclose(rewards.mean(axis=0), 1, atol=0.07)
    assert_allclose(np.cov(rewards.T), [[8, 4, 4], [4, 9, 5], [4, 5, 10]], atol=0.3)


def test_the_hybrids_weights_are_a_probit_regressions(shared_data):
    data = pd.read_csv(shared_data / "choices" / "gershman_2018.csv").query("subject <= 8")
    names = {"subject": "participant", "block": "episode", "trial": "step", "choice": "action"}
    task = GaussianBandit(("1", "2"), 10, prior_sd=10, reward_sd=10**0.5)
    flat = hypotheses(
        rule="hybrid", value_weight={"normal": [0, 50]}, doubt_weight={"normal": [0, 5]}
    )
    fitted = fit_model(flat, trials(task, data.rename(columns=names)), Fitting()).posteriors(flat)
    for person, (_, own) in enumerate(data.groupby("subject")):
        rows = []
        for _, block in own.groupby("block"):
            total, pulls = np.zeros(2), np.zeros(2)
            for arm, reward in zip(block["choice"] - 1, block["reward"], strict=True):
                variance = 1 / (1 / 100 + pulls / 10)
                mean, sd, other = variance * total / 10, variance**0.5, 1 - arm
                rows.append([(mean[arm] - mean[other]) / np.hypot(*sd), sd[arm] - sd[other]])
                total[arm], pulls[arm] = total[arm] + reward, pulls[arm] + 1
        best = optimize.minimize(lambda w, x: -log_ndtr(x @ w).sum(), [1, 0], (np.array(rows),))
        ours = [fitted.of_draws[person] @ flat.value(n, fitted.scores[person]) for n in flat.free]
        assert (np.abs(ours - best.x) < 0.3 * np.diag(best.hess_inv) ** 0.5).all()


@pytest.fixture
def maze(tmp_path):
    (tmp_path / "maze.csv").write_text(
        "state,action,next_state,probability,gold,mud\n"
        "hall,left,room,1,0,1\nhall,right,end,1,1,0\n"
        "room,left,end,0.5,0,0\nroom,left,vault,0.5,9,0\nroom,right,end,1,0,0\n"
    )
    settings = {"table": str(tmp_path / "maze.csv"), "start": "hall", "horizon": 2}
    return TableSettings.model_validate(settings | {"reward": {"gold": 1, "mud": -1}}).build()


def test_q_learning_passes_a_reward_back_and_may_remember_it(maze):
    moves = frame("episode,action,next_state 1,left,room 1,left,vault 2,left,room 2,left,end")
    assert trials(maze, moves).table["reward"].tolist() == [-1, 9, -1, 0]
    learner = {"rule": "q_learning", "alpha": 1, "learning_rate": 0.5, "trace": 0.4, "delta": 0.5}
    in_hall, in_room = -0.5 + 0.5 * 9 * 0.4 * 0.5, 0.5 * 9
    assert_allclose(fit(maze, moves, **learner).probability, expit([0, 0, in_hall, in_room]))
    assert_allclose(fit(maze, moves, **learner, across_episodes=False).probability, 0.5)


def test_a_simulated_q_learner_finds_the_vault_by_looking_one_state_ahead(maze):
    learners = hypotheses(rule="q_learning", alpha=1, learning_rate=0.2, trace=0, delta=[0, 1])
    player = np.arange(100).repeat(60)
    table = simulate_choices(learners, maze, player // 50, np.random.default_rng(0), player)
    late = table[(table["step"] == 0) & (table["episode"] % 60 >= 50)]
    blind, seeing = (late["action"] == "left").to_numpy().reshape(2, -1).mean(axis=1)
    assert blind == pytest.approx(expit(-1 - 1), abs=0.05)
    assert seeing > 0.5
