"""How far the cost ratios move when the beliefs or the scale are chosen differently."""

from collections.abc import Callable

import pandas as pd

from biaslab.errors import InputError
from biaslab.studies.anchoring.experiment import Experiment
from biaslab.studies.anchoring.fit import Fit

AS_FITTED = "as fitted"
_COLUMNS = ["condition", "cost_ratio", "tie_low", "tie_high", "loss", "scale", "proposal_sd"]


def sensitivity_table(fit: Fit) -> pd.DataFrame:
    """As `sensitivity.csv`. A variant that cannot be fitted stays blank, with a `note` on why."""
    experiment = fit.experiment
    other = "log" if experiment.model.scale == "linear" else "linear"
    variants: dict[str, Callable[[], Experiment]] = {
        "belief SDs halved": lambda: experiment.with_spread_times(0.5),
        "belief SDs doubled": lambda: experiment.with_spread_times(2),
        f"{other} scale": experiment.on_other_scale,
    }
    parts = [fit.point_costs().assign(variant=AS_FITTED, note="")]
    for variant, build in variants.items():
        try:
            parts.append(Fit.of(build()).point_costs().assign(variant=variant, note=""))
        except InputError as error:
            fault = str(error).partition(". ")[0]
            blank = {"condition": list(experiment.conditions), "variant": variant, "note": fault}
            parts.append(pd.DataFrame(blank))
    return pd.concat(parts, ignore_index=True)[["variant", *_COLUMNS, "note"]]
