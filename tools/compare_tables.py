"""Compare the tables of two reports, timings aside. They may come from different processors.

python -m tools.compare_tables FIRST SECOND
"""

import sys
from pathlib import Path

import pandas as pd

from playtime_core.report.choices import SUMMARY

# Algorithm 1's step sizes magnify rounding, and so does a climb up a flat likelihood. On another
# processor each takes another path, and ends as near to the same point as its stopping rule asks.
ENDS_OF_SEARCHES = {
    "agreement.csv",
    "archetype_curves_published.csv",
    "archetypes_published.csv",
    "archetypes_by_sample.csv",
    "claims.csv",
    "family_tests.csv",
    "headlines.csv",
    "held_out_families.csv",
    "peak_by_sample.csv",
    "simplex_published.csv",
    "stability_published.csv",
}


def differences(
    first: Path,
    second: Path,
    *,
    tolerance: float = 1e-4,
    same_machine: bool = True,
    with_choices: bool = True,
) -> dict[str, str]:
    """Say how each table differs by more than the relative `tolerance`.

    Without `with_choices`, what the parameter all_choices adds is left out.
    """
    names = {path.name for report in (first, second) for path in (report / "tables").glob("*.csv")}
    if not names:
        raise FileNotFoundError(f"Neither {first} nor {second} holds tables.")
    found = {}
    if not with_choices:
        names = {name for name in names if not name.startswith(("choices", "peaks_by_v"))}
    for name in sorted(names):
        may_wander = not same_machine and name in ENDS_OF_SEARCHES
        share, margin = (5e-4, 5e-4) if may_wander else (tolerance, tolerance / 100)
        try:
            tables = [_read(report / "tables" / name) for report in (first, second)]
            if not with_choices:
                tables = [_without_choices(table) for table in tables]
            pd.testing.assert_frame_equal(
                *tables, check_dtype=False, check_exact=False, rtol=share, atol=margin
            )
        except (AssertionError, FileNotFoundError) as error:
            found[name] = str(error)[:600]
    return found


def _without_choices(table: pd.DataFrame) -> pd.DataFrame:
    if "caveat" in table and "id" in table:  # The peak's tells of peaks_by_v.
        table = table.assign(caveat=table["caveat"].where(table["id"] != "peak_at_4_hours"))
    return table.drop(columns=SUMMARY, errors="ignore")


def _read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, usecols=lambda name: not name.endswith("_seconds"))


if __name__ == "__main__":
    found = differences(
        Path(sys.argv[1]), Path(sys.argv[2]), same_machine=False, with_choices=False
    )
    for name, difference in found.items():
        print(f"{name}: {difference}\n")
    print(f"{len(found)} tables differ.")
    sys.exit(bool(found))
