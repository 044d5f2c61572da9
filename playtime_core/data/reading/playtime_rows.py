"""The SQL that turns one source's rows into each player's greatest playtime in each game."""

import re
from dataclasses import dataclass

from playtime_core.data.reading.account import Check, Reason, judged
from playtime_core.data.reading.layouts import Layout, Names, find_layout
from playtime_core.data.reading.rows import is_count, opening_checks, project
from playtime_core.data.reading.source import Field, Source, plain_name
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

# Rows with a player are merged by player and game; rows with none, by equal values.
MERGE = """
    SELECT reason, example, player, game, max(name) AS name, max(hours) AS hours,
        bool_or(censored) AS censored, sum(n_rows)::BIGINT AS n_rows,
        if(player IS NULL, sum(players), 1)::BIGINT AS players
    FROM parts
    GROUP BY reason, example, player, game, if(player IS NULL, hours, NULL), player IS NULL AND censored"""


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
    spelling: Spelling

    def pairs(self, source: Source) -> str:
        raw, layout = project(source, find_layout(source, "playtime", self.named))
        player, count, censored = (layout.one(role) for role in ("player", "count", "censored"))
        if player and count:
            raise InputError(
                f"{source.name} has both a player ({player.name!r}) and a number of players "
                f"({count.name!r}) in each row. Set player or count to '' to leave one out."
            )
        playtime = layout.all("playtime")[0]
        hours = f"{as_number(playtime, self.spelling)} / {PER_HOUR[self._unit(source, layout, playtime)]}"
        if behavior := layout.one("behavior"):
            hours = f"if(lower(trim({as_text(behavior)})) = 'purchase', 0, {hours})"
        rows = f"""
            SELECT *, {as_key(player) if player else "NULL::INT"} AS player,
                {as_key(layout.one("game"))} AS game, {hours} AS hours,
                {as_flag(censored, self.spelling) if censored else "false"} AS censored,
                {as_number(count, self.spelling) if count else "1"} AS n
            FROM ({raw})"""
        name = f"max({as_text(layout.one('name'))})" if layout.one("name") else "NULL::VARCHAR"
        if player:
            measures = f"max(hours) AS hours, {'bool_or(censored)' if censored else 'false'} AS censored, 1 AS players"
        else:
            measures = "if(reason IS NULL, hours, NULL) AS hours, censored, sum(if(reason IS NULL, n, 0))::BIGINT AS players"
        return f"""
            SELECT reason, example, player, game, {name} AS name, {measures}, count(*) AS n_rows
            FROM ({judged(rows, self._checks(source, layout))}) GROUP BY ALL"""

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
        checks = [
            *opening_checks(source, layout, self.spelling),
            (Reason.NO_GAME, "game IS NULL", as_text(playtime)),
            (Reason.NO_PLAYER, "player IS NULL" if layout.one("player") else "false", shown),
            (Reason.NO_PLAYTIME, is_blank(playtime) + " AND hours IS DISTINCT FROM 0", game),
            (Reason.BAD_PLAYTIME, "hours IS NULL OR isnan(hours)", shown),
            (Reason.NEGATIVE_PLAYTIME, "hours < 0", shown),
            (Reason.ENDLESS_PLAYTIME, f"hours > {MAX_HOURS}", shown),
        ]
        if censored := layout.one("censored"):
            checks.append((Reason.BAD_FLAG, "censored IS NULL", as_text(censored)))
        if count := layout.one("count"):
            checks.append((Reason.BAD_COUNT, f"NOT {is_count('n')}", as_text(count)))
            checks.append((Reason.ZERO_COUNT, "n = 0", "NULL"))
        return checks
