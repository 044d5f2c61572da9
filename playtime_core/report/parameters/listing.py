"""The declared parameters as text, for the command's help and for the manual."""

import json
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from playtime_core.report.parameters import GROUPS


def as_markdown() -> str:
    """A heading and a table for each group."""
    sections = []
    for title, group in GROUPS.items():
        rows = [
            f"| `{name}` | `{json.dumps(field.default)}` | "
            f"{_meaning(field).replace('|', '&#124;')} |"
            for name, field in group.model_fields.items()
        ]
        head = [f"## {title}", "", "| Parameter | Default | Meaning |", "|---|---|---|"]
        sections.append("\n".join(head + rows))
    return "\n\n".join(sections) + "\n"


def as_help() -> str:
    """A paragraph for each parameter."""
    paragraphs = []
    for title, group in GROUPS.items():
        paragraphs.append(f"PARAMETERS: {title.upper()}")
        paragraphs += [
            f"{name} = {json.dumps(field.default)}. {_meaning(field)}"
            for name, field in group.model_fields.items()
        ]
    return "\n\n".join(paragraphs)


def _meaning(field: FieldInfo) -> str:
    kinds = (field.annotation, *get_args(field.annotation))
    options = [
        str(word) for kind in kinds if get_origin(kind) is Literal for word in get_args(kind)
    ]
    return f"{field.description}" + (f" One of: {', '.join(options)}." if options else "")
