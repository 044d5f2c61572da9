"""The figures to quote from a comparison of groups or segments."""

import pandas as pd

_OF_A_PLACE = ["players", "others", "difference", "low", "high"]


def results_of(comparison: pd.DataFrame) -> pd.DataFrame:
    """A table of `compare_groups` or `compare_segments`, with the figures that a finding quotes.

    Where a difference is `mainly_there`, the players, the two means, the difference and its
    interval become those of the players in `where`. Groups that were compared as they are gain the
    columns of a comparison among like players: `own`, `others`, `side_by_side`, `held_fixed`,
    `mirror`, `where` and `mainly_there`.
    """
    if "mainly_there" not in comparison:
        return comparison.assign(
            own=comparison["mean"],
            others=comparison["mean"].groupby(comparison["outcome"]).transform("first"),
            side_by_side=True,
            held_fixed="",
            mirror="",
            where="",
            mainly_there=False,
        )
    results, is_there = comparison.copy(), comparison["mainly_there"]
    if is_there.any():
        sources = {name: f"{name}_there" for name in _OF_A_PLACE}
        sources["own" if "own" in comparison else "share"] = "own_there"
        for name, source in sources.items():
            results[name] = comparison[name].mask(is_there, comparison[source])
    return results
