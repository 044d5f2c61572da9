"""One table from those of several games."""

from collections.abc import Mapping

import pandas as pd


def by_game(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Stack one table a game, with `game` as the first column. A named index becomes columns."""
    stacked = [
        table.reset_index(drop=not any(table.index.names)).assign(game=name)
        for name, table in tables.items()
    ]
    return pd.concat(stacked).set_index("game").reset_index() if stacked else pd.DataFrame()
