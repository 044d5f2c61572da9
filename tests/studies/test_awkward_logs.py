"""The four notebooks on short and awkward logs: each gives what it can, and says why not more."""

import numpy as np
import pandas as pd
import pytest

from playtime_core.risk.model import MODELS
from playtime_core.studies import OUTLINE
from tests.cells import run_cells

pytestmark = pytest.mark.slow


def random_log(players, days, rows, events=("a", "b", "c")):
    rng = np.random.default_rng(0)
    seconds = rng.integers(days * 86_400, size=rows)
    return pd.DataFrame(
        {
            "player": rng.integers(players, size=rows),
            "time": pd.Timestamp("2021-01-01") + pd.to_timedelta(seconds, unit="s"),
            "event": rng.choice(events, rows),
        }
    )


@pytest.fixture
def run(tmp_path):
    """Run the notebooks' cells on a log. Gives the names of the tables, and all that was said."""

    def run_all(log):
        log.to_csv(tmp_path / "log.csv", index=False)
        given = {"events_file": str(tmp_path / "log.csv"), "balanced_samples": 2, "resamples": 20}
        names = [name for name in OUTLINE.chapters if name.startswith("disengagement/")]
        pages = [run_cells(name, given, out=tmp_path) for name in names]
        assert all(page.answer for page in pages)
        overview = run_cells("overview", {}, out=tmp_path)
        assert "No page of this run" not in overview.table("claims")["reason"].to_string()
        return pages[-1].tables, "".join(page.said for page in pages) + overview["message"]

    return run_all


def test_one_whole_period_gives_the_counts_and_the_reason(run):
    tables, said = run(random_log(100, 40, 1000))
    assert "retention" in tables and not tables & {"label_counts", "evaluation", "absence_models"}
    assert "this log has 1 whole period" in said


def test_two_periods_of_bare_sessions_are_cross_validated(run, tmp_path):
    tables, said = run(random_log(300, 59, 1200).drop(columns="event"))
    assert {"evaluation", "absence_models", "players_at_risk"} <= tables
    assert "only cross-validation runs" in said and "has no progress" in said
    models = pd.read_csv(tmp_path / "tables/absence_models.csv")
    assert list(models["model"]) == list(MODELS)
    assert set(models["evaluation"]) == {"cross-validation"}
    assert "not clearly better than chance" in said and "do not act on it" in said  # It is noise.


def test_few_players_who_never_leave_get_fewer_folds_and_no_absence_models(run):
    names = ["<b>$x$</b>", "progress", "=1+1 {0}"]
    tables, said = run(random_log(25, 90, 4000, names).assign(progress=1))
    assert "evaluation" in tables and "absence_models" not in tables
    assert "too few players for 10 folds" in said and "0 of 50 players are absent" in said


def test_players_who_all_do_the_same_have_no_trees_but_a_list(run):
    months = {who: (1, 2, 3) if who % 3 else (1,) for who in range(60)}
    rows = [
        (who, f"2021-0{m}-{day}")
        for who in months
        for m in months[who]
        for day in ("01", 30 - 2 * (m == 2))
    ]
    tables, said = run(pd.DataFrame(rows, columns=["player", "time"]))
    assert "players_at_risk" in tables and "evaluation" not in tables
    assert "too few decreasing players (0)" in said and "too short to test the forecast" in said
