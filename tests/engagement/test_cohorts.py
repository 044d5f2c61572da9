import numpy as np
import pandas as pd
import pytest

from playtime_core.engagement import PaperProtocol, build_cohort
from playtime_core.engagement.absence_features import absence_features
from playtime_core.engagement.sampling import balanced_sample, label_counts, natural_sample
from tests.engagement.conftest import log_of

JANUARY, FEBRUARY = pd.Timestamp("2021-01-01"), pd.Timestamp("2021-02-01")
ROWS = [
    ("007", "2021-01-01", "jump", 1),
    ("007", "2021-01-21", "jump", 4),
    ("007", "2021-01-21", "buy", 3),
    ("7", "2021-01-31", "shoot", None),
    ("7", "2021-02-03", "shoot", 9),
    ("7", "2021-02-04", "aim", 9),
    ("7", "2021-02-05", "jump", 9),
    ("7", "2021-02-05", "jump", 9),
]


def test_features_and_outcomes_by_hand():
    cohort = build_cohort(log_of(ROWS), JANUARY, FEBRUARY)
    assert list(cohort.events) == ["buy", "jump", "shoot"]
    assert cohort.counts.toarray().tolist() == [[1, 2, 0], [0, 0, 1]]
    assert list(cohort.labels) == ["absent", "stable"]
    assert absence_features(cohort, ["jump"]).loc["007"].to_dict() == {
        "days since last seen": 10,
        "active days": 2,
        "total events": 3,
        "event types": 2,
        "days since first seen": 30,
        "trend": round(2 * (40 / 3) / 31 - 1, 2),
        "progress": 4,
        "events per active day": 1.5,
        "count of 'jump'": 2,
        "share of 'jump'": 0.6667,
    }


@pytest.mark.parametrize(
    ("options", "days"),
    [({}, [26, 11]), ({"period": "21d"}, [20, 5]), ({"start": "2021-01-01 06:00"}, [27, 12])],
)
def test_days_are_counted_from_the_end_of_the_period(options, days):
    log = log_of([("a", "2021-01-05 12:00", "jump"), ("b", "2021-01-20 12:00", "jump")], **options)
    features = build_cohort(log, log.periods["period"][0]).features
    assert list(features["days_since_last_seen"]) == list(features["days_since_first_seen"]) == days


def test_an_event_that_the_cohort_lacks_counts_zero():
    features = absence_features(build_cohort(log_of(ROWS), JANUARY), ["fly", "jump"])
    assert features.filter(like="fly").to_numpy().tolist() == [[0, 0], [0, 0]]
    assert list(features["count of 'jump'"]) == [2, 0]


def test_a_later_period_is_matched_by_name_with_one_new_and_one_absent_event():
    cohort = build_cohort(log_of(ROWS), FEBRUARY, events=pd.Index(["shoot", "buy", "jump"]))
    assert cohort.counts.toarray().tolist() == [[1, 0, 2]]
    assert cohort.features["total_events"]["7"] == 4


def test_second_period_events_and_progress_move_no_first_period_feature():
    more = [("007", "2021-02-09", "new", 50), ("0", "2021-02-10", "buy", 60)]
    before, after = (build_cohort(log_of(rows), JANUARY, FEBRUARY) for rows in (ROWS, ROWS + more))
    pd.testing.assert_frame_equal(before.features, after.features)
    assert before.events.equals(after.events)
    assert (before.counts != after.counts).nnz == 0
    assert list(before.labels) != list(after.labels)


def test_a_player_with_only_unseen_events_and_no_progress_is_scored(study, models):
    log = log_of([("new", "2021-01-09", "never seen")])
    cohort = build_cohort(log, JANUARY, events=study.training.events)
    protocol = PaperProtocol()
    fitted = protocol.fit(protocol.sample(study.training))
    assert len(fitted) == 4
    for model in fitted.values():
        assert model.predict_proba(cohort.counts, cohort.progress).sum() == pytest.approx(1)
    chances = models.forecast(cohort).probabilities.to_numpy()
    assert ((chances >= 0) & (chances <= 1)).all()


@pytest.mark.parametrize("per_class", [50, 10**6])
def test_a_balanced_sample_has_equal_classes_and_keeps_each_players_row(study, per_class):
    sample = balanced_sample(study.training, per_class=per_class, seed=3)
    size = min(per_class, label_counts(study.training).min())
    assert list(label_counts(sample)) == [size] * 3
    assert len(sample) == sample.features.index.nunique() == 3 * size
    assert np.array_equal(sample.counts.sum(axis=1).A1, sample.features["total_events"])
    assert sample.outcomes.equals(study.training.outcomes.loc[sample.features.index])


def test_a_natural_sample_is_capped(study):
    assert len(natural_sample(study.training, max_players=100, seed=0)) == 100
    assert len(study.sampled(max_players=10**6, seed=0).later) == len(study.later)
