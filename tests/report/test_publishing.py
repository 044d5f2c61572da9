import json

import pytest

from playtime_core import InputError
from playtime_core.report.publishing import files_in, publish


def staged(folder, names, listed=None):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(folder.name)
    manifest = {"manifest_format": 1, "files": [*(listed or names), "manifest.json"]}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def test_a_new_report_replaces_the_old_and_leaves_other_files(tmp_path):
    out = tmp_path / "out"
    publish(staged(tmp_path / "first", ["index.html", "tables/old.csv"]), out)
    (out / "tables/mine.csv").write_text("mine")
    publish(staged(tmp_path / "second", ["index.html", "tables/new.csv"]), out)
    assert files_in(out) == ["index.html", "manifest.json", "tables/mine.csv", "tables/new.csv"]
    assert (out / "index.html").read_text() == "second"


@pytest.mark.parametrize("mine", ["index.html", "manifest.json", "tables", "tables/new.csv"])
def test_a_file_that_no_report_wrote_is_never_overwritten(tmp_path, mine):
    out = tmp_path / "out"
    (out / mine).parent.mkdir(parents=True)
    (out / mine).write_text('{"files": ["index.html"]}')
    with pytest.raises(InputError, match="in the way"):
        publish(staged(tmp_path / "new", ["index.html", "tables/new.csv"]), out)
    assert files_in(out) == [mine]


def test_a_manifest_cannot_have_files_outside_its_folder_deleted(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    out = staged(tmp_path / "out", ["index.html"], listed=["index.html", "../thesis.txt"])
    publish(staged(tmp_path / "new", ["index.html"]), out)
    assert (tmp_path / "thesis.txt").exists()
