"""Which genres or tags are over-represented in each archetype."""

from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from playtime_core.archetypes.checks import check_count, check_share
from playtime_core.archetypes.estimator import KernelArchetypes
from playtime_core.archetypes.tables import model_games
from playtime_core.errors import InputError
from playtime_core.stats import ALPHA, benjamini_hochberg


def tag_enrichment(
    model: KernelArchetypes, tags: pd.Series, *, min_games: int = 5, fdr: float = ALPHA
) -> pd.DataFrame:
    """Test each tag in each archetype against the other archetypes' games.

    `tags` holds a tuple of texts for each game. Games with none, or absent from it, are left out,
    as are tags on fewer than `min_games` games; the table may so be empty.

    A row for each `archetype` and `tag`, strongest evidence first within an archetype: `games`
    (with the tag), `archetype_games` (with any), `share` (their ratio), `overall_share`, `lift`
    (the ratio of the shares), `p_value` (Fisher's exact test, one-sided), `q_value`
    (Benjamini-Hochberg, over the whole table) and `over_represented` (q_value ≤ `fdr`).
    """
    check_count("min_games", min_games)
    check_share("fdr", fdr)
    counts, sizes = _count_tags(model, tags)
    names = sorted(tag for tag, count in counts.items() if count.sum() >= min_games)
    pairs = [(j, tag) for j in np.flatnonzero(sizes) for tag in names]
    position = np.array([j for j, _ in pairs], dtype=int)
    games = np.array([counts[tag][j] for j, tag in pairs], dtype=int)
    everywhere = np.array([counts[tag].sum() for _, tag in pairs], dtype=int)
    p_value = np.clip(hypergeom.sf(games - 1, sizes.sum(), everywhere, sizes[position]), 0, 1)
    table = pd.DataFrame(
        {
            "archetype": np.array(model.names_)[position],
            "tag": np.array([tag for _, tag in pairs], dtype=object),
            "games": games,
            "archetype_games": sizes[position],
            "share": games / sizes[position],
            "overall_share": everywhere / sizes.sum(),
        }
    )
    table["lift"] = table["share"] / table["overall_share"]
    table["p_value"], table["q_value"] = p_value, benjamini_hochberg(p_value)
    table["over_represented"] = table["q_value"] <= fdr
    return table.iloc[np.lexsort([p_value, position])].reset_index(drop=True)


def _count_tags(
    model: KernelArchetypes, tags: pd.Series
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Games by archetype: for each tag, and with any tag."""
    games = model_games(model).index
    if not isinstance(tags, pd.Series) or not tags.index.is_unique:
        raise InputError("Give the tags as a Series that is indexed by game, with each game once.")
    sizes = np.zeros(len(model.names_), dtype=int)
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros_like(sizes))
    for (game, own), label in zip(tags.reindex(games).items(), model.labels_, strict=True):
        if pd.api.types.is_list_like(own):
            sizes[label] += len(own) > 0
            for tag in set(map(str, own)):
                counts[tag][label] += 1
        elif pd.notna(own):
            raise InputError(
                f"The tags of {game!r} are {own!r}. Give a tuple, such as ('Action',)."
            )
    return counts, sizes
