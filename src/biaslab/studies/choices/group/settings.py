"""Settings of the group level of a `choices` study."""

from pydantic import Field

from biaslab.settings.base import Count, Settings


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
