import inspect
from datetime import date

import pytest

from playtime_core.log import read_events
from playtime_core.reading import read_playtime
from playtime_core.studies.reading import ReadingParameters


@pytest.mark.parametrize(
    ("read", "options"),
    [(read_playtime, "playtime_options"), (read_events, "event_options")],
)
def test_every_option_of_a_reader_is_a_parameter_with_its_default(read, options):
    arguments = inspect.signature(read).parameters
    others = ("path", "cache", "session_gap_minutes")  # A report has its own default for that.
    defaults = {name: one.default for name, one in arguments.items() if name not in others}
    given = getattr(ReadingParameters(), options)()
    assert given == defaults


def test_values_typed_by_yaml_become_text():
    options = ReadingParameters(start=date(2021, 4, 1), sheet=2021).event_options()
    assert (options["start"], options["sheet"]) == ("2021-04-01", "2021")
