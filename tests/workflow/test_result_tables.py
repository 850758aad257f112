import csv

import numpy as np
import pandas as pd
from hypothesis import example, given
from hypothesis import strategies as st

from biaslab.tables.results import read_result, write_result

LABELS = st.lists(st.text(" '=+-@,\"\n1.eNAé$<", max_size=6), min_size=1, max_size=5)


@given(LABELS, st.floats())
@example(["007", "NA", "=1+1", "'=1+1", "-5", ""], np.inf)
def test_labels_and_numbers_come_back_as_written(tmp_path_factory, labels, value):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    table = pd.DataFrame({"item": labels, "value": value})
    write_result(table, path)
    pd.testing.assert_frame_equal(read_result(path), table, check_exact=True)


def test_no_cell_starts_a_spreadsheet_formula(tmp_path):
    labels = ["=SUM(A1)", "+a", "-1+2", "@x", " =1", "-5", "plain"]
    write_result(pd.DataFrame({"=name": labels}), tmp_path / "table.csv")
    with (tmp_path / "table.csv").open() as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'=name", "'=SUM(A1)", "'+a", "'-1+2", "'@x", "' =1", "-5", "plain"]
