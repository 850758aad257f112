"""Coverage of the population intervals, and the gain from shrinkage, on simulated people.

Each person makes binary choices at four stimulus levels, with a bias and a sensitivity. Nobody's
parameters lie on the fitted grid. The intervals are for the mean bias.
"""

import numpy as np
from scipy.special import expit, log_expit

from biaslab.inference.contrasts import difference
from biaslab.inference.grid import Axis, Grid
from biaslab.inference.population import fit_population
from biaslab.inference.posterior import update

RUNS = 200
SHIFT = 0.4
STIMULI = np.array([-1.5, -0.5, 0.5, 1.5])
GRID = Grid({"bias": Axis(np.linspace(-2, 2, 17)), "slope": Axis(np.geomspace(0.3, 5, 7))})
BIAS = GRID.column("bias")
LOGITS = GRID.column("slope") * (STIMULI[:, None] + BIAS)
# Each maps a uniform number to a bias, and has a mean of -0.3.
SHAPES = {
    "even": lambda u: -0.3 + 2 * (u - 0.5),
    "skewed": lambda u: -0.8 + 2 * u**3,
    "two peaks": lambda u: np.where(u < 0.7, -0.9, 1.1),
    "identical": lambda u: np.full_like(u, -0.3),
}


def log_likelihood(bias, slope, trials, rng):
    chosen = rng.binomial(trials // 4, expit(slope[:, None] * (STIMULI + bias[:, None])))
    return chosen @ log_expit(LOGITS) + (trials // 4 - chosen) @ log_expit(-LOGITS)


def run(shape, people, trials, rng):
    def sample():
        return shape(rng.random(people)), np.exp(rng.uniform(-0.5, 1.2, people))

    def mean_of(bias, slope):
        return fit_population(GRID, log_likelihood(bias, slope, trials, rng)).mean(BIAS)

    bias, slope = sample()
    logs = log_likelihood(bias, slope, trials, rng)
    population = fit_population(GRID, logs)
    first = population.mean(BIAS)
    other_bias, other_slope = sample()
    rows = np.arange(people)
    low, high = first.interval()
    between = difference(mean_of(other_bias + SHIFT, other_slope), first)
    within = difference(mean_of(bias + SHIFT, slope), first, (rows, rows))
    null = difference(mean_of(bias, slope), first, (rows, rows))
    shrunk, alone = (
        np.mean((update(prior, logs).probabilities @ BIAS - bias) ** 2)
        for prior in (population.log_weights, GRID.log_prior)
    )
    return (
        low <= -0.3 <= high,
        between[1] <= SHIFT <= between[2],
        within[1] <= SHIFT <= within[2],
        not null[1] <= 0 <= null[2],
        within[1] > 0,
        shrunk,
        alone,
    )


def main():
    rng = np.random.default_rng(0)
    print("population people choices |  mean between within | false alarms  power | error ratio")
    for name, shape in SHAPES.items():
        for people, trials in [(10, 40), (50, 4), (50, 40), (500, 8)]:
            runs = np.array([run(shape, people, trials, rng) for _ in range(RUNS)])
            mean, between, within, alarms, power, shrunk, alone = runs.mean(axis=0)
            print(
                f"{name:10} {people:6} {trials:7} | {mean:5.3f} {between:7.3f} {within:6.3f} | "
                f"{alarms:12.3f} {power:6.2f} | {np.sqrt(shrunk / alone):11.2f}"
            )


if __name__ == "__main__":
    main()
