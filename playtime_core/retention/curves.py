"""Three curves that project retention, fitted by maximum likelihood."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares
from scipy.special import betaln, expit, kl_div

from playtime_core.errors import InputError

REACH = 12.0  # No parameter's logarithm goes beyond this.


def _beta_geometric(t: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """Fader and Hardie (2007), equation 6: each player's chance to leave is from a beta law."""
    return np.exp(betaln(alpha, beta + t) - betaln(alpha, beta))


def _weibull(t: np.ndarray, shape: float, scale: float) -> np.ndarray:
    return np.exp(-np.exp(np.minimum(shape * np.log(t / scale), 50)))


def _power(t: np.ndarray, exponent: float) -> np.ndarray:
    return np.maximum(t, 1) ** -exponent


# Each model's curve after time 0, and its parameters with the logarithms of their first guesses.
MODELS: dict[str, tuple[Callable[..., np.ndarray], dict[str, tuple[float, ...]]]] = {
    "sbg": (_beta_geometric, {"alpha": (-0.5,), "beta": (0.1, 3)}),
    "weibull": (_weibull, {"shape": (-0.7,), "scale": (0.5, 4)}),
    "power": (_power, {"exponent": (-0.7,)}),
}


@dataclass(frozen=True)
class RetentionCurve:
    """A fitted curve, which is 1 at time 0. After that it is `level`, if there is one, times

    - "sbg": B(alpha, beta + t) / B(alpha, beta), the shifted beta-geometric;
    - "weibull": exp(-(t / scale) ** shape);
    - "power": t ** -exponent.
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
    shares: ArrayLike,
    *,
    model: str = "sbg",
    exact_day: bool = False,
    players: ArrayLike | None = None,
) -> RetentionCurve:
    """Fit the shares at times 0, 1, 2, ..., of which the first is 1. Blank ones are passed over.

    Args:
        model: "sbg", "weibull" or "power".
        exact_day: By default the shares are of those who have not yet left, so they never rise,
            and each fall counts as so many departures. With True they are of those who played on
            that very day. The curve then gets a `level`, the chance that one who has not left
            plays on a given day, and each day counts as a binomial of its own.
        players: With `exact_day`, how many players each share is of. By default, equally many.
    """
    if not (isinstance(model, str) and model in MODELS):
        raise InputError(f"model is {model!r}. Give {', '.join(MODELS)}.")
    seen = _numbers(shares, "shares")
    weights = np.ones(seen.shape) if players is None else _numbers(players, "players")
    if players is not None and not (
        exact_day and weights.shape == seen.shape and min(weights) >= 0
    ):
        raise InputError("players goes with exact_day=True, and has a count for each share.")
    if seen.ndim != 1 or not seen.size or not np.isclose(seen[0], 1):
        raise InputError("shares must be a list that begins with 1, the share at time 0.")
    if ((seen < 0) | (seen > 1 + 1e-9)).any():
        raise InputError("shares must lie from 0 to 1.")
    times = np.flatnonzero(~np.isnan(seen) & (weights > 0) & (np.arange(len(seen)) > 0))
    if len(times) < (least := 2 + exact_day):
        raise InputError(f"A curve needs {least} shares after time 0, and there are {len(times)}.")
    if not exact_day and (rises := np.diff(seen[times]) > 1e-9).any():
        raise InputError(
            f"The shares rise at time {times[1:][rises][0]}, which the share who have not left "
            "cannot. If they are of those who played on that very day, set exact_day=True."
        )
    return fit_shares(model, times, seen[times].clip(0, 1), weights[times] if exact_day else None)


def fit_shares(
    model: str,
    times: np.ndarray,
    shares: np.ndarray,
    players: np.ndarray | None,
    *,
    near: RetentionCurve | None = None,
) -> RetentionCurve:
    """Minimise the deviance of checked shares: daily if they have `players`, else of survival."""
    guesses = MODELS[model][1] | ({} if players is None and model != "power" else {"level": (0.5,)})

    def parameters(x: np.ndarray) -> dict[str, float]:
        pairs = zip(guesses, x.clip(-REACH, REACH), strict=True)
        return {name: float(expit(one) if name == "level" else np.exp(one)) for name, one in pairs}

    def residuals(x: np.ndarray) -> np.ndarray:
        fitted = _shares(model, times, parameters(x))
        if players is None:
            lost, expected = (
                -np.diff(one, prepend=1, append=0).clip(max=0) for one in (shares, fitted)
            )
            return np.sign(lost - expected) * np.sqrt(kl_div(lost, expected + 1e-300).clip(0))
        fitted = fitted.clip(1e-300, 1 - 1e-12)
        deviance = kl_div(shares, fitted) + kl_div(1 - shares, 1 - fitted)
        return np.sign(shares - fitted) * np.sqrt(players / players.max() * deviance.clip(0))

    starts = list(product(*guesses.values()))
    if near:
        odds = {n: one / (1 - one) if n == "level" else one for n, one in near.parameters.items()}
        starts = [tuple(np.log(list(odds.values())).clip(1 - REACH, REACH - 1))]
    fits = (least_squares(residuals, x, method="lm", x_scale=1.0, diff_step=1e-6) for x in starts)
    return RetentionCurve(model, parameters(min(fits, key=lambda fit: fit.cost).x))


def _shares(model: str, times: np.ndarray, parameters: dict[str, float]) -> np.ndarray:
    curve, names = MODELS[model]
    return parameters.get("level", 1) * curve(times, *(parameters[name] for name in names))


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from error
