"""The tables of the fit to single answers."""

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.inference.grid import Axis
from biaslab.inference.marginals import credible_interval, summarise
from biaslab.inference.posterior import model_probabilities
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.studies.anchoring.answers.study import Condition, Result

DECISIVE_ODDS = 20
"""A model ties with the best unless the odds against it reach this, and two standard errors."""

FLAGS = ("barely_moved", "at_edge", "too_coarse")
_INTERVAL = ("parameter", "estimate", "ci_low", "ci_high")
POSTERIOR_COLUMNS = ["condition", "model", *_INTERVAL, "people_low", "people_high", *FLAGS]
PEOPLE_COLUMNS = ["participant", "condition", "model", *_INTERVAL, "barely_moved"]
_EVIDENCE = ["log_evidence", "model_probability"]
_AGAINST_BEST = ["difference", "difference_se", "ties_with_best"]


def posterior_table(conditions: list[Condition]) -> pd.DataFrame:
    """As `answer_posteriors.csv`. The row of a model's own parameter is of the median person."""
    rows = []
    for condition in conditions:
        for result in condition.results.values():
            model = result.model
            for name, parameter in _parameters(model).items():
                axis = result.fit.grid.axes[name]
                row: dict[str, object] = {"condition": condition.label, "model": model.name}
                row["parameter"] = parameter
                row |= {
                    k: v.item() for k, v in _summary(model, parameter, axis, result.marginals[name])
                }
                if name == "median":
                    ends = credible_interval(axis, result.population, 0.8)
                    row |= {"people_low": ends[0].item(), "people_high": ends[1].item()}
                rows.append(
                    row | {"conditional_on": _assumptions(condition, model, name != "lapse")}
                )
    return pd.DataFrame(rows, columns=[*POSTERIOR_COLUMNS, "conditional_on"])


def marginal_table(conditions: list[Condition]) -> pd.DataFrame:
    """As `answer_marginals.csv`: the posterior probability of each value of each parameter."""
    rows = [
        (condition.label, model, parameter, value, round(chance, 9))
        for condition in conditions
        for model, result in condition.results.items()
        for name, parameter in _parameters(result.model).items()
        for value, chance in zip(
            result.fit.grid.axes[name].values, result.marginals[name], strict=True
        )
    ]
    return pd.DataFrame(rows, columns=["condition", "model", "parameter", "value", "probability"])


def people_table(conditions: list[Condition]) -> pd.DataFrame:
    """As `answer_people.csv`: a row for each participant, condition and model."""
    columns, parts = [*PEOPLE_COLUMNS, *_EVIDENCE, "conditional_on"], []
    for condition in conditions:
        if not (names := condition.participants):
            continue
        evidence = np.stack([r.fit.personal_evidence for r in condition.results.values()], axis=1)
        chances = model_probabilities(evidence)
        for m, result in enumerate(condition.results.values()):
            model = result.model
            own = dict(_personal_summary(model, result)) if model.parameter else {}
            part = pd.DataFrame({"participant": names, "condition": condition.label, **own})
            parts.append(
                part.assign(
                    model=model.name,
                    parameter=model.parameter,
                    log_evidence=evidence[:, m].round(6),
                    model_probability=chances[:, m].round(6),
                    conditional_on=_assumptions(condition, model),
                )
            )
    table = pd.concat(parts) if parts else pd.DataFrame(columns=columns)
    return table.reindex(columns=columns).sort_values(columns[:2], kind="stable", ignore_index=True)


def evidence_table(conditions: list[Condition]) -> pd.DataFrame:
    """As `answer_evidence.csv`: the models, best first, over all conditions."""
    columns = ["model", *_EVIDENCE, *_AGAINST_BEST, "belief_draws", "conditional_on"]
    if not conditions:
        return pd.DataFrame(columns=columns)
    models = list(conditions[0].results)
    evidence = np.array([sum(c.results[m].fit.log_evidence for c in conditions) for m in models])
    best = int(evidence.argmax())
    gaps, errors = evidence[best] - evidence, _difference_errors(conditions, best)
    table = pd.DataFrame({"model": models, "log_evidence": evidence}).assign(
        model_probability=model_probabilities(evidence),
        difference=gaps,
        difference_se=errors,
        ties_with_best=~((gaps >= np.log(DECISIVE_ODDS)) & (gaps >= 2 * errors)),
        belief_draws=len(conditions[0].results[models[0]].redrawn_evidence),
        conditional_on=[
            _assumptions(conditions[0], r.model, refitted=False)
            for r in conditions[0].results.values()
        ],
    )
    return table.sort_values("difference", kind="stable", ignore_index=True)


def _difference_errors(conditions: list[Condition], best: int) -> Floats:
    """How much each gap to the best model would vary with other people and other controls."""
    fits = pd.concat(
        pd.DataFrame(
            {model: result.fit.personal_fit for model, result in condition.results.items()},
            index=condition.participants or None,
        )
        for condition in conditions
    )
    if conditions[0].participants:
        fits = fits.groupby(level=0).sum()
    # With one participant there is nobody to vary, and the odds alone decide.
    variance = len(fits) * fits.sub(fits.iloc[:, best], axis=0).var().fillna(0).to_numpy()
    redrawn = np.sum([[r.redrawn_evidence for r in c.results.values()] for c in conditions], axis=0)
    if redrawn.shape[1] > 1:
        variance = variance + (redrawn - redrawn[best]).var(axis=1, ddof=1)
    return np.asarray(np.sqrt(variance))


def _parameters(model: AnchoringModel) -> dict[str, str]:
    """The axes of the model's grid that are reported, and their names in the tables."""
    own = {"median": model.parameter, "spread": "spread"} if model.parameter else {}
    return {**own, "noise": "noise", "lapse": "lapse"}


def _personal_summary(model: AnchoringModel, result: Result) -> list[tuple[str, Floats]]:
    # Against the condition's people, `barely_moved` says that a person's own answers add little.
    axis = Axis(result.fit.grid.axes["median"].values, result.personal.mean(axis=0))
    return _summary(model, model.parameter, axis, result.personal)


def _summary(
    model: AnchoringModel, parameter: str, axis: Axis, marginal: Floats
) -> list[tuple[str, Floats]]:
    summary = summarise(axis, marginal, limits=_limits(model, parameter, axis))
    values = axis.values
    # The truth may lie anywhere short of the next value, which the data did rule out.
    low = values[np.maximum(np.searchsorted(values, summary.low) - 1, 0)]
    high = values[np.minimum(np.searchsorted(values, summary.high) + 1, len(values) - 1)]
    if parameter == model.parameter and model.is_count:
        low, high = np.minimum(low + 1, summary.low), np.maximum(high - 1, summary.high)
    flags = [(flag, np.asarray(getattr(summary, flag))) for flag in FLAGS]
    return [("estimate", summary.median), ("ci_low", low), ("ci_high", high), *flags]


def _limits(model: AnchoringModel, parameter: str, axis: Axis) -> tuple[float, float]:
    if parameter in ("noise", "lapse"):
        # A pile on a value that is next to nothing says only that there is none.
        return (min(float(axis.values[0]), 0.02 if parameter == "noise" else 0.001), np.inf)
    return model.limits if parameter == model.parameter else (0.0, np.inf)


def _assumptions(condition: Condition, model: AnchoringModel, refitted: bool = True) -> str:
    """What a number takes as known, beyond the model and its priors."""
    result = condition.results[model.name]
    alike = model.parameter and not result.fit.grid.axes["spread"].values.any()
    taken = {
        "beliefs": not (refitted and result.redrawn_evidence),
        "proposal_sd": model.takes_steps,
        "people alike": alike,
        "one answer a person": "participant" not in condition.rows,
    }
    return "; ".join(name for name, is_taken in taken.items() if is_taken)
