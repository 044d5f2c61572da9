"""Our figure for each claim in published/claims.csv, and what was recovered of a simulation."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from playtime_core.archetypes import KernelArchetypes, archetype_table
from playtime_core.report.verdicts import Finding, Findings, Recovered, Untestable
from playtime_core.studies.intervals import Interval, share_interval
from playtime_core.studies.playtime.steps.fitting import AT_MOST, OWN_RESOLUTION
from playtime_core.studies.playtime.steps.pairing import paper_pairings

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


def closeness(ks: Mapping[str, Interval], *, data: str) -> Findings:
    """From `ks_summary` of the published reading."""
    return [Finding.of(f"{name}_ks", ks[name], data=data, evidence="ks_statistics") for name in ks]


def one_family(standing: pd.DataFrame) -> Findings:
    """From `share_standing`, once for each resolution."""
    columns = {"weibull_in_every_game": AT_MOST, "weibull_best": "within 2 of the best AIC"}
    return [
        Finding.of(claim, share, data=resolution, evidence="family_tests")
        for claim, column in columns.items()
        for resolution, share in standing[column].items()
    ]


def short_play(long_play: Mapping[str, Interval], *, data: str) -> Findings:
    """From `long_play`."""
    measures = {
        "under_10_hours": "under 10",
        "majority_quits": "under 35",
        "few_beyond_35_hours_in_any_game": "few past 35",
    }
    return [
        Finding.of(claim, long_play[measure], data=data, evidence="long_play")
        for claim, measure in measures.items()
    ]


def kinds_of_game(pairs: pd.DataFrame, *, data: str) -> Findings:
    """From `pair_with_paper`, once for each pairing."""
    budgets = Untestable("long_lived_aaa", data, "The data holds no budgets.")
    if pairs.empty:
        return [*_untestable(_GENRES.values(), _NOT_FOUR, data), budgets]
    found = [
        Finding.of(
            _GENRES[role],
            pair[["lead", "lead_low", "lead_high"]],
            data=pairing,
            evidence="archetype_pairings",
            caveat=f"Among all games the share is {pair['typed_overall']:.0%}.",
        )
        for (pairing, role), pair in pairs.iterrows()
        if role in _GENRES
    ]
    return [*found, budgets]


def convergence(*, data: str) -> Findings:
    """No run of ours can test it."""
    reason = "The count depends on step sizes and a stopping rule that the paper does not give."
    return [Untestable("convergence", data, reason)]


def four_suffice(explained: Mapping[str, float]) -> Findings:
    """From `explained_by_four`, once for each reading. It has no interval."""
    return [
        Finding.of(
            "four_archetypes",
            [share] * 3,
            data=reading,
            evidence="variance_by_k",
            caveat="The paper gives no V.",
        )
        for reading, share in explained.items()
    ]


def shares(model: KernelArchetypes, stability: pd.DataFrame, *, data: str) -> Findings:
    """From the published reading's model and its `bootstrap_archetypes`, for each pairing."""
    if model.n_archetypes != len(_SHARES):
        return _untestable(_SHARES.values(), _NOT_FOUR, data)
    return [
        Finding.of(
            _SHARES[role],
            _spanned(stability.loc[ours], "share"),
            data=pairing,
            evidence="stability_published",
        )
        for pairing, roles in paper_pairings(archetype_table(model)).items()
        for role, ours in roles.items()
    ]


def peak(
    model: KernelArchetypes, stability: pd.DataFrame, *, data: str, note: str = ""
) -> Findings:
    """From the same: the archetype that peaks latest."""
    latest = archetype_table(model).sort_values(["peak_hours", "shape"]).index[-1]
    hours = _spanned(stability.loc[latest], "peak_hours")
    caveat = "Whole hours cannot show a peak within the first." if 0 < hours.value < 1 else ""
    caveat = f"{caveat} {note}".strip()
    return [
        Finding.of(
            "peak_at_4_hours", hours, data=data, evidence="stability_published", caveat=caveat
        )
    ]


def demos(by_archetype: pd.DataFrame, ks_change: float, *, data: str) -> Findings:
    """From `demos_by_archetype`, and the change in mean KS when demos are kept.

    A few demos could not move that mean, so it is divided by their share. That leaves the gap
    between their mean and the games'.
    """
    titles, count = by_archetype.loc[by_archetype["demos"].idxmax(), ["titles", "demos"]]
    share = share_interval(np.arange(titles) < count)
    gap = ks_change * by_archetype["titles"].sum() / by_archetype["demos"].sum()
    return [
        Finding.of("demos_archetype", share, data=data, evidence="demos"),
        Finding.of("demos_fit_alike", [gap] * 3, data=data, evidence="demos"),
    ]


def no_demos(*, data: str) -> Findings:
    """In place of `demos`."""
    reason = "No title with a fit is known to be a demo."
    return _untestable(["demos_archetype", "demos_fit_alike"], reason, data)


def planted_parameters(errors: pd.DataFrame) -> list[Recovered]:
    """From `errors_against_truth`."""
    return [
        Recovered(
            f"Each game's Weibull {what}",
            f"{games:,} values",
            f"median error {error:.1%}; the 95% interval holds it in {cover:.0%} of games",
            "game_fits",
        )
        for what, games, error, cover in errors.itertuples()
    ]


def planted_family(standing: pd.DataFrame, wins: pd.DataFrame) -> list[Recovered]:
    """From `share_standing` and `share_won`."""
    passed = standing.at[OWN_RESOLUTION, "not rejected"].value
    won = wins.set_index(["resolution", "family"]).at[(OWN_RESOLUTION, "Weibull"), "share"]
    found = f"not rejected in {passed:.0%} of games; lowest AIC in {won:.0%}"
    return [
        Recovered("The family of the playtimes", "Weibull in every game", found, "family_tests")
    ]


def planted_profiles(crossed: pd.DataFrame) -> list[Recovered]:
    """From the counts of games by planted profile and archetype."""
    together = min(crossed.max(axis=0).sum(), crossed.max(axis=1).sum()) / crossed.to_numpy().sum()
    found = f"{together:.0%} of games fall to their profile's own archetype"
    planted = f"{len(crossed)} profiles"
    return [Recovered("The profile of each game", planted, found, "planted_profiles")]


def _spanned(row: pd.Series, name: str) -> Interval:
    """An archetype's figure, with its interval widened to hold it if the refits all fall aside."""
    return Interval(
        row[name], min(row[name], row[f"{name}_low"]), max(row[name], row[f"{name}_high"])
    )


def _untestable(claims: Iterable[str], reason: str, data: str) -> Findings:
    return [Untestable(claim, data, reason) for claim in claims]
