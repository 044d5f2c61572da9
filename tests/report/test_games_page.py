"""games.html and its table, on simulated games."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from playtime_core import KernelArchetypes, fit_games, read_playtime, weibull
from playtime_core.archetypes import archetype_table
from playtime_core.studies.playtime import games_page, lookup
from playtime_core.studies.playtime.playtimes import Playtimes
from tests.cells import run_cells
from tests.conftest import require
from tests.editions import AWKWARD

HOSTILE, SPLIT = "</script><b>", "Pokémon: Two Crowds"
# Players, shape and scale. The order by players is neither that by name nor that by median.
LAWS = {
    "Quest 10": (1200, 0.6, 90),
    HOSTILE: (1000, 0.8, 2),
    "Quest 9": (900, 0.6, 12),
    AWKWARD: (800, 2.5, 6),
    "原神": (700, 0.7, 30),
}


def simulated(hours_by_game, **recorded):
    rows = pd.concat(pd.DataFrame({"game": game, "hours": h}) for game, h in hours_by_game.items())
    playtimes = Playtimes("your data", read_playtime(rows), None)
    playtimes = replace(playtimes, **recorded)
    return playtimes, fit_games(playtimes.data, **playtimes.recorded).query("status == 'ok'")


@pytest.fixture(scope="module")
def hours():
    rng = np.random.default_rng(0)
    drawn = {game: scale * rng.weibull(shape, n) for game, (n, shape, scale) in LAWS.items()}
    return drawn | {SPLIT: np.append(rng.uniform(0.5, 1, 400), rng.uniform(100, 300, 200))}


@pytest.fixture(scope="module")
def parts(hours):
    """The arguments of `page_of_games`."""
    playtimes, fits = simulated(hours)
    model = KernelArchetypes(3).fit(fits)
    table = archetype_table(model).assign(over_represented="–")
    games = lookup.list_games(playtimes, fits, model)
    return (
        games,
        playtimes,
        fits,
        table.assign(examples=games.groupby("archetype", observed=False)["game"].agg("; ".join)),
    )


@pytest.fixture(scope="module")
def chromium():
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), ""
    )
    require(path, "needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(chromium, parts, tmp_path):
    """Open the page alone and offline. It may ask for no other file, and raise no error."""
    path, events = tmp_path / "games.html", []
    path.write_text(
        games_page.page_of_games(parts[0], replace(parts[1], truth=parts[2]), *parts[2:]), "utf-8"
    )

    def open_tab(*, scripts, width):
        size = {"width": width, "height": 800}
        tab = chromium.new_page(viewport=size, java_script_enabled=scripts, offline=True)
        tab.on("request", lambda request: events.append(request.url))
        tab.on("pageerror", lambda error: events.append(error))
        tab.on("dialog", lambda dialog: (events.append(dialog), dialog.dismiss()))
        tab.goto(path.as_uri())
        return tab

    yield open_tab
    assert events == [path.as_uri()]
    for context in chromium.contexts:
        context.close()


def names(tab):
    return tab.locator("tbody th:visible").all_text_contents()


@pytest.mark.parametrize("width", [360, 1200])
@pytest.mark.parametrize("scripts", [False, True])
def test_every_game_is_shown_and_its_name_stays_text(visit, hours, scripts, width):
    tab = visit(scripts=scripts, width=width)
    assert names(tab) == list(hours)
    assert tab.locator("script").count() == 1 and tab.locator("table b").count() == 0
    assert tab.locator("tbody svg:visible").count() == len(hours)
    assert tab.get_by_role("searchbox").is_visible() == scripts
    assert tab.locator("thead button:visible").count() == 7 * scripts
    tab.locator("summary").click()
    assert HOSTILE in tab.locator("#key").inner_text()
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert tab.locator(".banner").inner_text().startswith("Simulated")
    assert tab.locator("nav a").get_attribute("href") == "index.html"


def test_a_row_holds_its_games_numbers_and_a_far_median_is_marked(visit, hours, parts):
    tab = visit(scripts=False, width=1200)
    for row, (game, played) in zip(tab.locator("tbody tr").all(), hours.items(), strict=True):
        players, observed, fitted, beyond, kind, fit, _ = row.locator("td").all_inner_texts()
        assert (players, observed) == (f"{len(played):,}", f"{np.median(played):.1f} h")
        assert fitted.startswith(f"{parts[2].at[game, 'median_hours']:.1f} h")
        assert beyond == f"{(played > 10).mean():.0%}"
        assert kind.startswith(parts[0].at[game, "archetype"])
        assert ("far above observed" in fitted) == fit.startswith("Poor") == (game == SPLIT)
    assert "In 1 game the curve's median is far" in tab.locator("main").inner_text()


@pytest.mark.parametrize("width", [360, 1200])
def test_the_keyboard_searches_and_sorts(visit, hours, width):
    tab = visit(scripts=True, width=width)
    for _ in range(3):  # The link to the overview, the key, the search.
        tab.keyboard.press("Tab")
    searches = {
        "pokemon two": [SPLIT],
        HOSTILE: [HOSTILE],
        "原": ["原神"],
        "(": [AWKWARD],
        "zz": [],
    }
    for typed, found in (searches | {"QUEST": ["Quest 10", "Quest 9"]}).items():
        tab.keyboard.press("Control+A")
        tab.keyboard.type(typed)
        assert [name for name in names(tab) if typed != HOSTILE or name != AWKWARD] == found
    assert tab.get_by_role("status").inner_text() == "2 of 6 listed"
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    assert names(tab) == ["Quest 9", "Quest 10"]

    tab.get_by_role("searchbox").fill("")
    for _ in range(3):
        tab.keyboard.press("Tab")
    by_median = sorted(hours, key=lambda game: np.median(hours[game]))
    for direction, order in [("descending", by_median[::-1]), ("ascending", by_median)]:
        tab.keyboard.press("Space")
        assert names(tab) == order
        assert tab.locator(f"th[aria-sort={direction}]").all_text_contents() == ["Observed median"]


def test_beyond_the_limit_the_most_played_are_listed_and_the_page_says_so(parts, monkeypatch):
    assert "lists only" not in games_page.page_of_games(*parts)
    monkeypatch.setattr(games_page, "MOST_GAMES", 3)
    page = games_page.page_of_games(*parts)
    assert page.count("<svg") == 3 and ">Quest 9</th>" in page and "Simulated" not in page
    assert "only the 3 most played" in page and "holds all 6" in page


def test_games_too_few_for_archetypes_still_get_a_page(parts):
    _, playtimes, fits, _ = parts
    for count, said in [(1, "of 1 game in your data"), (0, "No game of your data could be")]:
        games = lookup.list_games(playtimes, fits.head(count))
        page = games_page.page_of_games(games, playtimes, fits, None)
        assert said in page and page.count("<svg") == count and "Archetype</th>" not in page


@pytest.mark.parametrize("recorded", [{}, {"resolution_hours": 1.0}, {"floor_hours": 0.7}])
def test_a_small_curve_lies_on_the_survival_curve(hours, recorded):
    playtimes, fits = simulated({game: played[::3] for game, played in hours.items()}, **recorded)
    for game, curve in zip(fits.index, lookup.small_curves(playtimes, fits), strict=True):
        whole = weibull.survival_curve(playtimes.data, fits, game=game, **recorded)
        whole = whole.set_index("hours")[["kaplan_meier", "fitted_survival"]]
        np.testing.assert_allclose(curve[1:].T, whole.loc[curve[0]], atol=1e-12)
        assert list(curve[0, [0, -1]]) == list(whole.index[[0, -1]])


def test_the_drawn_curve_crosses_ten_hours_at_the_share_beyond_them(parts):
    page = games_page.page_of_games(*parts)
    drawn = re.findall(r'<path d="M([^V"]*)V[^>]*><path d="M(\d+),[^>]*><path d="M([^"]*)"', page)
    for (observed, ten, fitted), (game, row) in zip(drawn, parts[0].iterrows(), strict=True):
        shape, scale = parts[2].loc[game, ["shape", "scale_hours"]]
        shares = {observed: row["share_beyond_10h"], fitted: np.exp(-((10 / scale) ** shape))}
        for line, share in shares.items():
            points = np.array([point.split(",") for point in line.split()], int).T
            height = 1 - np.interp(int(ten), *points) / games_page.HEIGHT
            assert height == pytest.approx(share, abs=0.08)


def test_a_true_weibull_with_few_players_is_seldom_called_poor():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"game": np.arange(60_000) // 30, "hours": 9 * rng.weibull(0.7, 60_000)})
    words = pd.Series(lookup.word_fits(fit_games(rows))).value_counts(normalize=True)
    assert 0.02 < words["poor"] < 0.06 and words["unsure"] > 0.3


@pytest.mark.slow
def test_examples_are_the_most_played_games_that_clearly_belong_and_fit():
    ran = run_cells("playtime/03_archetypes", {}, until="show_games(every_game")
    games = ran["every_game"].set_index("game")
    for archetype, examples in ran.table("archetypes")[["archetype", "examples"]].to_numpy():
        own = games[(games["archetype"] == archetype) & (games["membership"] >= 0.75)]
        most_played = own[~own["medians_far_apart"]].nlargest(3, "players")
        assert examples.split("; ") == list(most_played.index)
