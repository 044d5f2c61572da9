"""The features of absence in words: the bounds of a rule, and one player's value."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from playtime_core.risk.features import is_whole_number
from playtime_core.words import plain_number

# What the players did, by feature. The blank takes an amount, such as "at most 2".
_DID = {
    "days since last seen": "were last seen {} day{s} ago",
    "days since first seen": "were first seen {} day{s} ago",
    "active days": "played on {} day{s}",
    "active days in the window before": "played on {} day{s} of the window before",
    "hours played": "played for {} hour{s}",
    "total events": "had {} event{s}",
    "event types": "had {} kind{s} of event",
    "events per active day": "had {} event{s} per day of play",
    "recent activity": "had a recent activity score of {}",
    "long term activity": "had a long term activity score of {}",
    "usual gap in days": "usually came back after {} day{s}",
    "usual gaps since last seen": "had been away for {} times their usual gap",
    "trend": "had a trend of {} (-1 is fading, 1 is growing)",
    "progress": "had progress of {}",
    "count": "had {event} {} time{s}",
    "share": "had {event} as {} of their events",
}
_NEVER = {
    "days since last seen": "played on the last day",
    "usual gaps since last seen": "had only just played",
    "active days in the window before": "did not play in the window before",
    "count": "had no {event}",
    "share": "had no {event}",
}


def as_sentence(bounds: Mapping[str, pd.Interval]) -> str:
    """Word the bounds of a rule: "They played on 2 to 3 days, and had no 'win'."."""
    return they([_did(*pair) for pair in bounds.items()] or ["played at all"])


def they(phrases: Sequence[str]) -> str:
    *most, last = phrases
    return f"They {', '.join([*most, f'and {last}']) if most else last}."


def as_fact(feature: str, value: float) -> str:
    """Word one player's value, such as "played on 2 days"."""
    name, event = _parts(feature)
    if value == 0 and name in _NEVER:
        return _NEVER[name].format(event=event)
    phrase = _DID[name].partition(" (")[0]
    return phrase.format(as_amount(feature, value), s="s" * (value != 1), event=event)


def as_amount(feature: str, value: float) -> str:
    is_share = _parts(feature)[0] == "share"
    return f"{plain_number(round(100 * value, 2))}%" if is_share else plain_number(round(value, 3))


def _parts(feature: str) -> tuple[str, str]:
    """Give the key of its phrase, and its event."""
    kind, _, event = feature.partition(" of ")
    return kind if kind in ("count", "share") else feature, event


def _did(feature: str, bound: pd.Interval) -> str:
    name, event = _parts(feature)
    if bound.right == 0 and name in _NEVER:
        return _NEVER[name].format(event=event)
    if is_whole_number(feature):
        amount = _whole(bound)
    else:
        amount = _fractional(bound, per_cent=name == "share")
    plural = "" if amount.split()[-1] == "1" else "s"
    return _DID[name].format(amount, s=plural, event=event)


def _whole(bound: pd.Interval) -> str:
    least, most = max(np.floor(bound.left) + 1, 0), np.floor(bound.right)
    if least == most:
        return f"{least:.0f}"
    if most == np.inf:
        return f"at least {least:.0f}"
    return f"{least:.0f} to {most:.0f}" if least else f"at most {most:.0f}"


def _fractional(bound: pd.Interval, *, per_cent: bool) -> str:
    return " but ".join(
        f"{side} {plain_number(round(100 * limit, 8))}%"
        if per_cent
        else f"{side} {plain_number(limit)}"
        for side, limit in {"over": bound.left, "at most": bound.right}.items()
        if np.isfinite(limit)
    )
