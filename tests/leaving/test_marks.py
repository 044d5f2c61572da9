"""An event that only marks a kind of player, a day or a session's edge is no finding."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, early_signs, last_events, read_events
from tests.cells import run_cells
from tests.leaving.games import START

DAYS, ROWS = 50, 5  # The log's days, and the rows of each session.


def daily_play(seed, *, players=4000, first_install=0):
    """A session a day at most, of events that have nothing to do with leaving.

    Each row has its player's `age` and `loyalty`, its `place` in the session, and whether that
    `is_last`.
    """
    rng = np.random.default_rng(seed)
    install, loyalty = rng.integers(first_install, DAYS, players), rng.beta(1.4, 0.7, players)
    lifetime = rng.geometric((1 - loyalty).clip(0.001))
    ages = np.arange(DAYS) - install[:, None]
    plays = (ages > 0) & (ages < lifetime[:, None]) & (rng.random(ages.shape) < 0.6)
    player, day = np.nonzero(plays | (ages == 0))
    sessions = pd.DataFrame(
        {
            "player": player,
            "time": START + pd.to_timedelta(day + rng.uniform(0, 0.9, len(day)), "D").round("s"),
            "age": day - install[player],
            "loyalty": loyalty[player],
            "is_last": np.append(np.diff(player) > 0, True),
        }
    )
    rows = sessions.merge(pd.DataFrame({"place": range(ROWS)}), how="cross")
    rows["time"] += pd.to_timedelta(rows["place"], "min")
    rows["event"] = rng.choice(["win", "lose", "shop", "map"], len(rows))
    return renamed(rows, "age == 0 and place == 0", "first_open")


def renamed(rows, where, event, *, chance=1.0):
    chosen = rows.eval(where) & (np.random.default_rng(len(rows)).random(len(rows)) < chance)
    return rows.assign(event=rows["event"].mask(chosen, event))


def as_read(rows):
    return read_events(rows[["player", "time", "event"]])


def with_crashes(rows):
    """They end 1 in 5 of last sessions, and 1 in 20 of the others."""
    ends = rows.query(f"place == {ROWS - 1}")
    happens = np.random.default_rng(0).random(len(ends)) < np.where(ends["is_last"], 0.2, 0.05)
    crashes = ends.assign(event="crash", time=ends["time"] + pd.Timedelta(seconds=5))[happens]
    return pd.concat([rows, crashes]).sort_values(["player", "time"], ignore_index=True)


def standing_out(table):
    return table.query("stands_out")["event"].tolist()


def test_a_tutorial_is_no_last_event_though_old_players_have_none():
    rows = daily_play(0, players=12_000, first_install=-200)
    rows = renamed(rows, "age == 0 and place > 0", "tutorial_step", chance=0.5)
    table = last_events(as_read(rows))
    tutorial = table.set_index("event").loc["tutorial_step"]
    assert not standing_out(table) and tutorial["low"] < 1 < tutorial["high"] < 1.3


def test_a_habit_of_casual_players_is_no_last_event_though_it_goes_with_leaving():
    rows = daily_play(0, players=8000)
    rows = renamed(rows, "place > 0", "skip", chance=0.4 - 0.2 * rows["loyalty"])
    table = last_events(as_read(with_crashes(rows)))
    assert standing_out(table) == ["crash"]
    table = last_events(as_read(rows))
    assert table.set_index("event").loc["skip", "low"] > 1 and not standing_out(table)


@pytest.mark.parametrize("name", ["session_end", "bye"])
@pytest.mark.parametrize("stamped", ["at the end", "at the next launch"])
def test_a_closing_event_that_is_sent_at_the_next_launch_makes_none_stand_out(name, stamped):
    rows = with_crashes(daily_play(1, players=1500))
    is_end = rows["time"].diff(-1) < -pd.Timedelta(minutes=30)
    ends = rows[is_end & ~rows["is_last"]].assign(event=name)
    if stamped == "at the end":
        ends["time"] += pd.Timedelta(seconds=1)
    else:
        ends["time"] = rows["time"].shift(-1) - pd.Timedelta(seconds=1)
    table = last_events(as_read(pd.concat([rows, ends])))
    assert standing_out(table) == ["crash"]
    assert table["low"][0] < 0.2 / 0.05 < table["high"][0]
    assert (table["ratio"][1:] < 1).all()


@pytest.mark.parametrize(
    ("event", "closes"),
    [
        ("sessionEnd", True),
        ("Application Backgrounded", True),
        ("app_stopped", True),
        ("app_stopped_responding", False),
        ("session_expired", False),
        ("level_end", False),
    ],
)
def test_the_usual_names_of_closing_events(event, closes):
    log = as_read(renamed(daily_play(0, players=50), "place == 2", event))
    assert log.event_names[log.session_marks.closes].tolist() == ([event] if closes else [])


def test_a_gift_on_day_2_is_no_early_sign_but_a_friend_is():
    rows = renamed(daily_play(2, players=8000), "age == 2 and place == 0", "gift")
    rows = renamed(rows, "age == 0 and place == 1", "friend", chance=0.5 * rows["loyalty"] ** 3)
    signs = early_signs(as_read(rows))
    assert signs.query("confirmed")["event"].tolist() == ["friend"]
    assert "gift" not in set(signs["event"])


def test_a_log_of_dates_has_no_last_events_but_has_early_signs():
    rows = daily_play(2, players=8000)
    rows = renamed(rows, "age == 0 and place == 1", "friend", chance=0.5 * rows["loyalty"] ** 3)
    log = as_read(rows.assign(time=rows["time"].dt.normalize()))
    with pytest.raises(InputError, match="dates and no times"):
        last_events(log)
    assert early_signs(log).query("confirmed")["event"].tolist() == ["friend"]


@pytest.mark.slow
def test_the_page_of_last_events_declines_a_log_of_dates(tmp_path):
    rows = with_crashes(daily_play(0, players=500))[["player", "time", "event"]]
    rows.assign(time=rows["time"].dt.date).to_csv(path := tmp_path / "log.csv", index=False)
    ran = run_cells("leaving/02_last_events", {"events_file": str(path)})
    assert "dates and no times" in ran.answer and not ran.tables and not ran.headlines
