"""playtime/_games.ipynb decides which games and playtimes count. Suggested edits must be right."""

import re
import shutil

import nbformat
import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, fit_games
from playtime_core.errors import InputWarning
from playtime_core.report.locations import NOTEBOOKS
from playtime_core.studies import Parameters
from playtime_core.studies.playtime.loading import load_playtimes
from tests.cells import run_cells
from tests.editions import ROOT

SOME_GAMES, CAP = "# To keep some games: ", "# To cap long playtimes: "
EXAMPLES, MORE_HOURS = "# Or list other ids: ", "# To add hours of your own: "
EXAMPLE_FILE = str(ROOT / "data/examples/simulated-playtime.csv")


@pytest.fixture(scope="module")
def simulated_games():
    return load_playtimes(Parameters())


def test_these_are_all_the_edits_that_a_comment_suggests():
    notebooks = [nbformat.read(path, 4) for path in (NOTEBOOKS / "playtime").glob("*.ipynb")]
    code = "\n".join(cell.source for notebook in notebooks for cell in notebook.cells)
    suggested = re.findall(r"(?m)^(# [^:\n]+: )\w+ \+?= ", code)
    assert sorted(suggested) == sorted([SOME_GAMES, CAP, EXAMPLES, MORE_HOURS])


def test_a_cap_keeps_the_true_curve_where_dropping_loses_it(tmp_path):
    hours = 200 * np.random.default_rng(0).weibull(0.6, 20_000)
    pd.DataFrame({"game": "a", "hours": hours}).to_csv(path := tmp_path / "a.csv", index=False)
    whole = load_playtimes(Parameters(playtime_file=str(path)))
    capped = whole.capped_at(500)
    dropped = whole.with_table(whole.data.table.query("hours < 500"))

    fit = fit_games(capped.data).iloc[0]
    assert [fit["shape"], fit["scale_hours"]] == pytest.approx([0.6, 200], rel=0.03)
    assert fit["still_playing"] == (hours > 500).sum() and fit["players"] == len(hours)
    assert fit_games(dropped.data)["scale_hours"].iloc[0] < 120
    assert f"only {(hours < 500).sum():,} of the games' 20,000 playtimes" in dropped.caveats[0]
    assert whole.caveats == whole.capped_at(1e9).caveats == []


def test_a_cap_reaches_the_bounds_of_rounded_values(simulated_games):
    table = simulated_games.data.table
    bounded = table.assign(lower_hours=table["hours"] - 0.1, upper_hours=table["hours"])
    capped = simulated_games.with_table(bounded).capped_at(50).data.table
    assert capped["upper_hours"].max() == 50 and capped["players"].sum() == table["players"].sum()


def test_exclude_games_applies_to_built_in_data(simulated_games):
    game = simulated_games.data.table["game"].iloc[0]
    with pytest.warns(InputWarning, match="has no game called 'Doom'"):
        rest = load_playtimes(Parameters(exclude_games=[game.upper(), "Doom"]))
    assert set(simulated_games.data.games.index) - set(rest.data.games.index) == {game}
    assert game not in set(rest.data.table["game"])
    assert "some games only: 319 of the 320 titles" in rest.caveats[0]
    with pytest.raises(InputError, match="is left out, by exclude_games"):
        rest.find([game])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["01_data", "02_weibull", "03_archetypes", "04_robustness"])
def test_a_choice_that_leaves_no_game_ends_each_page_with_a_reason(name):
    """The file has no catalogue, so no game is known to be of action."""
    ran = run_cells(f"playtime/{name}", {"playtime_file": EXAMPLE_FILE}, edits={SOME_GAMES: ""})
    assert ran["page"]._record["stopped"] and "some games only: 0 of the 9 titles" in ran.said


@pytest.mark.slow
def test_the_suggested_edits_reach_every_page_of_a_report(simulated_games, playtime, tmp_path):
    folder = shutil.copytree(NOTEBOOKS / "playtime", tmp_path / "mine/playtime")
    for name in ("_games", "02_weibull"):
        notebook = nbformat.read(folder / f"{name}.ipynb", 4)
        for cell in notebook.cells:
            cell.source = re.sub("|".join([SOME_GAMES, CAP, EXAMPLES, MORE_HOURS]), "", cell.source)
        nbformat.write(notebook, folder / f"{name}.ipynb")
    fits = fit_games(simulated_games.data, **simulated_games.recorded).query("status == 'ok'")
    excluded, *action = [game for game in fits.index if "Action" in simulated_games.tags[game]]

    options = ["-p", "resamples", 20, "-p", "exclude_games", excluded]
    done = playtime("report", "playtime", "--notebooks", "mine", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    report = tmp_path / "report"
    tables = {path.stem: pd.read_csv(path) for path in report.glob("tables/*.csv")}

    assert tables["filters"]["games_left"].iloc[-1] == len(action)
    for name in ("long_play", "memberships", "shapes_by_reading"):
        assert set(tables[name]["game"]) == set(action), name
    for page in [report / "index.html", report / "games.html", *report.glob("playtime-*.html")]:
        text = page.read_text("utf-8")
        assert "This is of some games only" in text and "over 500 h counts as" in text, page.name
    assert tables["headlines"]["doubts"].str.contains("some games only").all()

    # Every simulated game is one Weibull. Dropping its long playtimes would bend it into two.
    assert tables["concentration"]["hours"].max() == 500
    assert not tables["two_audiences"]["two_audiences"].any()
    capped = tables["game_fits"].set_index("game").loc[action]
    assert (capped["still_playing"] > fits.loc[action, "still_playing"]).any()
    true = simulated_games.truth.loc[action, "shape"]
    assert true.between(capped["shape_low"], capped["shape_high"]).mean() > 0.88

    assert set(tables["survival"]["game"]) == set(fits.loc[action].nlargest(3, "players").index)
    rows = simulated_games.data.table.query("game == @action[0]")
    beyond = rows.query("hours > 2.5")["players"].sum() / rows["players"].sum()
    found = tables["long_play"].set_index("game")["observed_players_beyond_2.5h"]
    assert found[action[0]] == pytest.approx(beyond, rel=1e-4)
