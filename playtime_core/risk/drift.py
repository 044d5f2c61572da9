"""How a window's players differ from those that a model learnt on."""

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.log import DAY, EventLog
from playtime_core.risk.cohorts import Cohort
from playtime_core.risk.dates import Dates, days_not_whole
from playtime_core.risk.features import Feature, features_by_name
from playtime_core.risk.model import Model

OTHER_GAME = 0.1  # With no more of its events in common than this, a log is another game's.
MOVED = 0.25  # The share of events, or of players, whose moving is a clear drift.
_OPTIONAL = {"progress": "progress", "hours_played": "session_end or duration"}


def check_game(model: Model, log: EventLog, dates: Dates) -> None:
    """Refuse a log that lacks nearly all of the model's events, weighted by how common they are."""
    counts = log.counts_between(dates.start, dates.as_of + DAY).sum(axis=0).A1
    if not counts.any():
        raise InputError(f"Nobody played in the window up to {dates.as_of:%Y-%m-%d}. Check as_of.")
    then, now = pd.Series(model.trained.event_shares), pd.Series(counts, log.event_names)
    names = now.index[now > 0]
    if then[then.index.isin(names)].sum() <= OTHER_GAME * then.sum():
        raise InputError(
            f"The log seems to be of another game: its commonest event is {now.idxmax()!r}, and "
            f"it lacks the model's, such as {then[~then.index.isin(names)].idxmax()!r}. Check the "
            "model, the game and the event column."
        )


def _events_moved(model: Model, cohort: Cohort) -> float:
    """The total variation distance between the mixes of events, with the rare ones as one."""
    then = pd.Series(model.trained.event_shares)
    now = cohort.event_shares().reindex(then.index, fill_value=0)
    return ((then - now).abs().sum() + abs(then.sum() - now.sum())) / 2


def differences(model: Model, log: EventLog, cohort: Cohort, dates: Dates) -> list[str]:
    """Give a sentence for each clear difference."""
    found, trained, used = [], model.trained, model.features_used()
    if not len(cohort):
        return ["Nobody was active in the window."]
    if dates.log_days < trained.log_days / 2:
        found.append(
            f"The log has {dates.log_days:,} days of history, and the model learnt with "
            f"{trained.log_days:,}. Long-standing players will look new. Export more days."
        )
    if dates.as_of.date() < trained.until:
        found.append(
            f"The model has learnt from the days up to {trained.until}: this list is no forecast."
        )
    for column, option in _OPTIONAL.items():
        if (name := Feature(column).name) in used and column not in cohort.features:
            found.append(f"The log has no {name}, which counts as zero. Set {option}.")
    empty = pd.DatetimeIndex(days_not_whole(log))
    if len(empty := empty[empty >= dates.start]):  # They would pass for drift.
        return [
            *found,
            f"The log has a hole in the window: it is not whole on {len(empty)} of its days, from "
            f"{empty[0]:%Y-%m-%d}. They are not counted as days away, but they lack events.",
        ]
    # The allowance is for chance in a small log: Kolmogorov's limit at 1 %.
    limit = MOVED + 1.63 / np.sqrt(len(cohort))
    if (moved := _events_moved(model, cohort)) > limit:
        found.append(
            f"The mix of events has drifted: {moved:.0%} of them are new, or have taken the place "
            "of others. If events were renamed or the game has changed, build the report again."
        )
    features = features_by_name(model.events)
    for name, deciles in trained.deciles.items():
        values = cohort.features.get(features[name].kind)
        if values is not None and (how := _crossing(values.to_numpy(), deciles, limit)):
            found.append(
                f"Players have drifted in {name}: {how}. If this is the same game, build the "
                "report again."
            )
    return found


def _crossing(values: np.ndarray, deciles: list[float], limit: float) -> str:
    """Word the old decile that the most players have crossed, if more than `limit` have."""
    side, decile, now, then = max(
        (
            (side, decile, beyond.mean(), then)
            for share, decile in zip(np.arange(1, 10) / 10, deciles, strict=True)
            for side, beyond, then in [
                ("below", values < decile, share),
                ("above", values > decile, 1 - share),
            ]
        ),
        key=lambda crossing: crossing[2] - crossing[3],
    )
    words = f"{now:.0%} are {side} {decile:g}, where at most {then:.0%} were"
    return words if now - then > limit else ""
