"""Our figure for the first paper's conjecture on sessions, and what the simulator planted."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from playtime_core.data import simulated_launch as planted
from playtime_core.data.reading.event_log import EventLog
from playtime_core.report import choices
from playtime_core.report.verdicts import Finding, Findings, Recovered, Untestable
from playtime_core.studies.intervals import Interval
from playtime_core.studies.retention import STUDY
from playtime_core.studies.retention.parameters import RetentionParameters
from playtime_core.studies.retention.steps import lengths
from playtime_core.studies.retention.steps.projecting import Projection, band

SESSIONS = "sessions_like_playtimes"
OTHER_FLOORS_MINUTES = (0.25, 6.0, 15.0)


def sessions(fits: Mapping[str, lengths.SessionFit | None]) -> Findings:
    """The conjecture of Sifa et al. (2014), Section VIII, tested as playtimes are."""
    tested = {name: fit.p_value for name, fit in fits.items() if fit and fit.p_value > 0}
    q_values = dict(zip(tested, false_discovery_control(list(tested.values())), strict=True))
    return [
        Finding.of(SESSIONS, [q_values[name]] * 3, data=name, evidence="session_fits")
        if name in tested
        else Untestable(SESSIONS, name, "Too few sessions have a length, or too few players do.")
        for name in fits
    ]


def under_other_floors(logs: Mapping[str, EventLog], p: RetentionParameters) -> pd.DataFrame:
    """The claim under each floor, for `page.record_choices`."""
    rows = []
    for floor in dict.fromkeys([p.session_floor_minutes, *OTHER_FLOORS_MINUTES]):
        fits = {
            name: lengths.fit_sessions(log, floor_minutes=floor, resamples=p.resamples, seed=p.seed)
            for name, log in logs.items()
        }
        rows += choices.under({"session_floor_minutes": floor}, sessions(fits))
    return choices.judge_each(STUDY, rows)


def planted_sessions(fits: Mapping[str, lengths.SessionFit | None]) -> list[Recovered]:
    """Nothing, unless the log is simulated; and likewise below."""
    if not (fit := fits.get(planted.NAME)):
        return []
    truth = f"shape {planted.SESSION_SHAPE:g}, scale {planted.SESSION_SCALE_MINUTES:g} minutes"
    found = f"shape {fit.shape:.3f}, scale {fit.scale_minutes:.1f}"
    return [Recovered("The lengths of sessions", truth, found, "session_fits")]


def planted_curve(projections: Mapping[str, Projection], *, to_day: int) -> list[Recovered]:
    if not (found := projections.get(planted.NAME)):
        return []
    truth = (
        f"beta-geometric with alpha {planted.ALPHA:g} and beta {planted.BETA:g}; "
        f"{planted.planted_retention(np.array(to_day)):.2%} on day {to_day}"
    )
    fit, share = found.fits["sbg"].parameters, band(found.models, "share")
    words = (
        f"alpha {fit['alpha']:.2f} and beta {fit['beta']:.2f}; {share:.2%}, by the "
        f"{found.models['model'].iloc[0]}, which missed least"
    )
    return [Recovered("The retention curve", truth, words, "projection_models")]


def planted_effect(name: str, differences: pd.DataFrame) -> list[Recovered]:
    rows = differences[differences["outcome"].str.fullmatch(r"retention_\d+")].dropna(subset="low")
    if name != planted.NAME or rows.empty:
        return []
    row = rows.iloc[len(rows) // 2]
    day, control = np.array(int(row["outcome"].split("_")[1])), differences["group"].iloc[0]
    truth = planted.planted_retention(day, row["group"]) - planted.planted_retention(day, control)
    found = Interval(*100 * row[["difference", "low", "high"]].to_numpy(float))
    what = f"The effect of a test on day-{day} retention"
    return [Recovered(what, f"{100 * truth:.1f} points", f"{found:.1f}", "group_differences")]
