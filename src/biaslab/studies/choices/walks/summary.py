"""What explains the paths in a gridworld, in sentences."""

import pandas as pd

from biaslab.report.prose import Section, joined, number, table, text
from biaslab.studies.choices.walks.explanations import NO_BIAS

_BIASES = ("naive", "partly naive", "sophisticated", "myopic", "false belief")


def paths_section(paths: pd.DataFrame) -> Section:
    made = {
        kind: paths[paths["path"] == kind].drop(columns=["path", "share"])
        for kind in ("planned", "taken")
    }
    plans = made["planned"].merge(made["taken"], how="left", indicator=True)
    broken = plans.loc[plans["_merge"] == "left_only", "participant"].unique()
    paragraphs = []
    if len(broken):
        names = joined(map(text, broken))
        paragraphs.append(f"The path planned at the start was never completed by: {names}.")
    return Section("Paths", paragraphs, ["paths"])


def explanation_section(explanations: pd.DataFrame, note: str) -> Section:
    if explanations.empty:
        return Section("Taste, noise or bias", [])
    parts = explanations["bias"].str.split(" + ", regex=False)
    holds = {name: parts.map(lambda own, name=name: name in own) for name in (NO_BIAS, *_BIASES)}
    holds = {name: rows for name, rows in holds.items() if rows.any()}
    rows = []
    for (who, model), own in explanations.groupby(["participant", "model"], sort=False):
        taste, noise = (own.groupby(key)["probability"].sum() for key in ("favourite", "alpha"))
        cells = [
            f"{text(taste.idxmax())} ({taste.max():.2f})",
            f"{number(float(noise.index[0]))} ({noise.iloc[0]:.2f})",
            *(_change(own[held[own.index]]) for held in holds.values()),
        ]
        shown = cells if taste.any() else ["ruled out", *[""] * (len(cells) - 1)]
        rows.append([text(who) or "mean of all", text(model), *shown])
    header = ["Participant", "Model", "Likeliest favourite", "Lowest alpha"]
    header += ["No bias" if name == NO_BIAS else name.capitalize() for name in holds]
    paragraphs = [
        f"{note}The favourite is the restaurant whose two courses sum highest. Brackets hold "
        "posterior probabilities, and arrows lead from the prior to the posterior. Naive and "
        "sophisticated agents are present-biased, and a false belief gives some weight to a "
        "closure. One agent can have several biases.",
        table(header, rows),
    ]
    return Section("Taste, noise or bias", paragraphs, ["explanations"])


def _change(cells: pd.DataFrame) -> str:
    return f"{cells['prior'].sum():.2f} → {cells['probability'].sum():.2f}" if len(cells) else ""
