"""Seeded data sets that go for the corners of C4.5 and CFS, and the options to try on them."""

import numpy as np
import pandas as pd

# Each set of Weka's options, and the same in ours.
TREE_OPTIONS = {
    "": {},
    "-U": {"prune": False},
    "-S -C 0.1": {"subtree_raising": False, "confidence": 0.1},
    "-M 1 -J -C 0.4": {"min_leaf": 1, "mdl_correction": False, "confidence": 0.4},
    "-M 5 -U -O": {"min_leaf": 5, "prune": False, "collapse": False},
    "-M 30 -O": {"min_leaf": 30, "collapse": False},
}
SELECTOR_OPTIONS = {
    ("", ""): {},
    ("-L", ""): {"locally_predictive": False},
    ("-M", ""): {"missing_as_value": True},
    ("", "-N 1"): {"patience": 1},
    ("-L -M", "-N 9"): {"locally_predictive": False, "missing_as_value": True, "patience": 9},
}


def random_column(rng, signal):
    n = len(signal)
    x = rng.choice([0, 0.5, 1, 2]) * signal + rng.normal(size=n)
    match rng.integers(10):
        case 0:
            return x
        case 1:
            return np.round(x)
        case 2:
            return rng.poisson(np.exp(np.clip(x, -5, 4) - 1.5)).astype(float)
        case 3:  # Zeros between negative and positive values.
            return np.round(x, 1) * (rng.random(n) < 0.4)
        case 4:  # No zeros, but a gap where they would be.
            return np.round(x) * 2 + 1
        case 5:  # Values too close to be told apart.
            return np.round(x) + rng.integers(-2, 3, n) * 4e-6
        case 6:
            return np.full(n, rng.choice([0.0, 3.0]))
        case 7:  # Nearly an identifier.
            ranks = np.argsort(np.argsort(x)) // rng.integers(1, 5)
            return pd.Categorical(ranks).rename_categories("i{}".format)
        case _:
            names = rng.permutation(list("abcdefg"))[: rng.integers(2, 8)]
            return pd.Categorical.from_codes(np.clip(x + 1.5, 0, len(names) - 1).astype(int), names)


def random_set(seed):
    """Give a frame of mixed columns, with missing values for odd seeds, and its classes."""
    rng = np.random.default_rng(seed)
    n, n_classes = rng.choice([12, 40, 150, 400, 900]), rng.integers(2, 6)
    signals = rng.normal(size=(3, n))
    score = signals[0] + signals[1] * signals[2] + rng.choice([0.1, 1]) * rng.normal(size=n)
    y = np.array(list("pqrst"))[np.argsort(np.argsort(score)) * n_classes // n]
    n_columns = rng.integers(1, 16)
    X = pd.DataFrame({f"v{j}": random_column(rng, signals[j % 3]) for j in range(n_columns)})
    if rng.random() < 0.3:
        X["copy"] = X["v0"]
    if seed % 2:
        rates = rng.choice([0, 0.05, 0.3, 0.7, 1], X.shape[1], p=[0.3, 0.3, 0.25, 0.1, 0.05])
        X = X.mask(rng.random(X.shape) < rates)
    return X, y


def unseen_rows(X):
    """Give new rows: each column shuffled on its own, and a tenth of the values removed."""
    rng = np.random.default_rng(0)
    shuffled = pd.DataFrame({name: x.array[rng.permutation(len(X))] for name, x in X.items()})
    return shuffled.mask(rng.random(X.shape) < 0.1)


def with_unseen_rows(X, y):
    """Give the rows to predict. ARFF wants classes for them, which play no part."""
    return pd.concat([X, unseen_rows(X)], ignore_index=True), np.tile(y, 2)
