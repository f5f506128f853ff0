"""Teaches gdb to print Tenspan's tensors. Load it with `source tenspan_gdb.py`.

It only reads memory and calls nothing in the program, so it works on a core file too.
"""

import math
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import gdb

EDGE = 3
# NumPy's name and the struct module's code of each element type, in the order of tenspan::DType.
CODES = {
    "bool": "?", "int8": "b", "int16": "h", "int32": "i", "int64": "q", "uint8": "B", "uint16": "H", "uint32": "I",
    "uint64": "Q", "float16": "e", "bfloat16": "H", "float32": "f", "float64": "d",
    "complex64": "ff", "complex128": "dd",
}  # fmt: skip
SPARSE_ARRAYS = {
    "Csr": {"row_offsets": "major", "column_indices": "minor"},
    "Csc": {"column_offsets": "major", "row_indices": "minor"},
    "Coo": {"row_indices": "major", "column_indices": "minor"},
    "RowSparse": {"row_indices": "major"},
}


class NotConstructedError(Exception):
    """The value holds what no constructed one does."""


def plain_type(value: gdb.Value) -> gdb.Type:
    return value.type.strip_typedefs().unqualified()


def dtype_of(element: gdb.Type) -> str:
    element = element.strip_typedefs().unqualified()
    name, bits = str(element), 8 * element.sizeof
    if element.code == gdb.TYPE_CODE_BOOL:
        return "bool"
    if element.code == gdb.TYPE_CODE_FLT:
        return f"float{bits}"
    if "Half<" in name:
        return "bfloat16" if "Bfloat16" in name else "float16"
    if "complex" in name:
        return f"complex{bits}"
    return f"uint{bits}" if "unsigned" in name else f"int{bits}"


def real_text(number: float, code: str) -> str:
    """The fewest digits that give the same number again."""
    if not math.isfinite(number):
        return str(number)
    for digits in range(1, 17):
        rounded = float(f"{number:.{digits}g}")
        if is_stored_as(rounded, number, code):
            return repr(rounded).removesuffix(".0")
    return repr(number)


def is_stored_as(rounded: float, number: float, code: str) -> bool:
    try:
        return struct.pack(code, rounded) == struct.pack(code, number)
    except OverflowError:
        return False


def element_text(data: bytes, dtype: str) -> str:
    if dtype == "bfloat16":
        return f"{struct.unpack('f', bytes(2) + data)[0]:.4g}"
    code = CODES[dtype]
    parts = struct.unpack(code, data)
    if dtype.startswith("complex"):
        real, imaginary = (real_text(part, code[0]) for part in parts)
        return f"{real}{'' if imaginary.startswith('-') else '+'}{imaginary}j"
    return real_text(parts[0], code) if dtype.startswith("float") else str(parts[0]).lower()


def integers(array: gdb.Value, count: int) -> tuple[int, ...]:
    if not 0 <= count <= array.type.sizeof // 8:
        raise NotConstructedError
    return tuple(int(array[axis]) for axis in range(count))


def axes_of(axis_list: gdb.Value) -> tuple[int, ...]:
    return integers(axis_list["values_"], int(axis_list["size_"]))


@dataclass(frozen=True)
class View:
    """Strided elements in the program's memory."""

    dtype: str
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    # The device whose memory holds them, or None for the host's.
    device: int | None

    def described(self) -> str:
        return f"{self.dtype} {self.shape} {self.elements()}"

    def elements(self) -> str:
        """All of them, up to gdb's `print elements`, and else the edges."""
        if len(self.shape) != len(self.strides) or any(extent < 0 for extent in self.shape):
            raise NotConstructedError
        if self.device is not None:
            return f"on device {self.device} at {self.address:#x}"
        size, limit = math.prod(self.shape), gdb.parameter("print elements") or math.inf
        if size == 0:
            return "[]"
        if size <= limit:
            return self.nested(0, 0, size)
        shown = math.prod(min(extent, 2 * EDGE) for extent in self.shape)
        return self.nested(0, 0, EDGE if shown <= limit else 1)

    def nested(self, axis: int, offset: int, edge: int) -> str:
        if axis == len(self.shape):
            size = struct.calcsize(CODES[self.dtype])
            data = gdb.selected_inferior().read_memory(self.address + offset * size, size)
            return element_text(bytes(data), self.dtype)
        extent = self.shape[axis]
        places = [*range(extent)] if extent <= 2 * edge else [*range(edge), None, *range(extent - edge, extent)]
        step = self.strides[axis]
        words = ("..." if place is None else self.nested(axis + 1, offset + place * step, edge) for place in places)
        return f"[{', '.join(words)}]"


def on_device(value: gdb.Value) -> bool:
    return re.search(r"\btenspan::Cuda\b", str(plain_type(value))) is not None


def span_view(span: gdb.Value) -> View:
    state = span["state_"]
    if str(plain_type(state)).startswith("tenspan::TensorSpan<"):
        return span_view(state)
    data, layout = state["data_"], state["layout_"]
    device = int(state["device_"]) if on_device(span) else None
    dtype = dtype_of(plain_type(data).target())
    return View(dtype, int(data), axes_of(layout["shape_"]), axes_of(layout["strides_"]), device)


def fixed_span_text(span: gdb.Value) -> str:
    data, rank = span["data_"], span["extents_"].type.sizeof // 8
    shape, strides = integers(span["extents_"], rank), integers(span["strides_"], rank)
    device = 0 if on_device(span) else None
    return View(dtype_of(plain_type(data).target()), int(data), shape, strides, device).described()


def sparse_text(tensor: gdb.Value, layout: str) -> str:
    parts = tensor["parts_"]
    members = {**SPARSE_ARRAYS[layout], "values": "values"}
    views = {name: span_view(parts[member]["view_"]) for name, member in members.items()}
    arrays = ", ".join(f"{name} {view.elements()}" for name, view in views.items())
    return f"{layout} {views['values'].dtype} {axes_of(parts['shape'])} {arrays}"


def any_tensor_text(tensor: gdb.Value) -> str:
    if int(tensor["dtype_"]) >= len(CODES):
        raise NotConstructedError
    dtype, storage = list(CODES)[int(tensor["dtype_"])], tensor["storage_"].dereference()
    if not storage["is_dense"]:
        return f"sparse {dtype} {axes_of(tensor['other_shape_'])}"
    span = tensor["dense_"]["view_"]
    device = None if storage["on_host"] else int(span["state_"]["device_"])
    return replace(span_view(span), dtype=dtype, device=device).described()


def half_text(half: gdb.Value) -> str:
    return element_text(struct.pack("H", int(half["bits_"])), dtype_of(half.type))


DESCRIPTIONS: dict[str, Callable[..., str]] = {
    r"tenspan::Tensor<.*, tenspan::Dense<.*": lambda tensor: span_view(tensor["view_"]).described(),
    r"tenspan::Tensor<.*, tenspan::(Csr|Csc|Coo|RowSparse)<.*": sparse_text,
    r"tenspan::TensorSpan<.*>": lambda span: span_view(span).described(),
    r"tenspan::FixedSpan<.*>": fixed_span_text,
    r"tenspan::AnyTensor": any_tensor_text,
    r"tenspan::detail::exposed::AxisList<.*>": lambda axes: str(axes_of(axes)),
    r"tenspan::detail::(?:exposed::)?Half<.*>": half_text,
}


@dataclass
class Printer:
    """What gdb asks for a value's text."""

    describe: Callable[[], str]

    def to_string(self) -> str:
        try:
            return self.describe()
        except (NotConstructedError, gdb.MemoryError, OverflowError):
            return "<not constructed, or its memory is gone>"


def printer_for(value: gdb.Value) -> Printer | None:
    """Gives a printer if the value is one of Tenspan's."""
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    name = plain_type(value).tag or ""
    for pattern, describe in DESCRIPTIONS.items():
        if match := re.fullmatch(pattern, name):
            return Printer(partial(describe, value, *match.groups()))
    return None


gdb.pretty_printers.append(printer_for)
