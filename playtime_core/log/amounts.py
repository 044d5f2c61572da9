"""What is money: each event's amounts are purchases, refunds, an advert's, or none at all."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

import pandas as pd

from playtime_core.errors import InputError
from playtime_core.reading.events.filters import as_glob
from playtime_core.reading.source import words_of
from playtime_core.reading.vendors.preset import Amounts

PURCHASE, REFUND, ADVERT, NONE = KINDS = ("purchase", "refund", "advert", "none")
# The usual names, as patterns of an event's words in lower case. The first that fits decides.
_PAYING = "purchase|iap|payment|order|transaction|checkout|refund|subscription|buy"
_REFUNDS = "refund(s|ed)?|charge ?backs?"
_UNPAID = (
    r"start\w*|begin|initiat\w+|attempt\w*|request\w*|pending|click\w*|view\w*|"
    r"fail\w*|error|cancel\w*|declined|denied|rejected|abandon\w*|restor\w+|expir\w+|shown"
)
_ADVERTS = (
    "ads?|adverts?|advertisement|impressions?|interstitial|rewarded|banner|rv|offerwall|"
    "admob|applovin|ironsource|ilrd"
)
_USUAL = [
    (rf"^(?!.*\b(conver\w+|paid|renew\w*|purchased?|bought|{_REFUNDS})\b).*\btrial\b", NONE),
    (r"\bsubscription start", PURCHASE),
    (rf"^(?=.*\b({_PAYING})s?\b).*\b({_UNPAID})\b", NONE),
    (r"\b(cart|wishlist|virtual currency|(view|select) item|add (payment|shipping) info)\b", NONE),
    (rf"\b({_REFUNDS})\b", REFUND),
    (rf"\b({_PAYING}|purchased|bought|trial|remov\w+|no|free)\b", PURCHASE),  # As in remove_ads.
    (rf"\b(paywall|offer|shop|store) ({_UNPAID}|open\w*|closed?|impression)$", NONE),
    (rf"\b({_ADVERTS})\b", ADVERT),
]
# Stores sell next to nothing for less, in dollars, euros or pounds.
LEAST_PRICE = 0.25
MOST_PRICED_SHARE = 0.01  # Of an advert's amounts.
TIMES_SMALLER = 20  # Than the mean purchase, an advert's mean amount is at least.
# A store sends these, and not the player.
_FROM_THE_STORE = re.compile(
    r"((purchase|iap|order|payment|transaction|store|subscription) )?"
    r"(refund(ed)?|charge ?back)( issued| processed| completed)?"
    r"|subscription renew(al|ed)?|renewal|(free |subscription )?trial conver(t|ted|sion)"
)


def parse_amounts(amounts: Sequence[str]) -> dict[str, str]:
    """The option `amounts`, as a kind for each pattern of events."""
    kinds = {}
    for text in filter(None, amounts):
        pattern, _, kind = (part.strip() for part in text.rpartition("="))
        if not pattern or kind not in KINDS:
            raise InputError(
                f"amounts has {text!r}. Give an event and one of {', '.join(KINDS)}, as in "
                "video_watched=advert."
            )
        kinds[pattern] = kind
    return kinds


def kind_of(event: str, told: Mapping[str, str], vendor: Amounts) -> str:
    """By what the user has `told`, then by the vendor's docs, then by the event's name.

    It is "" if none of them tells.
    """
    for pattern, kind in [*told.items(), *vendor.kinds.items()]:
        if fits(event, pattern):
            return kind
    if vendor.kinds:
        return NONE
    words = " ".join(words_of(event))
    return next((kind for pattern, kind in _USUAL if re.search(pattern, words)), "")


def are_too_small(amounts: pd.DataFrame) -> pd.Series:
    """Mark the events of no known `kind` whose amounts cannot be prices.

    Of an event's `rows`, so many are `small`: below LEAST_PRICE. So many are `uneven`, with parts
    of a cent, which tells an advert in a currency of small units, such as the yen.
    """
    mean, nearly_all = amounts["total"] / amounts["rows"], (1 - MOST_PRICED_SHARE) * amounts["rows"]
    is_unknown, is_small = amounts["kind"] == "", amounts["small"] >= nearly_all
    bought = amounts[(amounts["kind"] == PURCHASE) | (is_unknown & ~is_small)]
    if bought.empty:
        return is_unknown & is_small
    named = bought[bought["kind"] == PURCHASE]
    bought = named if len(named) else bought
    is_far_below = mean.between(0, bought["total"].sum() / bought["rows"].sum() / TIMES_SMALLER)
    is_uneven = amounts["uneven"] > amounts["rows"] / 2
    return is_unknown & is_far_below & (is_small | is_uneven)


def from_the_store(events: Iterable[str], told: Mapping[str, str]) -> list[str]:
    """The refunds and renewals among these events. They are no play."""
    refunds = [pattern for pattern, kind in told.items() if kind == REFUND]
    return [
        event
        for event in events
        if any(fits(event, pattern) for pattern in refunds)
        or _FROM_THE_STORE.fullmatch(" ".join(words_of(event)))
    ]


def fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, as_glob(pattern))
