"""What the series figure draws for a few people."""

import numpy as np
import pandas as pd
import pytest

from biaslab.studies.choices.figures.series import each_person, posterior_series


@pytest.mark.parametrize(
    "varied", [{}, {"horizon": [3, 4]}, {"deadline": [3, 4], "late_days": [0]}]
)
def test_a_few_people_each_get_their_own_line(varied):
    keys = {"participant": ["_a", "$b"], "model": ["m", "n"], **varied, "step": [0, 1]}
    series = pd.MultiIndex.from_product(keys.values(), names=keys).to_frame(index=False)
    series = series.assign(quantity="alpha", value=np.arange(len(series), dtype=float))
    lines = posterior_series(each_person(series)).axes[0].lines
    shown = series.query("step == 1") if varied else series
    assert [value for line in lines for value in line.get_ydata()] == shown["value"].tolist()
    assert len({(line.get_color(), line.get_marker()) for line in lines}) == 4
