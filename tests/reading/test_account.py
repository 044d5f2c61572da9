"""Rows that are set aside, the catalogue, and input that is refused."""

import gzip

import pandas as pd
import pytest

from playtime_core.errors import InputError
from playtime_core.log import questions as doubts
from playtime_core.log import read_events
from playtime_core.reading import input_files, read_playtime
from tests.reading.samples import counts, examples, hours, outcomes

LOG = "player,time,event\n" + "u,2021-04-06,win\n" * 200


def test_zeros_are_never_played_and_bad_hours_are_counted_by_reason(write):
    values = ["0", "0", "-2", "", "inf", *range(1, 31)]
    rows = "".join(f"secret{i},a,{value}\n" for i, value in enumerate(values))
    data = read_playtime(write("player,game,hours\n" + rows))
    assert outcomes(data) == {
        "read": 35,
        "kept": 30,
        "never played": 2,
        "playtime is negative": 1,
        "playtime is missing": 1,
        "playtime is infinite or over a million hours": 1,
    }
    assert examples(data, "playtime is negative") == "a: -2.0 h"
    assert "secret" not in data.account.to_csv()


def test_never_played_is_unknown_without_zeros(write):
    assert read_playtime(write("game,hours\na,1\n")).games["never_played"].isna().all()


def test_one_unreadable_row_stops_only_a_strict_run(write):
    path = write("game,hours\na,1\na,n/a\n")
    assert outcomes(read_playtime(path))["kept"] == 1
    with pytest.raises(InputError, match="1 of 2 rows"):
        read_playtime(path, max_unreadable=0)


def test_many_unreadable_rows_stop_the_run_unless_allowed(write):
    path = write("game,hours\n" + "a,1\n" * 20 + "a,n/a\n" * 10)
    with pytest.raises(InputError, match=r"10 of 30 rows .* a: n/a.* max_unreadable"):
        read_playtime(path)
    assert outcomes(read_playtime(path, max_unreadable=0.5))["playtime is not a number"] == 10


@pytest.mark.parametrize(("period", "first"), [("month", "2021-04-01"), ("10d", "2021-04-06")])
def test_wrong_clocks_are_set_aside_and_do_not_move_the_periods(period, first, write):
    log = read_events(write(LOG + "a,0,x\nb,2000-01-01,y\nc,2038-01-19,z\n"), period=period)
    assert counts(log) == [("u", first, "win", 200)]
    assert list(log.table["player"].cat.categories) == ["u"]
    assert len(log.periods) == 1
    assert examples(log, "time is before 1980 or after 2099") == "0"
    assert examples(log, "time is over a year from the rest of the log") == "2000-01-01; 2038-01-19"


def test_empty_periods_are_listed_and_start_and_end_cut(write):
    path = write(LOG + "u,2021-01-31,win\nu,2021-05-01,win\nu,2020-12-31,win\n")
    log = read_events(path, start="2021-01-01", end="2021-05-01")
    assert log.periods["period"].dt.month.tolist() == [1, 2, 3, 4]
    assert outcomes(log) == {"read": 203, "kept": 201, "before start": 1, "after end": 1}


def test_excluded_events_leave_no_trace_in_activity(write):
    path = write(LOG + "u,2021-04-20,debug_a\nv,2021-06-01,[ad]\nu,2021-04-06,Debug\n")
    log = read_events(path, exclude_events=["debug*", "[ad]"])
    assert [row[2:] for row in counts(log)] == [("Debug", 1), ("win", 200)]
    assert log.activity["active_days"].tolist() == [1]
    assert examples(log, "excluded") == "[ad]; debug_a"


def test_counts_must_be_whole_and_odd_progress_is_noted(write):
    cells = ["2,boss", "1.5,1", "-1,1", ",1", "0,1", "1e30,1"]
    log = read_events(
        write("player,time,count,level\n" + "".join(f"u,20210401,{c}\n" for c in cells))
    )
    assert log.table["count"].tolist() == [2]
    assert outcomes(log)["count is zero"] == 1
    assert "progress" in examples(log, "kept")


def test_the_catalogue_describes_games_and_lets_them_be_excluded_by_name(write):
    catalogue = write(
        "appid,name,Type,genres,tags\n"
        "1,Portal,Game,Action; Puzzle,\"['Point, Click', 'FPS']\"\n"
        "2,Trial,DEMO,,\n3,Editor,application,,\n4,Spam,game,,\n5,Unowned,game,,\n",
        "catalogue.csv",
    )
    rows = pd.DataFrame({"game": [1, 2, 3, 4, 9], "hours": [1, 1, 0, 1, 1]})
    data = read_playtime(rows, catalogue=catalogue, exclude_games=["spam"])
    assert data.games.loc[:, :"never_played"].reset_index().to_numpy().tolist() == [
        ["1", "Portal", "game", ("Action", "Puzzle"), ("Point, Click", "FPS"), 0],
        ["2", "Trial", "demo", (), (), 0],
        ["3", "Editor", "tool", (), (), 1],
        ["9", "9", "game", (), (), 0],
    ]
    by_name = read_playtime(pd.DataFrame({"game": ["Trial"], "hours": 1}), catalogue=catalogue)
    assert by_name.games["kind"].tolist() == ["demo"]
    with pytest.raises(InputError, match="No game of the catalogue"):
        read_playtime(rows.assign(game="x"), catalogue=catalogue)


def test_a_catalogue_frame_may_hold_lists():
    catalogue = pd.DataFrame({"game": ["a", "b"], "tags": [("Rock, Paper", "Café 🎮"), ()]})
    data = read_playtime(catalogue[["game"]].assign(hours=1), catalogue=catalogue)
    assert data.games["tags"].tolist() == catalogue["tags"].tolist()


def test_the_unit_is_asked_for_when_the_name_does_not_tell(write):
    path = write("game,playtime\na,90\n")
    with pytest.raises(InputError, match="Set unit"):
        read_playtime(path)
    assert hours(read_playtime(path, unit="minutes")) == [("a", 1.5, 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"event": "evnt"}, "Did you mean 'event'"),
        ({"period": "fortnight"}, "period is 'fortnight'"),
        ({"revenue": "event"}, "holds no number"),
        ({"timezone": "localtime"}, "timezone is"),
        ({"period": "0d"}, "period is '0d'"),
        ({"timezone": "Mars/Olympus"}, "timezone is"),
        ({"start": "03/04/2021"}, "start is"),
        ({"start": "2021-01-31"}, "Not every month"),
        ({"start": "2022-01-01"}, "no usable row. before start: 200"),
        ({"date_order": "ydm"}, "date_order is"),
        ({"encoding": "klingon"}, "encoding is"),
        ({"memory_limit": "lots"}, "memory_limit is"),
        ({"memory_limit": "1KB"}, "Raise memory_limit"),
        ({"max_unreadable": 20}, "max_unreadable is"),
    ],
)
def test_bad_options_are_named(options, message, write):
    with pytest.raises(InputError, match=message):
        read_events(write(LOG), **options)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"game,hours\n", "holds no rows"),
        (
            "a.csv",
            b"x,y\n1,2\n",
            "no obvious game column and no obvious playtime column. Its columns are 'x', 'y'",
        ),
        ("a.csv", b'game,hours\na,1\n"b,2\nc,3\n', "line 3 opens a quotation mark"),
        ("a.csv", b"player,game,hours,players\n1,a,1,2\n", "both a player"),
        ("a.csv.gz", gzip.compress(b"game,hours\n" + b"a,1\n" * 99)[:-12], "cannot be read"),
        ("a.csv", b"game,hours,hours\na,1,2\n", "several columns named 'hours'"),
        ("a.parquet", b"game,hours\na,1\n", "cannot be read"),
        ("a.xlsx", b"game,hours\na,1\n", "cannot be read"),
        ("a.zip", b"game,hours\na,1\n", "cannot be read"),
        ("a.json", b'[{"game": "a", "hours": 1}, {"ga', "cannot be read"),
        ("a.jsonl", b'{"a":' * 5000 + b"1" + b"}" * 5000, "no obvious game column"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_unusable_files_are_named(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_playtime(tmp_path / name)


def test_a_large_gzip_file_cut_short_is_refused(tmp_path):
    packed = gzip.compress(("game,hours\n" + "".join(f"a,{i}\n" for i in range(200_000))).encode())
    (tmp_path / "a.csv.gz").write_bytes(packed[: len(packed) // 2])
    with pytest.raises(InputError, match="cannot be read"):
        read_playtime(tmp_path / "a.csv.gz")


@pytest.mark.parametrize("compression", ["snappy", "zstd", "gzip"])
def test_a_parquet_file_with_damaged_pages_is_refused(tmp_path, compression):
    times = pd.date_range("2021-04-01", periods=5000, freq="61s")
    rows = pd.DataFrame({"player": range(5000), "time": times, "event": "win"})
    rows.to_parquet(path := tmp_path / "a.parquet", compression=compression)
    whole = path.read_bytes()
    path.write_bytes(whole[:4] + b"\xff" * 3000 + whole[3004:])
    with pytest.raises(InputError, match=r"a\.parquet cannot be read"):
        read_events(path)


def test_limits_give_a_refusal_or_a_set_aside_row(write, monkeypatch):
    with pytest.raises(InputError, match=r"18,263 periods .* limit is 15,000"):
        read_events(write("player,date\nu,1981-01-01\nu,2031-01-01\n"), period="1d")
    long_line = read_events(
        write(LOG + "u,2021-04-06," + "x" * 3_000_000 + "\n" + "u,2021-04-06,win\n")
    )
    assert counts(long_line) == [("u", "2021-04-01", "win", 201)]
    assert outcomes(long_line)["read"] == 202
    monkeypatch.setattr(doubts, "MAX_EVENT_TYPES", 1)
    with pytest.raises(InputError, match="2 distinct events"):
        read_events(write(LOG + "u,2021-04-06,lose\n"))


def test_input_files_of_a_folder_a_glob_and_nothing(write, tmp_path):
    data = [write("x", name) for name in ["a.CSV", "b/c.jsonl.gz"]]
    for name in ["README.md", ".hidden.csv", "~$open.xlsx", "_logs/d.json"]:
        write("x", name)
    assert input_files(tmp_path) == data
    assert input_files(tmp_path / "**" / "*.gz") == data[1:]
    assert input_files([tmp_path, data[0]]) == data
    with pytest.raises(InputError, match=r"no file.*missing\.csv"):
        input_files(tmp_path / "missing.csv")
