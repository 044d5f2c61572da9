"""The first page of a report on a user's log, which has a hole and some unreadable rows."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup

from tests.cells import run_cells
from tests.editions import QUICK, ROOT
from tests.report.headlines import figures_in, figures_not_in_their_exhibits, findings_of, is_among

pytestmark = pytest.mark.slow
PUZZLE = ROOT / "data/examples/simulated-puzzle.parquet"
OPTIONS = ["-p", "period", "week", "-p", "attributes", "device", "-p", "group", "country"]


@pytest.fixture(scope="module")
def report(playtime, built_once):
    def build(folder):
        log = pd.read_parquet(PUZZLE)
        log = log[~log["time"].between("2024-01-23", "2024-01-26")].astype({"time": str})
        log.iloc[:40, log.columns.get_loc("time")] = "soon"
        log.to_csv(folder / "log.csv", index=False)
        (folder / "check").write_text(playtime("check", "log.csv", *OPTIONS, cwd=folder).stdout)
        done = playtime("report", "--events", "log.csv", *OPTIONS, *QUICK, cwd=folder)
        assert (done.returncode, done.stderr) == (0, "")

    return built_once("first-page", build) / "report"


@pytest.fixture(scope="module")
def headlines(report):
    return pd.read_csv(report / "tables/headlines.csv", index_col="id").fillna({"doubts": ""})


@pytest.fixture(scope="module")
def lines(report):
    text = re.sub(r"\\(.)", r"\1", (report / "summary.md").read_text("utf-8"))
    return re.findall("^- (.*)", text, re.MULTILINE)


def text_of(path):
    return Markup(path.read_text("utf-8").partition("<body")[2].replace("<td", " <td")).striptags()


def test_every_figure_of_the_findings_is_a_headline(report, lines, headlines):
    values = headlines[["value", "low", "high"]].stack().dropna()
    sentences = [finding["sentence"] for _, finding in findings_of(report)]
    assert all(any(sentence in line for line in lines) for sentence in sentences)
    figures = [figure for sentence in sentences for figure in figures_in(sentence)]
    assert len(figures) > 30
    assert not [figure for figure in figures if not is_among(figure, values)]


def test_every_headline_is_its_pages_figure(report, headlines):
    def table(name):
        return pd.read_csv(report / f"tables/{name}.csv")

    for row in table("overall_retention").itertuples():
        own = headlines.loc[f"day_{row.day}", ["value", "low", "high", "players"]]
        np.testing.assert_allclose(own.astype(float), [row.share, row.low, row.high, row.players])
    assert headlines["value"]["wall_cost"] == table("walls")["cost"][0]
    assert headlines["value"]["listed"] == len(table("players_at_risk"))
    assert not list(figures_not_in_their_exhibits(report))


def test_each_doubt_of_check_stands_beside_what_it_bears_on(report, lines, headlines):
    check = (report.parent / "check").read_text("utf-8")
    (hole,), (times,) = (re.findall(f"^{one}.*", check, re.M) for one in ("The log is m", "Time p"))
    assert "2024-01-23, 2024-01-24 and 2024-01-25" in hole and "40  time is unreadable" in check
    assert all(hole in one and "40 could not be read" in one for one in headlines["doubts"])
    timed = [name for name, doubts in headlines["doubts"].items() if times in doubts]
    assert timed == ["session_minutes", "median_hours"]

    # Three days in seventy are told once, with the data, and mark no finding.
    assert lines[1] == hole and text_of(report / "index.html").count(hole) == 1
    assert [one.startswith("Half of sessions") for one in lines if times in one] == [True]


def test_it_comes_in_the_order_of_a_producers_questions(headlines):
    order = "players last_week_day_1 day_1 days_of_play stop_at_level segment expected_absent"
    assert headlines.index.get_indexer(order.split()).min() >= 0
    assert list(headlines.index[headlines.index.isin(order.split())]) == order.split()


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_all_of_it_prints_on_one_sheet(report, chromium, paper):
    with chromium.new_page(offline=True) as tab:
        tab.goto((report / "index.html").as_uri())
        tab.emulate_media(media="print")
        assert tab.locator(".sentence:visible").count() == tab.locator(".finding").count() > 10
        margin = dict.fromkeys(["top", "right", "bottom", "left"], "1cm")
        assert len(re.findall(rb"/Type /Page\b", tab.pdf(format=paper, margin=margin))) == 1


def test_a_studios_pages_have_no_lessons_and_no_made_up_name(report):
    for page in report.glob("*.html"):
        assert not re.search(r"Exercise \d|by hand|Your Game", text_of(page)), page.name


def test_a_figure_of_two_players_is_withheld(tmp_path):
    log = pd.read_parquet(PUZZLE)
    log[log["player"].isin(log["player"].unique()[:2])].to_csv(path := tmp_path / "two.csv")
    (found,) = run_cells("retention/02_cohorts", {"events_file": str(path)}).headlines.values()
    assert [bar["value"] for bar in found["bars"]] == [None] * 3
    assert "Of every 100" not in found["sentence"] and "Only" in found["sentence"]


def test_the_claims_have_a_page_of_their_own_and_a_silent_page_leaves_the_menu(report):
    first, claims = ((report / name).read_text("utf-8") for name in ("index.html", "claims.html"))
    assert 'class="claim"' in claims and 'class="claim"' not in first
    menu = first.partition('<nav aria-label="Pages">')[2].partition("</nav>")[0]
    assert "claims.html" in menu
    for path in report.glob("notebooks/records/*-*.json"):
        record = json.loads(path.read_bytes())
        is_silent = bool(record.get("stopped")) and not record["headlines"]
        assert (f'"{path.stem}.html"' in menu) != is_silent
