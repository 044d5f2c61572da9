import inspect
import json
import subprocess

import numpy as np
import pytest

from tests.conftest import require
from tests.editions import ROOT

PEERS = ROOT / ".venv/peers/bin/python"


@pytest.fixture
def in_lifelines():
    """Call a function of `lifelines` and some arrays. It gives arrays by name.

    lifelines needs an older pandas than users get, so it has an interpreter of its own.
    """
    require(PEERS.exists(), "needs lifelines: make .venv/has-peers")

    def call(function, *arrays):
        code = f"""import json, sys, lifelines, numpy as np
{inspect.getsource(function)}
found = {function.__name__}(lifelines, *map(np.array, json.load(sys.stdin)))
print(json.dumps({{name: np.asarray(one).tolist() for name, one in found.items()}}))"""
        given = json.dumps([np.asarray(one).tolist() for one in arrays])
        done = subprocess.run([PEERS, "-c", code], input=given, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return {name: np.array(one) for name, one in json.loads(done.stdout).items()}

    return call
