"""Whether the fitted number means anything: its agreement with the data, and its sensitivity."""

import math

import pandas as pd

from biaslab.report.prose import Section, bullets, number, percent, table, text
from biaslab.studies.anchoring.settings import AnchoringSetup
from biaslab.studies.anchoring.summary.costs import span

_STABLE_FACTOR = 2


def agreement_section(
    model: AnchoringSetup, agreement: pd.DataFrame, indices: pd.DataFrame
) -> Section:
    lines = [
        " ".join([*_correlation(row, model), *_at_anchor(row), *_index(row["condition"], indices)])
        for _, row in agreement.iterrows()
    ]
    if len(lines) > 1:
        names = agreement["condition"]
        lines = [bullets(f"**{text(n)}.** {line}" for n, line in zip(names, lines, strict=True))]
    immobile, cells = agreement["immobile_cells"].sum(), agreement["cells"].sum()
    if immobile:
        lines.append(
            f"In {immobile:,} of {cells:,} cells the anchor is so near the belief that the model "
            "never leaves it, at any cost. These cells say nothing about the cost ratio, and any "
            "adjustment in them counts against the model (`can_move` in `predictions.csv`)."
        )
    return Section("Predicted against observed", lines, ["adjustment"])


def _correlation(row: "pd.Series[float]", model: AnchoringSetup) -> list[str]:
    if math.isnan(row["correlation"]):
        return ["The cells are too few, or too alike, to correlate predicted with observed."]
    found = (
        f"Predicted and observed adjustment correlate at r = {row['correlation']:.2f} over "
        f"{row['cells']:,} cells"
    )
    if model.scale == "log" and not math.isnan(row["skew_correlation"]):
        found += f" on the log scale (r = {row['skew_correlation']:.2f} in the items' own units)"
    if math.isnan(row["baseline_correlation"]):
        return [f"{found}."]
    return [
        f"{found}. The beliefs alone, with no anchoring, reach {row['baseline_correlation']:.2f}."
    ]


def _at_anchor(row: "pd.Series[float]") -> list[str]:
    predicted = f"The model leaves {percent(row['predicted_at_anchor'])} of answers at the anchor"
    if math.isnan(row["observed_at_anchor"]):
        return [f"{predicted}; a table of groups does not show how many were."]
    return [f"{predicted}; in the data, {percent(row['observed_at_anchor'])} are."]


def _index(condition: str, indices: pd.DataFrame) -> list[str]:
    items = indices[indices["condition"] == condition]
    if items.empty:
        return []
    return [
        f"The mean anchoring index is {items['observed'].mean():.2f}, against a predicted "
        f"{items['predicted'].mean():.2f}."
    ]


def sensitivity_section(sensitivity: pd.DataFrame) -> Section:
    variants = list(sensitivity["variant"].unique())
    rows = [
        [text(condition), *(_fitted(fit) for _, fit in fits.iterrows())]
        for condition, fits in sensitivity.groupby("condition", sort=False)
    ]
    failed = sensitivity[sensitivity["note"] != ""].drop_duplicates("variant")
    paragraphs = [
        table(["Condition", *(variant[0].upper() + variant[1:] for variant in variants)], rows),
        _stability(sensitivity.dropna(subset="loss")),
        *(f"No refit ({row['variant']}): {text(row['note'])}." for _, row in failed.iterrows()),
    ]
    return Section("Sensitivity to the beliefs", paragraphs)


def _fitted(fit: "pd.Series[float]") -> str:
    if math.isnan(fit["loss"]):
        return "n/a"
    if math.isnan(fit["cost_ratio"]):
        return span(fit["tie_low"], fit["tie_high"])
    return number(fit["cost_ratio"])


def _stability(fits: pd.DataFrame) -> str:
    ratios = fits.groupby("condition")["cost_ratio"]
    factor, is_open = float((ratios.max() / ratios.min()).max()), fits["cost_ratio"].isna().any()
    order = fits.pivot(index="variant", columns="condition", values="cost_ratio").rank(axis=1)
    sentences = []
    if ratios.count().max() > 1:
        sentences.append(f"These choices move a cost ratio by up to a factor of {factor:,.1f}.")
    if is_open:
        sentences.append("Where a range is given, the data do not fix one cost ratio.")
    elif min(order.shape) > 1:
        same = len(order.drop_duplicates()) == 1
        sentences.append(f"The order of the conditions {'stays the same' if same else 'changes'}.")
    if factor > _STABLE_FACTOR or ratios.count().between(1, ratios.size() - 1).any():
        has_number = fits["cost_ratio"][fits["variant"] == fits["variant"].iloc[0]].notna().any()
        sentences.append(
            "**The beliefs decide the number: report it together with them.**"
            if has_number
            else "Only other beliefs, or the other scale, would give a number."
        )
    return " ".join(sentences)
