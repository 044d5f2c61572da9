"""The readers' options, as parameters of the report."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from playtime_core.errors import InputError
from playtime_core.reading.options import Column, EventOptions, PlaytimeOptions
from playtime_core.report.declaration import File, RunParameters

# Sessions cut at a pause cost a sort, so only a study that needs them asks for them.
_EVENTS = [name for name in EventOptions.model_fields if name != "session_gap_minutes"]
_ALWAYS = ["size", "seed", "memory_limit"]
# All that the built-in data or a user's file depends on, but the period.
PLAYTIME_PARAMETERS = [*_ALWAYS, "playtime_file", "catalogue", *PlaytimeOptions.model_fields]
LOG_PARAMETERS = [*_ALWAYS, "events_file", "players_file", *_EVENTS]
LOG_PARAMETERS.remove("period")
_TITLE = "Your own files"


class _Files(RunParameters):
    model_config = ConfigDict(title=_TITLE)

    playtime_file: File = Field(
        None, min_length=1, description="Your playtimes: a file, folder or glob."
    )
    events_file: File = Field(
        None, min_length=1, description="Your event log: a file, folder or glob."
    )
    players_file: File = Field(
        None, min_length=1, description="A table with a row for each player, and their group."
    )
    catalogue: File = Field(
        None,
        description="A file of games, with any of name, kind, genres, tags, price and year.",
    )


class ReadingParameters(EventOptions, PlaytimeOptions, _Files):
    """Your files, and how to read them. An unset column is found by its name; "" means none."""

    model_config = ConfigDict(title=_TITLE)

    session_gap_minutes: float = Field(
        30.0,
        gt=0,
        le=1440,
        description=EventOptions.model_fields["session_gap_minutes"].description,
    )
    group: Column = Field(
        None,
        min_length=1,
        description="The column of groups to compare: in players_file if there is one, or else in "
        "the log.",
    )

    def check_filters(self) -> None:
        for name in self.changed_of(["only", "exclude_players"]):
            if not self.events_file:
                raise InputError(
                    f"{name} chooses among the rows of your own log, and no events_file is named. "
                    "To count some players of other data, edit the study's shared notebook, whose "
                    "name begins with _."
                )

    def playtime_options(self) -> dict[str, Any]:
        """Give the keyword arguments of `read_playtime`."""
        names = [*PlaytimeOptions.model_fields, "catalogue", "memory_limit"]
        return {name: getattr(self, name) for name in names}

    def event_options(self, **instead: Any) -> dict[str, Any]:
        """Give the keyword arguments of `read_events`, with these `instead` of the parameters."""
        names = [name for name in [*_EVENTS, "memory_limit"] if name not in instead]
        options = {name: getattr(self, name) for name in names}
        return options | {"group": None if self.players_file else self.group} | instead


class NewPlayerParameters(ReadingParameters):
    """Who has stopped, and the days and cohorts to count. Retention and leaving share these."""

    model_config = ConfigDict(title="Following new players")

    quiet_days: int = Field(
        14, ge=1, le=3650, description="A player unseen for so many days is taken to have stopped."
    )
    retention_days: list[Annotated[int, Field(ge=1, le=3650)]] = Field(
        [1, 7, 30], min_length=1, max_length=12, description="The days N of day-N retention."
    )
    cohort: Literal["day", "week", "month"] = Field(
        "week", description="Players who arrive in the same one form a cohort."
    )
