import pandas as pd
import pytest

from playtime_core.data.reading import read_events
from playtime_core.data.simulated_events import GAMES, simulate_events
from playtime_core.engagement import fit_absence_models, prepare_study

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


@pytest.fixture(scope="session")
def models(study):
    return fit_absence_models(study.training)
