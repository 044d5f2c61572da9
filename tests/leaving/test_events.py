"""Last events and early signs: planted ones are found, and keenness alone gives none."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from statsmodels.stats.contingency_tables import StratifiedTable

from playtime_core import early_signs, last_events, read_events
from playtime_core.leaving.signs import _contrasts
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
    found = [named(keen_and_casual(rng, players=1500)) for _ in range(30)]
    assert all(sum(map(bool, kind)) <= 3 for kind in zip(*found, strict=True))


@pytest.mark.slow
def test_they_are_found_among_6000_event_types():
    log = keen_and_casual(np.random.default_rng(0), players=8000, events=6300, sign=1.5, crash=0.06)
    assert len(log.event_names) > 6000 and named(log) == (["crash"], ["friend"])


def test_the_test_of_a_sign_is_that_of_statsmodels():
    rng = np.random.default_rng(0)
    days = rng.integers(1, 4, 600)
    did, stayed = rng.random(600) < days / 4, rng.random(600) < days / 4
    players = pd.DataFrame({"total": 9, "sessions": 3, "active_days": days, "stayed": stayed})
    ours = _contrasts(sparse.csr_array(did[:, None].astype(int)), players).iloc[0]
    theirs = StratifiedTable([pd.crosstab(did[days == n], stayed[days == n]) for n in (1, 2, 3)])
    z = 1.959964 * ours["difference"] / (ours["high"] - ours["difference"])
    assert z**2 == pytest.approx(theirs.test_null_odds().statistic)


def test_an_uninstall_makes_a_leaver_at_once_and_is_no_last_event():
    rows = [(n, day, "play") for n in range(60) for day in (0, 1)]
    rows += [(n, 1.001, "crash") for n in range(30)] + [(n, 1.5, "app_remove") for n in range(30)]
    rows = pd.DataFrame(rows, columns=["player", "time", "event"])
    found = last_events(read_events(rows.assign(time=START + pd.to_timedelta(rows["time"], "D"))))
    assert found[["event", "leavers", "share"]].to_numpy().tolist() == [["crash", 30, 1]]


@pytest.mark.parametrize(("minutes", "sessions"), [(29, 1), (31, 2)])
def test_a_pause_of_30_minutes_ends_a_session(minutes, sessions):
    log = as_log([1, 1], [0, minutes / 1440], event=["ad", "play"])
    assert log.endings["is_final"].sum() == sessions


def test_a_short_log_gives_empty_tables():
    log = as_log([1, 2, 2], [0, 0, 1], event="play")
    assert last_events(log).empty and early_signs(log).empty
