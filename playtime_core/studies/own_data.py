"""Reading a user's files as the parameters say."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, TypeVar

from playtime_core.cache import cache_folder
from playtime_core.errors import InputWarning
from playtime_core.log import EventLog
from playtime_core.reading import PlaytimeData
from playtime_core.reading.account import Note, Reason, announced
from playtime_core.reading.players.player_table import PlayerTable

Data = TypeVar("Data", EventLog, PlaytimeData, PlayerTable)
# Any cell of a row that is set aside may be a player's id, and so may a file's name.
_ON_FILES = (
    Note.FILE,
    Note.COPY,
    Note.NAMESAKE,
    Note.BORROWED,
    Note.UNEVEN,
    Note.APART,
    Note.IN_CELL,
)
_EVENT_NAMES = (Reason.EXCLUDED, Reason.NOT_PLAY)
_PRIVATE = [why.value for why in (*Reason, *_ON_FILES) if why not in _EVENT_NAMES]
_for_terminal = ContextVar("for_terminal", default=False)


@contextmanager
def with_all_examples() -> Iterator[None]:
    """Within this, accounts keep the examples that a page must not show."""
    token = _for_terminal.set(True)
    try:
        yield
    finally:
        _for_terminal.reset(token)


def read_with(
    read: Callable[..., Data], path: str, options: dict[str, Any], *, player_tables: bool
) -> Data:
    """Read through the cache. The account and its warnings have no example that may be an id."""
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        data = read(path, cache=cache_folder(), **options)
    examples = data.account["examples"]
    if not _for_terminal.get():
        private = data.account["outcome"].isin(_PRIVATE) | (not player_tables)
        examples = examples.mask(private & (examples != ""), "see playtime check")
    return replace(data, account=announced(data.account.assign(examples=examples), []))
