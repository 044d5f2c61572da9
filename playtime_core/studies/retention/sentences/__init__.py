"""The pages' computed sentences."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from playtime_core.data.launches import COOKIE_CATS, LAUNCH
from playtime_core.data.reading.event_log import EventLog
from playtime_core.data.reading.newcomers import BY_DATE, BY_GAPS, BY_INSTALL
from playtime_core.studies.intervals import Interval
from playtime_core.studies.phrases import duration, listing
from playtime_core.studies.retention import STUDY
from playtime_core.studies.retention.parameters import RetentionParameters
from playtime_core.studies.retention.sentences.groups import (  # noqa: F401
    NO_GROUP,
    are_shares,
    differences_to_read,
    groups_answer,
    on_gaps,
    on_players,
    on_sizes,
)
from playtime_core.studies.retention.steps import lengths, projecting
from playtime_core.studies.retention.steps.arrivals import Followed
from playtime_core.studies.retention.steps.placing import NEW, TIMED

NO_HOURS = (
    "No session has a length, so time played is not known. That needs several timed events in a "
    "session, or a column of ends or durations: set session_end, or duration and duration_unit."
)
_SETTLE = (
    "To settle who is new, set installed to a column of install times or, if the log begins at the "
    "launch, set new_from to its first day."
)
_SOURCES = {
    LAUNCH: "The mobile game's launch is from Peer Christensen's R package cohorts. Nothing "
    "else vouches for the data.",
    COOKIE_CATS: "In Cookie Cats, Tactile Entertainment moved the first gate, at which players "
    "must wait or pay, from level 30 to level 40. The data was published through DataCamp.",
}
_RECRUITED = (
    "The logs of {} hold volunteers for a survey (Vuorre, Johannes, Magnusson and Przybylski "
    "2021), not a fair sample of players."
)


def no_log(p: RetentionParameters) -> str:
    if STUDY.origin(p) == "public":
        return (
            'This page needs the public log of a launch. Run: pip install "playtime-core[public]"'
        )
    return "This page needs a log of events or sessions. Give one with --events, beside --players."


def provenance(names: Iterable[str], p: RetentionParameters) -> str:
    if STUDY.origin(p) != "public":
        return ""
    others = [name for name in names if name not in _SOURCES]
    sources = [_SOURCES[name] for name in names if name in _SOURCES]
    return " ".join(sources + [_RECRUITED.format(listing(others))] * bool(others))


def on_sessions(logs: Mapping[str, EventLog], *, gap_minutes: float) -> Iterator[str]:
    for name, log in logs.items():
        if not lengths.has_hours(log):
            yield NO_HOURS
        elif lengths.CUT in set(lengths.session_account(log)["outcome"]):
            yield (
                f"{name}: a pause of over {gap_minutes:g} minutes ends a session. Play after a "
                f"session's last event is not seen, so all times are too short, and "
                f"{lengths.share_without_length(log):.0%} of sessions have no length at all."
            )


def on_new_players(games: Mapping[str, Followed]) -> Iterator[str]:
    for name, game in games.items():
        new, others = len(game.new.names), len(game.everyone.names) - len(game.new.names)
        dates = (
            f"from {game.new_from:%Y-%m-%d} to {game.last_day:%Y-%m-%d}, the log's last whole day."
        )
        why = {
            BY_INSTALL: f"{new:,} players are new, by installs {dates}",
            BY_DATE: f"{new:,} players count as new, first seen {dates}",
            BY_GAPS: f"{new:,} players count as new, first seen {dates} The gaps between players' "
            "visits show that at least nine in ten of those are.",
        }
        if game.are_new:
            left = f" The {others:,} others are left out." * bool(others)
            settle = f" {_SETTLE}" * (game.evidence == BY_GAPS)
            yield f"{name}: {why[game.evidence]}{left}{settle}"


def doubts(games: Mapping[str, Followed]) -> Iterator[str]:
    if unknown := [name for name, game in games.items() if not game.are_new]:
        yield (
            f"{listing(unknown)}: the log does not show who is new, so retention is by first day "
            f"seen, and may be that of old players. {_SETTLE}"
        )
    for name, game in games.items():
        if game.are_new and not len(game.new.names):
            yield f"{name}: nobody is new from {game.new_from:%Y-%m-%d} to the last whole day."
        if len(days := game.passed_over):
            yield (
                f"{name}: the log is not whole on {listing(days[:5].strftime('%Y-%m-%d'))}"
                f"{f' ({len(days):,} days in all)' if len(days) > 5 else ''}. Such days count "
                "neither way."
            )


def on_session_fits(fits: Mapping[str, lengths.SessionFit | None]) -> Iterator[str]:
    for name, fit in fits.items():
        if not fit:
            yield f"{name}: the sessions over the floor are too few, or too alike, for a fit."
        elif fit.ks_of_two < fit.ks.value / 2:
            yield (
                f"{name}: one Weibull is off by up to {100 * fit.ks.value:.1f} in 100 sessions, "
                f"and a mixture of two by {100 * fit.ks_of_two:.1f}."
            )


def on_totals(
    fits: pd.DataFrame, games: Mapping[str, Followed], *, quiet_days: int
) -> Iterator[str]:
    for name, game in games.items():
        if not game.are_new:
            yield f"{name}: total playtime is not fitted, as that needs new players."
        elif game.days <= quiet_days:
            yield (
                f"{name}: new players were followed for at most {game.days} days, too few to tell "
                f"who has stopped. That takes more than quiet_days, which is {quiet_days}."
            )
        elif name not in fits.index or fits.at[name, "status"] != "ok":
            why = fits.at[name, "status"] if name in fits.index else "no new players"
            yield f"{name}: total playtime has no fit ({why})."


def playtime_answer(
    typical: pd.DataFrame,
    fits: pd.DataFrame,
    checks: Mapping[str, pd.DataFrame],
    places: Mapping[str, pd.DataFrame],
) -> str:
    """Times are quoted where most sessions have a length; totals, if most new players stopped."""
    passes = {name: table.set_index("needs")["passes"] for name, table in checks.items()}
    medians = typical.set_index("game")["median_session_minutes"]
    ends = [
        f"{minutes:.{int(minutes < 10)}f} minutes in {game}"
        for game, minutes in medians.items()
        if passes[game][TIMED]
    ]
    parts = [f"Half of sessions end within {listing(ends)}."] * bool(ends)
    if untimed := [name for name in passes if not passes[name][TIMED]]:
        parts.append(
            f"Most sessions of {listing(untimed)} have no length, so time played is unknown."
        )
    for name, fit in fits[fits["status"] == "ok"].iterrows():
        if passes[name][[NEW, TIMED]].all() and fit["still_playing"] < fit["players"] / 2:
            parts.append(
                f"By the fitted curve, half of new players stop within "
                f"{duration(fit['median_hours'])} of play."
            )
    for name, place in places.items():
        share = Interval(*place[["shorter", "shorter_low", "shorter_high"]].iloc[0])
        parts.append(
            f"The observed median of {name} is longer than that of {share:.0%} of the Steam games. "
            f"Its fitted curve has the archetype “{place['archetype'].iloc[0]}”."
        )
    if unranked := [name for name in checks if name not in places]:
        failed = [set(checks[name].query("not passes")["needs"]) for name in unranked]
        needs = [one for one in checks[unranked[0]]["needs"] if one in set.intersection(*failed)]
        parts.append(
            f"{'They are' if unranked[1:] else 'It is'} not ranked among the Steam games"
            + (f": that needs {listing(needs)}." if needs else ".")
        )
    return " ".join(parts)


def cohorts_answer(overall: Mapping[str, pd.DataFrame], games: Mapping[str, Followed]) -> str:
    parts = []
    for name, table in overall.items():
        game, seen = games[name], table[table["players"] > 0]
        whom = "new players" if game.are_new else "players, counted from their first day seen,"
        shares = [f"{100 * row.share:.0f} on day {row.day}" for row in seen.itertuples()]
        if shares:
            parts.append(
                f"Of 100 {whom} in {name}, {listing(shares).replace(' on', ' play on', 1)}."
            )
        if len(waiting := table.loc[table["players"] == 0, "day"]):
            parts.append(
                f"No {'new ' * game.are_new}player of {name} has day {waiting.iloc[0]} on a whole "
                f"day of the log, in which they were followed for {game.days} days."
            )
    return " ".join(parts)


def not_projected(
    counts: Mapping[str, projecting.Counts], games: Mapping[str, Followed]
) -> list[str]:
    least = projecting.LEAST_PLAYERS
    return [
        f"{name} is not projected. That needs {least} new players to have reached day "
        f"{projecting.LEAST_DAYS} (here, day {one.days}), and {least} return visits in the first "
        f"half of those days (here, {one.retained[:, : one.days // 2].sum():,})."
        if games[name].are_new
        else f"{name} is not projected, as the log does not show who is new. {_SETTLE}"
        for name, one in counts.items()
        if not one.are_enough
    ]


def projection_answer(projections: Mapping[str, projecting.Projection], *, to_day: int) -> str:
    parts = []
    for name, found in projections.items():
        share, days = (projecting.band(found.models, c) for c in ("share", "days_of_play"))
        parts.append(
            f"A new player of {name} is expected to play on {days:.1f} days by day {to_day}. "
            f"Retention by then is {share:.1%}. This rests on {found.curves['observed'].count()} "
            f"days seen. The curve “{found.models['model'].iloc[0]}” forecast their later half "
            "best, and the ranges allow for the other curves too."
        )
    return " ".join(parts)
