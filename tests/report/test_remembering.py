"""Steps that keep their results, and the cache under them."""

import os
import shutil
import warnings

import numpy as np
import pandas as pd
import pytest

from playtime_core import C45Classifier, cache
from playtime_core.studies import remember


@pytest.fixture
def step(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYTIME_CACHE", str(tmp_path))

    def step(*arguments, warn=False, **options):
        kept.calls += 1
        if warn:
            warnings.warn("Still falling.", RuntimeWarning, stacklevel=1)
        return [kept.calls, bytes(50_000)]

    step.__module__, step.__qualname__ = cache.__name__, "step"  # As if it were one of ours.
    monkeypatch.setattr(cache, "step", step, raising=False)
    kept = remember(step)
    kept.calls = 0
    return kept


def test_equal_content_is_recalled_and_any_change_is_not(step):
    table = pd.DataFrame({"game": ["a", "b"], "hours": np.arange(2.0)})
    step(table, tree=C45Classifier()).clear()
    assert step(table.copy(), tree=C45Classifier())[0] == 1
    step(table, tree=C45Classifier(min_leaf=3))
    table.loc[1, "hours"] += 1e-12
    step(table, tree=C45Classifier())
    step(table.rename(index={0: 5}), tree=C45Classifier())
    assert step.calls == 4


def test_a_warning_is_given_again(step):
    for _ in range(2):
        with pytest.warns(RuntimeWarning, match="Still falling"):
            assert step(warn=True)[0] == 1


class Mine(C45Classifier):
    pass


@pytest.mark.parametrize(
    "argument", [Mine(), lambda: 1, np.random.default_rng(0), (x for x in "a")]
)
def test_what_may_change_unseen_is_never_recalled(step, argument):
    assert [step(argument)[0] for _ in range(2)] == [1, 2]


@pytest.mark.parametrize("name", ["playtime-core's code", "numpy"])
def test_other_software_computes_anew(step, name, monkeypatch):
    step()
    monkeypatch.setitem(cache.SOFTWARE, name, "another")
    assert step()[0] == 2


def test_nothing_is_kept_once_the_package_has_been_edited(step, tmp_path, monkeypatch):
    (module := tmp_path / "module.py").touch()
    monkeypatch.setitem(cache._CODE, module, cache.state_of(module))
    assert [step(1)[0], step(1)[0]] == [1, 1]
    before = module.stat()
    module.write_text("edited = True")
    os.utime(module, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [step(2)[0], step(2)[0]] == [2, 3]


def test_a_cache_that_is_deleted_in_mid_session_fills_again(step):
    step()
    shutil.rmtree(cache.cache_folder())
    assert [step()[0], step()[0]] == [2, 2]


def test_a_fresh_run_shares_only_its_own_results_and_leaves_them(step):
    step()
    with cache.afresh():
        assert [step()[0], step()[0]] == [2, 2]
    assert step()[0] == 2


def test_the_entries_used_longest_ago_are_pruned_and_no_other_file(step, tmp_path, monkeypatch):
    (tmp_path / "mine.zip").write_bytes(bytes(10_000))
    monkeypatch.setattr(cache, "LIMIT_BYTES", 700_000)
    monkeypatch.setattr(cache, "_room_bytes", 0)
    for number in range(40):
        step(number), step("favourite")
    assert step.calls == 41 and (tmp_path / "mine.zip").exists()
    assert 0 < sum(path.stat().st_size for path in tmp_path.rglob("*.val")) <= 760_000


def test_a_users_own_function_is_never_recalled():
    calls = []
    assert [remember(lambda: calls.append(1) or len(calls))() for _ in range(2)] == [1, 2]
