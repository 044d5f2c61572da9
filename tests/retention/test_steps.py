"""The study's steps, and that what is drawn equals its table."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import CensoredData, weibull_min

from playtime_core import compare_groups, read_events
from playtime_core.data import simulated_launch
from playtime_core.figures import retention as figures
from playtime_core.retention import describe_sessions, fit_sessions, trials
from playtime_core.studies.retention import place_on_steam, steam_games
from tests.cells import run_cells
from tests.editions import ROOT

MEDIAN = "observed_median_hours"


@pytest.fixture(scope="module")
def rows():
    return simulated_launch.simulate_launch(seed=3, players=3000)


@pytest.fixture(scope="module")
def log(rows):
    return read_events(rows, event="", group="arm", new_from=simulated_launch.FIRST_DAY)


@pytest.fixture(scope="module")
def fit(log):
    return fit_sessions(describe_sessions(log).lengths, floor_minutes=5, resamples=40, seed=0)


@pytest.fixture
def page(tmp_path):
    def run(number, rows, **values):
        rows.to_parquet(path := tmp_path / f"{len(rows)}.parquet")
        return run_cells(
            f"retention/{number}", {"events_file": str(path), "resamples": 20} | values
        )

    return run


def test_sessions_over_a_floor_give_the_planted_weibull(fit):
    assert fit.shape.value == pytest.approx(simulated_launch.SESSION_SHAPE, abs=0.04)
    assert fit.scale_minutes.value == pytest.approx(simulated_launch.SESSION_SCALE_MINUTES, abs=1)
    assert fit.shape.low < fit.shape.value < fit.shape.high and fit.ks.value < 0.02


def test_total_playtime_is_censored_as_scipy_would(rows, page):
    ran = page("01_playtime", rows, new_from=simulated_launch.FIRST_DAY)
    counted = ran["log"].players.index[ran["is_counted"]]
    totals = ran["totals"][["hours", "censored"]].set_axis(counted)
    late = rows["session_start"] >= "2024-04-16"
    assert set(totals.index) == set(rows.loc[~late, "player"].astype(str))
    assert set(totals.index[totals["censored"]]) == set(rows["player"][late].astype(str)) & set(
        totals.index
    )
    timed = totals.query("hours > 0")
    shape, _, scale = weibull_min.fit(CensoredData.right_censored(*timed.T.to_numpy(float)), floc=0)
    found = ran.table("total_playtime").iloc[0]
    assert (found["shape"], found["scale_hours"]) == pytest.approx((shape, scale), rel=1e-3)


def test_only_whole_lifetimes_of_new_players_are_ranked(rows, page):
    def failed(part):
        ran = page("01_playtime", part)
        checks = ran.table("steam_likeness")
        assert ("steam_place" in ran.tables) == checks["passes"].all()
        return " ".join(checks.query("not passes")["needs"])

    assert not failed(rows)
    assert "56 days of log" in failed(rows[rows["session_start"] < "2024-02-01"])
    assert "from their first day" in failed(rows[rows["session_start"] >= "2024-04-20"])


def test_the_shipped_steam_fits_are_the_public_editions():
    shipped = steam_games()
    fits, lengths = (
        pd.read_csv(ROOT / f"reports/tables/{name}.csv", index_col="game").query(
            "sample == 'owners'"
        )
        for name in ("game_fits", "long_play")
    )
    public = fits.query("status == 'ok'").join(lengths[MEDIAN])
    columns = ["shape", "scale_hours", MEDIAN]
    assert len(shipped) == len(public)
    np.testing.assert_allclose(shipped[columns], public.loc[shipped.index, columns], rtol=1e-3)


def test_a_game_is_placed_by_its_observed_median():
    shipped = steam_games()
    hours = pd.DataFrame({"hours": np.repeat([0.05, 0.5, 5.5, 900], [50, 40, 21, 40])})
    place = place_on_steam(hours, shipped.loc["Dota 2"]).iloc[0]
    assert (place[MEDIAN], place["shorter"]) == (5.5, (shipped[MEDIAN] < 5.5).mean())
    assert place["archetype"] == shipped.at["Dota 2", "archetype"]


@pytest.mark.parametrize(
    ("draw", "holds"),
    [
        (lambda rng, n: 20 * rng.weibull(0.9, n), True),
        (lambda rng, n: rng.lognormal(2.5, 1, n), False),
        (lambda rng, n: rng.uniform(1, 60, n), False),
        (lambda rng, n: rng.normal(rng.choice([10, 40], n), 2), False),
    ],
)
def test_the_conjecture_on_sessions_fails_for_other_laws(rows, draw, holds):
    minutes = draw(np.random.default_rng(0), len(days := rows.drop_duplicates("player")))
    log = read_events(days[["player", "session_start"]].assign(duration_minutes=minutes))
    found = fit_sessions(describe_sessions(log).lengths, floor_minutes=1, resamples=40, seed=0)
    assert (found.p_value > 0.05) == holds


def test_a_cell_of_the_triangle_that_rests_on_part_of_its_row_is_marked():
    cells = {"cohort": pd.Timestamp("2024-01-01"), "day": [0, 1, 7], "players": [1458, 1458, 96]}
    (ax,) = figures.draw_triangle(pd.DataFrame(cells).assign(share=[1, 0.4, 0.2])).axes
    assert [text.get_text() for text in ax.texts] == ["40", "20*"]


def test_long_names_of_groups_are_drawn_whole():
    names = ["control", "onboarding_v2_long", "onboarding_v2_short_with_a_skip_button"]
    table = compare_groups(pd.DataFrame({"group": names * 50, "x": np.arange(150) % 7}))
    labels = figures.draw_differences(table).axes[0].get_yticklabels()
    assert [label.get_text().replace("\n", "") for label in labels] == names[1:]


def test_outcomes_cover_the_same_days_for_everyone(rows, log):
    table = trials.outcomes(log, log.timeline, log.timeline.has_arrived, days=[7])
    day, player = rows["session_start"].dt.normalize(), rows["player"].astype(str)
    first = day.groupby(player).min()
    age = (day - player.map(first)).dt.days
    back = (age == 7).groupby(player).any().astype(float).where(first <= "2024-04-22")
    np.testing.assert_array_equal(table["retention_7"], back[table.index])
    assert list(table["hours_in_first_week"].isna()) == list(first[table.index] > "2024-04-23")
    overlaps = (age < 7).groupby(player).sum() - table["sessions_in_first_week"]
    assert overlaps.min() == 0 and overlaps.mean() < 0.05


def drawn(figure):
    return [line.get_ydata() for line in figure.axes[0].lines if len(line.get_ydata())]


def test_lines_equal_their_tables(fit, page, rows):
    curves = fit.curves
    expected = curves[["observed", "one_weibull", "two_weibulls"]].T
    np.testing.assert_array_equal(drawn(figures.draw_session_curves(curves)), expected)

    shown = page("02_cohorts", rows, cohort="month").figures
    daily = shown["retention_curves"].table
    np.testing.assert_array_equal(
        np.ravel(drawn(figures.draw_retention_curves(daily))), daily["share"]
    )

    cohorts = shown["cohort_triangle"].table
    expected = cohorts.pivot(index="day", columns="cohort", values="share")
    np.testing.assert_array_equal(drawn(figures.draw_cohort_curves(cohorts)), expected)
    cells = figures.draw_triangle(cohorts).axes[0].collections[0].get_array().filled(np.nan)
    np.testing.assert_allclose(cells, 100 * expected.T.drop(columns=0))

    ahead = page("03_projection", rows)["curves"]
    expected = ahead[
        ["observed", "adjusted", "beta-geometric", "Weibull", "power law", "two kinds", "plateau"]
    ].T
    np.testing.assert_array_equal(drawn(figures.draw_projection(ahead)), expected)


def test_points_equal_their_tables(log):
    table = compare_groups(log.players, outcomes=["hours"])
    bars, points = figures.draw_differences(table).axes[0].collections
    assert list(bars.get_segments()[0][:, 0]) == list(table.loc[1, ["low", "high"]])
    assert points.get_offsets()[0, 0] == table.at[1, "difference"]

    steam = steam_games()
    (ax,) = figures.draw_steam_map(steam, ours=steam[:1].reset_index()).axes
    assert len(ax.collections) == steam["archetype"].nunique()
    for dots in ax.collections:
        own = steam[steam["archetype"] == dots.get_label()]
        np.testing.assert_allclose(dots.get_offsets(), own[[MEDIAN, "shape"]])
