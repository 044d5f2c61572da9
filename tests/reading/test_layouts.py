"""Exports written to their documented layouts are read with no options."""

import gzip
import json
import zipfile

import pandas as pd
import pytest

from playtime_core.errors import InputError
from playtime_core.log import read_events
from playtime_core.reading import read_playtime
from tests.reading.samples import EXAMPLES, counts, hours, json_lines, outcomes, save

NOON = 1_617_364_800  # 2021-04-02 12:00 UTC
APRIL = "2021-04-01"


def test_the_papers_table_1(write):
    log = read_events(
        write(
            "Type,s,Timestamp,st1,st2,st3,n,l,i\n"
            f"event,00008,{NOON}000,a-b,c,,goal,1,4\n"
            f"event,00008,{NOON}000,a,b-c,,goal,1,5\n"
            f"user,00009,{NOON}000,,,,,,\n"
        )
    )
    assert counts(log) == [
        ("00008", APRIL, "a / b-c /  / goal", 1),
        ("00008", APRIL, "a-b / c /  / goal", 1),
    ]
    assert log.activity["progress"].tolist() == [5]
    assert outcomes(log)["not an event record"] == 1


def firebase_record(micros, level):
    value = {"string_value": None, "int_value": level, "float_value": None, "double_value": None}
    parameters = [
        {"key": "score", "value": value | {"int_value": 99}},
        {"key": "level", "value": value},
    ]
    return {
        "event_date": "20210402",
        "event_timestamp": micros,
        "event_name": "level_up",
        "event_params": parameters,
        "user_id": None,
        "user_pseudo_id": "1E5",
    }


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_firebase_with_a_file_a_day(suffix, tmp_path):
    for day in (0, 1):
        micros = (NOON + 86_400 * day) * 10**6
        record = firebase_record(str(micros) if suffix == "jsonl" else micros, level=3 + day)
        save(pd.DataFrame([record]), tmp_path / f"events_{day}.{suffix}")
    log = read_events(tmp_path / "events_*", progress="event_params.level")
    assert counts(log) == [("1E5", APRIL, "level_up", 2)]
    assert log.activity[["active_days", "progress"]].to_numpy().tolist() == [[2, 4]]


def test_flattened_firebase_counts_an_event_once(write):
    rows = [f"u,{NOON + s}000000,buy,{key}\n" for s in (0, 1) for key in ("item", "price", "shop")]
    log = read_events(write("user_pseudo_id,event_timestamp,event_name,key\n" + "".join(rows)))
    assert counts(log) == [("u", APRIL, "buy", 2)]
    assert outcomes(log)["another parameter of the same event"] == 4


def test_gameanalytics_whose_first_named_event_comes_late(write):
    session = {"arrival_ts": NOON, "data": {"user_id": "u", "category": "user"}}
    design = {"user_id": "u", "category": "design", "event_id": "a:b", "client_ts": NOON - 10**6}
    text = json_lines(*[session] * 3000, {"arrival_ts": NOON, "data": design})
    log = read_events(write(text, "export.json"))
    assert counts(log) == [("u", "2021-03-01", "design / a:b", 1), ("u", APRIL, "user", 3000)]


def test_amplitude_as_its_zip_of_gzipped_files_with_times_in_utc(tmp_path):
    record = {"amplitude_id": 2**53 + 1, "user_id": None, "event_type": "win"}
    times = ["2021-03-31 20:00:00", "2021-03-31 10:00:00.123456"]
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for i, time in enumerate(times):
            packed = gzip.compress(json_lines(record | {"event_time": time}).encode())
            archive.writestr(f"1/1_2021-03-31_{i}#0.json.gz", packed)
    log = read_events(tmp_path / "export.zip", timezone="Asia/Tokyo")
    assert counts(log) == [(str(2**53 + 1), day, "win", 1) for day in ("2021-03-01", APRIL)]


def test_mixpanel_in_seconds_and_milliseconds(write):
    records = [
        {"event": "win", "properties": {"distinct_id": "u", "time": t}} for t in (NOON, NOON * 1000)
    ]
    assert counts(read_events(write(json_lines(*records), "a.jsonl"))) == [("u", APRIL, "win", 2)]


def test_unity_whose_event_level_is_no_progress(write):
    path = write(
        "USER_ID,EVENT_TIMESTAMP,EVENT_NAME,EVENT_LEVEL,EVENT_JSON\n"
        'u,2021-04-02 12:00:00.000,win,0,"{""userLevel"": 7}"\n'
    )
    assert counts(read_events(path)) == [("u", APRIL, "win", 1)]
    assert read_events(path).activity["progress"].isna().all()
    assert read_events(path, progress="EVENT_JSON.userLevel").activity["progress"].tolist() == [7]


def test_playfab_with_mostly_rows_of_no_player(write):
    rows = ["2021-04-02T12:00:00.1234567Z,title_event,\n"] * 20 + [
        "2021-04-02T12:00:00Z,login,A1\n"
    ]
    log = read_events(
        write("Timestamp,FullName_Name,EntityLineage_master_player_account\n" + "".join(rows))
    )
    assert counts(log) == [("A1", APRIL, "login", 1)]
    assert outcomes(log)["not a player's event"] == 20


def test_steam_200k_has_no_header_and_purchases_hold_no_hours(write):
    data = read_playtime(
        write(
            '1,"Doom, II",purchase,1.0,0\n1,"Doom, II",play,273.0,0\n2,"Doom, II",purchase,1.0,0\n'
        )
    )
    assert hours(data) == [("Doom, II", 273, 1)]
    assert data.games["never_played"].tolist() == [1]
    assert outcomes(data)["read"] == 3


def test_steam_web_api_with_a_file_a_player(write, tmp_path):
    portal = {"appid": 400, "name": "Portal", "playtime_forever": 90}
    libraries = [[portal | {"playtime_2weeks": 5}, {"appid": 20, "playtime_forever": 0}], [portal]]
    write(json.dumps({"response": {}}), "0.json")
    for i, games in enumerate(libraries, 1):
        write(
            json.dumps({"response": {"game_count": len(games), "games": games}}, indent=i),
            f"{i}.json",
        )
    data = read_playtime(tmp_path)
    assert data.table.to_numpy().tolist() == [["400", 1.5, False, 1], ["400", 1.5, True, 1]]
    assert data.games["name"].to_dict() == {"20": "20", "400": "Portal"}
    assert data.n_players == 2
    assert outcomes(data)["private or empty profile"] == 1


def test_a_histogram_equals_its_long_table(write):
    histogram = read_playtime(write("game,hours,players\na,1,2\na,2,1\na,1,1\na,0,2\n", "a.csv"))
    long = read_playtime(write("Game,Playtime (min)\n" + "a,60\n" * 3 + "a,120\n" + "a,0\n" * 2))
    assert hours(histogram) == hours(long) == [("a", 1, 3), ("a", 2, 1)]
    assert histogram.games.equals(long.games)
    assert long.n_players is None


def test_counters_and_bare_sessions(write):
    path = write("PID,Session Start,deaths,wins\nu,2021-04-01,2,\nu,2021-04-16,0,1\n")
    assert counts(read_events(path)) == [("u", APRIL, "session", 2)]
    log = read_events(path, counters=["deaths", "wins"])
    assert [row[2:] for row in counts(log)] == [("deaths", 2), ("session", 2), ("wins", 1)]
    assert log.activity["trend"].tolist() == [pytest.approx((3 * -1 + 2 * 0) / 5)]
    assert outcomes(log) == {"read": 2, "kept": 2}


def test_distinct_parts_never_merge():
    texts = [None, "a", "/", " / ", "a / a", "\\", "a\\", "\\/", " "]
    parts = pd.MultiIndex.from_product([texts] * 3).to_frame(index=False, name=["x", "y", "z"])
    log = read_events(parts.assign(player="u", time=NOON), event=["x", "y", "z"])
    assert len(log.table) == len(parts) - 1
    assert outcomes(log)["event is missing"] == 1


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_nested_fields_are_named_with_dots(suffix, tmp_path):
    rows = pd.DataFrame([{"who": {"a/b": {"id": "007"}}, "at.utc": NOON}])
    log = read_events(save(rows, tmp_path / f"a.{suffix}"), player="who.a/b.id", time="at.utc")
    assert counts(log) == [("007", APRIL, "session", 1)]


def test_a_named_json_field_may_first_appear_late(write):
    record = {"player": "u", "time": NOON}
    path = write(json_lines(*[record] * 3000, record | {"stats": {"rank": 4}}), "a.jsonl")
    assert read_events(path, progress="stats.rank").activity["progress"].tolist() == [4]
    with pytest.raises(InputError, match=r"'stats\.rnak' holds no level"):
        read_events(path, progress="stats.rnak")


def test_a_partitioned_folder_gives_its_columns(tmp_path):
    rows = pd.DataFrame({"player": "u", "time": NOON, "event": ["007", "win", "win"]})
    rows.to_parquet(tmp_path / "log", partition_cols=["event"])
    (tmp_path / "log" / "_SUCCESS").touch()
    assert counts(read_events(tmp_path / "log")) == [("u", APRIL, "007", 1), ("u", APRIL, "win", 2)]


def test_the_examples_are_read_whole():
    data = read_playtime(
        EXAMPLES / "simulated-playtime.csv", catalogue=EXAMPLES / "simulated-catalogue.csv"
    )
    assert set(outcomes(data)) == {"read", "kept", "never played"}
    assert set(data.games["kind"]) == {"game", "demo"}
    assert set(outcomes(read_events(EXAMPLES / "simulated-events.csv"))) == {"read", "kept"}


def test_forza_matches_pandas_told_the_format(real_file):
    path = real_file("telemetry-forza-horizon-4.csv.gz")
    rows = pd.read_csv(path, dtype=str)
    times = pd.to_datetime(rows["session_start"], format="%m/%d/%Y %I:%M:%S %p")
    expected = times.groupby([rows["pid"], times.dt.month]).agg(["size", "min", "max"])
    log = read_events(path)
    assert log.table["count"].tolist() == expected["size"].tolist()
    assert log.activity["first_seen"].tolist() == expected["min"].tolist()
    assert log.activity["last_seen"].tolist() == expected["max"].tolist()


def test_steam_reviewers_match_pandas(real_file):
    path = real_file("steam_reviewers.csv.gz")
    minutes = pd.read_csv(path)["playtime_minutes"]
    data = read_playtime(path)
    assert outcomes(data) == {"read": 752_080, "kept": 751_552, "never played": 528}
    assert data.table["hours"] @ data.table["players"] == pytest.approx(minutes.sum() / 60)
