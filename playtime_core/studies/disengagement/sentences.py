"""The pages' computed sentences, in the order of the notebooks. Most give one for each game."""

from collections.abc import Iterator, Mapping

import pandas as pd

from playtime_core.data.telemetry import OUTRIDERS
from playtime_core.engagement.baselines import MAJORITY, THRESHOLD
from playtime_core.engagement.protocol import PaperProtocol
from playtime_core.engagement.study import Study
from playtime_core.engagement.variants import CFS, PLAIN
from playtime_core.studies.disengagement import STUDY
from playtime_core.studies.disengagement.loading import simulated_games
from playtime_core.studies.disengagement.parameters import DisengagementParameters
from playtime_core.studies.disengagement.steps.evaluation import FOLDS, LATER, Experiments
from playtime_core.studies.disengagement.steps.trees import Trees
from playtime_core.studies.intervals import Interval
from playtime_core.studies.phrases import listing, standing

Games = Mapping[str, Study]


def provenance(parameters: DisengagementParameters) -> list[str]:
    """Where the built-in logs come from, and what counts as an event in each."""
    if STUDY.origin(parameters) == "public":
        return [
            "The paper's logs are not public. Ours are session logs that Vuorre, Johannes, "
            "Magnusson and Przybylski published in 2021 (CC BY 4.0). In Outriders, a shooter, each "
            "session, quest, expedition, emote, death and down is an event, solo or co-op, and "
            "progress is the main quests completed so far. In Gran Turismo Sport, a racing game, "
            "the only events are sessions, in three bands of length."
        ]
    return [
        f"{name} is generated from a seed, with planted causes. Activity falls in the month after "
        f"{' or '.join(map(repr, game.setbacks))}, and rises after "
        f"{' or '.join(map(repr, game.boosts))}."
        for name, game in simulated_games(parameters).items()
    ]


def caveats(studies: Mapping[str, object]) -> list[str]:
    """What a reader must know about how these games' players were chosen."""
    if OUTRIDERS not in studies:
        return []
    return [
        "The Outriders players were recruited for a survey in July 2021, so all who were absent "
        "for a month before then came back. Absence there is a break, not churn. By default "
        "nothing after June is used, but June is touched too, as lapsed players had to return."
    ]


def pair_name(pair: tuple[pd.Timestamp, pd.Timestamp]) -> str:
    return f"the periods that begin on {pair[0]:%Y-%m-%d} and {pair[1]:%Y-%m-%d}"


def on_periods(games: Games, *, tolerance: float) -> Iterator[str]:
    for name, game in games.items():
        plan, partial = game.plan, game.periods.loc[~game.periods["whole"], "period"]
        parts = [f"{name}."]
        if plan.training:
            parts += [f"The models learn from {pair_name(plan.training)}."]
        if plan.later:
            parts += [f"They are tested on {pair_name(plan.later)}."]
        if len(partial):
            parts += [
                f"Left out, because the log misses more than {tolerance:.0%} of the period: "
                f"{listing(partial.dt.strftime('%Y-%m-%d'))}."
            ]
        yield " ".join([*parts, plan.note])


def labels_answer(games: Games) -> str:
    parts = []
    for name, game in games.items():
        if game.training is None:
            parts += [f"{name} cannot be labelled. {game.plan.note}"]
            continue
        counts = game.count_outcomes().query("pair == 'training'").set_index("label")["players"]
        decreasing, absent = counts["decreasing"], counts["absent"]
        ratio = f": {absent / decreasing:.1f} times as many" if decreasing else ""
        parts += [
            f"In {name}, {decreasing:,} of the {counts.sum():,} players of the first training "
            f"period are decreasing by the paper's rule, and {absent:,} get no label because they "
            f"are absent from the next{ratio}."
        ]
    return " ".join(parts)


def label_obstacles(games: Games, pair: str = "training") -> list[str]:
    """Why the paper's trees cannot use this pair of periods, for each game where they cannot."""
    return [f"{name}. {why}" for name, game in games.items() if (why := game.label_obstacle(pair))]


def on_samples(trees: Mapping[str, Trees]) -> Iterator[str]:
    for name, grown in trees.items():
        sample = grown.samples[0]
        fewer = " The log has no progress, so two of the four models do not apply."
        yield (
            f"{name}: each sample has {len(sample) // 3:,} players of each label."
            f"{fewer if sample.progress is None else ''}"
        )


def trees_answer(games: Games, trees: Mapping[str, Trees]) -> str:
    parts, closing = [], []
    for name, game in games.items():
        if name not in trees:
            parts += [f"{name} has no trees. {game.label_obstacle()}"]
            continue
        sizes = trees[name].sizes.groupby("model", sort=False).median().round().astype(int)
        nodes = [f"{count:,} with {model}" for model, count in sizes["nodes"].items()]
        nodes[0] = f"{sizes['nodes'][PLAIN]:,} nodes when plain"
        parts += [
            f"In {name}, CFS keeps {sizes['features'][CFS]:,} of {sizes['features'][PLAIN]:,} "
            f"event types, and the tree has {listing(nodes)}."
        ]
        closing = [f"These are medians over {len(trees[name].samples)} balanced samples."]
    return " ".join(parts + closing)


def not_evaluated(games: Games) -> str:
    reasons = " ".join(dict.fromkeys(game.label_obstacle() for game in games.values()))
    return f"The paper's trees cannot be tested on this log. {reasons}"


def on_folds(games: Games, protocol: PaperProtocol) -> list[str]:
    used = {name: protocol.usable_folds(g.cohorts()["training"]) for name, g in games.items()}
    return [
        f"{name}. A label has too few players for {protocol.folds} folds, so cross-validation "
        f"uses {folds}, and its figures are rough."
        for name, folds in used.items()
        if folds < protocol.folds
    ]


def without_progress(games: Games) -> list[str]:
    return [
        f"{name} has no progress, so only the plain and CFS trees apply."
        for name, game in games.items()
        if game.cohorts()["training"].progress is None
    ]


def on_natural_shares(experiments: Experiments) -> Iterator[str]:
    for name, experiment in experiments.items():
        scores = experiment.natural
        precision = Interval(*scores.get(PLAIN, label="decreasing", measure="precision"))
        yield (
            f"{name}, at natural shares: the plain tree, which learnt from equal ones, is right "
            f"for {scores.get(PLAIN)['value']:.0%} of players, and the majority class for "
            f"{scores.get(MAJORITY)['value']:.0%}. Of those whom the tree calls decreasing, "
            f"{precision:.0%} really are."
        )


def on_leak(leak: pd.DataFrame) -> str:
    found = leak.set_index(["model", "evaluation"])["value"]
    late, on_time = found["progress read late"], found["progress read on time"]
    return (
        f"Read late, progress gives {late[FOLDS]:.0%} in cross-validation. When the tree is put to "
        f"use, the future is not there to read, and it scores {late[LATER]:.0%}. Read on time, "
        f"progress gives {on_time[FOLDS]:.0%} and {on_time[LATER]:.0%}."
    )


def evaluation_answer(experiments: Experiments) -> str:
    standings, details = [], []
    for name, experiment in experiments.items():
        scores = experiment.balanced
        gap, decreasing = scores.difference(PLAIN, THRESHOLD), scores.get(PLAIN, label="decreasing")
        standings += [
            f"{standing(gap['low'], gap['high'])} in {name} ({scores.get(PLAIN)['value']:.0%} of "
            f"labels right, against {scores.get(THRESHOLD)['value']:.0%})"
        ]
        details += [f"{decreasing['value']:.0%} in {name} ({experiment.name})"]
    return (
        "Compared with one learnt threshold on how active a player is, the paper's plain tree "
        f"is {listing(standings)}. Those are balanced samples, in which guessing gets a third "
        "right. On the paper's own measure, Decreasing against the rest, it scores "
        f"{listing(details)}."
    )
