"""Gradients through models, against differences of their own runs, and the fine-tuning of a real one."""

import unittest
from ctypes import byref, c_char_p, c_int64, c_void_p

import numpy as np
import onnx
from graphs import FOLDER, RANDOM, model_of, needs_real_files, node
from handles import gradients, record, taken_list, variable, wrap
from onnx import numpy_helper
from runner import Session
from shim import TensorList, check, library
from sklearn.datasets import load_digits


def by_name(tensors):
    names = (c_char_p * len(tensors))(*[name.encode() for name in tensors])
    return names, (c_void_p * len(tensors))(*[each.handle for each in tensors.values()]), c_int64(len(tensors))


def recorded(session, tensors):
    results = TensorList()
    check(library.tenspan_run_session(session.handle, *by_name(tensors), byref(results)))
    return dict(zip(session.outputs, taken_list(results), strict=True))


def set_weights(session, arrays):
    tensors = {name: wrap(array) for name, array in arrays.items()}
    check(library.tenspan_set_session_weights(session.handle, *by_name(tensors)))


def weights_of(model):
    arrays = {tensor.name: numpy_helper.to_array(tensor).copy() for tensor in model.graph.initializer}
    return {name: array for name, array in arrays.items() if array.dtype.kind == "f"}


def doubles(*shape):
    return RANDOM.standard_normal(shape)


def expect_slopes(model, inputs, output="y", step=1e-6, tolerance=1e-6, names=None):
    """Along a random direction for each floating-point input and weight."""
    session, weights = Session(model), weights_of(model)
    arrays = {name: np.asarray(array) for name, array in (inputs | weights).items()}
    variables = {name: variable(arrays[name]) for name in names or arrays if arrays[name].dtype.kind == "f"}
    result = recorded(session, {name: wrap(arrays[name]) for name in inputs} | variables)[output]
    plain = session.run(inputs)[output]
    np.testing.assert_allclose(result.array(), plain, tolerance, tolerance)
    seed = np.asarray(doubles(*plain.shape), plain.dtype)

    def loss_with(name, array):
        set_weights(session, weights | ({name: array} if name in weights else {}))
        return np.vdot(session.run(inputs | ({name: array} if name in inputs else {}))[output].astype(float), seed)

    for name, gradient in zip(variables, gradients(result, seed, variables.values()), strict=True):
        direction = np.asarray(doubles(*gradient.shape), gradient.dtype)
        ahead, behind = (loss_with(name, np.asarray(arrays[name] + way * direction)) for way in (step, -step))
        scale = 1 + np.linalg.norm(gradient)
        np.testing.assert_allclose(
            np.vdot(gradient, direction), (ahead - behind) / step / 2, 0, tolerance * scale, name
        )


def expect_graph(nodes, inputs, weights=None, opset=21):
    expect_slopes(model_of(nodes, inputs, weights, opset=opset), inputs)


class Graphs(unittest.TestCase):
    def test_layers_that_a_run_fuses(self):
        nodes = [
            node("Conv", "x,w,b", "c", pads=[1, 0, 0, 2], strides=[1, 2], group=2),
            node("BatchNormalization", "c,scale,shift,mean,variance", "n"),
            node("Relu", "n", "r"),
            node("MaxPool", "r", "p", kernel_shape=[2, 2], auto_pad="SAME_UPPER"),
            node("AveragePool", "p", "a", kernel_shape=[2, 2], pads=[1, 1, 0, 0]),
            node("ConvTranspose", "a,t", "u", strides=[2, 1]),
            node("InstanceNormalization", "u,scale,shift", "i"),
            node("Gelu", "i", "g"),
            node("Flatten", "g", "f", axis=3),
            node("Gemm", "f,m,v", "h", transB=1, alpha=0.5),
            node("LayerNormalization", "h,v,v", "l"),
            node("Softmax", "l"),
        ]
        shapes = {"w": (4, 1, 3, 3), "t": (4, 4, 2, 2), "m": (3, 5), "v": (3,)}
        shapes |= dict.fromkeys(["b", "scale", "shift", "mean"], (4,))
        weights = {name: doubles(*shape) for name, shape in shapes.items()} | {"variance": RANDOM.uniform(1, 2, 4)}
        expect_graph(nodes, {"x": doubles(2, 2, 6, 7)}, weights)

    def test_nodes_of_one_input(self):
        kinds = (
            "Abs Neg Elu Selu LeakyRelu HardSigmoid HardSwish Softplus Softsign Mish Sigmoid Tanh Erf Reciprocal "
            "LogSoftmax Identity Dropout Transpose ReduceSum ReduceMean ReduceMax ReduceProd ReduceL2 ReduceSumSquare "
            "ReduceLogSumExp GlobalAveragePool GlobalMaxPool LpNormalization MeanVarianceNormalization Trilu"
        )
        for kind in kinds.split():
            with self.subTest(kind):
                expect_graph([node(kind, "x")], {"x": doubles(2, 3, 2, 2)})

    def test_nodes_that_move_elements(self):
        whole = {"one": [1], "four": [4], "pads": [0, 1, 0, 0, 0, 2], "at": [[2, 0], [2, 1]], "size": [2, 3, 7]}
        whole |= {"zero": 0, "places": np.zeros((2, 3, 2), int), "tuples": [[1, 2], [0, 0]], "times": [1, 2, 1]}
        for each in [
            node("Slice", "x,one,four,one"),
            node("Pad", "x,pads", mode="reflect"),
            node("Gather", "x,at", axis=1),
            node("GatherElements", "x,places", axis=2),
            node("GatherND", "x,tuples"),
            node("Resize", "x,,,size", mode="linear"),
            node("Resize", "x,,,size", mode="nearest"),
            node("Concat", "x,x", axis=1),
            node("Split", "x", "first,y", axis=2, num_outputs=2),
            node("Tile", "x,times"),
            node("CumSum", "x,zero", reverse=1, exclusive=1),
            node("TopK", "x,one", "y,where"),
            node("Einsum", "x,x", equation="bij,bkj->ik"),
            node("Mean", "x,x,x"),
        ]:
            with self.subTest(each.op_type):
                expect_graph([each], {"x": doubles(2, 3, 4)}, whole)

    def test_recurrent_nodes(self):
        inputs = {"x": doubles(4, 3, 2), "lengths": np.array([4, 1, 3], np.int32), "h": doubles(2, 3, 5)}
        for kind, gates, more in [
            ("LSTM", 4, {}),
            ("GRU", 3, {"linear_before_reset": 1}),
            ("GRU", 3, {}),
            ("RNN", 1, {}),
        ]:
            weights = {"w": doubles(2, 5 * gates, 2), "r": doubles(2, 5 * gates, 5), "b": doubles(2, 10 * gates)}
            with self.subTest(kind, **more):
                layer = node(kind, "x,w,r,b,lengths,h", hidden_size=5, direction="bidirectional", **more)
                expect_graph([layer], inputs, weights)


@needs_real_files
class RealModels(unittest.TestCase):
    def test_mnist_is_fine_tuned_on_other_digits(self):
        model = onnx.load(FOLDER / "mnist_cntk.onnx")
        session, weights = Session(model), weights_of(model)
        digits = load_digits()
        images = np.pad(np.kron(digits.images / 16, np.ones((3, 3))), [(0, 0), (2, 2), (2, 2)]).astype(np.float32)

        def unseen_loss():
            logits = np.concatenate(
                [session.run({"Input3": image[None, None]})[session.outputs[0]] for image in images[-200:]]
            )
            return np.mean(np.logaddexp.reduce(logits, 1) - logits[range(200), digits.target[-200:]])

        before = unseen_loss()
        variables = {name: variable(array) for name, array in weights.items()}
        for image, digit in zip(images[:-200], digits.target, strict=False):
            [logits] = recorded(session, {"Input3": wrap(image[None, None])} | variables).values()
            loss = record("SoftmaxCrossEntropy", logits, wrap(np.array([digit])))[0]
            for array, gradient in zip(
                weights.values(), gradients(loss, np.ones(1, np.float32), variables.values()), strict=True
            ):
                array -= 0.002 * gradient
        self.assertEqual(unseen_loss(), before)
        set_weights(session, weights)
        self.assertLess(unseen_loss(), before / 2)


if __name__ == "__main__":
    unittest.main()
