"""Curves that project retention, fitted by maximum likelihood."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import leastsq
from scipy.special import betaln, expit, kl_div

from playtime_core.errors import InputError
from playtime_core.retention.chaining import chained_shares

REACH = 12.0  # No parameter's logarithm goes beyond this.
WHOLE = 0.995  # A level that rounds to 100 % is no level.


def _beta_geometric(t: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """Fader and Hardie (2007), equation 6: each player's chance to leave is from a beta law."""
    return np.exp(betaln(alpha, beta + t) - betaln(alpha, beta))


def _weibull(t: np.ndarray, shape: float, scale: float) -> np.ndarray:
    return np.exp(-np.exp(np.minimum(shape * np.log(t / scale), 50)))


def _power(t: np.ndarray, exponent: float) -> np.ndarray:
    return np.maximum(t, 1) ** -exponent


def _two_kinds(t: np.ndarray, core: float, core_scale: float, scale: float) -> np.ndarray:
    return core * np.exp(-t / core_scale) + (1 - core) * np.exp(-t / scale)


def _plateau(t: np.ndarray, core: float, shape: float, scale: float) -> np.ndarray:
    return core + (1 - core) * _weibull(t, shape, scale)


# Each model's curve after time 0, and its parameters with the logarithms of their first guesses.
MODELS: dict[str, tuple[Callable[..., np.ndarray], dict[str, tuple[float, ...]]]] = {
    "sbg": (_beta_geometric, {"alpha": (-0.5,), "beta": (0.1, 3)}),
    "weibull": (_weibull, {"shape": (-0.7,), "scale": (0.5, 4)}),
    "power": (_power, {"exponent": (-0.7,)}),
    "two_kinds": (_two_kinds, {"core": (-1,), "core_scale": (4,), "scale": (0.5, 2)}),
    "plateau": (_plateau, {"core": (-2,), "shape": (-0.3,), "scale": (0.5, 2)}),
}
SHARES = ("level", "core")  # These are sought, and guessed, as odds.


@dataclass(frozen=True)
class RetentionCurve:
    """A fitted curve, which is 1 at time 0. After that it is `level`, if there is one, times

    - "sbg": B(alpha, beta + t) / B(alpha, beta), the shifted beta-geometric;
    - "weibull": exp(-(t / scale) ** shape);
    - "power": t ** -exponent;
    - "two_kinds": core * exp(-t / core_scale) + (1 - core) * exp(-t / scale);
    - "plateau": core + (1 - core) * exp(-(t / scale) ** shape), where the core never leaves.
    """

    model: str
    parameters: dict[str, float]

    def predict(self, times: ArrayLike) -> np.ndarray:
        """The shares at these times."""
        t = _numbers(times, "times")
        if not (np.isfinite(t) & (t >= 0)).all():
            raise InputError("times must be finite, and 0 or more.")
        return np.where(t > 0, _shares(self.model, np.where(t > 0, t, 1), self.parameters), 1.0)[()]


def fit_retention(
    shares: ArrayLike | pd.DataFrame,
    *,
    model: str = "sbg",
    exact_day: bool | None = None,
    players: ArrayLike | None = None,
) -> RetentionCurve:
    """Fit a curve to retention. Days that are missing, blank or without players are passed over.

    Args:
        shares: The result of `retention_table`, for one curve of all its cohorts that allows for
            how they differ; a Series indexed by day; or a list of the shares at times 0, 1, 2, ...,
            of which the first is 1.
        model: "sbg", "weibull", "power", "two_kinds" or "plateau".
        exact_day: With True the shares are of those who played on that very day. The curve gets a
            `level`, the chance that one who has not left plays on a given day, and each day counts
            as a binomial of its own. With False they are of those who have not yet left, and each
            fall counts as so many departures. By default it is True for shares that rise or have
            their players. Others could be either, so their falls are fitted, with a level if the
            first is steeper than the rest explain.
        players: How many players each share is of. By default, equally many.
    """
    if not (isinstance(model, str) and model in MODELS):
        raise InputError(f"model is {model!r}. Give {', '.join(MODELS)}.")
    if isinstance(shares, pd.DataFrame):
        if players is not None:
            raise InputError("The table has its own players. Leave players out.")
        shares, players = _pooled(shares)
    if players is not None and exact_day is False:
        raise InputError("A count of players, as a table has, goes with exact_day=True.")
    times, seen, weights = _by_day(shares, players)
    rises = times[1:][np.diff(seen) > 1e-9]
    daily = exact_day or players is not None or (exact_day is None and len(rises) > 0)
    if len(times) < (least := max(len(MODELS[model][1]), 2) + daily):
        raise InputError(f"A curve needs {least} shares after time 0, and there are {len(times)}.")
    if daily:
        return fit_shares(model, times, seen, weights)
    if len(rises):
        raise InputError(
            f"The shares rise at time {rises[0]:g}, which the share who have not left "
            "cannot. If they are of those who played on that very day, set exact_day=True."
        )
    if exact_day is None and len(times) > least:
        curve = fit_shares(model, times, seen, None)
        if curve.parameters["level"] < WHOLE:
            return curve
    return fit_shares(model, times, seen, None, level=model == "power")


def _pooled(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The shares and the players of all cohorts together, by day."""
    if not {"day", "players", "retained"} <= set(table):
        raise InputError(
            "A table needs the columns day, players and retained, as retention_table gives them. "
            "Or give its shares as a Series indexed by day."
        )
    counts = {name: _numbers(table[name], name) for name in ("day", "players", "retained")}
    rows = pd.DataFrame(counts, table.index).assign(cohort=table.get("cohort", 0)).dropna()
    sums = rows[rows["day"] != 0].groupby(["cohort", "day"]).sum()
    players, retained = (sums[name].unstack(fill_value=0) for name in ("players", "retained"))
    (chained,) = chained_shares(players.to_numpy(), retained.to_numpy(), np.ones((1, len(players))))
    if (retained > players).any(axis=None):
        raise InputError("The table has more retained than players.")
    shares, followed = pd.Series(chained, players.columns), players.sum()
    shares.loc[0] = followed.loc[0] = 1  # Everyone plays on their day 0.
    return shares, followed


def _by_day(shares: ArrayLike, players: ArrayLike | None) -> tuple[np.ndarray, ...]:
    """The times after 0 that have a share, in order, with their shares and players."""
    seen = _numbers(shares, "shares")
    times = np.arange(seen.size, dtype=float)
    if isinstance(shares, pd.Series):
        times = pd.to_numeric(shares.index.map(str), errors="coerce").to_numpy(float)
        if not (np.isfinite(times) & (times >= 0)).all() or len(set(times)) < len(times):
            raise InputError(
                "The index of shares must hold days, each once, as in 1, 7, 30. For times 0, 1, "
                "2, ..., give a list."
            )
        if isinstance(players, pd.Series) and set(players.index) == set(shares.index):
            players = players[~players.index.duplicated()].reindex(shares.index)
    if seen.ndim != 1 or not seen.size or np.isclose(seen[times.argmin()], 1) != (0 in times):
        raise InputError(
            "shares must be a list that begins with 1, the share at time 0; a Series indexed by "
            "day, whose first share is 1 only on day 0; or the whole result of retention_table."
        )
    weights = np.ones(seen.shape) if players is None else _numbers(players, "players")
    if weights.shape != seen.shape or (weights < 0).any():
        raise InputError("players must have a count for each share.")
    if ((seen < 0) | (seen > 1 + 1e-9)).any():
        raise InputError("shares must lie from 0 to 1.")
    used = np.flatnonzero(~np.isnan(seen) & (weights > 0) & (times > 0))
    used = used[times[used].argsort()]
    return times[used], seen[used].clip(0, 1), weights[used]


def fit_shares(
    model: str,
    times: np.ndarray,
    shares: np.ndarray,
    players: np.ndarray | None,
    *,
    level: bool = True,
    near: RetentionCurve | None = None,
) -> RetentionCurve:
    """Minimise the deviance of checked shares: daily if they have `players`, else of survival."""
    guesses = MODELS[model][1] | ({"level": (0.5,)} if level else {})

    def parameters(x: np.ndarray) -> dict[str, float]:
        pairs = zip(guesses, x.clip(-REACH, REACH), strict=True)
        return {name: float(expit(z) if name in SHARES else np.exp(z)) for name, z in pairs}

    def residuals(x: np.ndarray) -> np.ndarray:
        fitted = _shares(model, times, parameters(x))
        if players is None:
            lost, expected = (
                -np.diff(curve, prepend=1, append=0).clip(max=0) for curve in (shares, fitted)
            )
            return np.sign(lost - expected) * np.sqrt(kl_div(lost, expected + 1e-300).clip(0))
        fitted = fitted.clip(1e-300, 1 - 1e-12)
        deviance = kl_div(shares, fitted) + kl_div(1 - shares, 1 - fitted)
        return np.sign(shares - fitted) * np.sqrt(players / players.max() * deviance.clip(0))

    starts = list(product(*guesses.values()))
    if near:
        odds = {
            name: value / (1 - value) if name in SHARES else value
            for name, value in near.parameters.items()
        }
        starts = [tuple(np.log(list(odds.values())).clip(1 - REACH, REACH - 1))]
    fits = [_least_squares(residuals, np.array(start, float)) for start in starts]
    return RetentionCurve(model, parameters(min(fits, key=lambda fit: fit[1])[0]))


def _least_squares(residuals: Callable, start: np.ndarray) -> tuple[np.ndarray, float]:
    """The best point and its sum of squares, by MINPACK's Levenberg-Marquardt.

    Through SciPy's `least_squares`, the differences would cost more than the residuals.
    """
    size = len(start)
    limits = {"ftol": 1e-8, "xtol": 1e-8, "gtol": 1e-8, "maxfev": 100 * size * (size + 1)}
    with np.errstate(over="ignore", invalid="ignore"):  # In a covariance that we do not use.
        best, _, found, *_ = leastsq(
            residuals, start, full_output=True, epsfcn=1e-12, diag=np.ones(size), **limits
        )
    return best, float(found["fvec"] @ found["fvec"])


def _shares(model: str, times: np.ndarray, parameters: dict[str, float]) -> np.ndarray:
    curve, names = MODELS[model]
    return parameters.get("level", 1) * curve(times, *(parameters[name] for name in names))


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from error
