"""Our measure of each claim in published/claims.csv. The pages and the other choices share them."""

import numpy as np
import pandas as pd

from playtime_core.archetypes import KernelArchetypes, archetype_table
from playtime_core.report.verdicts import Findings
from playtime_core.stats import Interval, resampled_interval, share_interval
from playtime_core.studies.playtime.pairing import paper_pairings

_GENRES = {
    "z1": "short_lived_mostly_action",
    "z2": "peaked_mostly_free",
    "z3": "middle_mostly_adventures",
}
_SHARES = {
    "z1": "short_lived_share",
    "z2": "peaked_share",
    "z3": "middle_share",
    "z4": "long_lived_share",
}
_NOT_FOUR = "It concerns four archetypes."


def ks_claims(fits: pd.DataFrame, *, resamples: int, seed: int) -> dict[str, Interval]:
    """The mean and the standard deviation of the games' KS statistics, if there are any."""
    return {
        claim: resampled_interval(statistic, fits["ks"], resamples=resamples, seed=seed)
        for claim, statistic in (("mean_ks", np.mean), ("sd_ks", np.std))
        if len(fits)
    }


def family_claims(tests: pd.DataFrame) -> dict[str, Interval]:
    """From each game's `p_value` and `weibull_delta_aic`.

    Half of the p-values of true Weibulls exceed 0.5, so twice the share that do is an upper
    estimate of the share of games that are Weibull (Storey 2002).
    """
    above_half = share_interval(tests["p_value"].dropna() > 0.5)
    return {
        "weibull_in_every_game": Interval(*np.minimum(2 * np.array(above_half), 1)),
        "weibull_best": share_interval(tests["weibull_delta_aic"].dropna() <= 2),
    }


def length_claims(shares: pd.DataFrame) -> dict[str, Interval]:
    """From `playtime_shares`: the games with a median under 10 and 35 h, and with few past 35."""
    few = shares["observed_players_beyond_35h"] <= 0.1
    return {
        "under_10_hours": share_interval(shares["observed_median_hours"] < 10),
        "majority_quits": share_interval(shares["observed_median_hours"] < 35),
        "few_beyond_35_hours_in_any_game": share_interval(few),
    }


def genre_claims(pairs: pd.DataFrame) -> list[tuple[str, Findings, str]]:
    """From `pair_with_paper`: a pairing, what was found with it, and a caveat."""
    return [
        (
            pairing,
            {_GENRES[role]: pair[["lead", "lead_low", "lead_high"]]},
            f"Among all games the share is {pair['typed_overall']:.0%}.",
        )
        for (pairing, role), pair in pairs.iterrows()
        if role in _GENRES
    ] or [("", dict.fromkeys(_GENRES.values(), _NOT_FOUR), "")]


def share_claims(model: KernelArchetypes, stability: pd.DataFrame) -> dict[str, Findings]:
    """From a model and its `bootstrap_archetypes`: the archetypes' shares, for each pairing."""
    if model.n_archetypes != len(_SHARES):
        return {"": dict.fromkeys(_SHARES.values(), _NOT_FOUR)}
    return {
        pairing: {_SHARES[z]: _spanned(stability.loc[ours], "share") for z, ours in roles.items()}
        for pairing, roles in paper_pairings(archetype_table(model)).items()
    }


def peak_claim(model: KernelArchetypes, stability: pd.DataFrame) -> dict[str, Interval]:
    """From the same: the hour of the latest peak."""
    latest = archetype_table(model).sort_values(["peak_hours", "shape"]).index[-1]
    return {"peak_at_4_hours": _spanned(stability.loc[latest], "peak_hours")}


def _spanned(row: pd.Series, name: str) -> Interval:
    """An archetype's figure, with its interval widened to hold it if the refits all fall aside."""
    value = row[name]
    return Interval(value, min(value, row[f"{name}_low"]), max(value, row[f"{name}_high"]))
