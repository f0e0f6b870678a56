"""SIMD for Numba. A `Lanes` is sixteen float32s, int32s or booleans that a kernel treats as one value.

They are LLVM's own vectors, so they compile to whatever the processor has: AVX-512, AVX2 or NEON. Operators work on
them, and a scalar operand is broadcast. Memory is reached through raw pointers, which cost no reference counting and
check nothing: the caller of `pointer` must keep the array alive.

Each intrinsic below is called by Numba with the types of its arguments. It returns a signature, and a function that
emits the LLVM code.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16

Lanes = Any
Pointer = Any
Triple = tuple[Any, Any, Any]
"""A 3-vector of scalars or of lanes."""

_INT = ir.IntType(32)
_ELEMENTS = {types.float32: ir.FloatType(), types.int32: _INT, types.boolean: ir.IntType(1)}


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(_ELEMENTS[kind.element], LANES))


def _common_type(*numba_types: Any) -> Any:
    """The type to which some operands are promoted: lanes if any operand is lanes, float if any is a float."""
    elements = [getattr(kind, "element", kind) for kind in numba_types]
    if any(isinstance(each, types.Float) for each in elements):
        return _same_width(types.float32, *numba_types)
    if all(isinstance(each, types.Boolean) for each in elements):
        return _same_width(types.boolean, *numba_types)
    return _same_width(types.int32, *numba_types)


def _same_width(element: Any, *numba_types: Any) -> Any:
    """Return lanes of `element` if any of the types is lanes, and otherwise the scalar `element`."""
    return _LanesType(element) if any(isinstance(kind, _LanesType) for kind in numba_types) else element


def _is_float(kind: Any) -> bool:
    return isinstance(getattr(kind, "element", kind), types.Float)


def _constant_ints(indices: Any) -> Any:
    return ir.Constant(ir.VectorType(_INT, len(indices)), list(indices))


def _cast(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    """Convert a value to another type. A scalar is broadcast to lanes."""
    if isinstance(kind, _LanesType):
        return value if kind == wanted else builder.sitofp(value, context.get_value_type(wanted))
    if not isinstance(wanted, _LanesType):
        return context.cast(builder, value, kind, wanted)
    blank = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    one = builder.insert_element(blank, context.cast(builder, value, kind, wanted.element), _INT(0))
    return builder.shuffle_vector(one, blank, _constant_ints([0] * LANES))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """A lowering that promotes the arguments to their common type, and calls `emit(builder, floating, *values)`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        common = _common_type(*signature.args)
        cast = [_cast(context, builder, *pair, common) for pair in zip(values, signature.args, strict=True)]
        return emit(builder, _is_float(common), *cast)

    return lower


def _overload_operator(symbol: Any, emit: Callable[..., Any], *, compares: bool = False) -> None:
    def typer(a: Any, b: Any) -> Any:
        if isinstance(a, _LanesType) or isinstance(b, _LanesType):
            return _LanesType(types.boolean) if compares else _common_type(a, b)
        return None

    type_callable(symbol)(lambda context: typer)
    for pair in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(symbol, *pair)(_lowering(emit))


def _arithmetic(name: str) -> Callable[..., Any]:
    def emit(builder: Any, floating: bool, a: Any, b: Any) -> Any:
        return getattr(builder, f"f{name}")(a, b, flags=("contract",)) if floating else getattr(builder, name)(a, b)

    return emit


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, floating, a, b: (builder.fcmp_ordered if floating else builder.icmp_signed)(sign, a, b)


for _name, _code in {
    "add": "add",
    "sub": "sub",
    "mul": "mul",
    "truediv": "div",
    "and_": "and_",
    "or_": "or_",
    "xor": "xor",
    "lshift": "shl",
    "rshift": "lshr",
}.items():
    _overload_operator(getattr(operator, _name), _arithmetic(_code))
for _name, _code in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _overload_operator(getattr(operator, _name), _comparison(_code), compares=True)


def _call_intrinsic(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _math_intrinsic(name: str) -> Callable[..., Any]:
    def emit(builder: Any, floating: bool, a: Any) -> Any:
        suffix = f"v{LANES}f32" if isinstance(a.type, ir.VectorType) else "f32"
        return _call_intrinsic(builder, f"llvm.{name}.{suffix}", a.type, a)

    return _lowering(emit)


def _select_by(sign: str) -> Callable[..., Any]:
    return _lowering(lambda builder, floating, a, b: builder.select(_comparison(sign)(builder, floating, a, b), a, b))


def _intrinsic(function: Callable[..., Any]) -> Any:
    """Numba's decorator, with a type that mypy accepts."""
    return intrinsic(function)


# These work on scalars as well.


@_intrinsic
def min(typing: Any, a: Any, b: Any) -> Any:
    """Where either is NaN, this and `max` return `b`."""
    return _common_type(a, b)(a, b), _select_by("<")


@_intrinsic
def max(typing: Any, a: Any, b: Any) -> Any:
    return _common_type(a, b)(a, b), _select_by(">")


@_intrinsic
def abs(typing: Any, a: Any) -> Any:
    return _common_type(a)(a), _math_intrinsic("fabs")


@_intrinsic
def sqrt(typing: Any, a: Any) -> Any:
    return _common_type(a)(a), _math_intrinsic("sqrt")


@_intrinsic
def floor(typing: Any, a: Any) -> Any:
    return _common_type(a)(a), _math_intrinsic("floor")


@_intrinsic
def ceil(typing: Any, a: Any) -> Any:
    return _common_type(a)(a), _math_intrinsic("ceil")


@_intrinsic
def to_int(typing: Any, a: Any) -> Any:
    """Truncate floats to ints. A value out of range gives an arbitrary int."""

    def emit(builder: Any, floating: bool, value: Any) -> Any:
        kind = ir.VectorType(_INT, LANES) if isinstance(a, _LanesType) else _INT
        ints = builder.fptosi(value, kind)
        # Unfrozen, an overflow would be poison, and LLVM could drop the mask that keeps an index in bounds.
        frozen = ir.instructions.Instruction(builder.block, kind, "freeze", [ints])
        builder._insert(frozen)
        return frozen

    return _same_width(types.int32, a)(a), _lowering(emit)


@_intrinsic
def where(typing: Any, mask: Any, a: Any, b: Any) -> Any:
    result = _common_type(mask, a, b)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        yes, no = (_cast(context, builder, values[n], signature.args[n], result) for n in (1, 2))
        return builder.select(values[0], yes, no)

    return result(mask, a, b), lower


# These are for lanes alone.


@_intrinsic
def splat(typing: Any, a: Any) -> Any:
    """Broadcast a scalar to every lane."""
    result = _LanesType(_common_type(a))
    return result(a), lambda context, builder, signature, values: _cast(context, builder, values[0], a, result)


@_intrinsic
def lane_ids(typing: Any) -> Any:
    """The ints 0 to 15."""
    return _LanesType(types.int32)(), lambda *_: _constant_ints(range(LANES))


@_intrinsic
def bitcast_to_int(typing: Any, a: Any) -> Any:
    """The bits of floats, as ints."""
    ints = ir.VectorType(_INT, LANES)
    return _LanesType(types.int32)(a), lambda context, builder, signature, values: builder.bitcast(values[0], ints)


@_intrinsic
def bitcast_to_float(typing: Any, a: Any) -> Any:
    """The inverse of `bitcast_to_int`."""
    floats = ir.VectorType(ir.FloatType(), LANES)
    return _LanesType(types.float32)(a), lambda context, builder, signature, values: builder.bitcast(values[0], floats)


@_intrinsic
def bitmask(typing: Any, mask: Any) -> Any:
    """An int whose bit n is set if lane n is true."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(mask), lower


@_intrinsic
def lowest_bit(typing: Any, number: Any) -> Any:
    """The index of the lowest set bit of an int that is not 0."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.cttz(*values, cgutils.true_bit)


@_intrinsic
def pointer(typing: Any, array: Any) -> Any:
    """A pointer to the first element of a contiguous array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    return (types.CPointer(array.dtype)(array), lower) if array.layout == "C" else None


@_intrinsic
def offset(typing: Any, start: Any, count: Any) -> Any:
    """A pointer that is `count` elements further on."""
    return start(start, types.int64), lambda context, builder, signature, values: builder.gep(values[0], values[1:])


@_intrinsic
def align(typing: Any, start: Any) -> Any:
    """Round a pointer up to the start of a cache line, which skips fewer than sixteen floats."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.ptrtoint(values[0], ir.IntType(64))
        return builder.inttoptr(builder.and_(builder.add(address, address.type(63)), address.type(-64)), values[0].type)

    return start(start), lower


@_intrinsic
def fetch_increment(typing: Any, counter: Any) -> Any:
    """Atomically add 1 to an int64 that threads share. Returns its old value."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.atomic_rmw("add", values[0], ir.IntType(64)(1), "monotonic")

    return types.int64(counter), lower


def _pointer_cast(start: Any, element: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(signature.return_type))

    return types.CPointer(element)(start), lower


@_intrinsic
def as_int32(typing: Any, start: Any) -> Any:
    """The same memory, read as int32s."""
    return _pointer_cast(start, types.int32)


@_intrinsic
def as_int64(typing: Any, start: Any) -> Any:
    return _pointer_cast(start, types.int64)


@_intrinsic
def as_uint8(typing: Any, start: Any) -> Any:
    return _pointer_cast(start, types.uint8)


def _address(builder: Any, start: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(start, [index]), kind.as_pointer())


@_intrinsic
def load(typing: Any, start: Any, index: Any) -> Any:
    """Sixteen consecutive elements."""
    result = _LanesType(start.dtype)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(builder, values[0], values[1], context.get_value_type(result)), align=4)

    return result(start, types.int64), lower


@_intrinsic
def load_quarters(typing: Any, start: Any, index: Any) -> Any:
    """Four elements from each of four neighbouring runs of sixteen."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.gep(values[0], values[1:])
        quarter = ir.VectorType(_ELEMENTS[start.dtype], 4)
        a, b, c, d = (builder.load(_address(builder, first, _INT(LANES * n), quarter), align=4) for n in range(4))
        halves = (builder.shuffle_vector(*pair, _constant_ints(range(8))) for pair in ((a, b), (c, d)))
        return builder.shuffle_vector(*halves, _constant_ints(range(LANES)))

    return _LanesType(start.dtype)(start, types.int64), lower


@_intrinsic
def gather(typing: Any, start: Any, indices: Any) -> Any:
    """The elements at some indices. Bytes are widened to ints, and their array needs three bytes of padding."""
    result = _LanesType(_common_type(start.dtype))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.get_value_type(result)
        places = builder.gep(values[0], values[1:], source_etype=context.get_data_type(start.dtype))
        places.type = ir.VectorType(values[0].type, LANES)
        name = f"llvm.masked.gather.v{LANES}{'f32' if _is_float(result) else 'i32'}.v{LANES}p0"
        every = ir.Constant(ir.VectorType(ir.IntType(1), LANES), [1] * LANES)
        found = _call_intrinsic(builder, name, kind, places, _INT(1), every, ir.Constant(kind, ir.Undefined))
        return builder.and_(found, _constant_ints([255] * LANES)) if start.dtype == types.uint8 else found

    return result(start, indices), lower


@_intrinsic
def prefetch(typing: Any, start: Any, index: Any) -> Any:
    """Prefetch the cache line that holds an element, which is soon to be written. Any index is safe."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = _address(builder, values[0], values[1], ir.IntType(8))
        _call_intrinsic(builder, "llvm.prefetch.p0", ir.VoidType(), place, _INT(0), _INT(2), _INT(1))

    return types.void(start, types.int64), lower


@_intrinsic
def store(typing: Any, start: Any, index: Any, value: Any) -> Any:
    """Write sixteen consecutive elements. Through a byte pointer, it writes the three low bytes of each int."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        lanes = _cast(context, builder, values[2], value, _LanesType(_common_type(start.dtype)))
        if start.dtype == types.uint8:
            wide = builder.bitcast(lanes, ir.VectorType(ir.IntType(8), 4 * LANES))
            lanes = builder.shuffle_vector(wide, wide, _constant_ints([n for n in range(4 * LANES) if n % 4 < 3]))
        builder.store(lanes, _address(builder, values[0], values[1], lanes.type), align=start.dtype.bitwidth // 8)

    return types.void(start, types.int64, value), lower
