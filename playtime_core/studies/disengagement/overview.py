"""What the overview says of this study, from the tables that its pages exported."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from playtime_core.errors import InputError
from playtime_core.report.highlights import Bar, Brief, Highlight, of_100
from playtime_core.report.outline import Origin
from playtime_core.report.records import Records
from playtime_core.risk.dates import length_of
from playtime_core.risk.model import RULE, open_model
from playtime_core.studies.credits import SESSION_LOGS
from playtime_core.studies.disengagement.parameters import DisengagementParameters
from playtime_core.studies.phrases import listing, players_who

FEWEST_PLAYERS = 20  # With fewer, a rule's rate is not worth a headline.
_SCORES = ("game", "model", "ranks", "hits", "flagged", "absent_share", "lift_low", "roc_auc_low")


def highlights(records: Records, p: DisengagementParameters, origin: Origin) -> Iterator[Highlight]:
    yield from _ranking(records, named=origin != "own")
    yield from _riskiest(records) if origin == "own" else _tree_against_rule(records)


def _ranking(records: Records, *, named: bool) -> Iterator[Highlight]:
    models = records.table("absence_models", *_SCORES, "evaluation")
    models = models.assign(found=models["hits"] / models["flagged"]).dropna(subset="found")
    if (ranking := models[models["ranks"].astype(bool)]).empty:
        return
    first, bars, notes = ranking.iloc[0], [], []
    for row in ranking.itertuples():
        start = f"{row.game}: " if len(ranking) > 1 else ""
        bars += [Bar.of_100(f"{start}ranked most at risk", row.found)]
        bars += [Bar.of_100(f"{start}picked at random", row.absent_share, pale=True)]
    doubted = ranking.loc[~((ranking["lift_low"] > 1) & (ranking["roc_auc_low"] > 0.5)), "game"]
    if len(doubted):
        where = f" in {listing(doubted)}" * named
        notes += [f"The ranking{where} is not clearly better than chance, so do not act on it."]
    is_lucky = first["game"] in set(doubted) and first["found"] > first["absent_share"]
    luck = ", but that could be luck" if is_lucky else ""
    others = ranking.loc[ranking["model"] != RULE, "game"]
    if len(simple := models[models["game"].isin(others) & (models["model"] == RULE)]):
        each = (f"{of_100(row.found)}{f' in {row.game}' * named}" for row in simple.itertuples())
        notes += [f"Sorting by the one fact that did best in training finds {listing(each)}."]
    unseen = "later dates" if first["evaluation"] == "later period" else "other players"
    yield Highlight(
        f"Of every 100 players{f' of {first.game}' * named} whom a prediction ranked most at risk, "
        f"{of_100(first['found'])} then stayed away{_for_how_long(records, first['game'])}, "
        f"against {of_100(first['absent_share'])} of 100 picked at random{luck}.",
        "absence_models",
        "Of 100 players, those who stayed away",
        bars,
        " ".join([*notes, f"Most at risk is the top tenth of a list, tested on {unseen}."]),
    )


def _for_how_long(records: Records, game: str) -> str:
    with suppress(InputError):
        days = length_of(open_model(records.folder, game).horizon).kwds.get("days")
        return f" for {f'{days} days' if days and days > 1 else 'a day' if days else 'a month'}"
    return ""


def _riskiest(records: Records) -> Iterator[Highlight]:
    """Only a later date can show that a rule holds, as the tree chose it for its training rate."""
    rules = records.table(
        "absence_rules_1", "rule", "later_players", "later_rate", "later_rate_low"
    )
    seen = rules[rules["later_players"] > 0]
    if len(seen) < 2 or (enough := seen[seen["later_players"] >= FEWEST_PLAYERS]).empty:
        return
    top, overall = enough.iloc[0], np.average(seen["later_rate"], weights=seen["later_players"])
    if top["later_rate_low"] > overall:
        yield Highlight(
            f"Watch the {players_who(top['rule'])}: {of_100(top['later_rate'])} of 100 then stayed "
            f"away, against {of_100(overall)} of 100 among all players.",
            "absence_rules_1",
            "Of 100 players, those who stayed away",
            [
                Bar.of_100("such players", top["later_rate"]),
                Bar.of_100("all players", overall, pale=True),
            ],
            f"This rests on {top['later_players']:,} such players, on the last date tested. It is "
            "a warning sign, and need not be the cause. Some may have left already.",
        )


def _tree_against_rule(records: Records) -> Iterator[Highlight]:
    leads = records.table("lead_over_threshold", "game", "model", "the_tree_is")
    scores = records.table("three_class_accuracy", "game", "shares", "model", "value")
    leads = leads[leads["model"] == "plain"]
    right = scores[scores["shares"] == "balanced"].set_index(["game", "model"])["value"]
    names = {"plain": "the paper's method", "one threshold": "the simple rule"}
    if leads.empty or not all((game, one) in right for game in leads["game"] for one in names):
        return
    standings = (
        f"{standing} in {listing(rows['game'])}"
        for standing, rows in leads.groupby("the_tree_is", sort=False)
    )
    yield Highlight(
        "The paper's method predicts who will play more, less or the same. Against a simple rule, "
        f"it is {', and '.join(standings)}.",
        "three_class_accuracy",
        "Of 100 players, those predicted correctly",
        [
            Bar.of_100(f"{game}: {name}", right[game, model], pale=model != "plain")
            for game in leads["game"]
            for model, name in names.items()
        ],
        "The rule only asks whether a player is now above or below one level of activity. The test "
        "has equally many players of each kind, so guessing gets a third right.",
    )


_REPEATS = "This repeats the disengagement paper (Xie, Kudenko, Devlin and Cowling, 2014)"
BRIEF = Brief(
    "Who is about to stop playing?",
    {
        "public": f"{_REPEATS} on two games, whose players volunteered for a survey.",
        "simulated": f"{_REPEATS} on simulated logs.",
    },
    [
        "H. Xie, D. Kudenko, S. Devlin and P. Cowling (2014). Predicting Player Disengagement in "
        "Online Games."
    ],
    [SESSION_LOGS],
    highlights,
)
