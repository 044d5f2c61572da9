"""What the times of a simulated game's rows show: a server's events, and ids that change."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import level_funnel, read_events
from playtime_core.cli.check import check_input
from playtime_core.leaving import compare_segments, segments_of
from playtime_core.log import EventLog, caveats, census, sample
from playtime_core.log.handovers import Handovers
from tests.meaning.games import DAY, OPENS

PLAYERS, DAYS = 600, 30
MINUTE = pd.Timedelta(minutes=1)


@pytest.fixture(scope="module")
def game():
    """Each visit has an opening and three levels, a minute apart."""
    rng = np.random.default_rng(0)
    age = np.arange(DAYS) - rng.integers(DAYS, size=(PLAYERS, 1))
    stays = (age > 0) & (age < rng.exponential(8, (PLAYERS, 1)))
    player, day = np.nonzero((age == 0) | (stays & (rng.random(age.shape) < 0.6)))
    start = OPENS + pd.to_timedelta(86_400 * day + rng.integers(80_000, size=len(day)), "s")
    visits = pd.DataFrame({"player": player, "time": start, "visit": np.arange(len(day))})
    done = 3 * visits.groupby("player").cumcount()
    parts = [visits[done == 0].assign(event="install"), visits.assign(event="session_start")]
    parts += [
        visits.assign(event="level_start", time=start + step * MINUTE, level=done + step)
        for step in (1, 2, 3)
    ]
    rows = pd.concat(parts).sort_values("time", kind="stable", ignore_index=True)
    return rows.assign(player=rows["player"].astype(str))


def with_daily(game, *events, after_leaving=False):
    """Add these events, together, at any hour on half of the days after a player's first."""
    rng = np.random.default_rng(1)
    since = game.groupby("player")["time"].agg("max" if after_leaving else "min").dt.normalize()
    since = since.repeat(10) + np.tile(np.arange(1, 11), PLAYERS) * DAY
    times = since + pd.to_timedelta(rng.integers(86_400, size=len(since)), "s")
    times = times.rename("time")
    added = times[(rng.random(len(times)) < 0.5) & (times < OPENS + DAYS * DAY)].reset_index()
    rows = pd.concat([game, *(added.assign(event=event) for event in events)])
    return rows.sort_values("time", kind="stable")


def active_days(log):
    return log.players["active_days"].sum()


@pytest.mark.parametrize("events", [["lives_full"], ["lives_full", "mail_queued"]])
@pytest.mark.parametrize("after_leaving", [False, True])
def test_a_servers_events_are_no_play(game, events, after_leaving):
    rows = with_daily(game, *events, after_leaving=after_leaving)
    log = read_events(rows)
    assert active_days(log) == game["visit"].nunique()
    assert caveats(log)[0].startswith(f"Rows of {' and '.join(events)} are not counted as play")
    told = read_events(rows, play_events=events)
    assert active_days(told) > 1.5 * active_days(log) and not caveats(told)


def test_with_no_opening_event_it_takes_days_that_have_both(game):
    game = game.replace({"session_start": "menu"})
    assert active_days(read_events(with_daily(game, "lives_full"))) == game["visit"].nunique()
    log = read_events(with_daily(game, "lives_full", after_leaving=True))
    assert "lives_full" in log.event_names
    assert caveats(log)[0].startswith("Many days of play have only lives_full")


def test_an_event_that_comes_with_play_is_play_on_its_own_too(game):
    is_brief = game["visit"] % 10 > 0  # In nine visits of ten the player only takes the gift.
    rows = game[~is_brief | game["level"].isna()].replace({"session_start": "gift_taken"})
    rows = rows.assign(time=rows["time"].mask(rows["level"].notna(), rows["time"] + 10 * MINUTE))
    rows.loc[rows["level"] % 3 == 0, "event"] = "boss"
    log = read_events(rows)
    assert active_days(log) == game["visit"].nunique() and not log.inferences


def signing_in(game, level):
    """Every other player gets a new id from this level on."""
    is_past = (game["level"] >= level).groupby(game["player"]).cummax()
    changes = is_past & (game["player"].astype(int) % 2 == 0)
    return game.assign(player=game["player"].mask(changes, "account-" + game["player"]))


def test_an_id_that_begins_as_another_vanishes_is_the_same_player(game):
    rows = signing_in(game, 5)
    log, truth = read_events(rows), read_events(game).players
    accounts = {name for name in rows["player"] if name.startswith("account")}
    assert accounts <= set(log.player_ids)
    found = log.players.rename(lambda name: name.removeprefix("account-")).loc[truth.index]
    pd.testing.assert_frame_equal(found, truth, check_index_type=False)
    (caveat,) = caveats(log)
    assert caveat.startswith(f"In the log, {len(accounts)} ids begin in mid-game")


def test_two_ids_that_vanish_together_are_not_guessed_between(game):
    rows = signing_in(game, 5)
    account = rows["player"][rows["player"].str.startswith("account")].iloc[0]
    guest = account.removeprefix("account-")
    log = read_events(pd.concat([rows, rows[rows["player"] == guest].assign(player="double")]))
    assert {account, guest, "double"} <= set(log.player_ids)
    assert len(log.player_ids) == PLAYERS + 2


def test_ids_that_change_between_sessions_put_every_figure_in_doubt(game):
    rows = signing_in(game, 4)
    begins_anew = rows["player"].str.startswith("account").groupby(rows["visit"]).transform("any")
    rows["player"] = rows["player"].mask(begins_anew, "account-" + game["player"])
    log = read_events(rows.assign(platform=game["player"].astype(int) % 2))
    gaps = compare_segments(log, segments_of(log), days=[7])
    assert gaps["high"].item() < 0 or gaps["low"].item() > 0
    assert not gaps["differs"].item()
    assert len(log.player_ids) == rows["player"].nunique()
    assert "ids that begin at level 4 seem to continue an earlier id" in caveats(log)[0]


def test_a_level_at_which_ids_change_is_no_wall(game, monkeypatch):
    game = game.assign(level=np.ceil(game["level"] / 3))  # A level for each visit.
    is_past = (game["level"] >= 4).groupby(game["visit"]).transform("any")
    changes = is_past & (game["player"].astype(int) % 4 > 0)
    log = read_events(game.assign(player=game["player"].mask(changes, "id-" + game["player"])))
    assert not level_funnel(log, quiet_days=5)["wall"].any()
    monkeypatch.setattr(EventLog, "handovers", Handovers())
    assert list(level_funnel(log, quiet_days=5).query("wall")["level"]) == [3]


def test_a_running_games_old_players_and_a_log_of_dates_are_left_alone(game):
    for rows in game[game["time"] > OPENS + 10 * DAY], game.assign(time=game["time"].dt.date):
        log = read_events(rows)
        assert len(log.player_ids) == rows["player"].nunique() and not log.inferences


def test_check_says_what_was_decided(game, tmp_path):
    rows = pd.concat([signing_in(game, 5), with_daily(game, "lives_full").query("visit.isna()")])
    rows = rows[(rows["event"] != "lives_full") | (rows["player"].str[-1].astype(int) % 2 == 1)]
    rows.drop(columns="visit").to_csv(path := tmp_path / "log.csv", index=False)
    said = "\n".join(check_input(str(path), {"period": "7d"}))
    assert "logged with nobody playing (lives_full)" in said
    assert "Each such pair is counted as one player" in said


def test_a_large_log_is_scanned_again_only_on_a_sign(game, monkeypatch):
    scans, scan = [], census.of_some_players
    monkeypatch.setattr(census, "of_some_players", lambda *args: scans.append(1) or scan(*args))
    monkeypatch.setattr(sample, "FEWEST_ROWS", 1500)
    monkeypatch.setattr(sample, "PLAYERS_IN_STRETCH", 1)
    assert not read_events(game).inferences and not scans
    assert read_events(with_daily(game, "lives_full")).inferences
    assert read_events(signing_in(game, 5)).inferences
