"""Compare the tables of two reports, timings aside.

python -m tools.compare_tables FIRST SECOND
"""

import sys
from pathlib import Path

import pandas as pd


def differences(first: Path, second: Path, *, tolerance: float = 1e-4) -> dict[str, str]:
    """Say how each table differs. The tolerance allows for another processor's rounding."""
    names = {path.name for report in (first, second) for path in (report / "tables").glob("*.csv")}
    if not names:
        raise FileNotFoundError(f"Neither {first} nor {second} holds tables.")
    found = {}
    for name in sorted(names):
        try:
            tables = [_read(report / "tables" / name) for report in (first, second)]
            pd.testing.assert_frame_equal(
                *tables, check_dtype=False, check_exact=False, rtol=tolerance, atol=tolerance / 100
            )
        except (AssertionError, FileNotFoundError) as error:
            found[name] = str(error)[:600]
    return found


def _read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, usecols=lambda name: not name.endswith("_seconds"))


if __name__ == "__main__":
    found = differences(Path(sys.argv[1]), Path(sys.argv[2]))
    for name, difference in found.items():
        print(f"{name}: {difference}\n")
    print(f"{len(found)} tables differ.")
    sys.exit(bool(found))
