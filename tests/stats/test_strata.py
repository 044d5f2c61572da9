from functools import reduce

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.proportion import confint_proportions_2indep

from playtime_core.stats import compare_means, compare_shares


def share_cells(hits, players, other_hits, others):
    """The last axis holds the strata, and the one before it the comparisons."""
    hits, players, other_hits, others = np.broadcast_arrays(
        *np.atleast_2d(hits, players, other_hits, others)
    )
    columns = {
        "hits": hits,
        "players": players,
        "all_hits": hits + other_hits,
        "all_players": players + others,
    }
    comparison = np.arange(len(hits)).repeat(hits.shape[1])
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, comparison)


def mean_cells(own, others):
    """The axes are comparisons, strata and players."""
    everyone = np.concatenate([own, others], axis=2)
    columns = {
        f"{prefix}{name}": (values**power).sum(axis=2).ravel()
        for prefix, values in (("", own), ("all_", everyone))
        for power, name in enumerate(["players", "total", "squares", "cubes"])
    }
    return pd.DataFrame(columns, np.arange(len(own)).repeat(own.shape[1]))


def covers(table, truth):
    return ((table["low"] <= truth) & (truth <= table["high"])).mean()


def test_shares_agree_with_statsmodels():
    rng = np.random.default_rng(0)
    players, others = rng.integers(20, 300, (2, 30))
    rate = rng.uniform(0.1, 0.6, 30)
    hits, other_hits = rng.binomial(players, rate + 0.02), rng.binomial(others, rate)
    found = compare_shares(share_cells(hits, players, other_hits, others)).iloc[0]
    tables = StratifiedTable(np.array([[hits, players - hits], [other_hits, others - other_hits]]))
    statistic = (found["difference"] / found["error"]) ** 2
    assert statistic == pytest.approx(tables.test_null_odds().statistic)
    assert found["p_value"] == pytest.approx(tables.test_null_odds(True).pvalue, rel=0.02)
    weights = players * others / (players + others)
    gaps = hits / players - other_hits / others
    assert found["difference"] == pytest.approx(np.average(gaps, weights=weights))


@pytest.mark.parametrize("counts", [(30, 80, 45, 200), (0, 25, 20, 1000), (0, 9, 0, 9)])
def test_a_single_stratum_has_newcombes_interval(counts):
    found = compare_shares(share_cells(*counts)).iloc[0]
    expected = confint_proportions_2indep(*counts, method="newcomb")
    assert (found["low"], found["high"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("players", "others", "all_hits"),
    [
        ([1] * 40, [49] * 40, [1] * 40),
        ([1] * 30, [1] * 30, [1] * 30),
        ([12], [12], [12]),
        ([2] * 20, [60] * 20, [1, 61] * 10),
        ([30, 200], [3000, 100], [20, 150]),
    ],
)
def test_small_p_values_are_never_much_below_the_exact_ones(players, others, all_hits):
    laws = [stats.hypergeom(n + m, k, n) for n, m, k in zip(players, others, all_hits, strict=True)]
    chances = [law.pmf(np.arange(n + 1)) for law, n in zip(laws, players, strict=True)]
    exact = reduce(np.convolve, chances)[::-1].cumsum()[::-1]
    totals = np.flatnonzero((exact < 0.1) & (exact > 1e-8))
    hits = np.zeros((len(totals), len(players)))
    hits[:, 0] = totals  # Only their sum matters to the test.
    found = compare_shares(share_cells(hits, players, all_hits - hits, others))["p_more"]
    assert len(totals) > 2 and (found > 0.9 * exact[totals]).all()
    assert found.iloc[0] < 2 * exact[totals[0]]


@pytest.mark.parametrize(
    ("strata", "players", "others", "rates", "gain"),
    [(150, 1, 2, (0.05, 0.8), 0.19), (20, 3, 200, (0, 0.02), 0.1), (5, 200, 200, (0.1, 0.8), 0.08)],
)
def test_shares_keep_their_rates_and_find_a_gain(strata, players, others, rates, gain):
    rng = np.random.default_rng(1)
    rate = rng.uniform(*rates, (2000, strata))
    for truth in (0, gain):
        hits, other_hits = rng.binomial(players, rate + truth), rng.binomial(others, rate)
        table = compare_shares(share_cells(hits, players, other_hits, others))
        called = (table["p_value"] <= 0.05).mean()
        assert called > 0.85 if truth else called < 0.055
        assert 0.93 < covers(table, truth) < 0.985


def test_a_stratum_with_one_side_is_left_out():
    cells = share_cells([[3, 9], [4, 0]], [[5, 9], [4, 0]], [[1, 0], [0, 2]], [[5, 0], [0, 7]])
    table = compare_shares(cells)
    assert table.index.tolist() == [0] and table.loc[0, "players"] == 5
    assert table.loc[0, "difference"] == pytest.approx(0.4)
    assert compare_shares(cells[:0]).columns.equals(table.columns)


def test_an_outcome_that_never_varies_is_no_difference():
    assert compare_shares(share_cells([0, 5], 5, [0, 9], 9))["p_value"].item() == pytest.approx(1)
    same = np.full((1, 3, 7), 0.1)
    assert compare_means(mean_cells(same, same))["p_value"].item() == 1


def test_the_difference_of_means_is_that_of_a_regression_on_the_strata():
    rng = np.random.default_rng(2)
    stratum = rng.integers(8, size=900)
    is_own = rng.random(900) < (stratum + 1) / 10
    value = rng.normal(stratum + 0.2 * is_own)
    powers = pd.DataFrame(
        value[:, None] ** np.arange(4), columns=["players", "total", "squares", "cubes"]
    )
    cells = powers[is_own].groupby(stratum[is_own]).sum()
    cells = cells.join(powers.groupby(stratum).sum().add_prefix("all_")).set_axis([0] * 8)
    found = compare_means(cells).iloc[0]
    fit = sm.OLS(value, np.column_stack([is_own, np.eye(8)[stratum]])).fit()
    assert found["difference"] == pytest.approx(fit.params[0])
    assert [found["low"], found["high"]] == pytest.approx(fit.conf_int()[0], abs=0.01)


@pytest.mark.parametrize(
    ("strata", "players", "others", "kind"),
    [(10, 4, 60, "money"), (100, 1, 1, "money"), (3, 4, 60, "wide"), (60, 1, 2, "normal")],
)
def test_means_keep_their_rates_and_find_a_gain(strata, players, others, kind):
    rng = np.random.default_rng(3)
    shape = 1500, strata, players + others
    values = rng.normal(size=shape)
    if kind == "money":
        values = np.exp(values) * (rng.random(shape) < 0.05)
    own, rest = np.split(values + np.arange(strata)[:, None], [players], axis=2)
    if kind == "wide":
        own = own + rng.normal(0, 4, own.shape)
    table = compare_means(mean_cells(own, rest))
    assert (table["p_value"] <= 0.05).mean() < 0.06 and covers(table, 0) > 0.94
    gain = 5 * table["difference"].std()
    assert (compare_means(mean_cells(own + gain, rest))["p_more"] <= 0.025).mean() > 0.85
