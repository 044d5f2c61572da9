"""Speed of the Weibull fits: `python -m benchmarks.fits`.

The data are the Steam games with 25 players or more and more than three hour bins, values as exact.
We time the whole `fit_games` call, compiled code warm, from a DataFrame with text names to the
table with intervals and KS distances. The peer is `scipy.stats.weibull_min.fit(floc=0)` in a loop
over arrays that were split by game beforehand. Each time is the least wall time of several runs.
"""

import timeit
from collections.abc import Callable

from scipy.stats import weibull_min

from playtime_core.data.steam import load_steam
from playtime_core.weibull import compare_families, fit_games, goodness_of_fit


def least_seconds(call: Callable[[], object], runs: int) -> float:
    return min(timeit.repeat(call, number=1, repeat=runs))


def print_speed() -> None:
    table = load_steam().table.astype({"game": str})
    games = fit_games(table).query("status == 'ok'").index
    table = table[table["game"].isin(games)].reset_index(drop=True)
    by_player = table.loc[table.index.repeat(table["players"]), ["game", "hours"]]
    shuffled = by_player.sample(frac=1, random_state=0)
    samples = [hours.to_numpy() for _, hours in by_player.groupby("game")["hours"]]
    peer = least_seconds(lambda: [weibull_min.fit(hours, floc=0) for hours in samples], 3)
    print(f"| {len(games)} Steam games | Seconds | Times faster than SciPy |\n|---|---|---|")
    print(f"| SciPy loop | {peer:.3f} | 1 |")
    for name, seconds in {
        "`fit_games`, the reader's table": least_seconds(lambda: fit_games(table), 30),
        "`fit_games`, a row per player, shuffled": least_seconds(lambda: fit_games(shuffled), 30),
    }.items():
        print(f"| {name} | {seconds:.4f} | {peer / seconds:.0f} |")
    for call in (compare_families, goodness_of_fit):
        seconds = least_seconds(lambda call=call: call(table, resolution_hours=1), 1)
        print(f"| `{call.__name__}`, hourly bins | {seconds:.2f} | |")


if __name__ == "__main__":
    print_speed()
