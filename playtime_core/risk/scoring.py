"""Score a newer log with a kept model. Nothing is trained."""

import os
import warnings
from dataclasses import replace
from datetime import date
from typing import Any

import pandas as pd

from playtime_core.errors import InputError, InputWarning
from playtime_core.hidden_ids import refuse_masks
from playtime_core.log import read_events
from playtime_core.private_paths import located
from playtime_core.reading.formats.files import Paths
from playtime_core.risk import holding_out
from playtime_core.risk.dates import choose_dates
from playtime_core.risk.drift import check_game
from playtime_core.risk.listing import RiskList, rank_players
from playtime_core.risk.model import READING, open_model

TOLERANCE = 0.1  # The share of the window that the log may miss.
_EXCLUDED = "exclude_players"


def score_players(
    log: Paths | pd.DataFrame,
    *,
    model: str | os.PathLike[str],
    game: str | None = None,
    as_of: str | date | None = None,
    hold_out: float | None = None,
    seed: int = 0,
    **options: Any,
) -> RiskList:
    """Rank the players of an event log by their risk of absence. The list is the result's `table`.

    model: a report's folder, or its model.json. `game` is needed where it holds several.
    as_of: the last day to use; by default the log's last whole day.
    hold_out: the share of the list to keep from an offer, so that its effect can be measured. The
        list gains a `group`, drawn within bands of risk from the `seed` and the list's day.
    options: any of `read_events` but `period`, in place of those that the report was built with.

    A log that is too short, or of another game, raises InputError. Drift gives an InputWarning.
    """
    if hold_out is not None:
        holding_out.check_share(hold_out)
    kept = open_model(model, game)
    if unknown := options.keys() - {*READING, "end", "memory_limit", "cache"}:
        raise InputError(f"{min(unknown)} cannot be set here. Only reading options can.")
    excluded = kept.reading.get(_EXCLUDED)
    if isinstance(excluded, list) and _EXCLUDED not in options:  # Their file's path names no user.
        options[_EXCLUDED] = [located(_EXCLUDED, item) for item in excluded]
    refuse_masks({**kept.reading, **options})
    read = read_events(log, **{**kept.reading, **options}, period="1d")  # It suits any start.
    dates = choose_dates(read, window=kept.window, horizon=kept.horizon, as_of=as_of)
    if not dates.is_covered(TOLERANCE):
        raise InputError(
            f"The log is too short: it covers {max(dates.log_days, 0)} of the {dates.window_days} "
            f"days of the model's window, up to {dates.as_of:%Y-%m-%d}. Export more days."
        )
    check_game(kept, read.until(dates.as_of), dates)
    found = rank_players(read, kept, dates)
    if hold_out is not None:
        table = holding_out.hold_out(found.table, hold_out, seed=[seed, dates.as_of.toordinal()])
        found = replace(found, table=table)
    for caution in [*kept.cautions, *found.cautions]:
        warnings.warn(caution, InputWarning, stacklevel=2)
    return found
