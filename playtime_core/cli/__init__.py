"""The `playtime` command."""

from playtime_core.cli.commands import app

__all__ = ["app"]
