"""Rivals and habits, solved on paper, and simulated against their own likelihoods."""

import math

import numpy as np
import pytest
from pytest import approx
from support.fitting import fit, frame, hypotheses, quantity, trials

from biaslab.errors import InputError
from biaslab.studies.choices.scoring import log_likelihoods
from biaslab.studies.choices.settings import Limits
from biaslab.studies.choices.simulation import simulate_choices
from biaslab.tasks.bernoulli_bandit import bernoulli_bandit
from biaslab.tasks.procrastination import procrastination

PULLS = frame("episode,action,reward 1,arm0,1 1,arm0,0 1,arm2,0 1,arm2, 2,arm2,")
THREE_ARMS = bernoulli_bandit(4, 3)


def test_random_choice_is_uniform():
    assert fit(THREE_ARMS, PULLS, rule="random").probability == approx([1 / 3] * 5)


def test_repeating_multiplies_the_odds_within_an_episode_only():
    fitted = fit(THREE_ARMS, PULLS, rule="random", repeat=math.log(4))
    assert fitted.probability == approx([1 / 3, 4 / 6, 1 / 6, 4 / 6, 1 / 3])


def test_win_stay_lose_shift_shares_a_shift_among_the_other_arms():
    fitted = fit(THREE_ARMS, PULLS, rule="win_stay_lose_shift", win_stay=0.9, lose_shift=0.6)
    assert fitted.probability == approx([1 / 3, 0.9, 0.3, 0.4, 1 / 3])


def test_strict_win_stay_lose_shift_needs_a_lapse_to_allow_a_slip():
    assert fit(THREE_ARMS, PULLS, rule="win_stay_lose_shift").log_evidence == [-np.inf]
    fitted = fit(THREE_ARMS, PULLS, rule="win_stay_lose_shift", lapse=0.3)
    assert fitted.probability == approx([1 / 3, 0.8, 0.45, 0.1, 1 / 3])


def test_the_delta_rule_learns_the_chosen_arm_and_forgets_between_episodes():
    values = np.array([[4, 4, 4], [6, 4, 4], [3, 4, 4], [3, 4, 2], [4, 4, 4]]) / 8
    odds = np.exp(2 * values)
    expected = odds[range(5), [0, 0, 2, 2, 2]] / odds.sum(axis=1)
    fitted = fit(THREE_ARMS, PULLS, rule="delta_rule", alpha=2, learning_rate=0.5)
    assert fitted.probability == approx(expected)


def test_the_delta_rule_remembers_more_than_the_last_pull():
    pulls = frame("episode,action,reward 1,arm0,1 1,arm1,0 1,arm0, 2,arm0,0 2,arm1,0 2,arm0,")
    priors = {"alpha": 1, "learning_rate": 1, "initial_value": 0}
    fitted = fit(bernoulli_bandit(3), pulls, rule="delta_rule", **priors)
    assert fitted.probability[[2, 5]] == approx([math.e / (1 + math.e), 0.5])


def test_a_constant_chance_makes_the_day_geometric():
    submissions = frame("participant,deadline,day a,4,2 b,4,")
    fitted = fit(procrastination(4), submissions, rule="constant_chance", work_chance=0.2)
    assert np.exp(fitted.log_evidence) == approx([0.8**2 * 0.2, 0.8**6])
    assert quantity(fitted, "work_last_minute") == approx(0.2)


HABITS = {"repeat": 0.7, "lapse": 0.1}


@pytest.mark.parametrize(
    ("task", "priors"),
    [
        (bernoulli_bandit(3), {"alpha": [1, 6], "reward_bound": 1}),
        (bernoulli_bandit(3), {"rule": "delta_rule", "alpha": 5, "learning_rate": [0.1, 0.8]}),
        (bernoulli_bandit(3), {"rule": "win_stay_lose_shift", "win_stay": [0.3, 0.9]}),
        (procrastination(2), {"rule": "constant_chance", "work_chance": [0.2, 0.6]}),
        (procrastination(2), {"utility": {"reward": 2, "work_cost": -1}, "alpha": [0.3, 3]}),
    ],
)
def test_simulated_choices_follow_the_likelihood(task, priors):
    """Under the truth, the likelihood ratio of any other hypothesis averages to one."""
    model, count = hypotheses(**priors, **HABITS), 4000
    rng = np.random.default_rng(0)
    truth = np.arange(count) % 2
    choices = simulate_choices(model, task, truth, rng)
    table = log_likelihoods(
        model, trials(task, choices.assign(participant=choices["episode"])), Limits()
    )
    for own in (0, 1):
        rows = table[truth == own]
        ratio = np.exp(rows[:, 1 - own] - rows[:, own])
        assert abs(ratio.mean() - 1) < 4 * ratio.std() / math.sqrt(len(ratio))
        assert (rows[:, own] - rows[:, 1 - own]).mean() > 0


def test_simulated_habits_have_their_stated_size():
    model = hypotheses(rule="random", repeat=math.log(9), lapse=0.5)
    choices = simulate_choices(
        model, bernoulli_bandit(2), np.zeros(10_000, int), np.random.default_rng(0)
    )
    first, second = choices["action"].to_numpy().reshape(-1, 2).T
    assert (first == second).mean() == approx(0.5 * 0.9 + 0.25, abs=0.015)


def test_a_rule_that_needs_rewards_cannot_be_simulated_without_them():
    with pytest.raises(InputError, match="reads 'reward', which this task does not simulate"):
        simulate_choices(
            hypotheses(rule="win_stay_lose_shift"),
            procrastination(2),
            np.zeros(1, int),
            np.random.default_rng(0),
        )
