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
_EVERY_GAME = "weibull_in_every_game"
_MEDIAN = "observed_median_hours"
_BANDS = {"under 2 hours": 2, "2 to 10 hours": 10, "10 to 35 hours": 35, "35 or more": np.inf}
_TYPICAL = "The typical player is the middle one: half have played less, and half more."


def highlights(records: Records, p: PlaytimeParameters, origin: Origin) -> Iterator[Highlight]:
    if p.my_games or p.my_playtime_file:
        yield from _my_games(records.table("my_games", "game", _MEDIAN, "percentile"))
    yield from _typical(records.table("long_play", "game", "players", _MEDIAN))
    if origin == "own":
        yield from _keenest(records.table("concentration", "share_of_playtimes", "share_of_hours"))
    else:
        yield from _one_formula(records, p)


def _my_games(table: pd.DataFrame) -> Iterator[Highlight]:
    if len(table := table.dropna(subset=[_MEDIAN, "percentile"])):
        first = table.iloc[0]
        yield Highlight(
            f"The typical player of {first['game']} has played for "
            f"{_hours(first[_MEDIAN])}, longer than in "
            f"{of_100(first['percentile'] / 100)} of 100 other games.",
            "my_games",
            "Of 100 other games, those played for less time",
            [Bar.of_100(row.game, row.percentile / 100) for row in table[:MOST_NAMED].itertuples()],
        )


def _typical(games: pd.DataFrame) -> Iterator[Highlight]:
    hours = games[_MEDIAN]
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
        each = list(zip(games["game"], games[_MEDIAN], strict=True))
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


def _one_formula(records: Records, p: PlaytimeParameters) -> Iterator[Highlight]:
    """The best is that of every reading of these same games that was tried."""
    found = [
        one["value"]
        for one in records.section("findings")
        if one["claim"] == _EVERY_GAME and one.get("value", np.nan) >= 0
    ]
    if not found:
        return
    others = records.choices().reindex(columns=["id", "min_players", "value"])
    same_games = (others["id"] == _EVERY_GAME) & (others["min_players"] == str(p.min_players))
    best = max([*found, *others.loc[same_games, "value"]])
    verdict = "it could fit all" if best >= 1 else f"it fits at best {of_100(best)} in 100"
    floors = "with and without" if same_games.any() else "with" if p.floor_hours else "without"
    yield Highlight(
        "The paper says that one formula describes how players drop away in every game. "
        f"Of these games, {verdict}.",
        "family_tests",
        "Of 100 games, those that the formula could fit",
        [
            Bar.of_100("the paper", 1, pale=True),
            Bar.of_100("here, on the kindest reading", best),
            Bar.of_100("here, as recorded", found[0]),
        ],
        f"We read the playtimes as recorded and in whole hours, {floors} an allowance for very "
        "short ones that went unrecorded.",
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
