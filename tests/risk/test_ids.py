"""Players' ids, here e-mail addresses, are in the list's own file and nowhere else."""

import json
import warnings

import pandas as pd
import pytest

from playtime_core import InputError, score_players
from playtime_core.cli.check import check_input
from playtime_core.cli.score import write_list
from playtime_core.reading import read_playtime
from playtime_core.report.run.edition import _share_paths
from playtime_core.studies import Parameters
from playtime_core.studies.own_data import read_with
from playtime_core.studies.retention.loading import preview
from tests.cells import run_cells

DOMAIN = "@example.com"


@pytest.fixture
def log(sessions, tmp_path):
    """A file of a folder is named for its player, and in one row the cells have slipped."""
    rows = sessions[sessions["time"] < "2024-01-22"].astype({"time": str})
    rows = rows.assign(player=rows["player"] + DOMAIN)
    slipped = pd.DataFrame([{"player": "7", "time": f"ann{DOMAIN}", "event": "win"}])
    (folder := tmp_path / "log").mkdir()
    pd.concat([rows, slipped]).to_csv(folder / "events.csv", index=False)
    (folder / f"bob{DOMAIN}.pdf").write_text("An invoice")
    return folder


@pytest.mark.parametrize(
    ("notebook", "private"), [("04_players_at_risk", ["players_at_risk.csv"]), ("01_labels", [])]
)
@pytest.mark.slow
def test_only_the_lists_file_has_ids(notebook, private, log, tmp_path):
    out = tmp_path / "report"
    with warnings.catch_warnings(record=True, action="always") as caught:
        given = {"events_file": log, "period": "week", "max_leaves": 2}
        shown = run_cells(f"disengagement/{notebook}", given, out=out).showed
    page = str(shown) + " ".join(str(one.message) for one in caught)
    assert DOMAIN not in page and "Files passed over" in page
    assert ("ids, so keep that private" if private else "time is unreadable") in page
    files = [path for path in out.rglob("*") if path.is_file()]
    assert [path.name for path in files if DOMAIN.encode() in path.read_bytes()] == private


def test_check_still_shows_the_examples(log):
    said = "\n".join(check_input(str(log), {"period": "week", "player_tables": False}))
    assert f"ann{DOMAIN}" in said and f"bob{DOMAIN}" in said


def test_a_player_in_two_groups_is_not_named(tmp_path):
    rows = [f"p{one}{DOMAIN},{'ab'[one % 2]},{one % 7}" for one in range(60)]
    (path := tmp_path / "players.csv").write_text(
        "\n".join(["player,group,rounds", *rows, f"p0{DOMAIN},b,3"])
    )
    account, _ = preview(Parameters.checked({"players_file": str(path)}))
    assert "two groups" in account.to_csv() and DOMAIN not in account.to_csv()


def test_playtimes_keep_the_examples_that_name_only_games(tmp_path):
    rows = [f"p{one}{DOMAIN},Chess,{one + 1}" for one in range(20)]
    (path := tmp_path / "games.csv").write_text(
        "\n".join(["player,game,hours", *rows, f"7,Chess,ann{DOMAIN}", "8,Demo,1"])
    )
    data = read_with(read_playtime, str(path), {"exclude_games": ["Demo"]})
    text = data.account.to_csv()
    assert "not a number" in text and "Demo" in text and DOMAIN not in text


def test_a_model_names_no_player_and_gives_the_reports_list(sessions, tmp_path):
    rows = sessions[sessions["time"] < "2024-01-22"]
    rows = rows.assign(player=rows["player"] + DOMAIN)
    visits = rows.iloc[::3].assign(event=f"visit_{rows['player'].iloc[0]}")
    pd.concat([rows, visits]).to_csv(log := tmp_path / "log.csv", index=False)
    out, given = tmp_path / "report", {"events_file": log, "period": "week", "max_leaves": 2}
    run_cells("disengagement/04_players_at_risk", given, out=out)
    text = (out / "model.json").read_text()
    assert "visit_" not in text
    listed = pd.read_csv(out / "tables/players_at_risk.csv")
    assert score_players(log, model=out).table["player"].tolist() == listed["player"].tolist()

    content = json.loads(text)
    content["games"]["Your Game"]["reading"]["exclude_events"] = ["visit_[id 1]"]
    (out / "model.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="-p exclude_events"):
        score_players(log, model=out)


@pytest.mark.slow
def test_a_shared_model_finds_its_file_of_testers_without_the_users_name(sessions, tmp_path):
    (testers := tmp_path / "home/ganon/testers.txt").parent.mkdir(parents=True)
    rows = sessions[sessions["time"] < "2024-01-22"]
    rows = rows.assign(player=rows["player"] + DOMAIN)
    rows.to_csv(log := tmp_path / "log.csv", index=False)
    testers.write_text(tester := rows.sort_values("time")["player"].iloc[-30])
    given = {"events_file": log, "period": "week", "exclude_players": [str(testers)]}
    run_cells("disengagement/04_players_at_risk", given | {"max_leaves": 2}, out=tmp_path / "out")
    _share_paths(model := tmp_path / "out/model.json", Parameters.checked(given))
    assert "ganon" not in model.read_text() and tester not in model.read_text()

    list(write_list(str(log), {}, model=model, out=(listed := tmp_path / "list.csv")))
    players = pd.read_csv(listed)["player"].tolist()
    assert players == pd.read_csv(tmp_path / "out/tables/players_at_risk.csv")["player"].tolist()
    assert tester not in players and listed.stat().st_mode & 0o077 == 0
    assert score_players(log, model=model).table["player"].tolist() == players

    testers.write_text("someone-else")
    with pytest.raises(InputError, match="Set exclude_players"):
        score_players(log, model=model)
