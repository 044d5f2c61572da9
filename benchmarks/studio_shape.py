"""Simulated event counts shaped like a studio's: 9,000 players by 500 events, with noisy labels."""

import numpy as np
from scipy import sparse


def studio_shape(
    n_players: int = 9000, n_events: int = 500, seed: int = 0
) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Give a sparse matrix of counts, and labels 0, 1 and 2 in about equal shares.

    As in `simulated_rows.studio_events`, an event's count tells only how active a player is. So
    every column says a little of the label, which makes the tree deep and CFS's subset large.
    """
    rng = np.random.default_rng(seed)
    popularity = np.diff(np.log(np.arange(1, n_events + 2)))  # Zipf
    log_activity = rng.normal(size=n_players)
    n_actions = 8 * np.ceil(5 * np.exp(0.9 * log_activity)).astype(np.int64)  # Sessions of eight.
    counts = rng.multinomial(n_actions, popularity / popularity.sum())

    # Only the busier half can decrease, and only the other half increase. A third are stable.
    y = np.where(rng.random(n_players) < 1 / 3, 2, log_activity + rng.normal(0, 0.3, n_players) < 0)
    return sparse.csr_matrix(counts, dtype=np.float64), y
