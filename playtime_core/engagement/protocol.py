"""The paper's two experiments (Section 4.3), with fair baselines beside its models."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedKFold

from playtime_core.c45 import C45Classifier
from playtime_core.engagement.baselines import baseline_probabilities, even_guesses
from playtime_core.engagement.cohorts import Cohort
from playtime_core.engagement.metrics import Trial
from playtime_core.engagement.variants import (
    CFS,
    PaperModel,
    cross_validate_variants,
    fit_variant,
    variants_for,
)
from playtime_core.errors import InputError

SELECTED_OUTSIDE = "CFS, selected outside the folds"


@dataclass(frozen=True)
class PaperProtocol:
    """How players are sampled and trees are grown. The defaults are the paper's.

    `variants` names the models to fit. By default they are all that the log allows.
    """

    per_class: int = 3000
    later_per_class: int = 1000
    folds: int = 10
    tree: C45Classifier = field(default_factory=C45Classifier)
    seed: int = 0
    variants: Sequence[str] | None = None

    def sample(self, training: Cohort, number: int = 0) -> Cohort:
        """Give the balanced training sample of this number."""
        return training.balanced(self.per_class, seed=self.seed + number)

    def usable_folds(self, training: Cohort) -> int:
        """Give `folds`, or fewer where a class has not one player for each."""
        return int(min(self.folds, self.per_class, training.sizes.min()))

    def fit(self, sample: Cohort) -> dict[str, PaperModel]:
        """Fit each variant."""
        X, y, progress = sample.counts, sample.labels, sample.progress
        names = self.variants or variants_for(progress)
        models = Parallel(prefer="threads")(
            delayed(fit_variant)(X, y, name, progress=progress, tree=self.tree) for name in names
        )
        return dict(zip(names, models, strict=True))

    def cross_validate(self, training: Cohort) -> Trial:
        """Run the first experiment, on the first balanced sample.

        The trial also holds CFS with its columns chosen outside the folds, to measure that.
        """
        sample, folds = self.sample(training), self.usable_folds(training)
        X, y, majority = sample.counts, sample.labels, training.sizes.idxmax()
        found: dict[str, np.ndarray] = {}
        for train, test in StratifiedKFold(folds, shuffle=True, random_state=self.seed).split(y, y):
            fold = baseline_probabilities(sample.take(train), sample.take(test), majority=majority)
            for name, probabilities in fold.items():
                found.setdefault(name, np.empty((len(y), len(sample.sizes))))[test] = probabilities
        validate = partial(
            cross_validate_variants, X, y, folds=folds, seed=self.seed, tree=self.tree
        )
        found |= validate(progress=sample.progress, variants=self.variants)
        if CFS in found:
            found[SELECTED_OUTSIDE] = validate(variants=[CFS], select_inside=False)[CFS]
        return Trial(y, found, even_guesses(y))

    def test_later(
        self,
        training: Cohort,
        later: Cohort,
        *,
        samples: int = 1,
        max_players: int = 50_000,
        models: Sequence[dict[str, PaperModel]] | None = None,
    ) -> dict[str, list[Trial]]:
        """Run the second experiment once for each of `samples` balanced training samples.

        Each is tested on a "balanced" sample of the later players, as in the paper, and on those
        players at their "natural" shares. Their features are matched to the training ones by name.
        If you have what `fit` gives for each `sample`, pass it as `models`.
        """
        if set(later.players["label"].unique()) != set(training.players["label"].unique()):
            raise InputError("The later players must have the labels of the training players.")
        if models is not None and len(models) != samples:
            raise InputError(f"Give the models of each of the {samples} samples, or none.")
        later = later.on(training.events)
        natural, majority = later.natural(max_players, seed=self.seed), training.sizes.idxmax()
        runs = Parallel(prefer="threads")(
            delayed(self._run_later)(
                self.sample(training, number),
                [later.balanced(self.later_per_class, seed=seed), natural],
                majority,
                models[number] if models else None,
            )
            for number, seed in enumerate(range(self.seed, self.seed + samples))
        )
        return {"balanced": [run[0] for run in runs], "natural": [run[1] for run in runs]}

    def _run_later(
        self,
        sample: Cohort,
        tests: list[Cohort],
        majority: str,
        models: dict[str, PaperModel] | None,
    ) -> list[Trial]:
        models, trials = models or self.fit(sample), []
        for test in tests:
            found = baseline_probabilities(sample, test, majority=majority)
            for name, model in models.items():
                found[name] = model.predict_proba(test.counts, test.progress)
            labels = test.labels
            trials.append(Trial(labels, found, even_guesses(labels)))
        return trials
