"""The overview's findings and claims, from pages that are made up here."""

import re
from contextlib import suppress
from dataclasses import replace

import mistune
import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup

from playtime_core import InputError
from playtime_core.report.html import evidence, finished
from playtime_core.report.locations import IN_REPORT
from playtime_core.report.page.pages import Page
from playtime_core.report.page.results import Results
from playtime_core.report.tables import write_csv
from playtime_core.studies import OUTLINE, TERMS, Bar, Parameters
from playtime_core.words import of_100
from tests.cells import run_cells
from tests.editions import AWKWARD
from tests.report import small

FITS, TIME, BACK = "playtime/02_weibull", "retention/01_playtime", "retention/02_cohorts"
SCORES, RISK = "disengagement/03_evaluation", "disengagement/04_players_at_risk"
OWN = Parameters.checked({"playtime_file": "games.csv", "events_file": "log.csv"})
PUBLIC = Parameters.checked({"source": "public"})
GAMES = ["Outriders", "Gran Turismo Sport"]


class Exported:
    """A folder as the pages would leave it."""

    def __init__(self, folder):
        self.folder = folder

    def page(self, notebook, *exhibits, game="", p=PUBLIC):
        chapter = replace(OUTLINE.chapters[notebook], game=game)
        page = Page(chapter, p, self.folder, OUTLINE.studies[chapter.study])
        for name in exhibits:
            page.show(pd.DataFrame({"x": [1]}), name)
        return page

    def stopped(self, notebook, why):
        with suppress(SystemExit):
            self.page(notebook, game="Your Game", p=OWN).stop(why)

    @property
    def results(self):
        return Results(OUTLINE, self.folder, TERMS)

    @property
    def glance(self):
        return self.results.at_a_glance(self.results.claims)


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.setenv(IN_REPORT, "yes")
    return Exported(tmp_path)


def headline(page, sentence, share=0.5, **words):
    bars = [Bar("day_1", "day 1", (share, 0.1, 0.9), 200), Bar("unseen", "", 7)]
    page.headline(sentence, bars, title="Of 100", evidence="table", **words)


@pytest.mark.parametrize("name", ["007", "=1+1", AWKWARD, "[a](b) _c_ &amp; www.d.org\n# e"])
def test_a_games_name_stays_as_written_in_the_page_and_the_message(out, name):
    headline(out.page(FITS, "table"), sentence := f"The typical player of {name} plays.")
    assert Markup.escape(sentence) in out.results.findings()
    message = out.results.message(name)
    read = Markup(mistune.create_markdown(escape=False, plugins=["math", "url"])(message))
    assert re.findall(r"<(\w+)", read) == ["h1", "h2", "ul", "li"]
    assert " ".join(sentence.split()) in read.striptags()


def test_games_stand_side_by_side_each_with_its_own_doubts_and_link(out):
    for game, share, doubts in zip(GAMES, [0.25, 0.5], ["", "It is old."], strict=True):
        page = out.page(RISK, "table", game=game)
        headline(page, f"{game} is so.", share, note="This is shared.", doubts=doubts)
    text = out.results.findings().striptags()
    assert "Outriders: day 1 25 Gran Turismo Sport: day 1 50" in text and "7" not in text
    assert "Outriders is so. Gran Turismo Sport is so. It is old." in text
    assert text.count("This is shared.") == 1
    assert out.results.findings().count('-gran-turismo-sport.html#table">') == 1
    table = out.results.headlines.query("id == 'day_1'")
    assert table[["value", "low", "high", "players", "doubts", "game"]].to_numpy().tolist() == [
        [0.25, 0.1, 0.9, 200, "", GAMES[0]],
        [0.5, 0.1, 0.9, 200, "It is old.", GAMES[1]],
    ]


def test_a_later_pages_headline_takes_the_place_of_one_on_the_same_exhibit(out):
    headline(out.page(FITS, "table"), "At first.")
    headline(out.page("playtime/04_robustness"), "On second thoughts.")
    findings = out.results.findings()
    assert "At first." not in findings and "playtime-02-weibull.html#table" in findings


def test_a_page_that_is_run_again_and_stops_leaves_no_finding(out):
    headline(out.page(FITS, "table"), "Out of date.")
    out.stopped(FITS, "Nothing was fitted.")
    assert "Nothing was fitted." in out.results.findings() and out.results.headlines.empty


@pytest.mark.parametrize("games", [1, 2])
def test_one_game_says_so_and_cannot_show_that_a_method_carries_over(out, games):
    for game in GAMES[:games]:
        out.page(SCORES, game=game).record({"other_genres": 0.3, "decreasing_in_folds": 0.99})
    claims = out.results.claims.groupby("id").first()
    assert (claims["verdict"]["other_genres"] == "holds") == (games == 2)
    assert ("one game" in claims["caveat"]["decreasing_in_folds"]) == (games == 1)


def test_the_games_p_values_become_q_values(out):
    for game, p_value in zip([*GAMES, "Forza Horizon 4"], [0.01, 0.04, 0.9], strict=True):
        out.page(TIME, game=game).record({"sessions_like_playtimes": p_value})
    assert list(out.results.claims["value"]) == pytest.approx([0.03, 0.06, 0.9])


def test_a_misspelt_claim_is_named(out):
    with pytest.raises(InputError, match="no claim 'mean_k'"):
        out.page(FITS).record({"mean_k": 0.1})


def test_one_reason_is_given_once(out):
    why = "The log is too short."
    out.page("disengagement/01_labels", p=OWN).answer(["Nobody has a label.", why])
    out.stopped(SCORES, ["No tree was tested.", why])
    out.stopped(RISK, ["Nobody is listed.", why])
    for notebook in (BACK, "retention/03_projection"):
        out.stopped(notebook, "It needs a log.")
    page = out.results.findings() + out.glance + out.results.answers()
    assert [page.count(one) for one in (why, "It needs a log.", "Nobody is listed.")] == [1] * 3
    assert "D4." not in out.results.message()
    assert why in out.results.claims.set_index("id")["reason"]["other_labels"]
    assert page.count("No page of this run measured it.") == 2  # Once for each paper.


def test_the_pages_answers_say_whom_they_are_of(out):
    for notebook in (TIME, BACK):
        page = out.page(notebook, "table", game="Your Game", p=OWN)
        page.doubt("This is of only 20 of the 50 players.")
        headline(page, "So.", doubts=f"Only {notebook} has this doubt.")
    assert out.results.shared_doubts().striptags() == (
        "On R1 and R2: This is of only 20 of the 50 players."
    )


def test_the_list_of_games_is_linked_only_if_it_is_there(out):
    headline(page := out.page(FITS, "table"), "So.")
    assert "games.html" not in out.results.findings()
    page.attach("<p>", "games.html")
    assert out.results.findings().count('href="../games.html"') == 1


def test_a_claims_link_lands_on_its_figure_in_its_exhibit(out):
    out.page(FITS, "long_play").record({"under_10_hours": (0.74, 0.7, 0.77)}, data="<G>")
    (anchor,) = re.findall(r'href="../playtime-02-weibull.html#(.*?)"', out.glance)
    write_csv(out.results.claims, out.folder / finished.CLAIMS)
    rows, bare = (
        finished.read_rows(out.folder / finished.CLAIMS),
        '<figure id="long_play"></figure>',
    )
    page = evidence.with_notes(bare, OUTLINE.chapters[FITS], rows, back="index.html")
    assert re.fullmatch(rf'<figure.* id="{anchor}".*74% \(70% to 77%\).*&lt;G&gt;.*</figure>', page)
    assert evidence.with_notes(bare, OUTLINE.chapters[RISK], rows, back="index.html") == bare


@pytest.mark.parametrize("p", [PUBLIC, OWN])
def test_the_claims_explain_their_terms_first_and_are_folded_on_own_data(out, p):
    out.page(FITS, p=p), out.page(SCORES, p=p)
    text = out.glance.striptags()
    for term, meaning in {"KS": "KS statistic is", "archetype": "archetype is"}.items():
        assert text.index(term) == text.index(meaning)
    assert ('"paper" open' in out.glance) == (p == PUBLIC)


def test_sources_are_those_of_the_studies_and_data_that_were_used(out):
    out.page(BACK, p=OWN)
    own = out.results.sources()
    assert "Fader" in own and "Cookie Cats" not in own and "Xie" not in own
    for notebook in (FITS, SCORES, BACK):
        out.page(notebook)
    names = ("Sifa", "Forza", "Fader", "Cookie Cats")
    assert [out.results.sources().count(name) for name in names] == [1] * 4


@pytest.mark.parametrize("lists_players", [True, False])
def test_any_table_of_players_is_private_and_its_ids_are_never_shown(out, lists_players, capsys):
    page = out.page(RISK, p=Parameters(player_tables=lists_players))
    page.show(pd.DataFrame({"hours": [3]}, pd.Index(["id-77"], name="player")), "mine")
    assert "id-77" not in capsys.readouterr().out
    assert (out.folder / "tables/mine.csv").exists() == lists_players
    assert page._record.get("private", []) == ["tables/mine.csv"] * lists_players


@pytest.mark.slow
@pytest.mark.parametrize(
    ("games", "sentence"),
    [
        (7, "In 3 of the 7 games, the typical"),
        (1, "The typical player of g0 has played for 1.0 h."),
    ],
)
def test_games_are_counted_by_their_typical_player(tmp_path, games, sentence):
    spread = np.geomspace(1 / 20, 20, 41)
    hours = {f"g{n}": median * spread for n, median in enumerate([1, 2, 9.9, 10, 34, 35, 900])}
    table = pd.DataFrame(hours).iloc[:, :games].round(6).melt(var_name="game", value_name="hours")
    table.to_csv(path := tmp_path / "games.csv", index=False)
    ((one),) = run_cells(FITS, {"playtime_file": str(path), "resamples": 20}).headlines.values()
    assert one["sentence"].startswith(sentence)
    assert [bar["value"] for bar in one["bars"]] == ([1, 2, 2, 2] if games > 1 else [1])


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0"), (0.004, "0.4"), (0.246, "25"), (0.997, "99.7"), (1, "100")]
)
def test_only_none_is_0_of_100_and_only_all_is_100(share, text):
    assert of_100(share) == text


@pytest.mark.slow
def test_a_title_is_text_and_reruns_no_analysis(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYTIME_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("playtime_core.report.run.reuse.is_ours", lambda notebook: True)
    notebooks = small.small_set(tmp_path / "notebooks", n1=[small.showing("seed", "p.seed")])
    assert small.DATA in small.build(notebooks, tmp_path / "out")
    assert not small.build(notebooks, tmp_path / "out", report_title="</title><b>")
    for page in ("index", "playtime-01-data"):
        text = (tmp_path / f"out/{page}.html").read_text("utf-8")
        assert (
            "&lt;/title&gt;&lt;b&gt; (simulated data)</title>" in text and "</title><b>" not in text
        )


def test_a_title_of_pages_is_refused():
    with pytest.raises(InputError, match=r"report_title.*at most 200"):
        Parameters.checked({"report_title": "x" * 201})


def test_the_first_page_leads_with_a_change_and_then_with_the_most_players_at_stake(out):
    news = next(name for name, place in OUTLINE.first_page.items() if place.part == "news")
    page = out.page(BACK, p=OWN)
    for name, players in {"few": 5, "none": 0, "most": 900, news: 40, "more": 300}.items():
        page.headline(f"So {players}.", [], title="", evidence=name, players=players)
    leading, _, rest = out.results.message().partition("## Look at first")[2].partition("##")
    assert re.findall(r"\d+", leading) == ["40", "900", "300"]
    assert re.findall(r"\d+", rest) == ["5", "0"]
    assert out.results.findings().count('class="finding leading"') == 3
    assert out.results.message().startswith("# log.csv\n")


def test_a_doubt_stands_only_beside_what_it_can_move(out):
    page = out.page(BACK, p=OWN)
    page.doubt("A few rows.", is_slight=True)
    page.doubt("A hole.", spares={"skips"})
    for name in ("skips", "sums"):
        page.headline(f"It {name}.", [Bar(name, "", 1)], title="", evidence=name)
    lines = re.findall("^- (.*)", out.results.message(), re.MULTILINE)
    assert lines == ["A few rows.", "It skips.", "It sums. A hole."]
    assert all("A few rows." in doubts for doubts in out.results.headlines["doubts"])


def test_a_plot_is_dated_and_breaks_where_a_day_is_not_known(out):
    series = pd.Series([1, 2, np.nan, 4], pd.date_range("2025-03-30", periods=4))
    bar = Bar("active", "active players", 4, text="4", series=series)
    out.page(BACK, p=OWN).headline("So.", [bar], title="", evidence="table")
    html = out.results.findings()
    assert "active players, from 30 Mar to 2 Apr" in html
    assert re.findall(r'd="M([\d., ]+)h0"', html) == ["0.0,22.5 33.3,15.0", "100.0,0.0"]
