"""Whether a hold-out finds what an offer does to the players of a simulated list, and where."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from benchmarks.verdicts import Rate
from playtime_core import compare_groups, read_events
from playtime_core.data import simulated_offer
from playtime_core.retention import effects_by_band, horizon_outcomes
from playtime_core.risk import hold_out, risk_bands

METHOD = "Offers to players at risk"
PLAYERS, HELD_OUT = 6000, 0.2
GAINS = {"middle": 0.12}


class Result(NamedTuple):
    """`truth` is the effect on the share of the whole list who come back."""

    overall: pd.DataFrame
    by_band: pd.DataFrame
    truth: float

    def holds_truth(self) -> bool:
        row = self.overall.query("outcome == 'came_back' and group == 'offer'").iloc[0]
        return bool(row["low"] <= self.truth <= row["high"])

    def clear_bands(self) -> set[str]:
        return set(self.by_band.query("differs")["risk_band"])


def judge(seeds: range) -> Iterator[Rate]:
    useless = [run_test(seed, {}) for seed in seeds]
    called = [result.overall["differs"].any() for result in useless]
    yield Rate(METHOD, "Nothing", falsely_found=called)
    in_a_band = [bool(result.clear_bands()) for result in useless]
    yield Rate(METHOD, "Nothing, in any band of risk", falsely_found=in_a_band)

    helpful = [run_test(seed, GAINS) for seed in seeds]
    yield Rate(
        METHOD,
        f"An offer wins back {GAINS['middle']:.0%} of the middle band of {PLAYERS:,} players",
        ["middle" in result.clear_bands() for result in helpful],
        [bool(result.clear_bands() - {"middle"}) for result in helpful],
    )
    covered = [result.holds_truth() for result in helpful]
    yield Rate(METHOD, "The same: its effect on the whole list lies in the 95 % interval", covered)


def run_test(seed: int, gains: Mapping[str, float]) -> Result:
    listed = simulated_offer.simulate_list(PLAYERS, seed=seed)
    listed = hold_out(listed.assign(risk_band=risk_bands(PLAYERS)), HELD_OUT, seed=seed)
    log = read_events(simulated_offer.simulate_week(listed, gains=gains, seed=seed))
    outcomes = horizon_outcomes(
        log, listed.index, first_day=simulated_offer.FIRST_DAY, last_day=simulated_offer.LAST_DAY
    )
    players, bands = listed[["group"]].join(outcomes), listed["risk_band"]
    return Result(
        compare_groups(players, strata=bands),
        effects_by_band(players, bands, random_state=seed),
        simulated_offer.gains_of(listed, gains).mean(),
    )
