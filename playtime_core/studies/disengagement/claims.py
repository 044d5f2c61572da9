"""Our figure for each claim in published/claims.csv, and what was recovered of a simulation."""

from collections import Counter
from collections.abc import Mapping
from itertools import product

import pandas as pd

from playtime_core.data.simulated_events import SimulatedGame
from playtime_core.data.telemetry import OUTRIDERS
from playtime_core.engagement.baselines import GUESSING, MAJORITY, THRESHOLD
from playtime_core.engagement.labels import LABELS
from playtime_core.engagement.metrics import ALL, MEASURES, Scores
from playtime_core.engagement.study import Study
from playtime_core.engagement.variants import BOTH, CFS, PLAIN, PROGRESS, VARIANTS
from playtime_core.report.verdicts import Finding, Findings, Recovered, Untestable
from playtime_core.studies.disengagement.steps.evaluation import Experiments
from playtime_core.studies.disengagement.steps.trees import COMPARED, Trees, size_ratios
from playtime_core.studies.phrases import listing

ACROSS_GAMES = "other_genres"
MODERATE_ACCURACY = 0.6
_ALWAYS = (
    "decreasing_in_folds", "beats_guessing_on_all_measures", "other_labels",
    "selection_keeps_accuracy",
)  # fmt: skip
_NEED_BOTH = ("progress_fades", "stable_collapses", "progress_finds_increasing")
_NEED_PROGRESS = ("progress_helps", "progress_alone_is_best", *_NEED_BOTH)
_NEED_LATER = (
    "decreasing_lasts", "beats_simple_rule", "other_labels_fade", ACROSS_GAMES,
    "selection_helps_later", *_NEED_BOTH,
)  # fmt: skip
_NEVER = {
    "selection_saves_time": "Times depend on the machine, so the Trees page gives them without a "
    "verdict.",
    "tree_shows_causes": "A log shows associations, and cannot prove a cause.",
}
# The table "evaluation" shows only the accuracy on each label, which these claims are not about.
_SHOWN_IN = {
    "beats_guessing_on_all_measures": "measures_in_folds_{game}",
    "other_labels": "measures_in_folds_{game}",
    "beats_simple_rule": "lead_over_threshold",
    ACROSS_GAMES: "three_class_accuracy",
    "progress_finds_increasing": "measures_later_{game}",
    "stable_collapses": "measures_later_{game}",
}
_NO_PROGRESS = "The log has no progress."
_STAND_IN = "Main quests, which nearly repeat an event's count, stand in for the game week."


def sizes(games: Mapping[str, Study], trees: Mapping[str, Trees]) -> Findings:
    """The claims about the trees' sizes, for each game."""
    found: Findings = []
    for name, game in games.items():
        ratios = size_ratios(trees[name]) if name in trees else pd.DataFrame()
        for claim, compared in COMPARED.items():
            if reason := game.label_obstacle() or _size_obstacle(game, ratios, *compared):
                found.append(Untestable(claim, name, reason))
            else:
                ratio = ratios.loc[compared, :]
                found.append(Finding.of(claim, ratio, data=name, evidence="tree_size_ratios"))
        found += [Untestable(claim, name, reason) for claim, reason in _NEVER.items()]
    return _with_caveats(found)


def _size_obstacle(game: Study, ratios: pd.DataFrame, model: str, measure: str) -> str:
    types = len(game.cohorts()["training"].events)
    if (model, measure) not in ratios.index:
        return _NO_PROGRESS
    if measure != "nodes" and types < 1000:
        return f"The claim is about thousands of event types, not {types}."
    keeps_all = model == CFS and ratios["low"][CFS, "features"] == 1
    return "CFS keeps every event type." if keeps_all else ""


def accuracy(games: Mapping[str, Study], in_folds: Experiments, later: Experiments) -> Findings:
    """The claims about accuracy, for each game."""
    found: Findings = []
    for name, game in games.items():
        first, second = (one[name].balanced if name in one else None for one in (in_folds, later))
        found += accuracy_of_game(name, game, first, second)
    numbers = {name: number for number, name in enumerate(in_folds, 1)}
    return _with_caveats([_with_exhibit(one, numbers) for one in found])


def _with_exhibit(one: Finding | Untestable, numbers: Mapping[str, int]) -> Finding | Untestable:
    if isinstance(one, Untestable) or one.claim not in _SHOWN_IN:
        return one
    return one._replace(evidence=_SHOWN_IN[one.claim].format(game=numbers[one.data]))


def _with_caveats(findings: Findings) -> Findings:
    """Say what rests on one game, or on a stand-in."""
    games = Counter(one.claim for one in findings if isinstance(one, Finding))
    found: Findings = []
    for one in findings:
        if isinstance(one, Finding) and (one.claim, games[one.claim]) == (ACROSS_GAMES, 1):
            one = Untestable(one.claim, one.data, "It takes two games or more.")
        elif isinstance(one, Finding):
            on_progress = one.claim in (*_NEED_PROGRESS, "progress_shrinks_tree")
            caveats = {
                "It rests on one game.": games[one.claim] == 1,
                _STAND_IN: on_progress and one.data == OUTRIDERS,
            }
            one = one._replace(caveat=" ".join(text for text in caveats if caveats[text]))
        found.append(one)
    return found


def accuracy_of_game(
    name: str, game: Study, folds: Scores | None, later: Scores | None, evidence: str = "evaluation"
) -> Findings:
    """Each claim from the balanced scores of one game, or why it cannot be tested."""
    measured = accuracy_findings(folds, later) if folds else {}
    found: Findings = []
    for claim in dict.fromkeys(_ALWAYS + _NEED_LATER + _NEED_PROGRESS):
        if claim not in measured:
            obstacle = game.label_obstacle("later") if claim in _NEED_LATER else ""
            found.append(Untestable(claim, name, game.label_obstacle() or obstacle or _NO_PROGRESS))
        elif claim.startswith("selection") and not measured[claim].any():
            found.append(Untestable(claim, name, "Selection changes none of the predictions."))
        else:
            found.append(Finding.of(claim, measured[claim], data=name, evidence=evidence))
    return found


def accuracy_findings(folds: Scores, later: Scores | None) -> dict[str, pd.Series]:
    """Give the value and interval of each claim that these scores can test."""
    trees = [model for model in VARIANTS if model in folds.models]
    leads = [_lead(folds, *which) for which in product(trees, LABELS, MEASURES)]
    others = ("increasing", "stable")
    # Never naming a label is 67 % accurate on it, so accuracy alone would pass an empty tree.
    moderate = [folds.get(PLAIN, label=label) - MODERATE_ACCURACY for label in others]
    moderate += [_lead(folds, PLAIN, label, "precision") for label in others]
    found = {
        "decreasing_in_folds": folds.get(PLAIN, label="decreasing"),
        "beats_guessing_on_all_measures": pd.DataFrame(leads).min(),
        "other_labels": pd.DataFrame(moderate).min(),
        "selection_keeps_accuracy": folds.difference(CFS, PLAIN),
    }
    if PROGRESS in trees:
        found["progress_helps"] = folds.difference(PROGRESS, PLAIN, label="stable")
        found["progress_alone_is_best"] = folds.difference(PROGRESS, BOTH, label="decreasing")
    if later:
        change = {
            one: later.difference(PLAIN, PLAIN, label=one, other_test=folds) for one in LABELS
        }
        found["decreasing_lasts"] = change["decreasing"]
        found["other_labels_fade"] = pd.DataFrame([change[label] for label in others]).max()
        rules = [later.difference(PLAIN, rule) for rule in (THRESHOLD, MAJORITY)]
        found["beats_simple_rule"] = pd.DataFrame(rules).min()
        found[ACROSS_GAMES] = _lead(later, PLAIN, ALL)
        found["selection_helps_later"] = later.difference(CFS, PLAIN, label="decreasing")
    if later and PROGRESS in trees:
        found["progress_fades"] = later.difference(
            PROGRESS, PROGRESS, label="stable", other_test=folds
        )
        found["stable_collapses"] = later.get(PROGRESS, label="stable", measure="recall")
        found["progress_finds_increasing"] = later.difference(
            PROGRESS, PLAIN, label="increasing", measure="recall"
        )
    return found


def _lead(scores: Scores, model: str, label: str, measure: str = "accuracy") -> pd.Series:
    """The lead over the expected score of guessing, which is known and so widens no interval."""
    ours, guessed = (scores.get(one, label=label, measure=measure) for one in (model, GUESSING))
    return ours - guessed["value"]


def planted_causes(
    selected: Mapping[str, pd.DataFrame],
    trees: Mapping[str, Trees],
    planted: Mapping[str, SimulatedGame],
) -> list[Recovered]:
    """From each simulated game's `selected_events`."""
    return [
        Recovered(
            f"Causes of a change in activity ({name})",
            f"{len(planted[name].causes)} of {len(trees[name].samples[0].events):,} event types",
            f"CFS keeps {events['planted_cause'].sum()} of them, among {len(events)} in all, and "
            f"the tree tests {len(events.query('planted_cause and nodes > 0'))}",
            f"selected_events_{number}",
        )
        for number, (name, events) in enumerate(selected.items(), 1)
        if name in planted
    ]


def planted_setbacks(
    rules: Mapping[str, pd.DataFrame], planted: Mapping[str, SimulatedGame]
) -> list[Recovered]:
    """From each simulated game's `absence_rules`."""
    found = []
    for number, (name, table) in enumerate(rules.items(), 1):
        if name in planted:
            setbacks = planted[name].setbacks
            named = sum(table["rule"].str.contains(one, regex=False).any() for one in setbacks)
            words = listing(setbacks), f"The rules name {named} of the {len(setbacks)}"
            found.append(
                Recovered(f"Causes of absence ({name})", *words, f"absence_rules_{number}")
            )
    return found
