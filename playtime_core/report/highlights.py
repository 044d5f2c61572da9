"""What a study gives the overview: a few findings in plain words, and where they come from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from playtime_core.report.outline import Origin
from playtime_core.report.records import Records


class Bar(NamedTuple):
    """One bar of a finding's picture. A `pale` one is there for comparison."""

    label: str
    value: float
    text: str
    pale: bool = False

    @classmethod
    def of_100(cls, label: str, share: float, *, pale: bool = False) -> "Bar":
        return cls(label, share, of_100(share), pale)


class Highlight(NamedTuple):
    """A finding for a reader who knows no statistics. All of it is text, and none is markup.

    `evidence` names the exhibit behind it, and `note` says how far to trust it. `title` says what
    the `bars` show, and a bar whose value is `full` fills the picture.
    """

    sentence: str
    evidence: str
    title: str
    bars: Sequence[Bar]
    note: str = ""
    full: float = 1.0


class Brief(NamedTuple):
    """`BRIEF` in a study's overview.py.

    `basis` says what the study rests on, `sources` cites its methods, and `data` credits its public
    data. `highlights(records, parameters, origin)` leaves out what the pages did not export.
    """

    question: str
    basis: Mapping[Origin, str]
    sources: Sequence[str]
    data: Sequence[str]
    highlights: Callable[[Records, Any, Origin], Iterable[Highlight]]


def of_100(share: float) -> str:
    """So many of 100. Only none is 0, and only all is 100."""
    spelt = (f"{100 * share:.{digits}f}" for digits in range(4))
    return next((one for one in spelt if 0 < float(one) < 100), f"{100 * share:.0f}")
