"""Each declared parameter, changed in turn, changes an exported result and its page."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError
from playtime_core.cache import afresh
from playtime_core.data.simulated_launch import simulate_launch
from playtime_core.studies import Parameters
from tests.cells import run_cells

pytestmark = pytest.mark.slow
EXAMPLES = Path(__file__).parents[2] / "data" / "examples"
# These only say how to run. Tests of whole reports show that they change no table.
RUNNING = {"workers", "scheduler", "memory_limit"}
TITLE = {"report_title"}  # It changes no result: see tests/report/test_overview.py.

GAMES = {"playtime_file": "games.csv", "resamples": 20, "n_archetypes": 2}
LOG = {"events_file": "log.csv", "resamples": 20, "folds": 2, "balanced_samples": 1}
DATA, FITS, KINDS, ROBUST = (
    f"playtime/{name}" for name in ("01_data", "02_weibull", "03_archetypes", "04_robustness")
)
REVENUE, PAID = "leaving/05_revenue", LOG | {"revenue": "stage", "new_from": "2021-01-01"}
LABELS, TREES, SCORES, RISK = (
    f"disengagement/{name}"
    for name in ("01_labels", "02_trees", "03_evaluation", "04_players_at_risk")
)
LAUNCH, TEST = {"events_file": "launch.csv", "resamples": 20}, {"players_file": "players.csv"}
TIME, BACK, AHEAD, GROUPS = (
    f"retention/{name}" for name in ("01_playtime", "02_cohorts", "03_projection", "04_groups")
)
PUZZLE = {"events_file": str(EXAMPLES / "simulated-puzzle.parquet")}
CHANGES = {
    "level_order": ("leaving/01_levels", PUZZLE, "1,2,3"),
    "won": ("leaving/01_levels", {"events_file": "wins.csv"}, "beaten"),
    "lost": ("leaving/01_levels", {"events_file": "wins.csv", "won": "beaten"}, "fell"),
    "steps": ("leaving/01_levels", PUZZLE, "first_open,win"),
    "early_days": ("leaving/03_early_signs", PUZZLE, 1),
    "attribute_day": ("leaving/04_segments", PUZZLE | {"attributes": "level"}, 1),
    "source": (DATA, {}, "public"),
    "sample": (DATA, {"source": "public"}, "reviewers"),
    "size": (DATA, {}, "paper"),
    "seed": (DATA, {}, 1),
    "playtime_file": (DATA, {}, "games.csv"),
    "events_file": (LABELS, {}, "log.csv"),
    "resamples": (FITS, GAMES, 30),
    "player_tables": (RISK, LOG, False),
    "resolution_hours": (FITS, GAMES, 2),
    "floor_hours": (FITS, GAMES, 0.5),
    "all_choices": (ROBUST, GAMES | {"kernel_v_values": "1"}, True),
    "min_players": (DATA, GAMES, 1000),
    "min_hour_bins": (DATA, GAMES, 20),
    "n_archetypes": (KINDS, GAMES, 3),
    "archetype_counts": (ROBUST, GAMES, "2,3,4"),
    "kernel_v": (KINDS, GAMES, 3),
    "kernel_w": (KINDS, GAMES, 1),
    "kernel_v_values": (ROBUST, GAMES, "[0.5, 2]"),
    "restarts": (KINDS, GAMES | {"n_archetypes": 4}, 1),
    "my_games": (KINDS, GAMES, "106"),
    "my_playtime_file": (KINDS, GAMES, "games.csv"),
    "training_period": (LABELS, LOG, "2021-01-01"),
    "last_period": (LABELS, LOG, "2021-03-01"),
    "as_of": (RISK, LOG, "2021-04-20"),
    "horizon": (RISK, LOG, "25d"),
    "session_end": (RISK, LOG, "until"),
    "duration": (RISK, LOG | {"duration_unit": "hours"}, "stage"),
    "duration_unit": (RISK, LOG | {"duration": "stage", "duration_unit": "hours"}, "minutes"),
    "period_tolerance": (LABELS, LOG, 0.9),
    "built_in_game": (LABELS, {}, "Simulated Music"),
    "activity_groups": (TREES, LOG, 3),
    "least_move": (LABELS, LOG, 1),
    "folds": (SCORES, LOG, 3),
    "players_per_class": (TREES, LOG, 20),
    "later_players_per_class": (SCORES, LOG, 10),
    "balanced_samples": (SCORES, LOG, 2),
    "max_players": (RISK, LOG, 200),
    "tree_confidence": (TREES, LOG, 0.001),
    "tree_min_leaf": (TREES, LOG, 15),
    "max_leaves": (RISK, LOG, 2),
    "drift_tolerance": (RISK, LOG, 0),
    "session_gap_minutes": (TIME, LOG | {"session_gap_minutes": 1440, "time": "other"}, 30),
    "session_floor_minutes": (TIME, LAUNCH, 10),
    "quiet_days": (TIME, LAUNCH, 30),
    "new_from": (BACK, LAUNCH, "2024-02-01"),
    "retention_days": (BACK, LAUNCH, "2,3"),
    "cohort": (BACK, LAUNCH, "month"),
    "projection_days": (AHEAD, LAUNCH, 365),
    "players_file": (GROUPS, LAUNCH, "players.csv"),
    "group": (GROUPS, LAUNCH, "arm"),
    "control": (GROUPS, TEST | {"control": "control"}, "new tutorial"),
    "outcomes": (GROUPS, TEST, "other"),
    "randomised": (GROUPS, TEST, True),
    "planned_shares": (GROUPS, TEST, "9,1"),
    "player": (DATA, GAMES | {"repeated": "greatest"}, "other"),
    "count": (DATA, GAMES | {"player": ""}, "other"),
    "game": (DATA, GAMES | {"repeated": "greatest"}, "other"),
    "playtime": (DATA, GAMES | {"unit": "hours"}, "other"),
    "unit": (DATA, GAMES, "hours"),
    "censored": (DATA, GAMES, "other"),
    "catalogue": (DATA, GAMES, str(EXAMPLES / "simulated-catalogue.csv")),
    "exclude_games": (DATA, GAMES, "101"),
    "time": (LABELS, LOG, "other"),
    "event": (LABELS, LOG, "stage"),
    "counters": (LABELS, LOG, "stage"),
    "progress": (TREES, LOG, "stage"),
    "installed": (BACK, LAUNCH | {"time": "session_start"}, "session_start"),
    "attributes": (LABELS, LOG, "stage"),
    "revenue": (LABELS, LOG, "stage"),
    "amounts": (REVENUE, PAID, "buy=none"),
    "transaction": (REVENUE, PAID, "stage"),
    "exclude_players": (LABELS, LOG, "0,1,2"),
    "only": (LABELS, LOG, "stage=1"),
    "repeated": (DATA, GAMES | {"player": "other", "repeated": "greatest"}, "sum"),
    "period": (LABELS, LOG, "10d"),
    "start": (LABELS, LOG, "2021-02-01"),
    "end": (LABELS, LOG, "2021-04-01"),
    "timezone": (LABELS, LOG, "Asia/Tokyo"),
    "exclude_events": (LABELS, LOG, "l*"),
    "play_events": (BACK, {"events_file": "pushed.csv"}, "notification_*"),
    "date_order": (LABELS, LOG | {"events_file": "dates.csv", "date_order": "dmy"}, "mdy"),
    "decimal": (DATA, GAMES | {"playtime_file": "marks.csv", "decimal": "."}, ","),
    "delimiter": (DATA, GAMES, ";"),
    "encoding": (DATA, GAMES | {"playtime_file": "accents.csv"}, "cp1252"),
    "sheet": (DATA, GAMES | {"playtime_file": "book.xlsx", "sheet": "all"}, "half"),
    "column_names": (DATA, GAMES | {"repeated": "greatest"}, "other,game,minutes,player"),
    "max_unreadable": (DATA, GAMES, 0),
}
REFUSED = {"delimiter", "max_unreadable"}  # For these, the change is that the file is refused.
# No sentence of the notebook quotes what these change.
TABLES_ONLY = {"all_choices", "archetype_counts", "kernel_w", "event", "start", "encoding"}
TABLES_ONLY |= {"session_end", "duration", "duration_unit", "cohort", "session_floor_minutes"}
TABLES_ONLY |= {"folds", "quiet_days", "attributes", "revenue", "repeated"}


def sentences(shown):
    return [part for part in shown if re.search('<p class="(said|answer|warning)">', part)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Small simulated inputs, with a spare column for each option that names one."""
    folder = tmp_path_factory.mktemp("inputs")
    games = pd.read_csv(EXAMPLES / "simulated-playtime.csv")
    games.assign(other=games.index % 9, minutes=["?", *games["minutes"][1:]]).to_csv(
        folder / "games.csv", index=False
    )
    games.assign(game="é" + games["game"].astype(str)).to_csv(folder / "accents.csv", index=False)
    games.assign(minutes=(games["minutes"] % 900 + 1.125).astype(str)).to_csv(
        folder / "marks.csv", index=False
    )
    with pd.ExcelWriter(folder / "book.xlsx") as book:
        games.to_excel(book, sheet_name="all", index=False)
        games[::2].to_excel(book, sheet_name="half", index=False)

    rng, rows = np.random.default_rng(0), 30_000
    player, day = (1200 * rng.random(rows) ** 2).astype(int), rng.integers(135, size=rows)
    times = pd.Timestamp("2021-01-01 20:00Z") + pd.to_timedelta(day, "D")
    log = pd.DataFrame(
        {"player": player, "time": times, "event": rng.choice(["win", "lose", "buy"], rows)}
    )
    log = log.assign(other=times + pd.Timedelta(days=9), stage=rng.integers(5, size=rows))
    log = log.assign(until=times + pd.to_timedelta(log["stage"], "h"))
    log.to_csv(folder / "log.csv", index=False)
    log.replace({"buy": "notification_send"}).to_csv(folder / "pushed.csv", index=False)
    log[times.day <= 12].to_csv(folder / "dates.csv", index=False, date_format="%d/%m/%Y")

    puzzle = pd.read_parquet(PUZZLE["events_file"]).drop_duplicates(["player", "level"])
    beaten = puzzle.assign(event=np.where(puzzle.index % 20, "beaten", "fell"))
    beaten.to_csv(folder / "wins.csv", index=False)

    launch = simulate_launch(seed=0, players=1500)
    launch.to_csv(folder / "launch.csv", index=False)
    players = launch[["player", "arm"]].drop_duplicates()
    players.assign(won=players["arm"] == "control", other=players["player"] % 2).to_csv(
        folder / "players.csv", index=False
    )
    return folder


@pytest.fixture(scope="module")
def results(files):
    """Run a notebook's code in this process, with no pictures. Give its tables and its text."""
    known = {}

    def run(notebook, values):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(files)
            patch.setenv("PLAYTIME_CACHE", str(files / "cache"))
            ran = run_cells(notebook, values)
        shown = ran.showed
        tables = {name: ran.files[f"tables/{name}.csv"] for name in ran.tables}
        timed = [name for name, content in tables.items() if b"_seconds" in content]
        text = [part for part in shown if not any(name in part for name in timed)]
        return {name: tables[name] for name in tables.keys() - timed}, text

    def cached(notebook, values):
        key = json.dumps([notebook, values])
        if key not in known:
            known[key] = run(notebook, values)
        return known[key]

    return cached


def test_every_parameter_is_covered():
    assert {*CHANGES, *RUNNING, *TITLE} == set(Parameters.model_fields)


@pytest.mark.parametrize("notebook", [KINDS, TREES])
def test_the_number_of_workers_changes_nothing(notebook, results):
    with afresh():
        alone = results(notebook, GAMES | LOG | {"workers": 1})
    assert alone == results(notebook, GAMES | LOG)


@pytest.mark.parametrize("name", CHANGES)
def test_a_changed_parameter_changes_the_results(name, results, real_file):
    notebook, base, value = CHANGES[name]
    if name == "sample":
        real_file("steam_reviewers.csv.gz")
    if name in ("source", "sample"):
        real_file("steam.zip"), real_file("steam_games.json.gz")
    tables, text = results(notebook, base)
    if name in REFUSED:
        with pytest.raises(InputError):
            results(notebook, base | {name: value})
    else:
        new_tables, new_text = results(notebook, base | {name: value})
        assert new_tables != tables
        assert name in TABLES_ONLY or sentences(new_text) != sentences(text)
