"""Each differentiable operator, called by name on variables, against PyTorch's autograd."""

import itertools
import unittest

import numpy as np
import torch
from handles import gradients, record, variable, wrap
from shim import RefusalError
from torch import fft, linalg
from torch.nn import functional

RANDOM = np.random.default_rng(12)


def normal(*shape):
    """With gaps between the elements, and the axes in reverse order."""
    return RANDOM.standard_normal((*shape[::-1], 2)).T[0] if shape else RANDOM.standard_normal(())


def complex_normal(*shape):
    return normal(*shape) + 1j * normal(*shape)


def tied(*shape):
    """Small whole numbers, which land on every tie and kink."""
    return RANDOM.integers(-2, 3, shape).astype(float)


def indices(limit, *shape):
    return RANDOM.integers(0, limit, shape)


def definite(size):
    factor = normal(2, size, size)
    return factor @ factor.mT + np.eye(size)


def as_list(outputs):
    return list(outputs) if isinstance(outputs, tuple | list) else [outputs]


def compare(name, theirs, *arrays, **attributes):
    """The gradients, for every inexact input, of a random weighing of every output that PyTorch's function gives."""
    inexact = [array is not None and array.dtype.kind in "fc" for array in arrays]
    tensors = [
        None if array is None else torch.tensor(array.copy(), requires_grad=wanted)
        for array, wanted in zip(arrays, inexact, strict=True)
    ]
    inputs = [
        None if array is None else variable(array) if wanted else wrap(array)
        for array, wanted in zip(arrays, inexact, strict=True)
    ]
    outputs = record(name, *inputs, **attributes)
    for output, expected in zip(outputs, as_list(theirs(*tensors)), strict=False):
        if expected is None:
            continue
        label = f"{name} {attributes}"
        np.testing.assert_allclose(output.array(), expected.detach().resolve_conj(), 1e-9, 1e-10, err_msg=label)
        seed = np.array((complex_normal if expected.is_complex() else normal)(*expected.shape))
        found = gradients(output, seed, itertools.compress(inputs, inexact))
        sources = list(itertools.compress(tensors, inexact))
        wanted = torch.autograd.grad(expected, sources, torch.tensor(seed), True, materialize_grads=True)
        for index, (ours, their) in enumerate(zip(found, wanted, strict=True)):
            np.testing.assert_allclose(ours, their.resolve_conj(), 1e-8, 1e-9, err_msg=f"{label}, input {index}")


class Elementwise(unittest.TestCase):
    def test_functions(self):
        both = "Sqrt Exp Log Log2 Log10 Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Atanh Square Reciprocal Neg Abs"
        for name in f"{both} Exp2 Expm1 Log1p Erf Sigmoid Floor Ceil Trunc Round Clone".split():
            compare(name, getattr(torch, name.lower()), RANDOM.uniform(0.1, 0.9, (3, 4)).T)
        for name in f"{both} Acosh Real Imag Conj Angle".split():
            compare(name, getattr(torch, name.lower()), complex_normal(3, 4))
        compare("Acosh", torch.acosh, abs(normal(5)) + 1.1)
        compare("Cbrt", lambda x: x ** (1 / 3), abs(normal(5)))
        compare("Sign", torch.sgn, complex_normal(5))

    def test_broadcast_pairs(self):
        for name in ["Add", "Sub", "Mul", "Div", "Pow"]:
            compare(name, getattr(torch, name.lower()), complex_normal(3, 1, 4), complex_normal(2, 1))
        for name in ["Add", "Sub", "Mul", "Div", "Pow", "CopySign", "Hypot", "Atan2"]:
            compare(name, getattr(torch, name.lower()), abs(normal(3, 1, 4)), normal(2, 1))
        compare("Mod", torch.remainder, normal(3, 4), normal(4))
        compare("Mod", torch.fmod, normal(3, 4), normal(4), fmod=1)
        compare("Where", torch.where, normal(3, 4) > 0, normal(4), normal(3, 1))

    def test_kinks(self):
        for name in ["Abs", "Relu", "Sign", "Sqrt"]:
            compare(name, getattr(torch, name.lower()), abs(tied(20)) if name == "Sqrt" else tied(20))
        compare("Abs", torch.abs, tied(30) * (1 + 1j))
        compare("Min", torch.minimum, tied(6, 5), tied(5))
        compare("Max", torch.maximum, tied(6, 5), tied(5))
        compare("Clip", torch.clamp, tied(30), np.array(-1.0), np.array(1.0))
        compare("Pow", torch.pow, abs(tied(40)), abs(tied(40)))
        compare("CopySign", torch.copysign, tied(40), tied(40))
        compare("PRelu", functional.prelu, tied(9, 4), normal(4))

    def test_activations(self):
        x = np.concatenate([normal(20) * 3, [0, -3, 3, 6]])
        for name in ["relu", "gelu", "silu", "elu", "softplus", "leaky_relu"]:
            compare("Activate", getattr(functional, name), x, activation=name)
        compare("Activate", functional.relu6, x, activation="clip", alpha=0, beta=6)
        compare("Activate", functional.hardswish, x, activation="hard_swish")
        compare("Activate", lambda x: functional.gelu(x, approximate="tanh"), x, activation="gelu_tanh")


class Reductions(unittest.TestCase):
    def test_with_and_without_ties(self):
        reductions = {
            "ReduceSum": torch.sum,
            "ReduceMean": torch.mean,
            "ReduceProd": torch.prod,
            "ReduceMin": torch.amin,
            "ReduceMax": torch.amax,
            "ReduceLogSumExp": torch.logsumexp,
            "ReduceVar": lambda x, axis: x.var(axis, correction=0),
            "ReduceStd": lambda x, axis: x.std(axis, correction=0),
            "ReduceL1": lambda x, axis: linalg.vector_norm(x, 1, axis),
            "ReduceL2": lambda x, axis: linalg.vector_norm(x, 2, axis),
        }
        for x in (normal(3, 4, 5), tied(30, 2, 5), tied(9, 4, 5)):
            for name, theirs in reductions.items():
                compare(name, lambda x, theirs=theirs: theirs(x, 1), x, axes=[1], keepdims=0)
            for order in (0.5, 3, np.inf, -np.inf):
                compare(
                    "ReduceNorm", lambda x, order=order: linalg.vector_norm(x, order, 1, True), x, axes=[1], ord=order
                )
            compare("CumSum", lambda x: x.cumsum(1), x, axis=1)
            compare("CumProd", lambda x: x.cumprod(2), x, axis=2)
            compare("Sort", lambda x: x.sort(dim=1, stable=True)[0], x, axis=1)

    def test_others(self):
        x = normal(3, 6, 2)
        compare("ReduceMedian", lambda x: x.quantile(0.5, 1, True), x, axes=[1])
        compare("ReduceQuantile", lambda x: x.quantile(0.3, 1, True), x, axes=[1], q=0.3)
        compare("Diff", lambda x: x.diff(2, 1), x, order=2, axis=1)
        compare("TopK", lambda x: x.topk(2, 1)[0], x, k=2, axis=1)
        compare("Softmax", lambda x: x.softmax(1), x, axis=1)
        compare("LogSoftmax", lambda x: x.log_softmax(0), x, axis=0)
        compare("ReduceProd", lambda x: x.prod(1, True), complex_normal(3, 4), axes=[1])
        compare("ReduceStd", lambda x: x.std(1, keepdim=True), complex_normal(3, 4), axes=[1], ddof=1)


class Rearranging(unittest.TestCase):
    def test_views(self):
        x = normal(4, 1, 6)
        compare("Transpose", lambda x: x.permute(2, 0, 1), x, perm=[2, 0, 1])
        compare("Squeeze", torch.squeeze, x)
        compare("Unsqueeze", lambda x: x[None], x, axes=[0])
        compare("Expand", lambda x: x.expand(2, 4, 3, 6), x, shape=[2, 4, 3, 6])
        compare("Slice", lambda x: x[..., 1::2], x, starts=[1], ends=[6], axes=[2], steps=[2])
        compare("Flip", lambda x: x.flip(0, 2), x, axes=[0, 2])
        compare("Diagonal", lambda x: x.diagonal(1, 0, 2), x, offset=1, axis2=2)
        compare("SlidingWindow", lambda x: x.unfold(2, 3, 1), x, window=[3], axes=[2])
        compare("Reshape", lambda x: x.reshape(3, 8), x, shape=[3, 8])
        compare("Split", lambda x: x.split([1, 5], 2), x, axis=2, split=[1, 5])

    def test_copies(self):
        x = normal(3, 4)
        compare("Concat", lambda *parts: torch.cat(parts, 1), x, normal(3, 2), axis=1)
        compare("Stack", lambda *parts: torch.stack(parts, 1), x, normal(3, 4), axis=1)
        compare("Tile", lambda x: x.tile(2, 3), x, repeats=[2, 3])
        compare("Roll", lambda x: x.roll(1, 1), x, shifts=[1], axes=[1])
        compare("Trilu", lambda x: x.triu(1), x, k=1)
        compare("FftShift", fft.fftshift, x)
        for ours, mode in {
            "constant": "constant",
            "reflect": "reflect",
            "edge": "replicate",
            "wrap": "circular",
        }.items():
            compare("Pad", lambda x, mode=mode: functional.pad(x, (2, 1), mode), x, pads=[0, 2, 0, 1], mode=ours)

    def test_indices(self):
        x, rows, places = normal(3, 4), indices(3, 7), np.argsort(normal(3, 4))[:, :2]
        compare("Gather", lambda x, at: x[at], x, rows)
        compare("Gather", lambda x, at: x[:, at], x, indices(4, 2, 5), axis=1)
        compare("GatherElements", lambda x, at: x.gather(1, at), x, indices(4, 3, 6), axis=1)
        compare("ScatterElements", lambda x, *rest: x.scatter(1, *rest), x, places, normal(3, 2), axis=1)
        repeated = (x, indices(4, 3, 6), normal(3, 6))
        compare("ScatterElements", lambda x, *rest: x.scatter_add(1, *rest), *repeated, axis=1, reduction="add")
        compare("ScatterAddRows", lambda x, *rest: x.index_add(0, *rest), x, rows, normal(7, 4))
        compare("SegmentSum", lambda x, at: x.new_zeros(3, 4).index_add(0, at, x), normal(7, 4), rows, count=3)
        compare("BinSum", lambda at, x: x.new_zeros(3).index_add(0, at, x), rows, normal(7), minlength=3)
        compare("Compress", lambda x, kept: x[:, kept], x, np.array([True, False, True, True]), axis=1)
        compare("Compress", lambda x, kept: x[kept], x, x > 0)


class Numerics(unittest.TestCase):
    def test_products(self):
        for make in (normal, complex_normal):
            for left, right in [((2, 1, 3, 4), (5, 4, 2)), ((4,), (2, 4, 3)), ((2, 3, 4), (4,)), ((4,), (4,))]:
                compare("MatMul", torch.matmul, make(*left), make(*right))
            compare("Dot", lambda a, b: torch.tensordot(a, b, ([2], [1])), make(2, 3, 4), make(2, 4, 5))
            compare("Outer", torch.outer, make(3), make(4))
            compare(
                "Gemm", lambda a, b, c: 2 * a.T @ b - c, make(4, 3), make(4, 2), make(2), alpha=2, beta=-1, transA=1
            )
            for equation, shapes in {"iij,jk->ik": [(3, 3, 2), (2, 4)], "...i,j,ik": [(2, 3), (4,), (3, 2)]}.items():
                operands = [make(*shape) for shape in shapes]
                compare("Einsum", lambda *own, how=equation: torch.einsum(how, *own), *operands, equation=equation)

    def test_linear_algebra(self):
        for make in (normal, complex_normal):
            compare("LinalgSolve", linalg.solve, make(2, 3, 3), make(3, 2))
            compare("LinalgInv", linalg.inv, make(2, 3, 3))
            compare(
                "LinalgSolveTriangular", lambda a, b: linalg.solve_triangular(a, b, upper=True), make(3, 3), make(3, 2)
            )
        compare("LinalgCholesky", linalg.cholesky, definite(4))
        compare("LinalgDet", linalg.det, normal(2, 3, 3))
        # PyTorch's own det gives zeros for a singular matrix.
        compare("LinalgDet", lambda a: a[0, 0] * a[1, 1] - a[0, 1] * a[1, 0], np.array([[1.0, 2], [2, 4]]))
        compare("LinalgSlogdet", lambda a: (None, linalg.slogdet(a)[1]), normal(2, 3, 3))
        compare("LinalgEigvalsh", linalg.eigvalsh, definite(4))
        compare("LinalgEigh", linalg.eigvalsh, definite(4))
        compare("LinalgSvdvals", linalg.svdvals, normal(2, 5, 3))
        compare("LinalgSvd", lambda a: (None, linalg.svdvals(a)), normal(3, 5))

    def test_transforms(self):
        for norm, shape in itertools.product(["backward", "ortho", "forward"], [[4, 6], [5, 3], [3, 9]]):
            for name, make in {"Fft": normal, "Ifft": complex_normal, "Rfft": normal, "Irfft": complex_normal}.items():
                transform = getattr(fft, name.lower() + "n")
                settings = {"s": shape, "dim": (0, 2), "norm": norm}
                theirs = lambda x, transform=transform, settings=settings: transform(x, **settings)  # noqa: E731
                compare(name, theirs, make(4, 2, 6), axes=[0, 2], shape=shape, norm=norm)

    def test_losses(self):
        logits, chances = normal(5, 3), RANDOM.dirichlet([1, 1, 1], 5)
        entropy = lambda x, y: functional.cross_entropy(x, y, reduction="none")  # noqa: E731
        compare("SoftmaxCrossEntropy", entropy, logits, indices(3, 5))
        compare("SoftmaxCrossEntropy", entropy, logits, chances)
        compare("LogisticLoss", lambda x, y: functional.softplus(x) - x * y, logits, chances)
        compare("SquaredDistance", lambda x, y: (x - y).square().sum(-1), logits, chances)

    def test_a_scaled_loss_of_halves_keeps_a_small_gradient(self):
        logits = variable(np.array([[0, -18]], np.float16))
        loss = record("SoftmaxCrossEntropy", logits, wrap(np.array([0])))[0]
        [found] = gradients(loss, np.array([32768], np.float16), [logits])
        np.testing.assert_allclose(found[0, 1], 32768 * np.exp(-18), 1e-3)


class Layers(unittest.TestCase):
    def test_convolutions(self):
        compare(
            "Linear", lambda *own: functional.linear(*own).relu(), tied(2, 5, 4), tied(3, 4), tied(3), activation="relu"
        )
        compare(
            "Linear",
            lambda *own: functional.gelu(functional.linear(*own)),
            normal(5, 4),
            normal(3, 4),
            activation="gelu",
        )
        for axes, groups in itertools.product([1, 2, 3], [1, 2, 4]):
            settings = {key: RANDOM.integers(1, 3, axes).tolist() for key in ("stride", "padding", "dilation")}
            settings["groups"] = groups
            x, kernel = normal(2, 4, *RANDOM.integers(6, 9, axes)), RANDOM.integers(2, 4, axes)
            for name, theirs, weight in [
                ("Conv", getattr(functional, f"conv{axes}d"), normal(8, 4 // groups, *kernel)),
                ("ConvTranspose", getattr(functional, f"conv_transpose{axes}d"), normal(4, 8 // groups, *kernel)),
            ]:
                compare(name, lambda *own, f=theirs, how=settings: f(*own, **how), x, weight, normal(8), **settings)

    def test_pooling_and_resizing(self):
        for x in (normal(2, 3, 7, 8), tied(2, 17, 7, 8)):
            window = {"kernel": [3, 2], "stride": [2, 1], "padding": [1, 1], "ceil_mode": 1}
            compare("MaxPool", lambda x: functional.max_pool2d(x, 2), x, kernel=[2, 2])
            compare("MaxPool", lambda x: functional.max_pool2d(x, (3, 2), (2, 1), 1, ceil_mode=True), x, **window)
            compare("AveragePool", lambda x: functional.avg_pool2d(x, (3, 2), (2, 1), 1, True), x, **window)
            compare("GlobalMaxPool", lambda x: x.amax((2, 3), True), x)
            compare("GlobalAveragePool", lambda x: x.mean((2, 3), True), x)
        for ours, mode in {"linear": "bilinear", "cubic": "bicubic", "nearest": "nearest-exact"}.items():
            compare(
                "Resize",
                lambda x, mode=mode: functional.interpolate(x, (11, 5), mode=mode),
                x,
                size=[11, 5],
                interpolation=ours,
            )

    def test_norms(self):
        x, weight, bias = normal(3, 4, 5), normal(4), normal(4)
        compare("LayerNormalization", lambda x, *rest: functional.layer_norm(x, [5], *rest), x, normal(5), normal(5))
        compare("RMSNormalization", lambda x, weight: functional.rms_norm(x, [4, 5], weight, 1e-5), x, normal(4, 5))
        compare("GroupNormalization", lambda x, *rest: functional.group_norm(x, 2, *rest), x, weight, bias, groups=2)
        compare("InstanceNormalization", lambda x, *rest: functional.group_norm(x, 4, *rest), x, weight, bias)
        compare(
            "BatchNormalizationTraining",
            lambda x, *rest: functional.batch_norm(x, None, None, *rest, True),
            x,
            weight,
            bias,
        )

    def test_attention(self):
        attend = functional.scaled_dot_product_attention
        operands = normal(2, 3, 150, 4), normal(2, 3, 170, 4), normal(2, 3, 170, 5)
        compare("Attention", lambda *own: attend(*own, is_causal=True, scale=0.3), *operands, causal=1, scale=0.3)
        compare("Attention", attend, *operands, normal(3, 1, 170))
        compare("Attention", attend, *operands, normal(150, 1) + normal(150, 170) > 2)

    def test_recurrent_layers(self):
        for name, gates, states in [("LSTM", 4, 2), ("GRU", 3, 1), ("RNN", 1, 1)]:

            def theirs(x, *rest, name=name, states=states):
                state, weights = rest[:states], rest[states + 1 :]
                flat = [weight[direction] for direction in (0, 1) for weight in weights]
                layer = getattr(torch, "rnn_tanh" if name == "RNN" else name.lower())
                return layer(x, state if states == 2 else state[0], flat, True, 1, 0.0, True, True, False)

            weights = [normal(2, 4 * gates, *rest) for rest in [(2,), (4,), (), ()]]
            compare(name, theirs, normal(5, 3, 2), *[normal(2, 3, 4) for _ in range(states)], None, *weights)

    def test_dropout_scales_what_it_kept(self):
        x, seed = variable(normal(50)), normal(50)
        output, kept = record("Dropout", x, ratio=0.2)
        np.testing.assert_allclose(gradients(output, seed, [x])[0], seed * kept.array() / 0.8)

    def test_one_with_no_gradient_says_so(self):
        x = variable(normal(3, 3))
        with self.assertRaisesRegex(RefusalError, "LinalgExpm"):
            gradients(record("LinalgExpm", x)[0], normal(3, 3), [x])


if __name__ == "__main__":
    unittest.main()
