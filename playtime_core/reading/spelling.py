"""Settle each file's decimal mark and date order from its values, or ask."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path

from playtime_core.errors import InputError
from playtime_core.reading.account import Entry, Note, Reason
from playtime_core.reading.layouts import NUMBER_ROLES, TIME_ROLES, Names, find_layout
from playtime_core.reading.scanning import Plan, Scanner, Table
from playtime_core.reading.source import Source, Spelling
from playtime_core.reading.sql import literal
from playtime_core.reading.values import (
    COMMA_NUMBER,
    POINT_NUMBER,
    UNORDERED_DATE,
    ordered_date,
)

# What a number `x` tells of the decimal mark: "." or ",", or "?" and the mark that could be either.
_EVIDENCE = f"""CASE WHEN NOT regexp_matches(x, '[.,]') THEN NULL
    WHEN regexp_full_match(x, {COMMA_NUMBER})
    THEN if(regexp_full_match(x, {POINT_NUMBER}), '?' || regexp_extract(x, '[.,]'), ',')
    WHEN regexp_full_match(x, {POINT_NUMBER}) THEN '.' END"""
_WORDS = {"dmy": "day", "mdy": "month", "ymd": "year"}
ORDERS = list(_WORDS)
SCATTERED = 5  # So many times the shortest reading's span, and over a year.
Dates = dict[str, list[date | None]]  # Each text's reading in each of the ORDERS.


@dataclass
class _File:
    """A file's evidence on its `marks`, with an example of each, and its `dates`."""

    name: str
    any_locale: bool
    delimiter: str
    marks: dict[str, str] = field(default_factory=dict)
    dates: Dates = field(default_factory=dict)

    @property
    def style(self) -> tuple[bool, frozenset[str]]:
        """Files of one style are taken to come from one program."""
        return self.any_locale, frozenset(re.sub(r"\w", "", "".join(self.dates)))


def scan_until_settled(
    scan: Callable[[], list[Entry]], scanner: Scanner, kind: str, named: Names
) -> list[Entry]:
    """Scan, and scan again if values turn up that need a convention. Most inputs have none."""
    entries = scan()
    if not any(why in (Reason.NEEDS_DATE_ORDER, Reason.NEEDS_DECIMAL) for why, _, _ in entries):
        return entries
    files, given = _survey(scanner, kind, named), scanner.opening.spelling
    decimals: dict[str, str | None] = dict.fromkeys(files, given.decimal)
    orders: dict[str, str | None] = dict.fromkeys(files, given.date_order)
    borrowed: list[str] = []
    questions = []
    for answers, settle, is_given in [
        (decimals, _decimals, given.decimal),
        (orders, _date_orders, given.date_order),
    ]:
        try:
            answers.update({} if is_given else settle(files, borrowed))
        except InputError as question:
            questions.append(str(question))
    if questions:
        raise InputError("\n".join(questions))
    scanner.spellings = {place: Spelling(decimals[place], orders[place]) for place in files}
    scanner.notes.append((Note.BORROWED, 0, borrowed))
    return scan()


def _survey(scanner: Scanner, kind: str, named: Names) -> dict[str, _File]:
    scanner.scan(partial(_queries, kind, named), [Table("spellings")], each_file=True)
    files: dict[str, _File] = {}
    rows = scanner.space.db.execute("FROM spellings ORDER BY ALL").fetchall()
    for place, any_locale, delimiter, is_date, evidence, example, readings in rows:
        name = Path(place).name or scanner.name
        file = files.setdefault(place, _File(name, any_locale, delimiter))
        if is_date and any(readings):
            file.dates[evidence] = readings
        elif evidence and not is_date:
            file.marks[evidence] = example
    return files


def _queries(kind: str, named: Names, source: Source) -> Plan:
    layout = find_layout(source, kind, named)
    texts = [
        f"{{is_date: {role in TIME_ROLES}, x: {one.sql}}}"
        for role in [*TIME_ROLES, *NUMBER_ROLES]
        for one in layout.all(role)
        if one.type == "VARCHAR"
    ] or ["{is_date: false, x: NULL::VARCHAR}"]
    values = f"SELECT unnest([{', '.join(texts)}], recursive := true) FROM {source.relation()}"
    readings = ", ".join(f"{ordered_date('evidence', order)}::DATE" for order in ORDERS)
    summary = f"""
        SELECT {literal(source.place)} AS place, {source.any_locale} AS any_locale,
            {literal(source.delimiter or "")} AS delimiter, *, [{readings}] AS readings
        FROM (
            SELECT is_date, if(is_date, regexp_extract(x, {UNORDERED_DATE}, 1), {_EVIDENCE})
                AS evidence, min(x) AS example
            FROM rows GROUP BY ALL)"""
    return Plan(values, {"spellings": summary}, layout)


def _decimals(files: dict[str, _File], borrowed: list[str]) -> Iterator[tuple[str, str]]:
    """A file that does not tell follows those like it, but 1.250 is never made 1,250 that way."""
    told: dict[tuple, set[str]] = defaultdict(set)
    for file in files.values():
        told[file.any_locale, file.delimiter] |= file.marks.keys() & {".", ","}
    for place, file in files.items():
        own, peers = file.marks.keys() & {".", ","}, told[file.any_locale, file.delimiter]
        doubts = sorted(file.marks.keys() - own)
        usual = doubts == ["?."] and not file.any_locale
        if not doubts or len(own) == 1:
            yield place, "," if "," in own else "."
        elif usual and "," not in peers:
            yield place, "."
        elif not usual and not own and len(peers) == 1:
            borrowed.append(f"{file.name}: decimal {min(peers)!r}")
            yield place, min(peers)
        else:
            raise InputError(
                f"{file.name}: the mark in {file.marks[doubts[0]]!r} could set off decimals or "
                "thousands. Set decimal to '.' or ',', whichever is used for decimals. If the "
                "files differ in that, save them alike."
            )


def _date_orders(files: dict[str, _File], borrowed: list[str]) -> Iterator[tuple[str, str]]:
    """A file that does not tell follows those whose dates are written like its own."""
    styles: dict[tuple, Dates] = defaultdict(dict)
    for file in files.values():
        styles[file.style] |= file.dates
    told = {style: _orders(dates) for style, dates in styles.items()}
    for place, file in files.items():
        own = _orders(file.dates)
        found = told[file.style] if own[1:] else own
        if len(found) == 1:
            borrowed += [f"{file.name}: date_order {found[0]}"] if own[1:] else []
            yield place, found[0]
        elif found:
            example = min(file.dates, key=lambda text: (len(set(file.dates[text])) < 2, text))
            ways = " or ".join(f"{_WORDS[order]} first" for order in found)
            raise InputError(
                f"{file.name}: {example!r} could be {ways}. Set date_order to {' or '.join(found)}."
            )
        else:
            dates = styles[file.style] if own else file.dates
            one, other = (next((t for t in dates if not dates[t][i]), "") for i in (1, 0))
            raise InputError(
                f"{file.name}{' does not tell its order, and the input' if own else ''} has dates "
                f"in different orders, such as {one!r} and {other!r}. Write them as 2024-01-31, or "
                "set date_order, which sets aside those that do not fit."
            )


def _orders(dates: Dates) -> list[str]:
    """The orders that read all the dates, each differently, and do not scatter them over years."""
    readings = {tuple(one[i] for one in dates.values()): ORDERS[i] for i in (2, 1, 0)}
    days = {
        order: [day.toordinal() for day in one if day]
        for one, order in readings.items()
        if all(one)
    }
    spans = {order: max(one, default=0) - min(one, default=0) for order, one in days.items()}
    longest = max(SCATTERED * min(spans.values(), default=0), 364)
    return sorted(order for order, span in spans.items() if span <= longest)
