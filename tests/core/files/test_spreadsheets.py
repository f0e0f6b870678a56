import csv
import io

import pytest

from simgen.core.files.writers import csv_text


def cells(text, delimiter=","):
    return [cell for row in csv.reader(io.StringIO(text, newline=None), delimiter=delimiter) for cell in row]


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1+1", "\t=1+1", "a\r=1+1", "a;=1+1", 'a;"=1'])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_cell_is_a_formula_whichever_separator_a_spreadsheet_splits_at(name, delimiter):
    for cell in cells(csv_text([[name, 1], ["plain", name]]), delimiter):
        assert not cell.lstrip().startswith(("=", "+", "-", "@"))


def test_numbers_and_plain_text_are_unchanged():
    row = [-1.5, "-0.25", "+3", "-1e-05", None, "two-bed flat, 3=3"]
    assert csv_text([row]) == '-1.5,-0.25,+3,-1e-05,,"two-bed flat, 3=3"\n'
