import pytest

from playtime_core.data.simulated_events import simulate_events
from playtime_core.data.telemetry import load_gran_turismo, load_outriders
from playtime_core.engagement import PaperProtocol, prepare_study, score_trials
from playtime_core.engagement.baselines import FUTURE_QUARTILE, QUARTILE
from playtime_core.errors import InputError
from tests.cells import run_cells
from tests.engagement.conftest import FOOTBALL

LABELS = "disengagement/01_labels"


def test_the_simulator_is_seeded_and_writes_the_papers_record(records):
    assert list(records) == ["Timestamp", "Type", "s", "n", "v", "i", "st1", "st2", "st3"]
    assert records.equals(simulate_events(FOOTBALL, seed=1))
    assert not records.equals(simulate_events(FOOTBALL, seed=2))
    assert len(records[["st1", "st2", "st3", "n"]].drop_duplicates()) == FOOTBALL.event_types
    assert records.groupby("s", observed=True)["i"].diff().min() == 0


def test_a_chosen_period_applies_to_the_games_that_have_it():
    def starts(game, day):
        values = {"built_in_game": game, "training_period": day}
        return run_cells(LABELS, values, until="pick_periods(page")

    football, music = (starts(f"Simulated {name}", "2014-02-01") for name in ("Football", "Music"))
    assert (football["starts"][0].month, music["starts"][0].month) == (2, 3)
    assert "suits only Simulated Football" in music.said and "suits only" not in football.said
    with pytest.raises(InputError, match="lies in no period"):
        starts("Simulated Music", "2015-02-01")


@pytest.fixture
def public(real_file):
    real_file("telemetry-outriders.csv.gz")
    real_file("telemetry-gran-turismo-sport.csv.gz")
    return {"source": "public"}


def test_public_label_counts_match_an_independent_count(public):
    counts = {
        game: list(run_cells(LABELS, public | {"built_in_game": game})["counts"]["players"])
        for game in ("Outriders", "Gran Turismo Sport")
    }
    assert counts == {
        "Outriders": [117, 1065, 112, 412, 94, 941, 69, 271],
        "Gran Turismo Sport": [694, 7478, 648, 5019, 698, 7537, 625, 4100],
    }


# Later-period accuracy, on three classes and on Decreasing, measured with Weka's J48 on other
# balanced samples: the plain tree, the quartile alone, and the label's own quartile.
@pytest.mark.parametrize(
    ("load", "options", "periods", "expected"),
    [
        (
            load_outriders,
            {"by_mode": False},
            {"last_period": "2021-06"},
            [0.54, 0.73, 0.63, 0.78, 0.67, 0.84],
        ),
        (
            load_gran_turismo,
            {"by_length": False},
            {"training_period": "2021-07-07"},
            [0.62, 0.81, 0.59, 0.73, 0.67, 0.84],
        ),
    ],
)
@pytest.mark.usefixtures("public")
def test_later_accuracy_matches_weka_within_sampling_error(load, options, periods, expected):
    study = prepare_study(load(**options), **periods)
    trials = PaperProtocol().test_later(study.training, study.later, samples=8)["balanced"]
    scores = score_trials(trials, resamples=20, seed=0)
    found = [
        scores.get(model, label=label)["value"]
        for model in ("plain", QUARTILE, FUTURE_QUARTILE)
        for label in ("all three", "decreasing")
    ]
    assert found == pytest.approx(expected, abs=0.03)
