"""The computed sentences of the page of players at risk."""

from collections.abc import Iterator, Mapping

import pandas as pd

from playtime_core.data.telemetry import GRAN_TURISMO, OUTRIDERS
from playtime_core.engagement.absence_scores import Contest
from playtime_core.report.highlights import of_100
from playtime_core.risk.dates import Dates
from playtime_core.risk.judging import choose_model
from playtime_core.risk.model import BOOSTING, LOGISTIC, RULE, TREE, Name
from playtime_core.risk.rolling import Backtest
from playtime_core.studies.disengagement.steps.absence import EVERYONE, RECRUITED, RECRUITING_DAYS
from playtime_core.studies.phrases import listing, players_who, standing

_CALLED = {RULE: "the one-line rule", LOGISTIC: LOGISTIC, TREE: "the tree", BOOSTING: "boosting"}


def of_games(sentences: Mapping[str, str | list[str]]) -> list[str]:
    """Put each game's name before its sentences."""
    each = {name: [one] if isinstance(one, str) else one for name, one in sentences.items()}
    return [f"{name}. {' '.join(texts)}" for name, texts in each.items() if any(texts)]


def not_predicted(obstacles: Mapping[str, str]) -> str:
    return (
        f"Absence cannot be predicted from this log. {' '.join(dict.fromkeys(obstacles.values()))}"
    )


def on_dates(dates: Mapping[str, Dates]) -> Iterator[str]:
    for name, one in dates.items():
        yield (
            f"{name}: the list is as of {one.as_of:%Y-%m-%d}. Its window is the {one.window_days} "
            f"days from {one.start:%Y-%m-%d}, and its horizon the {(one.until - one.as_of).days} "
            f"days to {one.until:%Y-%m-%d}."
        )


def on_left_out(dates: list[Dates]) -> str:
    days = listing(f"{one.as_of:%Y-%m-%d}" for one in dates)
    why = "since the log has a hole near them or nobody at all came back"
    return f"These dates are not learnt from, {why}: {days}." if dates else ""


def on_choice(name: str, test: Backtest, contest: Contest) -> str:
    areas, ranking = contest.models.set_index("model")["roc_auc"], choose_model(contest)
    best, count = areas.idxmax(), len(test.report.dates)
    where = "on the one tested date" if count == 1 else f"on the {count} tested dates"
    text = (
        f"{name}: {'in cross-validation' if test.later is None else where}, {_CALLED[best]} has "
        f"the best ROC area ({areas[best]:.3f})"
    )
    if best == ranking:
        text += ", so it ranks."
    else:
        text += (
            f". The simplest model that is not clearly behind another is {_CALLED[ranking]} "
            f"({areas[ranking]:.3f}), so it ranks."
        )
    return text + f" Today's one-line rule is to {test.today.model.rule}." * (ranking == RULE)


def cautions(contest: Contest, ranking: Name, dates: pd.DataFrame) -> list[str]:
    """What stands against the ranking model. `dates` comes from `steps.by_date`."""
    found, reported = [], dates[dates["use"] == "reported"]
    if contest.models.set_index("model")["roc_auc_low"][ranking] <= 0.5:
        found += ["The model is not clearly better than chance, so do not act on its list."]
    if reported.empty:
        found += [
            "No later date could be tested, so only cross-validation runs, which cannot show "
            "whether the probabilities last."
        ]
    elif not found and len(missed := reported[reported["drifted"]]):
        worst = missed.loc[(missed["predicted_share"] - missed["absent_share"]).abs().idxmax()]
        found += [
            f"As of {worst['as_of']:%Y-%m-%d}, the forecast was {worst['predicted_share']:.0%} "
            f"absent, against {worst['absent_share']:.0%} seen. Use the order of the list, and not "
            "its probabilities."
        ]
    return found


def on_no_drift(drift: Mapping[str, pd.DataFrame], *, tolerance: float) -> list[str]:
    return [
        f"In {name}, no reported forecast misses by more than {100 * tolerance:g} points and by "
        "more than chance."
        for name, dates in drift.items()
        if (dates["use"] == "reported").any() and not dates["drifted"].any()
    ]


def on_recruitment(tables: Mapping[str, pd.DataFrame]) -> list[str]:
    outriders, racing = (tables[name].set_index("sample") for name in (OUTRIDERS, GRAN_TURISMO))
    ratio = racing["predicted_share"] / racing["absent_share"]
    june, players = outriders.loc[EVERYONE], outriders["players"]
    return [
        "A sample can make a forecast look wrong. From May, logistic regression expects "
        f"{june['predicted_share']:.0%} of Outriders' players to be absent in June, and "
        f"{june['absent_share']:.0%} were. But they were recruited for a survey in July, among "
        f"those who were playing: {players[RECRUITED] / players[EVERYONE]:.0%} of them appear in "
        f"its first {RECRUITING_DAYS} days. Whoever left for good is not in the log, and the "
        "nearer July comes, the less time a lapsed player has left to stay away. That is a "
        "selection effect, and leaving July out does not remove it.",
        "We cannot undo the recruitment, but we can impose it. Keep only the Gran Turismo players "
        f"who were seen in the {RECRUITING_DAYS} days after the horizon, and the forecast goes "
        f"from {ratio[EVERYONE]:.2f} to {ratio[RECRUITED]:.2f} times the absence seen.",
    ]


def on_riskiest(name: str, rules: pd.DataFrame) -> str:
    top = rules.iloc[0]
    return f"Most at risk in {name}, at {top['probability']:.0%}, are {players_who(top['rule'])}."


def answer(
    contests: Mapping[str, Contest], tests: Mapping[str, Backtest], doubts: Mapping[str, list[str]]
) -> str:
    found, rest = [], []
    for name, contest in contests.items():
        ranking, models = choose_model(contest), contest.models.set_index("model")
        one = models.loc[ranking]
        found += [
            f"{of_100(one['hits'] / one['flagged'])} in {name} (against "
            f"{of_100(one['absent_share'])} of 100 picked at random)"
        ]
        text = f"In {name}, {_CALLED[ranking]} ranks, with a ROC area of {one['roc_auc']:.3f}"
        if ranking != RULE:
            gaps = contest.differences.set_index(["measure", "model", "against"]).sort_index()
            gap = gaps.loc["roc_auc", ranking, RULE]
            text += (
                f": {standing(gap['low'], gap['high'])} than the "
                f"{models.at[RULE, 'roc_auc']:.3f} of sorting by "
                f"{' or '.join(tests[name].sorted_by)}"
            )
        rest += [f"{text}.", *doubts[name]]
    return (
        "Of every 100 players in the tenth ranked most at risk, those who then stayed away were "
        f"{listing(found)}. The ROC area scores a whole list, from 0.5 for chance to 1. "
        f"{' '.join(rest)}"
    )
