"""Weka's answers and ours, in one form. `python -m tests.trees.answers` stores Weka's."""

import hashlib
import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.paper_shape import paper_shape
from playtime_core.c45 import C45Classifier
from playtime_core.selection import CFSSelector
from tests.trees import cases, weka

STORE = Path(__file__).with_name("weka_answers.json")
SEEDS = range(60)


def jobs(folder, name, X, y):
    """Give Weka's jobs on one data set, in the order of `ours`."""
    training = weka.write(folder / f"{name}.arff", X, y)
    test = weka.write(folder / f"{name}-test.arff", *cases.with_unseen_rows(X, y))
    trees = [("j48", training, test, options) for options in cases.TREE_OPTIONS]
    return trees + [("cfs", training, *options) for options in cases.SELECTOR_OPTIONS]


def wekas(folder, sets):
    """Give Weka's answers on each named data set."""
    found = weka.run(job for name, data in sets.items() for job in jobs(folder, name, *data))
    each = len(found) // len(sets)
    return {name: found[i * each : (i + 1) * each] for i, name in enumerate(sets)}


def ours(X, y):
    test, _ = cases.with_unseen_rows(X, y)
    trees = [C45Classifier(**options).fit(X, y) for options in cases.TREE_OPTIONS.values()]
    selectors = [CFSSelector(**options).fit(X, y) for options in cases.SELECTOR_OPTIONS.values()]
    return [of_tree(tree, test) for tree in trees] + [of_selector(s) for s in selectors]


def of_tree(tree, test):
    return {
        "text": tree.to_text(),
        "labels": np.searchsorted(tree.classes_, tree.predict(test)).tolist(),
        "probabilities": tree.predict_proba(test),
    }


def of_selector(selector):
    return {"kept": selector.get_support(indices=True).tolist(), "merit": selector.merit_}


def digest(answer):
    """Give what must match exactly, and one number that must match closely."""
    if "kept" in answer:
        return " ".join(map(str, answer["kept"])), answer["merit"]
    exact = hashlib.sha256(f"{answer['text']}{answer['labels']}".encode()).hexdigest()[:12]
    probabilities = np.ravel(answer["probabilities"])
    return exact, float(probabilities @ np.cos(np.arange(len(probabilities))))


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        found = wekas(folder, {seed: cases.random_set(seed) for seed in SEEDS})
        X, y = paper_shape()
        path = weka.write(folder / "paper.arff", X.toarray(), y)
        found["paper shape"] = weka.run([("j48", path, path, ""), ("cfs", path, "", "")])
    lines = [f'"{key}": {json.dumps([digest(a) for a in each])}' for key, each in found.items()]
    STORE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
