"""Which column plays which part: named by the user, by a known export, or by its usual name."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from playtime_core.errors import InputError
from playtime_core.reading.account import Entry, Note
from playtime_core.reading.source import Field, Source, plain_name
from playtime_core.reading.sql import literal
from playtime_core.reading.values import CURRENCY_CODES, unit_of, without_unit
from playtime_core.reading.vendors.presets import PRESETS, Preset

Names = Mapping[str, Sequence[str]]


class NoColumnError(InputError):
    """The input lacks a column that its kind must have, so it may be of another kind."""


_IDS = (
    "player_id player user_id user pid uid steam_id account_id customer_id distinct_id "
    "user_pseudo_id device_id"
)
_PLAYER = f"{_IDS} player_name user_name"
_GAME = "game game_id app_id game_name game_title title app item_id item name"
_DURATIONS = [
    name
    for unit in ("hours", "hrs", "minutes", "mins", "seconds", "secs")
    for name in (unit, f"{unit}_played", f"total_{unit}")
] + [
    f"{stem}_{unit}"
    for stem in ("playtime", "total_playtime", "time_played", "duration", "time")
    for unit in ("hours", "hrs", "h", "minutes", "mins", "min", "seconds", "secs", "s", "ms", "")
]
# In order of preference.
USUAL_NAMES = {
    "events": {
        "player": _PLAYER,
        "time": "timestamp event_timestamp event_time datetime time ts session_start start_time "
        "started_at occurred_at created_at timestamp_utc time_utc timestamp_ms event_date date day "
        "event_client_ts client_ts",
        "event": "event event_name event_type action activity name",
        "count": "count event_count n_events",
        "progress": "progress game_week player_level level",
        "installed": "installed installed_at install_time install_timestamp install_ts "
        "install_date user_first_touch_timestamp player_start_date user_creation_time "
        "first_open_time signup_date signup_time signed_up_at registration_date registered_at",
        "revenue": "revenue_usd event_value_in_usd revenue event_properties.$revenue",
    },
    "playtime": {
        "player": _PLAYER,
        "game": _GAME,
        "name": "game_name game_title title",
        "playtime": " ".join(["playtime_forever", *_DURATIONS]),
        "count": "players n_players player_count count",
        "censored": "censored still_playing playtime_2weeks",
    },
    "players": {
        "player": _PLAYER + " id",
        "group": "group arm variant test_group ab_group treatment version",
    },
    "catalogue": {
        "game": _GAME.replace(" game_name", " id game_name"),
        "name": "name game_name game_title app_name title",
        "kind": "kind type",
        "genres": "genres genre",
        "tags": "tags",
        "price": "price",
        "release_year": "release_year year release_date released",
    },
}
# The last names count only where a row is a session.
_IN_UNITS = ["", "_seconds", "_secs", "_s", "_minutes", "_mins", "_min", "_hours", "_ms"]
LENGTH_NAMES = {
    "session_end": (["session_end", "session_end_time"], ["end_time", "ended_at", "end"]),
    "duration": (
        [f"session{stem}{unit}" for stem in ("_duration", "_length") for unit in _IN_UNITS],
        [f"duration{unit}" for unit in _IN_UNITS] + ["hours", "minutes", "seconds"],
    ),
}
NUMBER_ROLES = ["playtime", "count", "counters", "progress", "duration", "revenue"]
TIME_ROLES = ["time", "installed", "session_end"]
# Another column with a usual name, which the rows may show to be as good.
RIVALS = {"other_player": ("player", _IDS), "other_time": ("time", USUAL_NAMES["events"]["time"])}
# A column in one of these roles can have another too.
_SHARING = ["attributes", "only", "scope", "currency", "device", "account", "entity", *RIVALS]
ASIDES = [*LENGTH_NAMES, *_SHARING, "installed", "revenue"]  # They do not make a row.
# A known layout's role that lapses when the user names the other.
_SERVING = {"account": "player", "device": "player", "entity": "player", "older_event": "event"}
_SERVING |= {"currency": "revenue", "duration": "session_end"}
NAMED, KNOWN, USUAL = "you named it", "the layout says so", "a usual name"
REQUIRED = {
    "events": ["player", "time"],
    "playtime": ["game", "playtime"],
    "catalogue": ["game"],
    "players": ["group"],
}


@dataclass(frozen=True)
class Layout:
    """The columns of each role in the file `source`, `why` each was taken, and those `unused`.

    With `beside_date`, the time has a column of dates beside it.
    """

    roles: Mapping[str, Sequence[Field]]
    preset: Preset
    source: str = ""
    title: str = ""
    why: Mapping[str, str] = field(default_factory=dict)
    unused: Sequence[str] = ()
    beside_date: bool = False

    def all(self, role: str) -> Sequence[Field]:
        return self.roles.get(role, ())

    def one(self, role: str) -> Field | None:
        return next(iter(self.all(role)), None)

    def is_named(self, role: str) -> bool:
        return self.why.get(role) == NAMED and bool(self.all(role))

    @property
    def seeks_installs(self) -> bool:
        return self.why.get("installed") != NAMED or bool(self.all("installed"))


def fields_of(layouts: Iterable[Layout], role: str) -> list[Field]:
    """The columns that have the role in any of the files, each once."""
    fields = [one for layout in layouts for one in layout.all(role)]
    names = [plain_name(one.name) for one in fields]
    return [fields[names.index(name)] for name in dict.fromkeys(names)]


def header_names(kind: str, named: Names) -> frozenset[str]:
    """Give the plain names by which a header row is told from a title above it."""
    marks = " ".join(preset.marks for preset in PRESETS[kind].values()).replace("|", " ")
    usual = " ".join([marks, *USUAL_NAMES[kind].values()]).split()
    return frozenset(map(plain_name, usual + [name for names in named.values() for name in names]))


def find_layout(source: Source, kind: str, named: Names) -> Layout:
    title = next((title for title, one in PRESETS[kind].items() if _fits(source, one)), "")
    preset = PRESETS[kind].get(title, Preset(""))
    if not _has(source, preset.proof):
        title = ""
    roles = {
        role: [_named_field(source, role, name) for name in names] for role, names in named.items()
    }
    why = dict.fromkeys(roles, NAMED)
    for role, names in preset.roles.items():
        if role not in roles and _SERVING.get(role) not in named:
            why[role] = KNOWN if title else USUAL
            found = (_preset_field(source, name) for name in names.split())
            roles[role] = [one for one in found if one]
    if roles.get("depth") == roles.get("progress"):
        roles.pop("depth", None)
    if roles.get("account") != roles.get("player"):
        roles.pop("device", None)
    if not title:  # The names could be anyone's.
        roles = {role: one for role, one in roles.items() if role != "attributes" or role in named}
    if "scope" in roles:
        chosen = {one.name for one in roles.get("only", [])}
        roles["scope"] = [one for one in roles["scope"] if one.name not in chosen]
    for role, names in USUAL_NAMES[kind].items():
        if role not in roles:
            why[role], taken = USUAL, _taken(roles)
            found = (source.find(name) for name in names.split())
            roles[role] = next(([one] for one in found if one and one.name not in taken), [])
    for role in REQUIRED[kind]:
        if not roles[role]:
            remedy = "Name one 'game'" if kind == "catalogue" else f"Set {role} to the right one"
            if any(one.name[:1].isdigit() for one in source.fields):
                remedy += ", or column_names if the file has no header"
            raise NoColumnError(
                f"{source.name} has no obvious {role} column. {_listing(source)} {remedy}."
            )
    if kind == "events" and not any(map(roles.get, LENGTH_NAMES)):
        length = _usual_length(source, roles)
        roles, why = roles | length, why | dict.fromkeys(length, USUAL)
    used = {one.name for fields in roles.values() for one in fields}
    is_time = "time" in roles and plain_name(roles["time"][0].name) == "time"
    if date := source.find("date") if is_time else None:
        roles["time"] = [_with_date(roles["time"][0], date)]
        used.add(date.name)
    for rival, (role, names) in RIVALS.items() if kind == "events" else ():
        if why[role] == USUAL and role not in preset.roles:
            found = (source.find(name) for name in names.split())
            roles[rival] = [one for one in found if one and one.name not in used]
    for role in roles.keys() & NUMBER_ROLES:
        roles[role] = [replace(one, sql=one.number_sql or one.sql) for one in roles[role]]
    if roles.get("revenue"):
        roles |= _with_currency(source, roles["revenue"][0], roles.get("currency"))
        why.setdefault("currency", USUAL)
    unused = [one.name for one in source.fields if one.name not in used]
    unused = [name for name in unused if not any(one.startswith(f"{name}.") for one in used)]
    return Layout(roles, preset, source.name, title, why, unused, beside_date=bool(date))


def compare_layouts(layouts: Sequence[Layout], *, essential: str) -> list[Entry]:
    """Note the roles that only some files fill. For the `essential` one, that is an error."""
    uneven = []
    for role in dict.fromkeys(role for layout in layouts for role in layout.roles):
        having = next((layout for layout in layouts if layout.all(role)), None)
        lacking = next((layout for layout in layouts if not layout.all(role)), None)
        if having and lacking and role == essential:
            raise InputError(
                f"{having.source} has the {role} column {having.all(role)[0].name!r}, and "
                f"{lacking.source} has none (unused: {', '.join(lacking.unused[:20]) or 'nothing'}"
                f"). Give it one name in all the files, or set {role} to '' to use none."
            )
        if having and lacking and role in ("count", "progress", "censored"):
            uneven.append(f"{having.all(role)[0].name} is not in {lacking.source}")
    return [(Note.UNEVEN, 0, uneven)]


def other_playtimes(layout: Layout) -> list[str]:
    """Columns that could add to a playtime found by its name, as minutes do to hours."""
    if layout.why["playtime"] != USUAL:
        return []
    names = {plain_name(name) for name in _DURATIONS if not name.endswith("_")}  # With a unit.
    taken = layout.all("playtime")[0].name
    return [f"{name} beside {taken}" for name in layout.unused if plain_name(name) in names]


def _taken(roles: Mapping[str, Sequence[Field]]) -> set[str]:
    return {one.name for role, fields in roles.items() if role not in _SHARING for one in fields}


def _with_currency(
    source: Source, revenue: Field, currency: Sequence[Field] | None
) -> dict[str, list[Field]]:
    """The currency is in the revenue's name, in a column of its own, or beside each number."""
    code = re.search(f"(?i)(?<![a-z])({CURRENCY_CODES})(?![a-z])", revenue.name)
    beside = revenue.name.rpartition(".")[0] + ".currency"
    found = (
        [Field(revenue.name, literal(code[1]))]
        if code
        else currency
        or [one for one in map(source.find, [beside, "currency", "currency_code"]) if one]
    )
    if revenue.type == "VARCHAR":
        found = found or [Field(revenue.name, unit_of(revenue.sql))]
        revenue = replace(revenue, sql=without_unit(revenue.sql))
    return {"revenue": [revenue], "currency": list(found[:1])}


def _usual_length(source: Source, roles: Mapping[str, Sequence[Field]]) -> dict[str, list[Field]]:
    taken = _taken(roles)
    for role, (names, of_sessions) in LENGTH_NAMES.items():
        for name in [] if role in roles else names if roles["event"] else names + of_sessions:
            with suppress(InputError):  # Several columns have the name.
                if (one := source.find(name)) and one.name not in taken:
                    return {role: [one]}
    return {}


def _with_date(time: Field, date: Field) -> Field:
    """Join a time of day to the date in the column beside it."""
    if time.type not in ("VARCHAR", "TIME"):
        return time
    clock = f"{time.sql}::VARCHAR"
    day = f"replace({date.sql}::VARCHAR, ' 00:00:00', '')"
    is_clock = rf"regexp_matches({clock}, '^\s*\d\d?:\d\d')"
    return Field(time.name, f"if({is_clock}, {day} || ' ' || {clock}, {clock})")


def _fits(source: Source, preset: Preset) -> bool:
    return _has(source, preset.marks) and not (preset.unless and _has(source, preset.unless))


def _has(source: Source, marks: str) -> bool:
    present = {plain_name(one.name) for one in source.fields}
    return all(present & set(map(plain_name, mark.split("|"))) for mark in marks.split())


def _preset_field(source: Source, choices: str) -> Field | None:
    names = choices.split("|")
    if len(names) == 1:
        return source.find_optional(choices)
    return next(filter(None, map(source.find, names)), None)


def _named_field(source: Source, role: str, name: str) -> Field:
    if found := source.find_named(name):
        return found
    nearest = difflib.get_close_matches(name, [one.name for one in source.fields], n=1)
    remedy = f"Did you mean {nearest[0]!r}?" if nearest else f"Set {role} to one of them."
    raise InputError(
        f"{source.name} has no column {name!r} for {role}. {_listing(source)} {remedy}"
    )


def _listing(source: Source) -> str:
    names = [repr(one.name[:60]) for one in source.fields]
    if len(names) < 2:
        return (
            f"It has only {names[0] if names else 'unreadable records'}; if that is wrong, "
            "check the file's suffix, or set delimiter or encoding."
        )
    return f"Its columns are {', '.join(names[:40])}{', ...' if len(names) > 40 else ''}."
