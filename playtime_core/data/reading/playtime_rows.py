"""The SQL that turns one source's rows into each player's greatest playtime in each game."""

import re
from dataclasses import dataclass

from playtime_core.data.reading.account import Check, Reason, judged
from playtime_core.data.reading.layouts import Layout, Names, find_layout
from playtime_core.data.reading.rows import count_checks, opening_checks, project
from playtime_core.data.reading.scanning import Table
from playtime_core.data.reading.source import Field, Source, plain_name
from playtime_core.data.reading.sql import literal, select_list
from playtime_core.data.reading.values import (
    Spelling,
    as_flag,
    as_key,
    as_number,
    as_text,
    is_blank,
)
from playtime_core.errors import InputError

MAX_HOURS = 1_000_000
PER_HOUR = {"hours": 1, "minutes": 60, "seconds": 3_600, "milliseconds": 3_600_000}
_UNIT_WORDS = {
    "hours": "hours?|hrs?|h",
    "minutes": "minutes?|mins?",
    "seconds": "seconds?|secs?|s",
    "milliseconds": "milliseconds?|millis|ms",
}

TABLES = [
    Table("games"),
    Table("players", "SELECT DISTINCT player FROM parts", "SELECT count(*) AS n FROM summary"),
    Table(
        "playtimes",
        """FROM parts WHERE player IS NULL UNION ALL BY NAME
        SELECT game, max(hours) AS hours, bool_or(censored) AS censored, 1 AS players
        FROM parts WHERE player IS NOT NULL GROUP BY player, game""",
        # The sign carries `censored` through the grouping, which is quicker with one key fewer.
        """SELECT game, abs(signed) AS hours, signed < 0 AS censored, sum(n)::BIGINT AS players
        FROM (SELECT game, if(censored, -hours, hours) AS signed, players AS n FROM summary)
        GROUP BY game, signed""",
    ),
]


def unit_named(text: str) -> str | None:
    """Find the one unit among the words of a text, such as "Playtime (min)" or "hoursPlayed"."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    units = [
        unit
        for unit, pattern in _UNIT_WORDS.items()
        if any(
            re.fullmatch(f"(?:total|playtime|time)*(?:{pattern})(?:played)?", word)
            for word in words
        )
    ]
    return units[0] if len(units) == 1 else None


@dataclass(frozen=True)
class PlaytimeRows:
    named: Names
    unit: str | None
    excluded: list[str]
    spelling: Spelling

    def summaries(self, source: Source) -> tuple[str, dict[str, str]]:
        raw, layout = project(source, find_layout(source, "playtime", self.named))
        rows = f"SELECT *, {select_list(self._columns(source, layout))} FROM ({raw})"
        rows = f"""
            SELECT reason, example, player, game, name, hours, censored, n
            FROM ({judged(rows, self._checks(source, layout))})"""
        if layout.one("player"):
            censored = "bool_or(censored)" if layout.one("censored") else "false"
            measures = f"max(hours) AS hours, {censored} AS censored, 1 AS players"
        else:
            measures = "hours, censored, sum(n)::BIGINT AS players"
        kept = "FROM rows WHERE reason IS NULL"
        return rows, {
            "games": f"""
                SELECT reason, example, game, max(name) AS name, count(*) AS n_rows,
                    count(if(hours = 0, 1, NULL)) AS zeros, {bool(layout.one("player"))} AS has_ids
                FROM rows GROUP BY ALL""",
            "players": f"SELECT DISTINCT player {kept} AND hours > 0 AND player IS NOT NULL",
            "playtimes": f"SELECT player, game, {measures} {kept} GROUP BY ALL",
        }

    def _columns(self, source: Source, layout: Layout) -> dict[str, str]:
        player, count, censored = (layout.one(role) for role in ("player", "count", "censored"))
        if player and count:
            raise InputError(
                f"{source.name} has both a player ({player.name!r}) and a number of players "
                f"({count.name!r}) in each row. Set player or count to '' to leave one out."
            )
        playtime = layout.all("playtime")[0]
        per_hour = PER_HOUR[self._unit(source, layout, playtime)]
        hours = f"{as_number(playtime, self.spelling)} / {per_hour}"
        if behavior := layout.one("behavior"):
            hours = f"if(lower(trim({as_text(behavior)})) = 'purchase', 0, {hours})"
        return {
            "player": as_key(player) if player else "NULL::INT",
            "game": as_key(layout.one("game")),
            "name": as_text(layout.one("name")),
            "hours": hours,
            "censored": as_flag(censored, self.spelling) if censored else "false",
            "n": as_number(count, self.spelling) if count else "1",
        }

    def _unit(self, source: Source, layout: Layout, playtime: Field) -> str:
        if playtime.type == "INTERVAL":
            return "seconds"
        known = {"playtimeforever": "minutes"} | (
            {"value": "hours"} if layout.one("behavior") else {}
        )
        if unit := self.unit or known.get(plain_name(playtime.name)) or unit_named(playtime.name):
            return unit
        raise InputError(
            f"{source.name}: the name of the column {playtime.name!r} does not tell its unit. "
            "Set unit to hours, minutes, seconds or milliseconds."
        )

    def _checks(self, source: Source, layout: Layout) -> list[Check]:
        playtime, game = layout.one("playtime"), as_text(layout.one("game"))
        shown = f"concat_ws(': ', left({game}, 30), {as_text(playtime)})"
        shown_hours = f"concat(left({game}, 30), ': ', round(hours, 2), ' h')"
        checks = [
            *opening_checks(source, layout, self.spelling),
            (Reason.EXCLUDED, self._is_excluded(), "coalesce(name, game::VARCHAR)"),
            (Reason.NO_GAME, "game IS NULL", as_text(playtime)),
            (Reason.NO_PLAYER, "player IS NULL" if layout.one("player") else "false", shown),
            (Reason.NO_PLAYTIME, is_blank(playtime) + " AND hours IS DISTINCT FROM 0", game),
            (Reason.BAD_PLAYTIME, "hours IS NULL OR isnan(hours)", shown),
            (Reason.NEGATIVE_PLAYTIME, "hours < 0", shown_hours),
            (Reason.ENDLESS_PLAYTIME, f"hours > {MAX_HOURS}", shown_hours),
        ]
        if censored := layout.one("censored"):
            checks.append((Reason.BAD_FLAG, "censored IS NULL", as_text(censored)))
        return checks + count_checks(layout)

    def _is_excluded(self) -> str:
        names = ", ".join(f"lower({literal(name)})" for name in self.excluded)
        return (
            f"lower(game::VARCHAR) IN ({names}) OR lower(name) IN ({names})" if names else "false"
        )
