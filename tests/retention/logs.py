"""Seeded logs that are hard on calendars."""

import numpy as np
import pandas as pd

# Clocks that never change, change by an hour, at midnight, by half an hour, and are far from UTC.
ZONES = ["UTC", "Europe/Paris", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati"]


def around_clock_changes(seed, zone, n=900):
    """Times in UTC over most of 2021. A third lie within three hours of a change of the clock."""
    rng = np.random.default_rng(seed)
    hours = pd.date_range("2021-02-20", "2021-11-20", freq="h", tz="UTC")
    ahead = hours.tz_convert(zone).tz_localize(None) - hours.tz_localize(None)
    changes = hours[1:][ahead[1:] != ahead[:-1]]
    centres = changes if len(changes) else hours[[900, 5000]]
    reach = np.where(rng.random(n) < 1 / 3, 3, 30 * 24) * 60
    minutes = pd.to_timedelta(rng.integers(-reach, reach), "min")
    players = [f"p{i}" for i in (60 * rng.random(n) ** 2).astype(int)]
    return pd.DataFrame({"player": players, "time": centres[rng.integers(2, size=n)] + minutes})
