"""The wider families, rivals above a floor, and held-out likelihood."""

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from pandas.testing import assert_frame_equal
from scipy import optimize, stats

from playtime_core import InputError, fit_mixture
from playtime_core.weibull import compare_families
from playtime_core.weibull.comparison import ALL_FAMILIES
from playtime_core.weibull.families import NESTED, RIVALS
from tests.weibull.samples import catalogue, draw, naive_above, observe

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PLANTED = [  # SciPy's family and its shapes
    ("lognormal", stats.lognorm, [1.2]),
    ("gamma", stats.gamma, [0.7]),
    ("log-logistic", stats.fisk, [1.3]),
    ("exponential", stats.expon, []),
    ("generalised gamma", stats.gengamma, [3, 0.5]),
    ("generalised gamma", stats.gengamma, [2, -0.8]),
    ("Burr XII", stats.burr12, [1.2, 2]),
]


def game_from(law, players, seed=0):
    return pd.DataFrame({"game": seed, "hours": law.rvs(players, random_state=seed)})


@pytest.mark.parametrize(("name", "family", "shapes"), PLANTED)
@pytest.mark.parametrize(("reading", "floor"), [("exact", 0), ("hourly", 0.5), ("bounds", 1)])
def test_a_family_reaches_the_maximum_of_scipy(name, family, shapes, reading, floor):
    table = game_from(family(*shapes, scale=6), 300)
    table = table.assign(hours=table.hours.clip(upper=99), censored=table.hours > 99)
    _, rows = observe(table, reading, np.random.default_rng(0))
    ours = compare_families(rows, families=name, floor_hours=floor).iloc[0]

    def depth(logs):
        *found, scale = np.exp(logs) * [*shapes, 6]
        return -naive_above([(1, family(*found, scale=scale))], rows, floor)

    with np.errstate(all="ignore"):
        peer = optimize.minimize(depth, np.zeros(len(shapes) + 1), method="SLSQP", tol=1e-7)
    assert ours["aic"] == pytest.approx(2 * peer.x.size + 2 * peer.fun, abs=5e-3)


@pytest.mark.parametrize("name", NESTED)
@pytest.mark.parametrize("bend", [-3, -1e-3, -1e-4, 0, 1e-4, 0.03, 1, 6])
@np.errstate(all="ignore")
def test_the_density_is_the_slope_of_survival_at_any_bend(name, bend):
    family, x, others = RIVALS[name], np.linspace(-2, 2, 9), np.array([[1.5], [bend]])
    before, after = (np.exp(family.log_survival(x + h, *others)) for h in (-1e-4, 1e-4))
    density = np.exp(family.log_density(x, *others))
    assert (before - after) / 2e-4 == pytest.approx(density, rel=1e-5, abs=1e-7)


@pytest.mark.parametrize(("resolution", "floor"), [(None, None), (1, None), (0.1, 0.5)])
def test_no_family_is_below_one_that_it_nests(resolution, floor):
    laws = [family(*shapes, scale=6) for _, family, shapes in PLANTED] + [stats.uniform(1, 9)]
    table = pd.concat([game_from(law, 40, i) for i, law in enumerate(laws * 2)])
    options = {"resolution_hours": resolution, "floor_hours": floor, "families": ALL_FAMILIES}
    values = compare_families(table, **options).set_index(["game", "family"])["log_likelihood"]
    values = values.unstack().dropna(subset="Weibull")
    assert len(values) > 12
    nested = NESTED | {"two Weibulls": ["Weibull"], "two lognormals": ["lognormal"]}
    for name, inner in nested.items():
        assert (values[name] >= values[list(inner)].max(axis=1) - 1e-3).all()


def test_a_mixture_is_that_of_fit_mixture_or_else_one_component():
    two = np.append(draw(0, scale=1).hours, draw(1, shape=2, scale=50).hours)
    tied = [*np.linspace(10, 50, 100), *[1] * 100]
    table = pd.DataFrame({"game": [0] * len(two) + [1] * len(tied), "hours": [*two, *tied]})
    values = compare_families(table, families=["two Weibulls", "Weibull"])["log_likelihood"]
    assert values[0] == fit_mixture(two).log_likelihood
    assert values[2] == pytest.approx(values[3])


def test_held_out_gain_and_error_match_scipy_on_fresh_players():
    law, players = stats.lognorm(1.2, scale=6), 20_000
    table, fresh = game_from(law, players), law.rvs(200_000, random_state=1)
    ours = compare_families(table, families=["Weibull", "lognormal"], folds=5)
    gains = law.logpdf(fresh) - stats.weibull_min.logpdf(
        fresh, *stats.weibull_min.fit(table.hours, floc=0)
    )
    error = gains.std() / np.sqrt(players)
    assert ours["held_out_gain"].tolist() == pytest.approx([0, gains.mean()], abs=3 * error)
    assert ours["held_out_error"].tolist() == pytest.approx([0, error], rel=0.3)


@pytest.mark.parametrize("floor", [None, 0.5])
def test_held_out_players_punish_the_parameters_that_the_fit_rewards(floor):
    table = catalogue(8, players=150, shape=1.2, censoring=True)
    options = {"families": ALL_FAMILIES, "folds": 3, "resolution_hours": 0.1, "floor_hours": floor}
    means = compare_families(table, **options).groupby("family").mean(numeric_only=True)
    for name in ("generalised gamma", "Burr XII", "two Weibulls"):
        assert means.at[name, "log_likelihood"] > means.at["Weibull", "log_likelihood"]
        assert -0.1 < means.at[name, "held_out_gain"] < 0


def test_players_are_split_not_rows_and_by_their_game_and_seed_alone():
    table = catalogue(3).assign(hours=lambda rows: np.ceil(rows.hours))
    options = {"resolution_hours": 1, "folds": 3, "families": ["lognormal"]}
    together = compare_families(table, **options)
    counted = table.value_counts().rename("players").reset_index()
    with parallel_config(n_jobs=2):
        assert_frame_equal(compare_families(counted, **options), together)
    alone = compare_families(table, games="g2", **options)
    assert alone.at[0, "held_out_gain"] == together.at[2, "held_out_gain"]
    assert not compare_families(table, random_state=1, **options).equals(together)
    fractional = compare_families(counted.assign(players=counted.players * 0.9), **options)
    assert (fractional.held_out_gain - together.held_out_gain).abs().max() < 0.03


def test_a_fold_with_no_fit_leaves_the_held_out_figures_blank():
    table = pd.DataFrame({"game": "g", "hours": [1, 2], "players": [30, 1]})
    ranking = compare_families(table, games="g", folds=5, families=ALL_FAMILIES)
    assert set(ranking["status"]) == {"ok"} and ranking["held_out_gain"].isna().all()


def test_the_default_is_five_families_with_no_held_out_columns():
    plain = compare_families(draw())
    assert plain["family"].tolist() == list(ALL_FAMILIES[:5])
    assert_frame_equal(compare_families(draw(), folds=2).iloc[:, :-2], plain)


@pytest.mark.parametrize(
    ("name", "value"),
    [("families", ["burr"]), ("families", []), ("families", 3), ("folds", 1), ("random_state", -1)],
)
def test_bad_input_is_named(name, value):
    with pytest.raises(InputError, match=f"{name} is "):
        compare_families(draw(), **{name: value})


@pytest.mark.parametrize(("name", "family", "shapes"), PLANTED[:4])
def test_bins_that_are_barely_wide_score_as_exact_values_do(name, family, shapes):
    hours = family(*shapes, scale=6).rvs(30, random_state=0)
    table = pd.DataFrame({"game": 0, "hours": hours, "players": 100_000})
    bounds = {"lower_hours": hours * (1 - 1e-6), "upper_hours": hours * (1 + 1e-6)}
    exact, binned = (
        compare_families(rows, families=name).at[0, "log_likelihood"]
        for rows in (table, table.assign(**bounds))
    )
    assert binned == pytest.approx(exact + 100_000 * np.log(2e-6 * hours).sum(), abs=0.01)
