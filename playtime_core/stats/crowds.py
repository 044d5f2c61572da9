"""Which players are alike: those who came at the same time, and share the attributes that matter.

Values and strata are arrays of codes from 0, with an item for each player.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from playtime_core.stats.intervals import FEWEST_PLAYERS
from playtime_core.stats.multiplicity import ALPHA, holm
from playtime_core.stats.strata import compare_means, compare_shares

FEWEST_IN_BLOCK, MOST_IN_BLOCK = 30, 500
LEAST_OVERLAP = 0.1  # Strata that leave less of a comparison's weight have all but undone it.


@dataclass(frozen=True)
class Crowd:
    """Some players, in the same order in each field.

    outcomes: numbers, or NaN where not known. Those of only 0 and 1 are shares.
    attributes: columns of categories, with no blanks.
    arrived: when each came, in days. The fraction is the time of day.
    """

    outcomes: pd.DataFrame
    attributes: pd.DataFrame
    arrived: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> Self:
        return type(self)(self.outcomes[chosen], self.attributes[chosen], self.arrived[chosen])

    def without(self, attribute: str) -> Self:
        return replace(self, attributes=self.attributes.drop(columns=attribute))

    def codes(self, attribute: str) -> np.ndarray:
        return self.attributes[attribute].cat.codes.to_numpy(np.int64)

    @cached_property
    def days(self) -> np.ndarray:
        return np.floor(self.arrived).astype(np.int64)

    @cached_property
    def blocks(self) -> np.ndarray:
        """Strata of those who came together: a day, some quiet days, or part of a busy one."""
        _, day, counts = np.unique(self.days, return_inverse=True, return_counts=True)
        before_day = (counts.cumsum() - counts)[day]
        place_in_day = np.sort(self.arrived).searchsorted(self.arrived) - before_day
        return crossed(before_day // FEWEST_IN_BLOCK, place_in_day // MOST_IN_BLOCK)

    @cached_property
    def _powers(self) -> list[dict[str, np.ndarray]]:
        """For each outcome, what `compare_shares` or `compare_means` needs the sums of."""
        powers = []
        for values in self.outcomes.to_numpy(float).T:
            known, values = (~np.isnan(values)).astype(float), np.nan_to_num(values)
            if ((values == 0) | (values == 1)).all():
                powers.append({"players": known, "hits": values})
            else:
                powers.append(
                    {"players": known, "total": values, "squares": values**2, "cubes": values**3}
                )
        return powers

    def against_rest(
        self, values: np.ndarray, strata: np.ndarray, *, only: np.ndarray | None = None
    ) -> pd.DataFrame:
        """Each value against the others of its strata, by `outcome` and `value`.

        `only` lists the values to compare, by default those of FEWEST_PLAYERS or more. The columns
        are those of `compare_shares`.
        """
        if only is None:
            only = np.flatnonzero(np.bincount(values) >= FEWEST_PLAYERS)
        width = values.max(initial=0) + 1
        cell, keys = pd.factorize(strata * width + values)
        stratum, value = np.divmod(keys, width)
        wanted = np.isin(value, only)
        shares: list[pd.DataFrame] = []
        means: list[pd.DataFrame] = []
        for place, powers in enumerate(self._powers):
            sums = {}
            for name, terms in powers.items():
                of_cell = np.bincount(cell, terms)
                sums[name] = of_cell[wanted]
                sums[f"all_{name}"] = np.bincount(stratum, of_cell)[stratum[wanted]]
            cells = pd.DataFrame(sums, place * width + value[wanted])
            (shares if "hits" in powers else means).append(cells)
        methods = (compare_shares, shares), (compare_means, means)
        table = pd.concat([compare(pd.concat(cells)) for compare, cells in methods if cells])
        table = table.sort_index()
        outcome, value = np.divmod(table.index.to_numpy(), width)
        index = [self.outcomes.columns[outcome], value]
        return table.set_axis(pd.MultiIndex.from_arrays(index, names=["outcome", "value"]))

    def worth_holding(self, strata: np.ndarray) -> dict[str, np.ndarray]:
        """The attributes that go with an outcome within these strata, the strongest first.

        Each is judged with the stronger ones held fixed, so of two that mirror each other only one
        is chosen. Its codes keep apart the values that stand out, and join the rest. Strata
        therefore stay thick, however many attributes and values there are.
        """
        held: dict[str, np.ndarray] = {}
        candidates = list(self.attributes)
        while candidates:
            found = {name: self._standing_out(name, strata) for name in candidates}
            candidates = [name for name in candidates if len(found[name])]
            if not candidates:
                break
            name = max(candidates, key=lambda name: found[name].max())
            candidates.remove(name)
            codes = self.codes(name)
            codes = np.where(np.isin(codes, found[name].index), codes + 1, 0)
            finer = crossed(strata, codes)
            if finer.max() < len(finer) / 2:  # Or most players would have nobody like them.
                held[name], strata = codes, finer
        return held

    def _standing_out(self, attribute: str, strata: np.ndarray) -> pd.Series:
        """By how many standard errors, for the values that do in any outcome."""
        table = self.against_rest(self.codes(attribute), strata)
        table = table[holm(table["p_value"]) <= ALPHA].droplevel("outcome")
        return table["difference"].abs() / table["error"]


def arrival_days(day_0: np.ndarray, first_seen: pd.Series) -> np.ndarray:
    """Each player's day 0, with the time of day at which they were first seen."""
    return day_0 + ((first_seen - first_seen.dt.normalize()) / pd.Timedelta(days=1)).to_numpy()


def crossed(strata: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """A stratum for each combination that occurs."""
    strata = strata.astype(np.int64)
    for codes in others:
        strata = pd.factorize(strata * (int(codes.max(initial=0)) + 1) + codes)[0]
    return strata


def overlap(is_own: np.ndarray, strata: np.ndarray) -> float:
    """The weight of a comparison of some players with the rest, within these strata."""
    own, size = np.bincount(strata, is_own), np.bincount(strata)
    return float((own * (1 - own / size.clip(1))).sum())


def leaving_overlap(
    attributes: dict[str, np.ndarray], is_own: np.ndarray, strata: np.ndarray
) -> dict[str, np.ndarray]:
    """Those that can be held fixed, one after another, without undoing this comparison."""
    held, least = {}, LEAST_OVERLAP * overlap(is_own, strata)
    for name, codes in attributes.items():
        if overlap(is_own, finer := crossed(strata, codes)) >= least:
            held[name], strata = codes, finer
    return held
