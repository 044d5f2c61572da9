"""A fitted model as plain data, and its predictions. `model.json` holds one for each game."""

import json
import os
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from playtime_core.errors import InputError
from playtime_core.reading.options import EventOptions, Mark
from playtime_core.risk.cohorts import Cohort
from playtime_core.risk.dates import length_of
from playtime_core.risk.features import absence_features, features_by_name

FORMAT, FILE = 1, "model.json"
Name = Literal["one-line rule", "logistic regression", "tree", "gradient boosting"]
MODELS: tuple[Name, ...] = get_args(Name)  # The simplest first.
RULE, LOGISTIC, TREE, BOOSTING = MODELS
Share = Annotated[float, Field(ge=0, le=1)]
# The options of `read_events` that a model keeps.
READING = EventOptions.model_fields.keys() - set(EventOptions.marked(Mark.NOT_IN_MODEL))


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Rule(_Part):
    """Rank by one `feature` times `sign`. Probabilities are interpolated between the `scores`."""

    feature: str
    sign: Literal[-1, 1]
    scores: list[float] = Field(min_length=1)
    probabilities: list[Share]

    def __str__(self) -> str:
        return f"rank by {self.feature}, {'highest' if self.sign > 0 else 'lowest'} first"


class Logistic(_Part):
    """For each feature: the `low` and `high` to which it is clipped, and its `weight`."""

    terms: dict[str, tuple[float, float, float]] = Field(min_length=1)
    intercept: float

    def parts(self, features: pd.DataFrame) -> np.ndarray:
        """Give what each of the terms adds to each player's log odds."""
        low, high, weights = np.transpose(list(self.terms.values()))
        return weights * signed_log(features[list(self.terms)].to_numpy().clip(low, high))

    def log_odds(self, features: pd.DataFrame) -> np.ndarray:
        return self.intercept + self.parts(features).sum(axis=1)


def signed_log(values: np.ndarray) -> np.ndarray:
    return np.sign(values) * np.log1p(np.abs(values))


class Split(_Part):
    """A row goes to `low` if its `feature` is at most `threshold`, and otherwise to `high`."""

    feature: str
    threshold: float
    low: "Split | float"
    high: "Split | float"


def follow(node: Split | float, features: Mapping[str, np.ndarray]) -> np.ndarray | float:
    """Give the number at each row's leaf."""
    if not isinstance(node, Split):
        return node
    sides = follow(node.low, features), follow(node.high, features)
    return np.where(features[node.feature] <= node.threshold, *sides)


def _tested(node: Split | float) -> set[str]:
    if not isinstance(node, Split):
        return set()
    return {node.feature, *_tested(node.low), *_tested(node.high)}


class Leaf(_Part):
    """One of the tree's rules: a player meets it if each feature is above low and at most high."""

    rule: str
    probability: Share
    bounds: dict[str, tuple[float | None, float | None]]

    def allows(self, feature: str, values: np.ndarray) -> np.ndarray:
        low, high = self.bounds[feature]
        above = values > (-np.inf if low is None else low)
        return above & (values <= (np.inf if high is None else high))

    def is_met(self, features: pd.DataFrame) -> np.ndarray:
        met = np.ones(len(features), bool)
        for name in self.bounds:
            met &= self.allows(name, features[name].to_numpy())
        return met


class Trained(_Part):
    """What the training rows were like, to tell when a newer log is not like them.

    `until` is the last day whose outcomes were used, and `log_days` the longest history.
    """

    until: date
    log_days: int
    event_shares: dict[str, Share] = Field(min_length=1)
    deciles: dict[str, Annotated[list[float], Field(min_length=9, max_length=9)]]


class Model(_Part):
    """One game's four models. The one that `ranking` names orders the list.

    `tree` has the riskiest rule first. The trees of `boosting` add up to log odds. `reading` holds
    options of `read_events`, and `cautions` what the report found wrong with the model.
    """

    window: str
    horizon: str
    ranking: Name
    cautions: list[str] = []
    reading: dict[str, str | float | list[str]] = {}
    trained: Trained
    events: list[str]
    rule: Rule
    logistic: Logistic
    tree: list[Leaf] = Field(min_length=1)
    boosting: list[Split | float] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        length_of(self.window, "window"), length_of(self.horizon, "horizon")
        scores = self.rule.scores
        if len(scores) != len(self.rule.probabilities) or scores != sorted(scores):
            raise ValueError("the rule needs rising scores, with a probability for each")
        if len(set(self.events)) < len(self.events):
            raise ValueError("an event is named twice")
        for option, value in self.reading.items():
            if option not in READING or not EventOptions.accepts(option, value):
                raise ValueError(f"it has the reading option {option!r} as {value!r:.40}")
        if unknown := self.features_used() - features_by_name(self.events).keys():
            raise ValueError(f"there is no feature {min(unknown)!r}")
        return self

    def features_used(self) -> set[str]:
        used = {self.rule.feature, *self.logistic.terms, *self.trained.deciles}
        return used.union(*(leaf.bounds for leaf in self.tree), *map(_tested, self.boosting))

    def events_in_rules(self) -> set[str]:
        """The events whose count or share the tree tests."""
        features = features_by_name(self.events)
        tested = (features[name] for leaf in self.tree for name in leaf.bounds)
        return {feature.event for feature in tested if feature.event is not None}

    def features(self, cohort: Cohort) -> pd.DataFrame:
        """An event or a column that the cohort lacks counts zero."""
        table = absence_features(cohort, self.events)
        return table.reindex(columns=list(features_by_name(self.events)), fill_value=0.0)

    def rule_numbers(self, features: pd.DataFrame) -> np.ndarray:
        """Give the tree's rule that each player meets, counted from 1."""
        met = np.array([leaf.is_met(features) for leaf in self.tree])
        if (met.sum(axis=0) != 1).any():
            raise InputError("The model is damaged: a player must meet exactly one of its rules.")
        return met.argmax(axis=0) + 1

    def predict(self, features: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give players × models tables of the scores that rank, and of probabilities of absence."""
        parts = [self._predict(features.iloc[rows]) for rows in in_blocks(np.arange(len(features)))]
        scores, probabilities = zip(*parts, strict=True)
        return pd.concat(scores), pd.concat(probabilities)

    def _predict(self, features: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        rule = self.rule.sign * features[self.rule.feature].to_numpy()
        columns = {name: np.ascontiguousarray(values) for name, values in features.items()}
        boosted = sum((follow(tree, columns) for tree in self.boosting), np.zeros(len(features)))
        leaves = np.array([leaf.probability for leaf in self.tree])
        probabilities = pd.DataFrame(
            {
                RULE: np.interp(rule, self.rule.scores, self.rule.probabilities),
                LOGISTIC: _probability(self.logistic.log_odds(features)),
                TREE: leaves[self.rule_numbers(features) - 1],
                BOOSTING: _probability(boosted),
            },
            features.index,
        )
        return probabilities.assign(**{RULE: rule}), probabilities

    def to_json(self, game: str = "Your Game") -> str:
        """Give the text of a `model.json`."""
        games = {game: self.model_dump(mode="json")}
        return json.dumps({"model_format": FORMAT, "games": games}) + "\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file for `playtime score --model`."""
        Path(path).write_text(self.to_json(), "utf-8")


def in_blocks(rows: np.ndarray) -> list[np.ndarray]:
    """A model makes several copies of its features, so a long list goes a part at a time."""
    return np.array_split(rows, len(rows) // 50_000 + 1)


def _probability(log_odds: np.ndarray | float) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -log_odds))


class _File(_Part):
    games: dict[str, Model] = Field(min_length=1)


def open_model(path: str | os.PathLike[str], game: str | None = None) -> Model:
    """Open a report's folder or its `model.json`. `game` is needed where it holds several."""
    file = Path(path) / FILE if Path(path).is_dir() else Path(path)
    if not file.is_file():
        raise InputError(
            f"There is no {file}. `playtime report --events LOG` writes one, if its page of "
            "players at risk has a list."
        )
    try:
        content = json.loads(file.read_bytes())
        number = content.get("model_format") if isinstance(content, dict) else None
        is_later = isinstance(number, int) and number > FORMAT
        if not is_later and number != FORMAT:
            raise ValueError(f"it has no model_format {FORMAT}")
        games = {} if is_later else _File.model_validate(content).games
    except (ValueError, RecursionError) as error:
        why = str(error)
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            why = f"{'.'.join(map(str, first['loc'][:4]))}: {first['msg']}"
        raise InputError(
            f"{file} is damaged, or is no model ({why}). Build the report again."
        ) from None
    if is_later:
        raise InputError(f"{file} was written by a later playtime-core. Upgrade to open it.")
    if game is None and len(games) == 1:
        return next(iter(games.values()))
    if game not in games:
        raise InputError(
            f"{file} has {f'no game {game!r}' if game else 'several games'}. Set --game to "
            f"{' or '.join(map(repr, games))}."
        )
    return games[game]
