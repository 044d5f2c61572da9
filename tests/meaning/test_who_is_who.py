"""Installs, ids, levels and attributes as exports really give them."""

import json

import numpy as np
import pandas as pd
import pytest

from playtime_core import read_events, retention_table
from playtime_core.leaving import segments_of
from playtime_core.retention import daily_figures
from tests.cells import run_cells
from tests.meaning import exports
from tests.meaning.exports import ARRIVALS, HOUR, day_1, frame, saved, visits
from tests.meaning.games import DAY, OPENS, day_of, simulate, without_installs


@pytest.mark.parametrize("has_installs", [True, False])
@pytest.mark.slow
def test_each_pages_day_1_is_that_of_retention_table(tmp_path, has_installs):
    rows = simulate(0, history=100, days=70, stays="loyal core").rows
    rows = (rows if has_installs else without_installs(rows)).assign(os=rows["player"] % 2)
    rows.to_parquet(path := tmp_path / "log.parquet")
    table = retention_table(path, days=[1], cohort=None).iloc[0]
    assert 0 < table["players"] < 0.9 * rows["player"].nunique()

    def table_of(notebook, name, **values):
        values |= {"events_file": str(path), "resamples": 20}
        return run_cells(notebook, values).table(name)

    cohorts = table_of("retention/02_cohorts", "overall_retention").query("day == 1")
    projection = table_of("retention/03_projection", "projection").query("day == 1")
    groups = table_of("retention/04_groups", "group_differences", group="os")
    groups = groups.query("outcome == 'retention_1'")
    segments = table_of("leaving/04_segments", "segments").query("outcome == 'play on day 1'")
    own, share = segments["players"].item(), segments["share"].item()
    rest = read_events(path).timeline
    rest = rest.retained(1)[rest.chosen()]
    figures = [
        cohorts["share"].item(),
        projection["observed"].item(),
        np.average(groups["mean"], weights=groups["players"]),
        np.nanmean(rest),
    ]
    assert figures == pytest.approx([table["share"]] * 4)
    assert [own, share] in [
        pytest.approx(row) for row in groups[["players", "mean"]].values.tolist()
    ]

    log = read_events(path)
    shown = daily_figures(log).set_index("day")["day_1"].dropna()
    cohorts = retention_table(log, days=[1], cohort="day").set_index("cohort")["share"]
    assert len(shown) and list(shown) == pytest.approx(list(cohorts[shown.index]))


@pytest.mark.parametrize("update", [1, 6, 30])
@pytest.mark.parametrize("history", [40, 400])
def test_an_update_that_sends_installs_again_makes_nobody_new(update, history):
    game = simulate(1, history=history, daily=30, stays="loyal core", days=45)
    rows = game.rows
    updated = rows[(day_of(rows) >= update) & (game.install[rows["player"]] < update)]
    again = updated.drop_duplicates("player").assign(event="first_open")
    log = read_events(pd.concat([rows, again]))
    new = log.players.query("new").index.astype(int)
    seen_before = rows["player"][(day_of(rows) < update) & (game.install[rows["player"]] < 0)]
    assert not new.isin(seen_before).any()
    assert (game.install[new] < 0).mean() < 0.1 and len(new) > 600
    assert day_1(log) == pytest.approx(game.truth[1], abs=0.05)


def test_an_install_just_past_midnight_still_comes_first():
    rows = [("a", OPENS + DAY - HOUR / 60, "session_start"), ("a", OPENS + DAY, "first_open")]
    assert read_events(frame("player time event", *rows)).players["new"].all()


def signing_in(record):
    """Each player installs under an anonymous id, and signs in a minute later."""
    records = []
    for who, time, n in ARRIVALS:
        records += [record(who, time, "install", False), record(who, time + HOUR, "login", True)]
        if n < 3:
            records.append(record(who, time + DAY, "play", True))
    return records


def in_mixpanels_warehouse(who, time, event, is_known):
    ids = {"device_id": f"D{who}", "distinct_id": who if is_known else f"$device:D{who}"}
    return ids | {"time": str(time), "event_name": event, "insert_id": f"{who}{event}"}


def in_mixpanels_export(who, time, event, is_known):
    own = who if is_known else f"$device:D{who}"
    return exports.mixpanel(own, time, event, **{"$device_id": f"D{who}"})


def in_posthogs_bigquery(who, time, event, is_known):
    link = {"$anon_distinct_id": f"anon-{who}"} if event == "login" else {}
    about = {"uuid": "u", "event": event, "timestamp": str(time), "properties": json.dumps(link)}
    return about | {"distinct_id": who if is_known else f"anon-{who}"}


@pytest.mark.parametrize(
    ("record", "suffix"),
    [
        (in_mixpanels_warehouse, ".csv"),
        (in_mixpanels_export, ".jsonl"),
        (in_posthogs_bigquery, ".parquet"),
    ],
)
def test_an_install_under_an_anonymous_id_is_the_players(tmp_path, record, suffix):
    log = read_events(saved(signing_in(record), tmp_path / f"events{suffix}"))
    assert set(log.players.index) == {who for who, *_ in ARRIVALS} and day_1(log) == 0.3


def test_two_people_who_share_a_device_stay_two():
    rows = [("$device:D", OPENS), ("ann", OPENS + HOUR), ("bob", OPENS + DAY)]
    rows = frame("distinct_id time", *rows).assign(device_id="D", insert_id=[1, 2, 3], event="a")
    assert read_events(rows).players["first_seen"].to_dict() == {"ann": OPENS, "bob": OPENS + DAY}


@pytest.mark.parametrize(
    ("make", "install", "messages"),
    [
        (
            exports.mixpanel,
            "$ae_first_open",
            "$campaign_received $campaign_bounced $message_suppressed $journey_entered",
        ),
        (
            exports.playfab,
            "player_added_title",
            "player_action_executed player_ranked_on_leaderboard_version",
        ),
        (exports.unity, "newPlayer", "outOfGameSend"),
    ],
)
def test_what_a_vendors_server_logs_is_no_play(tmp_path, make, install, messages):
    records = visits(make, install, "play")
    records += [
        make(who, time + DAY, name) for who, time, _ in ARRIVALS for name in messages.split()
    ]
    log = read_events(saved(records, tmp_path / "events.jsonl"))
    assert (log.players["new"].sum(), day_1(log)) == (120, 0.3)


def test_a_player_of_the_studios_other_title_is_new_to_this_one():
    records = visits(exports.playfab, "player_added_title", "play")
    records += [exports.playfab(who, time, "player_created") for who, time, n in ARRIVALS if n % 2]
    assert read_events(pd.DataFrame(records)).players["new"].sum() == 120


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles", "Asia/Tokyo"])
@pytest.mark.parametrize("first_event", ["newPlayer", "gameStarted"])
def test_unitys_start_date_gives_the_same_day_1_in_any_zone(zone, first_event):
    records = []
    for who, time, n in ARRIVALS:
        time = time.normalize() + 2.4 * n * HOUR
        own = [(time, first_event), (time + DAY, "play"), (OPENS + 16.5 * DAY, "play")]
        about = {"PLAYER_START_DATE": f"{time:%Y-%m-%d}"}
        records += [exports.unity(who, *row) | about for row in own[: 3 if n % 4 == 1 else 1]]
    table = retention_table(
        read_events(pd.DataFrame(records), timezone=zone), days=[1], cohort=None
    )
    assert table["share"][0] == pytest.approx(0.3, abs=0.01)


def test_the_vendors_levels_are_found(tmp_path):
    def levels(records, suffix=".jsonl", **options):
        log = read_events(saved(records, tmp_path / f"events{suffix}"), **options)
        return sorted(log.levels["level"].unique())

    ids = ["Start:World1:Cave", "Complete:World1:Cave", "Fail:World1:Lake"]
    records = [exports.gameanalytics("a", OPENS, "progression", event_id=one) for one in ids]
    records.append(exports.gameanalytics("a", OPENS, "design", event_id="Menu:Open"))
    right = ["World1:Cave", "World1:Lake"]
    assert levels(records) == levels(records, progress="data.event_id") == right

    records = [exports.firebase("a", OPENS, "level_start", level_name=n) for n in ("Cave", "Lake")]
    records.append(exports.firebase("a", OPENS, "first_open"))
    assert levels(records) == levels(records, ".parquet") == ["Cave", "Lake"]
    assert levels([exports.unity("a", OPENS, "missionStarted", missionID="M1")], ".csv") == ["M1"]


def test_whoever_first_plays_the_day_after_installing_has_their_attributes():
    rows = [(who, time + int(n < 2) * DAY, time.date(), "ios") for who, time, n in ARRIVALS]
    assert set(segments_of(frame("player time install_date platform", *rows))["value"]) == {"ios"}


def test_an_attribute_is_as_it_was_at_the_days_end():
    rows = [
        ("a", OPENS + hours * HOUR, net) for hours, net in [(1, "A"), (2, "B"), (3, "A"), (30, "B")]
    ]
    log = read_events(frame("player time net", *rows), attributes="net")
    assert segments_of(log, day=1)[["on_day", "value"]].to_numpy().tolist() == [[0, "A"], [1, "B"]]


def test_a_build_written_as_12_and_as_12_0_is_one_and_a_version_keeps_its_zero():
    rows = frame("player time build", *[(n, OPENS, b) for n, b in enumerate(["12", "12.0", "2.0"])])
    assert list(read_events(rows).players["build"]) == ["12", "12", "2.0"]
    assert list(read_events(rows, group="build").players["group"]) == ["12", "12", "2.0"]


def test_columns_with_the_usual_names_are_attributes_unasked():
    columns = "player time Platform country_code app_version utm_source colour"
    rows = frame(columns, ("a", OPENS, "ios", "PE", "1.2", "ads", "red"))
    assert list(read_events(rows).attributes["attribute"]) == columns.split()[2:6]
    assert read_events(rows, attributes=[]).attributes.empty


def test_many_attributes_take_one_pass_over_the_rows(monkeypatch):
    from playtime_core.log.census import KeptRows

    def passes(count):
        columns = {f"a{n}": [n, n + 1] for n in range(count)}
        log = read_events(
            pd.DataFrame({"player": [1, 2], "time": OPENS, **columns}), attributes=columns
        )
        made, connect = [], KeptRows.connect
        with monkeypatch.context() as patch:
            patch.setattr(KeptRows, "connect", lambda rows: made.append(1) or connect(rows))
            assert list(log.players[f"a{count - 1}"]) == [str(count - 1), str(count)]
        return len(made)

    assert passes(2) == passes(40)


def test_values_that_differ_only_in_case_or_stored_accents_are_one():
    written = ["IOS", "iOS", "iOS", "Côte d'Ivoire", "Co\u0302te d'Ivoire"]
    rows = pd.DataFrame({"player": range(5), "time": pd.to_datetime(OPENS), "platform": written})
    log = read_events(rows)
    usual = ["iOS"] * 3 + ["Côte d'Ivoire"] * 2
    assert list(log.players["platform"]) == list(log.attributes_on(0)["platform"]) == usual
    assert len(read_events(rows, only=["platform=ios"]).players) == 3
    assert len(read_events(rows, only=["platform!=Côte d'Ivoire"]).players) == 3
