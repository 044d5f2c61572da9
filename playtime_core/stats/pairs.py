"""Two kinds of player that chance did not assign, such as those of two builds, like with like."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtr

from playtime_core.stats.crowds import LEAST_OVERLAP, Crowd, crossed, leaving_overlap, overlap
from playtime_core.stats.luck import across_dates
from playtime_core.stats.multiplicity import ALPHA, holm

ENOUGH_WEIGHT = 1000  # It gives a difference of shares to within about three points.
MOST_PLACES, LEAST_PLACE_SHARE = 16, 0.1
MIRROR_CORRELATION = 0.5
# What `explained` tells of a row's place, and the columns of `Pair.by_place` that it comes from.
THERE = {
    "where": "where",
    "mainly_there": "mainly_there",
    "players_there": "players",
    "own_there": "own",
    "others_there": "others",
    "difference_there": "difference",
    "low_there": "low",
    "high_there": "high",
    "difference_elsewhere": "elsewhere",
}


@dataclass(frozen=True)
class Pair:
    """The players of a `crowd` who are marked by `is_own`, against the rest of it.

    `held` has the codes of the attributes that are held fixed. If `side_by_side`, so is the time
    of arrival. If not, a difference may as well come from the dates.
    """

    crowd: Crowd
    is_own: np.ndarray
    held: dict[str, np.ndarray]
    side_by_side: bool

    @classmethod
    def matched(cls, crowd: Crowd, is_own: np.ndarray) -> Self:
        """Choose what to hold fixed.

        The two are compared side by side, unless few of them came together, and those few agree
        with the comparison across dates.
        """
        no_strata = np.zeros(len(is_own), np.int64)
        together = overlap(is_own, crowd.blocks)
        is_thin = together < min(ENOUGH_WEIGHT, LEAST_OVERLAP * overlap(is_own, no_strata))
        strata = no_strata if is_thin else crowd.blocks
        held = leaving_overlap(crowd.worth_holding(crossed(strata, is_own)), is_own, strata)
        pair = cls(crowd, is_own, held, side_by_side=True)
        if not is_thin:
            return pair
        apart = replace(pair, side_by_side=False)
        few = pair.compare().query("error > 0")
        gaps = (few["difference"] - apart.compare()["difference"]).abs() / few["error"]
        return pair if (holm(2 * ndtr(-gaps)) <= ALPHA).any() else apart

    def compare(self, among: np.ndarray | None = None) -> pd.DataFrame:
        """A row for each outcome, as from `compare_shares`. `among` marks the players to take."""
        crowd, is_own = self.crowd, self.is_own
        time = crowd.blocks if self.side_by_side else np.zeros(len(is_own), np.int64)
        strata = crossed(time, *self.held.values())
        if among is not None:
            crowd, is_own, strata = crowd[among], is_own[among], strata[among]
        if not self.side_by_side:
            return across_dates(crowd, is_own, strata)
        return crowd.against_rest(is_own.astype(int), strata, only=np.array([1])).droplevel("value")

    def by_place(self) -> Iterator[pd.DataFrame]:
        """The same `where` players share a common value of an attribute, such as one platform.

        `elsewhere` is the difference among the other players, and `p_elsewhere` its test.
        `p_greater` tests whether the place goes further, and `is_held` is of its attribute.
        """
        for name, value, there in islice(self._common_values(), MOST_PLACES):
            table = self.compare(there).query("error > 0")
            rest = self.compare(~there).reindex(table.index)
            further = np.sign(table["difference"]) * (table["difference"] - rest["difference"])
            p_greater = ndtr(-further / np.hypot(table["error"], rest["error"]))
            table = table.assign(
                where=f"{name}={value}",
                is_held=name in self.held,
                elsewhere=rest["difference"],
                p_elsewhere=rest["p_value"],
                p_greater=p_greater,
            )
            yield table.dropna(subset=["p_value", "p_greater"]).reset_index()

    def mirrors(self) -> pd.Series:
        """By outcome, a value of another attribute that would explain the difference as well.

        It marks much the same players, and with it held fixed no difference shows. Otherwise "".
        """
        found = pd.Series("", self.crowd.outcomes.columns)
        own_share = self.is_own.sum() / max(len(self.is_own), 1)
        for name, column in self.crowd.attributes.items():
            codes = self.crowd.codes(name)
            share = np.bincount(codes) / len(codes)
            covariance = np.bincount(codes, self.is_own) / len(codes) - share * own_share
            spread = np.sqrt(share * (1 - share) * own_share * (1 - own_share))
            correlation = covariance / np.where(spread > 0, spread, np.inf)
            if name in self.held or correlation.max(initial=0) < MIRROR_CORRELATION:
                continue
            code = correlation.argmax()
            stricter = replace(self, held=self.held | {name: codes == code})
            remains = stricter.compare()["p_value"].reindex(found.index) <= ALPHA
            found[~remains & (found == "")] = f"{name}={column.cat.categories[code]}"
        return found

    def _common_values(self) -> Iterator[tuple[str, str, np.ndarray]]:
        """Those that both sides have. The attributes that go with an outcome come first."""
        for name in dict.fromkeys([*self.held, *self.crowd.attributes]):
            codes, labels = self.crowd.codes(name), self.crowd.attributes[name].cat.categories
            is_common = np.ones(len(labels), bool)
            for side in (self.is_own, ~self.is_own):
                share = np.bincount(codes[side], minlength=len(labels)) / max(side.sum(), 1)
                is_common &= np.minimum(share, 1 - share) >= LEAST_PLACE_SHARE
            for code in np.flatnonzero(is_common):
                yield name, labels[code], codes == code


def explained(
    rows: pd.DataFrame, pairs: dict[tuple, Pair], keys: list[str], *, level: float
) -> pd.DataFrame:
    """Add each row's `mirror` and, if its difference shows most in one place, the columns of THERE.

    `rows` has `outcome`, `differs`, and the columns of `keys`, whose values name the `pairs`.
    A difference that shows only in one place is judged at `level`.
    """
    table = rows.reset_index(drop=True).assign(mirror="", **dict.fromkeys(THERE, np.nan))
    table[["where", "mainly_there"]] = "", False
    places = []
    for key, pair in pairs.items():
        own = table[(table[keys] == pd.Series(key, keys)).all(axis="columns")]
        table.loc[own.index, "mirror"] = own["outcome"].map(pair.mirrors())
        own = own[["outcome", "differs"]].reset_index(names="row")
        places += [place.merge(own, on="outcome") for place in pair.by_place()]
    if places:
        best = _clear_places(pd.concat(places), level).drop_duplicates("row").set_index("row")
        for name, source in THERE.items():
            table.loc[best.index, name] = best[source]
    table.loc[~table["differs"] & (table["where"] == ""), "mirror"] = ""
    return table


def _clear_places(places: pd.DataFrame, level: float) -> pd.DataFrame:
    """Those worth naming, the surest first.

    A difference is `mainly_there` if the place differs, and goes further than the rest. Where the
    whole row `differs`, the open question is the second. Where it does not, it is the first. The
    open question gets the allowance for many comparisons. Short of that, a place is named if a
    row's difference shows there alone, and its attribute goes with the outcome.
    """
    differs, p_value, p_greater = (places[name] for name in ("differs", "p_value", "p_greater"))
    goes_further = (holm(p_greater.where(differs)) <= ALPHA) & (p_value <= ALPHA)
    differs_there = ~differs & (holm(p_value) <= level) & (p_greater <= ALPHA)
    shows_alone = (p_value <= ALPHA) & (places["p_elsewhere"] > ALPHA) & (p_greater < 0.5)
    places = places.assign(mainly_there=goes_further | differs_there)
    places = places[places["mainly_there"] | (differs & places["is_held"] & shows_alone)]
    return places.sort_values(["mainly_there", "p_greater"], ascending=[False, True])
