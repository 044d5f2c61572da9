"""Every id that a log's rows hold, whether they are kept or set aside."""

from playtime_core.hidden_ids import PlayerIds, words_in
from playtime_core.log.census import KeptRows
from playtime_core.log.event_tables import columns_of
from playtime_core.log.identities import MOST_IDS
from playtime_core.reading.row_checks import is_placeholder
from playtime_core.reading.values import plain_id

COMMON_PLAYERS = 10  # The words of a name that so many players have are the game's own.


def written_ids(rows: KeptRows) -> PlayerIds:
    """The players' ids, and those of their accounts and devices."""
    return rows.clean.store.keep("written ids", lambda: _read_ids(rows))


def events_with_ids(rows: KeptRows) -> frozenset[str]:
    """The events whose names hold an id."""

    def find() -> frozenset[str]:
        return frozenset(filter(written_ids(rows).are_in, rows.census.events))

    return rows.clean.store.keep(("events with ids", rows.start, rows.end), find)


def _read_ids(rows: KeptRows) -> PlayerIds:
    others = filter(
        rows.clean.has, ["account", "alias", *columns_of(rows, "other_player").values()]
    )
    queries = ["SELECT player::VARCHAR AS id FROM (SELECT DISTINCT player FROM parsed)"]
    queries += [
        f"SELECT id FROM (SELECT DISTINCT {column} AS id, player FROM parsed) "
        f"GROUP BY id HAVING count(*) <= {MOST_IDS}"
        for column in others
    ]
    names = ["event", "level", *columns_of(rows, "attributes").values()]
    names += columns_of(rows, "group").values()
    with rows.clean.connect() as db:
        db.execute(f"""
            CREATE TABLE ids AS SELECT {plain_id("id")} AS id FROM ({" UNION ".join(queries)})
            WHERE NOT {is_placeholder("id")}""")
        ids = db.sql("FROM ids ORDER BY id").to_arrow_table()[0].to_pylist()
        common = []
        if db.execute(r"FROM ids WHERE NOT regexp_matches(id, '\d') LIMIT 1").fetchall():
            for column in filter(rows.clean.has, names):
                common += db.execute(f"""
                    SELECT {column}::VARCHAR FROM parsed WHERE {column} NOT NULL GROUP BY 1
                    HAVING approx_count_distinct(player) >= {COMMON_PLAYERS}""").fetchall()
    headings = [name for role in ("attributes", "group") for name in columns_of(rows, role)]
    return PlayerIds(ids, words_in([*headings, *(name for (name,) in common)]))
