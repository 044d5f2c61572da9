"""Markup in a table. It stands apart, so that a run that reuses every page need not load pandas."""

from dataclasses import dataclass

from markupsafe import Markup


@dataclass(frozen=True)
class Html:
    """Escaped markup for a table's cell. A `Markup` is a str, so pandas 3 would make it text."""

    markup: Markup

    def __html__(self) -> str:
        return self.markup

    def __str__(self) -> str:
        return self.markup.striptags()
