"""A simulated, Steam-like catalogue whose truth is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from playtime_core.reading import PlaytimeData, read_playtime

RESOLUTION_HOURS = 0.1

# Round figures, picked to be told apart. They are not fitted to any data or to the paper.
PROFILES = pd.DataFrame(
    [
        ("tried and dropped", 0.70, 2.5, 0.35, "Casual"),
        ("played to the credits", 2.00, 8.0, 0.15, "Adventure"),
        ("slow fade", 0.85, 16.0, 0.25, "Action"),
        ("hobby", 0.65, 110.0, 0.25, "Strategy"),
    ],
    columns=["profile", "shape", "scale_hours", "share", "genre"],
).set_index("profile")
_NOT_GAMES = {"demo": (1.8, 0.7), "tool": (0.5, 4.0)}
_GENRES = [*PROFILES["genre"], "Indie", "RPG", "Simulation"]
_SIZES = {"small": (320, 300), "paper": (3250, 16_000)}  # titles, and their median players


@dataclass(frozen=True)
class SimulatedPlaytime:
    """The simulated playtimes, and for each title the profile, shape and scale behind them."""

    data: PlaytimeData
    truth: pd.DataFrame


def simulate_playtime(*, size: str = "small", seed: int = 0) -> SimulatedPlaytime:
    """Draw titles around the planted profiles, then each title's players.

    Playtimes are Weibull, rounded up to a tenth of an hour. Each player is observed for an
    independent, exponential time; one who has not stopped by then is still playing. One title in
    twenty is a demo and one in fifty a tool, and a few have no players, or too few to fit.
    """
    rng = np.random.default_rng(seed)
    truth = _titles(rng, *_SIZES[size])
    laws = truth[["shape", "scale_hours", "players"]].itertuples(index=False)
    drawn = [_playtimes(rng, *law) for law in laws]
    steps, censored, players = np.hstack(drawn)
    game = np.repeat(np.arange(len(truth)), [part.shape[1] for part in drawn])
    rows = pd.DataFrame(
        {
            "game": pd.Categorical.from_codes(game, truth.index),
            "hours": (steps * RESOLUTION_HOURS).round(6),
            "censored": censored == 1,
            "players": players,
        }
    )
    catalogue = truth[["kind", "genres"]].reset_index()
    data = read_playtime(rows, censored="censored", catalogue=catalogue)
    return SimulatedPlaytime(data, truth[["profile", "kind", "shape", "scale_hours"]])


def _titles(rng: np.random.Generator, n_titles: int, median_players: int) -> pd.DataFrame:
    kind = rng.choice(["game", "demo", "tool"], n_titles, p=[0.93, 0.05, 0.02])
    profile = rng.choice(PROFILES.index.to_numpy(), n_titles, p=PROFILES["share"])
    centre = PROFILES.loc[profile, ["shape", "scale_hours"]].to_numpy(copy=True)
    for name, parameters in _NOT_GAMES.items():
        centre[kind == name], profile[kind == name] = parameters, name
    shape, scale_hours = (centre * rng.lognormal(0, [0.08, 0.22], (n_titles, 2))).T
    players = np.ceil(rng.lognormal(np.log(median_players), 1.2, n_titles)).astype(int)
    obscure = rng.random(n_titles) < 0.05
    players[obscure] = rng.integers(1, 25, obscure.sum())
    players[79::80] = 0
    names = [f"Simulated {name} {number:04d}" for number, name in enumerate(kind, start=1)]
    columns = {"profile": profile, "kind": kind, "shape": shape, "scale_hours": scale_hours}
    return pd.DataFrame(
        columns | {"players": players, "genres": [_genres(rng, name) for name in profile]},
        index=pd.Index(names, name="game"),
    )


def _genres(rng: np.random.Generator, profile: str) -> tuple[str, ...]:
    usual = PROFILES["genre"].get(profile)
    return tuple(genre for genre in _GENRES if rng.random() < (0.75 if genre == usual else 0.15))


def _playtimes(
    rng: np.random.Generator, shape: float, scale_hours: float, players: int
) -> np.ndarray:
    """Rows of steps of the resolution, censoring and players. Those who never played come first."""
    stops_at = scale_hours * rng.weibull(shape, players)
    watched_for = rng.exponential(25 * scale_hours, players)
    steps = np.ceil(np.minimum(stops_at, watched_for) / RESOLUTION_HOURS).astype(np.int64)
    counts = np.bincount(2 * steps + (watched_for < stops_at), minlength=1)
    counts[0] = 1 + rng.poisson(0.4 * players)
    code = np.flatnonzero(counts > 0)
    return np.array([code // 2, code % 2, counts[code]])
