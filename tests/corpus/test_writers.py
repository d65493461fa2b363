import csv
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infotalk.errors import OutputError
from infotalk.store.writers import read_table, write_table

FORMULAS = ["=1+1", "+x", "-y", "@z", "{=1+1}", "'=quoted"]


def round_trip(table, path):
    types = write_table(iter([table[:1], table[1:]]), path)
    return pd.concat(read_table(path, types), ignore_index=True)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_values_and_types_come_back(tmp_path, suffix):
    texts = [*FORMULAS, "NA", "None", "01", "1.50", 'a "b",\nc', None]
    table = pd.DataFrame(
        {
            "=text": texts,
            "count": pd.array([None, *range(11)], "Int64"),
            "bits": [np.nan, *np.random.default_rng(0).normal(size=11)],
            "whole": np.ones(12),
            "flag": pd.array([True, None, False] * 4, "boolean"),
            "empty": np.nan,
        }
    )
    pd.testing.assert_frame_equal(round_trip(table, tmp_path / f"t.{suffix}"), table, rtol=1e-14)
    pd.testing.assert_frame_equal(round_trip(table[:0], tmp_path / f"t.{suffix}"), table[:0])


@given(st.lists(st.text("='+-@\t\r\n\",a ", max_size=5), min_size=1, max_size=5))
def test_any_text_comes_back_from_csv(tmp_path, texts):
    table = pd.DataFrame({"text": texts})
    pd.testing.assert_frame_equal(round_trip(table, tmp_path / "t.csv"), table)


def test_no_text_becomes_a_formula(tmp_path):
    table = pd.DataFrame({"=text": FORMULAS, "mixed": ["=1", 2, None, 3, 4, 5]})
    write_table(iter([table]), tmp_path / "t.csv")
    write_table(iter([table]), tmp_path / "t.xlsx")
    cells = [cell for row in csv.reader((tmp_path / "t.csv").read_text().splitlines()) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    with zipfile.ZipFile(tmp_path / "t.xlsx") as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")


def test_what_a_spreadsheet_cannot_hold_is_refused_not_cut(tmp_path):
    with pytest.raises(OutputError, match="csv or parquet"):
        write_table(iter([pd.DataFrame({"text": ["a" * 40_000]})]), tmp_path / "t.xlsx")
