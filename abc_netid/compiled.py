"""Numba's options, set in one place.

Kernels are cached beside their source, or in the user's cache folder where the install is
read-only, so each compiles once for an install.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from abc_netid.notes import note

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile a hot loop. It releases the GIL, and division by zero gives inf or NaN."""
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a small step that only kernels call, for LLVM to inline into them."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))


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
