"""What the overview says of this study, from the tables that its pages exported."""

from collections.abc import Iterator

from playtime_core.report.highlights import Bar, Brief, Highlight, of_100
from playtime_core.report.outline import Origin
from playtime_core.report.records import Records
from playtime_core.studies.credits import SESSION_LOGS, SIFA
from playtime_core.studies.phrases import duration, listing
from playtime_core.studies.retention import comparison
from playtime_core.studies.retention.parameters import RetentionParameters

MOST_DAYS = 4
POOR_MISS = 0.03


def highlights(records: Records, p: RetentionParameters, origin: Origin) -> Iterator[Highlight]:
    yield from _coming_back(records, named=origin != "own")
    yield from _forecast(records, named=origin != "own")
    yield from comparison.highlights(records, named=origin != "own")
    yield from _among_steam_games(records) if origin == "own" else ()


def _whom(records: Records, game: str, *, named: bool) -> tuple[str, str]:
    """What to call the arrivals, and any doubt."""
    of, table = f" of {game}" * named, records.table("overall_retention", "game", "are_new")
    if table.loc[table["game"] == game, "are_new"].any():
        return f"new players{of}", ""
    return f"players{of}, by first day seen", "The log does not show who is new. "


def _coming_back(records: Records, *, named: bool) -> Iterator[Highlight]:
    table = records.table("overall_retention", "game", "day", "players", "share")
    if (table := table[(table["players"] > 0) & (table["day"] > 0)]).empty:
        return
    game = table["game"].iloc[0]
    days = table[table["game"] == game].sort_values("day")[:MOST_DAYS]
    whom, doubt = _whom(records, game, named=named)
    shares = listing(f"{of_100(row.share)} on day {row.day}" for row in days.itertuples())
    yield Highlight(
        f"Of every 100 {whom}, {shares.replace(' on', ' play on', 1)}.",
        "overall_retention",
        "Of 100 players, those who play on that day",
        [Bar.of_100(f"day {row.day}", row.share) for row in days.itertuples()],
        f"{doubt}Day 0 is a player's first day. The figure for day {days['day'].iloc[-1]} rests on "
        f"{days['players'].iloc[-1]:,} players, who joined early enough for it to be measured.",
    )


def _forecast(records: Records, *, named: bool) -> Iterator[Highlight]:
    models = records.table("projection_models", "game", "model", "error")
    if models.empty:
        return
    game, best = models[["game", "model"]].iloc[0]
    curve = records.table("projection_1", "day", "observed", "low", "high", best)
    seen = curve.dropna(subset="observed")
    if len(seen) in (0, len(curve)):  # The log already reaches the day asked for.
        return
    middle, end = seen.iloc[len(seen) // 2], curve.iloc[-1]  # Few players reach the last day seen.
    whom, doubt = _whom(records, game, named=named)
    trust = f"the truth may lie anywhere from {100 * end['low']:.1f} to {100 * end['high']:.1f}"
    if (error := models["error"].iloc[0]) > POOR_MISS:
        trust += f". In a trial it missed by {of_100(error)} in 100, so do not rely on it"
    yield Highlight(
        f"If the trend holds, about {of_100(end[best])} of every 100 {whom} will play on day "
        f"{end['day']:.0f}.",
        "projection_1",
        "Of 100 players, those who play on that day",
        [
            *(
                Bar.of_100(f"day {r.day:.0f}, seen", r.observed, pale=True)
                for r in (seen.iloc[0], middle)
            ),
            Bar.of_100(f"day {end['day']:.0f}, forecast", end[best]),
        ],
        f"{doubt}This is a rough forecast from {len(seen)} days: {trust}. "
        "An update or a campaign can change it.",
    )


def _among_steam_games(records: Records) -> Iterator[Highlight]:
    for row in records.table("steam_place", "observed_median_hours", "shorter").itertuples():
        yield Highlight(
            f"Your typical new player has played for {duration(row.observed_median_hours)}, "
            f"longer than in {of_100(row.shorter)} of 100 Steam games.",
            "steam_place",
            "Of 100 Steam games",
            [
                Bar.of_100("played for less time", row.shorter),
                Bar.of_100("played for longer", 1 - row.shorter, pale=True),
            ],
            "As on Steam, this leaves out those who play for under 6 minutes. Most Steam games are "
            "paid for, and a free game may lose more players early.",
        )


BRIEF = Brief(
    "Do new players come back?",
    {
        "public": "The data is an unverified log of a mobile game's launch, and a test in Cookie "
        "Cats. That moved the first gate, where players must wait or pay, from level 30 "
        "(“gate_30”) to level 40 (“gate_40”).",
        "simulated": "The data is one simulated launch.",
    },
    [SIFA, "P. Fader and B. Hardie (2007). How to Project Customer Retention."],
    [
        SESSION_LOGS,
        "The launch of an unnamed mobile game: gamelaunch, from Peer Christensen's R package "
        "cohorts (MIT). Nothing else vouches for it.",
        "Cookie Cats: Tactile Entertainment's test, published through DataCamp.",
    ],
    highlights,
)
