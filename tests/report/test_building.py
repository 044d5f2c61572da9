"""Whole reports, built by the command."""

import json

import pandas as pd
import pytest

from playtime_core.report.run.publishing import files_in
from playtime_core.studies import STUDIES
from tests.editions import ROOT


@pytest.mark.slow
def test_simulated_data_gives_recovery_and_no_verdict(simulated):
    assert set(pd.read_csv(simulated / "tables/claims.csv")["verdict"]) == {
        "cannot be tested on this data"
    }
    assert set(pd.read_csv(simulated / "tables/recovery.csv")["study"]) == set(STUDIES)


def test_the_committed_edition_is_small_and_holds_no_player():
    reports = ROOT / "reports"
    size = sum((reports / name).stat().st_size for name in files_in(reports))
    assert size < 600e3 * len(list(reports.glob("*.html")))
    for table in map(pd.read_csv, reports.glob("tables/*.csv")):
        assert "player" not in table or set(table["player"]) <= {*"ABCDEFGH"}  # invented
    claims = pd.read_csv(reports / "tables/claims.csv")
    assert not claims["reason"].fillna("").str.contains("No page").any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "n_archtypes", "6"], "Did you mean 'n_archetypes'?"),
        (["--playtime", "missing.csv"], "missing.csv"),
        (["disengagement", "--playtime", "p.csv"], "needs --events"),
        (["-p", "built_in_game", "Outriders"], "the simulated games are 'Simulated Football'"),
        (["-p", "activity_groups", "2"], "Set least_move below activity_groups"),
        (["--params", "missing.yaml"], "Cannot read missing.yaml"),
    ],
)
@pytest.mark.slow
def test_a_mistake_stops_the_command_before_it_writes(playtime, tmp_path, arguments, message):
    done = playtime("report", *arguments, cwd=tmp_path)
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_each_game_has_its_pages_and_their_tables_and_models_are_joined(simulated):
    games = ["Simulated Football", "Simulated Music"]
    for name in ("label_counts", "evaluation", "absence_rules", "players_at_risk"):
        assert list(pd.read_csv(simulated / f"tables/{name}.csv")["game"].unique()) == games
    assert len(pd.read_csv(simulated / "tables/labels_by_hand.csv")) == 8
    assert len(pd.read_csv(simulated / "tables/published_accuracies.csv")) == 10
    assert list(json.loads((simulated / "model.json").read_bytes())["games"]) == games
    page = (simulated / "disengagement-02-trees-simulated-music.html").read_text("utf-8")
    assert 'href="disengagement-02-trees.html"' in page and "280 features" in page
    assert 'href="disengagement-03-evaluation-simulated-music.html"' in page
