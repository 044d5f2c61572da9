"""Whole reports, built by the command."""

import pandas as pd
import pytest

from playtime_core.report.publishing import files_in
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
    assert sum((reports / name).stat().st_size for name in files_in(reports)) < 10e6
    for table in map(pd.read_csv, reports.glob("tables/*.csv")):
        assert "player" not in table or set(table["player"]) <= {*"ABCDEFGH", "(an id)"}  # invented
    claims = pd.read_csv(reports / "tables/claims.csv")
    assert not claims["reason"].fillna("").str.contains("No page").any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "n_archtypes", "6"], "Did you mean 'n_archetypes'?"),
        (["--playtime", "missing.csv"], "missing.csv"),
        (["disengagement", "--playtime", "p.csv"], "needs --events"),
        (["--params", "missing.yaml"], "Cannot read missing.yaml"),
    ],
)
def test_a_mistake_stops_the_command_before_it_writes(playtime, tmp_path, arguments, message):
    done = playtime("report", *arguments, cwd=tmp_path)
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())
