"""Write the README's example log: ten weeks of the simulated running game, with its troubles."""

from pathlib import Path

from playtime_core.data.running_game import RunningGame

EXAMPLE = Path("data/examples/simulated-running-game.parquet")
GAME = RunningGame(seed=0, installs_per_day=60, dated_attribute=False)

if __name__ == "__main__":
    # The order, the unit and the encodings only make the file smaller.
    events = GAME.events.sort_values(["player", "time"], kind="stable")
    events.astype({"time": "datetime64[ms]"}).to_parquet(
        EXAMPLE,
        index=False,
        compression="zstd",
        compression_level=19,
        use_dictionary=list(events.columns.drop("time")),
        column_encoding={"time": "DELTA_BINARY_PACKED"},
    )
