"""The events that end an attempt at a level: those of a win, and those of a loss."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from playtime_core.errors import InputError
from playtime_core.log.amounts import fits
from playtime_core.reading.source import words_of
from playtime_core.words import nearest

_LEVEL = "(level|lvl|stage|mission|puzzle|chapter)"
_WON = "(completed?|win|won|pass(ed)?|clear(ed)?|success|solved|victory)"
_LOST = "(fail(ed|ure)?|lose|loss|lost|defeat(ed)?)"
# Patterns of all of an event's words, in lower case. The last of each is GameAnalytics'.
USUAL_WON = rf"{_LEVEL} ?{_WON}|{_WON} ?{_LEVEL}|win|won|victory|progression complete\b.*"
USUAL_LOST = rf"{_LEVEL} ?{_LOST}|{_LOST} ?{_LEVEL}|lose|loss|lost|defeat|progression fail\b.*"


class AttemptEnds(NamedTuple):
    """The names of a log's events of each kind."""

    won: list[str]
    lost: list[str]


def find_attempt_ends(
    events: Sequence[str], won: Sequence[str] | None, lost: Sequence[str] | None
) -> AttemptEnds:
    """By the user's names or patterns and, for a kind that has None, by the usual names."""
    wins, losses = _named("won", won, events), _named("lost", lost, events)
    if both := sorted(set(wins) & set(losses)):
        raise InputError(f"won and lost both have {both[0]!r}. Give it in one of them.")
    unnamed = sorted(set(events) - {*wins, *losses})
    return AttemptEnds(
        won=_usual(USUAL_WON, unnamed) if won is None else wins,
        lost=_usual(USUAL_LOST, unnamed) if lost is None else losses,
    )


def _named(option: str, patterns: Sequence[str] | None, events: Sequence[str]) -> list[str]:
    found: set[str] = set()
    for pattern in filter(None, patterns or []):
        fitting = [event for event in events if fits(event, pattern)]
        if not fitting:
            raise InputError(
                f"{option} has {pattern!r}, which fits none of the log's events. Did you mean "
                f"{nearest(pattern, events)!r}?"
            )
        found.update(fitting)
    return sorted(found)


def _usual(pattern: str, events: Sequence[str]) -> list[str]:
    return [event for event in events if re.fullmatch(pattern, " ".join(words_of(event)))]
