"""What is drawn equals its table."""

from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from playtime_core import risk
from playtime_core.engagement import PaperProtocol, score_trials
from playtime_core.figures.absence import draw_calibration, draw_ranking_curves
from playtime_core.figures.decision_tree import draw_tree_top
from playtime_core.figures.evaluation import draw_accuracy, draw_class_measures, draw_confusion
from playtime_core.figures.labels import draw_label_counts, draw_moves
from playtime_core.report.html.trees import LEVELS, foldable_tree
from playtime_core.risk.dates import choose_dates
from tests.cells import run_cells
from tests.risk.conftest import by_days, simulated_sessions


@pytest.fixture(scope="module")
def scores(study):
    trials = PaperProtocol().test_later(study.training, study.later)["balanced"]
    return score_trials(trials, resamples=20, seed=0)


@pytest.fixture(scope="module")
def rolled():
    log = by_days(simulated_sessions())
    return risk.backtest(risk.known_cohorts(log, choose_dates(log, window="21d")))


@pytest.fixture(scope="module")
def outline(rolled):
    return rolled.last.nodes


@pytest.fixture(scope="module")
def labelled():
    return run_cells("disengagement/01_labels", {})


def spans(lines, axis):
    return np.array(lines.get_segments())[:, :, axis]


def test_label_counts(labelled):
    table = labelled.figures["label_counts"].table
    axes = draw_label_counts(table).axes
    assert [bar.get_width() for ax in axes for bars in ax.containers for bar in bars] == list(
        table["players"]
    )
    shared = [tick.get_text() for tick in axes[0].get_yticklabels()]
    assert shared * len(axes) == list(table["label"])


def test_quartile_moves(labelled):
    table = labelled.figures["quartile_moves"].table
    (ax,) = draw_moves(table).axes
    assert list(ax.collections[0].get_array().ravel()) == list(table["players"])
    outlined = [(round(box.get_y()) + 1, round(box.get_x()) + 1) for box in ax.patches]
    assert outlined == [(1, 3), (1, 4), (2, 4), (3, 1), (4, 1), (4, 2)]


def test_class_measures(scores):
    table = scores.table.query(
        "label != 'all three' and model in ['quartile alone', 'plain', 'CFS']"
    )
    for ax, (label, rows) in zip(
        draw_class_measures(table).axes, table.groupby("label"), strict=True
    ):
        assert ax.get_title().lower().startswith(label)
        assert [bar.get_height() for bars in ax.containers for bar in bars] == list(rows["value"])
        drawn = np.vstack([spans(lines, 1) for lines in ax.collections])
        assert np.array_equal(drawn, rows[["low", "high"]])


def test_accuracy(scores):
    table = scores.table.query("label == 'all three' and measure == 'accuracy'")
    (ax,) = draw_accuracy(table.assign(shares="balanced")).axes
    lines, dots = ax.collections
    assert np.array_equal(spans(lines, 0), table[["low", "high"]])
    assert np.array_equal(dots.get_offsets(), np.c_[table["value"], np.arange(len(table))])
    assert [tick.get_text() for tick in ax.get_yticklabels()] == list(table["model"])


def test_confusion(scores):
    table = scores.confusion.assign(share=scores.confusion["players"] / 1000)
    drawn = [ax.collections[0].get_array().ravel() for ax in draw_confusion(table).axes]
    assert list(np.concatenate(drawn)) == list(table["share"])


def test_ranking_curves(rolled):
    table = risk.ranking_curves(rolled.forecasts)
    columns = [["false_alarm_rate", "recall"], ["recall", "precision"], ["share_contacted", "lift"]]
    for ax, pair in zip(draw_ranking_curves(table).axes, columns, strict=True):
        assert np.array_equal(np.vstack([line.get_xydata() for line in ax.lines]), table[pair])


def test_calibration(rolled):
    table = risk.calibration(rolled.forecasts, resamples=20, seed=0)
    axes = draw_calibration(table).axes
    dots = np.vstack([ax.collections[1].get_offsets() for ax in axes])
    assert np.array_equal(dots, table[["predicted", "rate"]])
    drawn = np.vstack([spans(ax.collections[0], 1) for ax in axes])
    assert np.array_equal(drawn, table[["rate_low", "rate_high"]])


def test_tree_top_shows_every_node_and_long_names_do_not_collide(outline):
    top = outline.query("depth < 4")
    top = top.assign(tests=top["tests"].where(top["tests"] == "", "Shop / $5 Pack of Gems / " * 6))
    figure = draw_tree_top(top)
    texts = figure.axes[0].texts
    boxes = [text for text in texts if text.get_bbox_patch()]
    assert [text.get_text() for text in texts if text not in boxes] == list(top["branch"][1:])
    for text, node in zip(boxes, top.itertuples(), strict=True):
        assert text.get_text().endswith(f"{node.share:.0%} of {node.players:,} absent")
        assert text.get_position()[0] == node.depth
    FigureCanvasAgg(figure).draw()
    extents = [text.get_window_extent() for text in texts]
    assert all(extent.count_overlaps(extents) == 1 for extent in extents)
    assert all(figure.bbox.contains(*corner) for e in extents for corner in e.get_points())


class Nesting(HTMLParser):
    depth = deepest = leaves = 0

    def handle_starttag(self, tag, attrs):
        assert tag in {"style", "div", "details", "summary", "span", "b"}
        self.depth += tag == "details"
        self.deepest = max(self.deepest, self.depth)
        self.leaves += tag == "b"

    def handle_endtag(self, tag):
        self.depth -= tag == "details"


def test_a_tree_thousands_deep_is_all_there_as_text_and_shallowly_nested():
    rows = [(0, -1, 0)]
    for depth in range(1, 3001):
        rows += [(2 * depth - 1, 2 * depth - 2, depth), (2 * depth, 2 * depth - 2, depth)]
    outline = pd.DataFrame(rows, columns=["node", "parent", "depth"])
    outline = outline.assign(
        branch="> 1", tests="<i>x</i> & y", players=5, label="stable", share=1.0
    )
    markup, parser = foldable_tree(outline, "All"), Nesting()
    parser.feed(markup)
    assert (parser.leaves, parser.deepest, parser.depth) == (3001, LEVELS + 1, 0)
    assert "&lt;i&gt;x&lt;/i&gt; &amp; y &gt; 1" in markup
