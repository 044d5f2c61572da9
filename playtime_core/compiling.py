"""How the hot loops are compiled."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """Compile `function` on first use, without the GIL, and keep the machine code on disk.

    Numba's cache notices edits in the kernel's own file only, so keep a kernel with its callees.
    For Numba options, decorate with `functools.partial(kernel, fastmath=True)`.
    """
    # No kernel is passed to another as a value, so none needs the wrapper that allows it.
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    try:
        return _in_turns(numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No folder is writable: compile afresh in each process.
        return numba.njit(**options)(function)


def _in_turns(dispatcher: Any) -> Any:
    """Of processes that need a kernel at once, one compiles it, and the others load its work."""
    compile_or_load = dispatcher.compile

    def compile_in_turn(signature: Any) -> Any:
        with global_compiler_lock, ExitStack() as stack:  # Numba's lock comes first, as in Numba.
            with suppress(OSError, NotImplementedError):
                lock = Path(dispatcher.stats.cache_path, f"{dispatcher.py_func.__qualname__}.lock")
                stack.enter_context(FileLock(lock, is_singleton=True))
            return compile_or_load(signature)

    dispatcher.compile = compile_in_turn
    return dispatcher
