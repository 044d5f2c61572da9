"""The same trees, predictions and subsets as Weka 3.9.7."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.paper_shape import paper_shape
from playtime_core.c45 import C45Classifier
from playtime_core.selection import CFSSelector
from tests.conftest import require
from tests.trees import answers, cases, weka

STORED = json.loads(answers.STORE.read_text())


@pytest.fixture
def folder(tmp_path):
    require(weka.is_installed(), "needs Weka: run .ci/install-weka")
    return tmp_path


def assert_as_stored(found, stored):
    exact, close = zip(*map(answers.digest, found), strict=True)
    assert list(exact) == [pair[0] for pair in stored]
    assert close == pytest.approx([pair[1] for pair in stored], abs=1e-9)


def assert_same(found, expected, name):
    for ours, theirs in zip(found, expected, strict=True):
        for key, value in ours.items():
            if key in ("probabilities", "merit"):
                np.testing.assert_allclose(value, theirs[key], rtol=0, atol=1e-9, err_msg=name)
            else:
                assert value == theirs[key], name


def assert_as_weka(folder, sets):
    for name, expected in answers.wekas(folder, sets).items():
        assert_same(answers.ours(*sets[name]), expected, name)


@pytest.mark.parametrize("seed", answers.SEEDS)
def test_stored_weka_answers_on_random_sets(seed):
    assert_as_stored(answers.ours(*cases.random_set(seed)), STORED[str(seed)])


@pytest.mark.slow
def test_stored_weka_answers_on_the_paper_shaped_matrix():
    X, y = paper_shape()
    tree, selector = C45Classifier().fit(X, y), CFSSelector().fit(X, y)
    found = [answers.of_tree(tree, X), answers.of_selector(selector)]
    assert_as_stored(found, STORED["paper shape"])


@pytest.mark.slow
def test_weka_on_its_example_data(folder):
    require((weka.EXAMPLES / "iris.arff").exists(), "needs Weka's examples: run .ci/install-weka")
    paths = sorted(weka.EXAMPLES.glob("*.arff"))
    tables = zip(paths, weka.read(paths), strict=True)
    sets = {path.stem: (X, np.asarray(y)) for path, (X, y) in tables if y.dtype == "category"}
    assert len(sets) >= 21
    assert_as_weka(folder, sets)


@pytest.mark.slow
def test_weka_on_further_random_sets(folder):
    assert_as_weka(folder, {f"seed {seed}": cases.random_set(seed) for seed in range(60, 120)})


@pytest.mark.slow
def test_weka_reads_our_arff_with_awkward_names_numbers_and_sparse_rows(folder):
    rng = np.random.default_rng(0)
    words = ["it's", "a,b", "{x}", "50 %", "back\\slash", "?", "", "two\nlines", "naïve 東"]
    X = pd.DataFrame({"class": rng.choice(words, 300), "a 'b'\t%": rng.normal(size=300) * 1e12})
    X["never known"] = pd.Categorical([None] * 300)
    y = np.where(X["class"].isin(words[::2]) ^ (X.iloc[:, 1] > 1e12), "no, 'never'", "yes %")
    counts, labels = paper_shape(n_players=300, n_events=200)
    counts.data *= rng.choice([1, -1, np.nan], counts.nnz, p=[0.8, 0.1, 0.1])
    halves = [-7.0000005, -0.9, -1e-7, 0.0078125, 0.1234565, 1.0000005, 2.5000015, 1e15 / 3, 1e16]
    rounded = np.repeat(halves, 9)[:, None], np.repeat(range(9), 9)

    jobs, found = [], []
    for name, data in {"words": (X, y), "counts": (counts, labels), "halves": rounded}.items():
        path = weka.write(folder / f"{name}.arff", *data)
        jobs += [("j48", path, path, ""), ("cfs", path, "", "")]
        found.append(answers.of_tree(C45Classifier().fit(*data), data[0]))
        found.append(answers.of_selector(CFSSelector().fit(*data)))
    assert_same(found, weka.run(jobs), "awkward")
