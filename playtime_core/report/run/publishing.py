"""Move a finished report into its folder, and keep whatever the user has changed there."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from playtime_core.errors import InputError
from playtime_core.report import keeping
from playtime_core.report.run import moving
from playtime_core.report.run.moving import READY, listed_in, move_in, written_before

MANIFEST = moving.MANIFEST
COPYING = ".playtime-copying"
_MOST_NAMED = 5


def files_in(folder: Path) -> list[str]:
    """Every file under a folder, by its relative path."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def check_free(out: Path, names: Iterable[str]) -> None:
    """Refuse when writing these files would replace something that no report wrote."""
    ours = written_before(out)
    for name in names:
        path = out / name
        taken = [folder for folder in path.parents if folder.is_file()]
        if path.is_dir() or (path.exists() and name not in ours):
            taken.append(path)
        if taken:
            raise InputError(
                f"{taken[0]} is in the way, and no report wrote it. Move it, or choose another "
                "--out."
            )


def write_manifest(staged: Path, run: dict[str, Any]) -> None:
    """Write `run`, with the files in `staged` and their checksums."""
    files = sorted({*files_in(staged), MANIFEST})
    found = {
        n: "" if n == MANIFEST else keeping.checksum_of((staged / n).read_bytes()) for n in files
    }

    def content() -> bytes:
        return (json.dumps(run | {"files": files, "checksums": found}, indent=1) + "\n").encode()

    found[MANIFEST] = keeping.checksum_of(content())
    (staged / MANIFEST).write_bytes(content())


def beside(out: Path, top: Path | None = None) -> Path:
    """How the names begin of what must not be handed on with `out`, or with a sweep's `top`."""
    top = top or out
    return Path("-".join([str(top.resolve()), *out.relative_to(top).parts]))


def publish(
    staged: Path, out: Path, announce: Callable[[str], None] = print, top: Path | None = None
) -> None:
    """Replace the report in `out` by the one in `staged`, wholly or not at all."""
    out.mkdir(parents=True, exist_ok=True)
    names, copying = files_in(staged), out / COPYING
    with keeping.sole_use(out) as lock:
        _finish_and_check(out, names, announce, top)
        try:
            shutil.rmtree(copying, ignore_errors=True)
            copying.mkdir(mode=0o700)
            for name in names:  # All that can fill a disk is done before anything is replaced.
                for folder in (copying, out):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(staged / name, copying / name)
            for name in keeping.private_in(staged / MANIFEST):
                keeping.make_private(copying / name)
            _keep_changes(out, copying, announce, top)
            copying.rename(out / READY)
        finally:
            shutil.rmtree(copying, ignore_errors=True)
        command = [sys.executable, "-I", "-S", moving.__file__, str(out)]
        if subprocess.Popen(command, start_new_session=True, pass_fds=lock).wait():
            raise OSError(f"The new report is in {out / READY}, but cannot be moved up from there.")


def check_early(
    out: Path,
    names: Iterable[str],
    announce: Callable[[str], None] = print,
    top: Path | None = None,
) -> None:
    """`check_free` before the work begins, once any move by another run has been finished."""
    with keeping.sole_use(out) if out.is_dir() else nullcontext():
        _finish_and_check(out, names, announce, top)


def _finish_and_check(
    out: Path, names: Iterable[str], announce: Callable[[str], None], top: Path | None
) -> None:
    if (out / READY / MANIFEST).exists():
        _keep_changes(out, out / READY, announce, top)
    move_in(out)
    check_free(out, names)


def _keep_changes(out: Path, new: Path, announce: Callable[[str], None], top: Path | None) -> None:
    """Copy aside each file that moving `new` in would destroy, unless it is as we wrote it."""
    known = keeping.checksums_in(out / MANIFEST)
    private = keeping.private_in(out / MANIFEST)
    going = sorted((written_before(out) - listed_in(new)) | written_before(new))
    if changed := [n for n in going if keeping.would_be_lost(out / n, known.get(n), new / n)]:
        kept = keeping.free_name(beside(out, top))
        for name in changed:
            (kept / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(out / name, kept / name)
            if name in private:
                keeping.make_private(kept / name)
        more = f" and {len(changed) - _MOST_NAMED} more" * (len(changed) > _MOST_NAMED)
        yours = f"Your changes to {', '.join(changed[:_MOST_NAMED])}{more}"
        unknown = "The earlier files, which had no checksums to show your changes,"
        announce(f"{yours if known else unknown} are kept in {kept}")
