"""Who installs the simulated running game, and when."""

import numpy as np
import pandas as pd
from scipy.stats import poisson

from playtime_core.data.running_game.dice import Dice, numbered_parts
from playtime_core.data.running_game.settings import (
    CAMPAIGN_DAYS,
    CAMPAIGN_SOURCE,
    DAYS_BEFORE,
    LOYAL_DAYS,
    ROLLOUT_DAYS,
    Settings,
)

PLATFORMS = {"android": 0.55, "ios": 0.45}
COUNTRIES = {"US": 0.35, "DE": 0.25, "BR": 0.25, "JP": 0.15}
SOURCES = {"organic": 0.7, "search": 0.3, CAMPAIGN_SOURCE: 0.0}
USUAL, CAMPAIGN, TESTERS = range(3)


def bustle(game: Settings, days: np.ndarray, purpose: str) -> np.ndarray:
    """How busy these days are, where a plain weekday is 1."""
    luck = Dice.seeded(game.seed).numbered(days).normal(purpose)
    return (1 + game.weekends * (days % 7 >= 5)) * np.exp(game.daily_luck * luck)


def draw_players(game: Settings) -> pd.DataFrame:
    """A row for everyone who ever installed, with the `key` of their dice."""
    days = np.arange(-DAYS_BEFORE if game.old_players else 0, game.days)
    of_day = Dice.seeded(game.seed).numbered(days)
    usual = game.installs_per_day * bustle(game, days, "installs")
    in_campaign = (days >= game.campaign_day) & (days < game.campaign_day + CAMPAIGN_DAYS)
    counts = np.zeros((3, len(days)), int)
    counts[USUAL] = poisson.ppf(of_day.uniform("usual"), usual)
    counts[CAMPAIGN] = poisson.ppf(of_day.uniform("campaign"), usual * game.campaign * in_campaign)
    counts[TESTERS, days == 0] = game.testers
    cell, number = numbered_parts(counts.ravel())
    stream, place = np.divmod(cell, len(days))
    dice, day = of_day[place].numbered(stream).numbered(number), days[place]

    def drawn(purpose: str, shares: dict[str, float]) -> pd.Categorical:
        return pd.Categorical.from_codes(dice.choice(purpose, list(shares.values())), list(shares))

    source = drawn("source", SOURCES)
    source[stream == CAMPAIGN] = CAMPAIGN_SOURCE
    keenness = (
        dice.normal("keenness")
        + game.daily_luck * of_day.normal("keenness")[place]
        + game.loyal_cohorts * ((day >= 0) & (day < LOYAL_DAYS))
        + game.campaign_keenness * (stream == CAMPAIGN)
    )
    sees_new_page = dice.happens("store page", day / game.days)
    return pd.DataFrame(
        {
            "key": dice.keys,
            "install_day": day,
            "keenness": keenness,
            "is_tester": stream == TESTERS,
            "is_bot": (stream != TESTERS) & dice.happens("bot", game.bots),
            "has_sign": dice.happens("sign", 0.25 * np.exp(0.2 * keenness)),
            "update_lag_days": ROLLOUT_DAYS * dice.uniform("update"),
            "platform": drawn("platform", PLATFORMS),
            "country": drawn("country", COUNTRIES),
            "source": source,
            "store_page": pd.Categorical.from_codes(sees_new_page.astype(int), ["old", "new"]),
            "arm": drawn("arm", {"control": 0.5, "treatment": 0.5}),
        }
    )
