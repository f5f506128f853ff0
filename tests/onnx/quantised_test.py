"""Quantised operators against ONNX's reference and ONNX Runtime, whose own sums are exact only for 7-bit weights."""

import unittest

import numpy as np
import onnx
from conformance_test import CASES, tensors_in
from graphs import RANDOM, model_of, node, normal, reference
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator
from runner import Session, expect_close
from shim import RefusalError

F = np.float32
MICROSOFT = {"domain": "com.microsoft"}


def integers(dtype, *shape, bits=8):
    centred = RANDOM.integers(-(2 ** (bits - 1)), 2 ** (bits - 1), shape)
    return np.asarray(centred + (128 if dtype == np.uint8 else 0), dtype)


def scales(*shape):
    return np.asarray(RANDOM.uniform(0.01, 0.03, shape), F)


def quantised_model(nodes, inputs, weights=None, outputs="y", tensors=()):
    model = model_of(nodes, inputs, weights, outputs)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    model.graph.initializer.extend(tensors)
    return model


def expect_results(model, inputs, expected, steps=0):
    """Bytes may be off by so many steps, in a few places."""
    for optimize in (True, False):
        session = Session(model, optimize)
        for _ in range(2):
            for found, wanted in zip(session.run(inputs).values(), expected, strict=True):
                if steps and found.dtype.itemsize == 1 and found.dtype == wanted.dtype:
                    distance = np.abs(found.astype(int) - wanted)
                    assert distance.max() <= steps and np.mean(distance > 0) < 0.03, distance
                else:
                    expect_close(found, wanted, atol=1e-4)


def by_onnx(model, inputs):
    return ReferenceEvaluator(model).run(None, inputs)


def by_runtime(model, inputs):
    return list(reference(model)(inputs).values())


def expect_node(oracle, kind, operands, outputs="y", steps=0, **attributes):
    """Once with all but the first operand as weights, and once with none. An operand that is None is left out."""
    named = {f"v{index}": value for index, value in enumerate(operands) if value is not None}
    names = ",".join("" if value is None else f"v{index}" for index, value in enumerate(operands))
    for count in (1, len(named)):
        inputs, weights = dict(list(named.items())[:count]), dict(list(named.items())[count:])
        model = quantised_model([node(kind, names, outputs, **attributes)], inputs, weights, outputs)
        expect_results(model, inputs, oracle(model, inputs), steps)


def known(*results):
    return lambda *_: results


class Conversions(unittest.TestCase):
    def test_rounds_to_even_and_then_adds(self):
        operands = [F([1, 3, 5, -1, -3, 400, -400]), F(2), np.int8(3)]
        expect_node(known(np.int8([3, 5, 5, 3, 1, 127, -128])), "QuantizeLinear", operands)

    def test_by_tensor_axis_and_block(self):
        for dtype in (np.int8, np.uint8):
            for shape, settings in (((), {}), ((7,), {"axis": -2}), ((3, 3, 40), {"block_size": 3})):
                grouping = [scales(*shape), integers(dtype, *shape)]
                expect_node(by_onnx, "QuantizeLinear", [normal(3, 7, 40), *grouping], **settings)
                expect_node(by_onnx, "DequantizeLinear", [integers(dtype, 3, 7, 40), *grouping], **settings)
        expect_node(by_runtime, "DequantizeLinear", [np.int32([70000, -3]), scales(2)], axis=0, **MICROSOFT)
        expect_node(by_runtime, "QuantizeLinear", [normal(50), scales(), np.uint8(9)], **MICROSOFT)
        expect_node(by_onnx, "DynamicQuantizeLinear", [normal(9, 500)], "y,scale,zero")

    def test_four_bits(self):
        inputs = {"x": 8 * normal(5, 3)}
        for kind, least in ((TensorProto.INT4, -8), (TensorProto.UINT4, 0)):
            weights = helper.make_tensor("w", kind, (5, 3), RANDOM.integers(least, least + 16, 15))
            zeros = helper.make_tensor("z", kind, (3,), [least + 1, least + 8, least + 15])
            nodes = [
                node("Constant", "", "zero", value=zeros),
                node("QuantizeLinear", "x,s,zero", "q"),
                node("DequantizeLinear", "q,s,zero", "y"),
                node("QuantizeLinear", "x,one", "r", output_dtype=kind),
                node("DequantizeLinear", "r,one", "plain"),
                node("DequantizeLinear", "w,blocks", "v", axis=0, block_size=2),
            ]
            constants = {"s": F([0.5, 1, 2]), "one": F(1), "blocks": scales(3, 3)}
            model = quantised_model(nodes, inputs, constants, "y,plain,v", [weights])
            expect_results(model, inputs, by_onnx(model, inputs))
            for misuse in (node("CastLike", "x,w"), node("Identity", "w")):
                model = quantised_model([misuse], inputs, tensors=[weights])
                self.assertRaisesRegex(RefusalError, "the element type u?int4", Session, model)


class Layers(unittest.TestCase):
    def test_no_sum_saturates(self):
        operands = [np.full((1, 4), 255, np.uint8), np.int8([[127, -128]] * 4)]
        expect_node(known(np.int32([[129540, -130560]])), "MatMulInteger", operands)
        expect_node(known(np.int32([[147000, -108000]])), "MatMulInteger", [*operands, np.uint8(5), np.int8(-20)])

    def test_the_cases_in_which_onnxs_reference_wraps_are_saturated(self):
        cases = sorted(CASES.glob("node/test_qlinearmatmul_*_int8_*"))
        self.assertEqual(len(cases), 4)
        for case in cases:
            with self.subTest(case.name):
                model = onnx.load(case / "model.onnx")
                names = [port.name for port in model.graph.input]
                inputs = dict(zip(names, tensors_in(case / "test_data_set_0", "input"), strict=True))
                expect_results(model, inputs, by_runtime(model, inputs))

    def test_what_is_packed_serves_scales_of_any_shape(self):
        weights = {"w": integers(np.int8, 8, 4, bits=7), "ws": scales(4), "b": normal(4)}
        runs = [{"x": integers(np.uint8, rows, 8), "s": scales(rows, 1)} for rows in (2, 1, 3)]
        session = Session(
            quantised_model([node("MatMulIntegerToFloat", "x,w,s,ws,,,b", **MICROSOFT)], runs[0], weights)
        )
        for inputs in runs:
            expected = (inputs["s"] * inputs["x"]) @ (weights["w"] * weights["ws"]) + weights["b"]
            expect_close(session.run(inputs)["y"], expected, atol=1e-4)

    def test_sums_that_would_wrap_are_left_in_float(self):
        nodes = [
            node("DequantizeLinear", "x,s,z", "a"),
            node("DequantizeLinear", "w,s,z", "b"),
            node("MatMul", "a,b"),
        ]
        inputs = {"x": np.full((1, 40_000), 255, np.uint8)}
        model = quantised_model(nodes, inputs, {"w": inputs["x"].T, "s": F(1 / 255), "z": np.uint8(0)})
        expect_close(Session(model).run(inputs)["y"], F([[40_000]]))

    def test_products_of_any_shapes_and_zero_points(self):
        for left, right, left_zeros, right_zeros in (
            ((2, 9, 33), (33, 21), (), (21,)),
            ((2, 1, 5, 33), (3, 33, 21), (1,), ()),
            ((33,), (2, 33, 4), (), ()),
            ((3, 2, 33), (1, 33, 4), (), (4,)),
            ((33,), (33, 4), (), ()),
            ((5, 33), (33,), (), ()),
            ((2, 5, 8), (2, 8, 3), (2, 5, 1), (2, 1, 3)),
            ((5, 0), (0, 3), (), ()),
            ((0, 4), (4, 3), (), ()),
        ):
            for first, second in ((np.uint8, np.int8), (np.int8, np.uint8)):
                a, a_zero = integers(first, *left), integers(first, *left_zeros)
                b, b_zero = integers(second, *right), integers(second, *right_zeros)
                expected = (a.astype(np.int32) - a_zero) @ (b.astype(np.int32) - b_zero)
                expect_node(known(expected), "MatMulInteger", [a, b, a_zero, b_zero])

    def test_convolutions(self):
        for image, weight, settings in (
            ((2, 6, 19), (4, 3, 3), {"group": 2, "dilations": [2], "pads": [3, 1]}),
            ((1, 3, 9, 8), (20, 3, 3, 3), {"strides": [2, 2], "pads": [1, 1, 1, 1]}),
            ((1, 20, 7, 8), (20, 1, 5, 5), {"group": 20, "pads": [2, 2, 2, 2]}),
            ((1, 2, 4, 5, 6), (3, 2, 2, 3, 2), {"strides": [1, 2, 3], "pads": [1, 0, 1, 0, 1, 1]}),
        ):
            x, w = integers(np.uint8, *image), integers(np.uint8, *weight)
            expect_node(by_runtime, "ConvInteger", [x, w, np.uint8(99), np.uint8(140)], **settings)
            w = integers(np.int8, *weight, bits=7)
            bias = RANDOM.integers(-9000, 9000, weight[0], np.int32)
            operands = [x, scales(), np.uint8(99), w, scales(weight[0]), np.int8(0), F(0.2), np.uint8(120), bias]
            expect_node(by_runtime, "QLinearConv", operands, steps=1, **settings)

    def test_products_of_onnx_runtime(self):
        x, w = integers(np.uint8, 6, 24), integers(np.int8, 24, 19, bits=7)
        zero, zeros = np.uint8(100), np.zeros(19, np.int8)
        scaled = [x, scales(), zero, w, scales(19), zeros]
        expect_node(by_runtime, "QLinearMatMul", [*scaled, F(0.2), zero], steps=1)
        for bias in (RANDOM.integers(-9000, 9000, shape, np.int32) for shape in ((19,), (6, 1))):
            expect_node(by_runtime, "QGemm", [*scaled, bias, F(0.2), zero], steps=1, alpha=0.5, **MICROSOFT)
        turned = [x.T.copy(), scales(), zero, w.T.copy(), scales(), np.int8(3)]
        expect_node(by_runtime, "QGemm", turned, transA=1, transB=1, **MICROSOFT)
        operands = [x, w, scales(), scales(19), zero, zeros, normal(19)]
        expect_node(by_runtime, "MatMulIntegerToFloat", operands, **MICROSOFT)
        operands = [normal(2, 3, 24), w, scales(19), None, normal(19)]
        expect_node(by_runtime, "DynamicQuantizeMatMul", operands, **MICROSOFT)

    def test_an_empty_row_is_an_input_like_any_other(self):
        inputs = {"x": np.zeros(0, np.uint8)}
        product = [node("MatMulInteger", "x,w")]
        expect_results(model_of(product, inputs, {"w": np.ones((0, 3), np.int8)}), inputs, [np.zeros(3, np.int32)])
        with self.assertRaisesRegex(RefusalError, "needs 4 on its last axis"):
            Session(model_of(product, inputs, {"w": np.ones((4, 3), np.int8)})).run(inputs)

    def test_attention(self):
        start = [integers(np.uint8, 2, 5, 8), integers(np.int8, 8, 24, bits=7), normal(24), F(0.01), scales(24)]
        zeros = [np.uint8(120), np.zeros(24, np.int8)]
        for mask in (None, np.int32([5, 2]), np.int32([5, 4, 1, 2]), np.int32([[1, 0, 1, 1, 0], [1, 1, 1, 1, 1]])):
            expect_node(by_runtime, "QAttention", [*start, mask, *zeros], num_heads=2, **MICROSOFT)
        operands = [*start, None, *zeros, normal(2, 2, 2, 3, 4)]
        expect_node(by_runtime, "QAttention", operands, "y,present", num_heads=2, unidirectional=1, **MICROSOFT)

    def test_lstm_is_the_float_one_of_its_weights(self):
        x, bias, state = normal(4, 3, 6), normal(2, 40), normal(2, 3, 5)
        for shape in ((2,), (2, 20)):
            parts = [(integers(np.int8, 2, rows, 20), scales(*shape), integers(np.int8, *shape)) for rows in (6, 5)]
            w, r = ((q.swapaxes(1, 2) - F(z).reshape(2, -1, 1)) * s.reshape(2, -1, 1) for q, s, z in parts)
            settings = {"direction": "bidirectional", "hidden_size": 5}
            inputs = {"x": x, "w": w, "r": r, "b": bias, "h": state}
            expected = by_runtime(
                model_of([node("LSTM", "x,w,r,b,,h", "y,g,c", **settings)], inputs, {}, "y,g,c"), inputs
            )
            operands = [x, parts[0][0], parts[1][0], bias, None, state, None, None, *parts[0][1:], *parts[1][1:]]
            expect_node(known(*expected), "DynamicQuantizeLSTM", operands, "y,g,c", **settings, **MICROSOFT)

    def test_what_does_not_fit_is_an_error(self):
        x, w, one = integers(np.uint8, 1, 2, 4), integers(np.int8, 3, 2, 2), F(1)
        for kind, operands, words in (
            ("MatMulInteger", [x, w], "cannot multiply"),
            ("MatMulInteger", [x, F(w)], "not int8 or uint8"),
            ("ConvInteger", [x, w, x], "one scale and zero point"),
            ("ConvInteger", [x, w, np.int8(0)], "is int8"),
            ("ConvInteger", [x, w[:, :1]], r"needs \(batch, 1\)"),
            ("QuantizeLinear", [F(x), scales(3)], r"needs \(2,\)"),
            ("DequantizeLinear", [x, one, np.uint8([1, 2])], "zero points"),
        ):
            with self.subTest(words):
                self.assertRaisesRegex(RefusalError, words, expect_node, known(), kind, operands)
        self.assertRaisesRegex(RefusalError, "left out", expect_node, known(), "QLinearAdd", [x, one], **MICROSOFT)


class Elementwise(unittest.TestCase):
    def test_operators_of_onnx_runtime(self):
        for dtype in (np.uint8, np.int8):

            def scaled(*shape, dtype=dtype):
                return [integers(dtype, *shape), scales(), integers(dtype, bits=5)]

            to = [F(0.04), integers(dtype, bits=5)]
            chances = [F(1 / 256), dtype(np.iinfo(dtype).min)]
            for kind, operands, settings in (
                ("QLinearAdd", scaled(2, 9, 40) + scaled(9, 1) + to, {}),
                ("QLinearMul", scaled(40) + scaled(2, 9, 40) + to, {}),
                ("QLinearSigmoid", scaled(300) + chances, {}),
                ("QLinearLeakyRelu", scaled(300) + to, {"alpha": 0.2}),
                ("QLinearConcat", to + scaled(20, 3) + scaled(20, 5), {"axis": -1}),
                ("QLinearWhere", [normal(9, 40) > 0, *scaled(9, 40), *scaled(40), *to], {}),
                ("QLinearGlobalAveragePool", scaled(2, 50, 3, 3) + to, {}),
                ("QLinearAveragePool", scaled(1, 9, 7, 7) + to, {"kernel_shape": [3, 3], "pads": [1, 0, 1, 0]}),
                ("QLinearSoftmax", scaled(9, 4, 5) + chances, {"axis": 1, "opset": 13}),
                ("QLinearSoftmax", scaled(9, 4, 5) + chances, {"axis": 1, "opset": 11}),
            ):
                with self.subTest(kind):
                    expect_node(by_runtime, kind, operands, steps=1, **settings, **MICROSOFT)

    def test_embeddings(self):
        words, segments = np.int32([[3, 0, 8], [1, 1, 2]]), np.int32([[0, 0, 1], [1, 0, 1]])
        tables = [integers(np.uint8, *shape) for shape in ((9, 8), (4, 8), (2, 8), (8,), (8,))]
        grouping = [scales() for _ in tables] + [integers(np.uint8, bits=4) for _ in tables]
        operands = [words, segments, *tables, np.int32([[1, 1, 0], [1, 1, 1]]), *grouping]
        expect_node(by_runtime, "QEmbedLayerNormalization", operands, "y,lengths", epsilon=1e-5, **MICROSOFT)


if __name__ == "__main__":
    unittest.main()
