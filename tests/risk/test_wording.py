import numpy as np
import pandas as pd
import pytest

from playtime_core.risk.features import feature_names
from playtime_core.risk.wording import as_sentence

UP, DOWN = np.inf, -np.inf


@pytest.mark.parametrize(
    ("bounds", "sentence"),
    [
        ({}, "They played at all."),
        ({"active days": (DOWN, 1)}, "They played on at most 1 day."),
        ({"days since last seen": (4, UP)}, "They were last seen at least 5 days ago."),
        ({"days since last seen": (DOWN, 0)}, "They played on the last day."),
        ({"recent activity": (0.107, UP)}, "They had a recent activity score of over 0.107."),
        (
            {"active days": (1, 3), "count of 'a of {b}'": (DOWN, 0), "share of 'c'": (0.1, 0.25)},
            "They played on 2 to 3 days, had no 'a of {b}', and had 'c' as over 10% but at most "
            "25% of their events.",
        ),
    ],
)
def test_a_rule_reads_as_a_sentence(bounds, sentence):
    assert as_sentence({name: pd.Interval(*pair) for name, pair in bounds.items()}) == sentence


def test_every_feature_has_words_of_its_own():
    said = {as_sentence({name: pd.Interval(2, UP)}) for name in feature_names(["win"])}
    assert len(said) == len(feature_names(["win"]))
