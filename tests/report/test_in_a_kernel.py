"""Notebooks that are edited and run again in one kernel."""

import re
import shutil
from urllib.parse import unquote

import pytest

from tests.editions import ROOT
from tests.kernel import opened

pytestmark = pytest.mark.slow
GAMES = 'playtime_file = "simulated-playtime.csv"'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(ROOT / "data/examples", tmp_path_factory.mktemp("lab") / "here")


@pytest.fixture(scope="module")
def shared_lab(folder):
    with opened("playtime/01_data", folder) as lab:
        lab.defaults += f"\n{GAMES}"
        yield lab, list(lab.cells)


@pytest.fixture
def data(shared_lab):
    """The page on the data, just run. Its kernel has been through the tests before."""
    lab, cells = shared_lab
    lab.cells = list(cells)
    lab.set()
    assert "8 of the 9 titles" in lab.answer()
    return lab


def test_a_typo_is_named_every_time_and_forgotten_once_mended(data):
    data.set("n_archetype = 3")
    for _ in range(2):
        assert "Unknown parameter 'n_archetype'. Did you mean 'n_archetypes'?" in data.run().error
    data.set("n_archetypes = 3")
    data.answer()
    assert data.value("p.n_archetypes") == "3"


@pytest.mark.parametrize("place", [0, 1, 99])
def test_a_variable_in_a_cell_of_ones_own_is_no_parameter(data, place):
    data.cells.insert(place, "start = '2021-02-01'\nperiod = 7\nmin_players = 1000\nmine = [1]")
    assert "8 of the 9 titles" in data.answer() and "8 of the 9 titles" in data.answer()
    assert data.value("list(p.changed()), period") == "['playtime_file'] 7"


def test_a_deleted_line_gives_the_default_back(data):
    data.set("exclude_games = [101]")
    assert "7 of the 8 titles" in data.answer()
    data.set()
    assert "8 of the 9 titles" in data.answer()


def test_what_papermill_injects_wins_until_its_cell_is_deleted(data):
    data.set("seed = 1", "resamples = 30")
    data.cells.insert(1, "# Parameters\nseed = 0\nfolds = 4\n")
    data.answer()
    assert data.value("p.seed, p.resamples, p.folds") == "0 30 4"
    del data.cells[1]
    data.answer()
    assert data.value("p.seed, p.resamples, p.folds") == "1 30 10"


def test_a_result_from_before_a_change_says_what_to_rerun(data):
    message = "before you changed min_hour_bins. Rerun all cells"
    data.set("min_hour_bins = 20")
    assert message in data.run(data.cells[0], data.cell("page.answer")).text
    assert message in data.run("len(kept)").text
    assert message not in data.run("1 + 1").text
    # Opening the page again is not enough, nor is a cell that stands on an old result.
    assert message in data.run(data.cells[1], data.cell("kept = "), "len(kept)").text
    assert message in data.run("len(kept)").text
    assert "8 of the 9 titles" not in data.answer()


def test_a_cell_that_failed_leaves_its_result_out_of_date(data):
    data.set("min_players = 30")
    data.run(*data.cells[:2], data.cell("= page.run"), "kept = fit_games(playtimes.data, oops)")
    assert "Out of date" in data.run("len(kept)").text


def test_magics_and_a_name_that_is_imported_again_change_nothing(data):
    data.run("duration = len(kept)")
    data.set(
        "%matplotlib inline", "%time seed = 3", "import random", "folds = random.randint(2, 999)"
    )
    data.cells[:2] = [f"%%time\n{cell}" for cell in data.cells[:2]]
    data.answer()
    assert data.value("p.seed, p.folds == folds") == "3 True"


def test_a_change_that_is_taken_back_or_changes_nothing_is_no_news(data):
    for lines in (["seed = 5"], ["seed = 0  # again"]):
        data.set(*lines)
        data.run(data.cells[0])
    assert "Out of date" not in data.run(data.cell("page.answer")).text


def test_a_parameters_cell_that_lost_its_mark_is_not_ignored_in_silence(data):
    data.cells[0] = "min_players = 30"
    assert "# Parameters of this page" in data.run().text


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("n_archetype = 3", ["Did you mean 'n_archetypes'?"]),
        ("playtime_file = 'games.csv'", ["here, the folder that this runs in", "whole path"]),
        ("playtime_file = 'here/simulated-playtime.csv'", ["Did you mean '../here/simulated-"]),
    ],
)
def test_a_mistake_is_one_line_with_its_remedy_and_no_traceback(data, line, words):
    data.set(line)
    (message,) = data.run().traceback
    assert "\n" not in message and all(one in message for one in words)


def test_a_path_is_accepted(data):
    data.set("from pathlib import Path", "catalogue = Path('simulated-catalogue.csv')")
    assert "Genres or tags are known for 0 " not in data.answer()


def test_a_stop_gives_the_reason_and_leaves_the_kernel_usable(data):
    data.set("min_players = 1000")
    assert "Out of date" in data.run(data.cells[0]).text  # The old answer is quoted as such.
    for _ in range(2):
        shown = data.run()
        assert not shown.error and "None of the 9 titles" in shown.text
        assert "of the 9 titles in your data pass" not in shown.text and "Skipped" in shown.text
    assert "ZeroDivisionError" in data.run("1 / 0").error
    assert data.run("titles = len(all_fits)\ntitles").text.strip() == "9"
    data.set()
    assert "8 of the 9 titles" in data.answer()


def test_a_figure_can_be_retitled_and_shown_again(data):
    label = re.search(r"Figure P1\.\d", data.run("page.show(figure, 'concentration')").text)[0]
    assert "image/png" in data.run("figure.suptitle('Mine')\nfigure").kinds
    assert f"{label}. Anew" in data.run("page.show(figure, 'concentration', 'Anew')").text
    shown = data.run("page.show(kept['players'].plot(), 'mine', '{x} <b>')")
    assert "{x} &lt;b&gt;" in shown.html and "<Figure" not in shown.text


def test_a_warning_is_shown_on_each_run(data):
    data.cells.append("import warnings\nwarnings.warn('No convergence')")
    assert "UserWarning: No convergence" in data.answer() and "No convergence" in data.answer()


def test_a_log_too_short_gives_the_reason_and_no_error(folder):
    with opened("disengagement/04_players_at_risk", folder) as lab:
        lab.set(
            "from pathlib import Path",
            "events_file = Path('simulated-events.csv')",
            "period = '300d'",
        )
        for _ in range(2):
            shown = lab.run()
            assert not shown.error and "Absence cannot be predicted from this log" in shown.text


@pytest.mark.parametrize("out", ["", "../my out"])
def test_links_lead_somewhere_and_captions_name_only_what_is_there(folder, out):
    for notebook, lines in {
        "playtime/02_weibull": [GAMES, "resamples = 20"],
        "overview": [GAMES],
    }.items():
        with opened(notebook, folder, PLAYTIME_OUT=out) as lab:
            lab.set(*lines)
            for _ in range(2):
                shown = lab.run()
                links = re.findall('href="([^"#]*)', shown.html)
                assert not shown.error and bool(links) == bool(out)
                assert all((folder / unquote(link)).is_file() for link in links)
                assert ("The file" in shown.text) == bool(out) or notebook == "overview"


def test_an_edit_of_a_shared_notebook_marks_the_answer_and_reaches_the_next_run(tmp_path):
    mine = shutil.copytree(ROOT / "notebooks", tmp_path / "mine")
    shared = mine / "leaving/_players.ipynb"
    with opened("leaving/05_revenue", mine / "leaving", mine) as lab:
        assert "This is of only" not in lab.answer()
        everyone = int(lab.value("len(log.players)"))
        edit = "players = everyone.players.query('country == \\\"DE\\\"')"
        shared.write_text(shared.read_text().replace("players = everyone.players", edit))
        assert "Out of date" in lab.run("len(log.players)").text
        assert "all with country DE" in lab.answer()
        assert 0 < int(lab.value("len(log.players)")) < everyone / 2


def test_a_filter_changed_in_a_cell_marks_the_old_answer(data):
    data.cells[place := data.cells.index(data.cell("kept = "))] += "\nkept = kept.head(3)"
    assert "Out of date" in data.run(data.cells[place]).text
