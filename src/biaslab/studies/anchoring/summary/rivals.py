"""Which model predicts best."""

from collections.abc import Iterable

import pandas as pd

from biaslab.models.anchoring.base import AnchoringModel
from biaslab.report.prose import Section, counted, joined, number, table, text

_METHOD = (
    "The models were compared by leave-one-item-out loss. Two were said to tie when the 95% "
    "paired t interval of their difference over "
    "items included zero."
)


def section(comparison: pd.DataFrame, models: Iterable[AnchoringModel] = ()) -> Section:
    header = ["Model", "Loss", "Held-out loss", "Above the best (SE)", "Worse on", "Parameters"]
    rows = [_row(model, is_best=k == 0) for k, (_, model) in enumerate(comparison.iterrows())]
    if comparison["held_out_loss"].isna().any():
        finding = (
            "With one item to a condition, none can be left out, so the models cannot be compared. "
            "The loss below only shows how closely each can be fitted."
        )
        return Section("Rival models", [finding, table(header, rows)], ["model_comparison"])
    described = [f"`{model.name}`: {text(model.sentence)}" for model in models]
    paragraphs = [_finding(comparison), table(header, rows)]
    return Section("Rival models", paragraphs, ["model_comparison"], [*described, _METHOD])


def _row(model: "pd.Series[float]", is_best: bool) -> list[str]:
    is_compared = bool(model["items"]) and not is_best
    gap = f"{number(model['difference'])} ({number(model['difference_se'], 2)})"
    return [
        f"`{model['model']}`",
        number(model["loss"]),
        number(model["held_out_loss"]),
        gap if is_compared else "",
        f"{model['items_worse']} of {counted(int(model['items']), 'item')}" if is_compared else "",
        text(model["parameters"]),
    ]


def _finding(comparison: pd.DataFrame) -> str:
    best, others = comparison.iloc[0], comparison.iloc[1:]
    is_tied = others["ties_with_best"].astype(bool)
    tied, beaten = (joined(f"`{m}`" for m in others["model"][keep]) for keep in (is_tied, ~is_tied))
    sentences = [f"`{best['model']}` has the least loss on items left out of the fit."]
    if beaten:
        sentences.append(f"It beats {beaten}.")
    if tied:
        sentences.append(
            f"It ties with {tied}: over {counted(best['items'], 'item')}, the gap is too small or "
            "too uneven to rule out chance."
        )
    closest = comparison.iloc[int(comparison["loss"].argmin())]
    if round(closest["loss"], 6) < round(best["loss"], 6):
        sentences.append(
            f"The criteria disagree: fitted to all items, `{closest['model']}` comes closest."
        )
    return " ".join(sentences)
