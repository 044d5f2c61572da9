"""The parameters of the leaving study."""

from pydantic import ConfigDict, Field

from playtime_core.studies.reading import NewPlayerParameters


class LeavingParameters(NewPlayerParameters):
    """The levels and steps of a funnel, and the days on which early signs are taken."""

    model_config = ConfigDict(title="The leaving study")

    level_order: list[str] = Field(
        [],
        description="The levels of the funnel, in order. By default numbers ascend, and names come "
        "as players reach them, less those that few reach or that are played out of turn.",
    )
    steps: list[str] = Field(
        [], max_length=50, description="Events that players should do in turn, as in a tutorial."
    )
    early_days: int = Field(
        3, ge=1, le=7, description="The number of a player's first days that can hold early signs."
    )
    attribute_day: int = Field(
        3, ge=0, le=365, description="The day on which an attribute that changes is taken again."
    )
