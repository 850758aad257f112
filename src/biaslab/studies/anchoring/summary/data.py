"""What was analysed: the rows, the rows left out, and the beliefs."""

import pandas as pd

from biaslab.report.prose import Section, counted, joined, number, text
from biaslab.studies.anchoring.settings import AnchoringSetup, Outliers


def section(
    model: AnchoringSetup,
    sample: pd.DataFrame,
    predictions: pd.DataFrame,
    beliefs: pd.DataFrame,
    excluded: pd.DataFrame,
) -> Section:
    counts = sample.iloc[0]
    noun = "row of group statistics" if counts["grouped"] else "answer"
    rows = counted(counts["rows"], noun, "rows of group statistics" if counts["grouped"] else None)
    if pd.notna(counts["participants"]) and not counts["grouped"]:
        rows += f" from {counted(int(counts['participants']), 'participant')}"
    if counts["control_rows"]:
        rows += f", {counts['control_rows']:,} of them without an anchor"
    design = (
        f"The fit uses {rows}: {counted(len(predictions), 'cell')}, "
        f"{counted(len(beliefs), 'item')} and "
        f"{counted(predictions['condition'].nunique(), 'condition')}."
    )
    about_beliefs = _beliefs(model, beliefs)
    return Section(
        "Data",
        [f"{design} {_left_out(excluded, counts['filtered_rows'])}", about_beliefs],
        methods=[design, *_outlier_rules(model.outliers), _exclusions(excluded), about_beliefs],
    )


def _exclusions(excluded: pd.DataFrame) -> str:
    if excluded.empty:
        return "No row was left out."
    reasons = (
        excluded["reason"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    listed = "; ".join(f"{text(reason)}: {count:,}" for reason, count in reasons.items())
    return f"{counted(len(excluded), 'row was', 'rows were')} left out ({listed})."


def _left_out(excluded: pd.DataFrame, filtered: int) -> str:
    sentences = [_exclusions(excluded)]
    if len(excluded):
        sentences.append("`excluded.csv` gives the line of each.")
    if filtered:
        sentences.append(f"The `where` setting passed over {counted(filtered, 'other row')}.")
    return " ".join(sentences)


def _beliefs(model: AnchoringSetup, beliefs: pd.DataFrame) -> str:
    start = "Each item's belief was " + ("log-normal" if model.scale == "log" else "normal")
    bases = sorted(beliefs["basis"].unique())
    if bases == ["control answers"]:
        logged = " of the logarithms" if model.scale == "log" else ""
        return (
            f"{start}, with the median and the scaled median absolute deviation{logged} of its "
            f"control answers (at least {beliefs['controls'].min():,} per item)."
        )
    sentence = f"{start}, with its spread taken from {' or '.join(bases)}"
    if model.belief_sd is not None:
        sentence += f" ({number(model.belief_sd)} where the table gave none)"
    if model.scale == "log" and "a stated SD" in bases:
        sentence += ". An SD was read in the item's units and converted to the log scale"
    return f"{sentence}."


def _outlier_rules(rules: Outliers) -> list[str]:
    kept = [
        f"{side} {'a limit set for each item' if isinstance(limit, dict) else f'{limit:g}'}"
        for side, limit in (("above", rules.keep_above), ("below", rules.keep_below))
        if limit is not None
    ]
    if rules.between_anchors:
        kept.append("strictly between their item's anchors")
    if rules.max_z is not None:
        kept.append(f"within {rules.max_z:g} robust SDs of their cell's median")
    return [f"Answers were kept only if {joined(kept)}."] if kept else []
