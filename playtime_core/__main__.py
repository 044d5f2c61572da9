"""`python -m playtime_core` is the `playtime` command."""

from playtime_core.cli import app

app(prog_name="playtime")
