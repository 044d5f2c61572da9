"""The one declaration of the reading options.

The readers' keywords and their help, the report's parameters, the manual's list and what a model
keeps all come from here.
"""

import inspect
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import Annotated, Any, Literal, Self, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from playtime_core.errors import InputError
from playtime_core.words import nearest

Reader = TypeVar("Reader", bound=Callable[..., Any])


class Mark(Enum):
    COLUMN = "It names the column, or the columns, that play the role of the same name."
    NOT_IN_MODEL = "A model does not keep it, as it has no bearing on a newer log's list."


Column = Annotated[str | None, Mark.COLUMN]
Columns = Annotated[list[str] | None, Mark.COLUMN]


class FileOptions(BaseModel):
    """What both readers take."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    player: Column = Field(None, description="The column of player ids.")
    count: Column = Field(
        None, description="The column that says how many events, or players, a row stands for."
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    delimiter: str | None = Field(None, description="The character between a text file's fields.")
    encoding: str | None = Field(None, description="The encoding of text files, such as cp1252.")
    sheet: str | None = Field(None, description="The sheet of a workbook to read.")
    column_names: list[str] = Field([], description="The columns of a file that has no header.")
    max_unreadable: float = Field(
        0.2, ge=0, le=1, description="The share of unreadable rows above which reading stops."
    )

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        """Check the keywords of a call in Python."""
        if unknown := [name for name in keywords if name not in cls.model_fields]:
            like = nearest(unknown[0], cls.model_fields)
            raise InputError(f"There is no option {unknown[0]}. Did you mean {like}?")
        values = {name: cls._as_declared(name, value) for name, value in keywords.items()}
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            raise InputError(
                f"{name} is {keywords[name]!r}. {problem['msg']}. "
                f"{cls.model_fields[name].description}"
            ) from None

    @classmethod
    def _as_declared(cls, name: str, value: Any) -> Any:
        """Take one item or any sequence for a list, and a date or a path for its text."""
        field = cls.model_fields[name]
        kinds = (field.annotation, *get_args(field.annotation))
        if value is None:
            return field.default
        if name == "column_names" and isinstance(value, str):
            return value.split(",") if value else []
        if any(get_origin(kind) is list for kind in kinds):
            is_single = isinstance(value, str | os.PathLike) or not isinstance(value, Iterable)
            items = [value] if is_single else value
            if name == "exclude_players" and hasattr(items, "columns"):  # Rows of `log.players`.
                items = items.index
            return [str(item) for item in items if item is not None]
        return str(value) if str in kinds else value

    @classmethod
    def accepts(cls, name: str, value: object) -> bool:
        """Whether a stored value is of this option's type."""
        try:
            cls.model_validate({name: value}, strict=True)
        except ValidationError:
            return False
        return True

    @classmethod
    def marked(cls, mark: Mark) -> list[str]:
        return [name for name, field in cls.model_fields.items() if mark in field.metadata]

    def columns(self) -> dict[str, list[str]]:
        """The columns that the user named for each role. An empty list means none."""
        named = {}
        for role in self.marked(Mark.COLUMN):
            if (value := getattr(self, role)) is not None:
                names = [value] if isinstance(value, str) else value
                named[role] = [name for name in names if name]
        return named


class PlaytimeOptions(FileOptions):
    """The options of `read_playtime`."""

    game: Column = Field(None, description="The column of games.")
    playtime: Column = Field(None, description="The column of playtimes.")
    unit: str | None = Field(
        None, description="The unit of playtime: hours, minutes, seconds or milliseconds."
    )
    censored: Column = Field(
        None, description="A column that is true, or above zero, for players who are still playing."
    )
    repeated: Literal["sum", "greatest"] | None = Field(
        None, description="What to take of a player's several playtimes in one game."
    )
    exclude_games: list[str] = Field([], description="Ids or names of games to set aside.")


class EventOptions(FileOptions):
    """The options of `read_events`."""

    time: Column = Field(None, description="The column of event times.")
    event: Columns = Field(
        None, description="The column of event names, or the columns that hold their parts."
    )
    counters: Columns = Field(
        None, description="Columns that each count one kind of event, besides the row's own."
    )
    progress: Column = Field(
        None, description="The column of a player's progress, such as a level or a game week."
    )
    won: Annotated[list[str] | None, Mark.NOT_IN_MODEL] = Field(
        None, description="Names or patterns of the events that end an attempt at a level in a win."
    )
    lost: Annotated[list[str] | None, Mark.NOT_IN_MODEL] = Field(
        None, description="Those of the events that end one in a loss."
    )
    session_end: Column = Field(None, description="The column of the times when sessions end.")
    duration: Column = Field(None, description="Or the column of sessions' lengths.")
    duration_unit: str | None = Field(
        None, description="The unit of those lengths: hours, minutes, seconds or milliseconds."
    )
    session_gap_minutes: Annotated[float | None, Mark.NOT_IN_MODEL] = Field(
        None,
        gt=0,
        le=1440,
        strict=True,
        description="If the log has no ends or durations of sessions, a longer pause ends one.",
    )
    group: Annotated[Column, Mark.NOT_IN_MODEL] = Field(
        None, description="The column of groups to compare, such as a build or the arm of a test."
    )
    installed: Column = Field(None, description="The column of players' install times.")
    new_from: Annotated[str | None, Mark.NOT_IN_MODEL] = Field(
        None,
        description="The date from which a player's first row means that they are new. For a "
        "launch, the log's first day.",
    )
    attributes: Annotated[Columns, Mark.NOT_IN_MODEL] = Field(
        None, description="Columns that describe the player, such as a platform or a country."
    )
    revenue: Column = Field(None, description="The column of amounts of money.")
    amounts: list[str] = Field(
        [],
        description="How to take an event's amount, as in video_watched=advert. The kinds are "
        "purchase, refund, advert and none.",
    )
    transaction: Column = Field(
        None, description="The column of transaction ids, by which a payment counts once."
    )
    period: Annotated[str, Mark.NOT_IN_MODEL] = Field(
        "month", description="The period: month, week, or days, as in 14d."
    )
    start: str | None = Field(
        None, description="The date on which the first period begins; earlier rows are set aside."
    )
    end: Annotated[str | None, Mark.NOT_IN_MODEL] = Field(
        None, description="The date from which rows are set aside."
    )
    timezone: str = Field("UTC", description="The zone in which periods and days are cut.")
    exclude_events: list[str] = Field(
        [], description="Names or patterns, such as debug*, of events to set aside."
    )
    play_events: list[str] = Field(
        [], description="Names or patterns of events that are play, though they seem a server's."
    )
    exclude_players: list[str] = Field(
        [], description="Ids of players to set aside, such as testers, or a file of them."
    )
    only: list[str] = Field(
        [],
        description="Conditions such as platform=IOS, is_qa!=true or build>=1.0.10, all of which a "
        "row must meet to be kept.",
    )
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(
        None, description="Whether 03/04/21 has the day, the month or the year first."
    )


def taking(options: type[FileOptions]) -> Callable[[Reader], Reader]:
    """Show a reader's `**keywords` as these options, in its signature and its help."""

    def describe(reader: Reader) -> Reader:
        signature = inspect.signature(reader)
        data, *own, _ = signature.parameters.values()
        keywords, lines = [], [inspect.cleandoc(reader.__doc__ or "")]
        for name, field in options.model_fields.items():
            keywords.append(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
            )
            lines += textwrap.wrap(f"{name}: {field.description}", 96, subsequent_indent="    ")
        reader.__dict__["__signature__"] = signature.replace(parameters=[data, *keywords, *own])
        reader.__doc__ = "\n".join(lines)
        return reader

    return describe
