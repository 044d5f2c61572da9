"""What holds for the pages of every report, opened in a browser."""

import json
import re
import shutil
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import nbformat
import pandas as pd
import pytest

from playtime_core.report.run.publishing import files_in
from playtime_core.report.verdicts import UNTESTED
from playtime_core.studies import OUTLINE
from tests.editions import AWKWARD, ROOT
from tests.report.headlines import figures_not_in_their_exhibits

EDITIONS = {"committed": {"source": "public"}, "simulated": {}, "own": {"events_file": "a"}}
PHONE = {"width": 360, "height": 740}


def pytest_generate_tests(metafunc):
    """Check three editions, and each page of each."""
    marks = {name: [pytest.mark.slow] * (name != "committed") for name in EDITIONS}
    if "chapter" in metafunc.fixturenames:
        pages = [
            pytest.param(name, chapter, marks=marks[name], id=f"{name}-{chapter.stem}")
            for name, parameters in EDITIONS.items()
            for chapter in chapters_of(OUTLINE.studies, parameters)
        ]
        metafunc.parametrize("edition, chapter", pages, indirect=["edition"])
    elif "edition" in metafunc.fixturenames:
        whole = [pytest.param(name, marks=marks[name]) for name in EDITIONS]
        metafunc.parametrize("edition", whole, indirect=True)


def chapters_of(studies, parameters):
    """A page for each game of a chapter."""
    p = OUTLINE.parameters.checked(parameters)
    return [page for one in OUTLINE.chapters_of(studies) for page in OUTLINE.pages_of(one, p)]


def chapters_in(edition):
    run = json.loads((edition / "manifest.json").read_bytes())
    return chapters_of(run["studies"], run["parameters"])


@pytest.fixture
def edition(request):
    name = request.param
    return ROOT / "reports" if name == "committed" else request.getfixturevalue(name)


@pytest.fixture(scope="module")
def tab(chromium):
    """A phone-sized Chromium tab with scripts off, which records its requests."""
    tab = chromium.new_page(viewport=PHONE, java_script_enabled=False, offline=True)
    tab.requested = []
    tab.on("request", lambda request: tab.requested.append(request.url))
    return tab


def test_a_page_copied_elsewhere_works_offline_on_a_phone(edition, chapter, tab, tmp_path):
    alone = Path(shutil.copy(edition / f"{chapter.stem}.html", tmp_path))
    tab.requested.clear()
    tab.goto(alone.as_uri())
    assert [url for url in tab.requested if not url.startswith("data:")] == [alone.as_uri()]
    tab.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    assert tab.locator("script, merror").count() == 0
    scrolling = """[...document.querySelectorAll('main *')].filter(one =>
        getComputedStyle(one).overflowX == 'auto' && !one.closest('[tabindex="0"]')).length"""
    assert tab.evaluate(scrolling) == 0
    assert len(tab.locator(".answer").inner_text()) > 40

    images = tab.evaluate("[...document.images].map(image => [image.alt, image.naturalWidth])")
    assert all(len(alt) > 30 and width > 0 for alt, width in images)
    assert len(dict(images)) == len(images) == tab.locator("figure img, .picture img").count()
    assert all(image.bounding_box()["width"] <= 360 for image in tab.locator("img").all())
    assert all(formula.bounding_box()["width"] > 0 for formula in tab.locator("math").all())


def test_every_formula_is_mathml_and_every_link_leads_somewhere(edition, chapter, tab):
    notebook = nbformat.read(edition / chapter.executed, as_version=4)
    prose = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    tab.goto((edition / f"{chapter.stem}.html").as_uri())
    assert tab.locator("math").count() == prose.replace("$$", "$").count("$") / 2

    assert tab.locator("figcaption a").count() == tab.locator("figure").count()
    for link in map(urlsplit, set(tab.evaluate("[...document.links].map(link => link.href)"))):
        target = Path(url2pathname(link.path))
        assert link.scheme == "file" and target.is_file(), link
        assert not link.fragment or f'id="{link.fragment}"' in target.read_text("utf-8"), link


def claims_page(edition):
    apart = edition / "claims.html"
    return apart if apart.is_file() else edition / "index.html"


def test_a_headlines_numbers_are_in_the_exhibit_that_it_links_to(edition):
    assert not list(figures_not_in_their_exhibits(edition))


def test_the_overview_links_to_each_answer_and_to_the_evidence(edition):
    page = claims_page(edition).read_text("utf-8")
    assert page.count("<p><b><a href=") == len(chapters_in(edition)) - 1
    assert ('href="games.html"' in page) == (edition / "games.html").is_file()
    assert all(
        f'<a href="{to}">' in page
        for to in pd.read_csv(edition / "tables/paper_map.csv")["evidence"]
    )


@pytest.mark.parametrize("scripts", [False, True])
def test_the_overview_opens_with_findings_and_works_by_keyboard(edition, chromium, scripts):
    with chromium.new_page(viewport=PHONE, java_script_enabled=scripts, offline=True) as tab:
        tab.goto((edition / "index.html").as_uri())
        findings = tab.locator(".finding").all()
        if claims_page(edition).name == "index.html":
            claims = tab.locator("#s-the-papers-claims")
            assert findings[-1].bounding_box()["y"] < claims.bounding_box()["y"]
        for finding in findings:
            assert finding.locator("a").count()
            if not tab.locator(".first-page").count() and "No change" not in finding.inner_text():
                assert finding.locator(".bar, img").count()
            assert not re.search(
                r"\b(KS|ROC|AIC|CFS|archetype|Weibull|nan)\b", finding.inner_text()
            )

        tab.keyboard.press("Tab")
        assert tab.locator(":focus").bounding_box()["x"] >= 0
        tab.keyboard.press("Enter")
        tab.keyboard.press("Tab")
        assert tab.locator(".finding a:focus").count() == 1
        assert tab.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"

        tab.goto(claims_page(edition).as_uri())
        tab.evaluate("document.querySelectorAll('details:has(.claim)').forEach(x => x.open = true)")
        claim = tab.locator(".claim").first
        was_shown = claim.locator("dl, ul").first.is_visible()
        claim.locator("summary").press("Enter")
        assert claim.locator("dl, ul").first.is_visible() != was_shown


def test_a_claims_link_lands_on_its_figure_in_its_exhibit(edition, tab):
    tab.goto(claims_page(edition).as_uri())
    links = tab.evaluate(
        """[...document.querySelectorAll('.claim a')].map(link => [link.href,
        [...link.closest('.claim').querySelectorAll('.ours b')].map(one => one.textContent)])"""
    )
    claims = pd.read_csv(edition / "tables/claims.csv")
    claims = claims[claims["verdict"] != UNTESTED]
    assert len(links) == len(claims.dropna(subset="evidence").drop_duplicates(["id", "evidence"]))
    for address, figures in sorted(links):
        tab.goto(address)
        note = tab.locator("figure > :target")
        assert 0 <= round(note.bounding_box()["y"]) < PHONE["height"], address
        assert any(figure in note.inner_text() for figure in figures), address
        assert tab.locator(".measured p:visible").count() == 1


def test_only_a_report_on_own_data_has_a_message_and_it_holds_the_findings(edition, tab):
    run = json.loads((edition / "manifest.json").read_bytes())["parameters"]
    is_own = any(run.get(f"{kind}_file") for kind in ("playtime", "events", "players"))
    assert (edition / "summary.md").exists() == is_own
    if is_own:
        tab.goto((edition / "index.html").as_uri())
        message = re.sub(r"\\(.)", r"\1", (edition / "summary.md").read_text("utf-8"))
        said = "all => all.map(one => one.firstChild.textContent.trim())"
        assert all(one in message for one in tab.locator(".finding .sentence").evaluate_all(said))
        assert tab.locator(".claim:visible").count() == 0


def test_no_markup_shows_as_text_and_no_library_warned(edition, chapter, tab):
    tab.goto((edition / f"{chapter.stem}.html").as_uri())
    shown = tab.locator("main").inner_text().replace(AWKWARD, "")
    assert not re.search(r"</?(a|b|br|div|p|small|span)\b|&(#\d+|\w+);|\bHtml\(|\wWarning: ", shown)


def test_the_links_of_an_executed_notebook_lead_somewhere(edition, chapter):
    path = edition / chapter.executed
    outputs = [out for cell in nbformat.read(path, 4).cells for out in cell.get("outputs", [])]
    html = "".join(out.get("data", {}).get("text/html", "") for out in outputs)
    links = re.findall('href="([^"#]*)', html)
    assert all((path.parent / link).is_file() for link in links)


def test_nothing_of_the_machine_is_in_a_report(edition):
    traces = re.compile(rf"{re.escape(str(ROOT))}|pytest-of|/tmp/|/home/|/root/| at 0x[0-9a-f]+")
    for name in files_in(edition):
        if not name.endswith(".png"):
            text = re.sub(r"[\w+/=]{200,}", "", (edition / name).read_text("utf-8"))
            assert not traces.search(text), name


def test_the_manifest_lists_the_files_and_no_two_exhibits_share_one(edition):
    assert json.loads((edition / "manifest.json").read_bytes())["files"] == files_in(edition)
    shown_by = {}
    for page in chapters_in(edition):
        for name in json.loads((edition / page.record).read_bytes())["exhibits"]:
            assert shown_by.setdefault(name, page.notebook) == page.notebook
            assert (edition / f"tables/{name}.csv").is_file()


def test_simulated_pages_say_so_at_the_top_and_others_do_not(edition):
    run = json.loads((edition / "manifest.json").read_bytes())["parameters"]
    is_simulated = run["source"] == "simulated" and not run["playtime_file"]
    for page in (edition / f"{chapter.stem}.html" for chapter in chapters_in(edition)):
        assert (
            page.read_text("utf-8")
            .split("<body")[1]
            .partition(">")[2]
            .strip()
            .startswith('<p class="banner">Simulated')
            == is_simulated
        )


@pytest.mark.slow
def test_users_text_stays_text(own, tab):
    assert pd.read_csv(own / "tables/my_games.csv")["game"].tolist() == [f"'{AWKWARD}"]
    tab.goto((own / "playtime-03-archetypes.html").as_uri())
    assert tab.locator("#my_games td").first.inner_text() == AWKWARD
    for path in own.glob("tables/*.csv"):
        assert not re.search(r'(^|,)"?[=@]', path.read_text("utf-8"), re.MULTILINE), path.name
