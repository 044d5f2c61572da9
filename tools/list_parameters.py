"""Rewrite the tables of docs/parameters.md from the declaration."""

from pathlib import Path

from playtime_core.report.parameters.listing import as_markdown

path = Path(__file__).parents[1] / "docs" / "parameters.md"
tables = as_markdown()
introduction = path.read_text("utf-8").partition(tables.splitlines()[0])[0]
path.write_text(introduction + tables, "utf-8")
