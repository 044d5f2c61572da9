"""Both estimators as scikit-learn's users meet them."""

import os
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from playtime_core.c45 import C45Classifier
from playtime_core.errors import InputError
from playtime_core.selection import CFSSelector

both = pytest.mark.parametrize("Estimator", [C45Classifier, CFSSelector])


@pytest.fixture
def counts():
    rng = np.random.default_rng(0)
    X = rng.poisson(0.7, (300, 8)) * rng.choice([1.0, -1.0], 8)
    y = np.abs(X[:, :3]).sum(axis=1) + rng.normal(size=300) > 2
    X[rng.random(X.shape) < 0.05] = np.nan
    return X, y


def learnt(model):
    if isinstance(model, C45Classifier):
        return model.to_text(feature_names=list("abcdefgh"))
    return model.get_support().tolist(), model.merit_


def use(model, X):
    return model.predict(X) if isinstance(model, C45Classifier) else model.transform(X)


@both
def test_scikit_learn_estimator_checks(Estimator):
    results = check_estimator(Estimator(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def untidy(X):
    """Give rows with descending columns, stored zeros, and each value stored as two halves."""
    columns = np.tile(np.arange(X.shape[1])[::-1], 2 * len(X))
    values = np.tile(X[:, ::-1] / 2, 2).ravel()
    return sparse.csr_array((values, columns, np.arange(len(X) + 1) * 2 * X.shape[1]))


@both
@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        np.float32,
        sparse.csc_matrix,
        sparse.coo_array,
        untidy,
        pd.DataFrame,
        lambda X: pd.DataFrame(X).astype("Int64"),
        lambda X: pd.DataFrame(X).astype("float64[pyarrow]"),
        lambda X: pd.DataFrame(X).astype(object),
        lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
    ],
)
def test_the_form_of_the_input_changes_nothing(Estimator, form, counts):
    X, y = counts
    assert learnt(Estimator().fit(form(X), y)) == learnt(Estimator().fit(X, y))


@both
def test_the_input_is_left_as_it_was(Estimator, counts):
    X, y = counts
    for form in untidy, sparse.csr_array:
        given = form(X)
        use(Estimator().fit(given, y), given)
        for part in "data", "indices", "indptr":
            np.testing.assert_array_equal(getattr(given, part), getattr(form(X), part))


@both
def test_row_order_and_pickling_change_nothing(Estimator, counts):
    X, y = counts
    model = pickle.loads(pickle.dumps(Estimator().fit(X[::-1], y[::-1])))
    assert learnt(model) == learnt(Estimator().fit(X, y))


@both
def test_sparse_input_is_never_made_dense(Estimator, counts):
    use(Estimator().fit(*counts), counts[0])  # Compile first.
    rng = np.random.default_rng(0)
    X = sparse.random_array((20_000, 20_000), density=1e-4, random_state=rng, format="csr")
    tracemalloc.start()
    use(Estimator().fit(X, rng.integers(2, size=20_000)), X)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 20_000**2 / 10


def test_categories_pass_through_a_pipeline_in_a_grid_search():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"noise": rng.random(90), "platform": ["ios", "android", "web"] * 30})
    pipeline = make_pipeline(CFSSelector(), C45Classifier())
    search = GridSearchCV(pipeline, {"c45classifier__min_leaf": [50, 2]}, cv=3)
    search.fit(X, X["platform"] == "ios")
    assert (search.best_params_, search.best_score_) == ({"c45classifier__min_leaf": 2}, 1)
    assert search.best_estimator_[0].get_feature_names_out().tolist() == ["platform"]
    assert "platform = ios: True (30.0)" in search.best_estimator_[1].to_text()


@both
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0, 1], [2, -np.inf]], [0, 1], "Column 1 is infinite in row 1"),
        (sparse.csc_array([[0, 0], [np.inf, 0]]), [0, 1], "Column 0 is infinite in row 1"),
        (pd.DataFrame({"hours": [np.inf, 1]}), [0, 1], "Column 'hours' is infinite in row 0"),
        (pd.DataFrame({"day": pd.date_range("2020", periods=2)}), [0, 1], "'day' holds datetime"),
        (pd.DataFrame({"level": [1, "boss"]}), [0, 1], "'level' holds mixed"),
        ([["ios"], ["web"]], [0, 1], "a DataFrame if some columns hold text"),
        (pd.DataFrame({"hours": []}), [], "0 sample"),
        (np.empty((2, 0)), [0, 1], "0 feature"),
        ([[0], [1]], ["a", None], "missing in row 1"),
        ([[0], [1]], [0.5, 1.5], "continuous"),
        ([[0], [1]], [0, 1, 1], "inconsistent numbers of samples"),
    ],
)
def test_bad_training_data(Estimator, X, y, message):
    with pytest.raises(InputError, match=message):
        Estimator().fit(X, y)


@both
def test_mismatched_columns_and_infinity_after_fitting(Estimator, counts):
    X, y = pd.DataFrame(counts[0], columns=list("abcdefgh")), counts[1]
    model = Estimator().fit(X, y)
    with pytest.raises(InputError, match="same order"):
        use(model, X.iloc[:, ::-1])
    with pytest.raises(InputError, match=r"(?s)unseen at fit time:\n- z.*missing:\n- a"):
        use(model, X.rename(columns={"a": "z"}))
    with pytest.raises(InputError, match="Column 'c' is infinite in row 0"):
        use(model, X.assign(c=np.inf))
    with pytest.raises(InputError, match="has 7 features"):
        use(Estimator().fit(*counts), counts[0][:, 1:])


def test_a_tree_fitted_on_categories_refuses_bare_numbers():
    tree = C45Classifier().fit(pd.DataFrame({"platform": ["ios", "web"] * 2}), [0, 1] * 2)
    with pytest.raises(InputError, match="Pass a DataFrame"):
        tree.predict([[7]])


@pytest.mark.parametrize(
    "model",
    [
        C45Classifier(confidence=1),
        C45Classifier(min_leaf=0),
        C45Classifier(max_leaves=0),
        C45Classifier(prune="no"),
        CFSSelector(patience=0),
    ],
)
def test_bad_options(model, counts):
    with pytest.raises(InputError, match=r"parameter of .* must be"):
        model.fit(*counts)


@pytest.mark.parametrize("X", [[[0.0]], [[1.0], [2.0]], [[np.nan]] * 5, np.zeros((9, 3))])
def test_one_class_and_no_information(X):
    y = ["only"] * len(X)
    assert C45Classifier().fit(X, y).predict(X).tolist() == y
    assert CFSSelector(locally_predictive=False).fit(X, y).get_support().sum() == 0


COLD_FITS = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from tests.trees import answers, cases

def fit(_):
    return [answers.digest(answer) for answer in answers.ours(*cases.random_set(7))]

with multiprocessing.get_context("fork").Pool(2) as pool:
    forked = pool.map_async(fit, range(2))
    found = [*ThreadPoolExecutor(4).map(fit, range(4)), *forked.get()]
print(found.count(fit(0)))
"""


@pytest.mark.slow
def test_threads_and_forks_agree_on_a_cold_cache(tmp_path, request):
    done = subprocess.run(
        [sys.executable, "-c", COLD_FITS],
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},
        cwd=request.config.rootpath,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (0, "6\n"), done.stderr
