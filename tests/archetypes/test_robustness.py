import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy.stats import binom, false_discovery_control, fisher_exact

from playtime_core import InputError
from playtime_core.archetypes import (
    KernelArchetypes,
    bootstrap_archetypes,
    compare_archetypes,
    sensitivity_to_v,
    tag_enrichment,
    variance_by_k,
)
from tests.archetypes.conftest import PROFILES, planted, steam_like


def test_explained_variance_levels_off_at_the_planted_k(planted_model):
    variance = variance_by_k(planted_model, ks=range(1, 7)).set_index("n_archetypes")
    gains = variance["explained_variance"].diff()
    assert gains.loc[2:4].min() > 0.1 > 0.02 > gains.loc[5:].max() > 0
    assert variance.loc[4, "smallest_share"] == 0.15


def test_a_k_beyond_the_games_is_left_out():
    assert list(variance_by_k(KernelArchetypes(2).fit(PROFILES))["n_archetypes"]) == [1, 2, 3, 4]


def test_sensitivity_to_v_describes_a_fit_with_that_v(model):
    rows = sensitivity_to_v(model, vs=[1, 4]).set_index("v")
    refit = KernelArchetypes(v=4).fit(model.games_)
    assert (rows.loc[1, "jaccard"] == 1).all()
    assert sorted(rows.loc[4, "share"]) == sorted(np.bincount(refit.labels_) / 200)
    assert (rows.loc[4, "explained_variance"] == refit.explained_variance_).all()
    assert (rows.loc[4, "same_archetype"] < 1).all()


def test_archetypes_are_paired_by_their_games_not_their_order(planted_model):
    games, truth = planted()
    moved = np.where(np.arange(200) < 10, 1, truth)  # Ten games leave the first profile.
    other = games / PROFILES[truth] * PROFILES[3 - moved]
    agreement = compare_archetypes(planted_model, KernelArchetypes().fit(other.iloc[189::-1]))
    assert agreement.games == 190
    assert agreement.same_archetype == pytest.approx(180 / 190)
    assert agreement.membership_shift == pytest.approx(10 / 190, abs=0.04)
    np.testing.assert_allclose(agreement.table["jaccard"], [70 / 80, 30 / 40, 1, 1])
    assert agreement.table["other_median_hours"].is_monotonic_decreasing


def test_unpaired_archetypes_count_as_disagreement(planted_model):
    agreement = compare_archetypes(planted_model, KernelArchetypes(1).fit(planted_model.games_))
    assert (len(agreement.table), agreement.same_archetype, agreement.adjusted_rand) == (1, 0.4, 0)


def test_models_with_no_game_in_common_are_refused(model):
    with pytest.raises(InputError, match="cannot be matched"):
        compare_archetypes(model, KernelArchetypes().fit(PROFILES))


def test_bootstrap_of_distinct_profiles_gives_binomial_intervals(planted_model):
    result = bootstrap_archetypes(planted_model, rounds=300, level=0.9)
    low, high = binom.interval(0.9, 200, result["share"])
    np.testing.assert_allclose(result["share_low"], low / 200, atol=0.012)
    np.testing.assert_allclose(result["share_high"], high / 200, atol=0.012)
    assert (result["recovered"] == 1).all()
    for name in ("median_hours", "peak_hours"):
        assert result[name].between(result[f"{name}_low"], result[f"{name}_high"]).all()
    assert list(result["peak_hours_low"] > 0)[:2] == [False, True]


def test_bootstrap_finds_surplus_archetypes_unstable():
    surplus = KernelArchetypes(8).fit(planted()[0])
    assert bootstrap_archetypes(surplus, rounds=30)["recovered"].min() < 0.7


def test_bootstrap_depends_on_its_seed_but_not_on_workers_or_row_order(model):
    first = bootstrap_archetypes(model, rounds=30)
    with parallel_config(n_jobs=2):
        second = bootstrap_archetypes(KernelArchetypes().fit(model.games_[::-1]), rounds=30)
    pd.testing.assert_frame_equal(first, second)
    assert not first.equals(bootstrap_archetypes(model, rounds=30, random_state=1))


@pytest.mark.parametrize("k", [1, 4, 5])
def test_bootstrap_survives_resamples_with_fewer_games_than_archetypes(k):
    result = bootstrap_archetypes(KernelArchetypes(k).fit(steam_like(5)), rounds=20)
    assert np.isfinite(result.to_numpy()).all()


def random_tags(games, rng, count):
    rows = rng.random((len(games), count)) < 0.3
    return pd.Series([tuple(f"tag {i}" for i in np.flatnonzero(row)) for row in rows], games.index)


def test_enrichment_matches_fisher_and_finds_the_planted_tag(planted_model):
    games, truth = planted()
    tags = random_tags(games, np.random.default_rng(0), 4)
    tags[:] = [
        (*own, "Puzzle", "Puzzle") if t == 1 else own for own, t in zip(tags, truth, strict=True)
    ]
    result = tag_enrichment(planted_model, tags.iloc[5:])
    known = tags.map(bool).to_numpy() & (np.arange(200) >= 5)
    for row in result.itertuples():
        inside = truth[known] == planted_model.names_.index(row.archetype)
        tagged = np.array([row.tag in own for own in tags[known]])
        expected = fisher_exact(pd.crosstab(inside, tagged), alternative="greater").pvalue
        assert row.p_value == pytest.approx(expected)
        assert row.lift == pytest.approx(tagged[inside].mean() / tagged.mean())
    np.testing.assert_allclose(result["q_value"], false_discovery_control(result["p_value"]))
    assert (result["over_represented"] == (result["q_value"] <= 0.05)).all()
    strongest = result.loc[result["q_value"].idxmin()]
    assert (strongest["archetype"], strongest["tag"]) == ("Medium, peaked", "Puzzle")
    assert strongest["over_represented"]


def test_random_tags_are_seldom_called_over_represented(model):
    rng = np.random.default_rng(0)
    results = [tag_enrichment(model, random_tags(model.games_, rng, 20)) for _ in range(60)]
    assert np.mean([(result["p_value"] < 0.05).any() for result in results]) > 0.5
    assert np.mean([result["over_represented"].any() for result in results]) <= 0.1


def test_no_tags_give_an_empty_table_and_bare_text_is_refused(model):
    assert tag_enrichment(model, pd.Series([()] * 200, model.games_.index)).empty
    with pytest.raises(InputError, match="Give a tuple"):
        tag_enrichment(model, pd.Series({"game 0": "Action"}))
