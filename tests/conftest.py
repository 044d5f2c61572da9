import os
import shutil
import tempfile
from pathlib import Path

import pytest

if os.environ.get("PLAYTIME_DATA"):  # Tests and notebooks run in other folders.
    os.environ["PLAYTIME_DATA"] = str(Path(os.environ["PLAYTIME_DATA"]).resolve())


# Two workers share two cores, where idle threads would spin against each other.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

pytest_plugins = ["tests.editions", "tests.in_lifelines"]
OUTSIDE_HELP = {"chromium", "in_lifelines", "real_file"}  # A test that takes one of these is slow.


def pytest_configure(config):
    """Keep the user's cache out of it. The workers and the notebooks' kernels share this one."""
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory()
        config.add_cleanup(folder.cleanup)
        os.environ["PLAYTIME_CACHE"] = folder.name


def pytest_addoption(parser):
    parser.addoption("--simulated", type=Path, help="a default report, to check and not build")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.suffix == ".ipynb" or OUTSIDE_HELP & set(getattr(item, "fixturenames", ())):
            item.add_marker("slow")


def require(available, reason):
    """Skip for a user who lacks something optional; in CI, where nothing may be skipped, fail."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def real_file():
    """Give the path of a public data file in the folder that PLAYTIME_DATA names."""

    def find(name):
        folder = os.environ.get("PLAYTIME_DATA")
        require(folder and (Path(folder) / name).exists(), f"needs {name} in $PLAYTIME_DATA")
        return Path(folder) / name

    return find


@pytest.fixture(scope="module")
def chromium():
    browser = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    require(browser, "needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser)
