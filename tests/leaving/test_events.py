"""Last events and early signs: planted ones are found, and keenness alone gives none."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.contingency_tables import StratifiedTable, Table2x2

from playtime_core import early_signs, last_events, read_events
from playtime_core.leaving.last_sessions import _ratio_terms, _ratios
from playtime_core.leaving.signs import FirstDays
from tests.leaving.games import START, as_log, keen_and_casual


def named(log):
    last, early = last_events(log).query("stands_out"), early_signs(log).query("confirmed")
    return list(last["event"]), list(early["event"])


def test_a_crash_stands_out_and_session_end_does_not_and_a_sign_is_confirmed():
    log = keen_and_casual(np.random.default_rng(0), sign=1.5, crash=0.06)
    assert named(log) == (["crash"], ["friend"])
    crash = last_events(log).iloc[0]
    assert crash["low"] < 0.09 / 0.03 < crash["high"]


@pytest.mark.slow
def test_games_with_none_give_none_though_keen_players_do_more_of_everything():
    rng = np.random.default_rng(3)
    found = [named(keen_and_casual(rng, players=1500)) for _ in range(8)]
    assert all(sum(map(bool, kind)) <= 1 for kind in zip(*found, strict=True))


@pytest.mark.slow
def test_they_are_found_among_6000_event_types():
    log = keen_and_casual(np.random.default_rng(0), players=8000, events=6300, sign=1.5, crash=0.06)
    assert len(log.event_names) > 6000 and named(log) == (["crash"], ["friend"])


def test_a_sign_is_measured_as_by_statsmodels():
    rng = np.random.default_rng(0)
    strata = rng.integers(3, size=1200)
    did = rng.random(1200) < (1 + strata) / 4
    stayed = rng.random(1200) < (1 + strata) / 5 + 0.2 * did
    later = np.arange(1200) >= 600
    counts = sparse.csr_array(did[:, None].astype(int))
    players = pd.DataFrame({"stayed": stayed, "later": later})
    first = FirstDays(counts, players, pd.Index(["friend"]), strata, np.array([False]))
    # Least squares with a term for each stratum weights them as Mantel and Haenszel do.
    terms = np.column_stack([did, np.eye(3)[strata]])
    theirs = OLS(stayed[later].astype(float), terms[later]).fit()
    ours = early_signs(first).iloc[0]
    assert ours["difference"] == pytest.approx(theirs.params[0])
    assert ours[["low", "high"]].tolist() == pytest.approx(theirs.conf_int()[0], abs=0.01)


def test_the_ratio_of_a_last_event_is_that_of_statsmodels():
    tables = np.array([[[30, 70], [45, 255]], [[12, 28], [60, 340]], [[25, 35], [20, 70]]])
    counts = {
        "hits": tables[:, 0, 0],
        "players": tables[:, 0].sum(axis=1),
        "all_hits": tables[:, :, 0].sum(axis=1),
        "all_players": tables.sum(axis=(1, 2)),
    }
    cells = pd.DataFrame(counts, pd.Index([0, 0, 0], name="event"))
    ours = _ratios(_ratio_terms(cells)).iloc[0]
    assert ours["ratio"] == pytest.approx(StratifiedTable(list(tables)).riskratio_pooled)
    alone = _ratios(_ratio_terms(cells[:1])).iloc[0]
    theirs = Table2x2(tables[0]).riskratio_confint()
    assert alone[["low", "high"]].tolist() == pytest.approx(theirs, rel=0.01)


def test_a_crash_in_place_of_the_usual_end_does_not_make_a_session_longer():
    events = ["start", "level_end"] * 19 + ["start", "crash"]
    days = np.repeat(np.arange(20), 2) + np.tile([0.5, 0.501], 20)
    log = as_log(np.arange(40) // 20, days, event=events)
    assert log.session_ends.sessions["rows"].nunique() == 1


def test_an_uninstall_makes_a_leaver_at_once_and_is_no_last_event():
    rows = [(n, day, "play") for n in range(60) for day in (0, 1)]
    rows += [(n, 1.001, "crash") for n in range(30)] + [(n, 1.5, "app_remove") for n in range(30)]
    rows = pd.DataFrame(rows, columns=["player", "time", "event"])
    found = last_events(read_events(rows.assign(time=START + pd.to_timedelta(rows["time"], "D"))))
    assert found[["event", "leavers", "share"]].to_numpy().tolist() == [["crash", 30, 1]]


@pytest.mark.parametrize(("minutes", "sessions"), [(29, 1), (31, 2)])
def test_a_pause_of_30_minutes_ends_a_session(minutes, sessions):
    log = as_log([1, 1], [0, minutes / 1440], event=["ad", "play"])
    assert len(log.session_ends.sessions) == sessions


def test_a_short_log_gives_empty_tables():
    log = as_log([1, 2, 2], [0.3, 0.4, 1.5], event="play")
    assert last_events(log).empty and early_signs(log).empty
