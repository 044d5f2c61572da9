"""The machine's own fonts, for letters that Matplotlib's lacks, as of Chinese, Japanese and Korean.

They are looked for only when a figure has such letters, and not in Matplotlib's list of fonts,
which knows none that was installed after its first run.
"""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

FAMILY = "DejaVu Sans"


def add_fonts(figure: Figure) -> frozenset[str]:
    """Let a figure's texts fall back on fonts that have their letters. Give those that none has."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            axis.get_majorticklabels()  # They are blank until they are asked for.
    texts = figure.findobj(Text)
    letters = frozenset("".join(text.get_text() for text in texts))
    lacking = _lacking(font_manager.findfont(FAMILY), frozenset(filter(str.isprintable, letters)))
    if lacking:
        families, lacking = _families_with(lacking)
        for text in texts:
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))
    return lacking


@cache
def _families_with(letters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """Few families that have these letters between them, and the letters that are left."""
    fonts = []
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError, ValueError):  # It is damaged, or holds only bitmaps.
            if _lacking(path, letters) < letters:
                fonts.append(font_manager.ttfFontProperty(font_manager.get_font(path)))
    # A font of last resort has a box for every letter.
    fonts = [font for font in fonts if "lastresort" not in font.name.replace(" ", "").lower()]
    fonts.sort(key=_oddness)
    families = []
    while fonts:
        best = min(fonts, key=lambda font: len(_lacking(font.fname, letters)))
        font_manager.fontManager.addfont(best.fname)
        families.append(best.name)
        letters = _lacking(best.fname, letters)
        fonts = [font for font in fonts if _lacking(font.fname, letters) < letters]
    return families, letters


def _lacking(path: str, letters: frozenset[str]) -> frozenset[str]:
    font = font_manager.get_font(path)
    return frozenset(letter for letter in letters if not font.get_char_index(ord(letter)))


def _oddness(font: font_manager.FontEntry) -> tuple[bool, int, bool]:
    """Upright, regular and without serifs goes best with the rest of a figure."""
    return font.style != "normal", abs(int(font.weight) - 400), "Sans" not in font.name
