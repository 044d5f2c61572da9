"""One run names all that a file lacks, with the likely columns."""

import shlex

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, read_events
from playtime_core.cli.check import check_input

TIMES = pd.date_range("2024-01-01", periods=300, freq="h")
IDS = [f"u{n % 40}" for n in range(300)]
EVENTS = np.resize(["open", "win", "lose"], 300)


def checked(columns, path, **values):
    pd.DataFrame(columns).to_csv(path, index=False)
    return "\n".join(check_input(str(path), values))


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"ID User": IDS, "dt": TIMES, "event": EVENTS}, {"player": "ID User", "time": "dt"}),
        (
            {"user_id": None, "session_id": IDS, "dt": TIMES, "event": EVENTS},
            {"player": "session_id", "time": "dt"},
        ),
        (
            {"user_id": None, "session_id": IDS, "time": TIMES, "event": EVENTS},
            {"player": "session_id"},
        ),
        (
            {"Aktion": EVENTS, "Zeit": TIMES.strftime("%d.%m.%Y %H:%M"), "Spieler": IDS},
            {"player": "Spieler", "time": "Zeit", "event": "Aktion"},
        ),
    ],
)
def test_check_names_every_missing_column_with_its_likely_one(tmp_path, columns, options):
    with pytest.raises(InputError) as error:
        checked(columns | {"stage_reached": 1}, path := tmp_path / "log.csv")
    lines = str(error.value).splitlines()
    words = shlex.split(next(line for line in lines if "Try:" in line))[1:]
    assert dict(zip(words[1::3], words[2::3], strict=True)) == options
    assert any("If 'stage_reached' does, set progress" in line for line in lines)
    assert len(read_events(path, **options).players) == 40
    with pytest.raises(InputError, match="Try: "):
        read_events(path)


def test_check_suggests_columns_for_what_is_optional_and_says_what_is_unverified(tmp_path):
    columns = {"user_pseudo_id": IDS, "event_timestamp": TIMES, "event_name": EVENTS, "paid_eur": 1}
    said = checked(columns, tmp_path / "log.csv")
    assert "If 'paid_eur' does, set revenue" in said
    assert "whether purchase repeats in_app_purchase" in said


def test_two_questions_are_asked_in_one_run():
    rows = pd.DataFrame({"player": IDS, "time": "03/04/2024", "revenue": "1,234"})
    with pytest.raises(InputError, match=r"(?s)Set decimal.*Set date_order"):
        read_events(rows)


def test_a_time_that_never_changes_for_a_player_is_asked_about():
    rows = pd.DataFrame({"user_id": IDS, "activity_date": TIMES})
    rows["created_at"] = rows.groupby("user_id")["activity_date"].transform("min")
    with pytest.raises(InputError, match=r"'created_at' never changes.*'activity_date'"):
        read_events(rows)
    assert len(read_events(rows, time="activity_date").coverage) == 13
