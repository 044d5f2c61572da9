"""The retention notebooks on short and awkward input: each gives what it can, or says why not."""

import pandas as pd
import pytest

from playtime_core.data.simulated_launch import simulate_launch
from playtime_core.studies import OUTLINE
from tests.cells import run_cells

pytestmark = pytest.mark.slow
PAGES = [name for name in OUTLINE.chapters if name.startswith("retention/")][:4]


@pytest.fixture(scope="module")
def launch():
    return simulate_launch(seed=0, players=2500)


@pytest.fixture
def run(tmp_path):
    """Give the four pages' answers, and the names of the tables."""

    def run_all(events=None, players=None, pages=PAGES, **values):
        for name, rows in {"events": events, "players": players}.items():
            if rows is not None:
                rows.to_csv(tmp_path / f"{name}.csv", index=False)
                values[f"{name}_file"] = str(tmp_path / f"{name}.csv")
        run_all.pages = [
            run_cells(name, values | {"resamples": 20}, out=tmp_path) for name in pages
        ]
        return [page.answer for page in run_all.pages], run_all.pages[-1].tables

    return run_all


def test_a_log_of_two_days(run, launch):
    answers, tables = run(
        launch[launch["session_start"] < "2024-01-03"], group="arm", new_from="2024-01-01"
    )
    assert "not ranked" in answers[0] and "steam_place" not in tables
    assert "Only 17 players have day 1 on a whole day" in answers[1]
    assert "is not projected" in answers[2] and "group_differences" in tables


def test_a_log_of_one_row(run, launch):
    answers, _ = run(launch[:1], group="arm", new_from="2024-01-01")
    assert "has day 1 on a whole day" in answers[1] and "holds only" in answers[3]


def test_a_short_log_calls_its_players_new_only_if_told(run, launch):
    week = launch[launch["session_start"].between("2024-03-01", "2024-03-06")]
    assert "new players in" not in run(week, pages=PAGES[1:2])[0][0]
    assert "new players, " in run(week, pages=PAGES[1:2], new_from="2024-03-01")[0][0]


def test_nobody_is_new_after_the_end(run, launch):
    answers, _ = run(launch, group="arm", new_from="2030-01-01")
    assert "Set new_from" in answers[3]


def test_times_are_not_quoted_when_most_sessions_are_one_event(run, launch):
    times = pd.concat([launch["session_start"], launch["session_end"][::9]])
    events = launch[["player"]].join(times.rename("time"))
    (answer,), _ = run(events, pages=PAGES[:1])
    assert "have no length" in answer and "Half of" not in answer


def test_dates_alone_give_retention_but_no_hours(run, launch):
    answers, tables = run(launch.assign(date=launch["session_start"].dt.date)[["player", "date"]])
    assert "No session has a length" in answers[0] and "No groups were compared" in answers[3]
    assert {"cohort_retention", "projection_models"} <= tables


def test_a_short_log_of_a_running_game_gets_every_page_and_calls_nobody_new(run, launch):
    running = launch[launch["session_start"] >= "2024-04-18"]
    times = running.melt("player", ["session_start", "session_end"], "event", "time")
    answers, _ = run(times, group="event")
    assert "that needs players seen from their first day" in answers[0]
    assert "first day seen" in answers[1] and "is not projected" in answers[2]
    assert "No player is known to be new" in answers[3]
    assert "does not show who is new" in run.pages[1].said


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"control": "old"}, "control is 'old', but the groups are 'control', 'new tutorial'"),
        ({"planned_shares": [1, 1, 1]}, "planned_shares has 3 values for 2 groups"),
        ({"control": "control"}, "“new tutorial” goes with higher"),
        ({"control": "control", "randomised": True}, "so the change is the cause"),
        ({"control": "control", "randomised": True, "planned_shares": [9, 1]}, "arms are uneven"),
        ({"randomised": True, "planned_shares": [9, 1]}, "control"),
    ],
)
def test_only_an_even_randomised_test_gives_a_cause(run, launch, values, said):
    sessions = launch.groupby(["player", "arm"]).size().rename("sessions").reset_index()
    players = sessions.assign(sessions=sessions["sessions"] + 20 * (sessions["arm"] != "control"))
    (answer,), _ = run(players=players, pages=PAGES[3:], **values)
    assert said in answer and ("cause" in answer) == ("cause" in said)
    for headline in run.pages[0].headlines.values():
        assert headline["notes"] and all(note in answer for note in headline["notes"])
        assert "unlikely to be luck" in headline["sentence"]


def test_groups_may_come_from_the_log_or_from_a_table_beside_it(run, launch, tmp_path):
    run(launch, pages=PAGES[3:], group="arm")
    expected = pd.read_csv(tmp_path / "tables/group_differences.csv")
    players = launch[["player", "arm"]].drop_duplicates()
    (tmp_path / "tables/group_differences.csv").unlink()
    run(launch.drop(columns="arm"), players, pages=PAGES[3:])
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "tables/group_differences.csv"), expected)


def test_a_table_alone_leaves_the_other_pages_saying_what_they_need(run, launch):
    answers, _ = run(players=launch[["player", "arm"]].drop_duplicates())
    assert all("--events" in answer for answer in answers[:3])
    assert "nothing to compare" in answers[3]


@pytest.mark.parametrize(("to_day", "headlines"), [(20, 0), (365, 1)])
def test_only_a_day_that_was_not_seen_is_forecast(run, launch, to_day, headlines):
    run(launch, pages=PAGES[2:3], projection_days=to_day)
    assert len(run.pages[0].headlines) == headlines


def test_many_groups_are_joined_and_an_uneven_lack_of_lengths_is_told(run, launch):
    rows = launch.assign(arm=launch["player"] % 15)
    rows["session_end"] = rows["session_end"].mask((rows["arm"] == 3) & (rows.index % 2 == 0))
    run(rows, pages=PAGES[3:], group="arm", randomised=True)
    groups = run.pages[0].table("group_differences")["group"]
    assert groups.nunique() == 12 and "(all others)" in set(groups)
    assert "in “3”, but 0% in" in run.pages[0].said
