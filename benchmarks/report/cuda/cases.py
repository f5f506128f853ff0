"""The rows: their inputs, and how PyTorch computes them. benchmarks/cuda has the other forms, by the same names."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch

ELEMENTWISE = "elementwise"
REDUCTION = "reduction"
OTHER = "other"
MATMUL = "matmul"
LINALG = "linalg"
FOURIER = "fft"
SMALL = "small"


@dataclass(frozen=True)
class Sizes:
    """The extents from which every row's shapes are made."""

    rows: int
    columns: int
    product: tuple[int, int, int]
    batched: tuple[int, int, int, int]


# A float matrix of these is 512 MiB: about nine times the largest level 2 cache.
FULL = {
    "round": Sizes(16384, 8192, (4096, 4096, 4096), (128, 512, 512, 512)),
    "odd": Sizes(16381, 8209, (4093, 4099, 4091), (127, 509, 521, 503)),
}
TINY = {"round": Sizes(32, 256, (16, 16, 16), (4, 8, 8, 8)), "odd": Sizes(31, 263, (13, 19, 11), (3, 5, 9, 7))}


@dataclass(frozen=True)
class Input:
    """Normal random numbers, or if `bound` is given, random integers below it.

    With `dominant`, a square matrix gets a diagonal so large that either triangle is that of a definite matrix.
    """

    shape: tuple[int, ...]
    dtype: torch.dtype = torch.float32
    bound: int = 0
    dominant: bool = False

    def make(self, device: str) -> torch.Tensor:
        """New random elements."""
        if self.bound:
            return torch.randint(self.bound, self.shape, dtype=self.dtype, device=device)
        values = torch.randn(self.shape, dtype=self.dtype, device=device)
        if self.dominant:
            values.diagonal(0, -2, -1).add_(8 * self.shape[-1] ** 0.5)
        return values


@dataclass(frozen=True)
class Case:
    """One row at one set of sizes. `tolerance` is relative to an element's magnitude plus the mean magnitude."""

    group: str
    operation: str
    title: str
    inputs: list[Input]
    peer: Callable[..., torch.Tensor]
    tolerance: float = 0
    tf32: bool = False


def _elementwise(sizes: Sizes) -> Iterator[Case]:
    shape = (sizes.rows, sizes.columns)
    matrix, short_rows = Input(shape), Input((sizes.rows * sizes.columns // 3, 3))
    yield Case(ELEMENTWISE, "add", "a + b", [matrix, matrix], torch.add)
    yield Case(ELEMENTWISE, "multiply_add", "a * b + c by map", [matrix] * 3, lambda a, b, c: c.addcmul(a, b), 1e-6)
    yield Case(ELEMENTWISE, "exp", "exp", [matrix], torch.exp, 1e-6)
    yield Case(ELEMENTWISE, "tanh", "tanh", [matrix], torch.tanh, 1e-6)
    yield Case(ELEMENTWISE, "add", "a + row", [matrix, Input((sizes.columns,))], torch.add)
    yield Case(ELEMENTWISE, "add", "a + column", [matrix, Input((sizes.rows, 1))], torch.add)
    yield Case(ELEMENTWISE, "add", "a + short row", [short_rows, Input((3,))], torch.add)
    yield Case(ELEMENTWISE, "astype", "astype float16", [matrix], torch.Tensor.half)
    yield Case(ELEMENTWISE, "add_float16", "a + b in float16", [Input(shape, torch.float16)] * 2, torch.add)
    yield Case(ELEMENTWISE, "add_bfloat16", "a + b in bfloat16", [Input(shape, torch.bfloat16)] * 2, torch.add)


def _reductions(sizes: Sizes) -> Iterator[Case]:
    shape = (sizes.rows, sizes.columns)
    matrix, short_rows = Input(shape), Input((sizes.rows * 128, sizes.columns // 128 + sizes.columns % 2))
    halves = Input(shape, torch.float16)
    yield Case(REDUCTION, "sum_inner", "sum of each row", [matrix], lambda a: a.sum(-1), 1e-4)
    yield Case(REDUCTION, "sum_inner", "sum of each short row", [short_rows], lambda a: a.sum(-1), 1e-4)
    yield Case(REDUCTION, "sum_inner_float16", "sum of each row in float16", [halves], lambda a: a.sum(-1), 2e-3)
    yield Case(REDUCTION, "sum_outer", "sum of each column", [matrix], lambda a: a.sum(0), 1e-4)
    yield Case(REDUCTION, "sum_outer", "sum of each of a few columns", [short_rows], lambda a: a.sum(0), 1e-4)
    yield Case(REDUCTION, "sum_all", "sum of all", [matrix], torch.sum, 1e-3)
    yield Case(REDUCTION, "argmax", "argmax of each row", [matrix], lambda a: a.argmax(-1))


def _transposed(a: torch.Tensor) -> torch.Tensor:
    return a.mT.contiguous()


def _others(sizes: Sizes) -> Iterator[Case]:
    rows, columns = sizes.rows, sizes.columns
    matrix, narrow = Input((rows, columns)), Input((rows * 8, columns // 8 + columns % 2))
    half, line = Input((rows // 2, columns)), Input((rows // 2 * columns,))
    indices = Input((rows * 8,), torch.int64, bound=rows * 8)
    yield Case(OTHER, "transpose", "transposed copy", [matrix], _transposed)
    yield Case(OTHER, "transpose", "channels last to first", [Input((rows // 8, columns * 3, 3))], _transposed)
    yield Case(OTHER, "softmax", "softmax of long rows", [matrix], lambda a: a.softmax(-1), 1e-5)
    yield Case(OTHER, "softmax", "softmax of rows", [narrow], lambda a: a.softmax(-1), 1e-5)
    yield Case(OTHER, "cumsum", "cumsum along rows", [matrix], lambda a: a.cumsum(-1), 1e-3)
    yield Case(OTHER, "cumsum_outer", "cumsum along columns", [matrix], lambda a: a.cumsum(0), 1e-3)
    yield Case(OTHER, "cumsum", "cumsum of a vector", [line], lambda a: a.cumsum(-1), 1e-3)
    yield Case(OTHER, "take", "take of rows", [narrow, indices], lambda a, chosen: a.index_select(0, chosen))
    yield Case(OTHER, "sort", "sort of rows", [half], lambda a: a.sort(stable=True).values)
    yield Case(OTHER, "argsort", "argsort of a vector", [line], lambda a: a.argsort(stable=True))
    yield Case(OTHER, "topk", "top 16 of each row", [half], lambda a: a.topk(16).values)


def _products(sizes: Sizes) -> Iterator[Case]:
    def operands(extents: tuple[int, ...], dtype: torch.dtype = torch.float32) -> list[Input]:
        *batch, m, k, n = extents
        return [Input((*batch, m, k), dtype), Input((*batch, k, n), dtype)]

    for kind, extents in (("matmul", sizes.product), ("batched matmul", sizes.batched)):
        yield Case(MATMUL, "matmul", kind, operands(extents), torch.matmul, 1e-4)
        yield Case(MATMUL, "matmul_tf32", f"{kind} in TF32", operands(extents), torch.matmul, 1e-2, tf32=True)
        yield Case(MATMUL, "matmul_float16", f"{kind} in float16", operands(extents, torch.float16), torch.matmul, 1e-2)


def _linear_algebra(sizes: Sizes) -> Iterator[Case]:
    size, count = sizes.batched[1], sizes.rows
    square, many = Input((size, size), dominant=True), Input((count, 8, 8), dominant=True)
    tall = Input((4 * size, size))
    for title, matrices in (("", square), ("batched ", many)):
        sides = Input((*matrices.shape[:-1], 1))
        yield Case(LINALG, "solve", f"{title}solve", [matrices, sides], torch.linalg.solve, 1e-4)
        yield Case(LINALG, "cholesky", f"{title}cholesky", [matrices], torch.linalg.cholesky, 1e-4)
    yield Case(LINALG, "qr", "qr", [tall], lambda a: torch.linalg.qr(a).R.abs(), 1e-3)
    yield Case(LINALG, "eigh", "eigh", [square], lambda a: torch.linalg.eigh(a).eigenvalues, 1e-3)
    yield Case(LINALG, "svd", "svd", [tall], lambda a: torch.linalg.svd(a, full_matrices=False).S, 1e-3)


def _fourier(sizes: Sizes) -> Iterator[Case]:
    signals = [Input((sizes.rows, sizes.columns))]
    yield Case(FOURIER, "rfft", "magnitudes of rfft", signals, lambda a: torch.fft.rfft(a).abs(), 1e-3)
    yield Case(FOURIER, "rfft2", "magnitudes of rfft2", signals, lambda a: torch.fft.rfft2(a).abs(), 1e-3)


def large_cases(sizes: Sizes) -> list[Case]:
    """The rows whose time is the device's."""
    groups = (_elementwise, _reductions, _products, _others, _linear_algebra, _fourier)
    return [case for group in groups for case in group(sizes)]


def small_cases(device: str) -> list[Case]:
    """The rows whose time is that of queueing them."""
    vector, matrix, output = Input((16,)), Input((16, 16)), torch.empty(16, device=device)
    return [
        Case(SMALL, "add", "a + b", [vector, vector], torch.add),
        Case(SMALL, "add_into", "a + b into an output", [vector, vector], lambda a, b: torch.add(a, b, out=output)),
        Case(SMALL, "sum_inner", "sum of each row", [matrix], lambda a: a.sum(-1), 1e-5),
        Case(SMALL, "matmul", "matmul", [matrix, matrix], torch.matmul, 1e-5),
    ]
