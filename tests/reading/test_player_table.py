"""Tables with a row for each player."""

import pandas as pd
import pytest

from playtime_core import InputError
from playtime_core.errors import InputWarning
from playtime_core.reading.players.player_table import read_player_table
from tests.reading.samples import outcomes, save

pytestmark = pytest.mark.filterwarnings("ignore:Columns that are not compared")
CLEAN = "player,arm,back,hours,note\n007,a,true,1.5,hi\n7,b,false,,there\n8,b,true,2,you\n"


def test_ids_stay_text_and_outcomes_are_the_columns_of_numbers(write):
    with pytest.warns(InputWarning, match="not compared.*'note'"):
        found = read_player_table(write(CLEAN))
    assert found.group == "arm" and list(found.table) == ["arm", "back", "hours"]
    assert found.table.fillna(-1).T.to_dict("list") == {
        "007": ["a", 1, 1.5], "7": ["b", 0, -1], "8": ["b", 1, 2]
    }  # fmt: skip


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";")
        .replace("1.5", "1,5")
        .replace("true", "WAHR")
        .replace("false", "FALSCH"),
        CLEAN.replace("true", "Yes").replace("false,", "no,NA").replace(",b,", ", b ,"),
        CLEAN.replace("true", "Ja").replace("false", "Nein"),
        CLEAN + ",,,,\nTotal,,2,3.5,\n",
        CLEAN + "8,b,true,2,again\n",
    ],
)
def test_as_people_save_it(write, text):
    expected = read_player_table(write(CLEAN, "clean.csv")).table
    pd.testing.assert_frame_equal(read_player_table(write(text)).table, expected)


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "jsonl"])
def test_other_formats(write, tmp_path, suffix):
    path = save(pd.read_csv(write(CLEAN), dtype={"player": str}), tmp_path / f"players.{suffix}")
    expected = read_player_table(write(CLEAN)).table
    pd.testing.assert_frame_equal(read_player_table(path).table, expected)


@pytest.mark.filterwarnings("ignore::playtime_core.errors.InputWarning")
def test_a_player_in_two_groups_is_set_aside(write):
    others = "".join(f"p{i},a,true,1,\n" for i in range(20))
    found = read_player_table(write(f"{CLEAN}7,a,false,,\n{others}"))
    assert "7" not in found.table.index and outcomes(found)["kept"] == 22


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.replace("arm", "side"), {}, "no obvious group column"),
        (CLEAN, {"outcomes": ["note"]}, "'note' holds 'hi'"),
        (CLEAN.replace("false,", "false,soon"), {}, "'hours' holds 'soon'"),
        (CLEAN, {"outcomes": ["money"]}, "no column 'money'"),
        (CLEAN.replace("1.5", "$1.5").replace(",2,", ",€2,"), {}, r"mixes \$ and €"),
        ("arm," + ",".join(f"x{i}" for i in range(3553)) + "\na" + ",1" * 3553, {}, "limit is 500"),
        ("", {}, "is empty"),
    ],
)
def test_bad_input_is_named(write, text, options, message):
    with pytest.raises(InputError, match=message):
        read_player_table(write(text), **options)


@pytest.mark.parametrize(
    "text",
    [
        "arm,userid,member_no,install_date,spend,done\n"
        'a,1,70,45300,$4.99,37%\nb,2,71,45301,"$1,200",0%\n',
        "arm;userid;member_no;install_date;spend;done\n"
        "a;1;70;45300;4,99 €;37 %\nb;2;71;45301;1.200,00 €;0 %\n",
    ],
)
def test_money_and_shares_are_outcomes_and_ids_and_dates_are_not(write, text):
    found = read_player_table(write(text)).table
    assert found.to_dict("list") == {"arm": ["a", "b"], "spend": [4.99, 1200], "done": [0.37, 0]}
