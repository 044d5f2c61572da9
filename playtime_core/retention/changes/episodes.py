"""Shifts that only take a figure back to where it was, as at the end of a festival."""

import numpy as np

from playtime_core.retention.changes.shifts import Series, Shift, saved_by_step
from playtime_core.stats import Z

LONGEST_DAYS = 28  # A level that has lasted longer is the usual one, and to leave it is news.
MOST_OVERSHOOT = 1 / 3  # Of its move, a shift may go so far past the old level and still be an end.


def episode_ended_by(shift: Shift, everyone: Series) -> Shift | None:
    """The earlier shift, of the same players or of `everyone`, that this one only undoes.

    If that was itself the end of an episode, the level before the episode counts. So a relapse is
    news, and a figure that only settles after its recovery is not.
    """
    earlier = shift.series.shifts + ([] if shift.series is everyone else everyone.shifts)
    for other in earlier:
        if other.step * shift.step < 0 and 0 < shift.day - other.day <= LONGEST_DAYS:
            start = episode_ended_by(other, everyone) or other
            if not _overshoots(shift, start) and not _goes_on_elsewhere(shift, start):
                return start
    return None


def _overshoots(shift: Shift, start: Shift) -> bool:
    """Whether it goes clearly past the level that its players had before the `start`.

    It must do so among like players, and in the plain figure too. An episode makes regulars of
    players who are none by habit, so after it like regulars seem to play less than ever.
    """
    series = shift.series
    rows = series.measure.exposure(series.players)
    plain = rows * series.totals.expected.sum() / rows.sum()
    return all(_is_past(shift, start, usual) for usual in (series.totals.expected, plain))


def _is_past(shift: Shift, start: Shift, expected: np.ndarray) -> bool:
    observed = shift.series.totals.observed
    old, before, after = (
        observed[days].sum() / max(expected[days].sum(), 1e-9)
        for days in (start.is_before, shift.is_before, shift.is_after)
    )
    beyond = (after - old) * np.sign(shift.step)
    saved = saved_by_step(observed, expected, start.is_before, shift.is_after)
    is_clear = saved / shift.series.measure.dispersion >= Z**2
    return bool(is_clear and beyond > MOST_OVERSHOOT * abs(after - before))


def _goes_on_elsewhere(shift: Shift, start: Shift) -> bool:
    """Whether the other players had the same `start`, and no end."""
    others = Series(shift.series.measure, ~shift.series.players).shift_at(start.terms[0])
    if not others or others.step * start.step <= 0:
        return False
    return others.evidence >= Z**2 and not others.end
