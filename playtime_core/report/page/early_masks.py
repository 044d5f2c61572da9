"""In a report's kernel, hide the ids that the check at publishing could no longer find.

A figure's text turns into pixels, and in a printed table an id such as 7 looks like any number.
"""

import os
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import pandas as pd
from matplotlib.text import Text

from playtime_core.hidden_ids import IDS_FILE, MASK, hide

_PLAYER = "player"


@cache
def install() -> None:
    """From now on, whenever IDS_FILE is set. It holds for the user's own figures too."""
    set_text = Text.set_text  # Every title, label, tick and legend goes through it.

    @wraps(set_text)
    def set_masked_text(self: Text, s: Any) -> None:
        set_text(self, s if s is None else hide(str(s)))

    Text.set_text = set_masked_text  # type: ignore[method-assign]
    for kind in (pd.DataFrame, pd.Series):
        kind.__repr__ = _of_masked_table(kind.__repr__)
    pd.DataFrame._repr_html_ = _of_masked_table(pd.DataFrame._repr_html_)


def _of_masked_table(show: Callable[[Any], Any]) -> Callable[[Any], Any]:
    @wraps(show)
    def show_masked(table: Any) -> Any:
        return show(without_players(table) if os.environ.get(IDS_FILE) else table)

    return show_masked


def without_players(table: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
    """Mask the column, or the level of the index, that is called `player`."""
    if _PLAYER in table.index.names:
        table = table.rename(index=lambda _: MASK, level=_PLAYER)
    if isinstance(table, pd.Series):
        return pd.Series(MASK, table.index, name=_PLAYER) if table.name == _PLAYER else table
    return table.assign(player=MASK) if _PLAYER in table.columns.to_list() else table
