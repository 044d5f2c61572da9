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
from playtime_core.reading.usual_names import (
    ATTRIBUTE_NAMES,
    CURRENCY_NAMES,
    DURATIONS,
    LENGTH_NAMES,
    PLAYER_IDS,
    PRICE_NAMES,
    USUAL_NAMES,
)
from playtime_core.reading.values import CURRENCY_CODES, unit_of, without_unit
from playtime_core.reading.vendors import PRESETS
from playtime_core.reading.vendors.preset import Amounts, Preset
from playtime_core.words import listing

Names = Mapping[str, Sequence[str]]


class NoColumnError(InputError):
    """The input lacks a column that its kind must have, so it may be of another kind."""


NUMBER_ROLES = ["playtime", "count", "counters", "progress", "duration"]
NUMBER_ROLES += ["revenue", "price", "quantity"]
TIME_ROLES = ["time", "installed", "session_end"]
# Another column with a usual name, which the rows may show to be as good.
RIVALS = {
    "other_player": ("player", PLAYER_IDS),
    "other_time": ("time", USUAL_NAMES["events"]["time"]),
}
# A column in one of these roles can have another too.
_SHARING = ["attributes", "only", "scope", "currency", "device", "account", "alias", "entity"]
_SHARING += RIVALS
# Few rows may have these, so a JSON file can lack them altogether.
_SPARSE = ["progress", "installed", "revenue", "transaction"]
# These do not make a row.
ASIDES = [*LENGTH_NAMES, *_SHARING, *PRICE_NAMES, "installed", "revenue", "transaction"]
# A known layout's role that lapses when the user names the other.
_SERVING = {
    **dict.fromkeys(["account", "alias", "device", "entity"], "player"),
    "older_event": "event",
    "duration": "session_end",
}
# A column with a usual name is the user's own choice, and comes before a vendor's nested field.
_USUAL_FIRST = ["progress", "revenue", "transaction"]
NAMED, KNOWN, USUAL = "you named it", "the layout says so", "a usual name"
REQUIRED = {
    "events": ["player", "time"],
    "playtime": ["game", "playtime"],
    "catalogue": ["game"],
    "players": ["group"],
}
Roles = dict[str, list[Field]]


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

    def is_vendors(self, role: str) -> bool:
        """Whether the role has the vendor's own field, even if the user named it."""
        return _is_presets(self.preset, role, self.all(role))

    @property
    def amounts(self) -> Amounts:
        """What the vendor's docs say of the revenue."""
        return self.preset.amounts if self.is_vendors("revenue") else Amounts()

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
    """Raise NoColumnError if a role that this kind of input must have is not filled."""
    layout = layout_so_far(source, kind, named)
    if missing := [role for role in REQUIRED[kind] if not layout.all(role)]:
        remedy = f"Set {listing(missing)} to the right {'ones' if missing[1:] else 'one'}"
        if kind == "catalogue":
            remedy = "Name one 'game'"
        if any(column.name[:1].isdigit() for column in source.fields):
            remedy += ", or column_names if the file has no header"
        lacks = " and ".join(f"no obvious {role} column" for role in missing)
        raise NoColumnError(f"{source.name} has {lacks}. {_listing(source)} {remedy}.")
    return layout


def layout_so_far(source: Source, kind: str, named: Names) -> Layout:
    """The roles that can be filled: by the user's word, then a known layout, then usual names."""
    title = next((title for title, known in PRESETS[kind].items() if _fits(source, known)), "")
    preset = PRESETS[kind].get(title, Preset(""))
    if not _has(source, preset.proof):
        title = ""
    roles = {
        role: [_named_field(source, role, name) for name in names] for role, names in named.items()
    }
    why = dict.fromkeys(roles, NAMED)

    def fill(found: Roles, reason: str) -> None:
        for role, fields in found.items():
            if role not in named and not roles.get(role):
                roles[role], why[role] = fields, reason

    known = _known_roles(source, preset, named, is_proven=bool(title))
    nested = {role: known.pop(role) for role in _USUAL_FIRST if title and role in known}
    if roles.get("progress") == known.get("depth"):
        known.pop("depth", None)
    fill(known, KNOWN if title else USUAL)
    for role, names in USUAL_NAMES[kind].items():
        if role not in roles or (role in _USUAL_FIRST and role not in named):
            fill({role: _first_free(source, names, roles)}, USUAL)
    fill(nested, KNOWN)

    date = None
    if kind == "events":
        fill(_usual_length(source, roles), USUAL)
        fill({"attributes": _usual_attributes(source, roles)}, USUAL)
        if "revenue" not in named and not roles["revenue"]:
            fill(_usual_price(source, roles), USUAL)
        if not _is_presets(preset, "revenue", roles["revenue"]):
            for role in preset.roles.keys() & {"currency", *PRICE_NAMES}:
                roles.pop(role, None)
        if roles["time"] and plain_name(roles["time"][0].name) == "time":
            date = source.find("date")
        if date:
            roles["time"] = [_with_date(roles["time"][0], date)]

    used = {column.name for fields in roles.values() for column in fields}
    if date:
        used.add(date.name)
    for rival, (role, names) in RIVALS.items() if kind == "events" else ():
        if why[role] == USUAL and role not in preset.roles:
            found = map(source.find, names.split())
            roles[rival] = [column for column in found if column and column.name not in used]
    for role in roles.keys() & NUMBER_ROLES:
        roles[role] = [replace(f, sql=f.number_sql or f.sql) for f in roles[role]]
    for role, refine in preset.refine.items():
        if _is_presets(preset, role, roles[role]):
            roles[role] = [refine(source, roles[role][0])]
    if money := _with_currency(source, roles):
        roles |= money
        why.setdefault("currency", USUAL)
    unused = [
        column.name
        for column in source.fields
        if not any(name == column.name or name.startswith(f"{column.name}.") for name in used)
    ]
    return Layout(roles, preset, source.name, title, why, unused, beside_date=bool(date))


def _known_roles(source: Source, preset: Preset, named: Names, *, is_proven: bool) -> Roles:
    """Unless the file `is_proven` to be the vendor's, the names could be anyone's."""
    roles = {}
    for role, names in preset.roles.items():
        is_vendors_only = role in ("attributes", "revenue", "currency", *PRICE_NAMES, "progress")
        if role in named or _SERVING.get(role) in named or (is_vendors_only and not is_proven):
            continue
        found = (_preset_field(source, name) for name in names.split())
        roles[role] = [column for column in found if column]
    if roles.get("account") != roles.get("player"):
        roles.pop("device", None)
    if "scope" in roles:
        chosen = set(map(plain_name, named.get("only", ())))
        roles["scope"] = [f for f in roles["scope"] if plain_name(f.name) not in chosen]
    return roles


def _is_presets(preset: Preset, role: str, fields: Sequence[Field]) -> bool:
    return bool(fields) and plain_name(fields[0].name) == plain_name(preset.roles.get(role, ""))


def _first_free(source: Source, names: str, roles: Roles) -> list[Field]:
    """The first column with one of these names that has no role yet."""
    taken = _taken(roles)
    found = map(source.find, names.split())
    return next(([column] for column in found if column and column.name not in taken), [])


def _usual_attributes(source: Source, roles: Roles) -> list[Field]:
    found = []
    for names in ATTRIBUTE_NAMES:
        with suppress(InputError):  # Several columns have the name.
            found += _first_free(source, names, roles)
    return [column for column in found if not source.has_parts(column.name)]


def _usual_price(source: Source, roles: Roles) -> Roles:
    found = {role: _first_free(source, names, roles) for role, names in PRICE_NAMES.items()}
    return found if all(found.values()) else {}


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
    names = {plain_name(name) for name in DURATIONS if not name.endswith("_")}  # With a unit.
    taken = layout.all("playtime")[0].name
    return [f"{name} beside {taken}" for name in layout.unused if plain_name(name) in names]


def _taken(roles: Roles) -> set[str]:
    return {f.name for role, fields in roles.items() if role not in _SHARING for f in fields}


def _with_currency(source: Source, roles: Roles) -> Roles:
    """The currency is in the amount's name, in a column of its own, or beside each number."""
    amounts = {role: roles[role][0] for role in ("revenue", "price") if roles.get(role)}
    if not amounts:
        return {}
    first = next(iter(amounts.values()))
    code = re.search(f"(?i)(?<![a-z])({CURRENCY_CODES})(?![a-z])", first.name)
    beside = first.name.rpartition(".")[0] + ".currency"
    columns = [*roles.get("currency", ()), *map(source.find, [beside, *CURRENCY_NAMES])]
    if code:
        currency: Field | None = Field(first.name, literal(code[1]))
    else:
        unit = Field(first.name, unit_of(first.sql)) if first.type == "VARCHAR" else None
        currency = next(filter(None, columns), unit)
    bare = {
        role: [replace(f, sql=without_unit(f.sql)) if f.type == "VARCHAR" else f]
        for role, f in amounts.items()
    }
    return bare | {"currency": [currency] if currency else []}


def _usual_length(source: Source, roles: Roles) -> Roles:
    if any(map(roles.get, LENGTH_NAMES)):
        return {}
    for role, (names, of_sessions) in LENGTH_NAMES.items():
        for name in [] if role in roles else names if roles["event"] else names + of_sessions:
            with suppress(InputError):  # Several columns have the name.
                if found := _first_free(source, name, roles):
                    return {role: found}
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
    if found := source.find_named(name) or (role in _SPARSE and source.find_optional(name)):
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
