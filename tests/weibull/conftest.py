from importlib import import_module, util

import pytest

from tests.conftest import require


@pytest.fixture
def lifelines():
    require(util.find_spec("lifelines"), "needs lifelines")
    return import_module("lifelines")
