import csv

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup

from playtime_core.report.markup import Html
from playtime_core.report.tables import spell, to_html, with_plain_labels, write_csv
from tools.compare_tables import differences


def exported(table, tmp_path):
    write_csv(table, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("dtype", [object, "category", "string"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1"])
def test_a_formula_is_exported_as_text(text, dtype, tmp_path):
    table = pd.DataFrame({text: pd.Series([text], dtype=dtype)}).set_axis(
        pd.Index([text], name="id")
    )
    assert exported(table, tmp_path) == [["id", f"'{text}"], [f"'{text}", f"'{text}"]]


def test_other_text_and_numbers_are_exported_as_they_are(tmp_path):
    table = pd.DataFrame({"id": ["007", "-12", 'a,"b"\nc', "Ōkami"], "x": [-1.5, 0, np.nan, 1e-9]})
    assert exported(table, tmp_path)[1:] == [
        ["007", "-1.5"],
        ["-12", "0"],
        ['a,"b"\nc', ""],
        ["Ōkami", "1e-09"],
    ]
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize("as_in_pandas_3", [False, True])
def test_html_escapes_all_but_markup(as_in_pandas_3):
    with pd.option_context("future.infer_string", as_in_pandas_3):
        table = pd.DataFrame({"<th>": ["<script>"]})
        page = to_html(table.assign(x=table["<th>"].map(lambda _: Html(Markup("<b>ours</b>")))), {})
    assert "&lt;script&gt;" in page and "&lt;th&gt;" in page and "<b>ours</b>" in page


def test_a_users_table_keeps_its_labels(tmp_path):
    table = pd.DataFrame({"kind": ["a", "a"], "shares": [12, 14]})
    assert exported(with_plain_labels(table.describe()), tmp_path)[1] == ["count", "2"]
    by_kind = table.groupby("kind")
    assert exported(with_plain_labels(by_kind["kind"].count()), tmp_path)[0] == ["kind", "kind_"]
    assert list(with_plain_labels(by_kind.agg(["min", "max"]))) == ["shares_min", "shares_max"]
    assert ">12<" in to_html(table, {})


def test_a_date_is_kept_on_one_line_and_a_blank_column_is_left_out():
    table = pd.DataFrame({"period": [pd.Timestamp("2021-04-01")], "examples": [""], "rows": [7]})
    page = to_html(table, {})
    assert '<td class="brief">2021-04-01</td><td class="number">7</td>' in page
    assert "examples" not in page and "examples" in to_html(table.head(0), {})


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (1234567, "1,234,567"),
        (1234.5678, "1,235"),
        (0.12345, "0.123"),
        (np.nan, "–"),
        (pd.NA, "–"),
        (np.True_, "yes"),
    ],
)
def test_values_are_spelled_for_reading(value, text):
    assert spell(value) == text


def test_the_comparison_of_reports_notices_all_but_timings(tmp_path):
    for report, (value, seconds, extra) in {"a": (1.0, 5, "x"), "b": (1.01, 9, "y")}.items():
        folder = tmp_path / report / "tables"
        folder.mkdir(parents=True)
        (folder / "changed.csv").write_text(f"value\n{value}\n")
        (folder / "timed.csv").write_text(f"nodes,fit_seconds\n3,{seconds}\n")
        (folder / f"{extra}.csv").write_text("value\n1\n")
    assert set(differences(tmp_path / "a", tmp_path / "b")) == {"changed.csv", "x.csv", "y.csv"}


@pytest.mark.parametrize(
    ("name", "first", "second", "allowed"),
    [
        ("simplex_published", "share\n0.01", "share\n0.0101", True),
        ("simplex_published", "share\n0.01", "share\n0.011", False),
        ("memberships", "share\n0.01", "share\n0.0101", False),
    ],
)
def test_another_processor_may_change_only_the_end_of_a_search(
    tmp_path, name, first, second, allowed
):
    reports = tmp_path / "a", tmp_path / "b"
    for report, text in zip(reports, (first, second), strict=True):
        (report / "tables").mkdir(parents=True)
        (report / "tables" / f"{name}.csv").write_text(text)
    assert differences(*reports)
    assert bool(differences(*reports, same_machine=False)) != allowed


def test_a_table_that_is_written_in_parts_is_the_same_file(tmp_path, monkeypatch):
    table = pd.DataFrame({"name": ["a", "b", "=1+1", None, "é"], "value": [1, 2.5, 3, 4, 5]})
    write_csv(table, tmp_path / "whole.csv")
    monkeypatch.setattr("playtime_core.report.tables.ROWS_AT_ONCE", 2)
    write_csv(table, tmp_path / "parts.csv")
    assert (tmp_path / "parts.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
