"""A set of 512 sources, held in one vector of eight words.

Numba has no vector type, and does not find these instructions in a loop over words. LLVM lowers
the type to whatever the processor has, so there is one code path for all of them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from abc_netid.compiled import inlined

WORDS = 8
WIDTH = 64 * WORDS

Rows = NDArray[np.uint64]

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, WORDS)


class _BitsType(types.Type):
    pass


_BITS = _BitsType("abc_netid.Bits")


@register_model(_BitsType)
class _BitsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any):
        super().__init__(manager, numba_type, _VECTOR)


def instruction(result: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an operation for kernels out of a function that emits it.

    That function gets LLVM's builder and then the arguments: an array as the address of its data,
    and a whole number as a word.
    """

    def lowered(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            return context.make_array(kind)(context, builder, value).data
        return value if kind == _BITS else context.cast(builder, value, kind, types.uint64)

    def define(emit: Callable[..., Any]) -> Any:
        def typed(typing_context: Any, *kinds: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
                values = zip(kinds, cgutils.unpack_tuple(builder, arguments[0]), strict=True)
                return emit(builder, *(lowered(context, builder, *value) for value in values))

            return result(types.StarArgTuple.from_types(kinds)), generate

        typed.__name__ = emit.__name__
        return intrinsic(typed)

    return define


def _row(builder: Any, rows: Any, offset: Any) -> Any:
    """A row goes by the offset of its first word, which an address can scale at no cost."""
    return builder.bitcast(builder.gep(rows, [offset]), _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, bits: Any) -> Any:
    kind = ir.FunctionType(result, [_VECTOR])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [bits])


def _spread(builder: Any, word: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), word, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WORDS)(None))


@instruction(_BITS)
def load(builder: Any, rows: Any, offset: Any) -> Any:
    return builder.load(_row(builder, rows, offset), align=8, typ=_VECTOR)


@instruction(types.none)
def store(builder: Any, rows: Any, offset: Any, bits: Any) -> None:
    builder.store(bits, _row(builder, rows, offset), align=8)


@instruction(_BITS)
def empty(builder: Any) -> Any:
    return _VECTOR(None)


@instruction(_BITS)
def union(builder: Any, one: Any, other: Any) -> Any:
    return builder.or_(one, other)


@instruction(_BITS)
def common(builder: Any, one: Any, other: Any) -> Any:
    return builder.and_(one, other)


@instruction(types.boolean)
def differ(builder: Any, one: Any, other: Any) -> Any:
    words = builder.bitcast(builder.icmp_unsigned("!=", one, other), ir.IntType(WORDS))
    return builder.icmp_unsigned("!=", words, words.type(0))


@instruction(_BITS)
def add_sizes(builder: Any, sums: Any, bits: Any) -> Any:
    """Add to each word of `sums` the number of bits set in that word of `bits`."""
    return builder.add(sums, _call(builder, f"llvm.ctpop.v{WORDS}i64", _VECTOR, bits))


@instruction(_BITS)
def add_column(builder: Any, sums: Any, bits: Any, column: Any) -> Any:
    """Add to each byte of `sums` the bit at `column` in that byte of `bits`."""
    shifted = builder.lshr(bits, _spread(builder, column))
    return builder.add(sums, builder.and_(shifted, _spread(builder, _WORD(0x0101010101010101))))


@instruction(types.int64)
def total(builder: Any, sums: Any) -> Any:
    """The sum of the words."""
    return _call(builder, f"llvm.vector.reduce.add.v{WORDS}i64", _WORD, sums)


@instruction(_BITS)
def first(builder: Any, count: Any) -> Any:
    """The set of the sources 0, ..., count - 1."""
    wanted = builder.sub(_spread(builder, count), _VECTOR(list(range(0, WIDTH, 64))))
    ones = _VECTOR([-1] * WORDS)
    some = builder.xor(builder.shl(ones, wanted), ones)
    some = builder.select(builder.icmp_signed(">", wanted, _VECTOR([63] * WORDS)), ones, some)
    return builder.select(builder.icmp_signed(">", wanted, _VECTOR(None)), some, _VECTOR(None))


@instruction(types.none)
def insert(builder: Any, rows: Any, offset: Any, source: Any) -> None:
    """Put one source into one row."""
    place = builder.add(offset, builder.lshr(source, _WORD(6)))
    word = builder.gep(rows, [place])
    bit = builder.shl(_WORD(1), builder.and_(source, _WORD(63)))
    builder.store(builder.or_(builder.load(word), bit), word)


@inlined
def aligned(words: Rows) -> Rows:
    """Drop up to seven words from the front, so that each row has a cache line to itself."""
    return words[(-np.int64(words.ctypes.data) & 63) >> 3 :]
