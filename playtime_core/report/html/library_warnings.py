"""What libraries wrote to standard error while a notebook ran, and who is told of it."""

import re
from itertools import takewhile

from playtime_core.report.notebook_files import Notebook

MOST_SHOWN = 5
# Python prints "FILE:LINE: SomeWarning: message", and under it the line of code.
_PRINTED = re.compile(r"^.*?:\d+: (\w*Warning: .*\n)(?:  .*\n)?", re.MULTILINE)
_FOR_READERS = re.compile(r"^(?!\w*(?:Deprecation|Future|Pandas\d))\w*Warning: .*", re.MULTILINE)


def without_paths(stderr: str) -> str:
    """Keep each warning's kind and message, and drop the place in the code."""
    return _PRINTED.sub(r"\1", stderr)


def terminal_warnings(notebook: Notebook) -> list[str]:
    """Every distinct line, for whoever runs the report."""
    every = (output for cell in notebook["cells"] for output in cell.get("outputs", []))
    outputs = takewhile(lambda output: "ends_page" not in output.get("metadata", {}), every)
    text = "\n".join(output["text"] for output in outputs if output.get("name") == "stderr")
    return list(dict.fromkeys(line for line in text.splitlines() if line.strip()))


def page_warnings(stderr: str) -> list[str]:
    """The warnings that may bear on a result. Notice of a library's future changes does not."""
    found = list(dict.fromkeys(_FOR_READERS.findall(stderr)))
    more = len(found) - MOST_SHOWN
    return found[:MOST_SHOWN] + [f"The notebook has {more} more warnings here."] * (more > 0)
