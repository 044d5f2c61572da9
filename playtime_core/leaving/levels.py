"""The players' ways through a game's levels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from playtime_core.log import EventLog


def ways(
    log: EventLog, who: np.ndarray, order: Sequence[str | float] | None
) -> tuple[pd.Index, pd.DataFrame]:
    """The levels, and a row for each time that one of these players got further than before."""
    return log.level_path(order).ways(who)
