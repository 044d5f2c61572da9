"""Folders as exporters, and we ourselves, leave them."""

import gzip
import json
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

from playtime_core import read_events
from playtime_core.reading.formats.files import input_files, passed_over
from playtime_core.report.keeping import replacing
from playtime_core.report.run.publishing import publish, write_manifest

pytestmark = pytest.mark.filterwarnings("error::playtime_core.errors.InputWarning")
ROWS = pd.DataFrame(
    {"player": [f"p{n}" for n in range(30)], "time": "2024-05-06 10:30:00", "event": "play"}
)
LINES = ROWS.to_json(orient="records", lines=True).encode()


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [("zst", "zstd"), ("gz", "gzip"), ("sz", "snappy"), ("br", "brotli"), ("lz4", "lz4")],
)
def test_parquet_may_be_named_for_its_inner_codec(suffix, codec, tmp_path):
    names = [f"part-{number}.parquet.{suffix}" for number in range(2)]
    ROWS[:10].to_parquet(tmp_path / names[0], compression=codec)
    ROWS[10:].to_parquet(tmp_path / names[1], compression=codec)
    (tmp_path / "part_manifest.json").write_text(json.dumps({"files": names}))
    assert len(read_events(tmp_path).players) == 30


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.parquet.gz", gzip.compress(ROWS.to_parquet(), mtime=0)),
        ("a.jsonl.br", pa.compress(LINES, "brotli", asbytes=True)),
        ("a.jsonl", ROWS.to_json(orient="records", indent=2).encode()),
        ("cargo_manifest.json", LINES),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_packings_are_read(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert len(read_events(tmp_path).players) == 30


def test_there_may_be_more_archives_than_open_files(tmp_path):
    resource = pytest.importorskip("resource")
    for number in range(300):
        with zipfile.ZipFile(tmp_path / f"{number}.zip", "w") as archive:
            archive.writestr("day.csv", f"player,time,event\np{number},2024-05-06 10:30,play\n")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        assert len(read_events(tmp_path).players) == 300
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_what_we_wrote_into_the_folder_is_no_input(tmp_path):
    (folder := tmp_path / "exports").mkdir()
    (staged := tmp_path / "staged").mkdir()
    (staged / "table.csv").write_text("level,players\n1,30\n")
    write_manifest(staged, {"manifest_format": 2})
    for edit in ("first", "second"):  # The second round keeps copies of the edited files.
        publish(staged, folder / "report", lambda _: None)
        with replacing(folder, "list.csv", lambda _: None) as path:
            path.write_text("rank,player\n")
        for name in ("report/table.csv", "list.csv"):
            (folder / name).write_text(edit)
    assert (folder / "report-kept-1").is_dir() and (folder / "list-kept-1.csv").is_file()
    logs = [folder / "log-kept-1.csv", folder / "report/log.csv"]
    for path in logs:
        ROWS.to_csv(path, index=False)
    assert len(read_events(logs[0], cache=folder / "cache").players) == 30
    assert input_files(folder) == logs and passed_over(folder) == []
