"""`log.of_players`: every table follows, and the whole log still decides days and newcomers."""

import pandas as pd
import pytest

from playtime_core import InputError, read_events, retention_table, revenue_table
from playtime_core.data.running_game import RunningGame


@pytest.fixture(scope="module")
def events():
    return RunningGame(seed=3, installs_per_day=25, days=35).events


def plain(table):
    table = table.astype({"player": str})
    return table.sort_values(list(table)[:3], ignore_index=True)


@pytest.mark.parametrize("cached", [False, True])
@pytest.mark.slow
def test_its_tables_are_those_of_a_log_of_these_players_alone(events, cached, tmp_path):
    events.to_parquet(path := tmp_path / "log.parquet")
    whole = read_events(path, cache=tmp_path / "cache" if cached else None, session_gap_minutes=30)
    for platform in ("android", "ios"):
        assert len(whole.days) and len(whole.sessions)  # Nothing of these may be reused.
        some = whole.of_players(whole.players.query("platform == @platform"))
        alone = read_events(events.query("platform == @platform"), session_gap_minutes=30)
        pd.testing.assert_frame_equal(some.players, alone.players)
        for name in ("days", "sessions", "activity", "attributes"):
            tables = plain(getattr(some, name)), plain(getattr(alone, name))
            pd.testing.assert_frame_equal(*tables, check_categorical=False)
        for method in (retention_table, revenue_table):
            pd.testing.assert_frame_equal(method(some), method(alone))
        assert some.whose == (
            f"This is of only {len(alone.players):,} of the {len(whole.players):,} players, all "
            f"with platform {platform}."
        )


def test_who_is_new_and_which_days_are_whole_stay_as_the_whole_log_shows(events):
    whole = read_events(events, new_from="2025-03-10", installed="")
    late = whole.players.query("first_seen >= '2025-03-24'")
    some = whole.of_players(late)
    assert some.players["new"].all() and some.whose.endswith(" players.")
    assert some.coverage[["day", "whole"]].equals(whole.coverage[["day", "whole"]])
    pd.testing.assert_frame_equal(retention_table(some), retention_table(whole, players=late))
    earlier = some.until(pd.Timestamp("2025-03-28"))
    assert list(earlier.players.index) == list(late.query("first_seen < '2025-03-29'").index)


def test_everyone_is_the_log_itself_and_nobody_is_refused(events):
    log = read_events(events)
    assert log.of_players(log.players) is log and log.whose == ""
    with pytest.raises(InputError, match="None of the log's players"):
        log.of_players(log.players.query("platform == 'Android'"))
