"""What C45Classifier offers beyond J48's answers."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import xlogy
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict

from playtime_core.c45 import C45Classifier, predict_in_folds
from playtime_core.errors import InputError
from tests.trees import cases


@pytest.fixture
def platforms():
    """The middle platform, in any order of the three, could not be split off by one number."""
    X = pd.DataFrame({"platform": ["ios", "android", "web"] * 20, "sessions": np.arange(60) // 3})
    return X, np.where((X["platform"] == "ios") & (X["sessions"] < 15), "leaves", "stays")


def test_text_is_split_as_a_category(platforms):
    tree = C45Classifier().fit(*platforms)
    assert tree.rules().drop(columns=["node", "bounds"]).to_numpy().tolist() == [
        ["platform = android", "stays", 20, 1],
        ["platform = ios and sessions <= 14", "leaves", 15, 1],
        ["platform = ios and sessions > 14", "stays", 5, 1],
        ["platform = web", "stays", 20, 1],
    ]
    assert (tree.n_nodes_, tree.n_leaves_) == (6, 4)


def test_categories_are_matched_by_value_and_unseen_ones_are_missing(platforms):
    tree = C45Classifier().fit(*platforms)
    platform = pd.Categorical(["ios", "web", "switch", None], ["web", "switch", "ios"])
    X = pd.DataFrame({"platform": platform, "sessions": 1})
    np.testing.assert_allclose(tree.predict_proba(X)[:, 0], [1, 0, 1 / 3, 1 / 3])
    assert tree.apply(X).tolist() == [4, 3, 0, 0]


@pytest.mark.parametrize("nothing", [None, np.nan, pd.NA])
def test_a_row_with_no_values_gets_the_class_shares(platforms, nothing):
    X = pd.DataFrame({"platform": [nothing], "sessions": [nothing]})
    np.testing.assert_allclose(C45Classifier().fit(*platforms).predict_proba(X), [[0.25, 0.75]])


def test_a_player_with_no_known_events_and_no_progress_gets_a_class():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.poisson(1, (300, 4)), rng.integers(10, size=300)])
    tree = C45Classifier().fit(sparse.csr_array(X), X[:, 0] + X[:, 4] > 5)
    player = sparse.csr_array([[0, 0, 0, 0, np.nan]])
    assert 0 < tree.predict_proba(player).min() < 0.5
    assert tree.predict_proba(player).sum() == pytest.approx(1)
    assert tree.predict(player).tolist() == [False]


@pytest.mark.parametrize("seed", range(0, 24, 2))
def test_bounds_select_the_rows_that_reach_each_leaf(seed):
    X, y = cases.random_set(seed)
    tree = C45Classifier(prune=False).fit(X, y)
    reached, predicted, sure = tree.apply(X), tree.predict(X), tree.predict_proba(X).max(axis=1)
    for rule in tree.rules().to_dict("records"):
        selected = np.ones(len(X), bool)
        for name, bound in rule["bounds"].items():
            selected &= [value in bound for value in X[name]]
        np.testing.assert_array_equal(selected, reached == rule["node"])
        assert selected.sum() == rule["support"]
        assert (predicted[selected] == rule["class"]).all()
        np.testing.assert_allclose(sure[selected], rule["confidence"])


def test_printed_rules_predict_as_the_tree_does_and_name_a_feature_once():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)) / 100, columns=["a", "b"])
    tree = C45Classifier().fit(X, X["a"] ** 2 + X["b"] ** 2 < 1e-4)
    rules = tree.rules()
    assert tree.nodes()["depth"].max() > 4
    assert rules["rule"].str.count(" and ").max() == 1
    by_rule = pd.concat(
        pd.Series(label, X.query(rule).index) for rule, label in rules[["rule", "class"]].to_numpy()
    )
    np.testing.assert_array_equal(by_rule.sort_index(), tree.predict(X))


def test_nodes_add_up_to_their_parents():
    X, y = cases.random_set(7)
    nodes = C45Classifier(prune=False).fit(X, y).nodes().set_index("node")
    weights, parents = nodes.filter(like="weight_"), nodes["parent"][1:]
    assert len(parents) > 10
    np.testing.assert_allclose(
        weights[1:].groupby(parents).sum(), weights[~nodes["is_leaf"]].sort_index()
    )
    np.testing.assert_array_equal(nodes["depth"][1:], nodes["depth"][parents] + 1)


def test_feature_names_for_sparse_input():
    tree = C45Classifier().fit(sparse.csr_array([[0, 0], [0, 0], [0, 3], [0, 3]]), [0, 0, 1, 1])
    assert tree.rules()["rule"].tolist() == ["x1 <= 0", "x1 > 0"]
    assert "goal > 0: 1 (2.0)" in tree.to_text(feature_names=["pass", "goal"])
    for names in ["goal"], ["goal", "goal"]:
        with pytest.raises(InputError, match="one name of its own"):
            tree.nodes(feature_names=names)


@pytest.mark.slow
def test_a_tree_thousands_of_levels_deep():
    """Each column marks 25 rows of one class, so each test peels off just those."""
    y, marked = np.repeat([1, 0], 50_000), np.arange(50_000)
    X = sparse.csr_array((np.ones(50_000), (marked, marked // 25)), (100_000, 2000))
    tree = pickle.loads(pickle.dumps(C45Classifier().fit(X, y)))
    assert "|   " * 1999 + "x1999 > 0: 1 (25.0)" in tree.to_text()
    assert tree.rules()["bounds"].map(len).max() == 2000
    assert tree.score(X[::25], y[::25]) == 1
    np.testing.assert_allclose(tree.predict_proba(np.full((1, 2000), np.nan)), [[0.5, 0.5]])


def least_loss(nodes, node, max_leaves):
    """Try every way of sharing the leaves out."""
    weights = nodes.filter(like="weight_").loc[node].to_numpy()
    losses = [xlogy(weights.sum(), weights.sum()) - xlogy(weights, weights).sum()]
    children = nodes.index[nodes["parent"] == node]
    for shares in itertools.product(range(1, max_leaves - len(children) + 2), repeat=len(children)):
        if sum(shares) == max_leaves:
            losses.append(sum(map(least_loss, [nodes] * len(children), children, shares)))
    return min(losses)


@pytest.mark.parametrize("seed", range(0, 16, 2))
@pytest.mark.parametrize("max_leaves", [1, 3, 6])
def test_max_leaves_keeps_the_cut_of_least_log_loss(seed, max_leaves):
    X, y = cases.random_set(seed)
    whole = C45Classifier(prune=False, collapse=False).fit(X, y).nodes().set_index("node")
    tree = C45Classifier(prune=False, collapse=False, max_leaves=max_leaves).fit(X, y)
    assert tree.n_leaves_ <= max_leaves
    loss = log_loss(y, tree.predict_proba(X), normalize=False)
    assert loss == pytest.approx(least_loss(whole, 0, max_leaves), abs=1e-4)


def test_max_leaves_ranks_a_class_that_is_nowhere_the_majority():
    rng = np.random.default_rng(0)
    X = rng.integers(4, size=(4000, 1))
    y = rng.random(4000) < 0.02 + 0.12 * X[:, 0]
    assert C45Classifier().fit(X, y).n_leaves_ == 1
    tree = C45Classifier(prune=False, collapse=False, max_leaves=3).fit(X, y)
    assert tree.n_leaves_ == 3
    assert roc_auc_score(y, tree.predict_proba(X)[:, 1]) > 0.68


def test_the_largest_numbers_do_not_overflow():
    X = np.repeat([-1.7e308, -1.6e308, 1.6e308, 1.7e308], 5)[:, None]
    tree = C45Classifier().fit(X, np.repeat(range(4), 5))
    np.testing.assert_array_equal(tree.predict(X), np.repeat(range(4), 5))
    assert f"x0 <= {16 * 10**307}:" in tree.to_text()


@pytest.mark.filterwarnings("ignore:Number of classes in training fold")
def test_predicting_in_folds_equals_scikit_learn():
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.6, (300, 6))
    X = pd.DataFrame(counts).add_prefix("event ").astype(pd.SparseDtype(int, 0))
    X["platform"] = pd.Categorical(rng.choice(["ios", "android", "web", None], len(X)))
    leaves = counts[:, 0] + (X["platform"] == "ios") + rng.normal(0, 0.5, len(X)) > 1
    y = np.where(leaves, "leaves", "stays")
    y[0] = "cheats"  # One fold never learns of the first class.
    tree, splits = C45Classifier(min_leaf=3), list(KFold(4, shuffle=True, random_state=0).split(y))
    said = predict_in_folds(tree, X, y, splits)
    np.testing.assert_array_equal(said, cross_val_predict(tree, X, y, cv=splits))
    with pytest.raises(InputError, match="each row once"):
        predict_in_folds(tree, X, y, splits[1:])


@pytest.mark.parametrize("fill", [0.0, 1.0, np.nan])
def test_sparse_columns_are_read_as_dense_ones(fill):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice([0, 0, 1, 2, np.nan], (200, 3)))
    y = X.fillna(1).sum(axis=1) > 2
    found = C45Classifier().fit(X.astype(pd.SparseDtype(float, fill)), y)
    assert found.to_text() == C45Classifier().fit(X.to_numpy(), y).to_text()
