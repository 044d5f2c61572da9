import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from playtime_core.stats import benjamini_hochberg, holm

METHODS = pytest.mark.parametrize(
    ("adjust", "name"), [(holm, "holm"), (benjamini_hochberg, "fdr_bh")]
)


@METHODS
def test_adjusted_p_values_are_those_of_statsmodels(adjust, name):
    p_values = (np.random.default_rng(0).random(200) ** 6).round(4)  # With ties and zeros.
    assert adjust(p_values) == pytest.approx(multipletests(p_values, method=name)[1])


@METHODS
def test_a_blank_is_no_comparison_and_an_unlisted_one_counts(adjust, name):
    expected = multipletests([0.03, 0.001, 1, 1, 1], method=name)[1]
    found = adjust([0.03, np.nan, 0.001], comparisons=5)
    assert found == pytest.approx([expected[0], np.nan, expected[1]], nan_ok=True)
    assert adjust([0.03, np.nan]) == pytest.approx([0.03, np.nan], nan_ok=True)
    assert len(adjust([])) == 0
