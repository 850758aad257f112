"""Which models an anchoring study compares: the built-in ones, and the user's own."""

import re
from typing import Self

from pydantic import Field, model_validator

from biaslab.models.anchoring.base import AnchoringModel
from biaslab.models.anchoring.built_in import BUILT_IN
from biaslab.settings.base import Settings, fault_at
from biaslab.settings.outside import ClassRef

TOGETHER = "built-in"
"""The name of the job that fits the built-in models, which share their tabulated chains."""


class OwnModel(Settings):
    rule: ClassRef = Field(description="A subclass of `biaslab.AnchoringModel`: `models.py:Mine`.")

    def build(self, name: str) -> AnchoringModel:
        return self.rule.load(AnchoringModel, {k: type(v) for k, v in BUILT_IN.items()})(name)


class Models(Settings):
    models: dict[str, OwnModel] = Field(
        default={}, description="Your own models, by name. They join the built-in ones."
    )

    def all_models(self) -> dict[str, AnchoringModel]:
        """The model that ignores the anchor, which is the simplest, comes last."""
        found = BUILT_IN | {name: own.build(name) for name, own in self.models.items()}
        return dict(sorted(found.items(), key=lambda pair: pair[1].order))

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name in self.models:
            if name in (*BUILT_IN, TOGETHER, *_COLUMNS) or not re.fullmatch(r"[\w-]+", name):
                problem = "this name is taken, or holds more than letters, digits, _ and -."
                raise fault_at(f"models.{name}", f"{problem} Choose another.")
        return self


# Each model gets a column beside these in `answer_distributions.csv`.
_COLUMNS = (
    *("item", "condition", "anchor_low", "anchor_high", "n", "belief", "observed_centre"),
    *("bin_low", "bin_high", "observed", "model", "share"),
)
