from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from playtime_core.data.simulated_events import GAMES, simulate_events
from playtime_core.engagement import prepare_study
from playtime_core.log import read_events

FOOTBALL = GAMES["small"][0]


def log_of(rows, **options):
    """Read rows of (player, time, event) or (player, time, event, progress)."""
    table = pd.DataFrame(rows)
    table.columns = ["player", "time", "event", "progress"][: table.shape[1]]
    return read_events(table.assign(time=pd.to_datetime(table["time"], format="mixed")), **options)


@pytest.fixture(scope="session")
def records():
    return simulate_events(FOOTBALL, seed=1)


@pytest.fixture(scope="session")
def study(records):
    return prepare_study(read_events(records))


def shuffled(cohort, seed=0):
    """Deal the labels, and what they give away, out at random."""
    order = np.random.default_rng(seed).permutation(len(cohort))
    dealt = {name: cohort.players[name].to_numpy()[order] for name in ("label", "own_group")}
    return replace(cohort, players=cohort.players.assign(**dealt))
