import pytest
from openpyxl import Workbook

from biaslab.settings.files import TableFile


@pytest.fixture
def saved(tmp_path):
    """`saved(text, **settings)` writes survey.csv byte for byte, and gives its TableFile."""

    def save(text, saved_as="utf-8", **settings):
        path = tmp_path / "survey.csv"
        path.write_bytes(text.encode(saved_as))
        return TableFile(path=path, **settings)

    return save


@pytest.fixture
def workbook(tmp_path):
    """`workbook({title: rows}, **settings)` writes survey.xlsx, and gives its TableFile."""

    def save(sheets, merged=(), **settings):
        book = Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for cells in merged:
                sheet.merge_cells(cells)
        book.save(tmp_path / "survey.xlsx")
        return TableFile(path=tmp_path / "survey.xlsx", **settings)

    return save
