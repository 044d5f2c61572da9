"""How long sessions last."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from playtime_core.intervals import Interval
from playtime_core.log import SLIGHT_SHARE, UNMEASURED, EventLog, Kind
from playtime_core.weibull import WeibullFit, fit_mixture, fit_weibull

LEAST = 25  # Sessions, for a fit.
MOST_BINS = 200
NO_HOURS = (
    "No session has a length, so time played is not known. That needs several timed events in a "
    "session, or a column of ends or durations: set session_end, or duration and duration_unit."
)
STEPS_SECONDS = (3600, 1800, 900, 600, 360, 300, 180, 120, 60, 36, 30, 15, 10, 6, 5, 1)


class SessionFit(NamedTuple):
    """A Weibull of the sessions over a floor, and two, with the share longer than each length.

    `p_value` is the chance of so great a `ks` if the lengths were Weibull.
    """

    floor_minutes: float
    sessions: int
    shape: Interval
    scale_minutes: Interval
    ks: Interval
    p_value: float
    ks_of_two: float
    curves: pd.DataFrame


class Sessions(NamedTuple):
    """`account` says what became of a log's sessions. One that is unmeasured adds no hours.

    `lengths` counts the `sessions` of so many `seconds`, in random `part`s of the players. The
    `doubt` is for sessions that were cut at a pause.
    """

    account: pd.DataFrame
    lengths: pd.DataFrame
    share_without_length: float
    doubt: str


def describe_sessions(log: EventLog) -> Sessions | None:
    """None if no session has a length."""
    if not (log.has_sessions and log.session_totals.by_day["hours"].any()):
        return None
    kinds, lengths = log.session_totals.of_kind, log.session_totals.by_length
    outcomes = {"recorded": kinds[: Kind.CUT].sum(), "cut at a gap": kinds[Kind.CUT]}
    outcomes["joined to one that they overlap"] = log.session_totals.joined
    outcomes |= {why: kinds[kind] for kind, why in UNMEASURED.items()}
    account = pd.DataFrame({"outcome": list(outcomes), "sessions": list(outcomes.values())})
    untimed = float(1 - lengths.query("seconds > 0")["sessions"].sum() / kinds.sum())
    account = account.query("sessions > 0").reset_index(drop=True)
    return Sessions(account, lengths, untimed, _doubt(untimed) if kinds[Kind.CUT] else "")


def _doubt(untimed: float) -> str:
    if untimed < SLIGHT_SHARE:
        return ""
    return (
        "Time played may be too low. The log has no durations, so we timed each session to its "
        f"last event, and {untimed:.0%} of them count as zero minutes."
    )


def fit_sessions(
    lengths: pd.DataFrame, *, floor_minutes: float, resamples: int, seed: int
) -> SessionFit | None:
    """None if the sessions are too few or too alike. Intervals and the test resample players."""
    edges, parts = _binned(lengths, floor_minutes)
    counts = parts.sum(axis=0)
    if counts.sum() < LEAST or np.count_nonzero(counts) < 4:
        return None
    bins = {"lower_hours": edges[:-1], "upper_hours": edges[1:], "floor_hours": edges[0]}
    fit = fit_weibull(edges[1:], weights=counts, **bins)
    if fit.status != "ok":
        return None
    draws = np.random.default_rng(seed).multinomial(
        len(parts), [1 / len(parts)] * len(parts), resamples
    )
    resampled = draws @ parts
    again = [fit_weibull(edges[1:], weights=sample, **bins) for sample in resampled]
    known = 1 if len(parts) >= 10 else np.nan
    limits = np.nanquantile([_figures(refit) for refit in again], [0.025, 0.975], axis=0) * known
    shape, scale, ks = (Interval(*row) for row in zip(_figures(fit), *limits, strict=True))

    def longer(share: float, shape: float, scale_hours: float) -> np.ndarray:
        return share * np.exp((edges[0] / scale_hours) ** shape - (edges / scale_hours) ** shape)

    def gaps(counts: np.ndarray, fit: WeibullFit) -> np.ndarray:
        return 1 - counts.cumsum() / counts.sum() - longer(1, fit.shape, fit.scale_hours)[1:]

    # A player's sessions are alike, so drawing sessions from the fit would understate chance.
    # How far resampled players' gaps stray from those seen shows what chance alone makes of them.
    seen, pairs = gaps(counts, fit), zip(resampled, again, strict=True)
    strays = np.array([abs(gaps(*pair) - seen).max() for pair in pairs if pair[1].status == "ok"])
    p_value = known * (1 + (strays >= abs(seen).max()).sum()) / (1 + len(strays))

    two = fit_mixture(edges[1:], weights=counts, **bins).components
    curves = {
        "minutes": 60 * edges,
        "observed": 1 - np.append(0, counts.cumsum()) / counts.sum(),
        "one_weibull": longer(1, fit.shape, fit.scale_hours),
        "two_weibulls": sum(
            longer(*row) for row in two[["recorded_share", "shape", "scale_hours"]].to_numpy()
        ),
    }
    ks_of_two = np.abs(curves["observed"] - curves["two_weibulls"]).max()
    return SessionFit(
        60 * edges[0], counts.sum(), shape, scale, ks, p_value, ks_of_two, pd.DataFrame(curves)
    )


def _figures(fit: WeibullFit) -> tuple[float, float, float]:
    return fit.shape, 60 * fit.scale_hours, fit.ks


def _binned(lengths: pd.DataFrame, floor_minutes: float) -> tuple[np.ndarray, np.ndarray]:
    """Edges in hours from the floor up, and the sessions between them by part of the players.

    A length stands for the half step on either side, where nine in ten are multiples of a step.
    """
    timed = lengths.query("seconds > 0")
    on_step = (timed["sessions"] @ (timed["seconds"] % step == 0) for step in STEPS_SECONDS)
    step = STEPS_SECONDS[np.argmax(np.array(list(on_step)) >= 0.9 * timed["sessions"].sum())]
    least = max(np.ceil(60 * floor_minutes / step), 1)
    steps = (timed["seconds"].to_numpy() + step // 2) // step
    kept, steps = timed[steps >= least], steps[steps >= least]
    edges = np.unique(np.geomspace(least, steps.max(initial=least) + 1, MOST_BINS).round()) - 0.5
    part, names = kept["part"].factorize(sort=True)
    counts = np.zeros((len(names), len(edges) - 1), int)
    np.add.at(counts, (part, np.searchsorted(edges, steps) - 1), kept["sessions"])
    return edges * step / 3600, counts
