"""Settings of the group level of a `choices` study."""

from collections.abc import Collection

from pydantic import Field

from biaslab.inference.terms import covariates
from biaslab.settings.base import Count, Positive, Settings
from biaslab.settings.files import TableFile

SAMPLED_TABLES = (
    *("population", "population_weights", "shrunk", "condition_differences"),
    *("effects", "population_evidence", "evidence", "diagnostics", "draws"),
    *("unit_draws", "split_evidence"),
)
"""What the population of one model with continuous priors adds to the group's tables."""


class PopulationPriors(Settings):
    """In scores, whose prior SD is 1."""

    spread_sd: Positive = Field(
        default=1.0, description="Scale of the half-normal prior on a spread."
    )
    effect_sd: Positive = Field(default=0.5, description="Prior SD of an effect.")


class Effects(Settings):
    people: TableFile | None = Field(
        default=None, description="A row per participant, with covariates."
    )
    effects: dict[str, str] = Field(
        default={}, description='A formula for a parameter: `{discount: "group + age"}`.'
    )
    population: PopulationPriors = Field(
        default=PopulationPriors(), description="The priors of the population."
    )

    def effects_in(self, parameters: Collection[str]) -> dict[str, str]:
        return {name: formula for name, formula in self.effects.items() if name in parameters}

    def named_covariates(self) -> list[str]:
        names = (name for formula in self.effects.values() for name in covariates(formula))
        return list(dict.fromkeys(names))


class Grouping(Settings):
    group: bool = Field(
        default=True,
        description="Whether to compare models, populations and behaviour for the whole group.",
    )
    simulated_episodes: Count = Field(
        default=10_000,
        le=1_000_000,
        description="How many episodes each model plays, to set beside the real behaviour.",
    )
