from math import nan

import numpy as np
import pytest

from playtime_core.report import claims
from playtime_core.report.intervals import resampled_interval, share_interval


@pytest.mark.parametrize(
    ("intervals", "agrees", "verdict"),
    [
        ([(0.8, 0.9)], (0.75, nan), claims.HOLDS),
        ([(0.7, 0.9)], (0.75, nan), claims.IN_PART),
        ([(0.5, 0.7)], (0.75, nan), claims.FAILS),
        ([(0.2, 0.3)], (nan, 0.1), claims.FAILS),
        ([(4, 4), (3, 5)], (3, 5), claims.HOLDS),
        ([(4, 4), (6, 7)], (3, 5), claims.IN_PART),
        ([(1, 2), (6, 7)], (3, 5), claims.FAILS),
        ([(1, 9)], (3, 5), claims.IN_PART),
        ([], (3, 5), claims.UNTESTED),
    ],
)
def test_the_rule(intervals, agrees, verdict):
    assert claims.verdict(intervals, *agrees) == verdict


@pytest.mark.parametrize(
    ("value", "simulated", "verdict"),
    [(0.15, False, claims.HOLDS), (0.15, True, claims.UNTESTED), (nan, False, claims.UNTESTED)],
)
def test_only_a_measured_figure_on_real_data_is_judged(value, simulated, verdict):
    finding = {"claim": "mean_ks", "data": "d", "value": value, "low": value, "high": value}
    judged = claims.judge("playtime", [finding], simulated=simulated).set_index("id")
    assert judged.at["mean_ks", "verdict"] == verdict
    assert set(judged.drop("mean_ks")["verdict"]) == {claims.UNTESTED}


@pytest.mark.parametrize(
    ("intervals", "close"), [([(0.1, 0.2)], True), ([(0.15, 0.16), (0.3, 0.4)], False)]
)
def test_a_straddled_edge_is_told_from_data_sets_that_disagree(intervals, close):
    findings = [
        {"claim": "mean_ks", "value": low, "low": low, "high": high} for low, high in intervals
    ]
    claim = claims.judge("playtime", findings, simulated=False).query("id == 'mean_ks'").iloc[0]
    assert (claim["verdict"], claim["too_close_to_call"]) == (claims.IN_PART, close)


def test_a_claim_that_could_not_fail_is_refused():
    with pytest.raises(ValueError, match="could not fail"):
        claims.verdict([(0, 1)], nan, nan)


def test_share_interval_is_wilsons():
    # By hand: (p + z²/2n ± z √(p(1 − p)/n + z²/4n²)) / (1 + z²/n), for 81 of 263.
    assert f"{share_interval(np.arange(263) < 81):.4f}" == "0.3080 (0.2553 to 0.3662)"


def test_the_resampled_interval_of_a_mean_is_near_the_normal_one():
    values = np.random.default_rng(0).normal(size=400)
    _, low, high = resampled_interval(np.mean, values, rounds=2000, seed=0)
    half = 1.96 * values.std() / 20
    assert (low, high) == pytest.approx((values.mean() - half, values.mean() + half), abs=0.01)
