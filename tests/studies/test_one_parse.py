"""A whole report, `check` and `score` work from one parse of the log."""

import pytest

from playtime_core import score_players
from playtime_core.cache import cache_folder
from playtime_core.cli.check import check_input
from playtime_core.log import reader as events
from tests.cells import run_cells
from tests.editions import ROOT
from tests.risk.conftest import simulated_sessions


@pytest.mark.slow
def test_every_page_with_all_choices_and_another_as_of_parses_the_log_once(tmp_path, monkeypatch):
    parses, parse = [], events.parse

    def counted(data, *others):
        parses.extend(data if isinstance(data, list) else [])  # Examples by hand are DataFrames.
        return parse(data, *others)

    monkeypatch.setattr(events, "parse", counted)
    monkeypatch.setenv("PLAYTIME_CACHE", str(tmp_path / "cache"))
    simulated_sessions().to_csv(log := tmp_path / "log.csv", index=False)
    values = {"period": "week", "resamples": 20, "folds": 2, "balanced_samples": 1}
    assert any("Next: playtime report" in line for line in check_input(str(log), values))
    values |= {"events_file": str(log), "all_choices": True}
    for study in ("disengagement", "retention"):
        for notebook in sorted((ROOT / "notebooks" / study).glob("*.ipynb")):
            run_cells(f"{study}/{notebook.stem}", values)
    changed = {"period": "5d", "horizon": "3d", "as_of": "2024-02-01"}
    run_cells("disengagement/04_players_at_risk", values | changed, out=tmp_path / "report")
    (model,) = tmp_path.rglob("model.json")
    assert len(score_players(log, model=model, cache=cache_folder()).table)
    assert parses == [log]
