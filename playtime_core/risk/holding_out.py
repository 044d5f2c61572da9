"""The bands of a list, the players who are held out of an offer, and what such a test can find."""

from numbers import Real

import numpy as np
import pandas as pd
from scipy.special import ndtri

from playtime_core.errors import InputError
from playtime_core.reading.players.risk_list import (
    BAND,
    BANDS,
    CONTROL,
    GROUP,
    OFFER,
    PLANNED_SHARE,
)
from playtime_core.stats import ALPHA

POWER = 0.8
OUTCOMES = 3  # Who came back, days played and revenue share the allowance for a false finding.


def risk_bands(players: int) -> np.ndarray:
    """The band of each place on a list of so many players: its top, middle and bottom third."""
    return np.array(BANDS, object)[len(BANDS) * np.arange(players) // max(players, 1)]


def check_share(share: object) -> None:
    if not isinstance(share, Real) or not 0 < float(share) < 1:
        raise InputError(f"The hold-out is {share!r}. Give a share between 0 and 1, such as 0.2.")


def hold_out(listed: pd.DataFrame, share: float, *, seed: int | list[int] = 0) -> pd.DataFrame:
    """Add each player's `group`, and that group's `planned_share`, to a list with a `risk_band`.

    In every band, `share` of the players are drawn for "control". The rest are for "offer".
    """
    check_share(share)
    rng, is_held = np.random.default_rng(seed), np.zeros(len(listed), bool)
    for rows in listed.groupby(BAND).indices.values():
        is_held[rng.choice(rows, round(share * len(rows)), replace=False)] = True
    if is_held.all() or not is_held.any():
        raise InputError(
            f"A hold-out of {share:g} leaves a group of these {len(listed):,} players empty. Give "
            "a share nearer to 0.5."
        )
    groups, shares = np.where(is_held, CONTROL, OFFER), np.where(is_held, share, 1 - share)
    return listed.assign(**{GROUP: groups, PLANNED_SHARE: shares})


def detectable_effect(listed: pd.DataFrame) -> float:
    """The least change in the share who come back that a test of this list finds 4 times in 5.

    It is (z + z') √(v / n1 + v / n2), where v is the variance of coming back within a band, as the
    list's `probability` forecasts it.
    """
    risk = listed.groupby(BAND)["probability"].transform("mean")
    variance = (risk * (1 - risk)).mean()
    error = np.sqrt((variance / listed[GROUP].value_counts()).sum())
    return float((ndtri(1 - ALPHA / OUTCOMES / 2) + ndtri(POWER)) * error)
