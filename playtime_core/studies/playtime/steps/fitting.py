"""How well a Weibull describes each game, and how long people play."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from playtime_core import weibull
from playtime_core.data.reading import PlaytimeData
from playtime_core.studies.intervals import Interval, resampled_interval, share_interval
from playtime_core.studies.playtime.loading import Playtimes
from playtime_core.studies.remembering import remembered

OWN_RESOLUTION, WHOLE_HOURS = "own resolution", "whole hours"
AT_MOST = "Weibull, at most"
Resolutions = Mapping[str, float | None]


def example_games(fits: pd.DataFrame, count: int = 6) -> list[str]:
    """Games to draw: of the tenth with most players, `count` spread evenly by median playtime."""
    popular = fits.nlargest(max(count, len(fits) // 10), "players").sort_values("median_hours")
    places = np.linspace(0, len(popular) - 1, min(count, len(popular))).round().astype(int)
    return list(popular.index[places])


def histograms(
    playtimes: Playtimes,
    fits: pd.DataFrame,
    paper_fits: pd.DataFrame,
    *,
    games: Sequence[str],
    max_hours: int,
) -> pd.DataFrame:
    """Each game's observed share by hour h, with two fits.

    The `recommended` one is S(h − 1) − S(h). The `published` fit takes h itself for the playtime,
    so it gives the chance of the times nearest to h, which for the first hour reach down to 0.
    """
    table = pd.concat(
        weibull.hourly_histogram(
            playtimes.data, fits, game=game, max_hours=max_hours, **playtimes.recorded
        )
        for game in games
    )
    law = paper_fits.reindex(table["game"])
    edges = np.where(table["hour"] > 1, table["hour"] - 0.5, 0), table["hour"] + 0.5
    published = -np.diff(
        stats.weibull_min.sf(edges, law["shape"], scale=law["scale_hours"]), axis=0
    )[0]
    table = table.rename(columns={"fitted_share": "recommended"}).drop(columns="fitted_density")
    return playtimes.named(table.assign(published=published))


def curves(
    curve: Callable[..., pd.DataFrame],
    playtimes: Playtimes,
    fits: pd.DataFrame,
    *,
    games: Sequence[str],
) -> pd.DataFrame:
    """One `curve` of the `weibull` package, such as `survival_curve`, for each of `games`."""
    tables = (curve(playtimes.data, fits, game=game, **playtimes.recorded) for game in games)
    return playtimes.named(pd.concat(tables))


def errors_against_truth(fits: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """For the shape and the scale: the `median_error`, and the share of intervals that `cover`."""
    planted, rows = truth.loc[fits.index], {}
    for what, unit in {"shape": "", "scale": "_hours"}.items():
        true, low, high = (
            planted[what + unit],
            fits[f"{what}_low{unit}"],
            fits[f"{what}_high{unit}"],
        )
        error = (fits[what + unit] / true - 1).abs().median()
        rows[what] = len(fits), error, true.between(low, high).mean()
    return pd.DataFrame.from_dict(rows, "index", columns=["games", "median_error", "cover"])


def ks_summary(fits: pd.DataFrame, *, resamples: int, seed: int) -> dict[str, Interval]:
    """The "mean" and the "sd" of the games' KS statistics. Empty if there are no fits."""
    return {
        name: resampled_interval(statistic, fits["ks"], resamples=resamples, seed=seed)
        for name, statistic in (("mean", np.mean), ("sd", np.std))
        if len(fits)
    }


@remembered
def fit_rivals(
    data: PlaytimeData, fits: pd.DataFrame, *, resolutions: Resolutions, floor_hours: float | None
) -> pd.DataFrame:
    """`compare_families` at each `resolution`: a row for each game and family, with its AIC."""
    tables = {
        name: weibull.compare_families(
            data, games=fits, resolution_hours=step, floor_hours=floor_hours
        )
        for name, step in resolutions.items()
    }
    return pd.concat(tables, names=["resolution"]).reset_index("resolution")


def share_won(families: pd.DataFrame) -> pd.DataFrame:
    """The `share` of games in which each `family` has the lowest AIC, by `resolution`."""
    wins = families.groupby(["resolution", "family"], sort=False)["best"].mean()
    return wins.rename("share").reset_index()


@remembered
def bootstrap_tests(
    data: PlaytimeData,
    fits: pd.DataFrame,
    *,
    resolutions: Resolutions,
    floor_hours: float | None,
    rounds: int,
    seed: int,
) -> pd.DataFrame:
    """Each game's `p_value` and `q_value` from `goodness_of_fit`, by resolution."""
    tables = {
        name: weibull.goodness_of_fit(
            data,
            games=fits,
            resolution_hours=step,
            floor_hours=floor_hours,
            rounds=rounds,
            random_state=seed,
        )
        for name, step in resolutions.items()
    }
    return pd.concat(tables, names=["resolution"])[["p_value", "q_value"]]


def with_rivals(tests: pd.DataFrame, families: pd.DataFrame) -> pd.DataFrame:
    """Add to each test the best family, and how far the Weibull's AIC is behind it."""
    families = families.set_index(["resolution", "game"])
    return tests.assign(
        weibull_delta_aic=families.query("family == 'Weibull'")["delta_aic"],
        best_family=families.query("best")["family"],
    )


def share_standing(tests: pd.DataFrame, *, level: float) -> pd.DataFrame:
    """By resolution, the `Interval`s of the shares of games in which the Weibull stands up.

    Half of the p-values of true Weibulls exceed 0.5, so twice the share that do is an upper
    estimate of the share of games that are Weibull (Storey 2002).
    """
    rows = {
        name: {
            AT_MOST: Interval(
                *np.minimum(2 * np.array(share_interval(games["p_value"].dropna() > 0.5)), 1)
            ),
            "not rejected": share_interval(games["q_value"].dropna() > level),
            "within 2 of the best AIC": share_interval(games["weibull_delta_aic"].dropna() <= 2),
        }
        for name, games in tests.groupby("resolution", sort=False)
    }
    return pd.DataFrame(rows).T.rename_axis("resolution")


def rejected_by_size(tests: pd.DataFrame, fits: pd.DataFrame, *, level: float) -> pd.DataFrame:
    """For each game tested at its own resolution: whether `rejected`, and whether it is `large`.

    The large ones are the most played tenth.
    """
    rejected = tests.loc[OWN_RESOLUTION, "q_value"].dropna() <= level
    large = fits.loc[rejected.index, "players"] >= fits["players"].quantile(0.9)
    return pd.DataFrame({"rejected": rejected, "large": large})


def pooled_beyond(shares: pd.DataFrame) -> pd.DataFrame:
    """From `playtime_shares`: games under 10 and 35 h, and players and hours past them."""
    under = [shares["observed_median_hours"] < limit for limit in (10, 35)]
    few = [shares[f"observed_players_beyond_{limit}h"] <= 0.1 for limit in (10, 35)]
    games = {
        f"games where {what}": [f"{one.sum():,} ({one.mean():.0%})" for one in found]
        for what, found in {"most stay under it": under, "at most a tenth pass it": few}.items()
    }
    columns = {
        f"{side}_share_of_{what}": [
            np.average(shares[f"{side}_{what}_beyond_{limit}h"], weights=shares[weight])
            for limit in (10, 35)
        ]
        for what, weight in {"players": "players", "hours": "total_hours"}.items()
        for side in ("observed", "fitted")
    }
    return pd.DataFrame(games | columns, index=pd.Index(["10 h", "35 h"], name="mark"))


def long_play(shares: pd.DataFrame) -> dict[str, Interval]:
    """Shares of games: with a median "under 10" and "under 35" h, and with "few past 35"."""
    median = shares["observed_median_hours"]
    return {
        "under 10": share_interval(median < 10),
        "under 35": share_interval(median < 35),
        "few past 35": share_interval(shares["observed_players_beyond_35h"] <= 0.1),
    }
