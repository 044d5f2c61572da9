"""Letters that Matplotlib's own font lacks, on a machine with a font for them and with none."""

import copy

import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from playtime_core.figures import fonts, style
from playtime_core.report.chapters import Chapter
from playtime_core.report.page.pages import Page
from playtime_core.studies import Parameters

pytestmark = pytest.mark.filterwarnings("error")
CHINESE, JAPANESE, KOREAN = "原神", "ゼルダ", "배틀"


def write_font(path, letters, width):
    """A font named as its file, in which each of `letters` is a solid bar."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in [(0, 800), (width, 800), (width, 0)]:
        pen.lineTo(corner)
    pen.closePath()
    font = FontBuilder(1000)
    font.setupGlyphOrder([".notdef", "bar"])
    font.setupCharacterMap(dict.fromkeys(map(ord, letters), "bar"))
    font.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "bar": pen.glyph()})
    font.setupHorizontalMetrics(dict.fromkeys([".notdef", "bar"], (width, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": path.stem, "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(path)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """The machine has only the fonts given to this, of which Matplotlib's list knows nothing."""
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: map(str, tmp_path.glob("*.ttf")))
    manager = font_manager.fontManager
    monkeypatch.setattr(manager, "ttflist", copy.copy(manager.ttflist))

    def add(name, letters, width=1000):
        write_font(tmp_path / f"{name}.ttf", letters, width)
        fonts._families_with.cache_clear()

    fonts._families_with.cache_clear()
    yield add
    fonts._families_with.cache_clear()


@style.drawing("A name.")
def draw(table, *, place):
    figure, (axes,) = style.panels(height_inches=1.5)
    name = table["name"][0]
    axes.barh([name if place == "tick" else "a"], [1], label=name if place == "legend" else "a")
    axes.set_title(name if place == "title" else "a")
    style.legend_below(figure)
    return figure


def drawn(name, place="title"):
    return draw(pd.DataFrame({"name": [name]}), place=place)


@pytest.mark.parametrize("place", ["title", "tick", "legend"])
def test_a_name_is_drawn_in_the_font_that_has_it(install, place, caplog):
    boxes = style.to_png(drawn(KOREAN, place))
    install("Bars", KOREAN)
    assert style.to_png(drawn(KOREAN, place)) != boxes and not caplog.records


def test_each_script_finds_its_font_among_damaged_and_useless_ones(install, tmp_path):
    (tmp_path / "damaged.ttf").write_text("no font")
    install("Last Resort", CHINESE + JAPANESE + KOREAN)
    install("Han", CHINESE + JAPANESE, width=2000)
    install("Hangul", KOREAN, width=3000)
    title = drawn(CHINESE + JAPANESE + KOREAN).axes[0].title
    ems = title.get_window_extent().width * 72 / title.figure.dpi / title.get_fontsize()
    assert ems == pytest.approx(5 * 2 + 2 * 3, rel=0.05)


def test_without_a_font_nothing_warns_and_the_caption_says_why(install, capsys, caplog):
    page = Page(Chapter("playtime/01_data", "Data"), Parameters(), None, None)
    page.show(drawn(CHINESE), "mine")
    assert "no installed font" in capsys.readouterr().out and not caplog.records
    install("Bars", CHINESE)
    page.show(drawn(CHINESE), "mine")
    assert "no installed font" not in capsys.readouterr().out


def test_other_figures_look_for_no_font(monkeypatch):
    monkeypatch.delattr(font_manager, "findSystemFonts")
    assert fonts.add_fonts(drawn("Ведьмак\nÉté − ½")) == set()


def test_wide_letters_fold_sooner():
    assert style.wrap("原" * 20, 24).split("\n") == ["原" * 12, "原" * 8]
