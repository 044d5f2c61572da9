"""The log that the parameters ask for."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from playtime_core.data import launches
from playtime_core.log import EventLog
from playtime_core.reading import input_files
from playtime_core.report.chapters import OWN
from playtime_core.studies import logs
from playtime_core.studies.leaving import STUDY
from playtime_core.studies.leaving.parameters import LeavingParameters

if TYPE_CHECKING:
    from playtime_core.report.page.pages import Page


def load_log(page: "Page", **options: Any) -> EventLog:
    """The log of the page's game, read with any further `options` of `read_events`."""
    return logs.open_log(page, by_event=True, **_options(page.parameters) | options)


def _options(p: LeavingParameters) -> dict[str, Any]:
    return {"period": "week", "new_from": p.new_from, "session_gap_minutes": p.session_gap_minutes}


def prepare(p: LeavingParameters) -> list[Path]:
    """Download or aggregate the input into its cache, and list the files."""
    if not p.events_file:
        return logs.public_files([launches.HERO_COLI]) if STUDY.origin(p) == "public" else []
    _checked_log(p)
    return input_files(p.events_file)


def preview(p: LeavingParameters) -> tuple[pd.DataFrame, list[str]]:
    """The account of the user's rows, and how their levels are taken."""
    log = _checked_log(p)
    return log.account, log.describe_levels(p.level_order)


def _checked_log(p: LeavingParameters) -> EventLog:
    """A misspelt step, win or loss stops the run before any page."""
    log = logs.read_log(OWN, p, **_options(p))
    log.check_events("steps", p.steps)
    log.attempt_ends()
    return log
