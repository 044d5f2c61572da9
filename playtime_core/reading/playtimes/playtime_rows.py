"""The SQL that turns one source's rows into each player's playtime in each game."""

import re
from dataclasses import dataclass, replace

from playtime_core.errors import InputError
from playtime_core.reading.account import Check, Reason, judged
from playtime_core.reading.layouts import Layout, Names, find_layout
from playtime_core.reading.row_checks import count_checks, is_total, opening_checks, project
from playtime_core.reading.scanning import Plan, Table
from playtime_core.reading.source import Source, plain_name
from playtime_core.reading.sql import literal, select_list
from playtime_core.reading.values import (
    as_flag,
    as_id,
    as_number,
    as_text,
    clock_hours,
    is_blank,
)

MAX_HOURS = 1_000_000
SUBTOTAL = " Total"  # After the name of what is summed, in a pivot table.
PER_HOUR = {"hours": 1, "minutes": 60, "seconds": 3_600, "milliseconds": 3_600_000}
_UNIT_WORDS = {
    "hours": "hours?|hrs?|h",
    "minutes": "minutes?|mins?",
    "seconds": "seconds?|secs?|s",
    "milliseconds": "milliseconds?|millis|ms",
}

_TABLES = [
    Table("games"),
    Table("players", "SELECT player, bool_or(plays) AS plays FROM parts GROUP BY player"),
    Table(
        "hidden",
        finish="""SELECT game, count(DISTINCT player) AS n
        FROM summary SEMI JOIN (FROM players WHERE NOT plays) USING (player) GROUP BY game""",
        only_if="FROM players WHERE NOT plays",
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
    repeated: str | None

    @property
    def _hours(self) -> str:
        """Decimals add up to the same in any order."""
        return "sum(hours::DECIMAL(38, 12))::DOUBLE" if self.repeated == "sum" else "max(hours)"

    def is_settled(self, layout: Layout) -> bool:
        """Whether the user or the column's name tells what a player's several rows mean."""
        name = plain_name(layout.all("playtime")[0].name)
        return bool(self.repeated or layout.title or re.search("total|forever|lifetime", name))

    def tables(self) -> list[Table]:
        merge = f"""FROM parts WHERE player IS NULL UNION ALL BY NAME
            SELECT game, {self._hours} AS hours, bool_or(censored) AS censored, 1 AS players
            FROM parts WHERE player IS NOT NULL GROUP BY player, game"""
        # The sign carries `censored`, which spares a column.
        finish = "SELECT game, if(censored, -hours, hours) AS signed, players FROM summary"
        return [*_TABLES, Table("playtimes", merge, finish)]

    def summaries(self, source: Source) -> Plan:
        raw, layout = project(source, find_layout(source, "playtime", self.named))
        rows = f"SELECT *, {select_list(self._columns(source, layout))} FROM ({raw})"
        rows = f"""
            SELECT reason, example, player, game, name, hours, censored, n
            FROM ({judged(rows, self._checks(source, layout))})"""
        if layout.one("player"):
            censored = "bool_or(censored)" if layout.one("censored") else "false"
            measures = f"{self._hours} AS hours, {censored} AS censored, 1 AS players"
        else:
            measures = "hours, censored, sum(n)::BIGINT AS players"
        kept = "FROM rows WHERE reason IS NULL"
        may_hide = layout.preset.hides_playtime
        needs_zeros = not (layout.one("player") and self.is_settled(layout))
        zeros = "count(if(hours = 0, 1, NULL))" if needs_zeros else "0"
        summaries = {
            "games": f"""
                SELECT reason, example, game, max(name) AS name, count(*) AS n_rows,
                    {zeros} AS zeros
                FROM rows GROUP BY ALL""",
            "players": f"""
                SELECT player, max(hours) > 0 AS plays {kept} AND player IS NOT NULL GROUP BY 1""",
            "hidden": f"SELECT player, game {kept} AND hours = 0 AND {may_hide}",
            "playtimes": f"SELECT player, game, {measures} {kept} GROUP BY ALL",
        }
        return Plan(rows, summaries, layout)

    def _columns(self, source: Source, layout: Layout) -> dict[str, str]:
        player, count, censored = (layout.one(role) for role in ("player", "count", "censored"))
        if player and count:
            raise InputError(
                f"{source.name} has both a player ({player.name!r}) and a number of players "
                f"({count.name!r}) in each row. Set player or count to '' to leave one out."
            )
        playtime = layout.all("playtime")[0]
        unit, number = self.unit_of(layout), as_number(playtime, source.spelling)
        hours = f"{number} / {PER_HOUR[unit]}" if unit else f"if({number} = 0, 0, NULL)"
        if playtime.type in ("VARCHAR", "TIME"):
            text = replace(playtime, sql=as_text(playtime))
            hours = f"coalesce({hours}, {clock_hours(text, unit)})"
        if behavior := layout.one("behavior"):
            hours = f"if(lower(trim({as_text(behavior)})) = 'purchase', 0, {hours})"
        return {
            "player": as_id(player) if player else "NULL::INT",
            "game": as_id(layout.one("game"), is_game=True),
            "name": as_text(layout.one("name")),
            "hours": hours,
            "censored": as_flag(censored, source.spelling) if censored else "false",
            "n": as_number(count, source.spelling) if count else "1",
        }

    def unit_of(self, layout: Layout) -> str | None:
        """The unit of the playtimes that are plain numbers, if anything tells it."""
        playtime = layout.all("playtime")[0]
        if playtime.type == "INTERVAL":
            return "seconds"
        known = {"playtimeforever": "minutes", "value": "hours" if layout.one("behavior") else None}
        return self.unit or known.get(plain_name(playtime.name)) or unit_named(playtime.name)

    def _needs_unit(self, source: Source, layout: Layout) -> str:
        if self.unit_of(layout):
            return "false"
        playtime = layout.all("playtime")[0]
        short = rf"regexp_full_match({as_text(playtime)}, '\d+:\d\d')"
        return f"hours IS NULL AND ({as_number(playtime, source.spelling)} IS NOT NULL OR {short})"

    def _checks(self, source: Source, layout: Layout) -> list[Check]:
        playtime, game = layout.one("playtime"), as_text(layout.one("game"))
        shown = f"concat_ws(': ', left({game}, 30), {as_text(playtime)})"
        shown_hours = f"concat(left({game}, 30), ': ', round(hours, 2), ' h')"
        checks = [
            *opening_checks(source, layout),
            (Reason.EXCLUDED, self._is_excluded(), "coalesce(name, game::VARCHAR)"),
            (Reason.TOTAL, _is_any_total(layout), game),
            (Reason.NO_GAME, "game IS NULL", as_text(playtime)),
            (Reason.NO_PLAYER, "player IS NULL" if layout.one("player") else "false", shown),
            (Reason.NO_PLAYTIME, is_blank(playtime) + " AND hours IS DISTINCT FROM 0", game),
            (Reason.NEEDS_UNIT, self._needs_unit(source, layout), "NULL"),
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


def _is_any_total(layout: Layout) -> str:
    """A total has its label for a game or a player. A subtotal leaves the other one blank."""
    game, player = layout.one("game"), layout.one("player")
    conditions = [is_total(game), is_total(player)]
    for label, other in [(game, "player"), (player, "game")] if player else []:
        if label and label.type == "VARCHAR":
            conditions.append(f"{other} IS NULL AND ends_with({label.sql}, {literal(SUBTOTAL)})")
    return " OR ".join(one for one in conditions if one != "false") or "false"
