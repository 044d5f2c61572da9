import numpy as np
import pytest
from scipy import special, stats

from playtime_core.weibull import elementary
from playtime_core.weibull.families import RIVALS

SIZES = np.exp(np.random.default_rng(0).uniform(-40, np.log(700), 2000))
NEAR_1 = 1 + np.r_[SIZES, -SIZES] / 1000
CASES = {
    "exp": (np.exp, [*SIZES, *-SIZES, 0, 800, -800, np.inf, -np.inf, np.nan]),
    "expm1": (np.expm1, [*SIZES, *-SIZES, 0, 1e-300, 800, -800, np.inf, -np.inf, np.nan]),
    "log": (np.log, [*np.exp(SIZES), *np.exp(-SIZES), *NEAR_1, 0, 1e-320, np.inf, np.nan]),
    "log1p": (np.log1p, [*SIZES, *-SIZES / 701, 0, 1e-300, 1e300, -1, np.inf, np.nan]),
}


@pytest.mark.parametrize("name", CASES)
@np.errstate(all="ignore")
def test_a_function_agrees_with_numpy(name):
    peer, values = CASES[name]
    ours = [getattr(elementary, name)(float(x)) for x in values]
    np.testing.assert_allclose(ours, peer(values), rtol=1e-15)


def test_the_normal_tail_agrees_with_scipy():
    values = np.array([0, *SIZES, 1e100])
    ours = [elementary.scaled_tail(z) for z in values]
    np.testing.assert_allclose(ours, special.erfcx(values / np.sqrt(2)) / 2, rtol=1e-13)


@pytest.mark.parametrize("shape", [1e-4, 0.05, 0.7, 1, 4, 15, 300])
def test_the_gamma_s_survival_agrees_with_scipy_within_its_series_and_beyond(shape):
    law = stats.gamma(shape, scale=1 / shape)
    x = np.linspace(-30, np.log(law.isf(1e-12)), 999)
    ours = RIVALS["gamma"].log_survival(x, np.array([shape**-0.5]))
    np.testing.assert_allclose(ours, law.logsf(np.exp(x)), rtol=1e-11, atol=1e-300)
