"""Kernels that die before they answer, or grow too large."""

import sys

import pytest
from jupyter_client.manager import AsyncKernelManager

from playtime_core.errors import NotebookError
from playtime_core.report.chapters import Chapter
from playtime_core.report.notebook_files import read_notebook
from playtime_core.report.run.pool import Pool
from playtime_core.report.run.running import run_notebook
from tests.report import small

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path, monkeypatch):
    def after(deaths):
        dying, real = [[sys.executable, "-c", ""]] * deaths, AsyncKernelManager.format_kernel_cmd
        monkeypatch.setattr(
            AsyncKernelManager,
            "format_kernel_cmd",
            lambda *given, **named: dying.pop() if dying else real(*given, **named),
        )
        small.write(tmp_path, small.DATA)
        source = read_notebook(tmp_path / f"{small.DATA}.ipynb")
        with Pool().lend(is_ours=False) as kernel:
            return run_notebook(source, Chapter(small.DATA), {}, home=tmp_path, kernel=kernel)

    return after


def test_a_kernel_is_started_again(run):
    assert run(2).cells[0].execution_count == 1


def test_one_that_never_starts_gets_a_clear_error(run):
    with pytest.raises(NotebookError, match="Python would not start"):
        run(3)


@pytest.mark.parametrize(("most_bytes", "is_kept"), [(10**12, True), (1, False)])
def test_a_kernel_that_has_outgrown_the_limit_serves_no_other_page(tmp_path, most_bytes, is_kept):
    small.write(tmp_path, small.DATA)
    source = read_notebook(tmp_path / f"{small.DATA}.ipynb")
    with Pool() as pool:
        with pool.lend(is_ours=True, most_bytes=most_bytes) as first:
            run_notebook(source, Chapter(small.DATA), {}, home=tmp_path, kernel=first)
        with pool.lend(is_ours=True) as second:
            assert (second is first) == is_kept
