"""The readers' options, as parameters of the report."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from playtime_core.report.declaration import File, RunParameters

_SHARED = [
    "player", "count", "decimal", "delimiter", "encoding", "sheet", "column_names",
    "max_unreadable", "memory_limit",
]  # fmt: skip
_PLAYTIME = ["game", "playtime", "unit", "censored", "repeated", "catalogue", "exclude_games"]
_EVENTS = [
    "time", "event", "counters", "progress", "period", "start", "end", "timezone",
    "exclude_events", "date_order", "session_end", "duration", "duration_unit", "installed",
    "attributes", "revenue", "only",
]  # fmt: skip
# All that the built-in data or a user's file depends on, but the period.
PLAYTIME_PARAMETERS = ["size", "seed", "playtime_file", *_SHARED, *_PLAYTIME]
LOG_PARAMETERS = ["size", "seed", "events_file", "players_file", "group", *_SHARED, *_EVENTS]
LOG_PARAMETERS.remove("period")


class ReadingParameters(RunParameters):
    """Your files, and how to read them. An unset column is found by its name; "" means none."""

    model_config = ConfigDict(title="Your own files")

    playtime_file: File = Field(
        None, min_length=1, description="Your playtimes: a file, folder or glob."
    )
    events_file: File = Field(
        None, min_length=1, description="Your event log: a file, folder or glob."
    )
    players_file: File = Field(
        None, min_length=1, description="A table with a row for each player, and their group."
    )

    player: str | None = Field(None, description="The column of player ids.")
    count: str | None = Field(
        None, description="The column that says how many events, or players, a row stands for."
    )

    game: str | None = Field(None, description="The column of games.")
    playtime: str | None = Field(None, description="The column of playtimes.")
    unit: str | None = Field(
        None, description="The unit of playtime: hours, minutes, seconds or milliseconds."
    )
    censored: str | None = Field(
        None, description="A column that is true, or above zero, for players who are still playing."
    )
    repeated: Literal["sum", "greatest"] | None = Field(
        None, description="What to take of a player's several playtimes in one game."
    )
    catalogue: File = Field(
        None,
        description="A file of games, with any of name, kind, genres, tags, price and year.",
    )
    exclude_games: list[str] = Field([], description="Ids or names of games to set aside.")

    time: str | None = Field(None, description="The column of event times.")
    event: list[str] | None = Field(
        None, description="The column of event names, or the columns that hold their parts."
    )
    counters: list[str] | None = Field(
        None, description="Columns that each count one kind of event, besides the row's own."
    )
    progress: str | None = Field(
        None, description="The column of a player's progress, such as a level or a game week."
    )
    session_end: str | None = Field(None, description="The column of the times when sessions end.")
    duration: str | None = Field(None, description="Or the column of sessions' lengths.")
    duration_unit: str | None = Field(
        None, description="The unit of those lengths: hours, minutes, seconds or milliseconds."
    )
    group: str | None = Field(
        None,
        min_length=1,
        description="The column of groups to compare: in players_file if there is one, or else in "
        "the log.",
    )
    installed: str | None = Field(None, description="The column of players' install times.")
    attributes: list[str] | None = Field(
        None, description="Columns that describe the player, such as a platform or a country."
    )
    revenue: str | None = Field(None, description="The column of what was paid.")
    period: str = Field("month", description="The period: month, week, or days, as in 14d.")
    start: str | None = Field(
        None, description="The date on which the first period begins; earlier rows are set aside."
    )
    end: str | None = Field(None, description="The date from which rows are set aside.")
    timezone: str = Field("UTC", description="The zone in which periods and days are cut.")
    exclude_events: list[str] = Field(
        [], description="Names or patterns, such as debug*, of events to set aside."
    )
    only: list[str] = Field(
        [], description="Conditions such as platform=IOS, all of which a row must meet to be kept."
    )
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(
        None, description="Whether 03/04/21 has the day, the month or the year first."
    )

    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    delimiter: str | None = Field(None, description="The character between a text file's fields.")
    encoding: str | None = Field(None, description="The encoding of text files, such as cp1252.")
    sheet: str | None = Field(None, description="The sheet of a workbook to read.")
    column_names: list[str] = Field([], description="The columns of a file that has no header.")
    max_unreadable: float = Field(
        0.2, ge=0, le=1, description="The share of unreadable rows above which the run stops."
    )

    def playtime_options(self) -> dict[str, Any]:
        """Give the keyword arguments of `read_playtime`."""
        return {name: getattr(self, name) for name in _SHARED + _PLAYTIME}

    def event_options(self, **instead: Any) -> dict[str, Any]:
        """Give the keyword arguments of `read_events`, with these `instead` of the parameters."""
        options = {n: getattr(self, n) for n in _SHARED + _EVENTS if n not in instead}
        return options | {"group": None if self.players_file else self.group} | instead


class NewPlayerParameters(ReadingParameters):
    """Who is new, who has stopped, and what a session is. Retention and leaving share these."""

    model_config = ConfigDict(title="Following new players")

    session_gap_minutes: float = Field(
        30.0,
        gt=0,
        le=1440,
        description="Where the log has no ends or lengths of sessions, a longer pause ends one.",
    )
    quiet_days: int = Field(
        14, ge=1, le=3650, description="A player unseen for so many days is taken to have stopped."
    )
    new_from: str | None = Field(
        None,
        description="The date from which a player's first row means that they are new. For a "
        "launch, the log's first day.",
    )
    retention_days: list[Annotated[int, Field(ge=1, le=3650)]] = Field(
        [1, 7, 30], min_length=1, max_length=12, description="The days N of day-N retention."
    )
    cohort: Literal["day", "week", "month"] = Field(
        "week", description="Players who arrive in the same one form a cohort."
    )
