"""The parameters of the retention study."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, PositiveFloat

from playtime_core.studies.reading import ReadingParameters


class RetentionParameters(ReadingParameters):
    """What counts as a session and as a new player, and which groups are compared."""

    model_config = ConfigDict(title="The retention study")

    session_gap_minutes: float = Field(
        30.0,
        gt=0,
        le=1440,
        description="Where the log has no ends or lengths of sessions, a longer pause ends one.",
    )
    session_floor_minutes: float = Field(
        1.0, ge=0, description="Shorter sessions are left out of the fit, which allows for that."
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
    projection_days: int = Field(
        180, ge=2, le=3650, description="The day to which retention is projected."
    )
    control: str | None = Field(
        None,
        description="The group that the others are compared with. By default, one with a name "
        "such as control or baseline, or else the first by name.",
    )
    outcomes: list[str] | None = Field(
        None,
        description="The columns of players_file to compare. By default, all that hold numbers or "
        "true and false, but no ids or dates; with a log, none.",
    )
    randomised: bool = Field(
        False, description="Chance alone put players in their groups, so a difference is an effect."
    )
    planned_shares: list[PositiveFloat] = Field(
        [],
        description="The sizes that the groups were meant to have, as in 90,10: the control first, "
        "then by name. Unequal sizes need control. By default, equal.",
    )
