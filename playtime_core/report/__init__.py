"""Parameters, the notebooks' page, and the building of the report."""

from playtime_core.report.page import open_page

__all__ = ["open_page"]
