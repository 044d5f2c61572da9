"""A file that can be read two ways is settled by its own values, or asked about."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, read_events, read_playtime
from playtime_core.errors import InputWarning
from tests.reading.samples import hours, outcomes

NAMES = {"cp1252": "Assassin’s Creed", "cp1251": "Ведьмак", "cp1250": "Wiedźmin", "gbk": "原神"}


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
@pytest.mark.parametrize(("encoding", "name"), NAMES.items())
def test_a_code_page_is_asked_for_wherever_its_first_letter_is(tmp_path, encoding, name, suffix):
    rows = pd.DataFrame({"game": ["Portal"] * 40_000 + [name], "hours": 1})
    text = rows.to_csv(index=False)
    if suffix == ".jsonl":
        text = rows.to_json(orient="records", lines=True, force_ascii=False)
    path, expected = tmp_path / f"a{suffix}", hours(read_playtime(rows))
    path.write_bytes(text.encode(encoding))
    with pytest.raises(InputError, match=rf"a\{suffix} is not utf-8 .* set encoding: .*{encoding}"):
        read_playtime(path)
    assert hours(read_playtime(path, encoding=encoding)) == expected
    for marked in ("utf-8", "utf-8-sig", "utf-16"):
        path.write_bytes(text.encode(marked))
        assert hours(read_playtime(path)) == expected


def test_utf_16_with_no_mark_is_asked_for(write):
    path = write("game,hours\na,1\n", encoding="utf-16-le")
    with pytest.raises(InputError, match="set encoding"):
        read_playtime(path)
    assert hours(read_playtime(path, encoding="utf-16-le")) == [("a", 1, 1)]


def test_an_id_is_one_player_as_a_float_or_with_spaces(write):
    for i, ids in enumerate([["1204", "007"], ["1204.0", "7"], ["1204 ", "7.0"]]):
        rows = "".join(f"{one},2024-01-0{i + 1},a,{i + 1}\n" for one in ids)
        path = write(f"player,time,game,hours\n{rows}", f"in/{i}.csv")
    log = read_events(path.parent, event="")
    assert dict(log.players["active_days"]) == {"007": 1, "1204": 3, "7": 2}
    assert read_playtime(path.parent).n_players == 3


def test_games_named_alike_are_kept_apart_with_a_note():
    with pytest.warns(InputWarning, match="'Portal' and 'Portal '"):
        data = read_playtime(
            pd.DataFrame({"game": ["Portal", "Portal ", "440", "440.0"], "hours": 1})
        )
    assert hours(data) == [("440", 1, 2), ("Portal", 1, 1), ("Portal ", 1, 1)]


def test_full_width_digits_are_a_number():
    rows = pd.DataFrame({"game": "a", "minutes": ["\uff13\uff10", "30"]})
    assert hours(read_playtime(rows)) == [("a", 0.5, 2)]


def days_read(dates, **options):
    log = read_events(pd.DataFrame({"player": "a", "time": dates}), **options)
    return list(log.days["day"])


@pytest.mark.parametrize(
    "form", ["%y-%b-%d", "%d-%b-%y", "%d %B %y", "%d.%m.%y", "%y/%m/%d", "%m.%d.%Y"]
)
@pytest.mark.parametrize("step", ["D", "7D"])
def test_a_run_of_days_settles_the_order(form, step):
    days = pd.date_range("2024-01-05", "2024-01-28", freq=step)
    assert days_read(days.strftime(form)) == list(days)


@pytest.mark.parametrize("form", ["%m.%d.%Y", "%m/%d/%Y", "%m-%d-%Y"])
def test_twelve_days_or_twelve_months_are_asked_about(form):
    days = pd.date_range("2024-01-02", "2024-01-12")
    with pytest.raises(InputError, match=r"day first or month first. Set date_order to dmy or mdy"):
        days_read(days.strftime(form))
    assert days_read(days.strftime(form), date_order="mdy") == list(days)


def test_a_date_that_reads_alike_needs_no_order():
    assert days_read(["05/05/2024"]) == [pd.Timestamp("2024-05-05")]


def test_dates_in_a_float32_are_refused():
    with pytest.raises(InputError, match="lost digits"):
        days_read(np.float32(20240101 + np.arange(9)))


def test_javascripts_time_is_read():
    rows = {
        "player": "a",
        "time": ["Tue Apr 09 2024 22:15:00 GMT+0200 (Central European Summer Time)"],
    }
    assert read_events(pd.DataFrame(rows)).players["first_seen"]["a"] == pd.Timestamp(
        "2024-04-09 20:15"
    )


def test_a_durations_decimal_mark_is_settled_by_its_neighbours(write):
    path = write(
        "player;time;duration_seconds\na;2024-01-01 10:00;72,125\nb;2024-01-01 10:00;36,5\n"
    )
    assert list(60 * read_events(path).sessions["minutes"]) == pytest.approx([72.125, 36.5])


def test_a_point_before_three_digits_in_a_tsv_is_asked_about(write):
    path = write("game\tminutes\na\t11.940\nb\t60\n", "a.tsv")
    with pytest.raises(InputError, match="Set decimal"):
        read_playtime(path)
    assert hours(read_playtime(path, decimal=",")) == [("a", 199, 1), ("b", 1, 1)]


@pytest.mark.parametrize("form", ["%d-%b-%Y", "%A %d %B %Y", "%Y-%m-%d"])
def test_no_line_vanishes_into_a_stray_quote(write, form):
    days = pd.date_range("2024-01-31", periods=3).repeat([200, 200, 100]).strftime(form)
    lines = [f"{'abc'[i % 3]},{day},win" for i, day in enumerate(days)]
    assert outcomes(read_events(write("\n".join(["player,time,event", *lines]))))["kept"] == 500
    lines[199], lines[299] = lines[199].replace("win", '"win'), lines[299] + '"'
    with pytest.raises(InputError, match="line 201 opens a quotation mark"):
        read_events(write("\n".join(["player,time,event", *lines])))
