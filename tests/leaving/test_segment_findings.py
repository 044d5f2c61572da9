"""Segments of simulated games whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable

from playtime_core.leaving import compare_segments, segments_of
from tests.cells import run_cells
from tests.leaving.games import START, as_log


def day_1_log(came, back, **attributes):
    """Players come on these days, and some are back on the next."""
    back = back & (came < came.max())
    who = np.append(np.arange(len(came)), np.flatnonzero(back))
    columns = {name: values[who] for name, values in attributes.items()}
    return as_log(who, np.append(came, came[back] + 1) + 0.5, **columns)


def day_1_rows(log):
    return compare_segments(log, segments_of(log, day=0), days=[1])


def test_a_version_that_gains_on_every_date_is_not_blamed_for_a_campaign():
    rng = np.random.default_rng(0)
    came = np.repeat(np.arange(60), np.where(np.arange(60) >= 35, 450, 150))
    is_new = rng.random(len(came)) < (came - 25) / 20
    back = rng.random(len(came)) < np.where(came >= 35, 0.25, 0.4) + 0.04 * is_new
    assert back[is_new].mean() < back[~is_new].mean() - 0.05
    row = day_1_rows(day_1_log(came, back, version=np.where(is_new, "v2", "v1"))).iloc[0]

    cells = pd.Series(back).groupby([came, is_new]).agg(["sum", "size"]).unstack().dropna()
    shares, sizes = cells["sum"] / cells["size"], cells["size"]
    weights = sizes.prod(axis=1) / sizes.sum(axis=1)
    by_hand = np.average(shares[False] - shares[True], weights=weights)
    assert (row["value"], row["side_by_side"]) == ("v1", True)
    assert row["difference"] == pytest.approx(by_hand) and row["low"] < -0.04 < row["high"]


@pytest.mark.parametrize("gap", [0, 0.06])
def test_a_segment_differs_where_the_test_of_statsmodels_finds_it(gap):
    rng, came = np.random.default_rng(0), np.repeat(np.arange(21), 200)
    is_ios = rng.random(len(came)) < 0.2 + came / 40
    back = rng.random(len(came)) < 0.2 + came / 60 + gap * is_ios
    known = np.column_stack([is_ios, back, came])[came < 20]
    theirs = StratifiedTable.from_data(0, 1, 2, known).test_null_odds(correction=True).pvalue
    rows = day_1_rows(day_1_log(came, back, platform=np.where(is_ios, "ios", "android")))
    assert rows["differs"].item() == (theirs <= 0.05) == bool(gap)


def test_a_country_is_not_blamed_for_its_phones():
    rng, came = np.random.default_rng(0), np.repeat(np.arange(21), 400)
    country = rng.choice(["BR", "DE", "US"], len(came))
    is_old = rng.random(len(came)) < np.where(country == "BR", 0.7, 0.2)
    back = rng.random(len(came)) < np.where(is_old, 0.25, 0.45)
    rows = day_1_rows(day_1_log(came, back, country=country, phone=np.where(is_old, "old", "new")))
    assert list(rows.query("differs")["attribute"]) == ["phone"]
    assert set(rows.query("attribute == 'country'")["held_fixed"]) == {"phone"}


def test_a_version_with_dates_of_its_own_is_set_against_the_weeks_before():
    rng, came = np.random.default_rng(0), np.repeat(np.arange(42), 300)
    is_android = rng.random(len(came)) < 0.5
    back = rng.random(len(came)) < np.where(is_android & (came >= 28), 0.3, 0.45)
    version, platform = np.where(came >= 28, "v2", "v1"), np.where(is_android, "android", "ios")
    rows = day_1_rows(day_1_log(came, back, version=version, platform=platform))
    (row,) = rows.query("attribute == 'version'").itertuples()
    assert (row.value, row.side_by_side, row.where) == ("v2", False, "platform=android")
    assert row.mainly_there and row.low_there < -0.15 < row.high_there


@pytest.mark.slow
def test_players_who_first_play_after_their_install_day_are_no_segment(tmp_path):
    rng, player = np.random.default_rng(0), np.arange(3000)
    installed = rng.integers(30, size=3000)
    began, back = installed + (player % 5 == 0), rng.random(3000) < 0.4
    who, day = np.append(player, player[back]), np.append(began, began[back] + 1)
    rows = pd.DataFrame(
        {
            "player": who,
            "time": START + pd.to_timedelta(day + rng.random(len(day)), "D"),
            "install_date": START + pd.to_timedelta(installed[who], "D"),
            "device": np.where(who % 2, "phone", "tablet"),
        }
    )
    rows[day < 30].to_parquet(tmp_path / "log.parquet")
    values = {"events_file": str(tmp_path / "log.parquet"), "attributes": "device"}
    ran = run_cells("leaving/04_segments", values)
    assert set(ran["segments"]["value"]) == {"phone", "tablet"}
    assert ran.answer.startswith("No segment clearly differs") and not ran.headlines


@pytest.mark.parametrize("gap", [0, 0.15])
def test_an_evening_that_straddles_midnight_is_no_return(gap):
    rng, player = np.random.default_rng(0), np.arange(3000)
    is_west = player % 2 == 0
    began = rng.integers(20, size=3000) + np.where(is_west, 0.98, 0.5)
    back = rng.random(3000) < 0.4 - gap * is_west
    who = np.concatenate([player, player, player[back]])
    log = as_log(
        who,
        np.concatenate([began, began + 0.04, began[back] + 1]),
        country=np.where(is_west[who], "US", "DE"),
    )
    (row,) = day_1_rows(log).itertuples()
    assert abs(row.difference) > 0.5  # By the calendar, every player in the west is back.
    assert not row.differs  # And if they are truly worse, they are not called better.
