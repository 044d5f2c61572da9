"""Paths as a report gives them: with no user's name, and enough to find the file again."""

# ruff: noqa: PTH100, PTH111, PTH207 (pathlib would raise on an unknown user, and follow links)

import glob
import os
import re
from collections.abc import Iterable
from itertools import pairwise
from os.path import abspath, expanduser
from pathlib import Path
from typing import Any

from playtime_core.errors import InputError

USER = "{user}"


def without_user(path: str) -> str:
    """The path with ~ for the home folder, and USER for a user's name anywhere else."""
    whole = Path(expanduser(path))
    if whole.is_relative_to(home := _home()) and home.name:
        path = ("~" / whole.relative_to(home)).as_posix()
    elif path.startswith("~"):
        path = str(whole)
    return without_names(path, whole)


def without_names(text: str, path: Path) -> str:
    """Some part of `path`, less the user's own name and that of any home folder on the way."""
    folders = pairwise(Path(abspath(path)).parts[: None if path.is_dir() else -1])
    homes = {name for above, name in folders if above in ("home", "Users") and "*" not in name}
    names = "|".join(map(re.escape, sorted(homes | _own_names(), key=len, reverse=True)))
    word = rf"(?<![^\W_])(?<!{{)(?:{names})(?![^\W_])"
    return re.sub(word, USER, text, flags=re.IGNORECASE) if names else text


def located(name: str, path: str) -> str:
    """The path that `without_user` was given, for the parameter `name`. Readers expand ~."""
    if not (parts := re.fullmatch(rf"(.*{re.escape(USER)}[^/\\]*)(.*)", expanduser(path))):
        return path
    own = {parts[0].replace(USER, user) for user in _own_names()}
    anyones = {one + parts[2] for one in glob.glob(glob.escape(parts[1]).replace(USER, "*"))}
    for paths in (own, anyones):
        found = [one for one in paths if Path(one).exists() or glob.glob(one, recursive=True)]
        if len(found) == 1:
            return found[0]
    raise InputError(f"'{path}' fits no file here, or several. Give its path with -p {name} PATH.")


def without_user_in(content: Any, paths: Iterable[str]) -> Any:
    """A notebook or a record, with the home folder and these paths as `without_user` gives them."""
    known = [str(_home()), _home().as_posix(), *(one for one in paths if len(Path(one).parts) > 1)]
    changes = {one: new for one in known if (new := without_user(one)) != one}
    changes |= {one.replace("\\", "\\\\"): new.replace("\\", "/") for one, new in changes.items()}
    olds = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
    # In a traceback a colour's code, which ends in m, may come just before a path.
    whole = re.compile(rf"(?:(?<![\w.~-])|(?<=\dm))(?:{olds})(?![\w-])")

    def changed(item: Any) -> Any:
        if isinstance(item, dict):
            return {
                k: v if k in ("image/png", "image/jpeg", "attachments") else changed(v)
                for k, v in item.items()
            }
        if isinstance(item, list):
            return list(map(changed, item))
        return whole.sub(lambda old: changes[old[0]], item) if isinstance(item, str) else item

    return changed(content) if changes else content


def _home() -> Path:
    return Path(expanduser("~"))


def _own_names() -> set[str]:
    names = [_home().name, *map(os.environ.get, ("USER", "LOGNAME", "USERNAME"))]
    return {name for name in names if name and name != "~"}
