import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import playtime_core


def test_every_public_name_can_be_imported():
    assert [
        getattr(playtime_core, name).__name__ for name in playtime_core.__all__
    ] == playtime_core.__all__
    assert not hasattr(playtime_core, "no_such_name")


@pytest.mark.slow
def test_a_fit_works_with_nowhere_to_write(tmp_path):
    """Root ignores permissions, so files stand where the cache folders would be made."""
    package = tmp_path / "playtime_core"
    shutil.copytree(
        Path(playtime_core.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    environment = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    code = "import playtime_core as p; print(p.__file__, p.fit_weibull([1, 2, 4, 9, 30]).status)"
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=environment | {"HOME": str(tmp_path / "home")},
        capture_output=True,
        text=True,
    )
    assert done.stdout == f"{package / '__init__.py'} ok\n", done.stderr
