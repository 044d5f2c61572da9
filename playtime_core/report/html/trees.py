"""A whole decision tree as nested, foldable HTML that needs no script."""

from collections import defaultdict
from typing import Any

import pandas as pd
from markupsafe import Markup

LEVELS = 16  # A deeper branch goes on in a part of its own: browsers limit nesting, phones width.
_STYLE = Markup(
    "<style>.tree{font-size:.86rem;margin:.4rem 0;overflow-wrap:anywhere}"
    ".tree details,.tree div{margin-left:.3em;padding-left:.6em;"
    "border-left:1px solid #d9dee3}.tree span{color:#59636e}</style>"
)


def foldable_tree(outline: pd.DataFrame, title: str) -> Markup:
    """Nest the nodes of a tree's outline under `title`. Unfolding it shows the first levels."""
    children = defaultdict(list)
    for node in outline.itertuples():
        children[node.parent].append(node)
    parts = [(children[-1][0], "All training players")]

    def nest(node: Any, heading: str, level: int) -> Markup:
        outcome = f"{node.share:.0%} of {node.players:,} {node.label}"
        if not children[node.node]:
            return Markup("<div>{}: <b>{}</b></div>").format(heading, outcome)
        if level == LEVELS:
            parts.append((node, f"Part {len(parts) + 1}, {heading}"))
            return Markup("<div>{}: <span>see part {}, below</span></div>").format(
                heading, len(parts)
            )
        inside = Markup("").join(
            nest(child, f"{node.tests} {child.branch}", level + 1) for child in children[node.node]
        )
        return Markup("<details{}><summary>{} <span>({})</span></summary>{}</details>").format(
            " open" * (node.depth < 3), heading, outcome, inside
        )

    body = Markup("").join(nest(node, heading, 0) for node, heading in parts)  # `parts` grows.
    whole = Markup('<details class="tree"><summary>{}</summary>{}</details>').format(title, body)
    return _STYLE + whole
