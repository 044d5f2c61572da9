"""Both readers against slow, obvious twins, whatever the order, split and format of the rows."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest

from playtime_core.log import read_events
from playtime_core.reading import read_playtime
from tests.reading.samples import (
    assert_same,
    event_rows,
    outcomes,
    playtime_rows,
    read_greatest,
    save,
)

SUFFIXES = ["csv", "tsv", "csv.gz", "csv.bz2", "tsv.xz", "csv.zip", "jsonl", "jsonl.gz", "json"]
SUFFIXES += ["parquet", "xlsx"]
pytestmark = pytest.mark.filterwarnings("ignore:Ids or names that may", "ignore:Events that differ")
READERS = [(read_greatest, playtime_rows), (read_events, event_rows)]


@pytest.mark.parametrize("seed", range(3))
def test_playtime_matches_a_loop_over_rows(seed):
    rows = playtime_rows(seed)
    greatest, playing = defaultdict(float), defaultdict(bool)
    for player, game, hours, censored in rows[rows["hours"] >= 0].itertuples(index=False):
        greatest[player, game] = max(greatest[player, game], hours)
        playing[player, game] |= censored
    histogram = Counter((key[1], h, playing[key]) for key, h in greatest.items() if h > 0)
    unplayed = Counter(game for (_, game), h in greatest.items() if h == 0)

    data = read_greatest(rows)

    table = list(data.table.itertuples(index=False, name=None))
    assert table == sorted((*key, n) for key, n in histogram.items())
    assert list(data.table["game"].cat.categories) == sorted(set(rows["game"]))
    assert Counter(data.games["never_played"].to_dict()) == unplayed
    assert data.n_players == len({player for (player, _), h in greatest.items() if h > 0})
    assert outcomes(data)["read"] == len(rows)
    assert outcomes(data)["kept"] == histogram.total()


@pytest.mark.parametrize(
    ("period", "start", "zone", "first_edge", "step"),
    [
        ("month", None, "UTC", "2021-01-01", pd.DateOffset(months=1)),
        ("month", "2021-03-15", "Asia/Kolkata", "2021-03-15", pd.DateOffset(months=1)),
        ("week", None, "America/New_York", "2021-02-01", pd.DateOffset(days=7)),
        ("10d", "2021-02-01 06:00", "Australia/Sydney", "2021-02-01 06:00", pd.DateOffset(days=10)),
        ("63d", "2021-02-01 12:00", "UTC", "2021-02-01 12:00", pd.DateOffset(days=63)),
        ("200d", "2021-02-01", "UTC", "2021-02-01", pd.DateOffset(days=200)),
    ],
)
def test_events_match_a_loop_over_rows(period, start, zone, first_edge, step):
    rows = event_rows(len(period), n=1500)
    rows["time"] = rows["time"].dt.tz_localize("UTC")
    wall = rows.assign(time=rows["time"].dt.tz_convert(zone).dt.tz_localize(None))
    edges = [pd.Timestamp(first_edge) + step * i for i in range(50)]
    counts, visits = Counter(), defaultdict(list)
    for player, time, event, n, level in wall[wall["time"] >= edges[0]].itertuples(index=False):
        begin = max(edge for edge in edges if edge <= time)
        counts[player, begin, event] += n
        visits[player, begin].append((time, n, level))

    log = read_events(rows, period=period, start=start, timezone=zone)

    table = list(log.table.itertuples(index=False, name=None))
    assert table == sorted((*key, n) for key, n in counts.items())
    assert list(zip(log.activity["player"], log.activity["period"], strict=True)) == sorted(visits)
    for row in log.activity.itertuples():
        times, weights, levels = zip(*visits[row.player, row.period], strict=True)
        positions = [(time - row.period) / (row.period + step - row.period) for time in times]
        assert (row.first_seen, row.last_seen) == (min(times), max(times))
        assert row.active_days == len({time.date() for time in times})
        assert row.trend == pytest.approx(2 * np.average(positions, weights=weights) - 1, abs=1e-9)
        assert row.progress == pytest.approx(pd.Series(levels).max(), nan_ok=True)
    assert list(log.periods["end"]) == [begin + step for begin in log.periods["period"]]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("read", "make_rows"), READERS)
@pytest.mark.slow
def test_format_changes_nothing(read, make_rows, suffix, tmp_path):
    rows = make_rows(0)
    assert_same(read(save(rows, tmp_path / f"rows.{suffix}")), read(rows))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("read", "make_rows"), READERS)
def test_row_order_and_file_splits_change_nothing(read, make_rows, seed, tmp_path):
    rows = make_rows(seed)
    rng = np.random.default_rng(seed)
    shuffled = rows.sample(frac=1, random_state=seed)
    for i, part in shuffled.groupby(rng.integers(0, 5, len(rows))):
        columns = rng.permutation(part.columns) if i % 2 else part.columns
        save(part[columns], tmp_path / f"{i}.{rng.choice(SUFFIXES)}")
    assert_same(read(tmp_path), read(rows))


def test_integer_ids_in_one_file_are_the_same_players_as_text_in_another(write, tmp_path):
    save(pd.DataFrame({"player": [7, 10], "game": [2, 10], "hours": 1}), tmp_path / "a.parquet")
    write("player,game,hours\n7,2,5\n007,2,3\n", "b.csv")
    data = read_playtime(tmp_path)
    assert data.table[["game", "hours"]].to_numpy().tolist() == [["10", 1], ["2", 3], ["2", 5]]
    assert data.n_players == 3


def test_a_small_memory_limit_changes_nothing():
    rng = np.random.default_rng(0)
    columns = {name: rng.integers(0, top, 10**6) for name, top in [("player", 10**5), ("game", 50)]}
    rows = pd.DataFrame(columns).assign(minutes=rng.integers(0, 500, 10**6))
    assert_same(read_greatest(rows, memory_limit="100MB"), read_greatest(rows))


@pytest.mark.parametrize("rows_at_a_time", [1, 50])
def test_counting_a_few_games_at_a_time_changes_nothing(rows_at_a_time, monkeypatch):
    whole = read_greatest(playtime_rows(0))
    monkeypatch.setattr(
        "playtime_core.reading.playtimes.histograms.BYTES_A_ROW", 1.5e9 / rows_at_a_time
    )
    assert_same(read_greatest(playtime_rows(0)), whole)
