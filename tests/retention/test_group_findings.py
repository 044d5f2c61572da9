"""What the page of groups says of simulated tests and builds whose truth is known."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, compare_groups
from tests.cells import run_cells

START = pd.Timestamp("2025-03-03")


@pytest.fixture
def groups_page(tmp_path):
    def run(rows, players=None, **values):
        seconds = np.random.default_rng(0).integers(86_000, size=len(rows))
        times = START + pd.to_timedelta(rows["day"] * 86_400 + seconds, "s")
        rows.drop(columns="day").assign(time=times).to_parquet(tmp_path / "log.parquet")
        values["events_file"] = str(tmp_path / "log.parquet")
        if players is not None:
            players.to_csv(tmp_path / "players.csv", index=False)
            values["players_file"] = str(tmp_path / "players.csv")
        return run_cells("retention/04_groups", values)

    return run


def visits(players, day, event="play", **columns):
    return players.assign(day=day, event=event, **columns)


def sentence(ran):
    (headline,) = ran.headlines.values()
    return headline["sentence"]


def win_back():
    """An offer on day 28 wins back a fifth, for one visit. Another fifth return in any case."""
    number = np.arange(2000)
    listed = pd.DataFrame({"player": number, "group": np.where(number % 2, "control", "offer")})
    regulars = pd.DataFrame({"player": 5000 + np.arange(200)})
    fifth, is_offered = number // 2 % 5, listed["group"] == "offer"
    rows = [visits(listed, number % 24), visits(listed[(fifth == 1) & is_offered], 29)]
    rows += [visits(listed[fifth == 0], day) for day in range(28, 42)]
    rows += [visits(regulars, day) for day in range(42)]
    return pd.concat(rows, ignore_index=True), listed


@pytest.mark.slow
@pytest.mark.parametrize("given", ["a list and start", "a list and a later log", "a log and start"])
def test_a_hold_out_counts_everyone_assigned(groups_page, given):
    rows, listed = win_back()
    if given == "a log and start":
        ran = groups_page(rows, group="group", randomised=True, start="2025-03-31")
    elif given == "a list and start":
        ran = groups_page(rows.drop(columns="group"), listed, randomised=True, start="2025-03-31")
    else:
        ran = groups_page(rows.drop(columns="group").query("day >= 28"), listed, randomised=True)
    table = ran.table("group_differences").set_index(["outcome", "group"])
    assert list(table.loc["came_back", "players"]) == [1000, 1000]
    assert list(table.loc["came_back", "mean"]) == pytest.approx([0.2, 0.4])
    assert table.at[("retention_7", "offer"), "difference"] == 0
    assert "the share who came back (40.0% against 20.0%)" in sentence(ran)
    assert "lowers" not in sentence(ran)


@pytest.mark.slow
def test_money_without_play_goes_to_its_own_player(groups_page):
    rows, listed = win_back()
    absent = listed.query("group == 'control' and player // 2 % 5 == 4")
    stranger = pd.DataFrame({"player": [9999]})
    refunds = visits(pd.concat([absent, stranger]), 30, "refund", revenue=-5.0)
    sales = visits(listed.query("player // 2 % 5 == 0"), 30, "purchase", revenue=10.0)
    rows = pd.concat([rows.query("day >= 28"), refunds, sales], ignore_index=True)
    ran = groups_page(rows.drop(columns="group"), listed, randomised=True)
    means = ran.table("group_differences").set_index(["outcome", "group"])["mean"]
    assert means["revenue"].to_dict() == pytest.approx({"control": 1, "offer": 2})
    assert list(means["paid"]) == pytest.approx([0.2, 0.2])


@pytest.mark.slow
def test_one_finding_has_a_gain_and_both_losses(groups_page):
    rng = np.random.default_rng(0)
    is_new, came = rng.random(6000) < 0.5, rng.integers(20, size=6000)
    players = pd.DataFrame({"player": range(6000), "arm": np.where(is_new, "new", "control")})

    def some(of_control, of_new, age, *event, **columns):
        does = rng.random(6000) < np.where(is_new, of_new, of_control)
        return visits(players[does], came[does] + age, *event, **columns)

    rows = [some(1, 1, 0, "first_open"), some(0.4, 0.5, 1), some(0.2, 0.14, 7)]
    rows = pd.concat([*rows, some(0.08, 0.04, 0, "purchase", revenue=5.0)], ignore_index=True)
    ran = groups_page(rows.query("day < 20"), group="arm", randomised=True)
    falls, rises = sentence(ran).split(", but raises ")
    assert "lowers" in falls and "day-7 retention" in falls and "revenue per player" in falls
    assert rises.startswith("day-1 retention")


@pytest.mark.slow
def test_a_build_that_harms_one_platform_is_not_saved_by_an_earlier_campaign(groups_page):
    rng = np.random.default_rng(0)
    came = np.concatenate([np.repeat(np.arange(77), 200), np.repeat(np.arange(21, 35), 350)])
    is_bought, is_android = np.arange(len(came)) >= 77 * 200, rng.random(len(came)) < 0.6
    players = pd.DataFrame(
        {
            "player": range(len(came)),
            "app_version": np.where(came < 49, "2.3", "2.4"),
            "platform": np.where(is_android, "android", "ios"),
            "install_source": np.where(is_bought, "video", "organic"),
        }
    )
    chance = np.select([is_bought, is_android & (came >= 49)], [0.27, 0.38], 0.45)
    back = (rng.random(len(came)) < chance) & (came < 76)
    rows = pd.concat([visits(players, came, "first_open"), visits(players[back], came[back] + 1)])
    ran = groups_page(rows.reset_index(drop=True), group="app_version", control="2.3")

    row = ran.table("group_differences").query("outcome == 'retention_1'").iloc[1]
    assert row["differs"] and row["high"] < 0 and not row["side_by_side"]
    assert row["where"] == "platform=android" and row["low_there"] < -0.07 < row["high_there"]
    assert "android" in sentence(ran) and "app_version and date cannot be told apart" in ran.answer
    assert "planned" not in "".join(ran.showed).lower()


def test_a_rollout_during_a_poor_campaign_is_judged_by_install_day():
    """On every day the new build has 4 more of 100 back, though it has fewer in all."""
    days = [(0, "old", 900, 40), (0, "new", 100, 44), (1, "old", 100, 25), (1, "new", 900, 29)]
    players = pd.concat(
        [
            pd.DataFrame({"day": day, "build": build, "back": np.arange(size) % 100 < back})
            for day, build, size, back in days
        ],
        ignore_index=True,
    )
    arrived = START + pd.to_timedelta(players.pop("day"), "D")
    assert compare_groups(players, group="build")["difference"][1] == pytest.approx(-0.08)
    table = compare_groups(players, group="build", arrived=arrived)
    assert table["difference"][1] == pytest.approx(0.04)
    with pytest.raises(InputError, match="a date for every player"):
        compare_groups(players, group="build", arrived=arrived[1:])
    with pytest.raises(InputError, match="attributes has none of the players"):
        compare_groups(players, group="build", arrived=arrived, attributes=players.rename(str))


@pytest.mark.filterwarnings("error")
def test_two_groups_with_no_outcome_yet_are_too_few_to_tell():
    players = pd.DataFrame({"group": ["a", "b", "c"] * 20, "hours": [np.nan, np.nan, 1.5] * 20})
    arrived = pd.Series(START + pd.to_timedelta(players.index, "D"))
    attributes = pd.DataFrame({"platform": ["ios", "android"] * 30})
    table = compare_groups(players, arrived=arrived, attributes=attributes)
    assert table["too_few"][1:].all() and not table["differs"].any()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["paid", "retention_30", "gems_in_first_week"])
def test_a_column_that_is_named_like_an_outcome_of_ours_goes_by_its_name(name, tmp_path):
    """Here it holds amounts, and so is no share."""
    number = np.arange(400)
    table = {"group": np.where(number % 2, "new", "old"), name: 5 * (number % 2) + number % 7}
    pd.DataFrame(table).to_csv(tmp_path / "players.csv", index=False)
    ran = run_cells("retention/04_groups", {"players_file": str(tmp_path / "players.csv")})
    assert f"goes with higher {name} (" in sentence(ran)


@pytest.mark.slow
def test_a_tables_outcome_and_the_logs_of_the_same_name_are_told_apart(groups_page):
    rows, listed = win_back()
    listed = listed.assign(came_back=listed["player"] % 7 + 3 * (listed["group"] == "control"))
    later = rows.drop(columns="group").query("day >= 28")
    ran = groups_page(later, listed, randomised=True, outcomes=["came_back"])
    assert "lowers came_back (" in sentence(ran)
    assert "the share who came back in the log (40.0% against 20.0%)" in sentence(ran)
