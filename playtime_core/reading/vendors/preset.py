"""What we know of an export: its layout, and what its events mean."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from playtime_core.reading.source import Field, Source


@dataclass(frozen=True)
class Amounts:
    """What a vendor's docs say of its own field of revenue.

    kinds: "purchase", "refund" or "advert", by a pattern of events. If any are given, an amount on
        another event is no money. If none are, the usual names of events decide.
    in_cents: the field counts hundredths.
    """

    kinds: Mapping[str, str] = field(default_factory=dict)
    in_cents: bool = False


@dataclass(frozen=True)
class Preset:
    """An export. In a list of columns, "a|b" means b in a file that has no a.

    marks: the columns by which it is recognised.
    roles: each role's columns. Besides those that are options, the roles are:
        account, which is the same for the several ids of one player;
        alias, the anonymous id that the row's player had before they signed in;
        device, which stands for a player whose id is a placeholder;
        entity and entity_type, which stand for one whose id is missing;
        insert_id, which is the same on the rows that repeat an event;
        depth, which is above 0 on the parts of a main_event;
        parameter, the key in a table that has a row for each of an event's parameters;
        scope, columns that must each have one value;
        price and quantity, whose product is the amount where there is no total.
    proof: where anyone might choose the names in `marks`, columns that only the vendor would.
    unless: columns that show that the file is not the vendor's.
    refine: for a role, a function that narrows the vendor's own field to what it means.
    unverified: sentences for `playtime check`, on what the vendor's docs leave open.
    """

    marks: str
    roles: Mapping[str, str] = field(default_factory=dict)
    proof: str = ""
    unless: str = ""
    refine: Mapping[str, Callable[[Source, Field], Field]] = field(default_factory=dict)
    amounts: Amounts = field(default_factory=Amounts)
    unverified: Sequence[str] = ()
    times_in_utc: bool = False
    has_playerless_rows: bool = False
    hides_playtime: bool = False


@dataclass(frozen=True)
class Vendor:
    """A vendor's layouts by title, and its names of events, which hold in any table.

    `not_play` are those that an SDK or a server logs with nobody playing.
    """

    presets: Mapping[str, Preset]
    installs: Sequence[str] = ()
    uninstalls: Sequence[str] = ()
    not_play: Sequence[str] = ()
