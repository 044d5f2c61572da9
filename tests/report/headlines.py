"""The numbers that a report's findings quote, and those that their exhibits hold."""

import calendar
import json
import re

import pandas as pd
from markupsafe import Markup

MONTH = "|".join(calendar.month_name[1:])
# Dates, names and labels, and the hundred of which so many do something.
NO_FIGURE = (
    rf"\d{{4}}-\d\d-\d\d|(\d+ to )?\d+ ({MONTH})( \d{{4}})?|“.*?”|Version \S+"
    r"|(?i:day|level|doubt|last|algorithm)[ -]\d+|(for|from|next) \d+ days|of \d+ comparisons"
    r"|\(Doubt [^)]*\)|(?i:of|in|every) 100\b|\(\d{4}\)"
)
NUMBER = r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?"


def figures_in(text):
    return re.findall(NUMBER, re.sub(NO_FIGURE, "", text))


def is_among(figure, values):
    """Whether it is one of them, rounded: as it is, of 100, or as hours in minutes."""
    step = 10 ** -len(figure.partition(".")[2])
    wanted = float(figure.replace(",", ""))
    scaled = (abs(value) * scale for value in values for scale in (1, 100, 60))
    return any(abs(value - wanted) <= 0.55 * step for value in scaled)


def findings_of(report):
    """Each page's headlines, by the file of that page."""
    for path in sorted(report.glob("notebooks/records/*.json")):
        for finding in json.loads(path.read_bytes())["headlines"].values():
            yield f"{path.stem}.html", finding


def numbers_shown(report, address):
    """Those in an exhibit's caption and rows, and those of a picture that draws few rows.

    Among a long curve's points, almost any number would be found by chance.
    """
    file, _, name = address.partition("#")
    page = (report / file).read_text("utf-8")
    exhibit = re.search(rf'<figure[^>]* id="{name}">.*?</figure>', page, re.DOTALL)[0]
    text = Markup(exhibit.replace("<td", " <td").replace("<th", " <th")).striptags()
    numbers = [float(number.replace(",", "")) for number in re.findall(NUMBER, text)]
    if "<img" in exhibit:
        drawn = pd.read_csv(report / f"tables/{name}.csv").select_dtypes("number")
        if len(drawn) <= 20:
            numbers += list(drawn.stack().dropna())
    return numbers


def figures_not_in_their_exhibits(report):
    addresses = pd.read_csv(report / "tables/headlines.csv")["evidence"].dropna().unique()
    for file, finding in findings_of(report):
        own = f"{file}#{finding['evidence']}"
        linked = [own] if own in addresses else []
        linked = linked or [one for one in addresses if one.endswith(f"#{finding['evidence']}")]
        numbers = [number for address in linked for number in numbers_shown(report, address)]
        for figure in figures_in(finding["sentence"]) if linked else []:
            if not is_among(figure, numbers):
                yield figure, own, finding["sentence"]
