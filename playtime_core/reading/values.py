"""SQL that casts a field to an id, a number or a time, giving NULL for what it cannot read."""

import re

from playtime_core.reading.source import Field, Spelling
from playtime_core.reading.sql import literal

_GAP = r"[ '’\x{A0}\x{202F}]"
POINT_NUMBER = literal(rf"\s*[+-]?(\d*|[1-9]\d?\d?((,|{_GAP})\d\d\d)+)(\.\d+)?\s*")
COMMA_NUMBER = literal(rf"\s*[+-]?(\d*|[1-9]\d?\d?((\.|{_GAP})\d\d\d)+)(,\d+([eE][+-]?\d+)?)?\s*")
# A date whose order must be known: 03/04/2021, 03.04.21 or 03-Apr-21.
UNORDERED_DATE = literal(
    r"^\s*(?:[A-Za-z]{3,9},? )?(\d\d?(?:[/.-] ?\d\d?[/.-] ?(?:\d\d){1,2}|"
    r"[ /.-]+[A-Za-z]{3,9}[ ,/.-]+\d\d))(?:[ T,]|$)"
)
CURRENCY_CODES = "USD|EUR|GBP|JPY|CNY|KRW|INR|BRL|RUB|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|TRY|MXN"
_UNIT = rf"(?:%|[A-Z]{{0,3}}\p{{Sc}}|{CURRENCY_CODES}|kr\.?|zł|Kč|руб\.?|円|元|원)"
_FULL_WIDTH = "".join(chr(ord(one) + 0xFEE0) for one in "-.0123456789")
_SPACES = r"[\s\x{A0}\x{202F}]*"
_CLOCK = literal(r"^\s*(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?\s*$")
_DATE_FORMATS = {
    "dmy": ["%d/%m/%y", "%d/%m/%Y", "%d/%b/%y", "%d/%B/%y"],
    "mdy": ["%m/%d/%y", "%m/%d/%Y", "%d/%b/%y", "%d/%B/%y"],
    "ymd": ["%y/%m/%d", "%y/%b/%d", "%y/%B/%d"],
}
_PLAIN_FORMATS = ["%Y/%m/%d", "%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y"]

_YES = "true t yes y 1 1.0 wahr ja vrai oui verdadero sí"
_NO = "false f no n 0 0.0 falsch nein faux non falso"
_ISO = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?"
_SPELLED_TIME = literal(
    r"^\s*(?:[A-Z]{3,9}DAY,? |(?:MON|TUE|WED|THU|FRI|SAT|SUN),? )?(.*?\d)"
    r"(?:(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?[\s\x{202F}]*([AP]M)?"
    r"\s*((?:Z|UTC|GMT)?(?:([+-])(\d\d?):?(\d\d)?(?: \([^()]*\))?)?))?\s*$"
)
_TIME_PARTS = ["date", "h", "m", "s", "half", "zone", "sign", "zone_h", "zone_m"]
_TICKS_TO_1970 = 621_355_968_000_000_000


def is_integer(field: Field) -> bool:
    return bool(re.fullmatch(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT)", field.type))


def is_float(field: Field) -> bool:
    return bool(re.fullmatch(r"FLOAT|DOUBLE|DECIMAL\([\d, ]+\)", field.type))


def as_text(field: Field | None) -> str:
    """Text as written. A float that is whole loses its ".0": it was an id beside a blank."""
    if field is None:
        return "NULL::VARCHAR"
    x = field.sql
    if is_float(field):
        whole = f"TRY_CAST({x} AS HUGEINT)"
        other = f"if(isnan({x}), NULL, {x}::VARCHAR)"
        return f"if({x} = {whole}, {whole}::VARCHAR, {other})"
    return f"nullif({x}::VARCHAR, '')"


def as_key(field: Field | None) -> str:
    """Like `as_text`, but integers, which group faster, are left to be cast after grouping."""
    return field.sql if field and is_integer(field) and field.type != "UBIGINT" else as_text(field)


def plain_id(text: str, *, is_game: bool = False) -> str:
    """An id without the spaces around it, or the ".0" that it got as a float.

    Two games' names may differ in a space, so a game's is changed only if it is a number.
    """
    is_padded = f"ends_with({text}, '.0') OR ends_with({text}, ' ') OR starts_with({text}, ' ')"
    plain = rf"nullif(regexp_replace(trim({text}), '^(-?(?:0|[1-9]\d*))\.0$', '\1'), '')"
    if is_game:
        plain = f"CASE WHEN TRY_CAST({text} AS DOUBLE) NOT NULL THEN {plain} END"
    return f"CASE WHEN {is_padded} THEN coalesce({plain}, {text}) ELSE {text} END"


def as_id(field: Field | None, *, is_game: bool = False) -> str:
    if field and field.type == "VARCHAR":
        return f"nullif({plain_id(field.sql, is_game=is_game)}, '')"
    return as_key(field)


def is_rounded(field: Field | None) -> str:
    """The condition that an id went through a float too short for it, as 7.65612E+16 did."""
    if field and field.type in ("FLOAT", "DOUBLE"):
        return f"abs({field.sql}) BETWEEN 2 ** {24 if field.type == 'FLOAT' else 53} AND 1e308"
    if field and field.type == "VARCHAR":
        rounded = rf"regexp_full_match({field.sql}, '\d[.,]\d+[eE]\+\d\d')"
        return f"if(contains({field.sql}, '+'), {rounded}, false)"
    return "false"


def is_rounded_time(field: Field) -> str:
    """The condition that a spreadsheet cut an epoch time to six digits, as in 1.70441E+12,
    or that a float32 was too short for a time."""
    if field.type == "FLOAT":
        return is_rounded(field)
    if field.type != "VARCHAR":
        return "false"
    rounded = rf"regexp_full_match({field.sql}, '\d([.,]\d{{1,5}})?E\+\d\d')"
    return f"if(contains({field.sql}, 'E+'), {rounded}, false)"


def is_bare_clock(field: Field) -> str:
    """The condition that a time is a whole number such as 041500, or the seconds of a day."""
    if is_integer(field) or is_float(field):
        return f"if({field.sql} < 1000000, {field.sql} % 1 = 0, false)"
    return rf"regexp_full_match({field.sql}, '\d{{1,6}}')" if field.type == "VARCHAR" else "false"


def is_blank(field: Field | None) -> str:
    if field is None:
        return "true"
    if field.type == "VARCHAR":
        return f"({field.sql} IS NULL OR {field.sql} IN ('', ' '))"
    return (
        f"({field.sql} IS NULL OR isnan({field.sql}))"
        if is_float(field)
        else f"({field.sql} IS NULL)"
    )


def as_number(field: Field, spelling: Spelling) -> str:
    x = field.sql
    if field.type == "FLOAT":  # By way of its digits, so that 0.1 stays 0.1.
        return f"{x}::VARCHAR::DOUBLE"
    if is_integer(field) or is_float(field) or field.type == "BOOLEAN":
        return f"{x}::DOUBLE"
    if field.type == "INTERVAL":
        return f"epoch({x})"
    x = f"{x}::VARCHAR"
    plain = f"TRY_CAST({x} AS DOUBLE)"
    point = (
        f"CASE WHEN regexp_full_match({x}, {POINT_NUMBER}) "
        f"THEN TRY_CAST(regexp_replace({x}, '[^0-9.-]', '', 'g') AS DOUBLE) END"
    )
    comma = (
        f"CASE WHEN regexp_full_match({x}, {COMMA_NUMBER}) THEN "
        f"TRY_CAST(replace(regexp_replace({x}, '[^0-9,eE-]', '', 'g'), ',', '.') AS DOUBLE) END"
    )
    readings = [comma, plain, point] if spelling.decimal == "," else [plain, point, comma]
    wide = f"TRY_CAST(translate({x}, {literal(_FULL_WIDTH)}, '-.0123456789') AS DOUBLE)"
    return f"coalesce({', '.join(readings)}, {wide})"


def unit_of(text: str) -> str:
    return f"regexp_extract({text}, {literal(_UNIT)})"


def without_unit(text: str) -> str:
    """The number in $4.99, 4,99 € or 37%. Accounts write a loss as (4.99) or 4.99-, and 0 as $-."""
    bare = f"regexp_replace({text}, {literal(_SPACES + _UNIT + _SPACES)}, '')"
    loss = r"^\s*(?:\(\s*([\d.,].*?)\s*\)|[−–]\s*([\d.,].*?)|([\d.,].*?)\s*[-−–])\s*$"
    return rf"""CASE WHEN TRY_CAST({text} AS DOUBLE) NOT NULL THEN {text}
        WHEN trim({bare}) = '-' AND trim({text}) <> '-' THEN '0'
        ELSE regexp_replace({bare}, '{loss}', '-\1\2\3') END"""


def clock_hours(field: Field, unit: str | None) -> str:
    """The hours of a duration such as 1:30:00. For 1:30, the first part's `unit` must be known."""
    days, first, second, third = (
        f"TRY_CAST(replace(regexp_extract({field.sql}, {_CLOCK}, {part}), ',', '.') AS DOUBLE)"
        for part in (1, 2, 3, 4)
    )
    whole = f"(86400 * coalesce({days}, 0) + 3600 * {first} + 60 * {second} + {third}) / 3600"
    short = {"hours": 60, "minutes": 3600}.get(str(unit), "NULL")
    hours = f"coalesce({whole}, (60 * {first} + {second}) / {short})"
    # Outside a CASE, DuckDB would extract the repeated parts from every row beforehand.
    return f"CASE WHEN contains({field.sql}, ':') THEN {hours} END"


def needs_decimal(field: Field, spelling: Spelling, *, any_locale: bool) -> str:
    """The condition that a value raises the question of the decimal mark."""
    if spelling.decimal or field.type != "VARCHAR":
        return "false"
    x = field.sql
    comma = f"regexp_full_match({x}, {COMMA_NUMBER})"
    return (
        f"CASE WHEN contains({x}, ',') THEN {comma} OR regexp_full_match({x}, {POINT_NUMBER}) "
        + (f"WHEN contains({x}, '.') THEN {comma} " if any_locale else "")
        + "ELSE false END"
    )


def as_truth(text: str) -> str:
    """True or false, as programs and spreadsheets write them; NULL for any other text."""
    word = f"lower(trim({text}))"
    yes, no = (f"{word} IN {words.split()}" for words in (_YES, _NO))
    return f"(CASE WHEN {yes} THEN true WHEN {no} THEN false END)"


def as_flag(field: Field, spelling: Spelling) -> str:
    """True for yes, true and numbers above zero; false for a blank."""
    if field.type == "BOOLEAN":
        return f"coalesce({field.sql}, false)"
    word = f"TRY_CAST(trim({field.sql}::VARCHAR) AS BOOLEAN)"
    return f"if({is_blank(field)}, false, coalesce({as_number(field, spelling)} > 0, {word}))"


def as_time(field: Field, spelling: Spelling, zone: str, *, naive_is_utc: bool) -> str:
    """The time on the wall clock of `zone`. One with no offset is taken to be on it already."""
    x = field.sql
    naive_zone = zone if naive_is_utc else "UTC"
    if field.type.startswith(("TIMESTAMP WITH", "TIMESTAMPTZ")):
        return _from_utc(f"make_timestamp(epoch_us({x}::TIMESTAMPTZ))", zone)
    if field.type == "DATE":
        return f"TRY_CAST({x} AS TIMESTAMP)"
    if field.type.startswith("TIMESTAMP"):
        return _from_utc(f"{x}::TIMESTAMP", naive_zone)
    if is_integer(field):
        return _from_number(f"TRY_CAST({x} AS BIGINT)", zone)
    if is_float(field):
        return _from_number(f"{x}::DOUBLE", zone)
    x = f"{x}::VARCHAR"
    iso = f"TRY_CAST({x} AS TIMESTAMP)"
    whole, fractional = (
        f"list_transform([TRY_CAST({x} AS {kind})], lambda n: {_from_number('n', zone)})[1]"
        for kind in ("BIGINT", "DOUBLE")
    )
    # A pattern costs more than the cast, so cheaper tests spare the commonest forms all or most.
    return rf"""CASE
        WHEN NOT contains({x}, '-') AND regexp_full_match({x}, '0|[1-9]\d*') THEN {whole}
        WHEN {x} LIKE '____-__-__ __:__:__' THEN {_from_utc(iso, naive_zone)}
        WHEN NOT ends_with({x}, 'Z') AND regexp_full_match({x}, '{_ISO}')
        THEN {_from_utc(iso, naive_zone)}
        WHEN regexp_full_match({x}, '{_ISO}(?:Z| UTC|\+00:00)') THEN {_from_utc(iso, zone)}
        WHEN regexp_full_match({x}, '\d{{4}}-\d\d-\d\d') THEN {iso}
        WHEN regexp_full_match({x}, '0\d{{5}}') THEN NULL
        WHEN TRY_CAST({x} AS DOUBLE) IS NOT NULL THEN {fractional}
        ELSE {_from_spelled(x, spelling, zone, naive_zone)} END"""


def _from_utc(time: str, zone: str) -> str:
    if zone == "UTC":
        return time
    return f"timezone({literal(zone)}, make_timestamptz(epoch_us({time})))"


def _from_number(n: str, zone: str) -> str:
    """From 1980 to 2100, a number's size tells its kind.

    It is a spreadsheet's day number, a date like 20210403 with or without a time of day, epoch
    seconds to nanoseconds, or .NET's ticks. Two could be either: as seconds 2024010512 lies in
    2034, and as nanoseconds ticks lie around 1990.
    """
    micros = f"""CASE WHEN {n} < 0 THEN 0
        WHEN {n} < 100000000000 THEN ({n} * 1000000)::BIGINT
        WHEN {n} < 100000000000000 THEN ({n} * 1000)::BIGINT
        WHEN {n} < 100000000000000000 THEN {n}::BIGINT
        WHEN {n} BETWEEN 624e15::BIGINT AND 663e15::BIGINT
        THEN ({n}::BIGINT - {_TICKS_TO_1970}) // 10
        WHEN {n} < 9000000000000000000 THEN {n}::BIGINT // 1000 END"""
    digits = f"{n}::BIGINT::VARCHAR"
    packed = f"try_strptime(rpad({digits}, 14, '0'), '%Y%m%d%H%M%S')"
    return f"""CASE WHEN {n} BETWEEN 29221 AND 73050
        THEN TIMESTAMP '1899-12-30' + to_seconds(round({n}::DOUBLE * 86400))
        WHEN {n} BETWEEN 19800101 AND 21000101 THEN {packed}
        WHEN {n} BETWEEN 2000010100 AND 2032123123 OR {n} BETWEEN 198001010000 AND 210001010000
            OR {n} BETWEEN 19800101000000 AND 21000101000000 THEN {packed}
        ELSE {_from_utc(f"make_timestamp({micros})", zone)} END"""


def _from_spelled(x: str, spelling: Spelling, zone: str, naive_zone: str) -> str:
    """Read the parts ourselves: DuckDB's cast drops "PM" and offsets without a word."""
    h, m, s, zone_h, zone_m = (
        f"coalesce(TRY_CAST(replace(p.{part}, ',', '.') AS DOUBLE), 0)"
        for part in ("h", "m", "s", "zone_h", "zone_m")
    )
    hour = f"CASE p.half WHEN '' THEN {h} WHEN 'AM' THEN {h} % 12 ELSE {h} % 12 + 12 END"
    offset = f"if(p.sign = '-', -60, 60) * (60 * {zone_h} + {zone_m})"
    seconds = f"3600 * {hour} + 60 * {m} + {s} - {offset}"
    date = _date("p.date", spelling)
    time = f"({date} + to_microseconds((1e6 * ({seconds}))::BIGINT))"
    reading = f"""CASE WHEN {h} > if(p.half = '', 24, 12) OR {m} > 59 OR {s} >= 61 THEN NULL
        WHEN p.h = '' THEN {date}
        WHEN p.zone = '' THEN {_from_utc(time, naive_zone)}
        ELSE {_from_utc(time, zone)} END"""
    parts = f"regexp_extract(upper({x}), {_SPELLED_TIME}, {_TIME_PARTS})"
    return f"list_transform([{parts}], lambda p: {reading})[1]"


def _date(x: str, spelling: Spelling) -> str:
    """A date whose order is in doubt is NULL until that is known."""
    ordered = ordered_date(x, spelling.date_order) if spelling.date_order else "NULL"
    return f"""CASE WHEN regexp_matches({x}, {UNORDERED_DATE}) THEN {ordered}
        ELSE try_strptime({_slashed(x)}, {_PLAIN_FORMATS}) END"""


def ordered_date(x: str, order: str) -> str:
    return f"try_strptime({_slashed(x)}, {_DATE_FORMATS[order]})"


def _slashed(x: str) -> str:
    return f"regexp_replace({x}, '[ ,./-]+', '/', 'g')"


def needs_date_order(field: Field, spelling: Spelling) -> str:
    if spelling.date_order or field.type != "VARCHAR":
        return "false"
    return f"regexp_matches({field.sql}, {UNORDERED_DATE})"
