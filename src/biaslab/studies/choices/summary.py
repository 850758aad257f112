"""The findings of a `choices` study about each person, in sentences."""

import math

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.report.prose import Section, bullets, counted, joined, number, table, text
from biaslab.studies.choices.settings import ChoicesStudy
from biaslab.studies.choices.thresholds import TELLING_FACTOR
from biaslab.studies.choices.variations import last_note, last_rows, named

_FLAGS = {
    "barely_moved": "barely moved from its prior",
    "at_edge": "piles up at an edge of its grid",
    "too_coarse": "grid too coarse",
}
_DISCOUNTS = ("discount", "beta", "delta")


def without_noise(value: float, *others: float) -> float:
    """Zero for a value that is only rounding beside the others, as a symmetric prior's mean is."""
    scale = max((abs(other) for other in others if math.isfinite(other)), default=0.0)
    return 0.0 if abs(value) < 1e-13 * scale else value


def series_section(study: ChoicesStudy, trends: pd.DataFrame) -> Section:
    means = trends[~trends["quantity"].isin(["log_evidence", "model_probability"])]
    groups = means.groupby(["model", "quantity"], sort=False)["median"]
    rows = [
        [*map(text, key), *(number(without_noise(values.iloc[at], *values)) for at in (0, -1))]
        for key, values in groups
        if len(values) == 1 or not np.allclose(values, values.iloc[0], rtol=1e-12, atol=1e-15)
    ]
    variations = study.variations()
    header = [named(variations[0]), named(variations[-1])]
    if not study.vary:
        header = ["Before any choice", "After the last"]
    who = ", as medians over participants" if trends["participants"].max() > 1 else ""
    paragraphs = [
        f"The posterior means that change{who}:",
        table(["Model", "Quantity", *header], rows),
    ]
    if any(quantity == "p_biased" for _, quantity, *_ in rows):
        paragraphs.append(
            "`p_biased` is the mass, within a model, on agents that are present-biased or have a "
            "bound that the task reaches. Read it against its value at step 0 of series.csv, which "
            "the priors set."
        )
    return Section("What the choices imply", paragraphs if rows else [], ["posterior_series"])


def comparison_section(
    study: ChoicesStudy, comparison: pd.DataFrame, held_out: pd.DataFrame, parameters: pd.DataFrame
) -> Section:
    models = list(study.models)
    evidence = last_rows(study, comparison)["log_evidence"].to_numpy().reshape(-1, len(models))
    scores = last_rows(study, held_out).dropna(subset="log_score")
    paragraphs = [
        last_note(study) + _verdict(models, evidence) + _grid_warning(study, parameters),
        _model_table(models, evidence, scores),
    ]
    methods = ["Models were equally likely beforehand."] * (len(models) > 1)
    if len(scores):
        paragraphs.append(
            "The held-out score is the log probability of each episode, given the person's other "
            "episodes, per choice. Higher is better: a coin toss between two actions scores -0.693."
        )
        methods.append("We cross-validated exactly, leaving out one episode at a time.")
    if lost := int(np.isneginf(evidence).all(axis=1).sum()):
        paragraphs.append(
            f"**Every model rules out {counted(lost, 'participant')}**, for whom nothing is "
            "estimated. Add a `lapse`, or a belief that allows what they saw."
        )
    paragraphs += _cautions(study)
    return Section("Which model", paragraphs, ["model_probabilities", "model_evidence"], methods)


def _verdict(models: list[str], evidence: Floats) -> str:
    if len(models) == 1:
        return "There is one model, so nothing shows that it explains the choices well."
    possible = evidence[np.isfinite(evidence).any(axis=1)]
    if not len(possible):
        return "No model allows these choices."
    order = np.argsort(-possible, axis=1, kind="stable")[:, :2]
    margin = -np.diff(np.take_along_axis(possible, order, axis=1))[:, 0]
    unclear = int((margin < math.log(TELLING_FACTOR)).sum())
    if len(evidence) > 1:
        return (
            f"For {unclear:,} of {counted(len(evidence), 'participant')}, the best model's "
            f"evidence is under {TELLING_FACTOR} times the next one's, which is too little to "
            "tell the two apart."
        )
    best, second = (text(models[at]) for at in order[0])
    if np.isinf(margin[0]):
        return f"Only {best} allows these choices."
    factor = number(math.exp(margin[0])) if margin[0] < 20 else f"10^{margin[0] / math.log(10):.0f}"
    verdict = f"The evidence for {best} is {factor} times that for the next model, {second}."
    return verdict + " That is too little to tell them apart." * unclear


def _estimates(study: ChoicesStudy, parameters: pd.DataFrame) -> pd.DataFrame:
    """The rows that the summary speaks of, so that its warning and its table agree."""
    return last_rows(study, parameters).dropna(subset="median")


def _grid_warning(study: ChoicesStudy, parameters: pd.DataFrame) -> str:
    """A coarse grid can miss a model's peak, and so decide the comparison."""
    estimates = _estimates(study, parameters)
    coarse = estimates.loc[estimates["too_coarse"].astype(bool), "model"].unique()
    if len(study.models) == 1 or not len(coarse):
        return ""
    return (
        f" For {joined(map(text, coarse))}, a grid is too coarse for the choices of at least one "
        "participant, so the evidence depends on where its values happen to lie."
    )


def _model_table(models: list[str], evidence: Floats, scores: pd.DataFrame) -> str:
    columns = {"Model": [text(model) for model in models]}
    if len(evidence) == 1:
        columns["Log evidence"] = [number(value, 4) for value in evidence[0]]
    else:
        rivals = [np.delete(evidence, at, axis=1) for at in range(len(models))]
        columns["Clearly best for"] = [
            f"{(own > rest.max(axis=1, initial=-np.inf) + math.log(TELLING_FACTOR)).sum():,}"
            for own, rest in zip(evidence.T, rivals, strict=True)
        ]
        if len(models) == 1:
            del columns["Clearly best for"]
        columns["Rules out"] = [f"{count:,}" for count in np.isneginf(evidence).sum(axis=0)]
    if len(scores):
        totals = (scores["log_score"] * scores["choices"]).groupby(scores["model"]).sum()
        per_choice = totals / scores.groupby("model")["choices"].sum()
        columns["Held-out log score"] = [number(per_choice[model], 4) for model in models]
    return table(list(columns), zip(*columns.values(), strict=True))


def _cautions(study: ChoicesStudy) -> list[str]:
    cautions = [
        "The comparison is among these models and priors alone: the best may still be wrong."
    ]
    discounts = any(
        name in m.stated() for m in study.whole_models().values() for name in _DISCOUNTS
    )
    if "timing" in study.task.extras and discounts:
        cautions.append(
            "Timing alone can leave present bias and plain impatience indistinguishable, and "
            "people may have reasons to wait that no model here includes. So a win for a "
            "discounting model does not by itself show that anyone's preferences are inconsistent."
        )
    return [" ".join(cautions)]


def parameter_section(study: ChoicesStudy, parameters: pd.DataFrame) -> Section:
    estimates = _estimates(study, parameters)
    if estimates.empty:
        return Section("Parameters", [])
    level = f"{study.credible_level * 100:g}%"
    groups = estimates.groupby(["model", "parameter"], sort=False)
    if parameters["participant"].nunique() == 1:
        header = ["Mean", f"{level} interval", "Flags"]
        rows = [[*map(text, key), *_one_estimate(own.iloc[0])] for key, own in groups]
    else:
        header = ["Median estimate", "Barely moved", "At an edge", "Grid too coarse"]
        rows = [
            [
                *map(text, key),
                _typical(own),
                *(f"{own[flag].astype(bool).sum():,} of {len(own):,}" for flag in _FLAGS),
            ]
            for key, own in groups
        ]
    advice = {
        "barely_moved": "A parameter that barely moved reports the prior, not the person.",
        "at_edge": "Where the mass piles up at an edge, the value may lie beyond: widen the grid.",
        "too_coarse": "Where one value takes nearly all the mass, the spacing sets the interval: "
        "add values near it.",
    }
    paragraphs = [
        f"{last_note(study)}Each estimate assumes that its model is true.",
        table(["Model", "Parameter", *header], rows),
        bullets(line for flag, line in advice.items() if estimates[flag].any()),
    ]
    method = f"Credible intervals have equal tails and hold at least {level} of the posterior."
    return Section("Parameters", paragraphs, ["parameters"], [method])


def _typical(rows: pd.DataFrame) -> str:
    """The median of the people's means, or of their medians where a mean is infinite."""
    if np.isfinite(rows["mean"]).all():
        return number(without_noise(rows["mean"].median(), *rows["sd"]))
    return f"{number(rows['median'].sort_values().iloc[(len(rows) - 1) // 2])} (of medians)"


def _one_estimate(row: "pd.Series[float]") -> list[str]:
    flags = joined(phrase for flag, phrase in _FLAGS.items() if row[flag])
    return [number(row["mean"]), f"{number(row['low'])} to {number(row['high'])}", flags]
