"""`Lanes`: sixteen float32s, int32s or truths that kernels treat as one value.

They are LLVM's own vectors, so they become whatever the processor has: AVX-512, AVX2 or NEON. Operators work on them,
and a plain number on either side stands for sixteen of itself. Memory is reached through bare pointers, which cost no
reference counting and check nothing: whoever takes a `pointer` must keep its array alive.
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


def _common(*kinds: Any) -> Any:
    """The type in which some values meet: lanes if any is, and floats if any is."""
    elements = [getattr(kind, "element", kind) for kind in kinds]
    element = types.boolean if all(isinstance(each, types.Boolean) for each in elements) else types.int32
    return _like(types.float32 if any(isinstance(each, types.Float) for each in elements) else element, *kinds)


def _like(element: Any, *kinds: Any) -> Any:
    return _LanesType(element) if any(isinstance(kind, _LanesType) for kind in kinds) else element


def _is_float(kind: Any) -> bool:
    return isinstance(getattr(kind, "element", kind), types.Float)


def _order(indices: Any) -> Any:
    return ir.Constant(ir.VectorType(_INT, len(indices)), list(indices))


def _cast(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    if isinstance(kind, _LanesType):
        return value if kind == wanted else builder.sitofp(value, context.get_value_type(wanted))
    if not isinstance(wanted, _LanesType):
        return context.cast(builder, value, kind, wanted)
    blank = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    one = builder.insert_element(blank, context.cast(builder, value, kind, wanted.element), _INT(0))
    return builder.shuffle_vector(one, blank, _order([0] * LANES))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code that brings the arguments to their common type, and then calls `emit(builder, floating, *values)`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        common = _common(*signature.args)
        cast = [_cast(context, builder, *pair, common) for pair in zip(values, signature.args, strict=True)]
        return emit(builder, _is_float(common), *cast)

    return lower


def _define(symbol: Any, emit: Callable[..., Any], *, compares: bool = False) -> None:
    def typer(a: Any, b: Any) -> Any:
        if isinstance(a, _LanesType) or isinstance(b, _LanesType):
            return _LanesType(types.boolean) if compares else _common(a, b)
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
    _define(getattr(operator, _name), _arithmetic(_code))
for _name, _code in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define(getattr(operator, _name), _comparison(_code), compares=True)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _mathematical(name: str) -> Callable[..., Any]:
    def emit(builder: Any, floating: bool, a: Any) -> Any:
        return _call(builder, f"llvm.{name}.{f'v{LANES}' * isinstance(a.type, ir.VectorType)}f32", a.type, a)

    return _lowering(emit)


def _choice(sign: str) -> Callable[..., Any]:
    return _lowering(lambda builder, floating, a, b: builder.select(_comparison(sign)(builder, floating, a, b), a, b))


def _primitive(function: Callable[..., Any]) -> Any:
    """The function gets types, after Numba's context, and gives a signature and what emits the code."""
    return intrinsic(function)


# These work on plain numbers as well.


@_primitive
def least(typing: Any, a: Any, b: Any) -> Any:
    """Where either is NaN, this and `most` give `b`."""
    return _common(a, b)(a, b), _choice("<")


@_primitive
def most(typing: Any, a: Any, b: Any) -> Any:
    return _common(a, b)(a, b), _choice(">")


@_primitive
def magnitude(typing: Any, a: Any) -> Any:
    return _common(a)(a), _mathematical("fabs")


@_primitive
def root(typing: Any, a: Any) -> Any:
    return _common(a)(a), _mathematical("sqrt")


@_primitive
def floor(typing: Any, a: Any) -> Any:
    return _common(a)(a), _mathematical("floor")


@_primitive
def ceil(typing: Any, a: Any) -> Any:
    return _common(a)(a), _mathematical("ceil")


@_primitive
def whole(typing: Any, a: Any) -> Any:
    """Floats as ints, rounded towards zero. One that does not fit gives any int."""

    def emit(builder: Any, floating: bool, value: Any) -> Any:
        kind = ir.VectorType(_INT, LANES) if isinstance(a, _LanesType) else _INT
        ints = builder.fptosi(value, kind)
        # Unfrozen, an overflow would be poison, and LLVM could drop the mask that keeps an index in bounds.
        frozen = ir.instructions.Instruction(builder.block, kind, "freeze", [ints])
        builder._insert(frozen)
        return frozen

    return _like(types.int32, a)(a), _lowering(emit)


@_primitive
def where(typing: Any, truth: Any, a: Any, b: Any) -> Any:
    result = _common(truth, a, b)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        yes, no = (_cast(context, builder, values[n], signature.args[n], result) for n in (1, 2))
        return builder.select(values[0], yes, no)

    return result(truth, a, b), lower


# These are for lanes alone.


@_primitive
def spread(typing: Any, a: Any) -> Any:
    """A number in every lane."""
    result = _LanesType(_common(a))
    return result(a), lambda context, builder, signature, values: _cast(context, builder, values[0], a, result)


@_primitive
def lane_numbers(typing: Any) -> Any:
    return _LanesType(types.int32)(), lambda *_: _order(range(LANES))


@_primitive
def float_bits(typing: Any, a: Any) -> Any:
    """The bits of floats, as ints."""
    ints = ir.VectorType(_INT, LANES)
    return _LanesType(types.int32)(a), lambda context, builder, signature, values: builder.bitcast(values[0], ints)


@_primitive
def bits_float(typing: Any, a: Any) -> Any:
    """Undoes `float_bits`."""
    floats = ir.VectorType(ir.FloatType(), LANES)
    return _LanesType(types.float32)(a), lambda context, builder, signature, values: builder.bitcast(values[0], floats)


@_primitive
def bits(typing: Any, truths: Any) -> Any:
    """An int whose bit n is set if lane n is true."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(truths), lower


@_primitive
def lowest_bit(typing: Any, number: Any) -> Any:
    """Which is the lowest set bit of an int that is not 0."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.cttz(*values, cgutils.true_bit)


@_primitive
def pointer(typing: Any, array: Any) -> Any:
    """To the first element of a contiguous array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    return (types.CPointer(array.dtype)(array), lower) if array.layout == "C" else None


@_primitive
def ahead(typing: Any, start: Any, count: Any) -> Any:
    """A pointer that is `count` elements further on."""
    return start(start, types.int64), lambda context, builder, signature, values: builder.gep(values[0], values[1:])


@_primitive
def aligned(typing: Any, start: Any) -> Any:
    """The first place from a pointer on at which a line of the cache begins. It is less than sixteen floats on."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.ptrtoint(values[0], ir.IntType(64))
        return builder.inttoptr(builder.and_(builder.add(address, address.type(63)), address.type(-64)), values[0].type)

    return start(start), lower


@_primitive
def claim(typing: Any, counter: Any) -> Any:
    """Add 1 to an int64 that threads share. Gives what it was."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.atomic_rmw("add", values[0], ir.IntType(64)(1), "monotonic")

    return types.int64(counter), lower


def _recast(start: Any, element: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(signature.return_type))

    return types.CPointer(element)(start), lower


@_primitive
def as_ints(typing: Any, start: Any) -> Any:
    """The same memory, read as int32s."""
    return _recast(start, types.int32)


@_primitive
def as_longs(typing: Any, start: Any) -> Any:
    return _recast(start, types.int64)


@_primitive
def as_bytes(typing: Any, start: Any) -> Any:
    return _recast(start, types.uint8)


def _address(builder: Any, start: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(start, [index]), kind.as_pointer())


@_primitive
def load(typing: Any, start: Any, index: Any) -> Any:
    result = _LanesType(start.dtype)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(builder, values[0], values[1], context.get_value_type(result)), align=4)

    return result(start, types.int64), lower


@_primitive
def load_quarters(typing: Any, start: Any, index: Any) -> Any:
    """Four elements from each of four neighbouring runs of sixteen."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, quarter = builder.gep(values[0], values[1:]), ir.VectorType(_ELEMENTS[start.dtype], 4)
        a, b, c, d = (builder.load(_address(builder, first, _INT(LANES * n), quarter), align=4) for n in range(4))
        halves = (builder.shuffle_vector(*pair, _order(range(8))) for pair in ((a, b), (c, d)))
        return builder.shuffle_vector(*halves, _order(range(LANES)))

    return _LanesType(start.dtype)(start, types.int64), lower


@_primitive
def gather(typing: Any, start: Any, indices: Any) -> Any:
    """The elements at some indices. Bytes come as ints, and need three spare bytes after the last."""
    result = _LanesType(_common(start.dtype))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.get_value_type(result)
        places = builder.gep(values[0], values[1:], source_etype=context.get_data_type(start.dtype))
        places.type = ir.VectorType(values[0].type, LANES)
        name = f"llvm.masked.gather.v{LANES}{'f32' if _is_float(result) else 'i32'}.v{LANES}p0"
        every = ir.Constant(ir.VectorType(ir.IntType(1), LANES), [1] * LANES)
        found = _call(builder, name, kind, places, _INT(1), every, ir.Constant(kind, ir.Undefined))
        return builder.and_(found, _order([255] * LANES)) if start.dtype == types.uint8 else found

    return result(start, indices), lower


@_primitive
def prefetch(typing: Any, start: Any, index: Any) -> Any:
    """Ask for the line of memory that holds an element, which is soon to be written. Any index is safe."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = _address(builder, values[0], values[1], ir.IntType(8))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), place, _INT(0), _INT(2), _INT(1))

    return types.void(start, types.int64), lower


@_primitive
def store(typing: Any, start: Any, index: Any, value: Any) -> Any:
    """Through a pointer to bytes, the three low bytes of each int are stored end to end."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        lanes = _cast(context, builder, values[2], value, _LanesType(_common(start.dtype)))
        if start.dtype == types.uint8:
            wide = builder.bitcast(lanes, ir.VectorType(ir.IntType(8), 4 * LANES))
            lanes = builder.shuffle_vector(wide, wide, _order([n for n in range(4 * LANES) if n % 4 < 3]))
        builder.store(lanes, _address(builder, values[0], values[1], lanes.type), align=start.dtype.bitwidth // 8)

    return types.void(start, types.int64, value), lower
