"""How the hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """Compile `function` on first use, without the GIL, and keep the machine code on disk.

    Numba's cache notices edits in the kernel's own file only, so keep a kernel with its callees.
    For Numba options, decorate with `functools.partial(kernel, fastmath=True)`.
    """
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder is writable: compile afresh in each process.
        return numba.njit(**options)(function)
