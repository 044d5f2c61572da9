"""An archetype's curve: the mixture of its games' Weibull distributions, weighted by B.

Sifa et al. (2014) do not say how an archetype in kernel space becomes a curve; this is our reading.
The nearest single Weibull is the one with the least KL divergence from that mixture.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq, minimize_scalar
from scipy.special import gammaln, logsumexp

# A peak that comes before this share of players has left is counted as none.
_STEPS = np.linspace(0, 1, 200)
EARLIEST_PEAK_SHARE = 0.05


@dataclass(frozen=True)
class Mixture:
    """Weibull distributions and their weights, which sum to 1."""

    shape: np.ndarray
    scale_hours: np.ndarray
    weight: np.ndarray

    def survival(self, hours: ArrayLike) -> np.ndarray:
        """The share of players who pass `hours`."""
        return np.exp(-np.exp(self._log_hazard_sum(hours))) @ self.weight

    def density(self, hours: ArrayLike) -> np.ndarray:
        """The density per hour."""
        logs = self._log_hazard_sum(hours)
        return np.exp(logs - np.exp(logs)) @ (self.weight * self.shape) / np.asarray(hours)

    def quantile_hours(self, share: float) -> float:
        """The playtime by which `share` of the players have left."""
        own = np.log(self.scale_hours) + np.log(-np.log1p(-share)) / self.shape
        low, high = np.clip([own.min() - 0.1, own.max() + 0.1], -700, 700)
        return float(np.exp(brentq(lambda x: 1 - share - self.survival(np.exp(x)), low, high)))

    def peak_hours(self) -> float:
        """Where the density is highest, or 0 if it only falls.

        One game of shape under 1, however light, makes the density infinite at 0. So the search
        starts where the first 5 % of players have left, and a highest point there means no peak.
        """
        start, end = self.quantile_hours(EARLIEST_PEAK_SHARE), self.quantile_hours(0.99)
        grid = start * (end / start) ** _STEPS
        top = int(self.density(grid).argmax())
        if top == 0:
            return 0.0
        grid = grid[top - 1] * (grid[min(top + 1, len(grid) - 1)] / grid[top - 1]) ** _STEPS
        return float(grid[self.density(grid).argmax()])

    def nearest_weibull(self) -> tuple[float, float]:
        """The shape and scale of the Weibull g with the least KL(mixture, g).

        It is what maximum likelihood would fit to endless playtimes drawn from the mixture.
        """
        log_scale = np.log(self.scale_hours)
        mean_log = self.weight @ (log_scale - np.euler_gamma / self.shape)

        def log_moment(power: float) -> float:
            return logsumexp(power * log_scale + gammaln(1 + power / self.shape), b=self.weight)

        def cross_entropy(log_shape: float) -> float:
            return log_moment(np.exp(log_shape)) - np.exp(log_shape) * mean_log - log_shape

        bounds = np.log(self.shape.min()) - 7, np.log(self.shape.max()) + 1
        shape = np.exp(minimize_scalar(cross_entropy, bounds=bounds, options={"xatol": 1e-8}).x)
        return float(shape), float(np.exp(log_moment(shape) / shape))

    def _log_hazard_sum(self, hours: ArrayLike) -> np.ndarray:
        """log (t / scale)^shape for each time and game, capped where survival is long since 0."""
        return np.minimum(self.shape * (np.log(hours)[..., None] - np.log(self.scale_hours)), 700)


def mixtures(games: np.ndarray, weights: np.ndarray) -> list[Mixture]:
    """One mixture for each row of B, from rows of (shape, scale)."""
    return [Mixture(games[row > 0, 0], games[row > 0, 1], row[row > 0]) for row in weights]
