import numpy as np
import pandas as pd
import pytest

from playtime_core.engagement import label_engagement
from playtime_core.errors import InputError, InputWarning


def naive_labels(first, second, groups, move):
    both = [player for player in first if player in second]

    def quartile(totals, player):
        return 1 + groups * sum(totals[other] < totals[player] for other in both) // len(both)

    falls = {player: quartile(first, player) - quartile(second, player) for player in both}
    return {
        player: "decreasing" if fall >= move else "increasing" if fall <= -move else "stable"
        for player, fall in falls.items()
    }


@pytest.mark.filterwarnings("ignore:.*tie for the most")
@pytest.mark.parametrize("seed", range(20))
def test_labels_match_algorithm_1_with_ties_and_absentees(seed):
    rng = np.random.default_rng(seed)
    first, second = (
        {f"p{k}": int(rng.integers(1, 3 + 3 * seed)) for k in rng.permutation(60)[:45]}
        for _ in range(2)
    )
    for groups, move in [(4, 2), (3, 2), (3, 1), (10, 4)]:
        found = label_engagement(pd.Series(first), pd.Series(second), groups=groups, move=move)
        assert found.to_dict() == naive_labels(first, second, groups, move)


@pytest.mark.parametrize("rule", [{"groups": 2}, {"move": 0}, {"groups": 3.5}, {"ties": "mean"}])
def test_a_rule_under_which_nobody_could_change_is_refused(rule):
    with pytest.raises(InputError, match="Give"):
        label_engagement(pd.Series([1, 2]), pd.Series([2, 1]), **rule)


def test_equal_players_are_all_stable():
    assert set(label_engagement(pd.Series([3] * 9), pd.Series([7] * 9))) == {"stable"}


def test_zero_and_missing_totals_mean_not_seen():
    first = pd.Series({"a": 1, "b": 0, "c": 4, "d": 5})
    second = pd.Series({"a": 2, "b": 3, "c": np.nan, "d": 0})
    assert list(label_engagement(first, second).index) == ["a"]


def test_no_shared_player_gives_no_labels():
    assert label_engagement(pd.Series({"a": 1}), pd.Series({"b": 1})).empty


@pytest.mark.parametrize("total", [-1, np.inf, "many"])
def test_a_bad_total_names_the_player(total):
    with pytest.raises(InputError, match=r"'b'.*`second`"):
        label_engagement(pd.Series({"a": 1, "b": 2}), pd.Series({"a": 1, "b": total}))


def test_a_repeated_player_is_refused():
    with pytest.raises(InputError, match="'a' occurs twice"):
        label_engagement(pd.Series([1, 2], index=["a", "a"]), pd.Series({"a": 1}))


def test_ties_that_rule_out_every_change_are_warned_of():
    tied = pd.Series([1, 2, 3, 4] + [9] * 6)
    with pytest.warns(InputWarning, match="60% of players tie") as caught:
        assert set(label_engagement(tied, tied[::-1].reset_index(drop=True))) == {"stable"}
    assert [str(one.message).split("can be ")[1][:10] for one in caught] == [
        "decreasing",
        "increasing",
    ]
