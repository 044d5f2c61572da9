"""The overview's findings and claims, from records and tables that are made up here."""

import json
import re

import mistune
import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup

from playtime_core import InputError
from playtime_core.report import evidence, finished, glance, opening, summary
from playtime_core.report.highlights import of_100
from playtime_core.report.locations import IN_REPORT
from playtime_core.report.records import Records
from playtime_core.report.tables import write_csv
from playtime_core.report.verdicts import Finding, Untestable
from playtime_core.studies import OUTLINE, STUDIES, Parameters
from playtime_core.studies.terms import TERMS
from tests.editions import AWKWARD
from tests.report import small

FITS, SCORES, RISK = (
    "playtime/02_weibull",
    "disengagement/03_evaluation",
    "disengagement/04_players_at_risk",
)
BACK, AHEAD, GROUPS = "retention/02_cohorts", "retention/03_projection", "retention/04_groups"
OWN = Parameters.checked({"playtime_file": "games.csv", "events_file": "log.csv"})
PUBLIC = Parameters.checked({"source": "public"})


class Exported:
    """A folder as the pages would leave it."""

    def __init__(self, folder):
        self.folder = folder
        for name in ("tables", "notebooks/records"):
            (folder / name).mkdir(parents=True)

    def page(self, notebook, answer="", *, stopped=False, findings=(), **tables):
        for name, table in tables.items():
            write_csv(pd.DataFrame(table), self.folder / f"tables/{name}.csv")
        record = {
            "answer": answer,
            "stopped": stopped,
            "exhibits": {name: {"name": name, "label": "Table 1"} for name in tables},
            "findings": {one.claim: one._asdict() for one in findings},
        }
        (self.folder / OUTLINE.chapters[notebook].record).write_text(json.dumps(record))

    @property
    def records(self):
        return Records.of(OUTLINE, self.folder)

    def parts(self, p=OWN):
        return opening.gather(STUDIES.values(), self.records, p)

    def found(self, p=OWN):
        return [one for part in self.parts(p) for one in part.highlights]

    def judged(self, origin):
        studies = [STUDIES[name] for name in self.records.studies]
        return summary.judge_claims(studies, self.records, origin=origin)

    def claims(self, origin):
        return glance.claims(self.judged(origin), self.records, TERMS, origin=origin)


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.setenv(IN_REPORT, "yes")
    return Exported(tmp_path)


def games(names, hours):
    return {"game": names, "players": range(len(names)), "observed_median_hours": hours}


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0"), (0.004, "0.4"), (0.246, "25"), (0.997, "99.7"), (1, "100")]
)
def test_only_none_is_0_of_100_and_only_all_is_100(share, text):
    assert of_100(share) == text


def test_many_games_are_counted_by_their_typical_player(out):
    out.page(FITS, long_play=games(list("abcdefg"), [0.5, 2, 9.9, 10, 34, 35, 900]))
    (one,) = out.found()
    assert one.sentence.startswith("In 3 of the 7 games")
    assert [bar.value for bar in one.bars] == [1, 2, 2, 2]


@pytest.mark.parametrize("name", ["007", "NA", "=1+1", AWKWARD, "[a](b) _c_ &amp; www.d.org\n# e"])
def test_a_games_name_stays_as_written_in_the_page_and_the_message(out, name):
    out.page(FITS, long_play=games([name], [0.5]))
    sentence = f"The typical player of {name} has played for 30 minutes."
    assert [one.sentence for one in out.found()] == [sentence]
    assert Markup.escape(sentence) in opening.findings(out.parts(), out.records)
    message = opening.message(out.parts(), out.records, title=name)
    read = Markup(mistune.create_markdown(escape=False, plugins=["math", "url"])(message))
    assert re.findall(r"<(\w+)", read) == ["h1", "h2", "ul", "li"]
    assert " ".join(sentence.split()) in read.striptags()


def test_a_table_that_is_stale_or_has_other_columns_gives_no_finding(out):
    out.page(FITS, long_play=games(["a"], [1]))
    out.page(FITS, "Nothing was fitted.", stopped=True)
    out.page(RISK, absence_models={"game": ["a"], "roc_auc": [0.9]})
    assert not out.found() and not out.found(PUBLIC)
    assert "Nothing was fitted." in opening.findings(out.parts(), out.records)


@pytest.mark.parametrize(
    ("share", "words"),
    [(0.34, "at best 34 in 100"), (1, "could fit all"), (np.nan, None)],
)
def test_the_papers_formula_is_worded_by_its_figure(out, share, words):
    claim = Finding.of("weibull_in_every_game", [share] * 3, data="a", evidence="family_tests")
    out.page(FITS, findings=[claim])
    assert [words in one.sentence for one in out.found(PUBLIC)] == [True] * bool(words)
    assert not out.found(OWN)


@pytest.mark.parametrize("lift_low", [0.9, 1.5])
def test_a_models_worth_is_that_of_the_one_that_ranks(out, lift_low):
    models = {"model": ["one-line rule", "tree", "gradient boosting"], "hits": [20, 30, 45]}
    alike = {"game": "G", "flagged": 50, "absent_share": 0.25, "evaluation": "later period"}
    doubt = {"lift_low": lift_low, "roc_auc_low": 0.6}
    out.page(RISK, absence_models=models | alike | doubt | {"ranks": [False, True, False]})
    (one,) = out.found()
    assert "60 then stayed away, against 25 of 100 picked at random" in one.sentence
    assert "finds 40" in one.note and ("do not act" in one.note) == (lift_low < 1)
    assert ("could be luck" in one.sentence) == (lift_low < 1)


@pytest.mark.parametrize(
    ("players", "rates", "words"),
    [
        (
            [50, 150],
            [0.5, 0.1],
            "who played on 1 day: 50 of 100 then stayed away, against 20 of 100",
        ),
        ([50, 150], [0.1, 0.5], None),
        ([50, 150], [0.25, 0.2], None),
        ([5, 150], [1, 0.1], None),
    ],
)
def test_a_rule_is_a_finding_only_if_it_held_later_for_enough_players(out, players, rates, words):
    rules = ["They played on 1 day.", "They played on at least 2 days."]
    later = {
        "later_players": players,
        "later_rate": rates,
        "later_rate_low": np.subtract(rates, 0.1),
    }
    out.page(RISK, absence_rules_1={"rule": rules} | later)
    assert [words in one.sentence for one in out.found()] == [True] * bool(words)


@pytest.mark.parametrize("existing", [False, True])
def test_players_are_called_new_only_if_their_page_does(out, existing):
    table = pd.DataFrame({"day": [3, 90], "players": [200, 0], "share": [0.4, np.nan]})
    out.page(BACK, overall_retention=table.assign(game="G", are_new=not existing))
    (one,) = out.found()
    assert one.sentence.endswith(", 40 play on day 3.")
    assert ("new players" in one.sentence) != existing == ("who is new" in one.note)


@pytest.mark.parametrize(("error", "words"), [(0.01, "from 2.0 to 7.0"), (0.2, "missed by 20")])
@pytest.mark.parametrize(("last", "found"), [(np.nan, 1), (0.1, 0)])
def test_only_a_day_that_was_not_seen_is_forecast(out, last, found, error, words):
    curve = {"day": [1, 2, 60], "observed": [0.5, 0.3, last], "Weibull": 0.9, "power law": 0.04}
    models = {"game": "G", "model": ["power law", "Weibull"], "share": [0.04, 0.9], "error": error}
    out.page(AHEAD, projection_models=models, projection_1=curve | {"low": 0.02, "high": 0.07})
    assert ["about 4 of every 100" in one.sentence for one in out.found()] == [True] * found
    assert all(words in one.note for one in out.found())


@pytest.mark.parametrize(
    ("differs", "randomised", "evenness", "words"),
    [
        (True, True, 0.5, "the change is the cause"),
        (True, True, 0.001, "hint at a fault"),
        (True, False, 0.5, "does not show a cause"),
        (False, True, 0.5, "too small to show"),
    ],
)
def test_a_cause_is_named_only_as_the_page_of_groups_does(
    out, differs, randomised, evenness, words
):
    table = pd.DataFrame(
        {"outcome": "retention_7", "group": ["1.0", "1.10"], "mean": [0.19, 0.182]}
        | {"p_value": [np.nan, 0.01], "differs": [False, differs]}
        | dict.fromkeys(["difference", "low", "high"], -0.008)
    )
    sizes = {"game": "G", "randomised": randomised, "logged_alike": True, "p_value": [evenness]}
    out.page(GROUPS, group_differences=table, group_sizes=sizes)
    (one,) = out.found()
    assert "18.2 of 100 players in the group “1.10” play on day 7, against 19.0" in one.sentence
    assert words in one.note and ("could be luck" in one.sentence) != differs


def test_only_the_users_own_game_is_placed_among_the_steam_games(out):
    out.page(
        "retention/01_playtime", steam_place={"observed_median_hours": [2.5], "shorter": [0.3]}
    )
    (one,) = out.found()
    assert "for 2.5 h, longer than in 30 of 100" in one.sentence and not out.found(PUBLIC)


def test_one_reason_is_given_once(out):
    why = "The log is too short."
    claims = [Untestable(claim, "G", why) for claim in ("other_labels", "decreasing_lasts")]
    out.page("disengagement/01_labels", f"Nobody has a label. {why}")
    out.page(SCORES, f"No tree was tested. {why}", stopped=True, findings=claims)
    out.page(RISK, f"Nobody is listed. {why}", stopped=True)
    for notebook in (BACK, AHEAD):
        out.page(notebook, "It needs a log.", stopped=True)
    records = out.records
    page = opening.findings(out.parts(), records) + out.claims("own") + records.answers(once=True)
    for text in (page, opening.message(out.parts(), records, title=None)):
        assert [text.count(one) for one in (why, "It needs a log.", "Nobody is listed.")] == [1] * 3
    assert page.count("No page of this run measured it.") == 2  # Once for each paper.


def test_the_list_of_games_is_linked_only_if_it_is_there(out):
    out.page(FITS, long_play=games(["a"], [1]))
    assert "games.html" not in opening.findings(out.parts(), out.records)
    (out.folder / "games.html").touch()
    assert opening.findings(out.parts(), out.records).count('href="../games.html"') == 1


def test_a_claims_link_lands_on_its_figure_in_its_exhibit(out):
    claim = Finding.of("under_10_hours", (0.74, 0.7, 0.77), data="<G>", evidence="long_play")
    out.page(FITS, findings=[claim], long_play=games(["a"], [1]))
    (anchor,) = re.findall(r'href="../playtime-02-weibull.html#(.*?)"', out.claims("public"))
    write_csv(out.judged("public"), out.folder / finished.CLAIMS)
    rows, bare = (
        finished.read_rows(out.folder / finished.CLAIMS),
        '<figure id="long_play"></figure>',
    )
    page = evidence.with_notes(bare, OUTLINE.chapters[FITS], rows)
    assert re.fullmatch(rf'<figure.* id="{anchor}".*74% \(70% to 77%\).*&lt;G&gt;.*</figure>', page)
    assert evidence.with_notes(bare, OUTLINE.chapters[RISK], rows) == bare


def test_the_claims_explain_their_terms_first_and_are_folded_on_own_data(out):
    out.page(FITS)
    out.page(SCORES)
    text = out.claims("public").striptags()
    for term, meaning in {"KS": "KS statistic is", "archetype": "archetype is"}.items():
        assert text.index(term) == text.index(meaning)
    assert '"paper" open' in out.claims("public") and '"paper" open' not in out.claims("own")


def test_sources_are_those_of_the_studies_and_data_that_were_used():
    everything = opening.sources(STUDIES.values(), origin="public")
    assert [everything.count(name) for name in ("Sifa", "Forza", "Fader", "Cookie Cats")] == [1] * 4
    own = opening.sources([STUDIES["retention"]], origin="own")
    assert "Fader" in own and "Cookie Cats" not in own and "Xie" not in own


@pytest.mark.slow
def test_a_title_is_text_and_reruns_no_analysis(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYTIME_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("playtime_core.report.reuse.is_ours", lambda notebook: True)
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
