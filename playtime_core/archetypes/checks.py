"""Refusals of options and input that archetypal analysis cannot use."""

from collections.abc import Sequence
from numbers import Integral, Real

import numpy as np
import pandas as pd

from playtime_core.archetypes.divergence import weibull_parameters
from playtime_core.errors import InputError

GAME_COLUMNS = ["shape", "scale_hours"]


def check_count(name: str, value: object, *, least: int = 1) -> None:
    """Refuse anything but a whole number of `least` or more."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} is {value!r}. Give a whole number, {least} or more.")


def check_share(name: str, value: float) -> None:
    """Refuse anything but a number between 0 and 1."""
    if not (isinstance(value, float | np.floating) and 0 < value < 1):
        raise InputError(f"{name} is {value!r}. Give a number above 0 and below 1.")


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    """Refuse anything but one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}. Choose from {', '.join(map(repr, choices))}.")


def check_kernel_matrix(matrix: np.ndarray) -> None:
    """Refuse a precomputed matrix that cannot hold inner products."""
    remedy = "Give the n × n matrix of similarities between the rows, such as skl_kernel returns."
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"The precomputed kernel has dimensions {matrix.shape}. {remedy}")
    if np.abs(matrix - matrix.T).max() > 1e-6 * np.abs(matrix).max():
        raise InputError(f"The precomputed kernel is not symmetric. {remedy}")
    if matrix.diagonal().max() <= 0:
        raise InputError(f"The precomputed kernel has nothing positive on its diagonal. {remedy}")


def game_parameters(fits: pd.DataFrame) -> pd.DataFrame:
    """The checked columns shape and scale_hours of a table of fits."""
    if not isinstance(fits, pd.DataFrame) or not set(GAME_COLUMNS) <= set(fits.columns):
        raise InputError("Give a table with the columns shape and scale_hours, as fit_games does.")
    unfitted = fits.index[fits[GAME_COLUMNS].isna().any(axis=1)]
    if len(unfitted):
        raise InputError(
            f"Game {unfitted.tolist()[0]!r} has no shape or no scale_hours. "
            "Leave out games that have no fit: fits[fits.status == 'ok']."
        )
    values = weibull_parameters(fits["shape"], fits["scale_hours"])
    return pd.DataFrame(values, index=fits.index, columns=GAME_COLUMNS)


def game_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Shape and scale from a table of fits, or from any two columns that are in that order."""
    if table.shape[1] != 2 or list(table.columns) == GAME_COLUMNS:
        return game_parameters(table)
    if table.columns[1] == "shape" or table.columns[0] in ("scale", "scale_hours"):
        raise InputError(f"The columns are {list(table.columns)}. Put shape first, then the scale.")
    return table


def check_tolerance(tol: float) -> None:
    """Refuse a tolerance that is not a share."""
    if not (isinstance(tol, Real) and 0 <= tol < 1):
        raise InputError(f"tol is {tol!r}. Give a small number, 0 or more, such as 1e-8.")


def check_enough_rows(rows: np.ndarray, n_archetypes: int) -> None:
    """Refuse more archetypes than there are distinct rows."""
    distinct = set()
    for row in rows:
        distinct.add(tuple(row))
        if len(distinct) == n_archetypes:
            return
    raise InputError(
        f"n_archetypes is {n_archetypes}, but the data has only {len(distinct)} distinct rows "
        f"(n_samples={len(rows)}). Ask for {len(distinct)} or fewer."
    )
