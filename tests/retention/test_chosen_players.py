"""One edit in `_players.ipynb`, and every page of its study counts only those players."""

import html
import re
import shutil

import nbformat
import numpy as np
import pandas as pd
import pytest

from playtime_core.data.running_game import RunningGame
from playtime_core.report.locations import NOTEBOOKS
from tests.cells import run_cells
from tests.retention.test_group_findings import START, visits, win_back

pytestmark = pytest.mark.slow
INVITATION = "# To count only some, keep their rows: "
ANDROID = {INVITATION: ""}
TABLES = {
    "retention/01_playtime": "session_totals",
    "retention/02_cohorts": "overall_retention",
    "retention/03_projection": "projection_models",
    "retention/04_groups": "group_differences",
    "retention/05_changes": "daily_figures",
    "leaving/01_levels": "level_funnel",
    "leaving/02_last_events": "last_events",
    "leaving/03_early_signs": "early_signs",
    "leaving/04_segments": "segments",
    "leaving/05_revenue": "revenue",
}


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def keep_android(path):
    notebook = nbformat.read(path, 4)
    (cell,) = (cell for cell in notebook.cells if INVITATION in cell.source)
    cell.source = cell.source.replace(INVITATION, "")
    nbformat.write(notebook, path)


@pytest.mark.parametrize(("edited", "other"), [("retention", "leaving"), ("leaving", "retention")])
def test_every_page_follows_and_the_first_page_says_whom_it_is_of(
    edited, other, playtime, tmp_path
):
    """The edited study must equal a run on a log of Android players alone."""
    events = RunningGame.calm(
        seed=1, installs_per_day=60, days=49, randomised=True, purchases=True
    ).events
    events.to_parquet(tmp_path / "game.parquet")
    android = events[events["platform"] == "android"]
    android.to_parquet(tmp_path / "android.parquet")
    shutil.copytree(NOTEBOOKS / edited, tmp_path / "mine" / edited)
    keep_android(tmp_path / "mine" / edited / "_players.ipynb")
    unedited = {"retention": "02_cohorts", "leaving": "05_revenue"}[other]
    (tmp_path / "mine" / other).mkdir()
    for name in (f"{other}/_players.ipynb", f"{other}/{unedited}.ipynb"):
        shutil.copy(NOTEBOOKS / name, tmp_path / "mine" / name)

    values = {"group": "arm", "resamples": 20}
    options = [word for pair in values.items() for word in ("-p", *pair)]
    done = playtime(
        "report", "--notebooks", "mine", "--events", "game.parquet", *options, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr

    def assert_is_of(file, notebook, name):
        ran = run_cells(notebook, values | {"events_file": str(tmp_path / file)})
        found = pd.read_csv(tmp_path / f"report/tables/{name}.csv")
        pd.testing.assert_frame_equal(found, ran.table(name), obj=name)

    for notebook, name in TABLES.items():
        if notebook.startswith(edited):
            assert_is_of("android.parquet", notebook, name)
    assert_is_of("game.parquet", f"{other}/{unedited}", TABLES[f"{other}/{unedited}"])

    whose = (
        f"This is of only {android['player'].nunique():,} of the {events['player'].nunique():,} "
        "players, all with platform android."
    )
    for page in (tmp_path / "report").glob("*-0*.html"):
        assert (whose in text_of(page.read_text("utf-8"))) == page.name.startswith(edited)
    first = (tmp_path / "report/index.html").read_text("utf-8")
    number = re.search(rf"Doubt (\d+)\. {whose}", text_of(first))[1]
    findings = re.findall(r"<article.*?</article>", first, re.DOTALL)
    are_theirs = [f'href="{edited}-0' in finding for finding in findings]
    assert sum(are_theirs) >= 2 and not all(are_theirs)
    assert [f'href="#doubt-{number}"' in finding for finding in findings] == are_theirs
    assert f"has {android['player'].nunique():,} players" not in text_of(first)


@pytest.fixture
def android_page(tmp_path):
    """Every third player is on Android."""

    def run(notebook, rows, players=None, **values):
        rows = rows.assign(
            time=START + pd.to_timedelta(24 * rows["day"] + rows["player"] % 24, "h"),
            platform=np.where(rows["player"] % 3, "ios", "android"),
        )
        rows.drop(columns="day").to_parquet(tmp_path / "log.parquet")
        values["events_file"] = str(tmp_path / "log.parquet")
        if players is not None:
            players.to_csv(tmp_path / "players.csv", index=False)
            values["players_file"] = str(tmp_path / "players.csv")
        return run_cells(f"retention/{notebook}", values, edits=ANDROID)

    return run


def test_the_chosen_who_stayed_away_from_a_test_still_count(android_page):
    rows, listed = win_back()
    ran = android_page("04_groups", rows, group="group", randomised=True, start="2025-03-31")
    came_back = listed["player"].isin(rows.query("day >= 28")["player"])
    truth = came_back[listed["player"] % 3 == 0].groupby(listed["group"]).agg(["size", "mean"])
    table = ran.table("group_differences").query("outcome == 'came_back'")
    np.testing.assert_allclose(table[["players", "mean"]], truth)
    assert "so the change is the cause" not in ran.answer


def test_a_listed_player_who_was_not_chosen_does_not_count_as_not_playing(android_page):
    rows, listed = win_back()
    ran = android_page("04_groups", rows.drop(columns="group"), listed, randomised=True)
    sizes = listed.query("player % 3 == 0").groupby("group").size()
    assert list(ran.table("group_sizes")["players"]) == list(sizes)


def test_a_test_is_not_read_on_only_those_of_the_chosen_who_came_back(android_page):
    rows, listed = win_back()
    later = rows.drop(columns="group").query("day >= 28")
    ran = android_page("04_groups", later, listed, randomised=True)
    assert "70% of those in the table are not in the log" in ran.answer and not ran.headlines


def test_a_fall_in_the_whole_log_is_not_given_as_that_of_the_chosen(android_page):
    players = pd.DataFrame({"player": range(900)})
    rows = [visits(players[: 300 if 30 <= day < 34 else 900], day) for day in range(49)]
    ran = android_page("05_changes", pd.concat(rows, ignore_index=True))
    assert "days_not_whole" not in ran.headlines
    doubts = " ".join(ran.headlines["log_span"]["doubts"])
    assert "the whole log's players fell from about 900 a day to 300" in doubts
    assert "Of its players, 300 are counted" in ran.headlines["log_span"]["sentence"]
