"""A table as a CSV file and as HTML. In both, text stays text."""

import codecs
import re
from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import Template
from markupsafe import Markup, escape

from playtime_core.report.markup import Html

ROWS_AT_ONCE = 100_000  # Writing makes several copies of their text.
# A spreadsheet runs a cell that begins like this, unless it is a plain number.
_FORMULA = re.compile(r"(?![+-]?[\d.]+\Z)(?:\s*[=+\-@]|[\t\r])")
_TABLE = Template(
    """<table{% if words %} class="words"{% endif %}><thead><tr>
{%- for heading in headings -%}
<th scope="col"{{ kinds[loop.index0] }}>{{ heading }}</th>
{%- endfor %}</tr></thead><tbody>
{% for row in rows %}<tr>{% for cell in row -%}
<td{{ kinds[loop.index0] }}
{%- if words %} data-heading="{{ headings[loop.index0] }}"{% endif %}>{{ cell }}</td>
{%- endfor %}</tr>
{% endfor %}</tbody></table>""",
    autoescape=True,
)


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """Turn a named index into columns, and drop an unnamed one."""
    return table.reset_index(drop=not any(table.index.names))


def with_plain_labels(item: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """Name an index of labels, so that `flat` keeps it, and make each heading plain and unique."""
    table = pd.DataFrame(item)
    if not any(table.index.names) and not pd.api.types.is_integer_dtype(table.index):
        table = table.rename_axis([f"row{n or ''}" for n in range(table.index.nlevels)])
    taken = list(table.index.names)
    for column in table.columns:
        heading = "_".join(map(str, column)) if isinstance(column, tuple) else column
        while heading in taken:
            heading = f"{heading}_"
        taken.append(heading)
    return table.set_axis(taken[table.index.nlevels :], axis="columns")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a CSV file. Text that a spreadsheet would run as a formula gets an apostrophe first."""
    table, pieces = flat(table), []
    texts = table.select_dtypes(exclude=["number", "bool", "datetime"]).columns
    for start in range(0, max(len(table), 1), ROWS_AT_ONCE):
        rows = table.iloc[start : start + ROWS_AT_ONCE].copy()
        for column in texts:
            rows[column] = rows[column].astype(object).map(_inert)
        text = rows.rename(columns=_inert).to_csv(
            header=not start, index=False, float_format="%.10g", lineterminator="\r\n"
        )
        pieces.append(text.encode())
    # Excel reads anything beyond ASCII as UTF-8 only after a byte-order mark.
    mark = b"" if all(piece.isascii() for piece in pieces) else codecs.BOM_UTF8
    with path.open("wb") as file:
        file.writelines([mark, *pieces])


def _inert(value: object) -> object:
    if isinstance(value, tuple | list):
        value = "; ".join(map(str, value))
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def as_text(table: pd.DataFrame, formats: Mapping[str, str]) -> pd.DataFrame:
    """Spell every cell for a reader. Fractions with "share" in their heading are in per cent."""
    text = {}
    for column, values in table.items():
        is_share = "share" in str(column) and not pd.api.types.is_integer_dtype(values)
        spec = formats.get(column, ".1%" if is_share else None)
        text[column] = pd.Series([spell(value, spec) for value in values], dtype=object)
    return pd.DataFrame(text)


def spell(value: object, spec: str | None = None) -> str:
    """Spell one value: a number by the format `spec`, or else to about three digits."""
    if isinstance(value, str):
        return value
    if isinstance(value, Html):
        return value.markup
    if spec and hasattr(value, "_fields"):  # An estimate with its interval.
        return format(value, spec)
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value))
    if pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, pd.Timestamp):
        return value.strftime("%Y-%m-%d %H:%M").removesuffix(" 00:00")
    if not isinstance(value, Real):
        return str(value)
    whole = isinstance(value, Integral) or 100 <= abs(value) < 1e12  # type: ignore[operator]
    return format(value, spec or (",.0f" if whole else ".3g"))


def to_html(table: pd.DataFrame, formats: Mapping[str, str]) -> Markup:
    """An HTML table, each column with a class for its layout. Blank columns are left out.

    A table with sentences and no numbers is marked as `words`, so that a phone can stack each
    row's cells.
    """
    text = as_text(table, formats)
    text = text.loc[:, (text != "").any() | text.empty]
    kinds = [_kind(table[name], text[name]) for name in text]
    return Markup(
        _TABLE.render(
            headings=[str(name).replace("_", " ") for name in text],
            kinds=[Markup(' class="{}"').format(kind) if kind else "" for kind in kinds],
            rows=text.to_numpy(),
            words="sentence" in kinds and "number" not in kinds,
        )
    )


def _kind(values: pd.Series, text: pd.Series) -> str | None:
    if pd.api.types.is_numeric_dtype(values):
        return "number"
    longest = max((len(escape(cell).striptags()) for cell in text), default=0)
    return "brief" if longest <= 12 else "sentence" if longest > 60 else None
