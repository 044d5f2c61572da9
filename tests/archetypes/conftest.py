import numpy as np
import pandas as pd
import pytest

from playtime_core.archetypes import KernelArchetypes

PROFILES = np.array([[0.9, 0.6], [2.5, 4.5], [1.0, 14.0], [0.6, 150.0]])


def table(games):
    index = pd.Index([f"game {i}" for i in range(len(games))], name="game")
    return pd.DataFrame(games, index=index, columns=["shape", "scale_hours"])


def steam_like(count, seed=0):
    return table(np.exp(np.random.default_rng(seed).normal([-0.3, 2.2], [0.25, 1], (count, 2))))


def planted(sizes=(80, 30, 50, 40), seed=0):
    """Simulated games scattered about PROFILES, and the profile of each."""
    truth = np.repeat(range(4), sizes)
    noise = np.random.default_rng(seed).normal(0, 0.05, (len(truth), 2))
    return table(PROFILES[truth] * np.exp(noise)), truth


@pytest.fixture(scope="session")
def model():
    return KernelArchetypes().fit(steam_like(200))


@pytest.fixture(scope="session")
def planted_model():
    return KernelArchetypes().fit(planted()[0])
