"""The compiled code against its slow, obvious twins."""

import numpy as np
import pytest
from scipy import sparse

from playtime_core.c45 import C45Classifier, inputs
from playtime_core.c45.cells import compressed, find_cells
from playtime_core.selection import correlating
from playtime_core.selection.discretising import discretise
from tests.trees import cases, naive


def small_set(seed):
    X, y = cases.random_set(seed)
    X, y = X[:120], y[:120]
    categories = inputs.find_categories(X)
    matrix = inputs.encode_features(X, categories)
    sizes = inputs.count_categories(categories, X.shape[1])
    return X, matrix, sizes, inputs.encode_classes(y, matrix)[1]


@pytest.mark.parametrize("seed", range(200, 216))
def test_growing_pruning_and_routing(seed):
    X, matrix, sizes, y = small_set(seed)
    tree, twin = C45Classifier().fit(X, y), naive.c45(matrix.toarray(), sizes, y)
    weights = tree.nodes().filter(like="weight_")
    np.testing.assert_allclose(weights, [node.totals for node in twin.walk()], atol=1e-9)
    unseen = cases.unseen_rows(X)
    rows = inputs.encode_features(unseen, inputs.find_categories(X)).toarray()
    np.testing.assert_allclose(tree.predict_proba(unseen), [twin.predict_proba(x) for x in rows])


@pytest.mark.parametrize("seed", range(200, 216))
def test_discretising_and_correlating(seed):
    _, matrix, sizes, y = small_set(seed)
    binned = discretise(matrix, y, sizes)
    twins = [naive.discretise(x, n, y) for x, n in zip(matrix.toarray().T, sizes, strict=True)]
    relevance = correlating.with_class(binned, y, spread_missing=True)
    for j, twin in enumerate(twins):
        np.testing.assert_array_equal(binned.dense(j), np.unique(twin, return_inverse=True)[1])
        redundancy = correlating.with_feature(binned, j, spread_missing=True)
        some = np.random.default_rng(j).random(len(twins)) < 0.5
        fewer = correlating.with_feature(binned, j, some, spread_missing=True)
        np.testing.assert_array_equal(fewer[some], redundancy[some])
        for other, found in [(y, relevance[j]), *zip(twins[:j], redundancy, strict=False)]:
            if not np.isnan(twin + other).all():
                expected = naive.symmetrical_uncertainty(twin, other)
                expected = 1 if expected < 1e-6 and other is not y else expected
                assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("decimals", [0, 12], ids=["few values", "more than the first table holds"])
def test_cells(decimals):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 10)).round(decimals)
    X[rng.random(X.shape) < 0.01], X[rng.random(X.shape) < 0.01] = np.nan, -np.nan
    matrix, y = sparse.csr_array(X), rng.integers(3, size=len(X), dtype=np.uint32)
    cells = find_cells(compressed(matrix), y, 10)
    np.testing.assert_array_equal(cells.levels, np.unique(np.append(X, 0)))
    np.testing.assert_array_equal(cells.levels[cells.ranks[cells.of_entry]], matrix.data)
    np.testing.assert_array_equal(cells.features[cells.of_entry], matrix.indices)
    np.testing.assert_array_equal(cells.labels[cells.of_entry], y[matrix.tocoo().row])
    keys = list(zip(cells.features, cells.ranks, cells.labels, strict=True))
    assert keys == sorted(set(keys))
