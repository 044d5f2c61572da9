import functools
import hashlib
import http.server
import threading

import pytest

from playtime_core import InputError
from playtime_core.data import download

CONTENT = b"player,game,hours\n"


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.busy = getattr(self.server, "busy", 0) - 1
        return self.send_error(503) if self.server.busy >= 0 else super().do_GET()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server that publishes tiny.csv, and an empty cache."""
    published = tmp_path / "published"
    published.mkdir()
    (published / "tiny.csv").write_bytes(CONTENT)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    handler = functools.partial(Handler, directory=published)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{httpd.server_port}/tiny.csv"
        file = download.PublicFile(url, hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setattr(download, "PUBLIC_FILES", {"tiny.csv": file})
        monkeypatch.setenv("PLAYTIME_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield httpd
        httpd.shutdown()


def test_downloads_once_and_then_uses_the_cache(server, tmp_path):
    assert download.fetch("tiny.csv").read_bytes() == CONTENT
    (tmp_path / "published" / "tiny.csv").unlink()
    assert download.fetch("tiny.csv").read_bytes() == CONTENT


def test_a_download_with_the_wrong_checksum_is_not_kept(server, tmp_path):
    (tmp_path / "published" / "tiny.csv").write_bytes(b"something else")
    with pytest.raises(InputError, match="wrong SHA-256"):
        download.fetch("tiny.csv")
    assert list((tmp_path / "cache").iterdir()) == []


def test_without_network_or_cache_the_error_says_which_file_goes_where(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError) as error:
        download.fetch("tiny.csv")
    url = download.PUBLIC_FILES["tiny.csv"].url
    assert f"Save {url} as {tmp_path / 'cache' / 'tiny.csv'}" in str(error.value)


def test_another_file_of_the_same_name_is_left_alone(server, tmp_path):
    mine = tmp_path / "cache" / "tiny.csv"
    mine.parent.mkdir()
    mine.write_text("mine")
    with pytest.raises(InputError, match="not the published file"):
        download.fetch("tiny.csv")
    assert mine.read_text() == "mine"


def test_a_busy_server_is_asked_again_and_the_file_has_the_usual_mode(server, tmp_path):
    server.busy = 1
    usual = (tmp_path / "published" / "tiny.csv").stat().st_mode
    assert download.fetch("tiny.csv").stat().st_mode == usual


def test_a_server_that_stays_busy_has_its_status_told(server):
    server.busy = 100
    with pytest.raises(InputError, match="503"):
        download.fetch("tiny.csv")


def test_a_bad_proxy_setting_is_named_as_the_cause(server, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "")
    monkeypatch.setenv("http_proxy", "http://")
    with pytest.raises(InputError, match=r"Could not download.*[Pp]roxy"):
        download.fetch("tiny.csv")
