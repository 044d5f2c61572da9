from itertools import combinations_with_replacement
from math import nan

import numpy as np
import pandas as pd
import pytest

from playtime_core.engagement.baselines import (
    GUESSING,
    MAJORITY,
    THRESHOLD,
    best_threshold,
    even_guesses,
)
from playtime_core.engagement.labels import LABELS, activity_group
from playtime_core.engagement.metrics import Trial, score_trials
from playtime_core.engagement.variants import CFS, PLAIN
from playtime_core.report import verdicts
from playtime_core.stats import resampled_interval, share_interval
from playtime_core.studies.disengagement import accuracy_claims
from playtime_core.studies.playtime import STUDY
from playtime_core.studies.playtime.pairing import paper_pairings


@pytest.mark.parametrize(
    ("intervals", "agrees", "verdict"),
    [
        ([(0.8, 0.9)], (0.75, nan), verdicts.HOLDS),
        ([(0.7, 0.9)], (0.75, nan), verdicts.INCONCLUSIVE),
        ([(0.5, 0.7)], (0.75, nan), verdicts.FAILS),
        ([(0.2, 0.3)], (nan, 0.1), verdicts.FAILS),
        ([(4, 4), (3.1, 4.9)], (3, 5), verdicts.HOLDS),
        ([(4, 4), (4, 7)], (3, 5), verdicts.IN_PART),
        ([(0, 0)], (0, nan), verdicts.INCONCLUSIVE),
        ([(1e-17, 1e-17)], (0, nan), verdicts.INCONCLUSIVE),
        ([(0.7, 1)], (nan, 1), verdicts.INCONCLUSIVE),
        ([(-0.193, -0.072), (-0.004, 0.036)], (0, nan), verdicts.FAILS_IN_PART),
        ([(4, 4), (6, 7)], (3, 5), verdicts.MIXED),
        ([(1, 2), (6, 7)], (3, 5), verdicts.FAILS),
        ([(1, 9)], (3, 5), verdicts.INCONCLUSIVE),
        ([(1, 2), (4, 9)], (3, 5), verdicts.FAILS_IN_PART),
        ([], (3, 5), verdicts.UNTESTED),
    ],
)
def test_the_rule(intervals, agrees, verdict):
    assert verdicts.verdict(intervals, *agrees) == verdict


def judge(findings, *, simulated):
    columns = ["id", "data", *verdicts.FIGURES, "reason", "evidence", "caveat"]
    found = pd.DataFrame(findings, columns=columns)
    return verdicts.judge(STUDY.published("claims"), found, simulated=simulated)


def test_a_claim_and_its_denial_get_mirrored_verdicts():
    order = list(verdicts.CLAUSES)[:5]
    mirror = dict(zip(order, order[::-1], strict=True)) | {"inconclusive": "inconclusive"}
    spans = list(combinations_with_replacement([-2, -1, 0, 1, 2], 2))
    seen = set()
    for intervals in combinations_with_replacement(spans, 3):
        seen.add(claim := verdicts.verdict(intervals, 0, nan))
        assert verdicts.verdict(intervals, nan, 0) == mirror[claim]
    assert seen == set(mirror)


@pytest.mark.parametrize(
    ("value", "simulated", "verdict"),
    [
        (0.15, False, verdicts.HOLDS),
        (0.15, True, verdicts.UNTESTED),
        (nan, False, verdicts.UNTESTED),
    ],
)
def test_only_a_measured_figure_on_real_data_is_judged(value, simulated, verdict):
    finding = {"id": "mean_ks", "data": "d", "value": value, "low": value, "high": value}
    judged = judge([finding], simulated=simulated).set_index("id")
    assert judged.at["mean_ks", "verdict"] == verdict
    assert set(judged.drop("mean_ks")["verdict"]) == {verdicts.UNTESTED}


@pytest.mark.parametrize(
    ("intervals", "close"), [([(0.1, 0.2)], True), ([(0.15, 0.16), (0.3, 0.4)], False)]
)
def test_a_straddled_edge_is_told_from_data_sets_that_disagree(intervals, close):
    findings = [
        {"id": "mean_ks", "value": low, "low": low, "high": high} for low, high in intervals
    ]
    claim = judge(findings, simulated=False).query("id == 'mean_ks'").iloc[0]
    assert (claim["verdict"], claim["too_close_to_call"]) == (
        verdicts.INCONCLUSIVE if close else verdicts.MIXED,
        close,
    )


def test_a_claim_that_could_not_fail_is_refused():
    with pytest.raises(ValueError, match="could not fail"):
        verdicts.verdict([(0, 1)], nan, nan)


def test_share_interval_is_wilsons():
    # By hand: (p + z²/2n ± z √(p(1 − p)/n + z²/4n²)) / (1 + z²/n), for 81 of 263.
    assert f"{share_interval(np.arange(263) < 81):.4f}" == "0.3080 (0.2553 to 0.3662)"


def test_the_resampled_interval_of_a_mean_is_near_the_normal_one():
    values = np.random.default_rng(0).normal(size=400)
    _, low, high = resampled_interval(np.mean, values, resamples=200, seed=0)
    half = 1.96 * values.std() / 20
    assert (low, high) == pytest.approx((values.mean() - half, values.mean() + half), abs=0.01)


def test_the_seed_hardly_moves_a_limit():
    values = np.random.default_rng(0).normal(size=100)
    lows = [resampled_interval(np.mean, values, resamples=200, seed=seed).low for seed in range(5)]
    assert np.ptp(lows) < 0.15 * values.std() / 10


@pytest.mark.parametrize(
    ("peaks", "pairings"),
    [
        ([0, 0, 4, 0], {"paired by peak": "acbd"}),
        ([0.4, 0, 0, 0], {"paired by peak": "bacd", "paired by median": "abcd"}),
        ([0, 0.4, 0, 0], {"paired by peak": "abcd"}),
    ],
)
def test_without_a_clear_peak_both_pairings_are_judged(peaks, pairings):
    ours = pd.DataFrame({"median_hours": [1, 3, 9, 27], "peak_hours": peaks, "shape": 1}, [*"abcd"])
    assert {name: "".join(roles) for name, roles in paper_pairings(ours).items()} == pairings


def scores_of(predicted, labels):
    found = dict.fromkeys([GUESSING, MAJORITY, THRESHOLD, PLAIN, CFS], np.eye(3)[predicted])
    return score_trials([Trial(labels, found, even_guesses(labels))], resamples=200, seed=0)


def test_a_tree_that_always_says_the_same_neither_beats_guessing_nor_carries_over():
    scores = scores_of(np.full(300, LABELS.index("stable")), np.repeat(LABELS, 100))
    found = accuracy_claims(scores, scores)
    assert list(found["other_genres"]) == pytest.approx([0, 0, 0], abs=0.005)
    assert found["beats_guessing_on_all_measures"]["high"] == pytest.approx(-1 / 3, abs=0.01)


def test_guessing_adds_no_noise_to_a_lead_over_it():
    scores = scores_of(np.repeat([0, 1, 2], 99), np.repeat(LABELS, 99))
    assert list(accuracy_claims(scores, None)["beats_guessing_on_all_measures"]) == pytest.approx(
        [4 / 9] * 3
    )


@pytest.mark.parametrize("seed", range(5))
def test_no_threshold_gets_more_training_players_right(seed):
    rng = np.random.default_rng(seed)
    values, labels = rng.integers(12, size=60) / 12, rng.choice(LABELS, 60)

    def right(cut):
        return pd.crosstab(values > cut, labels).max(axis=1).sum()

    assert right(best_threshold(values, labels)) == max(map(right, values))


def test_tied_players_take_their_lowest_or_highest_rank():
    totals = pd.Series([1, 1, 1, 1, 1, 2, 3, 3])
    assert list(activity_group(totals)) == [1, 1, 1, 1, 1, 3, 4, 4]
    assert list(activity_group(totals, ties="max")) == [3, 3, 3, 3, 3, 3, 4, 4]
