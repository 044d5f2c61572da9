"""Simulated event counts shaped like the disengagement paper's: 9,000 players by 6,408 events."""

import numpy as np
from scipy import sparse


def paper_shape(
    n_players: int = 9000, n_events: int = 6408, seed: int = 0
) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Give a sparse matrix of counts, and labels 0, 1 and 2 in equal shares."""
    rng = np.random.default_rng(seed)
    popularity = 1.0 / np.arange(1, n_events + 1) ** 1.1  # Zipf
    log_activity = rng.normal(size=n_players)
    n_actions = np.ceil(230 * np.exp(1.3 * log_activity)).astype(np.int64)  # log-normal

    # Three hidden tastes tilt the rates of one event in ten.
    taste = rng.normal(size=(n_players, 3))
    loading = rng.normal(size=(3, n_events)) * (rng.random(n_events) < 0.1) * 0.7
    column = rng.permutation(n_events)  # popularity is unrelated to column order

    rows = []
    for i in range(n_players):
        rate = popularity * np.exp(taste[i] @ loading)
        counts = rng.multinomial(n_actions[i], rate / rate.sum())
        rows.append(sparse.csr_matrix(counts[column].astype(np.float64)))
    X = sparse.vstack(rows, format="csr")

    # The class is the tercile of a noisy score of activity and tastes.
    score = -1.0 * log_activity + 0.4 * taste[:, 0] + 0.15 * taste[:, 1] * taste[:, 2]
    score += 0.15 * rng.normal(size=n_players)
    y = np.argsort(np.argsort(score)) * 3 // n_players
    return X, y
