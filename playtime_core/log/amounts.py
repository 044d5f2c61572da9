"""What is money: each event's amounts are purchases, refunds, an advert's, or none at all."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from playtime_core.errors import InputError
from playtime_core.reading.events.filters import as_glob
from playtime_core.reading.source import words_of
from playtime_core.reading.vendors.preset import Amounts

PURCHASE, REFUND, ADVERT, NONE = KINDS = ("purchase", "refund", "advert", "none")
# The usual names, as patterns of an event's words in lower case. The first that fits decides.
_PAYING = "purchase|iap|payment|order|transaction|checkout|refund|subscription|buy"
_UNPAID = (
    r"start\w*|begin|initiat\w+|attempt\w*|request\w*|pending|click\w*|view\w*|"
    r"fail\w*|error|cancel\w*|declined|denied|rejected|abandon\w*|restor\w+"
)
_USUAL = [
    (r"\bsubscription start", PURCHASE),
    (rf"^(?=.*\b({_PAYING})s?\b).*\b({_UNPAID})\b", NONE),
    (r"\b(cart|wishlist|virtual currency|(view|select) item|add (payment|shipping) info)\b", NONE),
    (r"\b(refund(s|ed)?|charge ?backs?)\b", REFUND),
    (rf"\b({_PAYING}|purchased|bought|remov\w+|no|free)\b", PURCHASE),  # Such as remove_ads.
    (r"\b(ads?|adverts?|advertisement|impressions?|interstitial|rewarded|banner|admob)\b", ADVERT),
]
# A store sends these, and not the player.
_FROM_THE_STORE = re.compile(
    r"((purchase|iap|order|payment|transaction|store|subscription) )?"
    r"(refund(ed)?|charge ?back)( issued| processed| completed)?"
    r"|subscription renew(al|ed)?|renewal"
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
    """By what the user has `told`, then by the vendor's docs, then by the event's name."""
    for pattern, kind in [*told.items(), *vendor.kinds.items()]:
        if fits(event, pattern):
            return kind
    if vendor.kinds:
        return NONE
    words = " ".join(words_of(event))
    return next((kind for pattern, kind in _USUAL if re.search(pattern, words)), PURCHASE)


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
