"""The paper's two experiments (Section 4.3), with fair baselines beside its models."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedKFold

from playtime_core.c45 import C45Classifier
from playtime_core.engagement.baselines import baseline_probabilities, even_guesses
from playtime_core.engagement.cohorts import Cohort
from playtime_core.engagement.labels import LABELS
from playtime_core.engagement.metrics import Trial
from playtime_core.engagement.sampling import balanced_sample, label_counts, natural_sample
from playtime_core.engagement.variants import (
    CFS,
    PLAIN,
    PaperModel,
    cross_validate_variants,
    fit_variant,
    variant_matrix,
    variants_for,
)

SELECTED_OUTSIDE = "CFS, selected outside the folds"


@dataclass(frozen=True)
class PaperProtocol:
    """How players are sampled and trees are grown. The defaults are the paper's."""

    per_class: int = 3000
    later_per_class: int = 1000
    folds: int = 10
    tree: C45Classifier = field(default_factory=C45Classifier)
    seed: int = 0

    def sample(self, training: Cohort, number: int = 0) -> Cohort:
        """Give the balanced training sample of this number."""
        return balanced_sample(training, per_class=self.per_class, seed=self.seed + number)

    def usable_folds(self, training: Cohort) -> int:
        """Give `folds`, or fewer where a class has not one player for each."""
        return int(min(self.folds, self.per_class, label_counts(training).min()))

    def fit(self, sample: Cohort) -> dict[str, PaperModel]:
        """Fit every variant that the log allows."""
        X, y, progress = sample.counts, sample.labels, sample.progress
        return {
            name: fit_variant(X, y, name, progress=progress, tree=self.tree)
            for name in variants_for(progress)
        }

    def cross_validate(self, training: Cohort) -> Trial:
        """Run the first experiment, on the first balanced sample.

        The trial also holds CFS with its columns chosen outside the folds, to measure that.
        """
        sample, folds = self.sample(training), self.usable_folds(training)
        X, y, majority = sample.counts, sample.labels, _majority(training)
        found: dict[str, np.ndarray] = {}
        for train, test in StratifiedKFold(folds, shuffle=True, random_state=self.seed).split(y, y):
            fold = baseline_probabilities(sample.take(train), sample.take(test), majority=majority)
            for name, probabilities in fold.items():
                found.setdefault(name, np.empty((len(y), len(LABELS))))[test] = probabilities
        found |= cross_validate_variants(
            X, y, progress=sample.progress, folds=folds, seed=self.seed, tree=self.tree
        )
        found[SELECTED_OUTSIDE] = cross_validate_variants(
            X, y, variants=[CFS], folds=folds, seed=self.seed, tree=self.tree, select_inside=False
        )[CFS]
        return Trial(y, found, even_guesses(y))

    def test_later(
        self, training: Cohort, later: Cohort, *, samples: int = 1, max_players: int = 50_000
    ) -> dict[str, list[Trial]]:
        """Run the second experiment once for each of `samples` balanced training samples.

        Each is tested on a "balanced" sample of the later players, as in the paper, and on those
        players at their "natural" shares.
        """
        natural = _with_every_label(later, max_players, self.seed)
        majority = _majority(training)
        runs = Parallel(prefer="threads")(
            delayed(self._run_later)(
                self.sample(training, number),
                [balanced_sample(later, per_class=self.later_per_class, seed=seed), natural],
                majority,
            )
            for number, seed in enumerate(range(self.seed, self.seed + samples))
        )
        return {"balanced": [run[0] for run in runs], "natural": [run[1] for run in runs]}

    def _run_later(self, sample: Cohort, tests: list[Cohort], majority: str) -> list[Trial]:
        models, trials = self.fit(sample), []
        for test in tests:
            found = baseline_probabilities(sample, test, majority=majority)
            for name, model in models.items():
                found[name] = model.predict_proba(test.counts, test.progress)
            trials.append(Trial(test.labels, found, even_guesses(test.labels)))
        return trials


def describe_models(models: dict[str, PaperModel], sample: Cohort) -> pd.DataFrame:
    """Give each model's size, and the bytes of the sparse matrix that its tree learnt from."""
    rows = []
    for name, model in models.items():
        matrix = variant_matrix(sample.counts, sample.progress, name)[:, model.columns]
        rows.append(
            {
                "model": name,
                "features": len(model.columns),
                "nodes": model.tree.n_nodes_,
                "leaves": model.tree.n_leaves_,
                "matrix_bytes": matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes,
            }
        )
    return pd.DataFrame(rows).set_index("model")


def compare_with_plain(sizes: pd.DataFrame) -> pd.DataFrame:
    """Divide `describe_models`, stacked by sample, by the plain model of the same sample.

    Gives the median `ratio` and the middle 95 % (`low`, `high`), by `model` and `measure`.
    """
    ratios = sizes.div(sizes.xs(PLAIN, level="model"), level=0).rename_axis(columns="measure")
    by_measure = ratios.stack().groupby(["model", "measure"])
    return pd.DataFrame(
        {
            "ratio": by_measure.median(),
            "low": by_measure.quantile(0.025),
            "high": by_measure.quantile(0.975),
        }
    )


def _majority(training: Cohort) -> str:
    return str(label_counts(training).idxmax())


def _with_every_label(later: Cohort, max_players: int, seed: int) -> Cohort:
    """Sample the labelled players; keep them all if the draw would lose a rare label."""
    labelled = later.labelled()
    sample = natural_sample(labelled, max_players=max_players, seed=seed)
    return sample if label_counts(sample).min() else labelled
