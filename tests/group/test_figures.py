import io

import numpy as np
import pandas as pd
import pytest

from biaslab.studies.choices.figures.group import group_models, population
from biaslab.studies.choices.group.populations import COLUMNS

SELECTION = pd.DataFrame({"condition": "", "model": ["rare", "$common$"], "frequency": [0.2, 0.8]})


@pytest.mark.parametrize("people", [2, 2000])
def test_the_population_shows_everyone_under_the_most_frequent_model(people):
    labels = {"condition": "", "parameter": "alpha"}
    numbers = {"prior_mean": 1, "mean": 2, "low": 1, "high": 3}
    flags = {"undetermined": False, "at_edge": True, "too_coarse": False}
    means = pd.DataFrame({"model": SELECTION["model"]} | labels | numbers | flags)
    shrunk = pd.DataFrame(labels | {"model": "$common$", "mean": np.linspace(0, 4, people)})
    figure = population(means, shrunk, SELECTION, 0.95)
    figure.savefig(io.BytesIO(), dpi=30)
    assert "$common$" in figure.get_suptitle()
    assert len(figure.axes[0].collections[0].get_offsets()) == people
    assert "edge" in figure.axes[0].get_xlabel()


def test_one_person_gets_a_notice():
    means, shrunk = (pd.DataFrame(columns=COLUMNS[name]) for name in ("population", "shrunk"))
    assert "two people" in population(means, shrunk, SELECTION, 0.95).axes[0].texts[0].get_text()


def test_one_person_has_no_shares_of_people():
    assert (
        "two people" in group_models(SELECTION.assign(people=1), 0.95).axes[0].texts[0].get_text()
    )
