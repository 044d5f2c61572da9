"""A change is called when a week breaks from those before, and seldom otherwise."""

import numpy as np
import pandas as pd
import pytest

from playtime_core.retention import last_changes, weekly_figures
from tests.leaving.games import START, as_log, steady_weeks


def running_game(rng, *, drop=0.0, weeks=10, daily=300):
    """Each week has its own arrivals and loyalty. In the last, day-1 retention falls by `drop`."""
    luck = np.repeat(rng.lognormal(0, 0.04, (weeks, 2)), 7, axis=0)
    came = np.repeat(np.arange(7 * weeks), rng.poisson(daily * luck[:, 0]))
    age = np.arange(7)
    chance = np.where(age, 0.4 * luck[came, 1:] / age.clip(1), 1)
    chance[came >= 7 * (weeks - 1) - 1, 1] *= 1 - drop
    player, age = np.nonzero(rng.random(chance.shape) < chance)
    days = came[player] + age + rng.random(len(age))
    paid = (rng.random(len(age)) < 0.02) * rng.lognormal(1, 1, len(age))
    seen = days < 7 * weeks
    return as_log(player[seen], days[seen], revenue=paid[seen])


def test_the_weeks_are_those_of_pandas():
    log = running_game(np.random.default_rng(0), weeks=3, daily=30)
    days = log.days.assign(week=log.days["day"].dt.to_period("W").dt.start_time)
    age = (days["day"] - days.groupby("player", observed=True)["day"].transform("min")).dt.days
    due = (days["day"][age == 0] + pd.Timedelta(days=1)).dt.to_period("W").dt.start_time
    naive = {
        "active_players": days.groupby("week")["player"].nunique(),
        "new_players": days[age == 0].groupby("week").size(),
        "day_1": (days[age == 1].groupby("week").size() / due.value_counts()).dropna(),
        "revenue": days.groupby("week")["revenue"].sum(),
    }
    found = weekly_figures(log).pivot_table("value", "week", "figure")
    assert found.index[0] == START
    np.testing.assert_allclose(found[list(naive)], pd.DataFrame(naive))


@pytest.mark.parametrize("kind", ["sampling", "noisy", "growing", "wandering"])
def test_steady_weeks_are_seldom_called_a_change(kind):
    rng = np.random.default_rng(0)
    assert sum(last_changes(steady_weeks(rng, kind))["changed"].any() for _ in range(60)) <= 4


@pytest.mark.slow
@pytest.mark.parametrize(("drop", "games", "least", "most"), [(0, 40, 0, 3), (0.3, 10, 9, 10)])
def test_logs_in_which_nothing_changes_and_a_drop_in_day_1(drop, games, least, most):
    rng = np.random.default_rng(0)
    found = [last_changes(weekly_figures(running_game(rng, drop=drop))) for _ in range(games)]
    called = [one["changed"]["day_1"] if drop else one["changed"].any() for one in found]
    assert least <= sum(called) <= most


def test_four_weeks_tell_no_change():
    found = last_changes(weekly_figures(running_game(np.random.default_rng(0), weeks=4, drop=0.9)))
    assert found["expected"].isna().all() and not found["changed"].any()
