"""Random numbers that depend on whom and what they are for, and not on the order of drawing.

A player therefore has the same luck in two games that differ by one trouble.
"""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri


@dataclass(frozen=True)
class Dice:
    """A die for each of some days, players, sessions or attempts."""

    keys: np.ndarray

    @classmethod
    def seeded(cls, seed: int) -> "Dice":
        return cls(np.random.SeedSequence(seed).generate_state(1, np.uint64))

    def __getitem__(self, rows: np.ndarray) -> "Dice":
        return Dice(self.keys[rows])

    def numbered(self, numbers: ArrayLike) -> "Dice":
        """The dice of their parts with these numbers, such as each player's third session."""
        return Dice(_mixed(self.keys + np.asarray(numbers).astype(np.uint64)))

    def uniform(self, purpose: str) -> np.ndarray:
        """Between 0 and 1, and the same whenever it is asked for the same purpose."""
        bits = _mixed(self.keys ^ np.uint64(crc32(purpose.encode()) << 32))
        return ((bits >> np.uint64(12)).view(np.int64) + 0.5) / 2**52

    def happens(self, purpose: str, chance: float | np.ndarray) -> np.ndarray:
        return self.uniform(purpose) < chance

    def normal(self, purpose: str) -> np.ndarray:
        return ndtri(self.uniform(purpose))

    def exponential(self, purpose: str) -> np.ndarray:
        return -np.log(self.uniform(purpose))

    def choice(self, purpose: str, shares: ArrayLike) -> np.ndarray:
        """Places in `shares`, which add up to 1."""
        return np.searchsorted(np.cumsum(shares)[:-1], self.uniform(purpose))


def _mixed(keys: np.ndarray) -> np.ndarray:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def numbered_parts(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For wholes with so many parts: each part's whole, and its number there from 0."""
    whole = np.repeat(np.arange(len(counts)), counts)
    return whole, np.arange(len(whole)) - (counts.cumsum() - counts)[whole]
