"""What tells the two bounds apart, in sentences."""

import pandas as pd

from biaslab.report.prose import Section, number, table, text


def bounds_section(bounds: pd.DataFrame, exploration: pd.DataFrame, note: str) -> Section:
    rows = []
    for (who, model), own in bounds.groupby(["participant", "model"], sort=False):
        best = own.iloc[own["probability"].to_numpy().argmax()]
        is_own = (exploration["participant"] == who) & (exploration["model"] == model)
        chances = exploration.loc[is_own, "probability"]
        binds = own["update_bound"] < own["reward_bound"]
        cells = [
            f"{number(best['reward_bound'])}, {number(best['update_bound'])} "
            f"({best['probability']:.2f})",
            f"{own['prior'][binds].sum():.2f} → {own['probability'][binds].sum():.2f}",
            f"{chances.iloc[0]:.2f}, {chances.iloc[-1]:.2f}",
        ]
        rows.append([text(who) or "mean of all", text(model), *cells])
    header = [
        *("Participant", "Model", "Likeliest reward bound, update bound (probability)"),
        "Update bound is the smaller: prior → posterior",
        f"Explores with 1, {exploration['pulls_left'].max()} pulls left",
    ]
    paragraphs = [
        f"{note}What tells the bounds apart is the number of pulls left. A naive reward-myopic "
        "agent acts alike at any number above its bound. An update-myopic one counts every later "
        "pull, so its urge to explore keeps growing. It can explore more than an unbounded agent, "
        "since it does not expect to learn later.",
        table(header, rows),
        "To explore is here to try a new arm, after two wins and a loss on the first. The chance "
        "is the posterior mean, before lapses and repeats. An update bound at or above the reward "
        "bound changes no choice, so those pairs tie, up to their priors.",
    ]
    return Section("Which myopia", paragraphs, ["bounds"])
