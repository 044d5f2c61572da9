from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from pandas.testing import assert_frame_equal

from benchmarks.calibration import DESIGNS, coverage
from playtime_core.errors import InputError
from playtime_core.weibull import as_published, count_filters, fit_games, fit_weibull, fitting
from tests.weibull.samples import READINGS, catalogue, draw


@dataclass(frozen=True)
class Store:
    table: pd.DataFrame
    games: pd.DataFrame


@pytest.fixture
def store():
    hours = {
        "good": range(1, 26),
        "demo": range(1, 40),
        "tool": [1],
        "three bins": [1, 1, 1, 2, 2, 2, 3, 3, 3, 3],  # the paper's example
        "small": range(1, 25),
        "endless": range(1, 31),
    }
    table = pd.DataFrame([(g, h) for g in hours for h in hours[g]], columns=["game", "hours"])
    games = pd.DataFrame({"kind": "game", "never_played": pd.NA}, [*hours, "unplayed"])
    games.loc[["demo", "tool"], "kind"] = ["demo", "tool"]
    games.loc[["good", "unplayed"], "never_played"] = [75, 4]
    return Store(table.assign(censored=table.game == "endless"), games)


def test_each_filter_gives_its_status_in_order(store):
    fits = fit_games(store)
    assert fits["status"].to_dict() == {
        "demo": "demo or tool",
        "endless": "too few finished",
        "good": "ok",
        "small": "too few players",
        "three bins": "too few hour bins",
        "tool": "demo or tool",
        "unplayed": "no playtime",
    }
    assert fits["shape"].dropna().index.tolist() == ["good"]
    counts = count_filters(fits)
    assert counts["games_removed"].tolist() == [0, 2, 1, 1, 1, 1, 0, 0]
    assert counts["games_left"].tolist() == [7, 5, 4, 3, 2, 1, 1, 1]
    assert counts["players_left"].tolist() == [129, 89, 89, 79, 55, 25, 25, 25]


def test_the_filters_are_options(store):
    status = fit_games(store, keep_demos=True, min_players=10, min_hour_bins=3)["status"]
    assert set(status.index[status == "ok"]) == {"demo", "good", "small", "three bins"}


def test_never_played_share_is_given_only_where_the_data_tells(store):
    assert fit_games(store)["never_played_share"].dropna().to_dict() == {
        "good": 0.75,
        "unplayed": 1,
    }
    table = pd.DataFrame({"game": ["a", "a", "b"], "hours": [0, 2, 3], "players": [1, 3, 5]})
    assert fit_games(table)["never_played_share"].tolist() == [0.25, 0]
    assert fit_games(table[1:])["never_played_share"].isna().all()


@pytest.mark.parametrize(("resolution", "censoring"), READINGS)
def test_each_row_is_the_fit_of_that_game_alone(resolution, censoring):
    table = catalogue(censoring=censoring)
    table.loc[:3, "hours"] = [0, -1, np.nan, np.inf]
    fits = fit_games(table, resolution_hours=resolution)
    for game, rows in table.groupby("game"):
        alone = fit_weibull(rows.hours, censored=rows.censored, resolution_hours=resolution)
        assert fits.loc[game].drop("never_played_share").to_dict() == asdict(alone)


@pytest.mark.parametrize("bounded", [False, True])
def test_row_order_types_and_batches_change_nothing(bounded, monkeypatch):
    table = catalogue(300, players=30, censoring=True)
    table.loc[table.game.isin(["g0", "g150", "g99"]), "hours"] = 0
    if bounded:
        width = np.random.default_rng(0).integers(1, 3, len(table))
        table["hours"] = np.ceil(table.hours)
        table = table.assign(lower_hours=table.hours - 1, upper_hours=table.hours + width)
        table = table[table.hours > 0]
    expected = fit_games(table)
    shuffled = table.sample(frac=1, random_state=0).convert_dtypes()
    shuffled["game"] = pd.Categorical(shuffled.game, ["unused", *table.game.unique()[::-1]])
    monkeypatch.setattr(fitting, "BATCH_ROWS", 1000)
    with parallel_config(n_jobs=2):
        assert_frame_equal(fit_games(shuffled), expected, check_exact=True)


def test_an_empty_table_gives_an_empty_result():
    fits = fit_games(draw()[:0])
    assert fits.empty
    assert list(fits) == list(fit_games(draw()))


def test_as_published_rounds_up_and_drops_censoring_and_bounds():
    table = pd.DataFrame(
        {"game": "a", "hours": [0, 0.1, 1, 1.2], "players": [9, 2, 3, 4], "censored": [0, 1, 0, 1]}
    )
    published = as_published(table.assign(lower_hours=0, upper_hours=2))
    assert list(published) == ["game", "hours", "censored", "players"]
    assert published.to_numpy().tolist() == [
        ["a", 0, False, 9],
        ["a", 1, False, 5],
        ["a", 2, False, 4],
    ]


def test_as_published_keeps_the_catalogue_and_leaves_its_input(store):
    status = fit_games(as_published(store))["status"]
    assert status[["demo", "endless", "unplayed"]].tolist() == ["demo or tool", "ok", "no playtime"]
    assert store.table["censored"].any()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([1, 2], {}, "Expected playtimes, got list"),
        (draw().drop(columns="hours"), {}, "no column 'hours'"),
        (draw().assign(game=None), {}, "'game' is blank in row 0"),
        (draw().assign(players=-1), {}, "'players' is no count"),
        (draw(), {"min_players": "25"}, "min_players is '25'"),
    ],
)
def test_bad_input_is_named(data, options, message):
    with pytest.raises(InputError, match=message):
        fit_games(data, **options)


# A floor of 5 h hides most players. Intervals cover less there, as docs/fits.md says.
@pytest.mark.parametrize("design", [name for name in DESIGNS if name != "floor 5 h"])
def test_intervals_cover_the_truth_in_2000_samples_of_200_players(design):
    assert list(coverage(design, players=200).values()) == pytest.approx([0.95] * 3, abs=0.02)
