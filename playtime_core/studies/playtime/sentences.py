"""The pages' computed sentences, in the order of the notebooks. An empty one is not shown."""

from collections.abc import Iterable, Mapping

import pandas as pd

from playtime_core.archetypes import KernelArchetypes
from playtime_core.report.verdicts import Recovered
from playtime_core.studies.intervals import Interval
from playtime_core.studies.phrases import duration, listing, standing
from playtime_core.studies.playtime import STUDY
from playtime_core.studies.playtime.loading import Playtimes
from playtime_core.studies.playtime.parameters import PlaytimeParameters
from playtime_core.studies.playtime.steps.fitting import AT_MOST, OWN_RESOLUTION
from playtime_core.studies.playtime.steps.profiles import Placed
from playtime_core.studies.playtime.steps.sample import median_and_top_tenth


def provenance(parameters: PlaytimeParameters) -> str:
    return {
        "simulated": "The simulator draws each title's Weibull around one of four planted "
        "profiles, adds demos and tools, and leaves some players unfinished. Its rows are counts "
        "of players.",
        "public": "The playtimes are Tamber's Steam Video Games set, repacked by Arthur Fortes. "
        "Kinds, genres and tags come from a Steam catalogue attributed to the McAuley lab, matched "
        "by name.",
    }.get(STUDY.origin(parameters), "")


def none_kept(playtimes: Playtimes, fits: pd.DataFrame) -> str:
    return (
        f"None of the {len(fits):,} titles of {playtimes.name} passes the filters, so nothing can "
        "be fitted. The table of filters says why; min_players and min_hour_bins loosen them."
    )


def on_what_is_known(playtimes: Playtimes, kept: pd.DataFrame) -> str:
    described = playtimes.tags[kept.index].map(len) > 0
    owners = kept[["never_played", "players"]].dropna().sum()
    unplayed = (
        f"Of the copies owned, {owners['never_played'] / owners.sum():.0%} were never played; "
        "those owners are in no fit."
        if owners.sum()
        else "The data does not tell how many owners never played."
    )
    unfinished = (
        f"{kept['still_playing'].sum() / kept['players'].sum():.1%} of playtimes belong to someone "
        "who is still playing."
        if kept["still_playing"].any()
        else "Nobody is marked as still playing, so every playtime is taken as finished."
    )
    return (
        f"Genres or tags are known for {described.sum():,} of the {len(kept):,} games "
        f"({described.mean():.0%}). {unplayed} {unfinished}"
    )


def data_answer(playtimes: Playtimes, fits: pd.DataFrame, pooled: pd.Series) -> str:
    kept, (median, top_tenth) = fits.query("status == 'ok'"), median_and_top_tenth(pooled)
    return (
        f"{len(kept):,} of the {len(fits):,} titles in {playtimes.name} pass the paper's filters, "
        f"with {kept['players'].sum():,} playtimes and {pooled @ pooled.index:,.0f} hours. The "
        f"median playtime is {duration(median)}, and the longest tenth of playtimes hold "
        f"{top_tenth:.0%} of the hours."
    )


def none_fitted(playtimes: Playtimes) -> str:
    return f"No game of {playtimes.name} can be fitted. The page on the data says why."


def on_peaks(published: pd.DataFrame, recommended: pd.DataFrame) -> str:
    ours = f"A peak appears in {(recommended['shape'] > 1).mean():.0%} of the recommended fits"
    if published.empty:
        return f"{ours}. Rounded up to whole hours, as published, no game can be fitted."
    return f"{ours}, and in {(published['shape'] > 1).mean():.0%} under the published reading."


def on_recovery(recovered: Iterable[Recovered]) -> list[str]:
    return [f"{one.what}, against the planted one: {one.found}." for one in recovered]


def on_closeness(ks: Mapping[str, Interval], fits: pd.DataFrame) -> str:
    if not ks:
        return ""
    return (
        f"As published, the mean KS statistic is {ks['mean']:.3f}, with a standard deviation of "
        f"{ks['sd']:.3f}; the paper has 0.15 and 0.06. The recommended fits have a mean of "
        f"{fits['ks'].mean():.3f}. Brackets hold 95% intervals."
    )


def on_power(by_size: pd.DataFrame) -> str:
    rejected = by_size.groupby("large")["rejected"].mean()
    if len(rejected) < 2:
        return ""
    return (
        "A test sees more with more players. At the data's own resolution it rejects "
        f"{rejected[True]:.0%} of the most played tenth of games, and {rejected[False]:.0%} of "
        "the others."
    )


def on_ties(playtimes: Playtimes) -> str:
    table = playtimes.data.table
    as_exact = playtimes.resolution_hours is None and "upper_hours" not in table
    if not as_exact or len(table) >= 0.8 * table["players"].sum():
        return ""
    return (
        "Many of your playtimes are equal, so they were probably rounded. Taken as exact, the ties "
        "count against every family. Set resolution_hours to the step of the rounding."
    )


def on_long_play(long_play: Mapping[str, Interval]) -> str:
    return (
        f"The median player stays under 10 h in {long_play['under 10']:.0%} of games, and under "
        f"35 h in {long_play['under 35']:.0%}. At most a tenth of the players pass 35 h in "
        f"{long_play['few past 35']:.0%} of games."
    )


def on_audiences(audiences: pd.DataFrame) -> str:
    two = audiences[audiences["two_audiences"]]
    more = audiences["passes_as_recorded"].sum() - len(two)
    doubted = f" In {more:,} more, a floor or rounding could explain it." if more else ""
    if two.empty:
        return f"None of the {len(audiences):,} games clearly holds two audiences."
    return (
        f"{len(two):,} of the {len(audiences):,} games clearly hold two audiences. In the "
        f"middle one, {two['shorter_share'].median():.0%} of players are in the shorter group; the "
        f"groups' fitted medians are typically {duration(two['shorter_median_hours'].median())} "
        f"and {duration(two['longer_median_hours'].median())}.{doubted}"
    )


def weibull_answer(
    tests: pd.DataFrame,
    held_out: pd.DataFrame,
    long_play: Mapping[str, Interval],
    *,
    floor_hours: float | None,
) -> str:
    at_most = tests.at[OWN_RESOLUTION, AT_MOST].value
    tested = "No game has enough distinct playtimes to test its fit"
    if at_most >= 0:
        floor = (
            f"with a floor of {floor_hours:g} h"
            if floor_hours
            else "if no short playtime went unrecorded"
        )
        some = "All games could" if at_most >= 0.995 else f"At most about {at_most:.0%} of games"
        tested = f"{some} follow a Weibull curve, {floor}"
        if (hourly := tests[AT_MOST].iloc[-1].value) >= 0 and f"{hourly:.0%}" != f"{at_most:.0%}":
            tested += f" (in whole hours, up to {hourly:.0%})"
    rival = [
        f"{standing(one.gain_low, one.gain_high)} with {one.floor}"
        for one in held_out.query("family == 'lognormal'").itertuples()
    ]
    if rival:
        tested += f"; in the most played games a lognormal does {listing(rival)}"
    short = long_play["under 10"].value
    return f"{tested}. The median player stops before 10 h in {short:.0%} of games."


def too_few_games(playtimes: Playtimes, *, distinct: int, n_archetypes: int) -> str:
    return (
        f"Archetypes need more games than n_archetypes, which is {n_archetypes}, and the number "
        f"of distinct fits in {playtimes.name} is {distinct}."
    )


def no_genres(enrichment: pd.DataFrame) -> str:
    if enrichment.empty:
        return "Too few games have genres to test them."
    return "No genre or tag is over-represented in any archetype."


def on_unfitted(placed: Placed) -> list[str]:
    return [f"{name} has no fit: {status}." for name, status in placed.unfitted.items()]


def on_standing(placed: Placed) -> list[str]:
    return [
        f"{name}: the observed median playtime of {duration(mine['observed_median_hours'])} is "
        f"longer than that of {mine['percentile']:.0f}% of the other games. Its fitted curve has a "
        f"median of {duration(mine['median_hours'])}, and the archetype “{mine['archetype']}”."
        for name, mine in placed.standing.head(5).iterrows()
    ]


def archetypes_answer(model: KernelArchetypes, ours: pd.DataFrame, published: pd.DataFrame) -> str:
    least, most = map(duration, ours["median_hours"].agg(["min", "max"]))
    extent = (
        f"Mixtures of {len(ours)} archetypes explain {model.explained_variance_:.0%} of the "
        f"variance between games; their fitted medians run from {least} to {most}"
        if len(ours) > 1
        else f"A single archetype is just the average game, with a fitted median of {least}"
    )
    theirs = _peaks(published, after_hours=1)
    return f"{extent}, and {_peaks(ours)}. Under the published reading, {theirs}."


def on_separation(explained: pd.DataFrame) -> str:
    if explained.empty:
        return "Too few games have genres, tags, a price or a year in a catalogue to tell."
    shape, scale = explained[["shape", "scale"]].iloc[-1].clip(lower=0)
    most = max(shape, scale)
    little = " That is little." if most < 0.25 else " Most lies elsewhere." if most < 0.5 else ""
    return (
        f"For games that it has not seen, the catalogue explains {shape:.0%} of the variation in "
        f"shape and {scale:.0%} of that in scale.{little}"
    )


def _peaks(archetypes: pd.DataFrame, *, after_hours: float = 0) -> str:
    hours = [duration(peak) for peak in archetypes["peak_hours"] if peak > after_hours]
    if after_hours and not hours:
        return f"no curve peaks after {after_hours:g} h, the least playtime that it sees"
    if len(hours) > 1:
        return f"{len(hours)} of the curves peak, at {listing(hours)}"
    return f"one curve peaks, at {hours[0]}" if hours else "no curve has a peak"


def on_spectrum(spectrum: pd.DataFrame, model: KernelArchetypes) -> str:
    return (
        f"The eigenvalues run from {spectrum['eigenvalue'].max():,.1f} down to "
        f"{spectrum['eigenvalue'].min():,.2f}. The solver keeps {model.rank_} of them and discards "
        f"{model.discarded_share_:.1%} of their absolute sum."
    )


def on_four(explained: Mapping[str, float]) -> list[str]:
    return [
        f"Four archetypes explain {share:.0%} of the variance between the fits ({reading})."
        for reading, share in explained.items()
    ]


def on_v(by_v: pd.DataFrame) -> str:
    least, v = by_v.loc[by_v["same_archetype"].idxmin(), ["same_archetype", "v"]]
    where = f" The fewest do at V = {v:g}." if least < 1 else ""
    return f"At every V tried, at least {least:.0%} of games keep their archetype.{where}"


def on_latest_peak(peaks: pd.DataFrame) -> str:
    late = peaks[peaks["peak_hours"] > 1]
    if late.empty:
        return "At no V tried does the paper's solver find a peak after the first hour."
    top = late.loc[late["peak_hours"].idxmax()]
    alike = late[late["peak_hours"].round(1) == round(top["peak_hours"], 1)]
    return (
        f"The paper's reading and solver give a peak at {duration(top['peak_hours'])} with V = "
        f"{listing(f'{v:g}' for v in alike['v'])}. One game of {top['players']:,.0f} players has "
        f"{alike['weight'].min():.0%} of that archetype's weight, and the other solver's latest "
        f"peak there is at {duration(alike['other_solver_peak_hours'].max())}."
    )


def robustness_answer(
    peaks: str, agreement: pd.DataFrame, by_v: pd.DataFrame, stability: pd.DataFrame
) -> str:
    solver, reading = agreement["share_in_the_same_archetype"][:2]
    return (
        f"{peaks} Games keep their archetype in {solver:.0%} of cases under the paper's solver, "
        f"in {reading:.0%} under its reading of the playtimes, and in "
        f"{by_v['same_archetype'].min():.0%} at worst over the values of V tried. The least "
        f"stable archetype comes back in {stability['recovered'].min():.0%} of resamples."
    )
