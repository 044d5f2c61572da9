"""Costly steps keep their results in the cache, for the next page, run or kernel."""

import hashlib
import pickle
import sys
import warnings
from collections.abc import Callable
from types import FunctionType, SimpleNamespace
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pyarrow as pa

from playtime_core import cache
from playtime_core.report.page.outputs import working_on

_KNOWN = {"playtime_core", "sklearn", *cache.DECISIVE_PACKAGES, *sys.stdlib_module_names}
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def remember(step: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Give the earlier result, and its warnings, when the arguments have the same content.

    The step must read nothing but its arguments, and act only by its result. If it, or one of
    them, is the user's own class or function, it is always computed, since nothing would tell that
    their code has changed.
    """

    def recall(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
        def compute() -> tuple[Result, list]:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                return step(*args, **options), [(str(one.message), one.category) for one in caught]

        with working_on(getattr(step, "__name__", "a step")):
            key = _checksum((step, args, sorted(options.items())))
            result, warned = cache.keep(cache.cache_folder(), key, compute) if key else compute()
        for message, category in dict.fromkeys(warned):
            warnings.warn(message, category, stacklevel=2)
        return result

    return recall


class _ByContent(pickle.Pickler):
    def reducer_override(self, one: Any) -> Any:
        if isinstance(one, type | FunctionType) and one.__module__.split(".")[0] not in _KNOWN:
            raise pickle.PicklingError(f"{one} may have been edited.")
        if isinstance(one, np.random.Generator | np.random.RandomState):
            raise pickle.PicklingError("Drawing from it changes it.")
        if isinstance(one, pa.Array | pa.ChunkedArray):  # Their buffers hold unused bytes.
            return list, (one.to_pylist(),)
        return NotImplemented


def _checksum(arguments: object) -> str | None:
    """Hash a pickle as it is written. Without its memo, equal values give equal bytes."""
    checksum = hashlib.sha256()
    pickler = _ByContent(SimpleNamespace(write=checksum.update), protocol=5)
    pickler.fast = True
    try:
        pickler.dump(arguments)
    except (pickle.PicklingError, TypeError, AttributeError, ValueError, RecursionError):
        return None
    return checksum.hexdigest()
