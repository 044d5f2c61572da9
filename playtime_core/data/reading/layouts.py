"""Which column plays which part: named by the user, by a known export, or by its usual name."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from playtime_core.data.reading.source import Field, Source, plain_name
from playtime_core.errors import InputError

Names = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Preset:
    """An export, recognised by having every column of `marks`.

    `roles` gives each role's columns; "a|b" means b in a file that has no a.
    """

    marks: str
    roles: Mapping[str, str] = field(default_factory=dict)
    times_in_utc: bool = False
    has_playerless_rows: bool = False


PRESETS = {
    "events": {
        "Xie et al. (2014), Table 1": Preset(
            "s timestamp st1",
            {
                "player": "s",
                "time": "timestamp",
                "event": "st1 st2 st3 n",
                "progress": "i|l",
                "record_type": "type",
            },
        ),
        "Firebase and Google Analytics 4": Preset(
            "user_pseudo_id event_timestamp event_name",
            {
                "player": "user_pseudo_id",
                "time": "event_timestamp",
                "event": "event_name",
                "parameter": "event_params.key|param_key|key",
            },
            times_in_utc=True,
        ),
        "GameAnalytics": Preset(
            "data.user_id data.category",
            {
                "player": "data.user_id",
                "time": "data.client_ts arrival_ts",
                "event": "data.category data.event_id",
            },
        ),
        "Amplitude": Preset(
            "amplitude_id|user_id event_time event_type",
            {"player": "amplitude_id|user_id", "time": "event_time", "event": "event_type"},
            times_in_utc=True,
        ),
        "Mixpanel": Preset(
            "event properties.distinct_id properties.time",
            {"player": "properties.distinct_id", "time": "properties.time", "event": "event"},
        ),
        "Unity Analytics": Preset(
            "user_id event_timestamp event_name",
            {"player": "user_id", "time": "event_timestamp", "event": "event_name"},
            times_in_utc=True,
        ),
        "PlayFab": Preset(
            "EntityLineage_master_player_account Timestamp FullName_Name",
            {
                "player": "EntityLineage_master_player_account",
                "time": "Timestamp",
                "event": "FullName_Name",
            },
            times_in_utc=True,
            has_playerless_rows=True,
        ),
    },
    "playtime": {
        "steam-200k": Preset(
            "behavior|behavior_name value",
            {"playtime": "value", "behavior": "behavior|behavior_name"},
        ),
        "Steam Web API": Preset(
            "appid playtime_forever",
            {"game": "appid", "name": "name", "playtime": "playtime_forever"},
        ),
    },
    "catalogue": {},
}

_PLAYER = (
    "player_id player user_id user pid uid steam_id account_id customer_id distinct_id device_id "
    "player_name user_name"
)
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
        "started_at occurred_at created_at timestamp_utc time_utc timestamp_ms event_date date day",
        "event": "event event_name event_type action activity",
        "count": "count event_count n_events",
        "progress": "progress game_week player_level level",
    },
    "playtime": {
        "player": _PLAYER,
        "game": _GAME,
        "name": "game_name game_title title",
        "playtime": " ".join(["playtime_forever", *_DURATIONS]),
        "count": "players n_players player_count count",
        "censored": "censored still_playing playtime_2weeks",
    },
    "catalogue": {
        "game": _GAME.replace(" game_name", " id game_name"),
        "name": "name game_name game_title app_name title",
        "kind": "kind type",
        "genres": "genres genre",
        "tags": "tags",
    },
}
REQUIRED = {"events": ["player", "time"], "playtime": ["game", "playtime"], "catalogue": ["game"]}


@dataclass(frozen=True)
class Layout:
    roles: Mapping[str, Sequence[Field]]
    preset: Preset

    def all(self, role: str) -> Sequence[Field]:
        return self.roles.get(role, ())

    def one(self, role: str) -> Field | None:
        return next(iter(self.all(role)), None)


def list_of_texts(texts: str | Iterable[object] | None) -> list[str]:
    """Take one name or several."""
    several = texts if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    return [str(text) for text in several if text not in (None, "")]


def named_columns(**roles: str | Sequence[str] | None) -> Names:
    """Collect the roles that the user named. An empty name means that no column plays the role."""
    return {role: list_of_texts(names) for role, names in roles.items() if names is not None}


def header_names(kind: str, named: Names) -> frozenset[str]:
    """Give the plain names by which a header row is told from a title above it."""
    marks = " ".join(preset.marks for preset in PRESETS[kind].values()).replace("|", " ")
    usual = " ".join([marks, *USUAL_NAMES[kind].values()]).split()
    return frozenset(map(plain_name, usual + [name for names in named.values() for name in names]))


def find_layout(source: Source, kind: str, named: Names) -> Layout:
    preset = next((one for one in PRESETS[kind].values() if _matches(source, one)), Preset(""))
    roles = {
        role: [_named_field(source, role, name) for name in names] for role, names in named.items()
    }
    for role, names in preset.roles.items():
        if role not in roles:
            found = (_preset_field(source, name) for name in names.split())
            roles[role] = [one for one in found if one]
    for role, names in USUAL_NAMES[kind].items():
        if role not in roles:
            taken = {one.name for fields in roles.values() for one in fields}
            found = (source.find(name) for name in names.split())
            roles[role] = next(([one] for one in found if one and one.name not in taken), [])
    for role in REQUIRED[kind]:
        if not roles[role]:
            remedy = "Name one 'game'" if kind == "catalogue" else f"Set {role} to the right one"
            raise InputError(
                f"{source.name} has no obvious {role} column. {_listing(source)} {remedy}."
            )
    if "time" in roles and plain_name(roles["time"][0].name) == "time":
        roles["time"] = [_with_date(roles["time"][0], source.find("date"))]
    return Layout(roles, preset)


def _with_date(time: Field, date: Field | None) -> Field:
    """Join a time of day to the date in the column beside it."""
    if date is None or time.type not in ("VARCHAR", "TIME"):
        return time
    clock = f"{time.sql}::VARCHAR"
    day = f"replace({date.sql}::VARCHAR, ' 00:00:00', '')"
    is_clock = rf"regexp_matches({clock}, '^\s*\d\d?:\d\d')"
    return Field(time.name, f"if({is_clock}, {day} || ' ' || {clock}, {clock})")


def _matches(source: Source, preset: Preset) -> bool:
    present = {plain_name(one.name) for one in source.fields}
    return all(present & set(map(plain_name, mark.split("|"))) for mark in preset.marks.split())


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
