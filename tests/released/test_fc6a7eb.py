"""What users have from commit fc6a7eb: a manifest of format 1."""

from pathlib import Path

from playtime_core.report.manifest import read_run
from playtime_core.studies import Parameters

MANIFEST = Path(__file__).with_name("fc6a7eb") / "manifest.json"


def test_every_parameter_keeps_its_name_and_default():
    stored = read_run(MANIFEST)["parameters"]
    changed = Parameters.checked(stored).changed()
    assert changed.pop("memory_limit") == "1500MB"  # It changes no result, and is now automatic.
    assert changed == {"source": "public", "player_tables": False}
