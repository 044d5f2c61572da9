"""One edit of disengagement/_labels.ipynb, as `playtime report --notebooks` shows it."""

import html
import json
import re
import shutil

import nbformat
import pandas as pd
import pytest

from playtime_core import label_engagement
from playtime_core.report.locations import NOTEBOOKS
from tests.cells import run_cells
from tests.risk.conftest import MONDAY, simulated_sessions

pytestmark = pytest.mark.slow
PAPER, RISK = ["01-labels", "02-trees", "03-evaluation"], "04-players-at-risk"
BY_DAYS = {'measure = "events"': 'measure = "active_days"'}
ANDROID = {"# To count only some, keep their rows: ": ""}
QUICK = {
    "period": "week",
    "training_period": "2024-01-15",
    "attributes": "platform",
    "resamples": 20,
    "folds": 2,
    "balanced_samples": 1,
    "max_leaves": 2,
}


@pytest.fixture(scope="module")
def rows():
    """Some players log five times as much on a day of play, so the two measures disagree."""
    rows = simulated_sessions(players=900, days=35)[["player", "time", "event"]]
    number = rows["player"].str[3:].astype(int)
    rows["platform"] = (number % 3 == 0).map({True: "ios", False: "android"})
    is_busy = (number + rows["time"].dt.isocalendar().week) % 2 == 0
    chats = [rows[is_busy].assign(event=f"chat {n}") for n in range(4)]
    return pd.concat([rows, *chats], ignore_index=True)


def labels_of(rows, measure):
    """The players of each label in the training pair, counted without the log's tables."""
    day = (rows["time"] - MONDAY).dt.days
    totals = day.groupby([day // 7, rows["player"]]).agg(events="size", active_days="nunique")
    return label_engagement(totals[measure][2], totals[measure][3]).value_counts().to_dict()


def build(playtime, folder, rows, edits, **values):
    """Edit the shared notebook, and end the page of players at risk with the top of its list."""
    mine = shutil.copytree(NOTEBOOKS / "disengagement", folder / "mine/disengagement")
    shared = nbformat.read(mine / "_labels.ipynb", 4)
    for old, new in edits.items():
        (cell,) = (cell for cell in shared.cells if old in cell.source)
        cell.source = cell.source.replace(old, new)
    nbformat.write(shared, mine / "_labels.ipynb")
    risk = nbformat.read(mine / "04_players_at_risk.ipynb", 4)
    risk.cells.append(nbformat.v4.new_code_cell("at_risk.head()"))
    nbformat.write(risk, mine / "04_players_at_risk.ipynb")

    rows.to_parquet(folder / "log.parquet")
    options = [word for pair in (QUICK | values).items() for word in ("-p", *pair)]
    done = playtime(
        "report", "--notebooks", "mine", "--events", "log.parquet", *options, cwd=folder
    )
    assert done.returncode == 0, done.stderr
    return folder / "report"


def text_of(report, page):
    name = page if page in ("index", "claims") else f"disengagement-{page}"
    return html.unescape((report / f"{name}.html").read_text("utf-8"))


def assert_the_papers_pages_use(report, labels):
    counts = pd.read_csv(report / "tables/label_counts.csv").query("pair == 'training'")
    assert counts.set_index("label")["players"].drop("absent").to_dict() == labels
    smallest = min(labels.values())
    assert f"Each sample has {smallest} players of each label" in text_of(report, "02-trees")
    evaluation = nbformat.read(report / "notebooks/disengagement/03_evaluation.ipynb", 4)
    (cell,) = (cell for cell in evaluation.cells if cell.source.endswith("\ntraining.sizes"))
    shown = re.findall(r"(?m)^(\w+) +(\d+)$", cell.outputs[0]["data"]["text/plain"])
    assert {label: int(players) for label, players in shown} == labels


def files_with_ids(report):
    assert "<th>boosting_probability</th>" in text_of(report, RISK)  # The added cell's table.
    files = (path for path in report.rglob("*") if path.is_file())
    return [path.name for path in files if re.search(rb"id-\d{4}", path.read_bytes())]


def test_labelling_by_active_days_is_one_edit(playtime, rows, tmp_path):
    report = build(playtime, tmp_path, rows, BY_DAYS)
    by_days, by_events = labels_of(rows, "active_days"), labels_of(rows, "events")
    assert min(by_days.values()) != min(by_events.values())
    assert_the_papers_pages_use(report, by_days)
    said = "The labels go by active days, where the paper's go by the number of events."
    for page in PAPER:
        assert "ranked into 4 groups by their active days" in text_of(report, page), page
        assert f'<p class="warning">{said}' in text_of(report, page), page
    assert said in text_of(report, "claims") and said not in text_of(report, RISK)
    assert files_with_ids(report) == ["players_at_risk.csv"]


def test_keeping_some_players_is_one_edit(playtime, rows, tmp_path):
    report = build(playtime, tmp_path, rows, ANDROID, player_tables=False)
    kept = rows.query("platform == 'android'")
    assert_the_papers_pages_use(report, labels_of(kept, "events"))
    listed = kept.loc[kept["time"] >= "2024-01-29", "player"].nunique()
    assert f"the list has the {listed} who played since 2024-01-29" in text_of(report, RISK)
    whose = (
        f"This is of only {kept['player'].nunique()} of the {rows['player'].nunique()} players, "
        "all with platform android."
    )
    for page in [*PAPER, RISK, "index"]:
        assert whose in text_of(report, page), page
    (model,) = json.loads((report / "model.json").read_bytes())["games"].values()
    assert "learnt from only some of the log's players" in model["cautions"][-1]
    assert files_with_ids(report) == []


def test_another_calendar_keeps_the_chosen_players(rows, tmp_path):
    rows.to_parquet(log := tmp_path / "log.parquet")
    values = QUICK | {"events_file": log}
    ran = run_cells("disengagement/03_evaluation", values, edits=ANDROID, until="def cohorts_under")
    training = ran["cohorts_under"]("as set", "half a period", "lowest rank")[0]
    assert set(rows["platform"][rows["player"].isin(training.players.index)]) == {"android"}


def test_a_measure_that_the_log_lacks_gives_the_reason(rows, tmp_path):
    rows.to_parquet(log := tmp_path / "log.parquet")
    edits = {'measure = "events"': 'measure = "hours"'}
    ran = run_cells("disengagement/02_trees", QUICK | {"events_file": log}, edits=edits)
    assert ran.answer == (
        "The players cannot be labelled by 'hours', the measure in _labels.ipynb. This log has "
        "active_days and events."
    )
