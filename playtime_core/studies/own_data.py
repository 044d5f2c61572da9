"""Reading a user's files as the parameters say."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, TypeVar

from playtime_core.cache import cache_folder
from playtime_core.errors import InputWarning
from playtime_core.hidden_ids import PlayerIds, words_in
from playtime_core.log import EventLog
from playtime_core.reading import PlaytimeData
from playtime_core.reading.account import Note, Reason, announced
from playtime_core.reading.players.player_table import PlayerTable
from playtime_core.report.run.masking import gathered_ids

Data = TypeVar("Data", EventLog, PlaytimeData, PlayerTable)
# A cell of a row that is set aside, or a file's name, may be the id of a player who has no other
# row. The check at publishing would not know it.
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
_PRIVATE = [reason.value for reason in Reason if reason not in _EVENT_NAMES]
_PRIVATE += [note.outcome for note in _ON_FILES]
_for_terminal = ContextVar("for_terminal", default=False)


@contextmanager
def with_all_examples() -> Iterator[None]:
    """Within this, accounts keep the examples that a page must not show."""
    token = _for_terminal.set(True)
    try:
        yield
    finally:
        _for_terminal.reset(token)


def read_with(read: Callable[..., Data], path: str, options: dict[str, Any]) -> Data:
    """Read through the cache, and tell a report that is being built which ids to hide."""
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        data = read(path, cache=cache_folder(), **options)
    if (gathered := gathered_ids()) is not None:
        if isinstance(data, EventLog):
            gathered.append(data.written_ids)
        elif isinstance(data, PlayerTable) and data.table.index.name == "player":
            gathered.append(
                PlayerIds(list(map(str, data.table.index)), words_in(data.table.columns))
            )
    examples = data.account["examples"]
    if not _for_terminal.get():
        private = data.account["outcome"].isin(_PRIVATE)
        examples = examples.mask(private & (examples != ""), "see playtime check")
    return replace(data, account=announced(data.account.assign(examples=examples), []))
