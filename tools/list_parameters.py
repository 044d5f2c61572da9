"""Rewrite the lists of docs/parameters.md from the declaration."""

import textwrap
from pathlib import Path

from playtime_core.studies import Parameters

PAGE = Path(__file__).parents[1] / "docs" / "parameters.md"
FILES = "Your own files"  # Other pages explain these, so this one only names them.


def section(title: str, rows: list[tuple[str, str, str]]) -> str:
    """A heading, and each parameter's name, default and meaning."""
    if title == FILES:
        names = textwrap.fill(", ".join(f"`{name}`" for name, _, _ in rows), 120)
        return (
            f"## {title}\n\n`--playtime`, `--events` and `--players` set the first three. "
            "[Your own data](own-data.md) and\n[What a log means](logs.md) explain how the files "
            f"are read.\n\n{names}\n"
        )
    table = "".join(f"| `{name}` | `{default}` | {text} |\n" for name, default, text in rows)
    return f"## {title}\n\n| Parameter | Default | Meaning |\n|---|---|---|\n{table}"


def sections() -> str:
    """All that follows the page's introduction."""
    return "\n".join(section(title, rows) for title, rows in Parameters.by_group().items())


if __name__ == "__main__":
    introduction = PAGE.read_text("utf-8").partition("## ")[0]
    PAGE.write_text(introduction + sections(), "utf-8")
