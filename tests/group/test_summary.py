"""What the summary may and may not claim."""

import numpy as np
import pandas as pd
import pytest

from biaslab.studies.choices.group.behaviour import COLUMNS
from biaslab.studies.choices.group.models import pair_table, selection_table
from biaslab.studies.choices.group.summary import selection_section
from biaslab.studies.choices.group.timing import timing_section
from biaslab.studies.choices.settings import ChoicesStudy

MODELS = {"biased": {"beta": [0.5, 1]}, "impatient": {"delta": 0.9}, "patient": {}}


def tables(**log_evidence):
    logs = {name: np.array(values, dtype=float) for name, values in log_evidence.items()}
    return selection_table(logs, 0.95, seed=0), pair_table(logs)


def test_a_winner_needs_both_exceedances():
    selection, pairs = tables(a=[0.002] * 2000, b=[0] * 2000, c=[-30] * 2000)
    assert selection["protected_exceedance"][0] > 0.99
    said = " ".join(selection_section(selection, pairs, "95%").paragraphs)
    assert "No model is clearly" in said and "cannot tell these models apart" in said
    clear = selection_section(*tables(a=[5] * 30, b=[0] * 30), "95%")
    assert "**a is the most common model**" in clear.paragraphs[0]
    assert "over 0.999" in clear.paragraphs[1] and "1.000" not in clear.paragraphs[1]


@pytest.mark.parametrize(
    ("log_evidence", "claim"),
    [
        ({"biased": [0.5] * 9, "impatient": [0] * 9}, "does not tell present bias"),
        ({"biased": [5] * 9, "impatient": [0] * 9}, "tells these two models apart"),
        ({"biased": [5] * 9, "patient": [0] * 9}, "does not test present bias"),
    ],
)
def test_claims_about_present_bias_follow_the_evidence(log_evidence, claim):
    study = ChoicesStudy.model_validate(
        {
            "kind": "choices",
            "task": {"name": "procrastination"},
            "choices": "choices.csv",
            "priors": {"utility": {"reward": 2}, "alpha": 1},
            "models": {name: MODELS[name] for name in log_evidence},
        }
    )
    section = timing_section(study, *tables(**log_evidence), pd.DataFrame(columns=COLUMNS))
    assert claim in section.paragraphs[-1]
