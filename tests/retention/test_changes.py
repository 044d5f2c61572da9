"""What `find_changes` tells of games whose troubles are known, and what the page says of it."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, find_changes, read_events
from playtime_core.data.running_game import RunningGame
from playtime_core.retention import daily_figures, search_changes
from tests.cells import run_cells

START, DAY = pd.Timestamp("2024-01-01"), pd.Timedelta(days=1)  # A Monday.


def game(installs, day_1=0.4, *, seed=0, name="", luck=0.03, **attributes):
    """Rows of a game, from each day's installs and day-1 retention. Stayers stay about six days."""
    rng, days = np.random.default_rng([seed, *name.encode()]), len(installs)
    came = np.repeat(np.arange(days), rng.poisson(installs * rng.lognormal(0, luck, days)))
    stays = rng.random(len(came)) < (day_1 * rng.lognormal(0, luck, days))[came]
    player = np.repeat(np.arange(len(came)), 1 + stays * rng.geometric(1 / 6, len(came)))
    age = pd.Series(player).groupby(player).cumcount().to_numpy()
    day = came[player] + age
    rows = {
        "player": np.char.add(name, player.astype(str)),
        "time": START + pd.to_timedelta(day + rng.random(len(day)), "D"),
        "event": np.where(age, "play", "first_open"),
    }
    return pd.DataFrame(rows).assign(**attributes)[day < days]


def step(before, after, on, days=70):
    return np.where(np.arange(days) < on, before, after)


def day_of(rows):
    return (rows["time"] - START).dt.days


def two_platforms(android_day_1=0.45, installs=120):
    """Brazil has always been weak. A version comes every three weeks, the last on day 56."""
    parts = [
        game(np.full(70, installs * share), day_1 * keen, name=platform + country).assign(
            platform=platform, country=country
        )
        for platform, day_1 in {"android": android_day_1, "ios": 0.45}.items()
        for country, share, keen in [("BR", 0.3, 0.6), ("US", 0.7, 1)]
    ]
    rows = pd.concat(parts, ignore_index=True)
    return rows.assign(app_version=((day_of(rows) + 7) // 21 + 1).map("2.{}.0".format))


def with_event(rows, event, chances, **columns):
    chosen = rows[np.random.default_rng(1).random(len(rows)) < chances]
    return pd.concat([rows, chosen.assign(event=event, **columns)], ignore_index=True)


def read(rows):
    attributes = rows.columns.difference(["player", "time", "event", "revenue"])
    return read_events(rows, attributes=list(attributes))


def is_told(change, figure, where, day, kind="behaviour"):
    is_near = abs(change["since"] - (START + day * DAY)) <= 2 * DAY
    return is_near and list(change[["figure", "where", "kind"]]) == [figure, where, kind]


def page_of(rows, folder):
    rows.to_parquet(path := folder / "log.parquet")
    attributes = list(rows.columns.difference(["player", "time", "event", "revenue"]))
    return run_cells("retention/05_changes", {"events_file": str(path), "attributes": attributes})


def test_a_release_that_cuts_day_1_on_android_is_told_once_with_its_version():
    changes = find_changes(read(two_platforms(step(0.45, 0.17, 56))))
    (change,) = (row for _, row in changes.query("figure == 'day_1'").iterrows())
    assert is_told(change, "day_1", "platform=android", 56) and change["version"] == "2.4.0"
    assert set(changes["where"]) == {"platform=android"}
    assert [change["before"], change["after"]] == pytest.approx([0.396, 0.15], abs=0.03)
    assert change["low"] < 0.15 - 0.396 < change["high"]
    assert change["players"] == pytest.approx(13 * 120 * (0.396 - 0.15), rel=0.2)


@pytest.mark.parametrize("days_ago", [7, 14, 21])
def test_crashes_on_one_platform_lead_the_page_three_weeks_running(days_ago, tmp_path):
    rows = two_platforms()
    is_hit = (rows["platform"] == "android") & (day_of(rows) >= 70 - days_ago)
    ran = page_of(with_event(rows, "crash", np.where(is_hit, 0.27, 0.014)), tmp_path)
    since, finding = START + (70 - days_ago) * DAY, ran.headlines["change_1"]
    opening = f"Since {since.day} {since:%B}, where platform is android: the event crash is "
    assert finding["sentence"].startswith(opening) and finding["players"] > 100
    assert ("Version 2.4.0 arrived then." in finding["sentence"]) == (days_ago == 14)
    assert "The other players show no such change." in finding["sentence"]
    assert "change_2" not in ran.headlines and "change_1" in ran.figures


@pytest.mark.parametrize(("days", "days_ago"), [(84, 14), (35, 7)])
@pytest.mark.slow
def test_a_fall_in_day_1_is_told_when_it_is_old_and_when_the_log_is_short(days, days_ago):
    day_1 = step(0.4, 0.28, days - days_ago, days)
    found = [find_changes(read(game(np.full(days, 285), day_1, seed=seed))) for seed in range(5)]
    assert (
        sum(len(rows) and is_told(rows.iloc[0], "day_1", "", days - days_ago) for rows in found)
        >= 4
    )


def test_an_earlier_campaign_does_not_hide_that_installs_halve():
    days = np.arange(112)
    campaign = game(220 * ((days >= 56) & (days < 70)), 0.27, name="paid")
    changes = find_changes(read(pd.concat([game(step(130, 65, 105, 112), 0.45), campaign])))
    assert is_told(changes.iloc[0], "new_players", "", 105, "audience")
    assert list(changes.loc[0, ["before", "after"]]) == pytest.approx([130, 65], rel=0.12)


def test_an_export_that_ends_on_a_saturday_counts_its_last_six_days():
    rows = game(step(200, 120, 63, 69))
    assert rows["time"].max().day_name() == "Saturday"
    assert is_told(find_changes(read(rows)).iloc[0], "new_players", "", 63, "audience")


def test_a_game_that_has_faded_is_told_so(tmp_path):
    rows = game(np.repeat([122, 37, 3, 1, 0], 7) / 7)
    fan = pd.DataFrame({"player": "0", "time": pd.date_range(rows["time"].min(), periods=35)})
    ran = page_of(pd.concat([rows, fan.assign(event="play")]), tmp_path)
    assert is_told(ran["changes"].iloc[0], "new_players", "", 14, "audience")
    assert ran.headlines["change_1"]["sentence"].startswith("The game has faded. Since 1")


@pytest.mark.parametrize("has_source", [True, False])
def test_a_campaign_of_weak_players_changes_the_audience_and_nobodys_behaviour(has_source):
    organic = game(np.full(70, 200), 0.45, source="organic")
    rows = pd.concat([organic, game(step(0, 220, 60), 0.2, name="paid", source="video")])
    changes = find_changes(read(rows if has_source else rows.drop(columns="source")))
    assert list(changes["figure"]) == ["new_players", "day_1"]
    assert is_told(changes.iloc[0], "new_players", "source=video" * has_source, 60, "audience")
    assert is_told(changes.iloc[1], "day_1", "", 60, "audience")


def test_a_fall_among_everyone_is_not_put_on_a_group():
    rows = game(np.full(70, 400), step(0.45, 0.3, 58))
    number = rows["player"].astype(int)
    rows = rows.assign(platform=np.where(number % 10 < 7, "android", "ios"), shard=number % 7)
    changes = find_changes(read(rows))
    assert len(changes) == 1 and is_told(changes.iloc[0], "day_1", "", 58)


def test_a_system_update_only_gives_new_players_another_label():
    old = game(step(100, 10, 55), name="old", os_version="17")
    new = game(step(0, 90, 55), name="new", os_version="18")
    assert find_changes(read(pd.concat([old, new, game(np.full(70, 100), os_version="9")]))).empty


def test_an_incident_that_is_over_is_one_row_with_its_end():
    rows = game(np.full(70, 200))
    is_hit = day_of(rows).between(50, 57)
    changes = find_changes(read(with_event(rows, "error", np.where(is_hit, 0.2, 0.02))))
    assert len(changes) == 1 and is_told(changes.iloc[0], "event:error", "", 50)
    assert changes["until"][0] == START + 57 * DAY


def daily_players(chance, *, players=3000, days=70):
    """Old players who each play on a day by their own habit, times that day's `chance`."""
    rng = np.random.default_rng(0)
    is_ios = np.arange(players) % 2 == 0
    chances = rng.uniform(0.1, 0.6, (players, 1)) * chance(is_ios[:, None], np.arange(days))
    player, day = np.nonzero(rng.random((players, days)) < chances)
    rows = {"player": player, "time": START + (day + 0.5) * DAY, "event": "play"}
    platform = np.where(is_ios[player], "ios", "android")
    return pd.DataFrame(rows).assign(platform=platform, shard=player % 5)


@pytest.mark.parametrize("first_day", [36, 44])
def test_the_end_of_a_festival_is_no_loss_in_any_group(first_day):
    rows = daily_players(lambda _, day: np.where((day >= first_day) & (day < 56), 1.4, 1))
    is_on = day_of(rows).between(first_day, 55)
    rows = with_event(rows, "purchase", np.where(is_on, 0.12, 0.05), revenue=4.99)
    changes = search_changes(read(rows)).changes
    assert len(changes) and not changes["is_loss"].any() and set(changes["where"]) == {""}
    falls = changes.query("after < before")
    assert len(falls) == 0 if first_day == 44 else set(falls["undoes"]) == {START + 36 * DAY}


def test_a_fall_in_one_group_is_a_loss_while_a_rise_goes_on_for_the_rest():
    rows = daily_players(lambda *_: 1)
    is_high = (day_of(rows) >= 44) & ((rows["platform"] == "android") | (day_of(rows) < 58))
    rows = with_event(rows, "purchase", np.where(is_high, 0.15, 0.06), revenue=4.99)
    first = search_changes(read(rows)).changes.iloc[0]
    assert is_told(first, "revenue", "platform=ios", 58) and first["is_loss"]


def test_a_trouble_that_comes_back_is_told_again():
    rows = game(np.full(70, 200))
    is_hit = day_of(rows).between(43, 48) | (day_of(rows) >= 63)
    changes = find_changes(read(with_event(rows, "error", np.where(is_hit, 0.2, 0.02))))
    assert sorted(changes["since"]) == [START + 43 * DAY, START + 63 * DAY]


def test_a_lasting_fall_in_regulars_is_not_said_to_be_over():
    rows = daily_players(lambda is_ios, day: np.where(is_ios & (day >= 46), 0.6, 1))
    changes = find_changes(read(rows))
    assert len(changes) == 1 and is_told(changes.iloc[0], "returning", "platform=ios", 46)
    assert pd.isna(changes["until"][0])


def tries_of(rows, win_chance):
    """A level a day. Each row is tried once, and a loss is made up for a minute later."""
    rows = rows.assign(level=rows.groupby("player").cumcount() + 1)
    is_won = np.random.default_rng(2).random(len(rows)) < win_chance(rows)
    lost = rows[~is_won].assign(event="level_fail")
    won = rows.assign(event="level_complete", time=rows["time"] + pd.Timedelta(minutes=1))
    return pd.concat([rows, lost, won], ignore_index=True)


def test_a_level_that_was_made_harder_is_told_with_its_date(tmp_path):
    rows = game(np.full(70, 200))
    assert find_changes(read_events(tries_of(rows, lambda _: 0.8))).empty
    rows = tries_of(rows, lambda own: np.where((own["level"] == 6) & (day_of(own) >= 50), 0.3, 0.8))
    rows.to_parquet(path := tmp_path / "log.parquet")
    ran = run_cells("retention/05_changes", {"events_file": str(path)})
    first = ran["changes"].iloc[0]
    assert is_told(first, "level:6", "", 50) and first["is_loss"]
    assert list(first[["before", "after"]]) == pytest.approx([0.8, 0.3], abs=0.04)
    assert "the share who win level 6 at their first try" in ran.headlines["change_1"]["sentence"]


def test_old_players_who_get_new_ids_are_neither_new_nor_said_to_be_lost(tmp_path):
    rows = tries_of(game(np.full(70, 200), 0.6), lambda _: 0.8).sort_values("time")
    new = read_events(rows).players["new"].sum()
    is_renewed = (day_of(rows) >= 55) & rows["player"].isin(rows["player"][day_of(rows) < 55])
    rows.loc[is_renewed, "player"] += " again"
    installs = rows[is_renewed].drop_duplicates("player").query("level > 1")
    rows = pd.concat([rows, installs.assign(event="first_open")])
    assert len(installs) > 500 and read_events(rows).players["new"].sum() == new
    rows.to_parquet(path := tmp_path / "log.parquet")
    finding = run_cells("retention/05_changes", {"events_file": str(path)}).headlines["change_1"]
    assert "given new ids" in finding["sentence"] and "are lost so far" not in finding["sentence"]
    assert any(f"{len(installs):,} ids have an install" in doubt for doubt in finding["doubts"])


@pytest.mark.parametrize("since_day", [0, 55])
def test_players_who_may_skip_the_first_levels_are_new(since_day):
    rows = tries_of(game(np.full(70, 200)), lambda _: 0.8)
    skips = (rows["player"].astype(int) % 5 == 0) & (
        rows.groupby("player")["time"].transform("min") >= START + since_day * DAY
    )
    log = read_events(rows.assign(level=rows["level"] + 4 * skips))
    assert log.players["new"].sum() == read_events(rows).players["new"].sum()


def test_a_broken_shop_is_told_and_one_large_spender_is_not():
    rows = two_platforms(installs=200)
    is_broken = (rows["platform"] == "ios") & (day_of(rows) >= 60)
    changes = find_changes(read(with_event(rows, "purchase", 0.04 * ~is_broken, revenue=4.99)))
    assert is_told(changes.iloc[0], "revenue", "platform=ios", 60) and changes["after"][0] == 0
    paid = with_event(rows, "purchase", 0.04, revenue=4.99)
    days = pd.date_range(START + 60.5 * DAY, periods=10)
    spender = paid.iloc[[0] * 10].assign(time=days, event="purchase", revenue=999.0)
    assert find_changes(read(pd.concat([paid, spender]))).empty


def test_days_that_are_not_whole_make_no_change():
    rows = game(np.full(70, 300))
    is_lost = day_of(rows).isin([55, 56, 57]) | (rows["time"] > START + 69.3 * DAY)
    assert find_changes(log := read(rows[~is_lost])).empty
    assert list(daily_figures(log).query("active_players.isna()").index) == [55, 56, 57]


def test_one_event_among_thousands_in_one_group_among_thousands():
    rng, rows = np.random.default_rng(0), game(np.full(56, 600))
    number = rows["player"].astype(int)
    rows["device"] = np.where(number % 25, number % 3001, -1).astype(str)
    noise = rows.iloc[rng.integers(len(rows), size=200_000)]
    noise = noise.assign(event=np.char.add("e", rng.integers(6000, size=len(noise)).astype(str)))
    is_hit = (rows["device"] == "-1") & (day_of(rows) >= 45)
    log = read(pd.concat([with_event(rows, "crash", np.where(is_hit, 0.4, 0.01)), noise]))
    changes = find_changes(log)
    assert len(log.event_names) > 6000 and log.players["device"].nunique() > 3000
    assert len(changes) == 1 and is_told(changes.iloc[0], "event:crash", "device=-1", 45)


@pytest.mark.slow
def test_quiet_games_seldom_give_a_row():
    steady, launch = np.full(70, 200), 300 * (0.15 + (1 + np.arange(42) / 7) ** -1.5)
    growth, weekends = 100 * 1.02 ** np.arange(70), np.tile([150] * 5 + [300] * 2, 10)
    shapes = [steady, launch, growth, weekends] * 10
    games = (game(installs, seed=seed, luck=0.08) for seed, installs in enumerate(shapes))
    assert sum(len(find_changes(read(rows))) > 0 for rows in games) <= 4


@pytest.mark.slow
def test_the_fall_that_could_have_been_seen_is_mostly_found():
    quiet = [search_changes(read(game(np.full(56, 200), seed=seed))) for seed in range(3)]
    fall = np.mean([search.smallest_falls["fall"]["day_1"] for search in quiet])

    def found(size):
        day_1 = step(0.4, 0.4 * (1 - size), 48, 56)
        games = (game(np.full(56, 200), day_1, seed=seed) for seed in range(10))
        return sum("day_1" in set(find_changes(read(rows))["figure"]) for rows in games)

    assert found(fall) >= 6 and found(fall / 2) <= 4


@pytest.mark.parametrize(
    ("days", "words"),
    [
        (1, "too early to tell"),
        (12, "too early to tell"),
        (56, "Had there been a fall"),
    ],
)
def test_with_nothing_found_the_page_says_how_sure_that_is(days, words, tmp_path):
    ran = page_of(game(np.full(days, 200)), tmp_path)
    assert words in ran.headlines["smallest_falls"]["sentence"] and ran.table("changes").empty
    assert len(ran.table("daily_figures")) == days


def test_the_daily_figures_are_those_of_pandas():
    rows = RunningGame.calm(seed=0, installs_per_day=60, days=30, lapses=0.5, purchases=True).events
    log = read_events(rows)
    days = log.days.query("events > 0").sort_values(["player", "day"])
    gap = days.groupby("player", observed=True)["day"].diff().dt.days
    kinds = np.select(
        [gap.isna(), gap > 7], ["new_players", "returning_players"], "staying_players"
    )
    naive = pd.crosstab(days["day"], kinds).assign(
        active_players=days.groupby("day").size(), revenue=log.days.groupby("day")["revenue"].sum()
    )
    assert naive["returning_players"].sum() > 25
    np.testing.assert_allclose(daily_figures(log)[list(naive)], naive)


def test_recent_days_must_be_a_number_of_days():
    with pytest.raises(InputError, match="recent_days"):
        find_changes(game(np.full(3, 20)), recent_days=0)
