"""The caption and layout of each table and figure, in the order of the notebooks."""

import pandas as pd

from playtime_core.report.exhibits import Exhibit
from playtime_core.studies.intervals import Interval, estimates
from playtime_core.studies.retention import comparison
from playtime_core.studies.retention.steps.projecting import band


def _shares(table: pd.DataFrame) -> list[str]:
    return [format(Interval(*row), ".1%") for row in table[["share", "low", "high"]].to_numpy()]


def _session_fits(table: pd.DataFrame) -> pd.DataFrame:
    spelled = {
        "shape": estimates(table, "shape", ".2f"),
        "scale (minutes)": estimates(table, "scale_minutes", ".1f"),
        "KS": estimates(table, "ks", ".3f"),
        "p-value": table["p_value"].round(3),
        "KS of two": table["ks_of_two"].round(3),
    }
    return table[["game", "floor_minutes"]].assign(**spelled)


def _total_fits(table: pd.DataFrame) -> pd.DataFrame:
    medians = table[["median_hours", "median_low_hours", "median_high_hours"]].to_numpy()
    return (
        table[["game", "players", "never_played", "still_playing", "shape"]]
        .assign(**{"fitted median hours": [format(Interval(*row), ",.2f") for row in medians]})
        .fillna({"never_played": 0})
        .astype({"never_played": int})
        .rename(columns={"never_played": "with no time"})
    )


def _checks(table: pd.DataFrame) -> pd.DataFrame:
    found = table["passes"].map({True: "yes: ", False: "no: "}) + table["found"]
    wide = table.assign(found=found).pivot(index="needs", columns="game", values="found")
    return wide.loc[table["needs"].unique(), table["game"].unique()]


def _place(table: pd.DataFrame) -> pd.DataFrame:
    shorter = {"Steam games that are shorter": estimates(table, "shorter", ".0%")}
    columns = ["game", "observed_median_hours", *shorter, "archetype", "most_similar"]
    return table.assign(**shorter)[columns]


def _overall(table: pd.DataFrame) -> pd.DataFrame:
    shares = {
        "on that day": _shares(table),
        "on or after it": estimates(table, "on_or_after", ".1%"),
    }
    return table[["game", "day", "players"]].assign(**shares)


def _models(table: pd.DataFrame) -> pd.DataFrame:
    spelled = {
        "model": [*table["model"], "the band"],
        "miss on held-out days": [*table["error"].map("{:.2%}".format), ""],
    }
    ends = {"retention at the end": ("share", ".1%"), "days of play": ("days_of_play", ".1f")}
    for name, (column, spec) in ends.items():
        _, low, high = band(table, column)
        spelled[name] = [*(f"{x:{spec}}" for x in table[column]), f"{low:{spec}} to {high:{spec}}"]
    return pd.DataFrame(spelled)


EXHIBITS = {
    "session_totals": Exhibit("Sessions and hours within each log, of all its players."),
    "session_rows": Exhibit(
        "What became of each session. One with no usable length still counts, and its player "
        "stays, but it adds no hours."
    ),
    "session_fits": Exhibit(
        "Weibull fits to the sessions over the floor, with 95% intervals over players.",
        view=_session_fits,
        formats={"floor_minutes": ".1f"},
    ),
    "session_curves": Exhibit(
        "The share of sessions that last longer, among those over the floor.",
        "Session lengths as observed, and by one Weibull and by two, for each game.",
    ),
    "total_playtime": Exhibit(
        "New players' total playtime, as of {p.quiet_days} days before the log ends.",
        view=_total_fits,
    ),
    "total_playtime_curves": Exhibit(
        "The share of new players who play longer in all. The steps (Kaplan–Meier) are the data, "
        "allowing for those still playing.",
        "Total playtime of new players, observed and fitted, for each game.",
    ),
    "steam_likeness": Exhibit("Can the log be set beside the Steam games?", view=_checks),
    "steam_place": Exhibit(
        "The game's place, among those who play it for 0.1 h or more. The archetype and the "
        "similar games follow its fitted curve.",
        view=_place,
    ),
    "steam_map": Exhibit(
        "Each dot is a Steam game, coloured by archetype. Lower down, players differ more: many "
        "leave at once, and a few stay very long.",
        "The Steam games by observed median playtime and fitted shape, with this game marked.",
    ),
    "days_by_hand": Exhibit("The days on which four invented players played, from their first."),
    "overall_retention": Exhibit(
        "Retention, with 95% intervals. The players are those who have reached that day.",
        view=_overall,
        rows=50,
    ),
    "retention_curves": Exhibit(
        "Retention by both definitions, with 95% intervals.",
        "The share of players who play on each day, and on or after it, for each game.",
    ),
    "cohort_triangle": Exhibit(
        "{of}: the per cent of each cohort who play on day N. A blank day has not yet come, or "
        "was not logged.",
        "A triangle of retention by cohort and day for {of}.",
    ),
    "cohort_curves": Exhibit(
        "{of}: is retention changing? Each point is a cohort, with its 95% interval.",
        "Retention on the chosen days from cohort to cohort for {of}.",
    ),
    "cohort_retention": Exhibit("Every cohort's counts and intervals:"),
    "cohort_retention_on_or_after": Exhibit("The same for “on or after day N”:"),
    "curve_by_hand": Exhibit("The share still there, when chances to leave are spread evenly."),
    "projection_models": Exhibit(
        "The curves, the best first. The last two columns are for day {p.projection_days}. The "
        "file also has their parameters.",
        view=_models,
    ),
    "projection": Exhibit(
        "{of}: retention as seen, and as projected. The band spans the 95% intervals of all the "
        "curves.",
        "Daily retention of {of}, with five fitted curves and a band to the projected day.",
    ),
    **comparison.EXHIBITS,
}
