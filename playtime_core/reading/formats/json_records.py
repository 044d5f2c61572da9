"""JSON Lines and JSON. Values are taken as text, so no type is guessed from a sample."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from playtime_core.reading.source import Field, Source, json_pointer

SAMPLE_RECORDS = 2048
MAX_DEPTH = 16
STEAM_KEYS = ["appid", "name", "playtime_forever", "playtime_2weeks"]


@dataclass
class JsonSource(Source):
    """A field's `sql` is its JSON pointer until it is looked up: one parse then serves them all."""

    db: duckdb.DuckDBPyConnection | None = None
    pointers: list[str] = field(default_factory=lambda: ["'/'"])

    def relation(self) -> str:
        values = f"json_extract_string(json, [{', '.join(self.pointers)}])"
        return f"(SELECT *, {values} AS v FROM {super().relation()})"

    def find(self, name: str) -> Field | None:
        found = super().find(name)
        if found and found.sql.startswith("'"):  # A folder's column is no pointer.
            return self._extract(found.name, found.sql)
        return found

    def find_optional(self, name: str) -> Field | None:
        if found := super().find_optional(name):
            return found
        outer, *keys = name.split(".")
        if known := super().find(outer):  # In the file's own spelling.
            outer = known.name
        return self._extract(".".join([outer, *keys]), json_pointer([outer, *keys]))

    def has_unseen(self, names: Sequence[str]) -> str:
        """The search of the text spares most records a second parse."""
        spelt = "|".join(name.replace("_", ".?") for name in names if "." not in name)
        is_key = f"lambda key: regexp_full_match(key, '(?i){spelt}')"
        return f"""CASE WHEN regexp_matches(json, '(?i)"({spelt})"')
            THEN len(list_filter(json_keys(json), {is_key})) > 0 ELSE false END"""

    def seek_unseen(self, names: Sequence[str]) -> None:
        assert self.db
        keys = self.db.execute(f"""
            SELECT DISTINCT unnest(json_keys(json)) FROM {super().relation()}
            WHERE {self.has_unseen(names)} ORDER BY 1""").fetchall()
        found = [Field(key, json_pointer([key])) for (key,) in keys]
        self.fields = list(dict.fromkeys([*self.fields, *found]))

    def find_named(self, name: str) -> Field | None:
        if found := super().find_named(name):
            return found
        pointer = json_pointer(name.split("."))
        anywhere = f"SELECT 1 FROM {super().relation()} WHERE json_exists(json, {pointer}) LIMIT 1"
        if self.db and self.db.execute(anywhere).fetchall():
            return self._extract(name, pointer)
        return None

    def _extract(self, name: str, pointer: str) -> Field:
        if pointer not in self.pointers:
            self.pointers.append(pointer)
        return Field(name, f"v[{self.pointers.index(pointer) + 1}]")


def open_json(
    path: Path, compression: str, db: duckdb.DuckDBPyConnection, *, lines: bool
) -> Source | None:
    scan = (
        f"read_json_objects(FILES, format = '{'newline_delimited' if lines else 'auto'}', "
        f"compression = '{compression}', ignore_errors = true, filename = '__file', "
        "hive_partitioning = false)"
    )
    records = Source(path.name, scan, [], [path]).relation()
    sample = db.execute(f"SELECT json FROM {records} LIMIT {SAMPLE_RECORDS}").fetchall()
    if not sample:
        return None
    keys = sorted({keys for (text,) in sample for keys in _key_paths(_parse(text))})
    if {path[0] for path in keys} == {"response"}:
        return _owned_games(path, scan)
    return JsonSource(
        path.name,
        scan,
        [Field(".".join(path), json_pointer(path)) for path in keys],
        [path],
        broken="json IS NULL OR NOT starts_with(json, '{')",
        file="parse_filename(__file)",
        db=db,
    )


def _parse(text: str | None) -> object:
    try:
        return json.loads(text or "null", parse_int=str)
    except (ValueError, RecursionError):
        return None


def _key_paths(value: object, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if isinstance(value, dict) and len(above) < MAX_DEPTH:
        for key, inner in value.items():
            yield (*above, key)
            yield from _key_paths(inner, (*above, key))


def _owned_games(path: Path, scan: str) -> Source:
    """Give a row for each game in replies of Steam's GetOwnedGames. Each reply is one player."""
    games = "json_extract(json, '$.response.games[*]')"
    replies = f"(SELECT *, __file || ':' || row_number() OVER () AS reply FROM {scan})"
    rows = (
        f"(SELECT __file, reply, json IS NULL AS broken, "
        f"unnest(if(len({games}) > 0, {games}, [NULL])) AS game FROM {replies})"
    )
    fields = [Field(key, f"json_extract_string(game, '{key}')") for key in STEAM_KEYS]
    return Source(
        path.name,
        rows,
        [Field("steamid", "reply"), *fields],
        [path],
        broken="broken",
        private="game IS NULL",
    )
