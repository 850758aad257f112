"""The cost ratios, their intervals and their differences."""

import math

import pandas as pd

from biaslab.report.prose import ANCHORING_PAPER, Section, bullets, counted, number, table, text
from biaslab.studies.anchoring.settings import AnchoringSetup

_FEW_PEOPLE = 20


def section(
    model: AnchoringSetup,
    costs: pd.DataFrame,
    differences: pd.DataFrame,
    sample: pd.DataFrame,
    beliefs: pd.DataFrame,
) -> Section:
    counts, from_controls = sample.iloc[0], beliefs["basis"].iloc[0] == "control answers"
    header = ["Condition", "Cost ratio", "Fits equally well", "95% interval", "Loss", "Verdict"]
    paragraphs = [
        f"The cost ratio is the error, in {_unit(model)}, that one more step of adjustment must "
        "remove to be worth its time. A higher one means fewer steps and more anchoring.",
        table(header, [_row(cost) for _, cost in costs.iterrows()]),
        "The range that fits equally well says where the minimum is, not how sure we are. "
        + _uncertainty(costs, counts, from_controls),
        bullets(_difference(row) for _, row in differences.iterrows()),
        "The differences are not corrected for multiple comparisons." * (len(differences) > 1),
        _proposal(model, costs),
    ]
    figures = ["cost_ratios", "loss_by_cost", *["proposal_tradeoff"] * (len(model.proposals) > 1)]
    methods = _fit_methods(model, bool(counts["grouped"]))
    if costs["ci_low"].notna().any():
        methods.append(_interval_method(counts, from_controls))
    return Section("Cost of thinking", paragraphs, figures, methods, [ANCHORING_PAPER])


def span(low: float, high: float) -> str:
    return "none" if math.isnan(low) else f"{number(low)} to {number(high)}"


def _unit(model: AnchoringSetup) -> str:
    if model.units == "belief":
        return "belief SDs"
    return "log units" if model.scale == "log" else "the item's units"


def _row(cost: "pd.Series[float]") -> list[str]:
    verdict = str(cost["verdict"])
    return [
        text(cost["condition"]),
        number(cost["cost_ratio"]),
        span(cost["tie_low"], cost["tie_high"]),
        span(cost["ci_low"], cost["ci_high"]),
        number(cost["loss"]),
        verdict if cost["identified"] else f"**not identified**: {verdict}",
    ]


def _uncertainty(costs: pd.DataFrame, counts: "pd.Series[float]", from_controls: bool) -> str:
    needs = (
        "a table of groups needs `se`, or `n` and `sd`, in every row of a condition, and not all 0"
        if counts["grouped"]
        else "that takes several participants"
    )
    if costs["ci_low"].isna().all():
        return f"There is no interval: {needs}."
    beliefs = (
        "The intervals allow for the sampling of control answers. They assume"
        if from_controls
        else "The intervals are conditional on the beliefs as given. They also assume"
    )
    sentences = [f"{beliefs} that the model is right, with one cost for everyone in a condition."]
    if ((costs["ci_low"] == costs["tie_low"]) & (costs["ci_high"] == costs["tie_high"])).any():
        sentences.append(
            "An interval that equals the best-fitting range means that nearly every resample "
            "picks the same numbers of steps, not that the model fits well."
        )
    if costs["ci_low"].isna().any():
        sentences.append(f"Where the table says none, there is no interval: {needs}.")
    if not counts["grouped"] and counts["participants"] < _FEW_PEOPLE * len(costs):
        sentences.append("With so few participants, bootstrap intervals tend to be too narrow.")
    if lost := int(counts["resamples_without_spread"]):
        sentences.append(
            f"In {lost:,} of {counts['resamples']:,} resamples a control group had next to no "
            "spread, so its item was left out of that resample."
        )
    return " ".join(sentences)


def _difference(row: "pd.Series[float]") -> str:
    pair = f"{text(row['condition'])} minus {text(row['versus'])}"
    size = "no single value" if math.isnan(row["difference"]) else number(row["difference"])
    if math.isnan(row["ci_low"]):
        return f"{pair}: {size}. With no interval, we cannot say whether they differ."
    finding = "The conditions differ." if row["different"] else "The data do not show a difference."
    return f"{pair}: {size}, 95% interval {span(row['ci_low'], row['ci_high'])}. {finding}"


def _proposal(model: AnchoringSetup, costs: pd.DataFrame) -> str:
    if len(model.proposals) == 1:
        return ""
    best = float(costs["proposal_sd"].iloc[0])
    found = f"Of {counted(len(model.proposals), 'proposal SD')}, {number(best)} fits best."
    if any(math.isclose(best, model.proposals[end]) for end in (0, -1)):
        return f"{found} That is an end of the list, so a better one may lie beyond: extend it."
    return found


def _fit_methods(model: AnchoringSetup, is_grouped: bool) -> list[str]:
    listed = ", ".join(f"{value:g}" for value in model.proposals)
    proposal = f"one of {listed}, fitted jointly to all conditions," if "," in listed else listed
    logs = {
        ("mean", True): " on logarithms; arithmetic means were compared with the model's own",
        ("mean", False): " on logarithms, which were taken before averaging",
    }.get((model.summary, is_grouped), " on logarithms")
    return [
        "Adjustment was modelled as a Metropolis-Hastings chain that starts at the anchor and "
        "stops after the number of iterations that minimises expected absolute error plus time "
        "cost (Lieder, Griffiths & Goodman, 2012), computed on a grid without sampling.",
        f"Proposals were normal, with an SD of {proposal} in {_unit(model)}.",
        *[f"The model ran{logs}."] * (model.scale == "log"),
        "Each condition's cost ratio minimised the sum over its cells of the squared difference, "
        f"in belief SDs, between observed and predicted {model.summary}s, by exhaustive search.",
    ]


def _interval_method(counts: "pd.Series[float]", from_controls: bool) -> str:
    if counts["grouped"]:
        drawn = "redraws of each cell's statistic from its standard error, as if independent"
    elif pd.isna(counts["participants"]):
        drawn = "resamples of the answers within each cell (small cells together)"
    else:
        drawn = "resamples of participants within conditions"
    beliefs = (
        "re-estimated in each (corrected for small samples)" if from_controls else "held fixed"
    )
    return (
        f"95% intervals came from {counts['resamples']:,} {drawn}, with beliefs {beliefs}: the "
        "2.5th percentile of the lowest and the 97.5th of the highest best-fitting cost ratio."
    )
