"""What the overview says of this study, from the tables that its pages exported."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from playtime_core.report.highlights import Bar, Brief, Highlight, of_100
from playtime_core.report.outline import Origin
from playtime_core.report.records import Records
from playtime_core.studies.credits import SIFA
from playtime_core.studies.playtime.parameters import PlaytimeParameters

MOST_NAMED = 5
_BANDS = {"under 2 hours": 2, "2 to 10 hours": 10, "10 to 35 hours": 35, "35 or more": np.inf}
_TYPICAL = "The typical player is the middle one: half have played less, and half more."


def highlights(records: Records, p: PlaytimeParameters, origin: Origin) -> Iterator[Highlight]:
    if p.my_games or p.my_playtime_file:
        yield from _my_games(records.table("my_games", "game", "median_hours", "percentile"))
    yield from _typical(records.table("long_play", "game", "players", "observed_median_hours"))
    if origin == "own":
        yield from _keenest(records.table("concentration", "share_of_playtimes", "share_of_hours"))
    else:
        yield from _one_formula(records)


def _my_games(table: pd.DataFrame) -> Iterator[Highlight]:
    if len(table := table.dropna(subset=["median_hours", "percentile"])):
        first = table.iloc[0]
        yield Highlight(
            f"The typical player of {first['game']} is estimated to play for "
            f"{_hours(first['median_hours'])} in all, longer than in "
            f"{of_100(first['percentile'] / 100)} of 100 other games.",
            "my_games",
            "Of 100 other games, those played for less time",
            [Bar.of_100(row.game, row.percentile / 100) for row in table[:MOST_NAMED].itertuples()],
        )


def _typical(games: pd.DataFrame) -> Iterator[Highlight]:
    hours = games["observed_median_hours"]
    if len(games) > MOST_NAMED:
        counts = pd.cut(hours, [0, *_BANDS.values()], right=False).value_counts(sort=False)
        yield Highlight(
            f"In {(hours < 10).sum():,} of the {len(games):,} games, the typical player has played "
            "for less than 10 hours.",
            "long_play",
            "Games, by how long their typical player has played",
            [
                Bar(band, count, f"{count:,}", pale=limit > 10)
                for (band, limit), count in zip(_BANDS.items(), counts, strict=True)
            ],
            f"{_TYPICAL} Games with too little data are left out.",
            full=len(games),
        )
    elif len(games):
        games = games.sort_values("players", ascending=False, kind="stable")
        each = list(zip(games["game"], games["observed_median_hours"], strict=True))
        which = ", the game with the most players," if each[1:] else ""
        yield Highlight(
            f"The typical player of {each[0][0]}{which} has played for {_hours(each[0][1])}.",
            "long_play",
            "How long the typical player has played",
            [Bar(game, median, _hours(median)) for game, median in each],
            _TYPICAL,
            full=hours.max() or 1,
        )


def _keenest(table: pd.DataFrame) -> Iterator[Highlight]:
    if len(table):
        held = 1 - np.interp(0.9, [0, *table["share_of_playtimes"]], [0, *table["share_of_hours"]])
        yield Highlight(
            f"The tenth of players who play longest account for about {of_100(held)} of every 100 "
            "hours played.",
            "concentration",
            "Of 100 hours played",
            [Bar.of_100("that tenth", held), Bar.of_100("all others", 1 - held, pale=True)],
            "A player of several games counts once for each.",
        )


def _one_formula(records: Records) -> Iterator[Highlight]:
    found = (one for one in records.section("findings") if one["claim"] == "weibull_in_every_game")
    if (first := next(found, None)) and first.get("value", np.nan) >= 0:
        share, low, high = (of_100(first[name]) for name in ("value", "low", "high"))
        verdict = "it could fit all" if first["value"] >= 1 else f"it fits at best {share} in 100"
        yield Highlight(
            "The paper says that one formula describes how players drop away in every game. "
            f"Of these games, {verdict}.",
            "family_tests",
            "Of 100 games, those that the formula fits",
            [Bar.of_100("the paper", 1, pale=True), Bar.of_100("here, at best", first["value"])],
            f"Other games like these could give {low} to {high}. The figure also depends on "
            "whether the very shortest playtimes were recorded.",
        )


def _hours(hours: float) -> str:
    amount, unit = (hours, "hour") if hours >= 1 else (60 * hours, "minute")
    spelt = f"{amount:,.0f}" if amount >= 10 else f"{amount:.2g}"
    return f"{spelt} {unit}{'s' * (spelt != '1')}"


_REPEATS = "This repeats the playtime paper (Sifa, Bauckhage and Drachen, 2014)"
BRIEF = Brief(
    "How long do people play a game?",
    {"public": f"{_REPEATS} on Steam games.", "simulated": f"{_REPEATS} on simulated games."},
    [SIFA],
    [
        "Steam playtimes: Tamber's Steam Video Games set, repacked by Arthur Fortes. The Steam "
        "catalogue is attributed to the McAuley lab at UC San Diego."
    ],
    highlights,
)
