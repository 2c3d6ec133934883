"""The one place that owns Numba's options and its disk cache."""

import hashlib
import logging
import os
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from roadroute.folders import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts for kernels. An unsigned index is spared the check for a negative one, and `i64` keeps a
# constant from getting a compiled version of its own. To a type checker they are built-in types.
u32, u64, i32, i64 = cast(list[Callable[[Any], int]], [np.uint32, np.uint64, np.int32, np.int64])
boolean = cast(Callable[[Any], bool], np.bool_)

# Numba checks only a function's own file, so it would serve stale code after a change to a
# callee, and unchecked code to a run with bounds checking on. A folder per version cures both.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_VERSION = f"{numba.__version__} {os.environ.get('NUMBA_BOUNDSCHECK')}".encode()
_CACHE = cache_folder(f"kernels/{hashlib.sha256(_SOURCES + _VERSION).hexdigest()[:16]}")
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_config_lock = threading.Lock()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It may allocate, and it releases the GIL."""
    return _cached(function, _nrt=True)


def lean_kernel(function: Function) -> Function:
    """A `kernel` that allocates nothing, and so is spared all reference counting."""
    return _cached(function, _nrt=False)


def step(function: Function) -> Function:
    """Compile a function that only kernels call. It allocates nothing."""
    return cast(Function, numba.njit(**_OPTIONS, _nrt=False, no_cpython_wrapper=True)(function))


def inlined(function: Function) -> Function:
    """A `step` of a hot loop, compiled into its callers."""
    compile_ = numba.njit(**_OPTIONS, _nrt=False, no_cpython_wrapper=True, forceinline=True)
    return cast(Function, compile_(function))


def bound(compiled: Any, fixed: tuple[Any, ...], *example: Any) -> Callable[..., Any]:
    """A kernel with its first arguments given, for calls so short that dispatch would show.

    The types are worked out once, here. Later arguments must be of the types in `example`.
    """
    signature = tuple(numba.typeof(argument) for argument in (*fixed, *example))
    return partial(compiled.compile(signature), *fixed)


def _cached(function: Function, **options: bool) -> Function:
    with _config_lock:
        others, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
        try:
            compiled = numba.njit(**_OPTIONS, **options, nogil=True, cache=True)(function)
        finally:
            numba.config.CACHE_DIR = others
    return cast(Function, compiled)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why the first run is slow."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].__module__.startswith("roadroute."):
            self.said = True
            logging.getLogger("roadroute").info(
                "Compiling the routing kernels. This happens once and takes under half a minute."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
