"""Claims under other choices: the counting, the public edition's grid, and the steps behind it."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from playtime_core import fit_games, read_playtime
from playtime_core.archetypes import explained_by_catalogue
from playtime_core.data.steam import STEAM_FILES
from playtime_core.data.telemetry import TELEMETRY_FILES
from playtime_core.figures.choices import draw_choices
from playtime_core.report import choices
from playtime_core.studies.playtime import STUDY, family_claims
from playtime_core.weibull import two_audiences
from tests.cells import run_cells
from tests.editions import ROOT

CLAIMS = STUDY.published("claims")


def grid(effects, *, data="d"):
    """`mean_ks` agrees from 0.1125 to 0.1875. Each choice adds its effect when it is 1."""
    options = choices.Choices(**dict.fromkeys(effects, ([0, 1, 0], "why")))
    for made in [*options.combinations(*effects)] * 2:  # As if its cell were run again.
        value = 0.15 + sum(effects[name] * made[name] for name in made)
        found = {"mean_ks": (value, value - 0.01, value + 0.01), "sd_ks": "Untestable."}
        options.note(made, found, data=data)
    return options.results


@pytest.mark.parametrize(
    ("effects", "summary"),
    [
        ({"a": 0.001, "b": 0.1}, [4, 2, 2, "b", True]),
        ({"a": 0.03, "b": 0.001}, [4, 2, 0, "a", False]),
        ({"a": 0, "b": 0}, [4, 4, 0, None, False]),
    ],
)
def test_the_summary_counts_verdicts_and_names_the_strongest_choice(effects, summary):
    found = choices.summarise(choices.judge_each(CLAIMS, grid(effects)))
    assert list(found.index) == ["mean_ks"] and list(found.loc["mean_ks"]) == summary
    assert f"holds in {summary[1]} and fails in {summary[2]}" in choices.in_words(found.iloc[0])


def test_games_that_disagree_are_no_dependence_on_choices():
    other = grid({"a": 0.001}, data="other").assign(low=0.5, high=0.6)
    found = choices.summarise(choices.judge_each(CLAIMS, pd.concat([grid({"a": 0.001}), other])))
    assert list(found.loc["mean_ks"]) == [4, 2, 2, "a", False]


def test_a_specification_curve_sets_each_result_above_its_choices():
    table = choices.judge_each(CLAIMS, grid({"a": -0.1, "b": 0.01}))
    curve, below = draw_choices(table, claim=CLAIMS.set_index("id").loc["mean_ks"]).axes
    points = np.vstack([dots.get_offsets() for dots in curve.collections[1:]])
    assert points[points[:, 0].argsort(), 1].tolist() == pytest.approx([0.05, 0.06, 0.15, 0.16])
    labels = [label.get_text() for label in below.get_yticklabels()]
    places = [list(dots.get_offsets()[:, 0]) for dots in below.collections]
    assert dict(zip(labels, places, strict=True)) == {
        "a: 0": [2, 3], "a: 1": [0, 1], "b: 0": [0, 2], "b: 1": [1, 3],
    }  # fmt: skip


@pytest.fixture(scope="module")
def public():
    claims, every = (pd.read_csv(ROOT / f"reports/tables/{x}.csv") for x in ("claims", "choices"))
    return claims.dropna(subset="value"), every


def test_nine_in_ten_public_claims_are_judged_under_four_combinations(public):
    claims, every = public
    counts = every.groupby(["id", "data"]).size().groupby("id").max()
    assert (counts.reindex(claims["id"].unique()) >= 4).mean() >= 0.9
    assert not every.duplicated(["id", "data", *choices.choices_in(every)]).any()


def test_each_figure_of_the_pages_is_one_of_the_combinations(public):
    claims, every = public
    for claim in claims.itertuples():
        rows = every.loc[every["id"] == claim.id, ["value", "low", "high"]]
        assert np.isclose(rows, [claim.value, claim.low, claim.high]).all(axis=1).any(), claim.id


def test_the_claims_count_their_own_combinations(public):
    claims, every = public
    counted = choices.summarise(every).loc[claims["id"]]
    assert counted.to_numpy().tolist() == claims[choices.SUMMARY].to_numpy().tolist()


@pytest.mark.slow
@pytest.mark.parametrize("study", ["playtime", "disengagement"])
def test_other_combinations_of_the_public_edition_come_out_again(study, public, real_file):
    """The whole grid takes minutes, so `make check-replication` leaves it to this sample."""
    for name in (*STEAM_FILES, *TELEMETRY_FILES):
        real_file(name)
    fewer = "choices.values = {name: values[-1:] for name, values in choices.values.items()}\n"
    fewer += "choices.values |= {'n_archetypes': [4], 'kernel_v': [0.3]}\n"
    edits = {"page.show(choices.table": f"{fewer}page.show(choices.table"}
    notebook = {"playtime": "04_robustness", "disengagement": "03_evaluation"}[study]
    values = {"source": "public", "all_choices": True}
    again = run_cells(f"{study}/{notebook}", values, edits=edits, until="record_choices")["judged"]
    keys = ["id", "data", *choices.choices_in(again)]
    stored = pd.read_csv(ROOT / "reports/tables/choices.csv", dtype=dict.fromkeys(keys, object))
    both = again.astype(dict.fromkeys(keys, object)).merge(stored, "left", keys)
    assert both["id"].nunique() >= 15 and list(both["verdict_x"]) == list(both["verdict_y"])
    np.testing.assert_allclose(both["value_x"], both["value_y"], atol=1e-3)


def test_an_archetype_has_one_share_throughout():
    tables = [ROOT / f"reports/tables/{name}_published.csv" for name in ("archetypes", "stability")]
    first, second = (list(pd.read_csv(path)["share"]) for path in tables)
    assert first == second


def test_storeys_estimate_finds_the_share_of_true_fits():
    rng = np.random.default_rng(0)
    p = np.append(rng.uniform(size=1200), rng.beta(0.3, 12, 2800))
    found = family_claims(pd.DataFrame({"p_value": p, "weibull_delta_aic": 0}))
    assert found["weibull_in_every_game"].low < 0.3 < found["weibull_in_every_game"].high
    assert (stats.false_discovery_control(p) > 0.05).mean() > 0.35  # "Not rejected" is too kind.


def test_two_audiences_are_told_from_one_curve_of_either_family():
    rng = np.random.default_rng(0)
    games = {
        "two": np.append(rng.weibull(1.5, 600), 40 * rng.weibull(1.5, 400)),
        "weibull": 5 * rng.weibull(0.6, 1000),
        "lognormal": rng.lognormal(1, 1.8, 1000),
    }
    data = pd.DataFrame(games).melt(var_name="game", value_name="hours")
    found = two_audiences(data, fit_games(data), least_gain=10, least_share=0.1, least_ratio=3)
    assert list(found.query("two_audiences").index) == ["two"]
    assert found.at["two", "shorter_share"] == pytest.approx(0.6, abs=0.04)


@pytest.mark.parametrize("planted", [0, 0.5])
def test_the_catalogue_explains_what_was_planted_and_no_more(planted):
    rng, size = np.random.default_rng(1), 600
    long = rng.random(size) < 0.5
    noise = rng.normal(size=(2, size))
    log_scale = np.sqrt(planted) * (2 * long - 1) + np.sqrt(1 - planted) * noise[0]
    fits = pd.DataFrame({"shape": np.exp(noise[1] / 5), "scale_hours": np.exp(log_scale)})
    games = pd.DataFrame({"genres": [("RPG",) if one else ("Puzzle",) for one in long]})
    games["tags"] = [tuple(map(str, rng.choice(100, 8, replace=False))) for _ in long]
    games = games.assign(price=np.nan, release_year=rng.integers(2005, 2016, size))
    found = explained_by_catalogue(fits, games, resamples=20, seed=0)
    assert list(found.index) == ["genres", "tags", "release year", "all together"]
    assert found.at["genres", "scale"] == pytest.approx(planted, abs=0.06)
    assert found.at["tags", "scale"] < 0.02 and found["shape"].max() < 0.02
    assert explained_by_catalogue(fits[:20], games, resamples=20, seed=0).empty


def test_prices_and_years_as_people_write_them():
    prices = {"4.99": 4.99, "$1,299.00": 1299, "4,99 €": 4.99, "1.200": 1200, "Free to Play": 0}
    prices |= {"0": 0, "Third-party": np.nan, "-5": np.nan, "5 to 10": np.nan}
    years = {
        "2013-07-09": 2013,
        "9 Jul, 2013": 2013,
        "20130709": 2013,
        "2013.0": 2013,
        "soon": np.nan,
    }
    catalogue = pd.DataFrame(product(prices, years), columns=["Price", "Release Date"])
    catalogue["game"] = [f"g{n:02}" for n in catalogue.index]
    games = read_playtime(catalogue[["game"]].assign(hours=1), catalogue=catalogue).games
    np.testing.assert_array_equal(games["price"], catalogue["Price"].map(prices))
    np.testing.assert_array_equal(games["release_year"], catalogue["Release Date"].map(years))


@pytest.mark.parametrize("shape", [0.5, 0.8])
@pytest.mark.parametrize(
    "recorded",
    [
        lambda x: np.round(x, 1),
        lambda x: np.ceil(x * 10) / 10,
        np.round,
        np.ceil,
        np.floor,
        lambda x: x[x >= 0.1],
        lambda x: np.round(x[x >= 0.5], 1),
    ],
)
def test_rounding_or_an_unstated_floor_makes_no_second_audience(shape, recorded):
    draws = [recorded(3 * np.random.default_rng(seed).weibull(shape, 2000)) for seed in range(5)]
    table = pd.concat(pd.DataFrame({"game": f"g{i}", "hours": x}) for i, x in enumerate(draws))
    data = read_playtime(table.query("hours > 0"))
    found = two_audiences(data, fit_games(data), least_gain=10, least_share=0.1, least_ratio=3)
    assert len(found) == 5 and not found["two_audiences"].any()
