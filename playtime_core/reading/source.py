"""Rows in any format, as a SQL relation whose fields are looked up by name."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from playtime_core.errors import InputError
from playtime_core.reading.account import Entry
from playtime_core.reading.sql import literal, path_list


def plain_name(name: str) -> str:
    """Reduce a column's name to what is left whatever its case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold()) or name


def words_of(name: object) -> list[str]:
    """The words and numbers of a name, in lower case: userID2 has user, id and 2."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold())


@dataclass(frozen=True)
class Spelling:
    """The conventions that a single value cannot reveal. None means not known yet."""

    decimal: str | None = None
    date_order: str | None = None


@dataclass(frozen=True)
class Field:
    """`number_sql` is what to read in place of `sql` where the field stands for a number."""

    name: str
    sql: str
    type: str = "VARCHAR"
    number_sql: str | None = None


@dataclass
class Source:
    """Files that one scan can read, or a DataFrame.

    `scan` is the relation's SQL, with FILES for the list of paths, and a row's own in `__file`.
    `broken` and `private` are conditions for records that hold no row; `file` gives the name of a
    record's file. With `any_locale`, 1.250 may well mean 1,250. `delimiter`, `width` and
    `skipped_rows` are those of a text file as the user gave it. `place` is where its first file is,
    in an archive too.
    """

    name: str
    scan: str
    fields: Sequence[Field]
    paths: list[Path] = field(default_factory=list)
    is_text: bool = True
    any_locale: bool = False
    broken: str = "false"
    private: str = "false"
    file: str = "NULL"
    delimiter: str | None = None
    width: int = 0
    skipped_rows: int = 0
    place: str = ""
    spelling: Spelling = field(default_factory=Spelling)
    notes: list[Entry] = field(default_factory=list)

    def relation(self) -> str:
        return self.scan.replace("FILES", path_list(self.paths), 1) if self.paths else self.scan

    def find(self, name: str) -> Field | None:
        """Look up a field that the source is known to have."""
        exact = [one for one in self.fields if one.name == name]
        if len(exact) > 1:
            raise InputError(f"{self.name} has several columns named {name!r}. Rename all but one.")
        alike = [one for one in self.fields if plain_name(one.name) == plain_name(name)]
        return next(iter(exact + alike), None)

    def has_parts(self, name: str) -> bool:
        """Whether fields are known within this one."""
        return any(field.name.startswith(f"{name}.") for field in self.fields)

    def find_optional(self, name: str) -> Field | None:
        """Look up a field that any number of records may leave out."""
        outer = self.find(name.partition(".")[0])
        if outer and not self.has_parts(outer.name):
            return self._as_vendor_spells(name) or self._within(name)
        return self._as_vendor_spells(name)

    def find_named(self, name: str) -> Field | None:
        """Look up a user's name, which may lead into JSON text or a list of keys and values."""
        return self.find(name) or self._within(name)

    def has_unseen(self, names: Sequence[str]) -> str:
        """The condition that a record has one of these fields, which the first records lacked."""
        return "false"

    def seek_unseen(self, names: Sequence[str]) -> None:
        """Add the fields of such records."""

    def _as_vendor_spells(self, name: str) -> Field | None:
        """A vendor's $price is not a game's own price."""
        is_reserved = "$" in name
        if is_reserved and not any(field.name == name for field in self.fields):
            return None
        return self.find(name)

    def _within(self, name: str) -> Field | None:
        for dot in reversed([match.start() for match in re.finditer(r"\.", name)]):
            if outer := self.find(name[:dot]):
                return Field(outer.name + name[dot:], _inner_value(outer, name[dot + 1 :]))
        return None


def json_pointer(keys: Sequence[str]) -> str:
    return literal("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys))


def _inner_value(outer: Field, key: str) -> str:
    """Firebase keeps parameters as [{key, value: {string_value, int_value, ...}}, ...]."""
    x, slots = outer.sql, [f"{kind}_value" for kind in ("string", "int", "float", "double")]
    typed = [f"entry.value.{slot}::VARCHAR" for slot in slots if f"{slot} " in outer.type]
    if typed and re.fullmatch(r'STRUCT\("key" VARCHAR, "value" STRUCT\([^()]*\)\)\[\]', outer.type):
        entries = f"list_filter({x}, lambda entry: entry.key = {literal(key)})"
        return f"list_transform({entries}, lambda entry: coalesce({', '.join(typed)}))[1]"
    as_json = f"if(json_valid({x}), {x}, NULL)" if outer.type == "VARCHAR" else f"to_json({x})"
    entry = (
        f"list_filter(json_extract({as_json}, '$[*]'), "
        f"lambda entry: json_extract_string(entry, 'key') = {literal(key)})[1]"
    )
    value = (
        f"coalesce(json_extract_string({as_json}, {json_pointer(key.split('.'))}), "
        f"list_any_value(json_extract_string({entry}, {[f'/value/{slot}' for slot in slots]})))"
    )
    if outer.type == "VARCHAR" and re.fullmatch(r"[\w$]+", key, re.ASCII):
        return f"CASE WHEN contains({x}, {literal(key)}) THEN {value} END"  # It spares the parse.
    return value
