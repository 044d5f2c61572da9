"""The options `only` and `exclude_players`."""

import json

import pandas as pd
import pytest

from playtime_core import InputError, read_events
from playtime_core.errors import InputWarning
from playtime_core.reading.excluded_players import without_ids
from tests.meaning.exports import frame
from tests.meaning.games import DAY, OPENS
from tests.reading.samples import outcomes

VERSIONS = ["1.0.4", "1.0.10", "1.9", "1.10", "v2.0.0", "2.1-beta", None]


def kept(column, cells, *conditions):
    rows = pd.DataFrame({"player": range(len(cells)), "time": OPENS, column: cells})
    return [cells[int(n)] for n in read_events(rows, only=conditions).players.index]


@pytest.mark.parametrize(
    ("column", "cells", "conditions", "right"),
    [
        ("is_qa", ["true", "TRUE", "1", "false", None], ["is_qa!=true"], ["false", None]),
        ("is_qa", [True, False], ["is_qa != true"], [False]),
        ("is_qa", [True, False], ["is_qa=0"], [False]),
        ("os", ["ios", "android", ""], ["os!=ios", "os!=and*"], [""]),
        ("os", ["ios", None], ["os!="], ["ios"]),
        ("build", ["12", "12.0", "120"], ["build=12"], ["12", "12.0"]),
        ("version", VERSIONS, ["version>=1.0.10"], VERSIONS[1:6]),
        ("version", VERSIONS, ["version>1.9", "version<=2"], ["1.10", "v2.0.0"]),
        ("app", VERSIONS, ["app<1.0.10"], ["1.0.4"]),
        ("score", ["1.5", "1.25", "-3", "10", "x"], ["score>1.3"], ["1.5", "10"]),
        ("score", [1.5, 1.25, -3.0], ["score<=-3"], [-3.0]),
        (
            "joined",
            ["2024-02-29 23:00", "2024-03-01"],
            ["joined<=2024-02-29"],
            ["2024-02-29 23:00"],
        ),
        ("name", ["a'b", "c"], ["name=a'b"], ["a'b"]),
    ],
)
def test_only_keeps_what_it_says(column, cells, conditions, right):
    assert kept(column, cells, *conditions) == right


@pytest.mark.parametrize("text", ["a==1", "a<>1", "a=>1", "a~=1", "a!==1", "a", "=1", "a>ios"])
def test_an_unknown_operator_is_refused(text):
    with pytest.raises(InputError, match="only is"):
        kept("a", ["1"], text)


def test_a_condition_that_leaves_nobody_out_is_warned_of():
    with pytest.warns(InputWarning, match="match nothing: os!=iphone"):
        kept("os", ["iOS", "android"], "os!=iphone")


def test_a_player_whose_first_days_are_filtered_out_is_not_new():
    rows = [("old", OPENS, "1.0"), ("old", OPENS + DAY, "2.0"), ("new", OPENS + DAY, "2.0")]
    log = read_events(frame("player time version", *rows), only="version>=2", new_from=OPENS)
    assert log.players["new"].to_dict() == {"new": True, "old": False}


ROWS = frame("user_id time", *[(who, OPENS) for who in ("7", "007", "ann", "bob")])


@pytest.mark.parametrize(
    "content",
    [
        "7\nann\n",
        "\n7\r\nann",
        "\ufeffuser_id\n7.0\n ann \n",
        "note;Player ID\nqa;7\nbot;ann",
        "7, ann",
    ],
)
def test_players_are_excluded_by_a_file_as_people_save_it(tmp_path, content):
    (path := tmp_path / "testers.txt").write_bytes(content.encode())
    for given in (path, str(path), [7, "ann"]):
        log = read_events(ROWS, exclude_players=given)
        assert list(log.players.index) == ["007", "bob"]
        assert outcomes(log)["player is excluded"] == 2


def test_excluded_players_who_are_not_in_the_log_are_counted_and_not_named():
    with pytest.warns(InputWarning, match=r"match nothing: 1 of the ids in exclude_players\.$"):
        read_events(ROWS, exclude_players=["ann", "cy"])
    with pytest.raises(InputError, match=r"no file.*'testers\.csv'"):
        read_events(ROWS, exclude_players="testers.csv")


def test_an_excluded_account_takes_all_its_ids_and_their_money():
    rows = [(1, None, OPENS, 5), (1, "ann", OPENS, 5), (2, "ann", OPENS, 5), (3, None, OPENS, 1)]
    rows = frame("amplitude_id user_id event_time revenue", *rows).assign(event_type="purchase")
    for who in ("ann", 2):
        log = read_events(rows, exclude_players=[who])
        assert (list(log.players.index), log.days["revenue"].sum()) == (["3"], 1)


def test_the_stored_form_has_no_ids_and_asks_for_them(tmp_path):
    stored = without_ids(["ann", "bob"])
    assert "ann" not in json.dumps(stored) and without_ids(stored) == stored
    with pytest.raises(InputError, match="left some players out, and their ids were not stored"):
        read_events(ROWS, exclude_players=stored)

    (path := tmp_path / "testers.txt").write_text("ann\nbob\n")
    stored = without_ids([str(path)])
    assert len(read_events(ROWS, exclude_players=stored).players) == 2
    path.write_text("ann\n")
    with pytest.raises(InputError, match="does not hold the same ids now"):
        read_events(ROWS, exclude_players=stored)
