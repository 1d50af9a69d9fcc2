"""Numba's options, set in one place.

Kernels are cached beside their source, or in the user's cache folder where the install is
read-only, so each compiles once for an install.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, event
from numba.core.runtime import rtsys

from abc_netid.notes import note

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba's int() keeps a narrow or unsigned type, and each type compiles its own copy of a callee.
wide = cast(Callable[[Any], int], np.int64)

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_INLINE: dict[str, Any] = {
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_NO_COUNTS: dict[str, Any] = {"_nrt": False}

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"^from abc_netid([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _source_and_imports(file: Path) -> tuple[bytes, list[Path]]:
    source = file.read_bytes()
    imported: list[Path] = []
    for module, names in _IMPORT.findall(source):
        home = _PACKAGE.joinpath(*module.decode().split("."))
        inside = (home / f"{name}.py" for name in ["__init__", *re.findall(r"\w+", names.decode())])
        imported += filter(Path.is_file, inside) if home.is_dir() else [home.with_suffix(".py")]
    return source, imported


@cache
def _stamp(file: Path) -> str:
    """A hash of a file and of all our files that it imports, however indirectly."""
    files, digest = [file], hashlib.sha256()
    for each in files:
        source, imported = _source_and_imports(each)
        digest.update(source)
        files += [other for other in dict.fromkeys(imported) if other not in files]
    return digest.hexdigest()


class _Cache(caching.FunctionCache):
    """Numba's cache, with two changes. They reach into it, so its minor version is pinned."""

    def __init__(self, function: Callable[..., Any]):
        # Numba watches only the kernel's own file, and would keep stale code from the others.
        super().__init__(function)
        self._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename))

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # Machine code needs only the runtime. Numba would first import its whole compiler, and
        # SciPy with it, which takes a third of a second in every process.
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)


def kernel(function: Function) -> Function:
    """Compile a hot loop. It releases the GIL, and division by zero gives inf or NaN."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a small step that only kernels call, for LLVM to inline into them."""
    return cast(Function, numba.njit(**_OPTIONS, **_INLINE)(function))


def borrowing(function: Function) -> Function:
    """`inlined`, for a step that makes no array, and nor do its callees.

    Numba then keeps no reference counts, which for a tuple of arrays cost more than the step.
    """
    return cast(Function, numba.njit(**_OPTIONS, **_INLINE, **_NO_COUNTS)(function))


class _CompileNotice(event.Listener):
    """Says, once, why the first call is slow. A load from the cache raises no event."""

    said = False

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if not self.said and module.startswith("abc_netid."):
            self.said = True
            note("Compiling kernels for this processor (once for each install)...")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
