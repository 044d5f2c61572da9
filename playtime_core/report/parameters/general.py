"""Parameters of both studies."""

from typing import Literal

from pydantic import BaseModel, Field


class GeneralParameters(BaseModel):
    """Which data to use, and how to run."""

    source: Literal["simulated", "public"] = Field(
        "simulated", description="The data to use when no file is named. Public data is downloaded."
    )
    size: Literal["small", "paper"] = Field(
        "small", description="How much data to simulate: a little, or as much as the papers had."
    )
    playtime_file: str | None = Field(
        None, min_length=1, description="Your playtimes: a file, folder or glob."
    )
    events_file: str | None = Field(
        None, min_length=1, description="Your event log: a file, folder or glob."
    )
    seed: int = Field(
        0, ge=0, lt=2**31, description="Seeds the simulators, samples, folds and bootstraps."
    )
    resamples: int = Field(200, ge=20, description="Bootstrap rounds behind an interval or a test.")
    player_tables: bool = Field(
        True, description="Export tables with a row for each player. Turn it off to publish."
    )
    workers: int = Field(0, ge=0, description="Threads to use; 0 is one for each core.")
    scheduler: str | None = Field(
        None, description="The address of a Dask scheduler to send the parallel work to."
    )

    def origin(self, study: str) -> Literal["simulated", "public", "own"]:
        """Where a study's data comes from."""
        file = self.playtime_file if study == "playtime" else self.events_file
        return "own" if file else self.source
