import json
from datetime import date
from pathlib import Path

import numpy as np
import pytest

from playtime_core import InputError
from playtime_core.report.manifest import describe_run, read_run
from playtime_core.studies import STUDIES, Parameters
from playtime_core.studies.reading import NewPlayerParameters
from tools import list_parameters

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"n_archtypes": 6}, "Did you mean 'n_archetypes'"),
        ({"source": "pubilc"}, "Did you mean 'public'"),
        ({"n_archetypes": "four"}, "'n_archetypes' cannot be 'four'.*integer"),
        ({"n_archetypes": 2.5}, "'n_archetypes' cannot be 2.5"),
        ({"n_archetypes": True}, "'n_archetypes' cannot be True"),
        ({"n_archetypes": 0}, "greater than or equal to 1"),
        ({"kernel_v": "inf"}, "finite"),
        ({"archetype_counts": "2,x"}, "'archetype_counts' cannot be 'x'"),
        ({"my_games": "[a: b: c]"}, "put quotes"),
    ],
)
def test_a_bad_parameter_is_named_with_a_remedy(given, message):
    with pytest.raises(InputError, match=message):
        Parameters.checked(given)


@pytest.mark.parametrize(
    "typed",
    [
        "2,3,4",
        "[2,3,4]",
        "2, 3, 4",
        "[2, 3, 4]",
        [2, 3, 4],
        (2, 3, 4),
        range(2, 5),
        np.arange(2, 5),
    ],
)
def test_a_list_may_be_typed_either_way(typed):
    assert Parameters.checked({"archetype_counts": typed}).archetype_counts == [2, 3, 4]


def test_paths_dates_and_numpy_numbers_are_taken_as_python_gives_them():
    given = {"events_file": Path("log.csv"), "last_period": date(2021, 4, 1), "seed": np.int64(3)}
    changed = Parameters.checked(given).changed()
    assert changed == {"events_file": "log.csv", "last_period": "2021-04-01", "seed": 3}


def test_a_page_names_a_file_but_not_its_folders():
    given = {"events_file": "/a/b.csv", "catalogue": "a/c.csv", "timezone": "Asia/Tokyo"}
    shown = Parameters.checked(given).for_readers()
    assert shown == {"events_file": "b.csv", "catalogue": "c.csv", "timezone": "Asia/Tokyo"}


def test_names_in_lists_stay_text():
    assert Parameters.checked({"my_games": '[007, no, "Ink, Please"]'}).my_games == [
        "007",
        "no",
        "Ink, Please",
    ]
    assert Parameters.checked({"my_games": 570}).my_games == ["570"]


def test_an_empty_column_name_is_not_the_same_as_no_value(tmp_path):
    (tmp_path / "p.yaml").write_text("player: ''\nprogress:\ngame: null")
    p = Parameters.checked(read_run(tmp_path / "p.yaml")["parameters"])
    assert (p.player, p.progress, p.game) == ("", None, None)


def test_yaml_is_typed_by_the_declaration(tmp_path):
    path = tmp_path / "p.yaml"
    text = "game: 007\nplayer: no\nseed: 010\nplayer_tables: no\nprogress:\nstart: 2009-12-01\n"
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    p = Parameters.checked(read_run(path)["parameters"])
    assert (p.game, p.player, p.seed, p.player_tables, p.progress) == ("007", "no", 10, False, None)
    assert str(p.start) == "2009-12-01"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nseed: 2", "'seed' is set twice"),
        ("seed = 1", "must hold lines such as"),
        ("seed: [", "must be YAML or JSON"),
        ("manifest_format: 99", "Upgrade"),
    ],
)
def test_a_bad_parameter_file_is_explained(tmp_path, text, message):
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_run(tmp_path / "p.yaml")


def test_a_manifest_gives_its_parameters_back(tmp_path):
    parameters = Parameters.checked(
        {"kernel_v": 1e-5, "my_games": ['🎲, "x"'], "playtime_file": "a b/c=01.csv"}
    )
    path = tmp_path / "manifest.json"
    path.write_text(json.dumps(describe_run(["playtime"], parameters, [], [])))
    assert Parameters.checked(read_run(path)["parameters"]) == parameters


@pytest.mark.parametrize("path", sorted(ROOT.glob("data/*.yaml")), ids=lambda path: path.name)
def test_the_example_files_are_valid_and_change_something(path):
    assert Parameters.checked(read_run(path)["parameters"]).changed()


def test_no_name_is_declared_twice():
    shared = set(NewPlayerParameters.model_fields)
    own = [set(study.parameters.__annotations__) for study in STUDIES.values()]
    assert len(shared) + sum(map(len, own)) == len(Parameters.model_fields)


def test_the_manual_lists_the_declared_parameters():
    text = list_parameters.PAGE.read_text("utf-8")
    assert text.endswith(list_parameters.sections()), "run `make notebooks`"
    assert all(f"`{name}`" in text for name in Parameters.model_fields)


def test_another_page_explains_each_option_that_the_list_only_names():
    pages = set(ROOT.glob("docs/*.md")) - {list_parameters.PAGE}
    text = "".join(page.read_text("utf-8") for page in pages)
    names = [name for name, _, _ in Parameters.by_group()[list_parameters.FILES]]
    assert names[:3] == ["playtime_file", "events_file", "players_file"]
    assert [name for name in names[3:] if f"`{name}`" not in text] == []
