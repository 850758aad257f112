"""A model's priors as a grid of hypotheses, and the quantities to report about them."""

from dataclasses import dataclass

import numpy as np

from biaslab.arrays import Bools, Floats, Ints
from biaslab.inference.grid import Axis, Grid
from biaslab.models.settings import HABITS, Model
from biaslab.planning.batch import AgentBatch, agent_batch
from biaslab.planning.look_ahead import with_best_bounds
from biaslab.planning.size import DEFAULT_SIZE_LIMIT
from biaslab.planning.task import Task

BOUNDS = ("reward_bound", "update_bound")
_CHANCES = ("beta", "delta", "lapse", "learning_rate", "win_stay", "lose_shift", "work_chance")
_LIMITS = {
    **dict.fromkeys(_CHANCES, (0.0, 1.0)),
    **dict.fromkeys(("alpha", "discount", "planning_cost", "reward_bound"), (0.0, np.inf)),
    "update_bound": (1.0, np.inf),
}


@dataclass(frozen=True)
class Parameter:
    """One number that describes a hypothesis. It is a function of a single axis of the grid."""

    axis: str
    values: Floats
    """Its value at each position of that axis."""
    limits: tuple[float, float] = (-np.inf, np.inf)
    ordered: bool = True

    @property
    def is_free(self) -> bool:
        return len(np.unique(self.values)) > 1


class Hypotheses:
    """Every combination of a whole model's values."""

    def __init__(self, model: Model) -> None:
        self.model = model
        priors = model.numeric_priors()
        self.parameters = {
            name: Parameter(
                axis=(leader := model.leader(name)),
                values=np.array(priors[leader].values, dtype=float),
                limits=_LIMITS.get(name, (-np.inf, np.inf)),
                ordered=name != "sophisticated",
            )
            for name in priors
        }
        axes = {
            name: Axis(prior.values, prior.weights, ordered=name != "sophisticated")
            for name, prior in priors.items()
            if prior.same_as is None
        }
        if belief := model.belief:
            axes = {"belief": Axis(range(len(belief.values)), belief.weights, False), **axes}
            for world in sorted({world for one in belief.values for world in one}):
                shares = np.array([one.get(world, 0.0) for one in belief.values])
                self.parameters[f"belief_{world}"] = Parameter("belief", shares, (0, 1), False)
        # Habits come last and bounds before them, so that neighbouring hypotheses share a plan.
        self.grid = Grid(axes)
        self._columns: dict[str, Floats] = {}

    @property
    def free(self) -> list[str]:
        return [name for name, parameter in self.parameters.items() if parameter.is_free]

    @property
    def habits_per_policy(self) -> int:
        """How many hypotheses in a row differ in their habits alone."""
        used = {p.axis for name, p in self.parameters.items() if name not in HABITS}
        run = 1
        for name in reversed(HABITS):
            if name in used:
                break
            run *= len(self.grid.axes.get(name, [0]))
        return run

    def is_tied(self, name: str) -> bool:
        """Whether the parameter only copies another."""
        return self.parameters[name].axis not in (name, "belief")

    def column(self, name: str) -> Floats:
        """Each hypothesis's value of a parameter, free or fixed."""
        parameter = self.parameters[name]
        if len(parameter.values) == 1:
            return np.broadcast_to(parameter.values, self.grid.size)
        if name not in self._columns:
            self._columns[name] = parameter.values[self.grid.indices(parameter.axis)]
        return self._columns[name]

    def columns(self, chosen: Ints) -> dict[str, Floats]:
        return {name: self.column(name)[chosen] for name in self.parameters}

    @property
    def pays_to_plan(self) -> bool:
        return self.model.rule == "planner" and bool(self.parameters["planning_cost"].values.any())

    def agents(self, task: Task, chosen: Ints, size_limit: int = DEFAULT_SIZE_LIMIT) -> AgentBatch:
        """The chosen hypotheses of a planner model, as agents without their habits.

        A planning cost becomes the reward bound that it buys at this task's horizon.
        """
        costs = self.column("planning_cost")[chosen]
        return with_best_bounds(task, self.as_written(task, chosen), costs, size_limit)

    def as_written(self, task: Task, chosen: Ints) -> AgentBatch:
        """The agents before any has chosen its reward bound."""
        values = self.columns(chosen)
        belief = self.model.belief
        return agent_batch(
            task,
            # Only a Bernoulli bandit may leave out `utility`: its one reward is then worth 1.
            utility={name: values[name] for name in self.model.utility} or {"reward": 1.0},
            alpha=values["alpha"],
            discount=values["discount"],
            beta=values["beta"],
            delta=values["delta"],
            sophisticated=values["sophisticated"] > 0,
            reward_bound=values["reward_bound"],
            update_bound=values["update_bound"],
            beliefs=list(belief.values) if belief else [None],
            # The belief is the grid's first axis, and so its slowest.
            belief=chosen // (self.grid.size // len(belief.values)) if belief else 0,
        )

    def marginal(self, probabilities: Floats, name: str) -> tuple[Axis, Floats]:
        """A parameter's distinct values with their prior, and its posterior over them."""
        parameter = self.parameters[name]
        values, position = np.unique(parameter.values, return_inverse=True)
        prior = np.bincount(position, self.grid.axes[parameter.axis].weights)
        on_axis = self.grid.marginal(probabilities, parameter.axis)
        order = np.argsort(position, kind="stable")
        starts = np.searchsorted(position[order], np.arange(len(values)))
        posterior = np.add.reduceat(on_axis[..., order], starts, axis=-1)
        return Axis(values, prior, parameter.ordered), posterior

    def is_biased(self, horizon: int, learns: bool = True) -> Bools:
        """Present-biased or myopic. Exponential discounting is a consistent preference."""
        present_biased = (self.column("discount") > 0) | (self.column("beta") < 1)
        return present_biased | self.is_myopic(horizon, learns)

    def is_myopic(self, horizon: int, learns: bool = True) -> Bools:
        """A bound that no episode of this horizon reaches changes nothing, so it is no bias.

        Nor does an update bound, unless an outcome can tell the agent something.
        """
        biased = (self.column("reward_bound") < horizon - 1) | (self.column("planning_cost") > 0)
        # A sophisticated agent knows that it will go on learning, whatever its update bound.
        is_naive = self.column("sophisticated") == 0
        biased |= learns & is_naive & (self.column("update_bound") < horizon - 1)
        return biased
