"""Which group the others are compared with."""

import re
from collections.abc import Hashable

import pandas as pd

from playtime_core.errors import InputError
from playtime_core.reading.source import words_of

# Each in order of preference.
_CONTROLS = "control ctrl ctl baseline holdout kontrolle kontrollgruppe controle contrôle"
_UNCHANGED = "original default base reference old legacy current existing before off without false"
_CHANGED = {"treatment", "treated", "test", "variant", "variation", "experiment", "new", "after"}
STRAY_PLAYERS, STRAY_SHARE = 10, 1 / 40


def group_order(labels: pd.Series, control: Hashable | None) -> list:
    """The baseline, then the others by name. A control may be given as the text of its label."""
    sizes = labels.astype(object).value_counts().to_dict()
    names = sorted(sizes, key=str)
    listed = ", ".join(repr(str(name)) for name in names[:12])
    if len(names) > 12:
        listed += ", ..."
    if len(names) < 2:
        found = f"only {listed}" if names else "no group"
        raise InputError(f"{labels.name!r} holds {found}. A comparison needs two groups or more.")
    if control is None:
        control = _by_name(sizes)
    chosen = [name for name in names if name == control or str(name) == str(control)]
    if not chosen:
        raise InputError(f"control is {control!r}, but the groups are {listed}. Give one of them.")
    return [chosen[0], *(name for name in names if name != chosen[0])]


def _by_name(sizes: dict[Hashable, int]) -> Hashable:
    """First a name for a control, then a word for what is unchanged, then the first by name.

    Sizes only keep a stray label, beside two real groups, from coming first.
    """
    second, largest = sorted(sizes.values())[-2:]
    least = min(second, max(STRAY_PLAYERS, STRAY_SHARE * largest))

    def rank(name: Hashable) -> tuple:
        words = words_of(name)
        parts = re.split(r"([0-9]+)", str(name).casefold())
        return (
            "".join(words).removesuffix("group") not in _CONTROLS.split(),
            sizes[name] < least,
            [word not in words for word in f"{_CONTROLS} {_UNCHANGED}".split()],
            len(_CHANGED.intersection(words)),
            [int(part) if i % 2 else part for i, part in enumerate(parts)],  # 1.9 before 1.10.
            str(name),
        )

    return min(sizes, key=rank)
