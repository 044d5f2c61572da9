"""A report holds players' ids in its list alone, and ordinary words and numbers as they were."""

import json
import pickle
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, read_events
from playtime_core.figures.style import wrap
from playtime_core.hidden_ids import IDS_FILE, PlayerIds
from playtime_core.report.manifest import read_run
from playtime_core.report.page.early_masks import without_players
from playtime_core.report.run.edition import build_report
from playtime_core.report.run.inputs import Inputs
from playtime_core.report.run.masking import Masker
from playtime_core.report.run.publishing import files_in
from playtime_core.report.run.sweeping import sweep
from playtime_core.report.tables import write_csv
from playtime_core.studies import OUTLINE, Parameters
from tests.report import small

MAIL, UUID = "ann_o'neil@example.com", "0b9c71d2-55e0-4f6a-9d3e-c41f07a8e6b5"
IDS = [MAIL, UUID, "76561198000000123", "482913", "u482", "Zorblax", "山田太郎", "player_25"]
PLAIN = ["7", "1500", "level", "Players", "P2", "day_7x", "float64", "new player"]
PAGES = OUTLINE.chapters_of(["leaving"])


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"gift_from_{MAIL}.", "gift_from_[id]."),
        (f"giftfrom{MAIL.upper()}", "giftfrom[id]"),
        ("gift from ann o'neil@example.com", "gift from [id]"),
        (r"\_ann\_o\'neil\@example.com\_", r"\_[id]\_"),
        (f"base_of_{UUID[:22]}...  3", "base_of_[id]...  3"),
        ("4  76561198000000123.0", "4  [id].0"),
        ("duel:482913 and 482913_base", "duel:[id] and [id]_base"),
        ("visitU482, \x1b[31mu482, a\\nu482", "visit[id], \x1b[31m[id], a\\n[id]"),
        ("raid_zorblax_won by player_25", "raid_[id]_won by [id]"),
        ("山田太郎からの贈り物", "[id]からの贈り物"),
    ],
)
def test_an_id_is_found_however_it_is_written(text, masked):
    assert PlayerIds(IDS + PLAIN).mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Figure P2.1: 7 of 1500 players stop at level 7, or level_1500",
        "482913 events, a share of 0.482913 or 0.76561198000000123, at level_4829130",
        "menu482, u4821, u482.5, unzorblaxed, player_250, per player 25",
        "Each new player, dtype: float64",
    ],
)
def test_ordinary_words_and_numbers_stay(text):
    assert PlayerIds(IDS + PLAIN).mask(text) == text


def test_it_finds_what_a_search_for_each_id_in_turn_finds():
    rng = np.random.default_rng(0)
    names = [f"x{rng.bytes(size).hex()}9" for size in rng.integers(2, 7, 3000)]
    text = " ".join(f"gift_{name}" for name in rng.choice(names, 400))
    expected = text
    for name in names[:1500]:
        expected = re.sub(rf"_{name}\b", "_[id]", expected) if name in text else expected
    assert PlayerIds(names[:1500]).mask(text) == expected != text


def test_each_kind_of_file_keeps_its_form_and_an_id_has_one_mask(tmp_path):
    table = pd.DataFrame({"name": [f'é, "{MAIL}"', f"to_{UUID}"], "count": [482913, 7]})
    for name in ("table.csv", "list.csv", f"of_{UUID}.csv"):
        write_csv(table, tmp_path / name)
    (tmp_path / "model.json").write_text(json.dumps({f"to_{UUID}": [MAIL, 76561198000000123]}))
    (tmp_path / "index.html").write_text(
        '<img src="data:image/png;base64,A/u482+" alt="to ann_o&#39;neil@example.com">'
        f'<u482>&lt;{UUID}&gt;</u482><a href="of_{UUID}.csv">'
    )
    Masker(PlayerIds(IDS)).folder(tmp_path, spared=["list.csv"])
    assert (tmp_path / "index.html").read_text() == (
        '<img src="data:image/png;base64,A/u482+" alt="to [id 1]">'
        '<u482>&lt;[id 2]&gt;</u482><a href="of_%5Bid%202%5D.csv">'
    )
    model = json.loads((tmp_path / "model.json").read_bytes())
    assert model == {"to_[id 2]": ["[id 1]", 76561198000000123]}
    assert pd.read_csv(tmp_path / "list.csv").equals(table)
    for name in ("table.csv", "of_[id 2].csv"):
        assert pd.read_csv(tmp_path / name).equals(table.assign(name=['é, "[id 1]"', "to_[id 2]"]))


def test_a_label_is_masked_before_it_is_cut(tmp_path, monkeypatch):
    (path := tmp_path / "ids").write_bytes(pickle.dumps(PlayerIds(IDS)))
    monkeypatch.setenv(IDS_FILE, str(path))
    assert wrap(f"base_of_{UUID}", 16, 1) == "base_of_[id]"


def test_a_printed_table_hides_even_the_ids_that_look_like_counts():
    table = pd.DataFrame({"player": [17, 28], "day": [1, 2], "events": [5, 6]})
    by_day = table.set_index(["player", "day"])
    for shown in (table, table["player"], table.set_index("player"), by_day["events"]):
        text = repr(without_players(shown))
        assert "[id]" in text and "17" not in text and "28" not in text
    assert table["player"].tolist() == [17, 28]


@pytest.fixture
def log(tmp_path):
    """A simulated log. Its last three players are set aside, each in another way."""
    players = ["7", "level", "grotto", "zorblax", *(f"p{n}@example.com" for n in range(40))]
    rows = [(name, f"2024-03-0{day} 10:00", "grotto", "no") for name in players for day in (4, 5)]
    rows += [
        ("7", "2024-03-05 11:00", "raid_zorblax", "no"),
        ("7", "2024-03-05 12:00", "gift_from_early@example.com", "no"),
        ("early@example.com", "2024-02-01 10:00", "grotto", "no"),
        ("filtered@example.com", "2024-03-05 10:00", "grotto", "yes"),
        ("tester@example.com", "2024-03-05 10:00", "grotto", "no"),
    ]
    path = tmp_path / "log.csv"
    pd.DataFrame(rows, columns=["player", "time", "event", "qa"]).to_csv(path, index=False)
    return path


ASIDE = {"start": "2024-03-04", "only": ["qa=no"], "exclude_players": ["tester@example.com"]}


def test_rows_set_aside_count_and_a_name_that_many_have_is_no_id(log):
    read = read_events(log, **ASIDE)
    assert read.events_with_ids == {"raid_zorblax", "gift_from_early@example.com"}
    text = "grotto, level 7: filtered@example.com, tester@example.com"
    assert read.written_ids.mask(text) == "grotto, level 7: [id], [id]"


@pytest.mark.parametrize("change", ["replace", "add", "remove"])
def test_an_input_that_changes_stops_the_run(change, log, tmp_path):
    inputs = Inputs(OUTLINE)
    inputs.of(PAGES[0], Parameters.checked({"events_file": tmp_path}))
    inputs.check_unchanged()
    if change == "remove":
        log.unlink()
    else:
        shutil.copy(log, other := tmp_path / "next.csv")
        other.replace(log if change == "replace" else other)
    with pytest.raises(InputError, match="changed while the report"):
        inputs.check_unchanged()


def test_excluded_players_are_shared_as_a_checksum_and_a_path(tmp_path, monkeypatch):
    (home := tmp_path / "home/zelda").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    (path := home / "testers.txt").write_text("ann17\nbob17\n")
    parameters = Parameters.checked({"exclude_players": [str(path), "cy17"]})
    shared = parameters.for_sharing().excluded()
    assert shared[0] == "~/testers.txt" and len(shared) == 2 and shared[1].startswith("checksum:")
    assert parameters.for_readers() == {"exclude_players": ["testers.txt", shared[1]]}
    path.write_text("ann17\n")
    assert parameters.for_sharing().excluded() != shared


def build(tmp_path, *cells, **values):
    """The leaving study, with these cells on its first page and nothing on the others."""
    for number, page in enumerate(PAGES):
        small.write(tmp_path / "mine", page.notebook, *(cells if number == 0 else []))
    outline, out = OUTLINE.at(tmp_path / "mine"), tmp_path / "report"
    build_report(outline, ["leaving"], Parameters.checked(values), out=out, announce=print)
    return tmp_path / "report"


READ = "from playtime_core.studies.leaving.loading import load_log\nlog = load_log(page)"
DRAW = """from matplotlib.figure import Figure
from playtime_core.figures.style import to_png

def picture(label):
    figure = Figure(figsize=(3, 1))
    figure.subplots().barh([label], [1])
    return to_png(figure)

assert picture("to_p3@example.com") == picture("to_[id]") != picture("to_p3")"""


@pytest.mark.slow
def test_no_cell_gets_an_id_into_a_report_and_a_rerun_asks_for_those_it_lacks(log, tmp_path):
    cells = [
        READ,
        "log.players.head(50)",
        "print(list(log.event_names), list(log.player_ids), 'filtered@example.com')",
        "page.show(log.players, 'everyone')",
        DRAW,
    ]
    values = ASIDE | {"events_file": log, "exclude_events": ["to_p1@example.com"]}
    report = build(tmp_path, *cells, **values)
    texts = {name: (report / name).read_text("utf-8") for name in files_in(report)}
    for secret in ("example.com", "zorblax"):
        assert [name for name, text in texts.items() if secret in text] == ["tables/everyone.csv"]
    assert "raid_[id " in texts[f"{PAGES[0].stem}.html"]
    assert (report / "tables/everyone.csv").stat().st_mode & 0o077 == 0
    stored = read_run(report / "manifest.json")["parameters"]
    with pytest.raises(InputError, match="-p exclude_events"):
        build(tmp_path, **stored)
    with pytest.raises(InputError, match="Set exclude_players"):
        build(tmp_path, **stored | {"exclude_events": []})


@pytest.mark.slow
def test_a_failed_notebook_has_no_ids(log, tmp_path):
    failing = "raise InputError(log.player_ids[5])"
    values = {"events_file": log, "exclude_players": ["4711"]}
    with pytest.raises(InputError, match="as far as it ran"):
        build(tmp_path, "from playtime_core import InputError", READ, failing, **values)
    text = (tmp_path / "report-failed.ipynb").read_text("utf-8")
    assert "[id 1]" in text and "example.com" not in text and "'4711'" not in text


@pytest.mark.slow
def test_a_log_that_grows_during_a_page_gives_no_report(log, tmp_path):
    growing = "open(p.events_file, 'a').write('7,2024-03-06 10:00,grotto,no\\n')"
    with pytest.raises(InputError, match="changed while the report"):
        build(tmp_path, growing, events_file=log)
    assert not (tmp_path / "report").exists()


@pytest.mark.parametrize(
    ("swept", "names"),
    [
        (("exclude_players", "7,level"), ["exclude_players-1", "exclude_players-2"]),
        (("steps", "to_p1@example.com,grotto"), ["steps-to__id_", "steps-grotto"]),
    ],
)
def test_a_sweeps_folders_are_named_for_no_player(swept, names, log, tmp_path):
    folders = []

    def refuse(parameters, out):
        folders.append(out.name)
        raise InputError("Enough.")

    with pytest.raises(InputError, match="No report was built"):
        sweep(OUTLINE, {"events_file": log}, [swept], build=refuse, out=tmp_path, announce=print)
    assert folders == names
