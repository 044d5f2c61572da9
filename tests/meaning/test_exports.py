"""What the rows of an export mean: play, sessions, players, repeats, attributes and revenue."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, read_events, read_playtime, retention_table
from playtime_core.errors import InputWarning
from tests.meaning.exports import frame
from tests.meaning.games import DAY, OPENS, day_of, simulate
from tests.reading.samples import hours, json_lines, outcomes, save


def firebase(player, day, event, **more):
    micros = (OPENS + (day + 0.5) * DAY).value // 1000
    return {"user_pseudo_id": player, "event_timestamp": str(micros), "event_name": event, **more}


def test_uninstalls_and_pushes_are_no_visit(tmp_path):
    second = ["level_up"] * 2 + ["app_remove"] * 4 + ["notification_receive"] * 3
    records = [firebase(f"p{i}", 0, "first_open") for i in range(10)]
    records += [firebase(f"p{i}", 1, event) for i, event in enumerate(second)]
    (tmp_path / "a.jsonl").write_text(json_lines(*records))
    log = read_events(tmp_path)
    assert retention_table(log, days=[1])["share"][0] == 0.2
    assert outcomes(log)["logged with nobody playing"] == 7
    assert list(log.players["uninstalled"].dropna().index) == ["p2", "p3", "p4", "p5"]


def test_a_vendors_attributes_revenue_and_installs_are_found(tmp_path):
    def record(day, version, **more):
        about = {"platform": "IOS", "geo": {"country": "Peru"}, "app_info": {"version": version}}
        touch = {"user_first_touch_timestamp": str(OPENS.value // 1000)}
        return firebase("a", day, "purchase", **about, **touch, **more)

    records = record(0, "1.9"), record(1, "1.10", event_value_in_usd=4.99), record(2, "1.10")
    (tmp_path / "a.jsonl").write_text(json_lines(*records))
    log = read_events(tmp_path)
    first = log.players.loc["a", ["new", "platform", "geo.country", "app_info.version"]]
    assert list(first) == [True, "IOS", "Peru", "1.9"]
    versions = log.attributes.query("attribute == 'app_info.version'")
    assert list(zip(versions["value"], versions["last_seen"].dt.day, strict=True)) == [
        ("1.9", 1),
        ("1.10", 3),
    ]
    assert (log.currency, list(log.days["revenue"])) == ("USD", [0, 4.99, 0])
    assert read_events(tmp_path, attributes=[], revenue="").days.shape == (3, 3)


def test_named_attributes_may_be_nested_and_have_another_role():
    rows = frame("player date level about new", ("a", "2024-01-01", 3, '{"os": "x"}', "yes"))
    log = read_events(rows, event="", attributes=["about.os", "level", "new"])
    assert list(log.players.loc["a", ["about.os", "level", "new_attribute"]]) == ["x", "3", "yes"]
    assert log.days["progress"][0] == 3


@pytest.mark.parametrize(
    ("amounts", "currency"),
    [(["$4.99", "($1.00)", ""], "$"), (["4,99 €", "-1 €", ""], "€"), ([4.99, -1, None], "")],
)
def test_revenue_is_read_as_people_write_it(amounts, currency):
    log = read_events(pd.DataFrame({"player": "a", "time": OPENS, "revenue": amounts}))
    assert (log.days["revenue"][0], log.currency) == (3.99, currency)


def test_two_currencies_are_never_added():
    rows = frame("player time revenue currency", ("a", OPENS, 5, "usd"), ("a", OPENS, 500, "JPY"))
    with pytest.warns(InputWarning, match="several currencies"):
        assert "revenue" not in read_events(rows).days
    with pytest.raises(InputError, match=r"JPY and USD.*Set revenue"):
        read_events(rows, revenue="revenue")


def test_revenue_with_no_currency_is_not_added_to_one_with():
    rows = frame("player time revenue currency", ("a", OPENS, 5, "USD"), ("a", OPENS, 500, None))
    with pytest.warns(InputWarning, match="USD; an unstated currency"):
        assert "revenue" not in read_events(rows).days
    with pytest.raises(InputError, match="an unstated currency and USD"):
        read_events(rows, revenue="revenue")


def test_levels_may_be_names():
    rows = frame(
        "player time stage", ("a", OPENS + DAY, "Cave"), ("a", OPENS, "7"), ("b", OPENS, None)
    )
    assert list(read_events(rows, event="", progress="stage").levels["level"]) == ["7", "Cave"]
    assert list(read_events(rows[1:], event="", progress="stage").levels["level"]) == [7]


def at(clock):
    return pd.Timestamp(f"2024-01-01 {clock}")


@pytest.mark.parametrize("end", ["session_end", "sessionEnd", "gameEnded", "End Session", "logout"])
def test_a_length_on_a_sessions_last_row_lies_before_it(end):
    rows = [("a", at(c), "start", None) for c in ("10:00", "11:00")]
    rows += [("a", at("10:50"), end, 3000), ("a", at("11:10"), end, 600)]
    log = read_events(frame("player time event session_length_seconds", *rows))
    assert log.sessions.to_numpy().tolist() == [["a", at("10:00"), 50], ["a", at("11:00"), 10]]
    assert log.activity["hours"][0] == log.days["hours"][0] == log.players.at["a", "hours"] == 1


def test_gameanalytics_lengths_and_cents_are_found(tmp_path):
    def record(clock, category, **more):
        return {
            "data": {
                "user_id": "a",
                "client_ts": at(clock).value // 10**9,
                "category": category,
                **more,
            }
        }

    records = [
        record("10:00", "user"),
        record("10:10", "business", amount=499, currency="EUR"),
        record("10:20", "resource", amount=1000),
        record("10:50", "session_end", length=3000),
        record("11:10", "session_end", length=600),
    ]
    (tmp_path / "a.jsonl").write_text(json_lines(*records))
    log = read_events(tmp_path)
    assert list(log.sessions["minutes"]) == [50, 10]
    assert (log.days["revenue"][0], log.currency) == (4.99, "EUR")


@pytest.mark.parametrize(
    ("rows", "minutes"),
    [
        ([("10:00", "a", 3600), ("10:30", "b", 3600), ("11:00", "c", 3600)], [60]),
        ([("10:00", "a", 3600), ("10:30", "b", 3600), ("11:00", "session_end", 3600)], [60]),
        ([("10:00", "a", 3600), ("11:00", "a", 3600)], [60, 60]),
        ([(f"10:{m:02}", "beat", 120) for m in range(9)], [10]),
    ],
)
def test_rows_that_repeat_their_sessions_length_count_it_once(rows, minutes):
    rows = [("a", at(clock), event, seconds) for clock, event, seconds in rows]
    log = read_events(frame("player time event session_length_seconds", *rows))
    assert list(log.sessions["minutes"]) == minutes
    assert 60 * log.activity["hours"][0] == pytest.approx(sum(minutes))


@pytest.fixture(scope="module")
def twins():
    """A log in which a tenth of the events happen twice in one second."""
    rows = simulate(0, days=30, daily=15).rows
    return pd.concat([rows, rows[::10]]).sort_values("time", ignore_index=True)


@pytest.mark.parametrize("dates_only", [False, True])
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_exports_that_overlap_give_each_event_once(twins, tmp_path, suffix, dates_only):
    rows = twins.assign(time=twins["time"].dt.normalize()) if dates_only else twins
    first, second = rows[twins["time"] < OPENS + 19.5 * DAY], rows[day_of(rows) >= 10]
    save(first, tmp_path / "a.csv"), save(second, tmp_path / f"b{suffix}")
    log = read_events(tmp_path)
    assert log.table.equals(read_events(rows).table)
    assert outcomes(log)["repeat of a row in another file"] == len(first) + len(second) - len(rows)


def test_an_intraday_table_beside_its_day_adds_nothing(tmp_path):
    records = [firebase(f"p{i % 9}", i / 1000, "play") for i in range(100)]
    (tmp_path / "events_20240101.jsonl").write_text(json_lines(*records))
    (tmp_path / "events_intraday_20240101.jsonl").write_text(json_lines(*records[:80]))
    assert read_events(tmp_path).table["count"].sum() == 100


@pytest.mark.parametrize("dates_only", [False, True])
@pytest.mark.parametrize("shards", [2, 7])
def test_equal_rows_in_the_shards_of_one_export_all_count(twins, tmp_path, shards, dates_only):
    rows = twins.assign(time=twins["time"].dt.normalize()) if dates_only else twins
    for shard in range(shards):
        save(rows[shard::shards], tmp_path / f"{shard}.csv")
    assert read_events(tmp_path).table["count"].sum() == len(rows)


def test_unitys_games_and_environments_are_not_pooled():
    rows = [(f"{g}{e}", OPENS, "a", "{}", g, e) for g in "AB" for e in ("production", "dev")]
    rows = frame("USER_ID EVENT_TIMESTAMP EVENT_NAME EVENT_JSON GAME_NAME ENVIRONMENT_NAME", *rows)
    with pytest.raises(InputError, match=r"GAME_NAME holds 'A', 'B'; ENVIRONMENT_NAME .* Set only"):
        read_events(rows)
    log = read_events(rows, only=["GAME_NAME=*", "environment_name = production"])
    assert list(log.players.index) == ["Aproduction", "Bproduction"]
    assert outcomes(log)["does not meet only"] == 2
    with pytest.raises(InputError, match="only is 'A'"):
        read_events(rows, only="A")


@pytest.mark.parametrize("files", [1, 2])
def test_playfabs_older_records_are_read_beside_the_newer(tmp_path, files):
    when = {"Timestamp": "2024-01-01T10:00:00Z"}
    newer = [
        {"EntityLineage": {"master_player_account": f"p{i}"}, "FullName": {"Name": "a"}, **when}
        for i in range(10)
    ]
    older = [
        {"EntityType": "player", "EntityId": f"p{i}", "EventName": "b", **when}
        for i in range(10, 90)
    ]
    older.append({"EntityType": "title", "EntityId": "T", "EventName": "c", **when})
    for i, records in enumerate([newer, older] if files == 2 else [newer + older]):
        (tmp_path / f"{i}.jsonl").write_text(json_lines(*records))
    log = read_events(tmp_path)
    assert (len(log.players), set(log.table["event"])) == (90, {"a", "b"})


def test_posthogs_person_is_the_player():
    rows = [(f"d{i}", f"person{i // 2}", OPENS, "a") for i in range(40)]
    assert len(read_events(frame("distinct_id person_id timestamp event", *rows)).players) == 20


@pytest.mark.parametrize("word", ["anonymous", "0", "not signed in"])
def test_amplitudes_placeholder_is_no_account(word):
    rows = frame(
        "amplitude_id device_id user_id event_time event_type",
        *[(i, f"d{i}", word, OPENS, "a") for i in range(100)],
    )
    assert len(read_events(rows).players) == 100
    if word != "not signed in":
        assert len(read_events(rows.drop(columns="amplitude_id")).players) == 100


def test_a_later_login_does_not_change_an_earlier_day():
    rows = [(i, None, OPENS, "a") for i in (1, 2)] + [
        (i, "ann", OPENS + 5 * DAY, "a") for i in (1, 2)
    ]
    log = read_events(frame("amplitude_id user_id event_time event_type", *rows))
    assert (len(log.players), len(log.until(OPENS).players)) == (1, 2)


def test_a_table_of_firebase_ids_and_dates_is_read():
    log = read_events(frame("user_pseudo_id event_date", ("a", "20240101"), ("a", "20240102")))
    assert list(log.days["day"]) == [OPENS, OPENS + DAY]


def test_two_columns_that_could_be_the_time_are_asked_about_only_if_it_matters():
    game = simulate(0, history=50, days=20)
    joined = OPENS + game.install[game.rows["player"]] * DAY
    rows = game.rows.rename(columns={"time": "event_date"}).assign(created_at=joined)
    with pytest.raises(InputError, match="'created_at' and 'event_date' could each be the time"):
        read_events(rows)
    expected = read_events(game.rows).table
    for same in [
        game.rows.assign(created_at=joined),
        game.rows.assign(event_date=game.rows["time"].dt.date, day=day_of(game.rows)),
    ]:
        assert read_events(same).table.equals(expected)
    assert read_events(rows, time="event_date").table.equals(expected)


def test_two_columns_that_could_be_the_player_are_asked_about_only_if_it_matters():
    rows = pd.DataFrame({"user_id": np.arange(40) // 2, "device_id": range(40), "time": OPENS})
    with pytest.raises(InputError, match=r"could each be the player.* 20 and 40 ids. Set player"):
        read_events(rows)
    assert len(read_events(rows, player="user_id").players) == len(read_events(rows[::2]).players)


def test_sessions_given_as_playtime_are_asked_about():
    rows = pd.DataFrame({"player": np.arange(200) // 20, "game": "a", "hours": [1, 2] * 100})
    with pytest.raises(InputError, match=r"190 of 200 rows repeat.* Set repeated"):
        read_playtime(rows)
    assert hours(read_playtime(rows, repeated="sum")) == [("a", 30, 10)]
    assert hours(read_playtime(rows, repeated="greatest")) == [("a", 2, 10)]
    assert hours(read_playtime(rows.rename(columns={"hours": "total_hours"}))) == [("a", 2, 10)]
