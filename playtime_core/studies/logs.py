"""The log that a page analyses: the user's, or a built-in game's."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from playtime_core.data import launches, simulated_launch, telemetry
from playtime_core.data.download import fetch
from playtime_core.data.simulated_events import GAMES, SimulatedGame, simulate_events
from playtime_core.data.simulated_leaving import ATTRIBUTES, simulate_launch_events
from playtime_core.log import EventLog, caveats, missing_days, read_events, slight_caveats
from playtime_core.report.page.remembering import remember
from playtime_core.studies.first_page import SKIPPING_HOLES
from playtime_core.studies.own_data import read_with
from playtime_core.studies.reading import ReadingParameters

if TYPE_CHECKING:
    from playtime_core.report.page.pages import Page

CALENDAR = ["period", "start", "end", "timezone"]
_SURVEY = (
    "'s log holds volunteers for a survey (Vuorre, Johannes, Magnusson and Przybylski 2021, CC BY "
    "4.0), and is no fair sample of players."
)
# Each public log's reader, its file, and what a page says of it.
PUBLIC: dict[str, tuple[Callable[..., EventLog], str, str]] = {
    telemetry.OUTRIDERS: (
        telemetry.load_outriders,
        telemetry.TELEMETRY_FILES[0],
        f"Outriders is a shooter. The game{_SURVEY} Each session, quest, expedition, emote, death "
        "and down is an event, solo or co-op. Progress is the main quests completed so far.",
    ),
    telemetry.GRAN_TURISMO: (
        telemetry.load_gran_turismo,
        telemetry.TELEMETRY_FILES[1],
        f"Gran Turismo Sport is a racing game. The game{_SURVEY} Its only events are sessions, in "
        "three bands of length.",
    ),
    telemetry.FORZA: (
        telemetry.load_forza,
        telemetry.FORZA_FILE,
        f"Forza Horizon 4 is a racing game. The game{_SURVEY}",
    ),
    launches.LAUNCH: (
        launches.load_launch,
        launches.LAUNCH_FILE,
        "The mobile game's launch is from Peer Christensen's R package cohorts. Nothing else "
        "vouches for the data.",
    ),
    launches.HERO_COLI: (
        launches.load_hero_coli,
        launches.HERO_COLI_FILE,
        "Hero.Coli is an educational game of the CRI in Paris, with eight checkpoints (CC0). An id "
        "may be one sitting rather than one person, since only three are seen on a second day, and "
        "the game's testers are not removed.",
    ),
}


def open_log(page: "Page", *, game: str = "", **options: Any) -> EventLog:
    """Read the page's game with `read_log`, and say where it comes from and what it lacks.

    `game` is for a page that runs once, and so has none of its own.
    """
    game = page.game or game
    if page.origin == "own" and not page.parameters.events_file:
        page.stop("This page needs a log of events or sessions. Give one with --events.")
    if not game:
        page.stop("No public log suits this page. Set source to simulated, or give your own log.")
    if not is_readable(game):
        page.stop('This page needs the public log of a launch: pip install "playtime-core[public]"')
    page.say(PUBLIC[game][2] if game in PUBLIC else "")
    log = read_log(game, page.parameters, **options)
    slight, holes = slight_caveats(log), missing_days(log)
    for text in caveats(log):
        page.doubt(text, is_slight=text in slight, spares=SKIPPING_HOLES if text == holes else ())
    return log


def read_log(game: str, p: ReadingParameters, by_event: bool = False, **options: Any) -> EventLog:
    """Read it with these options over the parameters. A built-in log's columns are known.

    The simulated launch has a row for each session, or else is `by_event`.
    """
    if p.events_file:
        options = p.event_options(**options)
        return read_with(read_events, p.events_file, options)
    usual = [name for name in (*CALENDAR, "exclude_events", "memory_limit") if name not in options]
    options = p.changed_of(usual) | {name: one for name, one in options.items() if one is not None}
    if game in PUBLIC:
        return remember(PUBLIC[game][0])(**options)
    if game == simulated_launch.NAME:
        options = {"new_from": simulated_launch.FIRST_DAY} | options
        return remember(_launch)(p.seed, by_event, **options)
    return remember(simulated_log)(recipes(p)[game], p.seed, **options)


def recipes(p: ReadingParameters) -> dict[str, SimulatedGame]:
    return {game.name: game for game in GAMES[p.size]}


def simulated_log(game: SimulatedGame, seed: int, **options: Any) -> EventLog:
    return read_events(simulate_events(game, seed=seed), **options)


def _launch(seed: int, by_event: bool, **options: Any) -> EventLog:
    if by_event:
        return read_events(simulate_launch_events(seed=seed), attributes=ATTRIBUTES, **options)
    return read_events(simulated_launch.simulate_launch(seed=seed), group="arm", **options)


def is_readable(game: str) -> bool:
    return game != launches.LAUNCH or find_spec("rdata") is not None


def public_files(games: list[str]) -> list:
    """Download these games' logs."""
    return [fetch(PUBLIC[game][1]) for game in games if is_readable(game)]
