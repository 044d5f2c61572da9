from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from playtime_core.risk import rank_players
from playtime_core.risk.cohorts import window_cohort
from playtime_core.risk.dates import Dates
from playtime_core.risk.features import Feature, features_by_name
from playtime_core.risk.fitting import fit_model
from playtime_core.risk.wording import as_fact, as_sentence
from tests.risk.conftest import MONDAY, by_days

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
    features = features_by_name(["a of {b}", "c"])
    limits = {features[name]: pd.Interval(*pair) for name, pair in bounds.items()}
    assert as_sentence(limits) == sentence


def test_every_feature_has_words_of_its_own():
    features = features_by_name(["win"]).values()
    assert len({as_sentence({feature: pd.Interval(2, UP)}) for feature in features}) == len(
        features
    )


@pytest.mark.parametrize("event", ["active days", "trend (new)", "share of 'win'", "count", "1"])
def test_an_event_named_like_a_feature_is_worded_as_an_event(event):
    count, share = Feature("count", event), Feature("share", event)
    features = features_by_name([event, "win"])
    assert features[count.name] == count and features[share.name] == share
    assert as_fact(count, 1) == f"had '{event}' 1 time"
    assert as_fact(share, 0.5) == f"had '{event}' as 50% of their events"
    assert as_sentence({count: pd.Interval(1, 3), share: pd.Interval(0.1, UP)}) == (
        f"They had '{event}' 2 to 3 times, and had '{event}' as over 10% of their events."
    )


def test_a_model_words_and_lists_such_an_event():
    """Only the event, whose name is that of another's share, tells who comes back."""
    event, players = "share of 'win'", np.arange(300)
    rows = pd.DataFrame({"player": players, "time": MONDAY})
    rows["event"] = np.where(players % 2, event, "win")
    back = rows[players % 2 == 1].assign(time=MONDAY + pd.Timedelta(days=1))
    log = by_days(pd.concat([rows, back]))
    dates = Dates(first_day=MONDAY, as_of=MONDAY, window="1d", horizon="1d")
    cohort = window_cohort(log, dates, outcomes=True)
    cohort = replace(cohort, events_with_ids=frozenset({"win"}))  # So no model may use it.
    model = fit_model({dates: cohort}, max_leaves=2, seed=0).model
    assert model.events_in_rules() == {event}
    assert model.tree[0].rule == f"They had no '{event}'."
    assert f"had no '{event}'" in rank_players(log, model, dates).table["reason"][0]
