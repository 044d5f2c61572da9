"""The parameters of the disengagement study."""

from typing import Self

from pydantic import ConfigDict, Field, model_validator

from playtime_core.studies.reading import ReadingParameters


class DisengagementParameters(ReadingParameters):
    """Which periods are used, how players are sampled, and how the trees are grown."""

    model_config = ConfigDict(title="The disengagement study")

    training_period: str | None = Field(
        None,
        description="A date in the first period of the paper's training pair, such as 2021-04-01. "
        "By default the study uses the latest whole periods.",
    )
    last_period: str | None = Field(
        None,
        description="A date in the last period to use. By default, the latest whole period.",
    )
    as_of: str | None = Field(
        None,
        description="The last day that the list of players at risk may use. By default, the end of "
        "last_period if that is set, or else the log's last whole day.",
    )
    horizon: str | None = Field(
        None,
        description="How long a player must stay away after as_of to count as absent: month, week, "
        "or days, as in 14d. By default, one period.",
    )
    period_tolerance: float = Field(
        0.1,
        ge=0,
        lt=1,
        description="The share of a period that the log may miss, for the period still to count "
        "as whole.",
    )
    activity_groups: int = Field(
        4, ge=2, le=20, description="The groups that players are ranked into. Four are quartiles."
    )
    least_move: int = Field(
        2, ge=1, description="The fewest groups that a player must fall or rise, not to be stable."
    )
    folds: int = Field(10, ge=2, description="Folds of cross-validation.")
    players_per_class: int = Field(
        3000, ge=2, description="The most players of each label in a balanced training sample."
    )
    later_players_per_class: int = Field(
        1000, ge=1, description="The most players of each label in a balanced later sample."
    )
    balanced_samples: int = Field(
        8, ge=1, description="Balanced training samples over which later scores are averaged."
    )
    max_players: int = Field(
        50_000,
        ge=100,
        description="The most players, drawn at random, on whom a model is trained or scored at "
        "natural class shares. The list of players at risk always holds everyone.",
    )
    tree_confidence: float = Field(
        0.25,
        gt=0,
        le=0.5,
        description="C4.5's pruning confidence in the paper's models. Smaller prunes more.",
    )
    tree_min_leaf: int = Field(
        2, ge=1, description="The fewest players on a branch in the paper's models."
    )
    max_leaves: int = Field(
        12, ge=2, description="The most leaves, and so rules, in the tree that predicts absence."
    )
    drift_tolerance: float = Field(
        0.05,
        ge=0,
        le=1,
        description="How far the forecast share of absent players may miss (0.05 is five points) "
        "before the report warns that the probabilities do not hold.",
    )

    @model_validator(mode="after")
    def _leaves_room_to_move(self) -> Self:
        if self.least_move >= self.activity_groups:
            raise ValueError(
                f"Nobody can move {self.least_move} of {self.activity_groups} groups. Set "
                "least_move below activity_groups"
            )
        return self
