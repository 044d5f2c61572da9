from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from playtime_core import read_events
from playtime_core.risk.dates import choose_dates
from playtime_core.risk.earlier_cohorts import known_cohorts
from playtime_core.risk.rolling import backtest

MONDAY = pd.Timestamp("2024-01-01")


def simulated_sessions(players=400, days=42, seed=0):
    """Players come, play at a rate of their own, and leave. Those who lose often leave sooner."""
    rng = np.random.default_rng(seed)
    loses, first = rng.random(players), rng.integers(-20, days, players)
    last, day = first + rng.exponential(50 * (1.1 - loses)), np.arange(days)[:, None]
    plays = (day >= first) & (day <= last) & (rng.random((days, players)) < rng.random(players))
    day, who = (np.repeat(one, 2) for one in np.nonzero(plays))
    time = MONDAY + pd.to_timedelta(day * 86_400 + rng.integers(86_400, size=len(day)), "s")
    return pd.DataFrame(
        {
            "player": [f"id-{one:04d}" for one in who],
            "time": time,
            "event": np.where(rng.random(len(who)) < loses[who], "lose", "win"),
            "level": day - first[who],
            "session_length_minutes": rng.integers(1, 200, len(who)),
        }
    )


def by_days(rows, **options):
    return read_events(rows, period="1d", **options)


@pytest.fixture(scope="session")
def sessions():
    return simulated_sessions()


@pytest.fixture(scope="session")
def known(sessions):
    log = by_days(sessions)
    return known_cohorts(log, choose_dates(log, window="week"))


@pytest.fixture(scope="session")
def rolled(known):
    return backtest(known, max_leaves=4)


def shuffled(cohort, seed=0):
    return replace(cohort, absent=np.random.default_rng(seed).permutation(cohort.absent))
