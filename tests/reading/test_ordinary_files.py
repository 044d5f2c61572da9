"""Files as people and spreadsheets save them give the same result as clean ones."""

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from playtime_core.errors import InputError
from playtime_core.log import read_events
from playtime_core.reading import read_playtime
from tests.reading.samples import counts, examples, hours, json_lines, outcomes, save

CLEAN = "player,game,hours\n007,Pokémon Café,1.5\n7,Pokémon Café,1234.25\n8,Portal,3\n"
HOURS = [("Pokémon Café", 1.5, 1), ("Pokémon Café", 1234.25, 1), ("Portal", 3, 1)]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SPELLINGS = {
    "semicolons and decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.25", '"1,234.25"'),
    "title": "Playtime, by game\n\n" + EUROPEAN,
    "notes": 'Report\n"Made on:\nMonday",x\nGame:,all\n' + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "bars": CLEAN.replace(",", "|"),
    "header spelling": CLEAN.replace("player,game,hours", "Player ID, GAME-NAME,hoursPlayed"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_table_spellings(spelling, write):
    data = read_playtime(write(SPELLINGS[spelling]))
    assert hours(data) == HOURS
    assert set(outcomes(data)) <= {"read", "kept", "empty row"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings(encoding, write):
    assert hours(read_playtime(write(CLEAN, encoding=encoding))) == HOURS
    record = '{"game": "Pokémon Café", "hours": 1.5}'
    assert hours(read_playtime(write(record, "a.jsonl", encoding))) == HOURS[:1]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Feë Lôgä-Miçmôbö", "utf-8"), ("Ведьмак Дикая охота", "cp1251"), ("龍が如く", "cp932")],
)
def test_other_scripts(name, encoding, write):
    path = write(f"player,game,hours\n1,{name},1\n2,{name},1\n", encoding=encoding)
    assert hours(read_playtime(path, encoding=encoding)) == [(name, 1, 2)]


@pytest.mark.parametrize("padding", ["", "x", "xx"])
def test_the_sample_may_end_within_a_character(padding, write):
    path = write(f"game,hours\n{padding}a,1\n" + "ドラゴンクエスト,1\n" * 12_000)
    assert hours(read_playtime(path))[1] == ("ドラゴンクエスト", 1, 12_000)


def test_zstandard(tmp_path):
    with pa.output_stream(tmp_path / "a.csv.zst") as out:
        out.write(CLEAN.encode())
    assert hours(read_playtime(tmp_path / "a.csv.zst")) == HOURS


def test_what_first_appears_after_30000_rows_is_read_as_written(write):
    early = "".join(f"{i},1,2\n" for i in range(30_000))
    data = read_playtime(write(f'player,game,hours\n{early}007,1,0.4\n8,"a, ""b""",1\n'))
    assert hours(data) == [("1", 0.4, 1), ("1", 2, 30_000), ('a, "b"', 1, 1)]
    assert data.n_players == 30_001


def test_17_digit_ids_beside_a_blank_stay_distinct(write):
    ids = ["76561197960265728", "76561197960265729"]
    log = read_events(write("player,date\n" + "".join(f"{i},2021-04-01\n" for i in [*ids, ""])))
    assert log.table["player"].tolist() == ids
    assert outcomes(log)["player is missing"] == 1


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_ids_that_lost_digits_are_not_merged(suffix, tmp_path):
    ids = [float(76561197960265728 + i) for i in range(9)]
    rows = pd.DataFrame({"steamid": ids, "game": "a", "hours": 1})
    with pytest.raises(InputError, match="lost digits"):
        read_playtime(save(rows, tmp_path / f"a.{suffix}"))


@pytest.mark.parametrize("delimiter", [";", "\t"])
def test_commas_in_unquoted_cells_are_not_the_delimiter(delimiter, write):
    path = write("game|hours\na, b, c, d|1,5\ne, f, g, h|2,5\n".replace("|", delimiter))
    assert hours(read_playtime(path)) == [("a, b, c, d", 1.5, 1), ("e, f, g, h", 2.5, 1)]


def test_a_date_and_a_time_of_day_in_two_columns(write):
    log = read_events(write("Player,Date,Time\nu,4/13/2021,3:30 PM\n"))
    assert log.activity["first_seen"].tolist() == [pd.Timestamp("2021-04-13 15:30")]


def test_a_ragged_line_is_named_and_the_rest_is_read(write):
    data = read_playtime(write("Title\n" + CLEAN + "9,Doom, II,4\n10,Doom\n"))
    assert hours(data) == HOURS
    assert outcomes(data)["wrong number of fields"] == 2
    assert examples(data, "wrong number of fields") == "export.csv, line 6; export.csv, line 7"


def test_a_cell_that_is_not_json_does_not_cost_its_row(write):
    path = write('player,date,data\nu,2021-04-01,oops\nu,2021-04-01,"{""level"": 2}"\n')
    assert outcomes(read_events(path, progress="data.level")) == {"read": 2, "kept": 2}


def test_a_broken_json_line_is_set_aside(write):
    good = json_lines({"game": "a", "hours": 1})
    data = read_playtime(write('{"game": \n' + good + "[1]\n\n" + good, "a.jsonl"))
    assert hours(data) == [("a", 1, 2)]
    assert outcomes(data)["not a JSON object"] == 2


def test_a_workbook_with_a_cover_sheet_and_an_offset_table(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "About this game"
    sheet = book.create_sheet("April")
    for row in [["Title"], [], [None, "player", "game", "hours"], [None, 7, 1942, 1.125]]:
        sheet.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert hours(read_playtime(path)) == [("1942", 1.125, 1)]
    book.copy_worksheet(sheet).cell(4, 4, 9)
    book.save(path)
    with pytest.raises(InputError, match="Set sheet"):
        read_playtime(path)
    assert hours(read_playtime(path, sheet="April Copy")) == [("1942", 9, 1)]


def test_times_of_every_spelling(write):
    spellings = {
        "2021-04-13 15:30:00": [
            *["2021-04-13T15:30:00", "2021-04-13 15:30", "2021-04-13T15:30:00.000Z"],
            *["2021-04-13 15:30:00 UTC", "2021-04-13T21:00:00+05:30", "2021-04-13T21:00+0530"],
            *["2021-04-13 08:30:00 -0700", "2021-04-13 08:30:00-07", "2021-04-13 3:30:00 PM"],
            *[
                "2021/04/13 15:30",
                "13/04/2021 15:30",
                "13/4/21 3:30 pm",
                "13-04-2021 15:30",
                "13.04.2021 15:30:00",
            ],
            *["13 Apr 2021 15:30", "April 13, 2021, 3:30\u202fPM", "13-Apr-21 15:30"],
            *["Tue, 13 Apr 2021 15:30:00 GMT", " 2021-04-13 15:30:00 "],
            *["1618327800" + "000" * i for i in range(4)],
            *["1618327800.0", "1.6183278e12", "44299.645833"],
        ],
        "2021-04-13 00:00:00": ["2021-04-13", "20210413", "13/4/2021 12:00:00 AM", "2021.04.13"],
        "2021-04-13 12:05:00.25": ["13/4/2021 12:05:00.25 PM", "2021-04-13 12:05:00,250"],
    }
    expected = {text: pd.Timestamp(time) for time, texts in spellings.items() for text in texts}
    log = read_events(write("player;time\n" + "".join(f"<{text}>;{text}\n" for text in expected)))
    assert {name[1:-1]: time for name, time in log.players["first_seen"].items()} == expected


def test_times_that_would_be_misread_are_set_aside(write):
    bad = [
        "2021-02-30",
        "2021-04-13 15:30:00 PST",
        "2021-04-13 25:00",
        "soon",
        "2021-04-13 13:00 AM",
    ]
    log = read_events(write("player,time\nu,2021-04-01\n" + "".join(f"u,{t}\n" for t in bad)))
    assert outcomes(log) == {"read": 6, "kept": 1, "time is unreadable": 5}


def test_offsets_move_to_the_stated_zone_and_wall_times_stay(write):
    rows = "utc,2021-04-01T02:00:00Z\nepoch,1617242400\nwall,2021-04-01 02:00:00\nday,2021-04-01\n"
    log = read_events(write("player,time\n" + rows), timezone="America/Los_Angeles")
    months = {player: period[:7] for player, period, _, _ in counts(log)}
    assert months == {"utc": "2021-03", "epoch": "2021-03", "wall": "2021-04", "day": "2021-04"}


def test_the_date_order_comes_from_any_file_or_is_asked_for(write, tmp_path):
    path = write("player,date\nu,03/04/2021\n", "a.csv")
    with pytest.raises(InputError, match=r"'03/04/2021' could be .* date_order"):
        read_events(path)
    assert counts(read_events(path, date_order="mdy"))[0][1] == "2021-03-01"
    write("date,player\n13/04/2021,u\n", "b.csv")
    assert counts(read_events(tmp_path)) == [("u", "2021-04-01", "session", 2)]
    write("date,player\n04/13/2021,u\n", "c.csv")
    with pytest.raises(InputError, match="different orders"):
        read_events(tmp_path)


@pytest.mark.parametrize(
    ("text", "as_point", "as_comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)]
)
def test_a_mark_that_could_be_either_is_asked_about(text, as_point, as_comma, write):
    path = write(f"game;hours\na;{text}\n")
    with pytest.raises(InputError, match="Set decimal"):
        read_playtime(path)
    assert hours(read_playtime(path, decimal=".")) == [("a", as_point, 1)]
    assert hours(read_playtime(write(f"game;hours\na;{text}\nb;0,5\n")))[0] == ("a", as_comma, 1)


def test_quotes_and_glob_marks_in_names_stay_text(write):
    column = 'it\'s "x"); DROP TABLE games; --'
    header = '"' + column.replace('"', '""') + '"'
    path = write(f"{header},hours\nO'Neil,1\nb,2\n", "my data's [1]/FILES month=01.csv")
    write("game,hours\nother,1\n", "my data's 1/FILES month=01.csv")
    parquet = path.with_suffix(".parquet")
    pd.read_csv(path).to_parquet(parquet)
    before = path.read_bytes()
    for data in (path, parquet, pd.read_csv(path)):
        assert hours(read_playtime(data, game=column, exclude_games=["o'neil"])) == [("b", 2, 1)]
    assert path.read_bytes() == before


def test_a_dataframe_of_loose_types_is_read_and_left_alone():
    frame = pd.DataFrame(
        {
            "player": [1.0, 2.0, None],
            "game": [1942, "Portal", "Portal"],
            "playtime": pd.to_timedelta(["90min", "2h", "1h"]),
        }
    ).set_index("player")
    before = frame.copy()
    assert hours(read_playtime(frame)) == [("1942", 1.5, 1), ("Portal", 2, 1)]
    pd.testing.assert_frame_equal(frame, before)
