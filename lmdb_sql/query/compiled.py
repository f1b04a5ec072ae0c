"""Compiles the back-off rule and its loops with numba. Importing this takes a third of a second.

The code is compiled without numba's run-time, so it allocates nothing and counts no references:
arrays come from the caller or lie on the stack. It checks every index, and runs without the GIL.
"""

import inspect
import sys
import zlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, overload_method, register_jitable, type_callable

from lmdb_sql.core.jit import jitted
from lmdb_sql.query import arrays, backoff, beam, kenlm_layouts, kenlm_trie, loops

_OPTIONS = {"_nrt": False, "boundscheck": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = _OPTIONS | {"forceinline": True}
# numba notices a change only in the file of the function that it was given.
_VERSION = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def _on_stack(function: Callable[[], Any], size: int, kind: Any) -> None:
    """In compiled code, the function gives an array that lasts until its caller returns."""
    array_type = types.Array(kind, 1, "C")
    type_callable(function)(lambda context: lambda: array_type)

    @lower_builtin(function)
    def allocate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, width = context.make_array(array_type)(context, builder), kind.bitwidth // 8
        data = cgutils.alloca_once(builder, context.get_data_type(kind), size)
        length, stride = (context.get_constant(types.intp, number) for number in (size, width))
        context.populate_array(
            array, data=data, shape=[length], strides=[stride], itemsize=stride, meminfo=None
        )
        return array._getvalue()


type_callable(arrays.prefetch)(lambda context: lambda array, place: types.none)


@lower_builtin(arrays.prefetch, types.Array, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
    flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # To be read, and kept; it is data.
    kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
    intrinsic = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(intrinsic, [address, *flags])
    return context.get_dummy_value()


def _register_method(method: Callable[..., Any]) -> None:
    """Serves all named tuples that have such a method. None may have a field of its name."""

    @wraps(method)
    def method_of(self: Any, *arguments: Any) -> Any:
        return getattr(self.instance_class, method.__name__, None)

    overload_method(types.BaseNamedTuple, method.__name__, jit_options=_INLINED)(method_of)


_METHODS: set[str] = set()
_ON_STACK = {
    backoff.new_state: (backoff.STATE_SIZE, numba.int64),
    loops.short_ids: (loops.SHORT_TOKENS, numba.int32),
    loops.short_logs: (loops.SHORT_TOKENS, numba.float64),
}


@cache
def register(module: ModuleType) -> None:
    """Lets compiled code call the module's functions, and the methods of its named tuples."""
    for thing in vars(module).values():
        if getattr(thing, "__module__", None) != module.__name__:
            continue
        if inspect.isfunction(thing) and thing in _ON_STACK:
            _on_stack(thing, *_ON_STACK[thing])
        elif inspect.isfunction(thing) and thing is not arrays.prefetch:
            register_jitable(**_INLINED)(thing)
        elif inspect.isclass(thing) and issubclass(thing, tuple):
            methods = {name for name, one in vars(thing).items() if inspect.isfunction(one)}
            for name in methods - _METHODS:
                if not name.startswith("_"):
                    _register_method(getattr(thing, name))
            _METHODS.update(methods)


@cache
def compiled(function: Callable[..., Any], variant: str, releases_gil: bool) -> Any:
    """Each variant has a file of its own in numba's cache, so that processes do not race in it."""
    register(sys.modules[function.__module__])
    copy = FunctionType(function.__code__, function.__globals__, function.__name__)
    copy.__qualname__ = f"{function.__name__}_{variant}_{_VERSION:x}"
    return jitted(copy, nogil=releases_gil, **_OPTIONS)


def _as_writable(kind: Any) -> Any:
    """So that arrays in memory and those of a file, which are read-only, share their code."""
    if isinstance(kind, types.BaseNamedTuple):
        return types.BaseTuple.from_types(list(map(_as_writable, kind)), kind.instance_class)
    return kind.copy(readonly=False) if isinstance(kind, types.Array) else kind


def entry_point(function: Callable[..., Any], *arguments: Any) -> Any:
    """The function, for arguments of just these types. Not checking them saves a microsecond."""
    signature = tuple(_as_writable(numba.typeof(argument)) for argument in arguments)
    # Taking the GIL back would cost a short call more than the call does.
    is_long = any(isinstance(one, np.ndarray | beam.Graph) for one in arguments)
    variant = f"{zlib.crc32(str(signature).encode()):x}"
    return compiled(function, variant, is_long).compile(signature)


for _module in (arrays, backoff, loops, kenlm_layouts, kenlm_trie):
    register(_module)
