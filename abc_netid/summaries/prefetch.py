"""A hint to the processor's cache, for which Numba has no word."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from abc_netid.summaries.search.bits import instruction


@instruction(types.none)
def prefetch(builder: Any, array: Any, index: Any) -> None:
    """Start to load array[index], without waiting. An index past the end does no harm."""
    address = builder.bitcast(builder.gep(array, [index]), ir.IntType(8).as_pointer())
    number = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
    for_reading, keep_close, as_data = number(0), number(3), number(1)
    call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(call, [address, for_reading, keep_close, as_data])
