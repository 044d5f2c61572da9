"""A reader changes a cell or a parameter, and the tables, figures and sentences below agree."""

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from matplotlib.colors import to_hex

from playtime_core import score_players
from playtime_core.figures.style import to_png
from tests.cells import run_cells
from tests.risk.conftest import simulated_sessions

pytestmark = pytest.mark.slow
LABELS, TREES, SCORES, RISK = (
    f"disengagement/{name}"
    for name in ("01_labels", "02_trees", "03_evaluation", "04_players_at_risk")
)
BACK, QUICK = "retention/02_cohorts", {"resamples": 20, "balanced_samples": 2, "folds": 3}
LATER = """players = players.query("first_seen >= '2024-01-08'")\n"""
LABELLING = "return label_engagement(before[measure], after[measure], **rule)"
BY_HAND = f"{LABELLING}.mask(lambda labels: [n % 2 == 0 for n in range(len(labels))], 'stable')"


def bars(axes):
    return [bar.get_width() for container in axes.containers for bar in container]


@pytest.mark.parametrize(
    ("values", "edits", "groups"),
    [({"activity_groups": 3}, {}, 3), ({}, {LABELLING: BY_HAND}, 4)],
)
def test_other_labels(values, edits, groups):
    usual, ran = run_cells(LABELS, {}), run_cells(LABELS, values, edits=edits)
    decreasing = (ran["labels"] == "decreasing").sum()
    assert 0 < decreasing != (usual["labels"] == "decreasing").sum()
    assert f"the labels call {decreasing} decreasing" in ran.answer
    counts, moves = ran.table("label_counts"), ran.table("quartile_moves")
    assert bars(ran.figures["label_counts"].axes[0])[0] == counts["players"][0] == decreasing
    assert moves.query("label == 'decreasing'")["players"].sum() == decreasing
    grid = ran.figures["quartile_moves"].axes[0].collections[0].get_array()
    assert grid.shape == (groups, groups) and grid.sum() == len(ran["labels"])


def test_three_activity_groups_reach_the_trees_and_their_tests():
    values = QUICK | {"activity_groups": 3}
    smallest = run_cells(LABELS, values)["labels"].value_counts().min()
    assert f"Each sample has {smallest} players" in run_cells(TREES, values).said
    ran = run_cells(SCORES, values)
    assert ran["training"].sizes.min() == smallest and set(
        ran["training"].players["own_group"]
    ) == {1, 2, 3}
    right = ran.table("three_class_accuracy").query("model == 'plain'")["value"].iloc[0]
    assert f"gets {right:.0%} of labels right" in ran.answer


def test_the_feature_that_a_comment_suggests():
    ran = run_cells(TREES, QUICK, edits={"# For one more, add a column: ": ""})
    training = ran["training"]
    days = training.counts[:, training.events.get_loc("active days")].toarray().ravel()
    totals = ran["log"].activity.query("period == period.min()").astype({"player": str})
    assert list(days) == list(totals.set_index("player")["active_days"][training.players.index])
    assert "of 241 features" in ran.answer


@pytest.mark.parametrize("notebook", [TREES, SCORES])
def test_one_more_feature_for_the_tree(notebook):
    """This one gives the label away, so that nothing below could miss it."""
    hint = "    known = {"
    added = '    features["oracle"] = labels.map({"decreasing": 1, "stable": 2, "increasing": 3})\n'
    ran = run_cells(notebook, QUICK, edits={hint: added + hint})
    if notebook == TREES:
        assert list(ran.table("tree_sizes")["nodes"]) == [5] * 4
        assert "oracle" in ran.figures["tree_top"].axes[0].texts[0].get_text()
        assert ran.table("selected_events")["event"][0] == "oracle"
        assert "of 241 features. The tree has 5 nodes" in ran.answer
    else:
        dots = ran.figures["three_class_accuracy"].axes[0].collections[1].get_offsets()
        assert list(dots[-4:, 0]) == [1] * 4 and "gets 100% of labels right" in ran.answer
        assert (ran.table("evaluation").query("model == 'plain' and low > 0")["value"] == 1).all()
        assert ran.headlines["against_the_paper"]["bars"][0]["value"] == 1


@pytest.mark.parametrize(
    "edits",
    [
        {"log = everyone.of_players": f"{LATER}log = everyone.of_players"},  # For every page.
        {"followed = (": f"{LATER}followed = ("},
    ],
)
def test_leave_out_the_first_week(edits):
    usual, ran = run_cells(BACK, {}), run_cells(BACK, {}, edits=edits)
    expected = usual.table("cohort_retention").query("cohort >= '2024-01-08'")
    assert ran.table("cohort_retention").equals(expected.reset_index(drop=True))
    rows = [tick.get_text() for tick in ran.figures["cohort_triangle"].axes[0].get_yticklabels()]
    assert [row[:10] for row in rows] == list(expected["cohort"].unique())
    sums = expected.groupby("day")[["retained", "players"]].sum()
    shares, overall = sums["retained"] / sums["players"], ran.table("overall_retention")
    assert list(overall["players"]) == list(sums["players"])
    drawn = ran.figures["retention_curves"].axes[0].lines[0].get_ydata()[sums.index - 1]
    quoted = [bar["value"] for bar in ran.headlines["overall_retention"]["bars"]]
    np.testing.assert_allclose([overall["share"], drawn, quoted], [shares] * 3)
    assert f"{100 * shares[1]:.0f} play on day 1" in ran.answer
    assert ran.headlines["overall_retention"]["bars"][-1]["players"] == sums["players"][30]


def test_other_colours():
    edits = {"import pandas as pd": "import pandas as pd, seaborn\nseaborn.set_palette('Set2')"}
    figure = run_cells(BACK, {}, edits=edits).figures["cohort_curves"]

    def colours():
        to_png(figure)
        lines, keys = figure.axes[0].lines, figure.legends[0].legend_handles
        assert [to_hex(key.get_color()) for key in keys] == [to_hex(x.get_color()) for x in lines]
        return [to_hex(key.get_color()) for key in keys]

    assert colours() == sns.color_palette("Set2").as_hex()[:3]
    figure.axes[0].lines[1].set_color("black")
    assert colours()[1] == "#000000"


def test_see_the_whole_list_and_save_the_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulated_sessions().to_csv("log.csv", index=False)
    saving = 'at_risk = listed.table\nat_risk.to_csv("list.csv"), model.save("model.json")'
    edits = {"at_risk = listed.table": saving, "= contest.simplest": '= "tree"'}
    ran = run_cells(RISK, QUICK | {"events_file": "log.csv", "period": "week"}, edits=edits)
    whole = pd.read_csv("list.csv")
    assert (
        "variable at_risk. The file has it too" in ran.said
        and f"5 of {len(whole)} rows" in ran.said
    )
    assert f"the list has the {len(whole)} who" in ran.said and "id-0" not in "".join(ran.showed)
    assert list(score_players("log.csv", model="model.json").table["player"]) == list(
        whole["player"]
    )
    assert whole["probability"].nunique() <= 12 and "That of “tree”" in ran.answer
    assert list(ran.table("absence_models").query("ranks")["model"]) == ["tree"]


def test_progress_read_late_is_near_perfect_in_the_folds_and_then_fails():
    ran = run_cells(SCORES, QUICK)
    found = ran.table("progress_leak").set_index(["model", "evaluation"])["value"]
    late, on_time = (found[f"progress read {when}"] for when in ("late", "on time"))
    assert late["cross-validation"] > 0.9 > 0.75 > on_time["cross-validation"]
    assert late["later period"] < min(0.5, on_time["later period"])


def test_splitting_stable_is_scored_on_four_labels_and_on_the_same_three():
    ran = run_cells(SCORES, QUICK)
    table = ran.table("stable_split").set_index(["model", "labels"])
    guessing = table.loc["random guessing"]
    assert list(guessing["accuracy"]) == pytest.approx([1 / 3, 1 / 4], abs=0.005)
    assert list(guessing["on_three_labels"]) == pytest.approx([1 / 3] * 2, abs=0.005)
    plain = table.loc["plain", "three"]
    assert plain["low"] < plain["on_three_labels"] < plain["high"]
    # The split alone is judged against the page's own tree, on the same samples.
    (paired,) = ran.table("split_or_not").itertuples()
    assert paired.whole == pytest.approx(plain["accuracy"])
    assert paired.low < paired.gain == pytest.approx(paired.split - paired.whole)
    assert f"{paired.split:.1%}" in ran.headlines["split_or_not"]["sentence"]


def test_cohorts_by_something_else_than_dates():
    by_month = 'on_the_day["cohort"] = on_the_day["cohort"].dt.strftime("%B")\non_the_day'
    ran = run_cells(BACK, {"cohort": "month"}, edits={'on_the_day.query("day == 1")': by_month})
    assert (
        ran.figures["cohort_triangle"].axes[0].get_yticklabels()[0].get_text().startswith("April (")
    )
