"""Models that ONNX Runtime's quantiser has been through, in its three modes."""

import logging
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
from graphs import FOLDER, RANDOM, model_of, needs_real_files, node, normal, reference
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator
from onnxruntime import quantization
from runner import Session, expect_close

logging.disable(logging.WARNING)
MODES = ("dynamic", "QDQ", "QOperator")


class Samples(quantization.CalibrationDataReader):
    def __init__(self, runs):
        self.runs = iter(runs)

    def get_next(self):
        return next(self.runs, None)


def quantised(model, mode, runs, **settings):
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder) / "float.onnx", Path(folder) / "quantised.onnx"
        onnx.save(model, source)
        if mode == "dynamic":
            quantization.quantize_dynamic(source, target, **settings)
        else:
            if mode == "QOperator":
                settings["activation_type"] = quantization.QuantType.QUInt8
            quantization.quantize_static(source, target, Samples(runs), quantization.QuantFormat[mode], **settings)
        return onnx.load(target)


def gathered(run, runs, names):
    results = [run(inputs) for inputs in runs]
    return {name: np.concatenate([outputs[name].ravel() for outputs in results], dtype=float) for name in names}


def distance(found, expected):
    return np.linalg.norm(found - expected) / max(np.linalg.norm(expected), 1e-9)


def kinds_that_ran(model, inputs):
    session = Session(model, profile=True)
    session.run(inputs)
    return set(session.types_that_ran())


def network():
    """It has each of the groups that are fused."""
    nodes = [
        node("Conv", "x,w1,b1", "c1", pads=[1, 1, 1, 1]),
        node("Relu", "c1", "r1"),
        node("MaxPool", "r1", "p", kernel_shape=[2, 2], strides=[2, 2]),
        node("Conv", "p,w2,b2", "c2", pads=[1, 1, 1, 1]),
        node("Sigmoid", "c2", "gate"),
        node("Mul", "c2,gate", "swish"),
        node("Add", "swish,p", "sum"),
        node("Split", "sum", "left,right", axis=1),
        node("Conv", "left,w3", "c3", group=8, pads=[1, 1, 1, 1]),
        node("HardSwish", "c3", "hard"),
        node("Concat", "hard,right", "joined", axis=1),
        node("Reshape", "joined,rows", "flat"),
        node("Transpose", "flat", "turned", perm=[0, 2, 1]),
        node("MatMul", "turned,w4", "m"),
        node("Add", "m,b4", "biased"),
        node("MatMul", "flat,biased", "mixed"),
        node("Flatten", "mixed", "line"),
        node("Gemm", "line,w5,b5", "y", transB=1),
    ]
    shapes = {"w1": (16, 3, 3, 3), "w2": (16, 16, 3, 3), "w3": (8, 1, 3, 3), "w4": (16, 10), "w5": (10, 160)}
    biases = {"b1": (16,), "b2": (16,), "b4": (10,), "b5": (10,)}
    weights = {name: normal(*shape) / 6 for name, shape in (shapes | biases).items()}
    model = model_of(nodes, {"x": normal(1)}, weights | {"rows": np.int64([0, 16, -1])}, opset=17)
    model.graph.input[0].CopyFrom(helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", 3, 24, 24]))
    model.graph.output[0].CopyFrom(helper.make_tensor_value_info("y", TensorProto.FLOAT, ["batch", 10]))
    del model.opset_import[1]
    return model


class Groups(unittest.TestCase):
    def test_they_run_as_integers_and_agree_with_onnx_runtime(self):
        source, runs = network(), [{"x": normal(batch, 3, 24, 24)} for batch in (2, 1, 2)]
        for mode in MODES:
            for per_channel in (False, True):
                with self.subTest(mode=mode, per_channel=per_channel):
                    model = quantised(source, mode, runs, per_channel=per_channel, reduce_range=True)
                    expected = gathered(reference(model), runs, "y")["y"]
                    for optimize in (True, False):
                        self.assertLess(
                            distance(gathered(Session(model, optimize).run, runs, "y")["y"], expected), 0.01
                        )
                    apart = {"Conv", "Gemm", "Cast"} | (
                        set() if mode == "dynamic" else {"MatMul", "Add", "Mul", "HardSwish"}
                    )
                    self.assertEqual(kinds_that_ran(model, runs[0]) & apart, set())

    def test_weights_stay_integers_where_only_they_are_quantised(self):
        inputs = {"x": normal(2, 5, 200)}
        for kind, bits, least in ((TensorProto.INT4, 4, -8), (TensorProto.UINT4, 4, 0), (TensorProto.INT8, 8, -128)):
            for shape, settings in (((), {}), ((21,), {}), ((7, 21), {"axis": 0, "block_size": 32})):
                for operands in ("w,s", "w,s,z"):
                    nodes = [node("DequantizeLinear", operands, "v", **settings), node("MatMul", "x,v")]
                    model = model_of(nodes, inputs, {"s": normal(1, *shape)[0] / 2**bits})
                    for name, extents in (("w", (200, 21)), ("z", shape)):
                        levels = RANDOM.integers(least, least + 2**bits, extents).ravel()
                        model.graph.initializer.append(helper.make_tensor(name, kind, extents, levels))
                    expected = ReferenceEvaluator(model).run(None, inputs)[0]
                    expect_close(Session(model).run(inputs)["y"], expected, atol=1e-3)
                    self.assertEqual(kinds_that_ran(model, inputs), {"MatMulNBits"})

    def test_bytes_are_resized_and_joined_with_their_channels_last(self):
        nodes = [
            node("QuantizeLinear", "x,s,z", "q"),
            node("DequantizeLinear", "q,s,z", "reals"),
            node("Transpose", "reals", "image", perm=[0, 3, 1, 2]),
            node("Resize", "image,,factors", "large", mode="nearest"),
            node("Neg", "large", "negative"),
            node("Concat", "large,negative", "both", axis=1),
            node("QuantizeLinear", "both,t,z"),
        ]
        weights = {"s": np.float32(0.03), "t": np.float32(0.07), "z": np.int8(5), "factors": np.float32([1, 1, 2, 3])}
        inputs = {"x": normal(2, 4, 5, 40)}
        model = model_of(nodes, inputs, weights)
        steps = np.clip(np.rint(inputs["x"] / weights["s"]), -133, 122)
        large = (steps * weights["s"]).transpose(0, 3, 1, 2).repeat(2, 2).repeat(3, 3)
        expected = np.rint(np.concatenate([large, -large], 1) / weights["t"]) + 5
        expect_close(Session(model).run(inputs)["y"], expected.astype(np.int8))
        self.assertEqual(kinds_that_ran(model, inputs), {"QuantizeLinear", "Resize", "LookUp", "Concat"})


def runs_for(path, model):
    if "silero" in path.name:
        return [{"input": normal(4, 576) / 10, "state": normal(2, 4, 128) / 4, "sr": np.array(16000)} for _ in range(4)]
    weights = {tensor.name for tensor in model.graph.initializer}
    ports = [port for port in model.graph.input if port.name not in weights]
    shapes = {port.name: [axis.dim_value or 1 for axis in port.type.tensor_type.shape.dim] for port in ports}
    # These two give thousands of numbers in each run, and the others a handful.
    count = 1 if path.name.startswith(("basic_pitch", "ultraface")) else 40

    def draw(name, shape):
        return np.ones(shape, np.float32) if name == "action_masks" else RANDOM.random(shape, np.float32)

    return [{name: draw(name, shape) for name, shape in shapes.items()} for _ in range(count)]


def with_chances_for_draws(model):
    """Its outputs become the floats that no random node bears on, and the chances that actions are drawn by."""
    random = set()
    scores = [step.input[0] for step in model.graph.node if step.op_type == "Multinomial"]
    model.graph.node.extend(helper.make_node("Exp", [name], [f"{name}_chances"]) for name in scores)
    for step in model.graph.node:
        if step.op_type.startswith(("Random", "Multinomial")) or random & set(step.input):
            random |= set(step.output)
    kept = [port for port in model.graph.output if port.name not in random and port.type.tensor_type.elem_type == 1]
    kept += [helper.make_tensor_value_info(f"{name}_chances", TensorProto.FLOAT, None) for name in scores]
    known = {port.name for port in model.graph.output}
    model.graph.output.extend(port for port in kept if port.name not in known)
    return [port.name for port in kept]


@needs_real_files
class RealModels(unittest.TestCase):
    def test_each_is_as_close_to_its_float_model_as_in_onnx_runtime(self):
        paths = sorted(path for path in FOLDER.glob("*.onnx") if "deter" not in path.name)
        self.assertEqual(len(paths), 10)
        ratios = []
        for path in paths:
            source = onnx.load(path)
            names, runs = with_chances_for_draws(source), runs_for(path, source)
            exact = gathered(reference(source), runs, names)
            for mode in MODES:
                with self.subTest(path.name, mode=mode):
                    model = quantised(source, mode, runs)
                    if (path.stem, mode) == ("basic_pitch_nmp", "QDQ"):
                        # The quantiser writes a graph that transposes a vector by four axes.
                        self.assertRaisesRegex(Exception, "Transpose", reference, model)
                        continue
                    ours, theirs = (
                        sum(distance(found, exact[name]) for name, found in gathered(run, runs, names).items()) + 1e-4
                        for run in (Session(model).run, reference(model))
                    )
                    # One value that rounds the other way changes all after it, so the two differ by chance too.
                    self.assertLess(ours, 1.25 * theirs)
                    ratios.append(ours / theirs)
        print(f"errors over ONNX Runtime's: a median of {np.median(ratios):.3f}, at most {max(ratios):.3f}")
        self.assertLess(np.median(ratios), 1.02)


if __name__ == "__main__":
    unittest.main()
