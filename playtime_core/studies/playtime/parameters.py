"""Parameters of the playtime study."""

from pydantic import ConfigDict, Field, PositiveFloat, PositiveInt

from playtime_core.errors import InputError
from playtime_core.report.declaration import File
from playtime_core.studies.reading import ReadingParameters


class PlaytimeParameters(ReadingParameters):
    """Which games are fitted, and how their archetypes are found."""

    model_config = ConfigDict(title="The playtime study")

    resolution_hours: float | None = Field(
        None,
        gt=0,
        description="The step that your playtimes were rounded up to. Without it they are exact.",
    )
    floor_hours: float | None = Field(
        None, gt=0, description="Playtimes under this went unrecorded, and the fits allow for that."
    )
    min_players: int = Field(25, ge=2, description="The fewest players for a game to be fitted.")
    min_hour_bins: int = Field(
        4, ge=0, description="The fewest distinct whole hours for a game to be fitted."
    )
    n_archetypes: int = Field(4, ge=1, description="The number of archetypes, k.")
    archetype_counts: list[PositiveInt] = Field(
        [1, 2, 3, 4, 5, 6, 7, 8], min_length=1, description="The values of k to compare."
    )
    kernel_v: float = Field(1.0, gt=0, description="V, how fast the kernel falls with divergence.")
    kernel_w: float = Field(
        0.0, ge=-50, le=50, description="W, the kernel's shift. It only rescales the RSS."
    )
    kernel_v_values: list[PositiveFloat] = Field(
        [0.1, 0.3, 1.0, 3.0, 10.0], min_length=1, description="The values of V to compare."
    )
    restarts: int = Field(10, ge=1, description="Starting points tried for the archetypes.")
    my_games: list[str] = Field(
        [], description="Games of the data, by id or name, to place among the others."
    )
    my_playtime_file: File = Field(
        None, description="Playtimes of new games, to place among the others."
    )

    def check_filters(self) -> None:
        super().check_filters()
        for name in self.changed_of(["catalogue", "resolution_hours"]):
            if not (self.playtime_file or self.my_playtime_file):
                raise InputError(
                    f"{name} describes your own playtimes, and neither playtime_file nor "
                    "my_playtime_file is named. The built-in playtimes have their own."
                )
        if self.sample and (self.source != "public" or self.playtime_file):
            raise InputError(
                "sample chooses among the public playtimes. Set source to public, and name no "
                "playtime_file."
            )
