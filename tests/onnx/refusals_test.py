"""Bad models and bad inputs get clear errors."""

import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
from graphs import graph, model_of, node, normal
from onnx import helper
from runner import Session, expect_close
from shim import RefusalError

INPUTS = {"x": normal(2, 3)}


class Refusals(unittest.TestCase):
    def expect_refusal(self, source, *parts, inputs=None):
        with self.assertRaises(RefusalError) as caught:
            Session(source).run(inputs or INPUTS)
        for part in parts:
            self.assertIn(part, str(caught.exception))

    def test_all_that_is_unsupported_is_listed_at_once(self):
        nodes = [
            node("StringNormalizer", "x", "a", name="first"),
            node("Pad", "x", "b", name="second", mode="mirror"),
            node("Relu", "x", "c", colour=1),
            node("Cast", "x", "d", to=onnx.TensorProto.STRING),
            node("Mine", "x", "e", domain="local"),
            node("Mish", "x", "f"),
            node("Concat", "x", "g"),
            node("Add", "x", "h"),
            node(
                "If",
                "x",
                then_branch=graph([node("StringSplit", "x", "deep")], outputs="deep"),
                else_branch=graph([], outputs="x"),
            ),
        ]
        self.expect_refusal(
            model_of(nodes, INPUTS, opset=17),
            "node 'first' (StringNormalizer, opset 17): the operator",
            "node 'second' (Pad, opset 17): mode = mirror",
            "the attribute 'colour'",
            "the element type string",
            "(local.Mine, opset 1)",
            "only opsets 18 to 26",
            "lacks the attribute 'axis'",
            "lacks the input 'b'",
            "node 'deep' (StringSplit",
        )
        self.expect_refusal(model_of([node("Relu", "x")], INPUTS, opset=27), "only opsets 6 to 26")

    def test_attributes_that_a_run_could_not_honour(self):
        for refused, message in (
            (node("Add", "x,x", broadcast=1), "the attribute 'broadcast'"),
            (node("Dropout", "x", is_test=0), "the attribute 'is_test'"),
            (node("Conv", "x,x", strides=[0]), "under 1"),
            (node("Conv", "x,x", kernel_shape=[1, 1, 1, 1]), "more than three axes"),
            (node("AveragePool", "x", kernel_shape=[2], pads=[0, 2]), "whole window"),
            (node("GlobalLpPool", "x", p=0), "'p' under 1"),
        ):
            self.expect_refusal(model_of([refused], INPUTS), "not supported", message)

    def test_inputs_that_a_node_cannot_take(self):
        weights = {"w": normal(2, 1, 1), "r": normal(1, 3, 1), "none": normal(0), "long": [3], "below": [-1, 0, 0]}
        inputs = {"x": normal(2, 1, 1), "m": normal(1, 3)}
        for refused, message in (
            (node("GRU", "x,r,r,,long"), "the length 3"),
            (node("ReverseSequence", "m,below"), "out of range"),
            (node("GatherElements", "m,x"), "indices"),
            (node("Reshape", "x,m"), "integers are needed"),
            (node("Conv", "x,w,none"), "the bias has shape (0,)"),
            (node("InstanceNormalization", "x,none,none"), "(0,), not (1,)"),
        ):
            self.expect_refusal(model_of([refused], inputs, weights), message, inputs=inputs)

    def test_malformed_graphs(self):
        self.expect_refusal(model_of([node("Add", "x,y", "a"), node("Relu", "a")], INPUTS), "cycle")
        self.expect_refusal(model_of([node("Relu", "nowhere")], INPUTS), "'nowhere', which nothing produces")
        self.expect_refusal(model_of([node("Relu", "x"), node("Neg", "x")], INPUTS), "'y' is defined twice")
        model = model_of([node("Add", "x,w")], INPUTS, {"w": normal(3)})
        model.graph.initializer[0].dims[0] = 1 << 40
        self.expect_refusal(model, "'w' has 12 bytes")

    def test_nesting_and_expansion_have_limits(self):
        def function(index, callee, calls):
            nodes = [node(f"F{callee}", "x", f"y{call}", domain="local") for call in range(calls)] or [
                node("Neg", "x", "y0")
            ]
            return helper.make_function("local", f"F{index}", ["x"], ["y0"], nodes, [helper.make_opsetid("", 21)])

        call = [node("F0", "x", domain="local")]
        self.expect_refusal(model_of(call, INPUTS, functions=[function(0, 0, 1)]), "more than 32 deep")
        doubling = [function(index, index + 1, 2 if index < 30 else 0) for index in range(31)]
        self.expect_refusal(model_of(call, INPUTS, functions=doubling), "more than 1048576")

    def test_a_failing_node_is_named(self):
        inputs = INPUTS | {"i": np.array([1])}
        session = Session(model_of([node("Gather", "x,i", name="pick")], inputs))
        for _ in range(2):
            self.assertRaisesRegex(RefusalError, "node 'pick'.*index 2", session.run, inputs | {"i": np.array([2])})
            expect_close(session.run(inputs)["y"], INPUTS["x"][1:])

    def test_external_data_stays_in_the_folder(self):
        outside = Path(self.enterContext(tempfile.TemporaryDirectory()))
        path = outside / "model" / "model.onnx"
        path.parent.mkdir()
        weights = {"v": normal(3), "w": normal(3)}
        model = model_of([node("Sum", "x,v,w")], INPUTS, weights)
        onnx.save(model, path, save_as_external_data=True, location="weights.bin", size_threshold=0)
        expect_close(Session(path).run(INPUTS)["y"], INPUTS["x"] + weights["v"] + weights["w"])
        self.expect_refusal(model, "must be loaded from a file")

        (outside / "other.bin").write_bytes(bytes(24))
        (path.parent / "link.bin").symlink_to(outside / "other.bin")
        (path.parent / "short.bin").write_bytes(bytes(5))
        escapes = dict.fromkeys(("../other.bin", str(outside / "other.bin"), "link.bin"), "outside the model's folder")
        for location, message in (escapes | {"short.bin": "has 5 bytes", "absent.bin": "absent.bin"}).items():
            model.graph.initializer[0].external_data[0].value = location
            path.write_bytes(model.SerializeToString())
            self.expect_refusal(path, message)

    def test_external_data_may_lie_beside_the_file_that_a_link_names(self):
        cache = Path(self.enterContext(tempfile.TemporaryDirectory()))
        blobs, snapshot = cache / "blobs", cache / "snapshots" / "revision"
        blobs.mkdir()
        snapshot.mkdir(parents=True)
        weights = {"w": normal(3)}
        model = model_of([node("Add", "x,w")], INPUTS, weights)
        onnx.save(model, blobs / "aaa", save_as_external_data=True, location="model.onnx_data", size_threshold=0)
        path, data = snapshot / "model.onnx", snapshot / "model.onnx_data"
        path.symlink_to("../../blobs/aaa")
        expect_close(Session(path).run(INPUTS)["y"], INPUTS["x"] + weights["w"])

        (blobs / "model.onnx_data").rename(blobs / "bbb")
        data.symlink_to("../../blobs/bbb")
        expect_close(Session(path).run(INPUTS)["y"], INPUTS["x"] + weights["w"])

        (cache / "blobs2").write_bytes(bytes(12))
        data.unlink()
        data.symlink_to("../../blobs2")
        self.expect_refusal(path, "outside the model's folder")
        for location in ("../blobs2", "../../blobs2"):
            model.graph.initializer[0].external_data[0].value = location
            path.write_bytes(model.SerializeToString())
            self.expect_refusal(path, "outside the model's folder")


if __name__ == "__main__":
    unittest.main()
