"""The patterns that exporters write become one node each, and give what their nodes would have."""

import dataclasses
import io
import itertools
import math
import unittest
import warnings

import numpy as np
import onnx
import torch
from graphs import RANDOM, expect_agreement, model_of, node, normal, varied
from runner import Session, expect_close
from shim import RefusalError
from torch import nn
from training_test import expect_slopes, set_weights

from benchmarks.onnx import transformer_models as models

SPELLED_OUT = {"Softmax", "Erf", "Tanh", "ReduceMean", "Neg"}
LOWEST = np.finfo(np.float32).min


def integers(*numbers):
    return np.array(numbers, np.int64)


def exported(module, inputs, opset):
    """Every input's first axis is open."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            tuple(map(torch.from_numpy, inputs.values())),
            file,
            input_names=list(inputs),
            dynamic_axes={name: {0: "batch"} for name in inputs},
            opset_version=opset,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


class Function(nn.Module):
    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)
        for parameter in self.parameters():
            parameter.data = torch.from_numpy(normal(*parameter.shape) / 3)

    def forward(self, *inputs):
        return self.function(*self.layers, *inputs)


def types_in(model, inputs):
    session = Session(model, profile=True)
    session.run(inputs)
    return session.types_that_ran()


def expect_as_written(model, inputs, tolerance=2e-5):
    """Twice, so that a plan is made and repeated. Gives the types of the nodes that ran."""
    session, expected = Session(model, profile=True), Session(model, optimize=False).run(inputs)
    for _ in range(2):
        for name, found in session.run(inputs).items():
            expect_close(found, expected[name], tolerance, tolerance, name)
    return session.types_that_ran()


class Exports(unittest.TestCase):
    def expect_fused(self, function, inputs, fused, *layers, opsets=(14, 20)):
        for opset in opsets:
            with self.subTest(opset=opset):
                model = exported(Function(function, *layers), inputs, opset)
                expect_agreement(model, inputs, {name: value[:1] for name, value in varied(inputs).items()})
                types = set(types_in(model, inputs))
                self.assertLessEqual(fused, types)
                self.assertFalse(types & SPELLED_OUT, types)

    def test_attention(self):
        sdpa = nn.functional.scaled_dot_product_attention
        seen = RANDOM.random((2, 1, 5, 7)) < 0.7
        seen[..., 0] = True

        def as_distilbert(q, k, v, m):
            scores = q / 3 @ k.transpose(2, 3)
            return scores.masked_fill((~m).expand_as(scores), float(LOWEST)).softmax(-1) @ v

        def as_gpt2(q, k, v, m, terms):
            scores = q @ k.transpose(2, 3) / torch.full([], v.size(-1) ** 0.5)
            return (torch.where(m, scores.to(q.dtype), float(LOWEST)) + terms).softmax(-1).type(v.dtype) @ v

        heads = {"q": normal(2, 3, 5, 8), "k": normal(2, 3, 7, 8), "v": normal(2, 3, 7, 4)}
        for function, mask in (
            (sdpa, {}),
            (lambda q, k, v: sdpa(q, k, v, is_causal=True, scale=0.3), {}),
            (sdpa, {"m": seen}),
            (as_distilbert, {"m": seen}),
            (as_gpt2, {"m": seen, "terms": normal(2, 1, 1, 7)}),
            (sdpa, {"m": normal(2, 1, 1, 7)}),
            (lambda q, k, v, m: (m + q @ k.transpose(2, 3) / math.sqrt(8)).softmax(-1) @ v, {"m": normal(2, 3, 5, 7)}),
            (lambda q, k, v, m: (q @ k.transpose(2, 3) * 0.2).masked_fill(~m, -math.inf).softmax(3) @ v, {"m": seen}),
            (
                lambda q, k, v, m: torch.where(m, q @ k.transpose(2, 3) / q.size(-1) ** 0.5, -1e9).softmax(-1) @ v,
                {"m": seen},
            ),
        ):
            self.expect_fused(function, heads | mask, {"Attention"})

    def test_torch_layers(self):
        inputs = {"x": normal(2, 5, 16), "padding": np.arange(5) > np.array([[2], [4]])}
        layer = nn.TransformerEncoderLayer(16, 2, 32, activation="gelu", batch_first=True)
        self.expect_fused(lambda own, x, padding: own(x, src_key_padding_mask=padding), inputs, {"Attention"}, layer)
        layer = nn.MultiheadAttention(16, 2, batch_first=True)
        self.expect_fused(lambda own, x, padding: own(x, x, x, padding)[0], inputs, {"Attention"}, layer)

    def test_norms(self):
        inputs = {"x": normal(2, 3, 8)}
        for layer in (nn.LayerNorm(8), nn.LayerNorm((3, 8), elementwise_affine=False), models.RmsNorm(8)):
            self.expect_fused(lambda own, x: own(x), inputs, {"Norm"}, layer, opsets=(14, 16))
        self.expect_fused(lambda x: x / (1e-6 + (x * x).mean(2, keepdim=True)).sqrt(), inputs, {"Norm"})

    def test_gelus_fold_into_the_product(self):
        for gelu in (
            nn.functional.gelu,
            lambda x: nn.functional.gelu(x, approximate="tanh"),
            lambda x: x * 0.5 * (1 + torch.erf(x / math.sqrt(2))),
            lambda x: 0.5 * x * (1 + torch.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
            lambda x: 0.5 * x * (1 + torch.tanh(x * 0.7978845608 * (1 + 0.044715 * x * x))),
        ):
            inputs = {"x": 3 * normal(2, 3, 8)}
            self.expect_fused(gelu, inputs, {"Gelu"}, opsets=(14,))
            model = exported(Function(lambda own, x, gelu=gelu: gelu(own(x)), nn.Linear(8, 5)), inputs, 17)
            self.assertEqual(expect_as_written(model, inputs), ["MatMul"])

    def test_encoder(self):
        for sdpa, opset in ((False, 14), (True, 17), (False, 20)):
            model = models.export_encoder(models.Encoder(dataclasses.replace(models.TINY_ENCODER, sdpa=sdpa)), opset)
            runs = [
                {"input_ids": RANDOM.integers(0, 256, shape), "attention_mask": RANDOM.integers(0, 2, shape)}
                for shape in ((3, 2), (1, 53))
            ]
            expect_agreement(model, *runs, atol=1e-4)
            self.assertFalse(set(types_in(model, runs[1])) & (SPELLED_OUT | {"Gelu", "Reshape"}))

    def test_decoder_copies_no_heads(self):
        for sdpa in (False, True):
            model = models.export_decoder(models.Decoder(dataclasses.replace(models.TINY_DECODER, sdpa=sdpa)))
            runs = []
            for batch, past, length in ((1, 0, 30), (2, 9, 3), (2, 70, 1)):
                mask = (np.arange(past + length) >= 2 * np.arange(batch)[:, None]).astype(np.int64)
                tokens = {"input_ids": RANDOM.integers(0, 256, (batch, length)), "attention_mask": mask}
                cache = {port.name: normal(batch, 2, past, 16) for port in model.graph.input[3:]}
                runs.append(tokens | {"position_ids": np.maximum(mask.cumsum(1) - 1, 0)[:, past:]} | cache)
                types = types_in(model, runs[-1])
                self.assertEqual([types.count(kind) for kind in ("Attention", "Rotary", "Norm")], [2, 4, 5])
                self.assertFalse(set(types) & (SPELLED_OUT | {"Reshape", "Swish"}), types)
            expect_agreement(model, *runs, atol=1e-4)


def attention(*masking, after=(), axis=-1):
    """`masking` leads from the scores s to m, and `after` from the chances p to w."""
    return [
        node("Transpose", "k", "t", perm=[0, 1, 3, 2]),
        node("MatMul", "q,t", "r"),
        node("Mul", "r,scale", "s"),
        *masking,
        node("Softmax", "m" if masking else "s", "p", axis=axis),
        *after,
        node("MatMul", "w,v" if after else "p,v"),
    ]


def heads(keys=4, **changes):
    return {"q": normal(2, 2, 4, 8), "k": normal(2, 2, keys, 8), "v": normal(2, 2, keys, 8)} | changes


SCALE = {"scale": np.float32(0.4)}
ADDED = node("Add", "s,mask", "m")
RMS_NORM = [
    node("Pow", "x,two", "square"),
    node("ReduceMean", "square,axes", "mean"),
    node("Add", "mean,epsilon", "sum"),
    node("Sqrt", "sum", "root"),
    node("Reciprocal", "root", "factor"),
    node("Mul", "x,factor", "plain"),
    node("Mul", "plain,weight"),
]
NORM_WEIGHTS = {"two": np.float32(2), "axes": integers(-1), "epsilon": np.float32(0.1), "weight": normal(4)}
GELU = [
    node("MatMul", "x,weight", "h"),
    node("Div", "h,root", "scaled"),
    node("Erf", "scaled", "erf"),
    node("Add", "erf,one", "gate"),
    node("Mul", "half,gate", "share"),
    node("Mul", "h,share"),
]
GELU_WEIGHTS = {"weight": normal(4, 4), "root": np.float32(2**0.5), "one": np.float32(1), "half": np.float32(0.5)}


class Lookalikes(unittest.TestCase):
    """Each has the nodes of a pattern, and only its shapes and numbers say whether it is one."""

    def expect(self, nodes, inputs, weights, fused, **settings):
        types = expect_as_written(model_of(nodes, inputs, weights, **settings), inputs)
        self.assertEqual(not set(types) & SPELLED_OUT, fused, types)

    def test_rows_that_are_wholly_masked(self):
        hidden = RANDOM.random((2, 1, 4, 20)) < 0.5
        hidden[:, :, 1], hidden[:, :, 2, 3:] = True, True
        clearing = [node("IsNaN", "p", "n"), node("Where", "n,zero,p", "w")]
        for filler, after in itertools.product(np.float32([-np.inf, LOWEST, -1e9]), ((), clearing)):
            weights = SCALE | {"filler": filler, "zero": np.float32(0)}
            terms = np.where(hidden, filler, np.float32(0))
            self.expect(attention(ADDED, after=after), heads(20, mask=terms), weights, True)
            replaced = node("Where", "hidden,filler,s", "m")
            self.expect(attention(replaced, after=after), heads(20, hidden=hidden), weights, True)
            both = node("Where", "seen,s,filler", "c"), node("Add", "mask,c", "m")
            self.expect(attention(*both), heads(20, seen=~hidden, mask=normal(20)), weights, filler < -1e9)

    def test_shapes_of_attention(self):
        self.expect(attention(ADDED), heads(k=normal(1, 2, 4, 8), v=normal(2, 1, 4, 3), mask=normal(1)), SCALE, True)
        self.expect(attention(axis=2), heads(), SCALE, False)
        self.expect(attention(ADDED), heads(mask=normal(3, 1, 1, 4, 4)), SCALE, False)
        self.expect(attention(ADDED), heads(k=normal(2, 2, 1, 8), mask=normal(4)), SCALE, False)
        self.expect(attention(), heads(q=normal(8)), SCALE, False)
        self.expect(attention(), heads(v=normal(4)), SCALE, False)
        self.expect(attention(), heads(), {"scale": normal(2, 1, 1)}, False)
        self.expect(attention(), heads(), SCALE, False, outputs="y,p")
        expect_as_written(model_of(attention(), heads(0), SCALE), heads(0))

    def test_repeated_heads_as_dynamo_writes_them(self):
        nodes = [
            *(node("Unsqueeze", f"{part},two", f"{part}1") for part in "kv"),
            *(node("Expand", f"{part}1,spread", f"{part}2") for part in "kv"),
            *(node("Reshape", f"{part}2,shape", f"{part}3") for part in "kv"),
            node("Shape", "k3", "extents"),
            node("Slice", "extents,last,end", "width"),
            node("Slice", "extents,before,last", "length"),
            node("Slice", "extents,start,before", "lead"),
            node("Concat", "last,length,width", "stacked", axis=0),
            node("Reshape", "k3,stacked", "k4"),
            node("Transpose", "k4", "k5", perm=[0, 2, 1]),
            node("Concat", "lead,width,length", "turned", axis=0),
            node("Reshape", "k5,turned", "k6"),
            node("Mul", "k6,scale", "k7"),
            node("MatMul", "q,k7", "s"),
            node("Softmax", "s", "p"),
            node("MatMul", "p,v3"),
        ]
        bounds = {"two": 2, "last": -1, "before": -2, "start": -(2**63), "end": 2**63 - 1}
        weights = SCALE | {name: integers(number) for name, number in bounds.items()}
        for spread, shape, query, fused in (
            ((2, 2, 3, 4, 8), (2, 6, 4, 8), (2, 6, 5, 8), True),
            ((1, 1, 3, 1, 1), (2, -1, 4, 8), (2, 6, 1, 8), True),
            ((2, 2, 3, 4, 8), (2, 2, 12, 8), (2, 2, 5, 8), False),
            ((2, 2, 3, 4, 8), (6, 2, 4, 8), (6, 2, 5, 8), False),
            ((2, 2, 3, 4, 8), (2, 6, 4, 8), (2, 1, 5, 8), False),
        ):
            lists = {"spread": integers(*spread), "shape": integers(*shape)}
            self.expect(nodes, heads(q=normal(*query)), weights | lists, fused)

    def test_norms(self):
        for changes, fused in (
            ({}, True),
            ({"axes": integers(2, -2), "weight": normal(5, 1, 1, 1)}, True),
            ({"axes": integers(1)}, False),
            ({"two": np.float32(4)}, False),
            ({"epsilon": np.abs(normal(4))}, False),
        ):
            self.expect(RMS_NORM, {"x": normal(2, 3, 4)}, NORM_WEIGHTS | changes, fused)

    def test_gelus(self):
        for changes in ({}, {"root": np.float32(1.41)}, {"half": np.float32(0.6)}, {"one": np.ones((1, 1, 1), "f")}):
            self.expect(GELU, {"x": normal(3, 4)}, GELU_WEIGHTS | changes, not changes)

    def test_rotations(self):
        nodes = [
            node("Slice", "x,zero,middle,axes", "first"),
            node("Slice", "x,middle,end,axes", "second"),
            node("Neg", "second", "negated"),
            node("Concat", "negated,first", "swapped", axis=-1),
            node("Mul", "sines,swapped", "across"),
            node("Mul", "x,cosines", "along"),
            node("Add", "across,along"),
        ]
        for middle, tables, fused in (
            (10, (3, 20), True),
            (4, (3, 20), False),
            (10, (3, 1), False),
            (10, (2, 1, 1, 20), False),
        ):
            weights = {"zero": integers(0), "middle": integers(middle), "end": integers(99), "axes": integers(2)}
            self.expect(
                nodes, {"x": normal(2, 3, 20), "cosines": normal(*tables), "sines": normal(*tables)}, weights, fused
            )

    def test_arithmetic_on_shapes(self):
        nodes = [
            node("Shape", "x", "extents"),
            node("Gather", "extents,index", "extent"),
            node("Mul", "extent,three", "tripled"),
            node("Div", "tripled,two", "halved"),
            node("Unsqueeze", "halved,zero", "listed"),
            node("Shape", "x", "part", start=1, end=3),
            node("Concat", "listed,part,zero", axis=0),
        ]
        weights = {"index": np.int64(-2), "three": np.int64(3), "two": np.int64(2), "zero": integers(0)}
        session = Session(model_of(nodes, {"x": normal(1)}, weights))
        for shape, expected in (((2, 5, 7), (7, 5, 7, 0)), ((3, 4), (4, 4, 0)), ((1, 2, 0, 3), (0, 2, 0, 0))):
            expect_close(session.run({"x": normal(*shape)})["y"], integers(*expected))
        with self.assertRaisesRegex(RefusalError, "Gather"):
            session.run({"x": normal(3)})
        set_weights(session, {"three": np.array(5)})
        expect_close(session.run({"x": normal(2, 5, 7)})["y"], integers(12, 5, 7, 0))


class Training(unittest.TestCase):
    def test_new_weights_undo_a_fusion(self):
        for nodes, weights, name in ((GELU, GELU_WEIGHTS, "root"), (RMS_NORM, NORM_WEIGHTS, "epsilon")):
            inputs, change = {"x": normal(3, 4)}, {name: np.array(3, np.float32)}
            session = Session(model_of(nodes, inputs, weights))
            session.run(inputs)
            set_weights(session, change)
            expected = Session(model_of(nodes, inputs, weights | change), optimize=False).run(inputs)
            expect_close(session.run(inputs)["y"], expected["y"])

    def test_gradients_reach_every_weight(self):
        def wide(arrays):
            return {name: array.astype(float) if array.dtype.kind == "f" else array for name, array in arrays.items()}

        for nodes, inputs, weights, names in (
            (attention(ADDED), heads(mask=normal(4, 4)), SCALE, None),
            (GELU, {"x": normal(3, 4)}, GELU_WEIGHTS | {"root": np.sqrt(2)}, None),
            (RMS_NORM, {"x": normal(3, 4)}, NORM_WEIGHTS, ["x", "weight", "epsilon"]),
        ):
            expect_slopes(model_of(nodes, wide(inputs), wide(weights)), wide(inputs), names=names)

    def test_gradients_of_the_standard_operators(self):
        shapes = {"q": (2, 4, 3, 5), "k": (2, 2, 3, 5), "v": (2, 2, 3, 2), "pk": (2, 2, 4, 5), "pv": (2, 2, 4, 2)}
        inputs = {name: RANDOM.standard_normal(shape) for name, shape in shapes.items()}
        expect_slopes(model_of([node("Attention", "q,k,v,,pk,pv", "y,a,b", is_causal=1)], inputs, opset=23), inputs)
        shapes = {"x": (2, 3, 4, 6), "c": (2, 4, 2), "s": (2, 4, 2)}
        inputs = {name: RANDOM.standard_normal(shape) for name, shape in shapes.items()}
        for interleaved in (0, 1):
            rotation = node("RotaryEmbedding", "x,c,s", interleaved=interleaved, rotary_embedding_dim=4)
            expect_slopes(model_of([rotation], inputs, opset=23), inputs)


if __name__ == "__main__":
    unittest.main()
