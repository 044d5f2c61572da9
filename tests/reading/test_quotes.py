"""A stray quotation mark never hides the rows after it."""

import numpy as np
import pandas as pd
import pytest

from playtime_core.errors import InputError
from playtime_core.log import read_events
from playtime_core.reading import read_playtime
from tests.reading.samples import outcomes

pytestmark = pytest.mark.filterwarnings("error")
HEADER, ROW = "player,time,event\n", "b,2024-01-06,win\n"


@pytest.mark.parametrize(
    ("before", "swallowed", "closing"),
    [(0, 50, 'c,2024-01-07,size 7"\n'), (0, 0, 'c,2024-01-07,size 7"\n'), (400_000, 200_000, "")],
)
def test_a_stray_quote_swallows_no_rows(before, swallowed, closing, write):
    path = write(HEADER + ROW * before + 'a,2024-01-05,"oops\n' + ROW * swallowed + closing)
    with pytest.raises(InputError, match=f"line {before + 2} opens a quotation mark"):
        read_events(path)


def test_a_cell_may_span_lines_and_a_lone_inch_mark_is_text(write):
    note = 'Hi,\nred, green, blue\n""bye""'
    log = read_events(write(f'{HEADER}a,2024-01-05,"{note}"\n\nb,2024-01-06,size 7"\n'))
    assert list(log.table["event"]) == [note.replace('""', '"'), 'size 7"']


def test_a_catalogue_swallows_no_rows(write):
    catalogue = write('game,name\n1,"Portal\n2,Doom\n3,Quake"\n')
    with pytest.raises(InputError, match="line 2 opens a quotation mark"):
        read_playtime(pd.DataFrame({"game": [1], "hours": 1}), catalogue=catalogue)


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_events, 'player,time,note\na,2024-01-05,"oops, sorry\n' + ROW + 'd,2024-01-05,7"\n'),
        (read_playtime, 'player,game,hours\na,"Warhammer 40,000,1\nb,Doom,2\nc,Quake 7",3\n'),
    ],
)
def test_a_stray_quote_before_a_delimiter_swallows_no_rows(read, text, write):
    with pytest.raises(InputError, match="line 2 opens a quotation mark"):
        read(write(text))


def stray_quotes(seed, write):
    """Write files of mixed conventions. Give each player's row, and whether a quote is unclosed."""
    rng, expected, opened = np.random.default_rng(seed), {}, False
    for number in range(rng.integers(1, 4)):
        mark, order, decimal = [
            (",", "%m/%d/%Y", "."),
            (";", "%d.%m.%Y", ","),
            (";", "%m.%d.%Y", ","),
            ("\t", "%Y-%m-%d", "."),
        ][rng.integers(4)]
        cells = ["win", '"win"', f'"a{mark} b"', 'size 7"', '"a"b', '"oops', f'"oops{mark} sorry']
        place = rng.integers(4)
        rows = [("event", ["player", "date", "level"])]
        for row in range(rng.integers(1, 25)):
            day = pd.Timestamp("2024-01-20") + pd.Timedelta(days=row and rng.integers(40))
            level = rng.integers(1, 9) + (0.125 if row else 0.5)
            event = rng.choice(cells, p=[0.66, 0.04, 0.03, 0.2, 0.03, 0.01, 0.03]) if row else "win"
            opened |= event.startswith('"oops')
            player = f"{number}-{row}"
            rows.append((event, [player, day.strftime(order), str(level).replace(".", decimal)]))
            expected[player] = day, level
        lines = [mark.join([*rest[:place], event, *rest[place:]]) for event, rest in rows]
        write(
            ("\n" * rng.integers(1, 3)).join(lines) + "\n" * rng.integers(2), f"{seed}/{number}.csv"
        )
    return expected, opened


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::playtime_core.errors.InputWarning")
def test_lines_equal_rows_under_stray_quotes_splits_and_mixed_conventions(write, tmp_path):
    refused = 0
    for seed in range(60):
        expected, opened = stray_quotes(seed, write)
        try:
            log = read_events(tmp_path / str(seed), max_unreadable=1)
        except InputError as error:
            assert opened and "quotation mark" in str(error), seed
            refused += 1
            continue
        assert outcomes(log)["read"] == len(expected), seed
        for row in log.activity.itertuples():
            assert (row.first_seen, row.progress) == expected[row.player], seed
    assert 15 <= refused <= 45
