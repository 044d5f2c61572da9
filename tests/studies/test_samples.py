"""The playtime study on its two public samples."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, fit_games, weibull
from playtime_core.data.steam import load_steam_reviewers, same_titles
from playtime_core.report import verdicts
from playtime_core.report.html.claims import _caveats
from playtime_core.studies import OUTLINE, Parameters
from tests.cells import run_cells
from tests.editions import ROOT

RELEASED = ROOT / "tests/released/bf16333/notebooks"
FOUR = ["01-data", "02-weibull", "03-archetypes", "04-robustness"]


@pytest.fixture
def public(real_file):
    for name in ("steam.zip", "steam_games.json.gz", "steam_reviewers.csv.gz"):
        real_file(name)
    return {"source": "public"}


def stems(outline=OUTLINE, **values):
    chapters = outline.chapters_of(["playtime"])[:-1]
    pages = [
        page for chapter in chapters for page in outline.pages_of(chapter, Parameters(**values))
    ]
    return [page.stem.removeprefix("playtime-") for page in pages]


def test_only_public_data_has_a_page_for_each_sample():
    both = [f"{stem}{suffix}" for stem in FOUR for suffix in ("", "-reviewers")]
    assert stems(source="public") == [*both, "05-samples"]
    assert stems(source="public", sample="owners") == FOUR
    assert stems() == stems(source="public", playtime_file="mine.csv") == FOUR
    assert stems(OUTLINE.at(RELEASED), source="public") == FOUR


@pytest.mark.parametrize(
    "values", [{"sample": "reviewers"}, {"catalogue": "games.csv"}, {"resolution_hours": 1}]
)
def test_what_the_simulated_playtimes_would_ignore_is_refused(values):
    with pytest.raises(InputError, match=f"^{next(iter(values))} "):
        run_cells("playtime/01_data", values)


def test_a_claim_has_a_verdict_on_each_sample_and_on_both():
    claims = pd.DataFrame({"id": ["a"], "agrees_from": [3.0], "agrees_to": [5.0]})
    found = pd.DataFrame({"sample": ["owners", "reviewers"], "value": [1.0, 4.0]})
    found = found.assign(id="a", data="", reason=None, evidence="", caveat="")
    found = found.assign(low=found["value"] - 0.5, high=found["value"] + 0.5)
    judged = verdicts.judge(claims, found, simulated=False)
    assert list(judged["sample_verdict"]) == [verdicts.FAILS, verdicts.HOLDS]
    assert set(judged["verdict"]) == {verdicts.MIXED}


def test_a_caveat_on_one_sample_names_it():
    found = pd.DataFrame({"sample": ["owners", "reviewers", "owners", "reviewers"]})
    found["caveat"] = ["Of both.", "Of both.", "It peaks at 3.7 h.", ""]
    assert _caveats(found) == ["Of both.", "owners: It peaks at 3.7 h."]
    assert _caveats(found.query("sample == 'owners'")) == ["Of both.", "It peaks at 3.7 h."]


def test_titles_are_matched_by_letters_and_digits_unless_one_recurs():
    owners = pd.Series({"a": "Half-Life 2", "b": "Prey", "c": "Alone"})
    reviewers = pd.Series({"1": "HALF LIFE™ 2", "2": "Prey", "3": "PREY"})
    assert same_titles(owners, reviewers).to_dict() == {"a": "1"}


@pytest.mark.slow
@pytest.mark.usefixtures("public")
def test_binning_the_reviewers_keeps_their_hours_and_their_fits(real_file):
    rows = pd.read_csv(real_file("steam_reviewers.csv.gz"), dtype={"appid": str})
    exact = pd.DataFrame({"game": rows["appid"], "hours": rows["playtime_minutes"] / 60})
    exact["censored"] = rows["playtime_2weeks_minutes"] > 0
    data = load_steam_reviewers()
    assert data.table["hours"] @ data.table["players"] == pytest.approx(exact["hours"].sum())
    ours = fit_games(weibull.as_published(data)).query("status == 'ok'")
    theirs = fit_games(weibull.as_published(exact)).loc[ours.index]
    np.testing.assert_allclose(ours["shape"], theirs["shape"])
    ours = fit_games(data).query("status == 'ok'")
    theirs = fit_games(exact, resolution_hours=1 / 60).loc[ours.index]
    assert (ours["shape"] / theirs["shape"] - 1).abs().quantile(0.99) < 0.02


@pytest.mark.slow
def test_a_report_joins_the_samples_and_teaches_once(playtime, public, tmp_path):
    folder = tmp_path / "notebooks/playtime"
    folder.mkdir(parents=True)
    for name in ("_games.ipynb", "01_data.ipynb"):
        (folder / name).write_bytes((ROOT / "notebooks/playtime" / name).read_bytes())
    options = ["--notebooks", folder.parent, "-p", "source", public["source"]]
    done = playtime("report", *options, "playtime", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    played = pd.read_csv(tmp_path / "report/tables/most_played.csv")
    assert list(played.columns[:2]) == ["sample", "game"]
    assert played["sample"].value_counts().to_dict() == {"owners": 10, "reviewers": 10}
    pages = (tmp_path / f"report/playtime-01-data{suffix}.html" for suffix in ("", "-reviewers"))
    assert ["Exercise 1" in page.read_text("utf-8") for page in pages] == [True, False]


def test_the_public_edition_judges_every_claim_on_both_samples():
    for name in ("claims", "choices"):
        table = pd.read_csv(ROOT / f"reports/tables/{name}.csv").query("study == 'playtime'")
        assert all(
            set(rows) == {"owners", "reviewers"} for _, rows in table.groupby("id")["sample"]
        )
