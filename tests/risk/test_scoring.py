import json
import warnings
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from playtime_core import InputError, score_players
from playtime_core.cli import app
from playtime_core.errors import InputWarning
from playtime_core.risk.model import READING
from playtime_core.studies import Parameters
from tests.cells import run_cells
from tests.editions import EVENTS, ROOT
from tests.risk.conftest import simulated_sessions

STORED = ROOT / "tests/released/model_format_1"


@pytest.fixture(scope="module")
def report(sessions, tmp_path_factory):
    """The page's own files, for a log that cannot be read without its options."""
    folder = tmp_path_factory.mktemp("report")
    rows = pd.concat([sessions, sessions[::3].assign(event="debug")])
    rows.rename(columns={"player": "who"}).to_csv(folder / "log.csv", index=False)
    options = {"player": "who", "exclude_events": "debug", "period": "week", "horizon": 10}
    given = {"events_file": folder / "log.csv", "max_leaves": 4, "drift_tolerance": 1}
    run_cells("disengagement/04_players_at_risk", given | options, out=folder)
    return folder


@pytest.fixture
def score(report):
    """Give the list and its warnings."""

    def run(rows, **options):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InputWarning)
            found = score_players(rows, model=report, player="player", exclude_events=[], **options)
        return found.table, " ".join(str(one.message) for one in caught)

    return run


def command(*arguments):
    return CliRunner().invoke(app, ["score", *map(str, arguments)])


def as_written(path):
    return pd.read_csv(path, dtype=str)


def test_score_on_the_reports_own_log_gives_the_reports_list(report, tmp_path):
    for _ in range(2):  # It may replace its own list.
        done = command(report / "log.csv", "--model", report, "--out", tmp_path / "new/list.csv")
        assert done.exit_code == 0 and "Warning" not in done.output, done.output
    expected = as_written(report / "tables/players_at_risk.csv").drop(columns="game")
    assert as_written(tmp_path / "new/list.csv").equals(expected) and len(expected) > 50
    assert set(expected["period"] + expected["as_of"] + expected["horizon_end"]) == {
        "2024-02-05" + "2024-02-11" + "2024-02-21"
    }
    assert "As of 2024-02-11" in done.output and "Gone before that window" in done.output
    assert "id-" not in (report / "model.json").read_text()


@pytest.mark.slow
def test_so_it_does_for_a_whole_report_with_awkward_names(own, playtime, tmp_path):
    done = playtime("score", own.parent / EVENTS, "--model", own, "--out", "l.csv", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    expected = as_written(own / "tables/players_at_risk.csv").drop(columns="game")
    # The report took `build` for its groups. Scoring has none, and takes it for an attribute.
    assert as_written(tmp_path / "l.csv").drop(columns="build").equals(expected)


def test_a_stored_model_of_format_1_gives_the_list_that_it_gave():
    log = ROOT / "data/examples/simulated-events.csv"
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        found = score_players(log, model=STORED).table
    expected = pd.read_csv(STORED / "list.csv", dtype={"player": str}).drop(columns="reason")
    assert found["reason"].str.contains("recent activity score").all()  # What its rule sorts by.
    found = found.astype(dict.fromkeys(["period", "as_of", "horizon_end", "last_seen"], str))
    pd.testing.assert_frame_equal(found[list(expected)], expected, check_dtype=False, rtol=1e-8)


def test_a_newer_log_of_the_same_game_gets_no_warning(score):
    table, said = score(simulated_sessions(players=600, days=63, seed=1))
    assert not said and set(table["as_of"]) == {pd.Timestamp("2024-03-03")}


def test_unseen_events_count_toward_totals_and_missing_ones_as_zero(sessions, report, score):
    renamed, said = score(sessions.replace({"win": "won"}))
    assert "mix of events has drifted" in said
    assert renamed.equals(score(sessions.replace({"win": "zzz"}))[0])
    assert set(renamed["player"]) == set(score(sessions)[0]["player"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: pd.concat([rows] * 5), "drifted in total events: 100% are above"),
        (lambda rows: rows[~rows["time"].between("2024-02-07", "2024-02-10")], "3 of its days"),
        (lambda rows: rows.drop(columns="level"), "has no progress"),
        (lambda rows: rows.drop(columns="session_length_minutes"), "has no hours played"),
        (lambda rows: rows[rows["time"] >= "2024-02-04"], "8 days of history"),
        (lambda rows: rows[rows["time"] < "2024-02-01"], "is no forecast"),
    ],
)
def test_a_log_that_differs_is_warned_of_by_cause(sessions, score, change, message):
    assert message in score(change(sessions))[1]


def test_a_log_too_short_or_of_another_game_is_refused(sessions, score):
    with pytest.raises(InputError, match=r"too short: it covers 4 of the 7 days"):
        score(sessions[sessions["time"] >= "2024-02-08"])
    with pytest.raises(InputError, match="covers 1 of the 7 days"):
        score(sessions[sessions["time"] < "2024-01-01 12:00"])
    with pytest.raises(InputError, match=r"another game: its commonest event is 'lap'"):
        score(sessions.assign(event="lap"))
    with pytest.raises(InputError, match="period cannot be set here"):
        score(sessions, period="month")


def test_a_start_with_a_time_lets_no_later_hour_in(sessions, score):
    table, _ = score(sessions, start="2024-01-01 06:00", as_of="2024-02-04")
    assert table["last_seen"].max().date().isoformat() == "2024-02-04"


def test_a_model_keeps_every_reading_option_that_a_newer_log_needs():
    not_needed = {"period", "end", "memory_limit", "group", "attributes", "new_from", "won", "lost"}
    assert Parameters().event_options().keys() - READING == not_needed


def test_several_games_need_a_name(rolled, sessions, tmp_path):
    games = dict.fromkeys(["A", "B c"], rolled.today.model.model_dump(mode="json"))
    (tmp_path / "model.json").write_text(json.dumps({"model_format": 1, "games": games}))
    for game, message in [(None, "several games. Set --game to 'A' or 'B c'"), ("b", "no game")]:
        with pytest.raises(InputError, match=message):
            score_players(sessions, model=tmp_path, game=game)
    assert len(score_players(sessions, model=tmp_path / "model.json", game="B c").table) > 50


def edited(part, value):
    def edit(text):
        content = json.loads(text)
        content["games"]["Your Game"][part] = value
        return json.dumps(content)

    return edit


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:5000], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: "[" * 100_000, "is damaged"),
        (lambda text: '{"manifest_format": 1}', "no model_format"),
        (lambda text: '{"model_format": 2, "other": []}', "later playtime-core. Upgrade"),
        (lambda text: text.replace('"intercept"', '"i"'), "logistic.intercept: Field required"),
        (edited("events", []), "there is no feature"),
        (edited("events", ["win", "lose", "win"]), "named twice"),
        (edited("reading", {"delimiter": 4}), "reading option 'delimiter'"),
        (edited("ranking", "forest"), "ranking"),
        (edited("window", "soon"), "window is 'soon'"),
        (edited("boosting", [float("nan")]), "boosting"),
        (edited("reading", {"cache": "elsewhere"}), "reading option 'cache'"),
        (edited("tree", [{"rule": "", "probability": 0, "bounds": {}}] * 2), "exactly one"),
    ],
)
def test_a_damaged_or_later_model_gets_a_clear_error(report, tmp_path, damage, message):
    (tmp_path / "model.json").write_text(damage((report / "model.json").read_text()))
    done = command(report / "log.csv", "--model", tmp_path, "--out", tmp_path / "list.csv")
    assert done.exit_code == 1 and message in done.output and len(done.output) < 500
    assert not (tmp_path / "list.csv").exists()


def test_the_command_overwrites_only_a_list_and_names_a_missing_model(report, tmp_path):
    log = report / "log.csv"
    before = log.read_bytes()
    assert "is no list of players" in command(log, "--model", report, "--out", log).output
    assert log.read_bytes() == before
    assert "a CSV file" in command(log, "--model", report, "--out", tmp_path / "a.xlsx").output
    done = command(log, "--model", tmp_path, "--out", tmp_path / "list.csv")
    assert f"There is no {Path(tmp_path, 'model.json')}" in done.output


def test_a_start_that_not_every_month_has_changes_no_list(sessions):
    model = ROOT / "tests/released/model_format_1"
    with warnings.catch_warnings(action="ignore"):
        found, expected = (
            score_players(sessions, model=model, start=s) for s in ("2023-12-31", None)
        )
    assert len(found.table) and found.table.equals(expected.table)
