"""The log odds of an outcome by its circumstances, and the strata of like ones."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from statsmodels.discrete.discrete_model import Logit

from playtime_core.stats import crossed, like_strata
from playtime_core.stats.outlook import outlook


@pytest.fixture(scope="module")
def drawn():
    rng = np.random.default_rng(0)
    first = rng.integers(4, size=20_000)
    second = rng.binomial(2, (1 + first) / 5)
    return rng.random(len(first)) < expit(0.5 * first - 0.8 * second - 1), first, second


def test_the_outlook_is_that_of_a_logistic_regression(drawn):
    happened, first, second = drawn
    terms = np.column_stack([np.eye(4)[first], np.eye(3)[second][:, 1:]])
    theirs = Logit(happened, terms).fit(disp=False).fittedvalues
    np.testing.assert_allclose(outlook(happened, [first, second]), theirs, atol=0.03)


def test_within_strata_a_circumstance_tells_no_more(drawn):
    happened, first, second = drawn
    is_odd = np.arange(len(first)) % 2
    strata = like_strata(happened, exact=[is_odd], factors=[first, second])
    rest = happened - pd.Series(happened).groupby(strata).transform("mean")
    assert abs(np.corrcoef(rest, first)[0, 1]) < np.corrcoef(happened, first)[0, 1] / 10
    assert (pd.Series(is_odd).groupby(strata).nunique() == 1).all()


def test_a_blank_is_a_value():
    assert crossed(["a", None, "a", None, "a"], [1, 1, 2, 1, 1]).tolist() == [0, 1, 2, 1, 0]
