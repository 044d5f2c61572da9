"""The features of absence in words: the bounds of a rule, and one player's value."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from playtime_core.risk.features import Feature
from playtime_core.words import plain_number

# What the players did, by the feature's kind. The blank takes an amount, such as "at most 2".
_DID = {
    "days_since_last_seen": "were last seen {} day{s} ago",
    "days_since_first_seen": "were first seen {} day{s} ago",
    "active_days": "played on {} day{s}",
    "active_days_in_the_window_before": "played on {} day{s} of the window before",
    "hours_played": "played for {} hour{s}",
    "total_events": "had {} event{s}",
    "event_types": "had {} kind{s} of event",
    "events_per_active_day": "had {} event{s} per day of play",
    "recent_activity": "had a recent activity score of {}",
    "long_term_activity": "had a long term activity score of {}",
    "usual_gap_in_days": "usually came back after {} day{s}",
    "usual_gaps_since_last_seen": "had been away for {} times their usual gap",
    "trend": "had a trend of {}",
    "progress": "had progress of {}",
    "count": "had {event} {} time{s}",
    "share": "had {event} as {} of their events",
}
# A rule has no typical player beside it to give the scale.
_DID_IN_RULE = _DID | {"trend": "had a trend of {} (-1 is fading, 1 is growing)"}
_NEVER = {
    "days_since_last_seen": "played on the last day",
    "usual_gaps_since_last_seen": "had only just played",
    "active_days_in_the_window_before": "did not play in the window before",
    "count": "had no {event}",
    "share": "had no {event}",
}


def as_sentence(bounds: Mapping[Feature, pd.Interval]) -> str:
    """Word the bounds of a rule: "They played on 2 to 3 days, and had no 'win'."."""
    return they([_as_condition(*pair) for pair in bounds.items()] or ["played at all"])


def they(phrases: Sequence[str]) -> str:
    *most, last = phrases
    return f"They {', '.join([*most, f'and {last}']) if most else last}."


def as_fact(feature: Feature, value: float) -> str:
    """Word one player's value, such as "played on 2 days"."""
    if value == 0 and feature.kind in _NEVER:
        return _fill(_NEVER, feature)
    return _fill(_DID, feature, as_amount(feature, value), last_number=value)


def as_amount(feature: Feature, value: float) -> str:
    if feature.kind == "share":
        return f"{plain_number(round(100 * value, 2))}%"
    return plain_number(round(value, 3))


def _as_condition(feature: Feature, bound: pd.Interval) -> str:
    if bound.right == 0 and feature.kind in _NEVER:
        return _fill(_NEVER, feature)
    if feature.is_whole_number:
        low, high = max(np.floor(bound.left) + 1, 0), np.floor(bound.right)
        amount = _whole(low, high)
    else:
        low, high = bound.left, bound.right
        amount = _fractional(low, high, per_cent=feature.kind == "share")
    return _fill(_DID_IN_RULE, feature, amount, last_number=high if np.isfinite(high) else low)


def _fill(
    phrases: Mapping[str, str], feature: Feature, amount: str = "", *, last_number: float = 0
) -> str:
    """The noun after the amount agrees with its `last_number`."""
    plural = "" if last_number == 1 else "s"
    return phrases[feature.kind].format(amount, s=plural, event=f"'{feature.event}'")


def _whole(least: float, most: float) -> str:
    if least == most:
        return f"{least:.0f}"
    if most == np.inf:
        return f"at least {least:.0f}"
    return f"{least:.0f} to {most:.0f}" if least else f"at most {most:.0f}"


def _fractional(low: float, high: float, *, per_cent: bool) -> str:
    return " but ".join(
        f"{side} {plain_number(round(100 * limit, 8))}%"
        if per_cent
        else f"{side} {plain_number(limit)}"
        for side, limit in {"over": low, "at most": high}.items()
        if np.isfinite(limit)
    )
