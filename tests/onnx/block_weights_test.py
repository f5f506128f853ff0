"""MatMulNBits and GatherBlockQuantized, against NumPy and ONNX Runtime."""

import itertools
import unittest

import numpy as np
import onnx
from graphs import RANDOM, expect_agreement, model_of, node, normal, reference
from handles import gradients, variable
from onnx import helper
from runner import Session, expect_close
from shim import RefusalError
from training_test import recorded


def contrib_model(nodes, inputs, weights):
    model = model_of(nodes, inputs, weights)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model


def random_bytes(*shape):
    return RANDOM.integers(0, 256, shape, np.uint8)


def unpacked(array, bits):
    halves = np.stack([array & 15, array >> 4], -1).reshape(*array.shape[:-1], -1)
    return (halves if bits == 4 else array).astype(np.float64)


class Product:
    """A MatMulNBits node with random weights, and the matrix that they stand for."""

    def __init__(self, inputs, outputs, bits=4, block=32, zeros=None, bias=False, dtype=np.float32):
        blocks = -(-inputs // block)
        self.attributes = {"K": inputs, "N": outputs, "bits": bits, "block_size": block}
        scales = (normal(outputs, blocks) / 2**bits).astype(dtype)
        self.weights = {"b": random_bytes(outputs, blocks, block * bits // 8), "s": scales}
        points = np.full((outputs, blocks), 2 ** (bits - 1))
        if zeros == "packed":
            self.weights["z"] = random_bytes(outputs, -(-blocks * bits // 8))
            points = unpacked(self.weights["z"], bits)[:, :blocks]
        elif zeros == "real":
            points = self.weights["z"] = RANDOM.uniform(0, 2**bits - 1, points.shape).astype(dtype)
        if bias:
            self.weights["c"] = normal(outputs).astype(dtype)
        levels = unpacked(self.weights["b"], bits) - points[..., None]
        self.matrix = (levels * self.weights["s"][..., None]).reshape(outputs, -1)[:, :inputs]

    def node(self, output="y", **attributes):
        names = ",".join(name if name in self.weights else "" for name in "bszgc")
        return node(
            "MatMulNBits", f"x,{names}".rstrip(","), output, domain="com.microsoft", **self.attributes | attributes
        )

    def model(self, x, **attributes):
        return contrib_model([self.node(**attributes)], {"x": x}, self.weights)

    def expected(self, x):
        return x @ self.matrix.T + self.weights.get("c", 0)


class MatMulNBits(unittest.TestCase):
    def test_every_form_matches_numpy(self):
        for bits, block, zeros in itertools.product((4, 8), (16, 32, 64, 128, 256, 512), (None, "packed", "real")):
            inputs, outputs = (int(extent) for extent in RANDOM.integers(1, (3 * block, 80)))
            product = Product(inputs, outputs, bits, block, zeros, bias=inputs % 2 == 0)
            exact, rounded = (Session(product.model(normal(1), accuracy_level=level)) for level in (0, 4))
            for rows in ((), (2,), (2, 7), (0,)):
                x = normal(*rows, inputs)
                label = f"{product.attributes}, {zeros}, {rows}"
                expect_close(exact.run({"x": x})["y"], product.expected(x).astype(np.float32), 1e-5, 5e-5, label)
                bound = np.abs(x).max(-1, keepdims=True) / 254 * np.abs(product.matrix).sum(1) + 5e-5
                self.assertTrue(np.all(np.abs(rounded.run({"x": x})["y"] - product.expected(x)) <= bound), label)

    def test_it_agrees_with_onnx_runtime(self):
        forms = ((4, None), (4, "packed"), (4, "real"), (8, None), (8, "packed"))
        for (bits, zeros), (inputs, block) in itertools.product(forms, ((96, 32), (100, 16), (300, 128))):
            product = Product(inputs, 21, bits, block, zeros, bias=True)
            expect_agreement(product.model(normal(1)), {"x": normal(1, inputs)}, {"x": normal(2, 5, inputs)}, atol=1e-4)

    def test_it_is_as_accurate_as_onnx_runtime(self):
        for level, zeros, rows, mean in itertools.product((0, 4), (None, "packed"), (1, 16), (0, 2)):
            product, x = Product(1024, 256, zeros=zeros), normal(rows, 1024) + mean
            model = product.model(x, accuracy_level=level)
            ours, theirs = (run({"x": x})["y"] - product.expected(x) for run in (Session(model).run, reference(model)))
            self.assertLess(np.linalg.norm(ours), 1.5 * np.linalg.norm(theirs), (level, zeros, rows, mean))

    def test_weights_may_be_flat_or_inputs(self):
        product, other, x = (
            Product(70, 9, zeros="packed", bias=True),
            Product(70, 9, zeros="packed", bias=True),
            normal(3, 70),
        )
        session = Session(contrib_model([product.node()], {"x": x} | product.weights, {}))
        for each in (product, other, product):
            expect_close(session.run({"x": x} | each.weights)["y"], np.float32(each.expected(x)))
        product.weights = {name: array.ravel() for name, array in product.weights.items()}
        expect_close(Session(product.model(x)).run({"x": x})["y"], np.float32(product.expected(x)))

    def test_it_takes_over_a_bias_and_an_activation(self):
        x = normal(5, 64)
        for bias, terms in itertools.product((False, True), (normal(20), normal(1), normal(5, 20))):
            product = Product(64, 20, bias=bias)
            nodes = [product.node("p"), node("Add", "t,p", "q"), node("Sigmoid", "q", "r"), node("Mul", "q,r")]
            expect_agreement(contrib_model(nodes, {"x": x}, product.weights | {"t": terms}), {"x": x})

    def test_float16_is_rounded_once(self):
        for zeros, rows in itertools.product((None, "packed", "real"), (1, 13)):
            product = Product(200, 20, zeros=zeros, bias=True, dtype=np.float16)
            x = normal(rows, 200).astype(np.float16)
            expect_close(Session(product.model(x)).run({"x": x})["y"], np.float16(product.expected(x)), 2**-10, 2e-5)

    def test_gradients_pass_through_it(self):
        for bits, zeros in ((4, None), (4, "packed"), (8, "real")):
            product, x, seed = Product(70, 9, bits, zeros=zeros, bias=True), normal(2, 3, 70), normal(2, 3, 9)
            given = variable(x)
            result = recorded(Session(product.model(x)), {"x": given})["y"]
            expect_close(result.array(), np.float32(product.expected(x)))
            expect_close(gradients(result, seed, [given])[0], np.float32(seed @ product.matrix))

    def test_what_it_cannot_honour_is_refused_by_name(self):
        x = normal(2, 64)
        for attributes, weights, words in (
            ({"bits": 2}, {}, "bits = 2"),
            ({"accuracy_level": 5}, {}, "accuracy_level = 5"),
            ({"block_size": 24}, {}, "block_size"),
            ({"block_size": -16}, {}, "block_size"),
            ({"block_size": 2**62}, {}, "B"),
            ({"N": -1}, {}, "N below 1"),
            ({"N": 2**62}, {}, "B"),
            ({"N": 9}, {}, "'B' has shape (8, 2, 16), not (9, 2, 16)"),
            ({"K": 63}, {}, "K is 63"),
            ({}, {"g": np.zeros(64, np.int32)}, "g_idx"),
            ({}, {"b": np.zeros((8, 2, 16), np.int32)}, "'B' is int32"),
            ({}, {"s": normal(8)}, "'scales' has shape (8,)"),
            ({}, {"s": np.zeros((8, 2))}, "'scales' is float64"),
            ({}, {"z": random_bytes(8, 2)}, "'zero_points' has shape (8, 2), not (8, 1)"),
            ({}, {"c": normal(7)}, "'bias' has shape (7,)"),
        ):
            product = Product(64, 8)
            product.weights |= weights
            with self.assertRaises(RefusalError) as caught:
                Session(product.model(x, **attributes)).run({"x": x})
            self.assertIn(words, str(caught.exception))


class GatherBlockQuantized(unittest.TestCase):
    @staticmethod
    def model(indices, weights, **attributes):
        names = "d,i,s,z" if "z" in weights else "d,i,s"
        operation = node("GatherBlockQuantized", names, domain="com.microsoft", **attributes)
        return contrib_model([operation], {"i": indices}, weights)

    def test_packed_bytes_agree_with_onnx_runtime(self):
        for bits, count, has_zeros in itertools.product((4, 8), (32, 64, 90), (False, True)):
            blocks = -(-count // 16)
            weights = {"d": random_bytes(7, count * bits // 8), "s": normal(7, blocks)}
            weights |= {"z": random_bytes(7, -(-blocks * bits // 8))} if has_zeros else {}
            runs = [{"i": np.int64(indices)} for indices in ([[0, 6], [-1, 3]], [[2, 2], [1, -7]], 4)]
            expect_agreement(self.model(np.int64(0), weights, bits=bits, block_size=16), *runs)

    def test_each_row_of_zero_points_starts_a_byte(self):
        """ONNX Runtime 1.24 asks for that shape too, but reads an odd number of blocks as if the rows were joined."""
        weights, indices = {"d": random_bytes(5, 24), "s": normal(5, 3), "z": random_bytes(5, 2)}, np.int64([4, 1])
        levels = unpacked(weights["d"], 4).reshape(5, 3, 16) - unpacked(weights["z"], 4)[:, :3, None]
        expected = np.float32(levels * weights["s"][..., None]).reshape(5, 48)[indices]
        expect_close(Session(self.model(indices, weights, block_size=16)).run({"i": indices})["y"], expected)

    def test_four_bit_types_agree_with_onnx_runtime(self):
        types = (helper.tensor_dtype_to_np_dtype(kind) for kind in (onnx.TensorProto.INT4, onnx.TensorProto.UINT4))
        for dtype, (gathered, quantised), has_zeros in itertools.product(
            types, ((0, 2), (2, 1), (0, 1)), (False, True)
        ):
            shape = [3, 40, 5]
            blocked = [-(-extent // 16) if axis == quantised else extent for axis, extent in enumerate(shape)]
            weights = {"d": (random_bytes(*shape) % 16).view(dtype), "s": normal(*blocked)}
            weights |= {"z": (random_bytes(*blocked) % 16).view(dtype)} if has_zeros else {}
            model = self.model(np.int32(0), weights, block_size=16, gather_axis=gathered, quantize_axis=quantised)
            expect_agreement(model, {"i": np.int32([[0, 2], [-1, 1]])})

    def test_bad_operands_are_refused(self):
        good = {"d": random_bytes(4, 16), "s": normal(4, 2)}
        for weights, attributes, index, words in (
            ({}, {}, 4, "4"),
            ({}, {"quantize_axis": 0}, 0, "quantize_axis"),
            ({}, {"bits": 2}, 0, "bits = 2"),
            ({"s": normal(4, 3)}, {}, 0, "'scales' has shape (4, 3), not (4, 2)"),
            ({"z": random_bytes(4, 2)}, {}, 0, "'zero_points' has shape (4, 2), not (4, 1)"),
            ({"d": normal(4, 16)}, {}, 0, "the data is float32"),
        ):
            indices = np.int64([index])
            with self.assertRaises(RefusalError) as caught:
                Session(self.model(indices, good | weights, block_size=16, **attributes)).run({"i": indices})
            self.assertIn(words, str(caught.exception))


if __name__ == "__main__":
    unittest.main()
