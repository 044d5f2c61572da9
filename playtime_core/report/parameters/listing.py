"""The declared parameters as text, for the command's help and for the manual."""

import json
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from playtime_core.report.parameters import GROUPS


def as_rows() -> dict[str, list[tuple[str, str, str]]]:
    """For each group, every parameter's name, default and meaning."""
    return {
        title: [
            (name, json.dumps(field.default), _meaning(field))
            for name, field in group.model_fields.items()
        ]
        for title, group in GROUPS.items()
    }


def as_markdown() -> str:
    """A heading and a table for each group."""
    return "\n".join(
        f"## {title}\n\n| Parameter | Default | Meaning |\n|---|---|---|\n"
        + "".join(f"| `{name}` | `{default}` | {meaning} |\n" for name, default, meaning in rows)
        for title, rows in as_rows().items()
    )


def _meaning(field: FieldInfo) -> str:
    kinds = (field.annotation, *get_args(field.annotation))
    words = [
        f'"{word}"' for kind in kinds if get_origin(kind) is Literal for word in get_args(kind)
    ]
    return f"{field.description}" + (f" One of {', '.join(words)}." if words else "")
