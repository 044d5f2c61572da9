"""The parameters of the retention study."""

from pydantic import ConfigDict, Field, PositiveFloat

from playtime_core.studies.reading import NewPlayerParameters


class RetentionParameters(NewPlayerParameters):
    """What is fitted and projected, and which groups are compared."""

    model_config = ConfigDict(title="The retention study")

    session_floor_minutes: float = Field(
        1.0, ge=0, description="Shorter sessions are left out of the fit, which allows for that."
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
