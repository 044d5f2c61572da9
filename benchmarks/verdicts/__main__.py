"""Print each method's rates on the simulated running game, as one Markdown table."""

import argparse
import pkgutil
from collections.abc import Sequence
from importlib import import_module

from benchmarks import verdicts


def main(arguments: Sequence[str] | None = None) -> None:
    modules = pkgutil.iter_modules(verdicts.__path__)
    methods = [module.name for module in modules if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.verdicts", description=__doc__)
    parser.add_argument("method", nargs="*", help=f"of {', '.join(methods)}; by default, all")
    parser.add_argument("--games", type=int, default=40, help="for each row (default: 40)")
    options = parser.parse_args(arguments)
    if unknown := set(options.method) - set(methods):
        parser.error(f"no method {', '.join(sorted(unknown))}. Give {', '.join(methods)}.")

    print("| Method | Planted | Games | Found | Falsely found |")
    print("|---|---|--:|--:|--:|")
    for name in options.method or methods:
        for rate in import_module(f"{verdicts.__name__}.{name}").judge(range(options.games)):
            print(table_row(rate), flush=True)


def table_row(rate: verdicts.Rate) -> str:
    outcomes = (rate.found, rate.falsely_found)
    counts = [str(sum(games)) if len(games) else "–" for games in outcomes]
    cells = [rate.method, rate.planted, str(max(map(len, outcomes))), *counts]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
