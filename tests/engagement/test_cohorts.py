import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError
from playtime_core.engagement import Cohort, PaperProtocol

COUNTS = pd.DataFrame({"buy": [1, 0, 0], "jump": [2, 0, 5], "never": 0}, ["007", "7", "gone"])
LABELS = pd.Series({"7": "stable", "007": "decreasing"})
ACTIVITY = pd.Series({"007": 3, "7": 1, "gone": 5})


@pytest.mark.parametrize("dtype", [int, pd.SparseDtype(int, 0)])
def test_a_cohort_by_hand_with_added_columns(dtype):
    more = {"hours": [0.5, np.nan, 1], "platform": ["pc", "tv", "pc"], "paid": [True, False, False]}
    cohort = Cohort.of(COUNTS.astype(dtype).assign(**more), LABELS, activity=ACTIVITY)
    assert list(cohort.events) == [
        "buy",
        "jump",
        "hours",
        "paid",
        "platform is pc",
        "platform is tv",
    ]
    expected = [[1, 2, 0.5, 1, 1, 0], [0, 0, np.nan, 0, 0, 1]]
    np.testing.assert_array_equal(cohort.counts.toarray(), expected)
    assert list(cohort.labels) == ["decreasing", "stable"] and cohort.progress is None
    assert "too few increasing players (0)" in cohort.obstacle()


def test_only_the_labels_own_group_leaves_out_those_who_did_not_return():
    players = Cohort.of(COUNTS, LABELS, activity=ACTIVITY).players
    assert players[["quartile", "own_group"]].to_numpy().tolist() == [[2, 3], [1, 1]]
    assert list(players["percentile"]) == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize(
    ("features", "activity", "message"),
    [
        (pd.concat([COUNTS] * 2), ACTIVITY, "several rows"),
        (pd.concat([COUNTS] * 2, axis=1), ACTIVITY, "a name of its own"),
        (COUNTS[[]], ACTIVITY, "a feature or more"),
        (COUNTS, ACTIVITY[1:], "every player who has a label"),
    ],
)
def test_tables_that_do_not_fit_are_refused(features, activity, message):
    with pytest.raises(InputError, match=message):
        Cohort.of(features, LABELS, activity=activity)


def test_a_later_period_is_matched_by_name_with_one_new_and_one_absent_event():
    cohort = Cohort.of(COUNTS, LABELS, activity=ACTIVITY).on(pd.Index(["shoot", "jump"]))
    assert cohort.counts.toarray().tolist() == [[0, 2], [0, 0]]


def test_a_player_with_only_unseen_events_and_no_progress_is_scored(study):
    cohort = Cohort.of(COUNTS, LABELS[1:], activity=ACTIVITY).on(study.training.events)
    protocol = PaperProtocol()
    fitted = protocol.fit(protocol.sample(study.training))
    assert len(fitted) == 4
    for model in fitted.values():
        assert model.predict_proba(cohort.counts, cohort.progress).sum() == pytest.approx(1)


@pytest.mark.parametrize("per_class", [50, 10**6])
def test_a_balanced_sample_has_equal_classes_and_keeps_each_players_row(study, per_class):
    whole, sample = study.training, study.training.balanced(per_class, seed=3)
    size = min(per_class, whole.sizes.min())
    assert list(sample.sizes) == [size] * 3 and sample.players.index.is_unique
    rows = whole.players.index.get_indexer(sample.players.index)
    assert (sample.counts != whole.counts[rows]).nnz == 0
    assert sample.players.equals(whole.players.iloc[rows])


def test_a_natural_sample_is_capped_unless_it_would_lose_a_label(study):
    sizes = [len(study.later.natural(most, seed=0)) for most in (100, 10**6, 2)]
    assert sizes == [100, len(study.later), len(study.later)]
