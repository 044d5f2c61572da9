import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import gamma
from scipy.stats import weibull_min

from playtime_core import InputError
from playtime_core.archetypes import skl_kernel, weibull_kl
from tests.archetypes.conftest import steam_like


def printed_equation_12(k1, l1, k2, l2):
    return (
        np.log(k1 * l2**k2 / (l1**k1 * k2))
        + (k1 - k2) * (np.log(l1) - np.euler_gamma / k1)
        + (l1 / l2) ** k2 * gamma(k2 / k1 + 1)
        - 1
    )


@pytest.mark.parametrize(
    "pair", [(0.7, 9, 1.3, 4), (2.5, 4, 0.5, 80), (1, 2, 1, 3), (0.4, 100, 2.4, 30)]
)
def test_kl_matches_quadrature(pair):
    f, g = weibull_min(pair[0], scale=pair[1]), weibull_min(pair[2], scale=pair[3])

    def integrand(log_hours):
        hours = np.exp(log_hours)
        return hours * f.pdf(hours) * (f.logpdf(hours) - g.logpdf(hours))

    expected = quad(integrand, -80, 20, points=[-10, 0, 3, 6, 10], epsrel=1e-12, limit=200)[0]
    assert weibull_kl(*pair) == pytest.approx(expected, rel=1e-9)


def test_kernel_matches_the_printed_equations():
    shape, scale = steam_like(40).to_numpy().T
    kl = printed_equation_12(shape[:, None], scale[:, None], shape, scale)
    np.testing.assert_allclose(
        weibull_kl(shape[:, None], scale[:, None], shape, scale), kl, atol=1e-12
    )
    matrix = skl_kernel(shape, scale, v=0.7, w=0.3)
    np.testing.assert_allclose(matrix, np.exp(-0.7 * (kl + kl.T) + 0.3), atol=1e-12)
    assert (matrix == matrix.T).all()


def test_kernel_does_not_depend_on_the_unit_of_time():
    shape, scale = steam_like(20).to_numpy().T
    np.testing.assert_allclose(
        skl_kernel(shape, scale * 3600), skl_kernel(shape, scale), atol=1e-12
    )


def test_divergence_beyond_floats_gives_no_similarity():
    assert weibull_kl(0.05, 1e4, 900, 1e-2) == np.inf
    assert (skl_kernel([0.05, 900], [1e4, 1e-2]) == np.eye(2)).all()


@pytest.mark.parametrize(
    ("shape", "scale", "options", "message"),
    [
        ([1, np.nan], [1, 2], {}, "shape is nan in row 1"),
        ([1, 1], [0, 2], {}, "scale is 0.0 in row 0"),
        ([1, "a"], [1, 2], {}, "shape must hold numbers"),
        ([1, 1], [2], {}, "one value for each game"),
        ([1], [2], {"v": 0}, "v is 0"),
        ([1], [2], {"w": 1000}, "w is 1000"),
    ],
)
def test_bad_input_is_named(shape, scale, options, message):
    with pytest.raises(InputError, match=message):
        skl_kernel(shape, scale, **options)
