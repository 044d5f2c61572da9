"""What counts as one player, one event and one moment in the vendors' exports."""

import json
import warnings

import pandas as pd
import pytest

from playtime_core.errors import InputWarning
from playtime_core.log import read_events
from playtime_core.reading import read_playtime
from tests.reading.samples import counts, first_seen, hours, json_lines, outcomes, save

pytestmark = pytest.mark.filterwarnings("error")
LATE = "2024-01-31 23:30:00"


def test_mixpanel_repeats_are_counted_once(write):
    ids = ["x", "x", "y", None, None]
    properties = [{"distinct_id": "u", "time": 1704412800, "$insert_id": one} for one in ids]
    raw = write(json_lines(*({"event": "win", "properties": p} for p in properties)), "a.jsonl")
    table = pd.DataFrame({"distinct_id": "u", "time": 1704412800, "name": "win", "insert_id": ids})
    for data in (raw, table):
        assert counts(read_events(data)) == [("u", "2024-01-01", "win", 4)]


def test_unitys_nested_rows_belong_to_their_event():
    rows = pd.DataFrame({"EVENT_TIMESTAMP": ["2024-01-05"] * 3 + ["2024-01-06"], "USER_ID": "u"})
    log = read_events(rows.assign(EVENT_NAME="buy", EVENT_LEVEL=[0, 1, 2, 7]))
    assert log.table["count"].tolist() == [2]
    assert outcomes(log)["nested part of another event"] == 2


def test_amplitude_ids_of_one_user_are_one_player(tmp_path):
    rows = pd.DataFrame({"amplitude_id": [1, 2, 2, 3], "user_id": ["ann", None, "ann", None]})
    rows = rows.assign(event_time=[f"2024-01-0{day}" for day in (1, 2, 2, 3)], event_type="win")
    save(rows[:2], tmp_path / "a.csv"), save(rows[2:], tmp_path / "b.parquet")
    for data in (rows, tmp_path):
        log = read_events(data)
        assert [(row[0], row[3]) for row in counts(log)] == [("1", 3), ("3", 1)]
        assert log.activity["active_days"].tolist() == [2, 1]
    assert len(read_events(rows, player="amplitude_id").table) == 3


@pytest.mark.parametrize("marker", ["NULL", "NA", "\\N", " ", "(none)"])
def test_amplitudes_anonymous_players_stay_apart(marker, write):
    rows = "".join(f"{i},{marker},{LATE},win\n" for i in range(3))
    log = read_events(write("amplitude_id,user_id,event_time,event_type\n" + rows))
    assert list(log.table["player"]) == ["0", "1", "2"]


def test_mixpanel_repeats_are_found_across_files_or_noted(write, tmp_path):
    sent = {"distinct_id": "u", "time": 1704412800, "$insert_id": "x"}
    write(json_lines({"event": "win", "properties": sent}), "1.jsonl")
    write(json_lines({"event": "win", "properties": sent | {"score": 3}}), "2.jsonl")
    assert counts(read_events(tmp_path)) == [("u", "2024-01-01", "win", 1)]
    write("distinct_id,time,event,insert_id\nu,1704412800,win,x\n", "3.csv")
    with pytest.warns(InputWarning, match=r"Repeats not sought.*: 1\.jsonl; 3\.csv"):
        read_events(tmp_path)


@pytest.mark.parametrize("name", ["all.jsonl", "all.json"])
def test_each_steam_reply_in_a_file_is_a_player(name, write):
    replies = [
        {"response": {"games": [{"appid": i, "playtime_forever": minutes} for i in (1, 2)]}}
        for minutes in (60, 600)
    ]
    data = read_playtime(
        write(json.dumps(replies) if name == "all.json" else json_lines(*replies), name)
    )
    assert hours(data) == [(game, n, 1) for game in "12" for n in (1, 10)]
    assert data.n_players == 2


@pytest.mark.parametrize(
    ("time", "event", "proof"),
    [
        ("event_time", "event_type", "server_upload_time"),
        ("event_timestamp", "event_name", "EVENT_JSON"),
    ],
)
def test_utc_is_assumed_aloud_unless_a_vendors_own_column_is_there(time, event, proof):
    rows, moved = pd.DataFrame({"user_id": ["a"], time: LATE, event: "win"}), "2024-02-01 00:30:00"
    with pytest.warns(InputWarning, match="taken as UTC"):
        assert first_seen(read_events(rows, timezone="Europe/Paris")) == {"a": moved}
    with warnings.catch_warnings(action="error", category=InputWarning):
        assert first_seen(read_events(rows)) == {"a": LATE}
        assert first_seen(read_events(rows, timezone="Europe/Paris", time=time)) == {"a": moved}
        log = read_events(rows.assign(**{proof: ""}), timezone="Europe/Paris")
        assert first_seen(log) == {"a": moved}


def test_the_time_of_mixpanels_warehouse_is_an_instant():
    rows = pd.DataFrame({"distinct_id": ["a"], "time": pd.Timestamp(LATE), "insert_id": "x"})
    log = read_events(rows.assign(event_name="win"), timezone="Europe/Paris")
    assert first_seen(log) == {"a": "2024-02-01 00:30:00"}


@pytest.mark.parametrize(
    ("names", "levels", "main_ids", "events"),
    [
        (["start", "win"], [0, 3], None, 2),
        ("buy", [1, 1], [7, 7], 1),
        ("buy", [0, 1], [7, 8], 2),
        ("buy", [0, 0, 1], [7, 7, 7], 2),
    ],
)
def test_unitys_parts_belong_to_their_own_event(names, levels, main_ids, events):
    rows = pd.DataFrame({"EVENT_NAME": names, "EVENT_LEVEL": levels, "MAIN_EVENT_ID": main_ids})
    log = read_events(rows.assign(USER_ID="u", EVENT_TIMESTAMP=LATE))
    assert log.table["count"].sum() == events


def test_an_event_level_named_as_progress_marks_no_parts():
    rows = pd.DataFrame({"USER_ID": "u", "EVENT_TIMESTAMP": LATE, "EVENT_LEVEL": [0, 3]})
    log = read_events(rows.assign(EVENT_NAME="win"), progress="EVENT_LEVEL")
    assert (log.table["count"].tolist(), log.activity["progress"].tolist()) == ([2], [3])


def test_firebases_progress_may_be_on_any_row_of_an_event(write):
    rows = "".join(f"a,1704412800000000,win,{cells}\n" for cells in ("id,", "level,7"))
    log = read_events(write("user_pseudo_id,event_timestamp,event_name,key,level\n" + rows))
    assert (log.table["count"].tolist(), log.activity["progress"].tolist()) == ([1], [7])


def test_gameanalytics_wrong_clocks_and_warehouse_times(write):
    events = [{"user_id": "a", "category": "user", "client_ts": t} for t in (86400, None)]
    path = write(json_lines(*({"arrival_ts": 1704412800, "data": e} for e in events)), "a.jsonl")
    assert outcomes(read_events(path)) == {
        "read": 2,
        "kept": 1,
        "time is before 1980 or after 2099": 1,
    }
    table = write(f"event_client_ts,user_id,event_id_01\n{LATE} UTC,a,win\n")
    assert first_seen(read_events(table, event="event_id_01")) == {"a": LATE}
