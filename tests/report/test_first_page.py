"""The first page of a report on a user's log, which has a hole and some unreadable rows."""

import re

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup

from tests.cells import run_cells
from tests.editions import QUICK, ROOT

pytestmark = pytest.mark.slow
PUZZLE = ROOT / "data/examples/simulated-puzzle.parquet"
OPTIONS = ["-p", "period", "week", "-p", "attributes", "device", "-p", "group", "country"]
# Dates, names and labels, and the hundred of which so many do something.
NO_FIGURE = (
    r"\d{4}-\d\d-\d\d|“.*?”|(?i:day|level|doubt|last)[ -]\d+|(for|from) \d+ days"
    r"|of \d+ comparisons|\(Doubt [^)]*\)|(?i:of|in|every) 100\b"
    r"|came (from|on) \d+ [\w ]*?[A-Z][a-z]+ \d{4}( to \d+ [A-Z][a-z]+ \d{4})?"
)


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


def figures_in(text):
    return re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", re.sub(NO_FIGURE, "", text))


def test_every_figure_of_the_summary_is_a_headline(lines, headlines):
    values = headlines[["value", "low", "high"]].stack().dropna()
    values = [*values, *100 * values[values <= 1], 60 * headlines["value"]["median_hours"]]
    findings = [one.partition(" Time played may")[0] for one in lines if one[:5] != "Doubt"]
    figures = [figure for line in findings for figure in figures_in(line)]
    assert len(figures) > 30
    for figure in figures:
        assert figure in {f"{one:,.{len(figure.partition('.')[2])}f}" for one in values}


def test_every_headline_is_its_pages_figure(report, lines, headlines):
    def table(name):
        return pd.read_csv(report / f"tables/{name}.csv")

    for row in table("overall_retention").itertuples():
        own = headlines.loc[f"day_{row.day}", ["value", "low", "high", "players"]]
        np.testing.assert_allclose(own.astype(float), [row.share, row.low, row.high, row.players])
    assert headlines["value"]["wall_cost"] == table("walls")["cost"][0]
    assert headlines["value"]["listed"] == len(table("players_at_risk"))

    addresses = headlines["evidence"].unique()
    findings = [one for one in lines if not one.startswith("Doubt")]
    for line, address in zip(findings, addresses, strict=True):
        page = text_of(report / address.partition("#")[0]).replace(",", "")
        line = line.replace(",", "")
        assert all(re.search(rf"(?<![\d.]){one}(?!\d)", page) for one in figures_in(line)), line


def test_each_doubt_of_check_stands_beside_what_it_bears_on(report, lines, headlines):
    check = (report.parent / "check").read_text("utf-8")
    (hole,), (times,) = (re.findall(f"^{one}.*", check, re.M) for one in ("The log is m", "Time p"))
    assert "2024-01-23, 2024-01-24 and 2024-01-25" in hole and "40  time is unreadable" in check
    assert all(hole in one and "40 could not be read" in one for one in headlines["doubts"])
    timed = [name for name, doubts in headlines["doubts"].items() if times in doubts]
    assert timed == ["session_minutes", "median_hours"]

    assert lines[1] == f"Doubt 1: {hole}" and hole in text_of(report / "index.html")
    assert all("(Doubt 1" in one for one in lines if not one.startswith("Doubt"))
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
