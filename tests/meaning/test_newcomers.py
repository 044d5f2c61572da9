"""Who is new, against simulated games whose installs are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from playtime_core import InputError, read_events, retention_table
from playtime_core.retention import who_is_new
from tests.cells import run_cells
from tests.meaning.games import DAY, OPENS, any_game, day_of, simulate, without_installs

SEEDS = range(20)


def marked(log):
    return log.players.index[log.players["new"]].astype(int)


def settled(game, how):
    rows = game.rows
    if how == "event":
        return read_events(rows)
    if how == "column":
        installs = OPENS + game.install[rows["player"]] * DAY
        return read_events(without_installs(rows).assign(install_date=installs))
    return read_events(without_installs(rows), new_from=OPENS)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["event", "column", "new_from"])
def test_intervals_hold_the_truth_at_about_their_rate(how):
    held = []
    for seed in SEEDS:
        game = any_game(seed, launch=how == "new_from" or seed % 4 == 0)
        table = retention_table(settled(game, how), cohort=None).query("players > 0")
        held += [row.low <= game.truth[row.day] <= row.high for row in table.itertuples()]
    assert len(held) > 50 and sum(held) >= binom.ppf(0.001, len(held), 0.95)


@pytest.mark.slow
@pytest.mark.parametrize("launch", [False, True])
def test_with_no_evidence_nine_in_ten_of_those_marked_are_new(launch):
    shares = []
    for seed in SEEDS:
        game = any_game(seed, launch=launch)
        log = read_events(without_installs(game.rows))
        shares += [np.mean(game.install[marked(log)] >= 0)] if len(marked(log)) else []
        arrivals = who_is_new(log)
        players = log.players.query("new") if arrivals.are_known else log.players
        assert retention_table(log, players=players, days=[1], cohort=None)["players"][0] > 0
        assert "new_from" in arrivals.sentence
    assert len(shares) >= 8 and min(shares) >= 0.9


def test_a_running_game_whose_installs_triple_is_not_counted_as_new(tmp_path):
    game = simulate(0, days=35, history=300, stays="loyal core", growth="tripled")
    assert set(marked(read_events(game.rows))) == set(np.flatnonzero(game.install >= 0))
    without_installs(game.rows).to_parquet(path := tmp_path / "log.parquet")
    ran = run_cells("retention/02_cohorts", {"events_file": str(path)})
    new, are_known = marked(ran["log"]), ran["arrivals"].are_known
    assert (game.install[new] < 0).sum() <= 0.1 * len(new)
    for said in (ran.answer, ran.headlines["overall_retention"]["sentence"]):
        assert ("new players" in said) == are_known != ("first day seen" in said)


def test_with_no_evidence_retention_table_counts_everyone():
    rows = without_installs(simulate(0, days=13, history=100).rows)
    assert retention_table(rows, days=[0], cohort=None)["players"][0] == rows["player"].nunique()


def test_a_short_log_marks_nobody():
    assert not read_events(without_installs(simulate(0, days=13).rows)).players["new"].any()


def test_a_launch_with_loyal_first_players_is_all_new_by_its_install_event():
    rows = simulate(0, growth="rush").rows
    first = rows.loc[day_of(rows) == 0, "player"].unique()
    loyal = [(who, OPENS + day * DAY, "play") for who in first for day in range(1, 60)]
    log = read_events(pd.concat([rows, pd.DataFrame(loyal, columns=rows.columns)]))
    assert log.players["new"].all()


def log_of(text, **options):
    rows = [line.split(",") for line in text.split()]
    return read_events(pd.DataFrame(rows[1:], columns=rows[0]), **options)


INSTALLS = """player,date,joined
    old,2024-01-01,2023-06-01 late,2024-01-03,2024-01-02 unknown,2024-01-02,
    again,2024-01-01,2024-01-04 again,2024-01-04,2024-01-04"""


def test_day_0_is_the_install():
    log = log_of(INSTALLS, installed="joined")
    assert dict(log.players["new"]) == {
        "again": False,
        "late": True,
        "old": False,
        "unknown": False,
    }
    table = retention_table(log, days=[1], cohort="day")
    assert table[["cohort", "players", "retained"]].to_numpy().tolist() == [[OPENS + DAY, 1, 1]]


def test_new_from_narrows_the_installs_and_none_can_be_asked_for():
    assert not log_of(INSTALLS, installed="joined", new_from="2024-01-03").players["new"].any()
    log = log_of(INSTALLS.replace("joined", "install_date"), installed="", new_from="2024-01-02")
    assert list(log.players.index[log.players["new"]]) == ["late", "unknown"]
    with pytest.raises(InputError, match="'joined' holds no time"):
        log_of("player,date,joined a,2024-01-01,yes", installed="joined")


def test_one_who_was_seen_before_start_is_not_new():
    log = log_of(INSTALLS, start="2024-01-02", new_from="2024-01-01")
    assert dict(log.players["new"]) == {"again": False, "late": True, "unknown": True}


def test_an_event_named_install_that_comes_later_is_no_install():
    rows = simulate(0, history=50).rows
    log = read_events(rows.assign(event=np.where(rows["player"].duplicated(), "install", "play")))
    assert "installed" not in log.players


def test_those_who_installed_while_the_log_was_down_are_left_out():
    game = simulate(0)
    log = settled(game._replace(rows=game.rows[day_of(game.rows) != 20]), "column")
    assert set(game.install[marked(log)]) == set(range(60)) - {20}
