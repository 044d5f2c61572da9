"""The study's notebooks on the simulated launch and on awkward logs, and what they draw."""

import numpy as np
import pytest

from playtime_core.data import simulated_leaving as game
from playtime_core.studies import OUTLINE
from tests.cells import run_cells
from tests.report.test_playtime_figures import shows

pytestmark = pytest.mark.slow
PAGES = [name for name in OUTLINE.chapters if name.startswith("leaving/")]
NEW = {"new_from": "2024-01-01", "attributes": game.ATTRIBUTES}


@pytest.fixture(scope="module")
def pages():
    return [run_cells(name, {}) for name in PAGES]


@pytest.fixture(scope="module")
def rows():
    return game.simulate_launch_events(seed=1, players=600)


@pytest.fixture
def answers(tmp_path):
    def run(rows, **values):
        rows.to_parquet(path := tmp_path / "log.parquet")
        return [run_cells(name, values | {"events_file": str(path)}).answer for name in PAGES]

    return run


def test_all_that_was_planted_is_found_first(pages):
    truths = [one for page in pages for one in page["page"]._record["truth"].values()]
    assert len(truths) == 4 and all(one["found"].startswith(one["planted"]) for one in truths)
    assert list(pages[0]["walls"]["level"]) == [game.WALL]


def test_what_is_drawn_is_in_the_tables(pages):
    figures = {name: figure for page in pages for name, figure in page.figures.items()}
    funnel = figures["funnel_by_level"].table
    for column in ("share", "expected"):
        points = np.column_stack([np.arange(len(funnel)), funnel[column]])
        assert any(
            np.allclose(line.get_xydata(), points, equal_nan=True)
            for axes in figures["funnel_by_level"].axes
            for line in axes.lines
        )
    (wall,) = figures["funnel_by_level"].axes[1].containers[0]
    assert wall.get_height() == funnel["chance"][game.WALL - 1]
    for name in ("funnel_by_step", "last_event_shares", "early_sign_shares", "segment_shares"):
        drawn = [[bar.get_width() for bar in one] for one in figures[name].axes[0].containers]
        np.testing.assert_allclose(drawn, figures[name].table.filter(["share", "others"]).T)
    for _, rows in figures["segment_funnels"].table.groupby("value"):
        assert shows(
            figures["segment_funnels"], np.column_stack([rows["level"] - 1, rows["share"]])
        )
    revenue = figures["revenue_by_cohort"]
    for axes, (_, rows) in zip(revenue.axes, revenue.table.groupby("day"), strict=True):
        np.testing.assert_allclose(axes.lines[0].get_ydata(), rows["per_player"])


def test_a_bare_log_gets_the_other_parts_and_a_line_on_each_that_it_lacks(answers, rows):
    levels, last, signs, segments, revenue = answers(rows[["player", "time", "event"]])
    assert "progress" in levels and "set attributes" in segments and "set revenue" in revenue
    assert "“crash” ends" in last and ("second week" in signs or "staying" in signs)


@pytest.mark.parametrize("kept", ["index < 1", "time < '2024-01-03'", "player < 8"])
def test_a_tiny_log_claims_nothing(answers, rows, kept):
    found = answers(rows.query(kept), **NEW)
    assert all(found) and not any("Of 100" in one or "is a wall" in one for one in found)


def test_the_tree_is_given_attributes_as_categories(rows, tmp_path):
    """Only the attribute tells who plays less in the second month."""
    rng = np.random.default_rng(0)
    player = np.repeat(np.arange(900), 30)
    is_leaving = player % 3 == 0
    month = np.where(is_leaving, rng.random(len(player)) < 0.1, rng.random(len(player)) < 0.5)
    days = np.where(month, 31 + 29 * rng.random(len(player)), 31 * rng.random(len(player)))
    kept = (month == 1) | (rng.random(len(player)) < np.where(is_leaving, 5 / 9, 1))
    log = rows.sample(len(player), replace=True, random_state=0)[["event"]].assign(
        player=player,
        time=np.datetime64("2024-01-01") + (86_400 * days).astype("timedelta64[s]"),
        shop=np.array(["x", "y", "z"])[player % 3],
    )
    log[kept].to_parquet(path := tmp_path / "log.parquet")
    values = {"events_file": str(path), "attributes": ["shop"], "folds": 3, "resamples": 20}
    ran = run_cells("disengagement/03_evaluation", values | {"balanced_samples": 1})
    without, given = ran.table("with_attributes")["value"]
    gain = ran.table("with_attributes").iloc[1]
    assert 0 < gain["gain_low"] < gain["gain"] == pytest.approx(given - without)
    assert "With the attributes, the tree is better" in ran.said
    assert given > without and ran["kinds"]["shop"].dtype == "category"
