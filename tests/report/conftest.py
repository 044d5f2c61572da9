import os
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def playtime(tmp_path_factory):
    """Run the command as a user would, with a cache of its own."""
    cache = tmp_path_factory.mktemp("cache")

    def run(*arguments, cwd, **environment):
        return subprocess.run(
            [sys.executable, "-m", "playtime_core", *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"PLAYTIME_CACHE": str(cache), **environment},
            capture_output=True,
            text=True,
        )

    return run
