"""Playtimes as counts in distinct bins, the form in which every likelihood reads them."""

from numbers import Real
from typing import NamedTuple

import numpy as np

from playtime_core.errors import InputError
from playtime_core.weibull.rows import Rows


class Bins(NamedTuple):
    """Ascending bins (lower, upper] in hours; game g has those from starts[g] to starts[g + 1].

    An exact value is a bin with lower == upper.
    """

    starts: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    finished: np.ndarray  # players who stopped within the bin
    playing: np.ndarray  # players who were still playing when last seen
    seen: np.ndarray  # the hours at which those were last seen


def bin_number(hours: np.ndarray, width_hours: float) -> np.ndarray:
    """Which bin (0, w], (w, 2w], ... holds each value, from 1, forgiving floating-point error."""
    return np.ceil(hours * ((1 - 1e-12) / width_hours))


def to_bins(rows: Rows, *, resolution_hours: float | None, n_games: int = 1) -> Bins:
    """Merge usable, ordered rows. A resolution takes the place of any per-value bounds.

    A player still playing in a bin counts as last seen at its middle (the actuarial rule). The
    lower edge would credit them with none of the time that they survived in the bin.
    """
    if resolution_hours is not None:
        rows = _on_grid(rows, resolution_hours)
    elif rows.bounds:
        rows = _by_own_bounds(rows)
    lower, upper = rows.bounds or (rows.hours, rows.hours)
    first = is_first(rows.game, lower, upper)
    at, bin_of_row = np.flatnonzero(first), np.cumsum(first) - 1
    finished = np.bincount(bin_of_row, rows.players * ~rows.censored).astype(float)
    playing = np.bincount(bin_of_row, rows.players * rows.censored).astype(float)
    starts = np.searchsorted(rows.game[at], np.arange(n_games + 1))
    lower, upper = lower[at], upper[at]
    return Bins(starts, lower, upper, finished, playing, lower + (upper - lower) / 2)


def is_first(*keys: np.ndarray) -> np.ndarray:
    """Mark the rows at which any of `keys` changes."""
    first = np.zeros(keys[0].size, bool)
    first[:1] = True
    for key in keys:
        first[1:] |= key[1:] != key[:-1]
    return first


def pool(bins: Bins, edges: np.ndarray) -> Bins:
    """Count one game's players between 0 and ascending `edges`, keeping the empty bins.

    Whoever passes the last edge is censored there, in a last bin of no width.
    """
    lower, upper = np.append(0.0, edges), np.append(edges, edges[-1])
    target = np.searchsorted(edges, bins.seen)
    finished, playing, hours_seen = (
        np.bincount(target, weights, lower.size)
        for weights in (bins.finished, bins.playing, bins.playing * bins.seen)
    )
    seen = np.divide(hours_seen, playing, out=(lower + upper) / 2, where=playing > 0)
    playing[-1] += finished[-1]
    finished[-1] = 0
    return Bins(np.array([0, lower.size]), lower, upper, finished, playing, seen.clip(lower, upper))


def check_positive(name: str, value: object) -> None:
    """Refuse an option that is not a positive, finite number."""
    if not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise InputError(f"{name} is {value!r}. Give a positive number.")


def _on_grid(rows: Rows, resolution_hours: float) -> Rows:
    check_positive("resolution_hours", resolution_hours)
    number = bin_number(rows.hours, float(resolution_hours))
    return rows._replace(bounds=((number - 1) * resolution_hours, number * resolution_hours))


def _by_own_bounds(rows: Rows) -> Rows:
    """Read an infinite upper bound as censoring, and order the bins by their middles."""
    lower, upper = rows.bounds
    open_ended = upper == np.inf
    upper = np.where(open_ended, lower, upper)
    rows = rows._replace(censored=rows.censored | open_ended, bounds=(lower, upper))
    middle = lower + (upper - lower) / 2
    follows = is_first(rows.game, lower, upper)[1:] & ~is_first(rows.game)[1:]
    if (np.diff(middle)[follows] > 0).all():
        return rows
    return rows.take(np.lexsort((upper, middle, rows.game)))
