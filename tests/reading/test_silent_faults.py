"""Ordinary inputs that are easily misread. Each gives its right value, or names the cause."""

import gzip
import json
import zipfile
from datetime import time, timedelta

import openpyxl
import pandas as pd
import pytest

from playtime_core.errors import InputError, InputWarning
from playtime_core.log import read_events
from playtime_core.reading import read_playtime
from tests.reading.samples import counts, first_seen, hours, json_lines, outcomes, save

pytestmark = pytest.mark.filterwarnings("error")
HEADER, ROW = "player,time,event\n", "b,2024-01-06,win\n"


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_files_passed_over_are_named_also_through_the_cache(write, tmp_path):
    for name in ("jan.csv", "_SUCCESS", ".DS_Store", "feb.txt", "part-0001", "_old/mar.csv"):
        write(HEADER + ROW, f"in/{name}")
    for _ in range(2):
        with pytest.warns(InputWarning, match=r"name it.*: _old/mar.csv; feb.txt; part-0001\.$"):
            log = read_events(tmp_path / "in", cache=tmp_path / "cache")
        assert outcomes(log)["read"] == 1 and "feb.txt" in log.account["examples"].iloc[-1]
    assert outcomes(read_events(tmp_path / "in/jan*")) == {"read": 1, "kept": 1}


def test_members_of_an_archive_and_sheets_passed_over_are_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("jan.csv", HEADER + ROW)
        archive.writestr("feb.txt", HEADER + ROW)
    with pytest.warns(InputWarning, match="a.zip/feb.txt"):
        read_events(tmp_path / "a.zip")
    sheets = {
        "Jan": [["game", "hours"], ["a", 1]],
        "Feb": [["Spiel", "Std"], ["b", 2]],
        "Blank": [],
    }
    with pytest.warns(InputWarning, match=r"set sheet.*: a.xlsx: Feb\.$"):
        read_playtime(workbook(tmp_path / "a.xlsx", **sheets))
    assert hours(read_playtime(tmp_path / "a.xlsx", sheet="Jan")) == [("a", 1, 1)]


@pytest.mark.parametrize("copy", ["export.zip", "a.csv.gz", "a (1).csv", "backup/a - Copy.csv"])
@pytest.mark.parametrize(
    ("read", "text"), [(read_events, HEADER + ROW * 2), (read_playtime, "game,hours\na,1\na,1\n")]
)
def test_a_copy_is_read_once(copy, read, text, write, tmp_path):
    write(text, "a.csv")
    write(text, copy)
    if copy.endswith(".gz"):
        (tmp_path / copy).write_bytes(gzip.compress(text.encode()))
    if copy.endswith(".zip"):
        with zipfile.ZipFile(tmp_path / copy, "w") as archive:
            archive.writestr("a.csv", text)
    with pytest.warns(InputWarning, match="read once"):
        assert outcomes(read(tmp_path))["read"] == 2


def test_what_may_be_a_copy_is_read_with_a_warning(write, tmp_path):
    for name in ("alice.csv", "bob.csv"):
        write("game,hours\na,1\n", f"same/{name}")
    for suffix in ("csv", "parquet"):
        save(pd.DataFrame({"game": ["a"], "hours": 1}), tmp_path / f"formats/a.{suffix}")
    for folder in ("same", "formats"):
        with pytest.warns(InputWarning, match="may be copies"):
            assert hours(read_playtime(tmp_path / folder)) == [("a", 1, 2)]


def test_each_file_keeps_its_decimal_mark(write, tmp_path):
    write("game,hours\nA,1.250\n", "us.csv")
    write("game;hours\nB;2,5\nC;1.250\n", "de.csv")
    write(json_lines({"game": "D", "hours": 1.125}), "app.jsonl")
    expected = [("A", 1.25, 1), ("B", 2.5, 1), ("C", 1250, 1), ("D", 1.125, 1)]
    assert hours(read_playtime(tmp_path)) == expected
    write('game,hours\nE,"2,5"\n', "fr.csv")
    with pytest.raises(InputError, match=r"us\.csv: the mark in '1\.250' could"):
        read_playtime(tmp_path)


def test_a_workbooks_number_cells_and_text_cells_keep_their_own_marks(tmp_path):
    rows = [["game", "hours"], [1.5, 1.125], ["B", "2,5"], ["C", "2.000"]]
    data = read_playtime(workbook(tmp_path / "a.xlsx", Data=rows))
    assert hours(data) == [("1.5", 1.125, 1), ("B", 2.5, 1), ("C", 2000, 1)]
    with pytest.raises(InputError, match=r"'2\.000' could set off decimals or thousands"):
        read_playtime(workbook(tmp_path / "a.xlsx", Data=[*rows[:2], rows[3]]))


def test_each_file_keeps_its_date_order(write, tmp_path):
    write("player,date\nus,01/25/2024\n", "us.csv")
    write("player,date\nde,15.02.2024\n", "de.csv")
    write("player,date\nuk,25/01/2024\nuk2,03/02/2024\n", "uk.csv")
    assert first_seen(read_events(tmp_path)) == {
        "us": "2024-01-25",
        "de": "2024-02-15",
        "uk": "2024-01-25",
        "uk2": "2024-02-03",
    }
    write("player,date\nnl,05-02-2024\n", "nl.csv")
    with pytest.raises(InputError, match=r"nl\.csv: '05-02-2024' could be day first"):
        read_events(tmp_path)


@pytest.mark.parametrize("mark", "/.-")
def test_a_year_of_two_digits_is_not_guessed(mark, write):
    path = write("player,date\na,24/01/05\nb,25/01/05 10:00\nc,24/01/06\n".replace("/", mark))
    with pytest.raises(InputError, match="day first or year first"):
        read_events(path)
    assert first_seen(read_events(path, date_order="ymd"))["a"].startswith("2024-01-05")
    month = write("player,date\na,05/01/24\nb,27/01/24\n".replace("/", mark))
    assert first_seen(read_events(month)) == {"a": "2024-01-05", "b": "2024-01-27"}


@pytest.mark.parametrize("kind", [str, int, float])
@pytest.mark.parametrize("digits", ["2024010512", "202401051200", "20240105120000"])
def test_a_date_and_time_packed_into_digits(digits, kind):
    log = read_events(pd.DataFrame({"player": ["a"], "time": kind(digits)}))
    assert first_seen(log) == {"a": "2024-01-05 12:00:00"}


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_timedelta_column(unit, suffix, tmp_path):
    rows = pd.DataFrame({"game": "a", "playtime": pd.to_timedelta(["90min", "26h"]).as_unit(unit)})
    assert hours(read_playtime(save(rows, tmp_path / f"a.{suffix}"))) == [
        ("a", 1.5, 1),
        ("a", 26, 1),
    ]


def test_durations_in_a_workbook_and_as_clocks(write, tmp_path):
    rows = [["game", "playtime"], ["a", time(1, 30)], ["a", timedelta(hours=50)]]
    expected = [("a", 1.5, 1), ("a", 50, 1)]
    assert hours(read_playtime(workbook(tmp_path / "a.xlsx", Data=rows))) == expected
    assert hours(read_playtime(write("game,minutes\na,1:30:00\na,50:00:00\n"))) == expected
    short = write("game,playtime\na,1:30\n")
    with pytest.raises(InputError, match="Set unit"):
        read_playtime(short)
    assert [hours(read_playtime(short, unit=u))[0][1] for u in ("hours", "minutes")] == [1.5, 0.025]


def test_the_event_column_is_found_or_missed_aloud(write):
    assert counts(read_events(write("player,time,name\n" + ROW)))[0][2] == "win"
    path = write("player,time,what,session_end\nb,2024-01-06,win,x\n")
    with pytest.warns(InputWarning, match=r"each row is a session.*: what\.$"):
        read_events(path)
    assert counts(read_events(path, event=""))[0][2] == "session"
    nicknames = "".join(f"{i % 9},2024-01-06,Nick {i % 9}\n" for i in range(30))
    with pytest.raises(InputError, match="seems to name players"):
        read_events(write("player,time,name\n" + nicknames))


def test_a_column_that_only_some_files_have(write, tmp_path):
    write("player,time,event,count\nb,2024-01-06,win,3\n", "a.csv")
    write(HEADER + ROW, "b.csv")
    with pytest.warns(InputWarning, match="count is not in b.csv"):
        read_events(tmp_path)
    write("player,time,deed\n" + ROW, "c.csv")
    with pytest.raises(InputError, match=r"c\.csv has none \(unused: deed\)"):
        read_events(tmp_path)


def test_a_files_own_column_wins_over_its_folders_name(tmp_path):
    rows = pd.DataFrame({"time": "2024-01-05", "event": ["win", "lose"]})
    (folder := tmp_path / "count=5/logs/event=all/player=a%2Fb").mkdir(parents=True)
    rows.to_parquet(folder / "x.parquet")
    for path in (tmp_path / "count=5/logs", folder, folder / "x.parquet"):
        assert counts(read_events(path)) == [("a/b", "2024-01-01", e, 1) for e in ("lose", "win")]


@pytest.mark.parametrize(
    ("text", "totals"),
    [
        ("game,hours\nA,1\nA Total,1\nTotal War,2\nGuerra Total,3\nGrand Total,6\n", 2),
        ("player,game,hours\nx,A,1\n,A Total,1\nx,Total War,2\nx,Guerra Total,3\nx Total,,6\n", 2),
        ("player,game,hours\nx,A,1\nTOTAL,A,1\nx,Total War,2\nx,Guerra Total,3\nx,Total:,6\n", 2),
    ],
)
def test_totals_are_no_games(text, totals, write):
    data = read_playtime(write(text), max_unreadable=0)
    assert hours(data) == [("A", 1, 1), ("Guerra Total", 3, 1), ("Total War", 2, 1)]
    assert outcomes(data)["total or subtotal"] == totals and len(data.games) == 3


def test_a_total_of_counted_events_is_no_event(write):
    log = read_events(write("player,date,event,count\na,2024-01-05,win,2\na,2024-01-05,Total,2\n"))
    assert counts(log) == [("a", "2024-01-01", "win", 2)]


def test_brackets_in_a_pattern_are_text_and_one_that_matches_nothing_is_named():
    names = ["[Amplitude] Start " + "x" * 70, "login", "level1"]
    rows = pd.DataFrame({"player": "a", "time": "2024-01-05", "event": names})
    log = read_events(rows, exclude_events=["[Amplitude]*x", "level[0-9]"])
    assert list(log.table["event"]) == ["login"]
    with pytest.warns(InputWarning, match=r"match nothing: Login\.$"):
        read_events(rows, exclude_events=["Login", "level?"])
    with pytest.warns(InputWarning, match=r"match nothing: Doom\.$"):
        read_playtime(pd.DataFrame({"game": ["a", "b"], "hours": 1}), exclude_games=["A", "Doom"])


def test_a_file_with_no_header(write, tmp_path):
    path, names = write("1704412800,a,win\n"), ["time", "player", "event"]
    with pytest.raises(InputError, match="column_names"):
        read_events(path)
    with pytest.raises(InputError, match="has 3 columns, and column_names has 2"):
        read_events(path, column_names=names[:2])
    assert counts(read_events(path, column_names=names)) == [("a", "2024-01-01", "win", 1)]
    book = workbook(tmp_path / "a.xlsx", Data=[["a", 1.5]])
    for path in (book, write("a;1,5\n"), write("Game, Hours\na, 1.5\n", "b.csv")):
        data = read_playtime(path, column_names="game,hours")
        assert hours(data) == [("a", 1.5, 1)] and outcomes(data)["read"] == 1


@pytest.mark.parametrize("form", ["replies", "table"])
def test_hidden_steam_playtime_is_not_a_game_never_played(form, write, tmp_path):
    libraries = {1: [0, 0], 2: [0, 0], 3: [60, 0]}
    rows = []
    for steamid, minutes in libraries.items():
        games = [{"appid": i, "playtime_forever": n} for i, n in enumerate(minutes)]
        write(json.dumps({"response": {"games": games}}), f"{steamid}.json")
        rows += [game | {"steamid": steamid} for game in games]
    data = read_playtime(tmp_path if form == "replies" else pd.DataFrame(rows))
    assert data.games["never_played"].tolist() == [0, 1] and data.n_players == 1
    assert list(outcomes(data).values()) == [6, 1, 4, 1]


def test_ids_that_may_stand_for_no_player_are_kept_with_a_note(write):
    ids = ["NA", "NULL", "\\N", " ", "Nancy"]
    rows = "".join(f"{one},2024-01-05,win,G,1\n" for one in ids)
    path = write("player,time,event,game,hours\n" + rows)
    for read in (read_events, read_playtime):
        with pytest.warns(InputWarning, match=r"mean none.*: ' '; 'NA'; 'NULL'; '\\N'\.$"):
            assert outcomes(read(path))["kept"] == 5


@pytest.mark.parametrize(
    "suffix", ["csv", "csv.bz2", "csv.zip", "jsonl", "jsonl.gz", "xlsx", "parquet"]
)
def test_folders_give_columns_to_files_of_any_format(suffix, tmp_path):
    rows = pd.DataFrame({"player": ["a"], "time": "2024-01-05"})
    for event in ("lose", "win"):
        save(rows, tmp_path / f"event={event}" / f"data_0.{suffix}")
    assert counts(read_events(tmp_path)) == [("a", "2024-01-01", e, 1) for e in ("lose", "win")]


def test_minutes_beside_hours_are_not_ignored_in_silence(write):
    path = write("player,game,hours,minutes\na,G,1,30\nb,G,0,45\n")
    with pytest.warns(InputWarning, match=r"not added.*: minutes beside hours\.$"):
        read_playtime(path)
    assert hours(read_playtime(path, playtime="minutes")) == [("G", 0.5, 1), ("G", 0.75, 1)]


@pytest.mark.parametrize(
    ("names", "note"),
    [
        (["win", "WIN"], "kept apart.*'WIN' and 'win'"),
        (["win", " win "], "kept apart"),
        (["Caf\u00e9", "Cafe\u0301"], "kept apart"),
        (["101", "101.0"], "kept apart"),
        (["101", "n/a"], "mean none.*'n/a'"),
    ],
)
def test_doubtful_names_of_events_are_kept_with_a_note(names, note):
    rows = pd.DataFrame({"player": "a", "date": "2024-01-05", "event": names})
    with pytest.warns(InputWarning, match=note):
        assert len(read_events(rows).table) == 2


def test_a_game_that_may_mean_none_is_kept_with_a_note(write):
    with pytest.warns(InputWarning, match="mean none.*'NaN'"):
        assert hours(read_playtime(write("game,hours\nNaN,1\n"))) == [("NaN", 1, 1)]


@pytest.mark.parametrize("text", ["", "game,name\n"])
def test_an_empty_catalogue_is_refused(text, write):
    with pytest.raises(InputError, match=r"catalogue export\.csv holds no rows"):
        read_playtime(pd.DataFrame({"game": [1], "hours": 1}), catalogue=write(text))


def test_a_log_with_no_counts_has_no_totals(write):
    assert counts(read_events(write(HEADER + "Total,2024-01-05,win\n")))[0][0] == "Total"
