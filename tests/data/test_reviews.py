"""The download of Steam's reviews, from a loopback server with three invented games."""

import functools
import gzip
import hashlib
import http.server
import json
import threading

import pandas as pd
import pytest

from playtime_core import InputError
from playtime_core.data import reviews

MINUTES = {100: [(30, 0)], 20: [(100, 7), (9, 0), (100, 0)], 3: [(0, 0)]}
TEXT = b"""appid,playtime_minutes,playtime_2weeks_minutes
3,0,0
20,9,0
20,100,0
20,100,7
100,30,0
"""
STEAM_ID, WORDS = "76561190000000001", "An invented review."


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.cuts -= 1
        if self.server.cuts < 0:
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Length", "1000")
        self.end_headers()
        return self.wfile.write(b'{"reviews"')

    def log_message(self, *_):
        """What is printed should be the download's alone."""


def publish(folder, app, minutes):
    authors = [
        {"steamid": STEAM_ID, "playtime_forever": total, "playtime_last_two_weeks": recent}
        for total, recent in minutes
    ]
    entries = {str(place): {"author": who, "review": WORDS} for place, who in enumerate(authors)}
    (folder / f"review_{app}.json").write_text(json.dumps({"reviews": entries}))


@pytest.fixture
def server(tmp_path, monkeypatch):
    """It notes what it was `asked`, and `cuts` short that many replies."""
    for app, minutes in MINUTES.items():
        publish(tmp_path, app, minutes)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    handler = functools.partial(Handler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as httpd:
        httpd.asked, httpd.cuts = [], 0
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{httpd.server_port}/"
        source = reviews.Reviews(url, list(MINUTES), 12, hashlib.sha256(TEXT).hexdigest())
        monkeypatch.setattr(reviews, "REVIEWS", source)
        monkeypatch.setenv("PLAYTIME_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("urllib.request._opener", None)
        yield httpd
        httpd.shutdown()


def kept(tmp_path):
    files = (path for path in (tmp_path / "cache").rglob("*") if path.is_file())
    return {path.name: path.read_bytes() for path in files if path.suffix != ".lock"}


def test_it_says_its_size_shows_progress_and_keeps_three_sorted_numbers(server, tmp_path, capsys):
    assert gzip.decompress(reviews.fetch_reviewers().read_bytes()) == TEXT
    first, *progress = capsys.readouterr().err.splitlines()
    assert "3 files, 12 MB" in first
    assert [line.split()[0] for line in progress] == ["1", "2", "3"]
    assert list(kept(tmp_path)) == ["steam_reviewers.csv.gz"]


def test_a_filled_cache_is_only_read(server, tmp_path, capsys):
    path = tmp_path / "cache" / "steam_reviewers.csv.gz"
    path.parent.mkdir()
    path.write_bytes(gzip.compress(TEXT, compresslevel=1))
    assert reviews.fetch_reviewers() == path
    assert (server.asked, list(path.parent.iterdir()), capsys.readouterr().err) == ([], [path], "")


@pytest.mark.parametrize("reply", [None, "<html>Sign in to this network</html>"])
def test_it_goes_on_where_it_stopped_and_stores_no_author(server, tmp_path, capsys, reply):
    (tmp_path / "review_100.json").unlink()
    if reply:
        (tmp_path / "review_100.json").write_text(reply)
    with pytest.raises(InputError, match="Run it again"):
        reviews.fetch_reviewers()
    assert kept(tmp_path) == {"3.csv": b"3,0,0\n", "20.csv": b"20,9,0\n20,100,0\n20,100,7\n"}
    publish(tmp_path, 100, MINUTES[100])
    server.asked.clear()
    assert gzip.decompress(reviews.fetch_reviewers().read_bytes()) == TEXT
    assert server.asked == ["/review_100.json"]
    assert "Files still to come: 1." in capsys.readouterr().err


def test_a_reply_that_is_cut_short_is_asked_for_again(server):
    server.cuts = 2
    assert gzip.decompress(reviews.fetch_reviewers().read_bytes()) == TEXT
    assert server.asked.count("/review_3.json") == 3


def test_other_numbers_than_the_pinned_ones_are_not_kept(server, tmp_path):
    publish(tmp_path, 100, [(31, 0)])
    with pytest.raises(InputError, match="wrong SHA-256"):
        reviews.fetch_reviewers()
    assert kept(tmp_path) == {}


@pytest.mark.parametrize("content", [b"mine", gzip.compress(b"mine", mtime=0)], ids=["plain", "gz"])
def test_another_file_of_the_same_name_is_left_alone(server, tmp_path, content):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "steam_reviewers.csv.gz").write_bytes(content)
    with pytest.raises(InputError, match="SHA-256 differs"):
        reviews.fetch_reviewers()
    assert kept(tmp_path) == {"steam_reviewers.csv.gz": content}


def test_the_listed_apps_and_the_checksum_are_those_of_the_real_file(real_file):
    path = real_file("steam_reviewers.csv.gz")
    assert list(pd.read_csv(path)["appid"].unique()) == reviews.REVIEWS.apps
    assert reviews.fetch_reviewers() == path.resolve()
