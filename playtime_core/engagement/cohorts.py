"""The labelled players of one period, as the paper's models take them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.engagement.labels import LABELS, Ties, activity_group
from playtime_core.errors import InputError
from playtime_core.sparse_columns import join_columns, nonzero_numbers


@dataclass(frozen=True, repr=False)
class Cohort:
    """`counts` has a sparse row for each of `players`, and a column for each of `events`.

    `players` has the `label`, the ranks that the baselines go by, and any `progress`. Make one
    with `Cohort.of`.
    """

    events: pd.Index
    counts: sparse.csr_matrix
    players: pd.DataFrame

    @classmethod
    def of(
        cls,
        features: pd.DataFrame,
        labels: pd.Series,
        *,
        activity: pd.Series,
        progress: pd.Series | None = None,
        groups: int = 4,
        ties: Ties = "min",
    ) -> Self:
        """The players who are in both `features` and `labels`.

        A column of text gives a feature for each of its values, and one of zeros gives none.
        `activity` has what the labels rank by, for everyone who played in the period, labelled or
        not. `groups` and `ties` are those of the labels.
        """
        features, labels, activity = map(_by_id, (features, labels.dropna(), activity))
        players = pd.DataFrame({"label": labels.astype(str)}).assign(
            quartile=activity_group(activity),
            percentile=activity.rank(method="min", pct=True),
            own_group=activity_group(activity.reindex(labels.index).dropna(), groups, ties),
        )
        if progress is not None and progress.notna().any():
            players["progress"] = _by_id(progress).astype(float)
        players = players.loc[players.index.intersection(features.index)].sort_index()
        if players["quartile"].isna().any():
            raise InputError("activity must have every player who has a label.")
        events, counts = _as_sparse(features)
        used = counts.getnnz(axis=0) > 0
        return cls(
            events[used], counts[features.index.get_indexer(players.index)][:, used], players
        )

    def __len__(self) -> int:
        return len(self.players)

    def __repr__(self) -> str:
        return f"<Cohort of {len(self):,} players and {len(self.events):,} features>"

    @property
    def labels(self) -> np.ndarray:
        positions, names = pd.factorize(self.players["label"], use_na_sentinel=False)
        return names.to_numpy(dtype=str)[positions]

    @property
    def progress(self) -> np.ndarray | None:
        """Each player's progress, NaN where unknown, or None if the period has none at all."""
        return self.players["progress"].to_numpy() if "progress" in self.players else None

    @property
    def sizes(self) -> pd.Series:
        """The players of each label, in the order of the estimators' classes."""
        counts = self.players["label"].value_counts()
        is_papers = set(counts.index) <= set(LABELS)
        return counts.reindex(LABELS, fill_value=0) if is_papers else counts.sort_index()

    def obstacle(self, least: int = 2) -> str:
        """Why no balanced sample has so many players of each label, or "" if one does."""
        if self.sizes.min() >= least:
            return ""
        return (
            f"There are too few {self.sizes.idxmin()} players ({self.sizes.min()}) for a balanced "
            f"sample, which needs {least} of each label."
        )

    def relabelled(self, labels: pd.Series) -> Self:
        """The same players with other labels."""
        return replace(self, players=self.players.assign(label=_by_id(labels).astype(str)))

    def on(self, events: pd.Index) -> Self:
        """Match the columns to these by name. One that the cohort lacks counts zero."""
        padded = sparse.hstack([self.counts, sparse.csr_matrix((len(self), 1))], format="csr")
        counts = padded[:, self.events.get_indexer(events)].sorted_indices()
        return replace(self, events=events, counts=counts)

    def take(self, rows: np.ndarray) -> Self:
        """Keep the players at these positions."""
        return replace(self, counts=self.counts[rows], players=self.players.iloc[rows])

    def balanced(self, per_class: int, *, seed: int) -> Self:
        """Draw so many players of each label, or as many as the smallest has (Section 4.3)."""
        rng, labels, sizes = np.random.default_rng(seed), self.labels, self.sizes
        size = min(per_class, sizes.min())
        rows = [rng.choice(np.flatnonzero(labels == name), size, False) for name in sizes.index]
        return self.take(np.sort(np.concatenate(rows)))

    def natural(self, most: int, *, seed: int) -> Self:
        """Draw at most so many, whatever their labels. Keep all if the draw would lose a label."""
        drawn = self.take(np.sort(np.random.default_rng(seed).permutation(len(self))[:most]))
        return drawn if drawn.sizes.gt(0).sum() == self.sizes.gt(0).sum() else self


def _by_id(table: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
    if table.index.has_duplicates:
        raise InputError("A player has several rows. Give one each, with the ids as the index.")
    return table.set_axis(table.index.astype(str))


def _as_sparse(features: pd.DataFrame) -> tuple[pd.Index, sparse.csr_matrix]:
    if any(dtype.kind not in "biuf" for dtype in features.dtypes):
        features = pd.get_dummies(features, prefix_sep=" is ")
    if features.columns.empty or features.columns.has_duplicates:
        raise InputError("Give the players a feature or more, each with a name of its own.")
    try:
        columns = [nonzero_numbers(values) for _, values in features.items()]
    except (TypeError, ValueError):
        raise InputError("A feature must hold numbers, true and false, or text.") from None
    return features.columns.map(str), sparse.csr_matrix(join_columns(columns, len(features)))
