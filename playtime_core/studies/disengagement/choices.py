"""The choices that could as well have been made otherwise, and the claims under all of them."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from playtime_core.engagement import PaperProtocol, prepare_study
from playtime_core.engagement.labels import Ties
from playtime_core.engagement.study import Study
from playtime_core.errors import InputError, InputWarning
from playtime_core.report.choices import Choice, Choices, combinations, judge_each, under
from playtime_core.studies.disengagement import STUDY, claims
from playtime_core.studies.disengagement.loading import load_log
from playtime_core.studies.disengagement.parameters import DisengagementParameters
from playtime_core.studies.disengagement.steps import evaluation, trees

HEADLINES = ("decreasing_in_folds", "beats_simple_rule")
AS_SET, HALF = "as set", "half"
_TIES: dict[str, Ties] = {"lowest rank": "min", "highest rank": "max"}


def choices(p: DisengagementParameters) -> Choices:
    """Each choice, with its reason.

    Natural shares are none: a tree that learnt from equal classes is bound to lose at them.
    """
    return {
        "period_length": Choice(
            [AS_SET, HALF], "The paper takes months, and gives no reason to prefer them."
        ),
        "period_offset": Choice(
            [None, "half a period"], "Nothing in a game need begin on the day that a period does."
        ),
        "tie_rule": Choice(list(_TIES), "The paper does not say how equal players are ranked."),
        "seed": Choice(
            [p.seed, p.seed + 1000, p.seed + 2000], "The samples and folds are drawn at random."
        ),
    }


def claims_under(
    games: Mapping[str, Study],
    protocol: PaperProtocol,
    options: Choices,
    p: DisengagementParameters,
) -> pd.DataFrame:
    """Measure and judge each claim, in each game, under every combination of the choices."""
    rows: list[dict] = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)  # They would advise on choices not taken.
        for name, own in games.items():
            for made, game in _recut(name, own, options, p):
                for seed in combinations(options, "seed"):
                    rows += _measure(name, game, replace(protocol, **seed), made | seed, p)
    carried = {row["data"] for row in rows if row["id"] == claims.ACROSS_GAMES}
    rows = [row for row in rows if row["id"] != claims.ACROSS_GAMES or len(carried) > 1]
    return judge_each(STUDY, rows)


def _recut(
    name: str, own: Study, options: Choices, p: DisengagementParameters
) -> Iterator[tuple[dict, Study]]:
    """The game under each calendar and tie rule. No calendar leaves the span that `own` may use."""
    assert own.plan.training
    first, second = own.plan.training
    latest = f"{own.plan.latest:%Y-%m-%d}"
    end = own.periods.set_index("period")["end"][own.plan.latest]
    for made in combinations(options, "period_length", "period_offset"):
        days = (second - first).days // (1 if made["period_length"] == AS_SET else 2)
        shift = days // 2 if made["period_offset"] else 0
        if not days or (made["period_offset"] and not shift):
            continue
        start, calendar = f"{first + pd.Timedelta(days=shift):%Y-%m-%d}", {}
        if shift or made["period_length"] != AS_SET:
            calendar = {"period": f"{days}d", "start": start, "end": f"{end:%Y-%m-%d}"}
        log = load_log(name, p, **calendar)
        periods = {"training_period": start, "last_period": None if calendar else latest}
        for tie in combinations(options, "tie_rule"):
            ties = _TIES[tie["tie_rule"]]
            with suppress(InputError):  # The span holds no pair of such periods.
                game = prepare_study(log, tolerance=p.period_tolerance, ties=ties, **periods)
                if not game.label_obstacle():
                    yield made | tie, game


def _measure(
    name: str,
    game: Study,
    protocol: PaperProtocol,
    made: dict,
    p: DisengagementParameters,
) -> list[dict]:
    grown = trees.grow_trees(game.cohorts()["training"], protocol, samples=p.balanced_samples)
    rows = under(made, claims.sizes({name: game}, {name: grown}))
    folds, later = evaluation.cross_validate(game, protocol, resamples=p.resamples), None
    if not game.label_obstacle("later"):
        later = evaluation.score_later(
            game,
            protocol,
            samples=p.balanced_samples,
            max_players=p.max_players,
            resamples=p.resamples,
        )
    scores = folds.balanced, later.balanced if later else None
    return rows + under(made, claims.accuracy_of_game(name, game, *scores))
