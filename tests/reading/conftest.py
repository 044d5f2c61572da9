import pytest


@pytest.fixture
def write(tmp_path):
    """Write text, with its line ends as given, and give the file's path."""

    def write(text, name="export.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write
