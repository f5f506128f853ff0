"""Tensors and operators of the C library, which are released when Python drops them."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_double, c_int32, c_int64, c_void_p

from shim import TensorList, check, copied, described, library, wrapped

INTEGER, REAL, TEXT, INTEGERS, REALS = range(5)


class Attribute(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int32),
        ("count", c_int64),
        ("integers", POINTER(c_int64)),
        ("reals", POINTER(c_double)),
        ("text", c_char_p),
    )


class Tensor:
    def __init__(self, handle, *kept):
        self.handle = handle
        self.kept = kept

    def __del__(self):
        library.tenspan_release(self.handle)

    def array(self):
        return copied(self.handle)

    def address(self):
        return described(self.handle).data


def wrap(array):
    return Tensor(wrapped(array, read_only=False), array)


def attribute(name, value):
    if isinstance(value, str):
        return Attribute(name.encode(), TEXT, text=value.encode())
    if isinstance(value, float):
        return Attribute(name.encode(), REAL, 1, reals=(c_double * 1)(value))
    is_list = isinstance(value, list | tuple)
    numbers = value if is_list else [value]
    if any(isinstance(number, float) for number in numbers):
        return Attribute(name.encode(), REALS, len(numbers), reals=(c_double * len(numbers))(*numbers))
    return Attribute(name.encode(), INTEGERS if is_list else INTEGER, len(numbers), (c_int64 * len(numbers))(*numbers))


def resolved(name, attributes):
    settings = [attribute(*item) for item in attributes.items()]
    operator = c_void_p()
    array = (Attribute * len(settings))(*settings)
    check(library.tenspan_resolve(name.encode(), array, c_int64(len(settings)), None, byref(operator)))
    return operator


def taken_list(outputs, *kept):
    handles = [c_void_p(item) for item in outputs.items[: outputs.count]]
    for handle in handles:
        library.tenspan_retain(handle)
    library.tenspan_release_list(byref(outputs))
    return [Tensor(handle, *kept) for handle in handles]


def record(name, *inputs, **attributes):
    """All of the operator's outputs, which keep its inputs. An input of None is left out."""
    operator, outputs = resolved(name, attributes), TensorList()
    handles = (c_void_p * len(inputs))(*[each and each.handle for each in inputs])
    try:
        check(library.tenspan_run(operator, handles, c_int64(len(inputs)), None, byref(outputs)))
        return taken_list(outputs, *inputs)
    finally:
        library.tenspan_release_operator(operator)


def run(name, *arrays, **attributes):
    """All of the operator's outputs, from arrays and as arrays."""
    return [output.array() for output in record(name, *map(wrap, arrays), **attributes)]


def call(name, *inputs, into=None, **attributes):
    """The operator's first output. It may be a view of wrapped arrays, so it keeps those that its inputs keep."""
    operator, result = resolved(name, attributes), c_void_p()
    operands = ((c_void_p * len(inputs))(*[each.handle for each in inputs]), c_int64(len(inputs)))
    try:
        if into is not None:
            check(library.tenspan_apply_into(operator, *operands, into.handle))
            return into
        check(library.tenspan_apply(operator, *operands, byref(result)))
        return Tensor(result, *(inputs[0].kept if inputs else ()))
    finally:
        library.tenspan_release_operator(operator)


def variable(array):
    plain, handle = wrap(array), c_void_p()
    check(library.tenspan_variable(plain.handle, byref(handle)))
    return Tensor(handle, array)


def gradients(output, seed, variables):
    """Dense arrays. The graph is kept."""
    weights, found, arrays = wrap(seed), c_void_p(), []
    check(library.tenspan_differentiate(output.handle, weights.handle, True, byref(found)))
    try:
        for each in variables:
            handle = c_void_p()
            check(library.tenspan_dense_gradient(found, each.handle, byref(handle)))
            arrays.append(Tensor(handle).array())
        return arrays
    finally:
        library.tenspan_release_gradients(found)
