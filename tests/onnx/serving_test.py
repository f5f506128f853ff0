"""What a server needs: threads on one session, runs that can be stopped, and bounds on memory."""

import ctypes
import tempfile
import threading
import unittest
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import onnx
from graphs import graph, model_of, node, normal, port
from resident_memory_test import kibibytes
from runner import Session, expect_close
from shim import RefusalError


def endless_loop(nodes, outputs):
    inputs = [port("turn", np.int64), port("going", np.bool_), port("value")]
    body = graph([node("Identity", "going", "still"), *nodes], inputs, f"still,{outputs}")
    results = ",".join(["y", "stacked"][: outputs.count(",") + 1])
    return model_of([node("Loop", ",yes,x", results, body=body)], {"x": normal(1)}, {"yes": True}, results)


def external(name, shape, offset):
    tensor = onnx.TensorProto(name=name, data_type=1, dims=shape, data_location=onnx.TensorProto.EXTERNAL)
    for key, value in {"location": "weights", "offset": offset, "length": 4 * np.prod(shape)}.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def growth_from_running(path, inputs):
    before = kibibytes("VmRSS")
    session = Session(path)
    outputs = [session.run(inputs) for _ in range(2)][-1]
    return 1024 * (kibibytes("VmHWM") - before), outputs


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


class Threads(unittest.TestCase):
    def test_threads_share_a_session(self):
        weight = normal(64, 64)
        session = Session(model_of([node("MatMul", "x,w", "z"), node("Relu", "z")], {"x": normal(1)}, {"w": weight}))
        batches = [normal(1 + number % 7 * 40, 64) for number in range(200)]
        with ThreadPoolExecutor(4) as threads:
            for x, outputs in zip(batches, threads.map(lambda x: session.run({"x": x}), batches), strict=True):
                expect_close(outputs["y"], np.maximum(x @ weight, 0), atol=1e-4)

    def test_no_two_runs_draw_the_same_numbers(self):
        inputs = {"x": normal(100_000)}
        for settings in ({}, {"seed": 3.0}):
            session = Session(model_of([node("RandomNormalLike", "x", **settings)], inputs))
            with ThreadPoolExecutor(4) as threads:
                draws = {outputs["y"][:4].tobytes() for outputs in threads.map(session.run, 60 * [inputs])}
            self.assertEqual(len(draws), 60)


class Limits(unittest.TestCase):
    def test_an_endless_loop_is_cancelled(self):
        session = Session(endless_loop([], "value"))
        flag = ctypes.c_int32(0)
        threading.Timer(0.05, setattr, (flag, "value", 1)).start()
        self.assertRaisesRegex(RefusalError, "cancelled", session.run, {"x": normal(1)}, flag)

    def test_a_terabyte_is_refused(self):
        shape = np.array([1 << 19, 1 << 19])
        for nodes in (
            [node("ConstantOfShape", "shape", "big"), node("Add", "big,x")],
            [node("Expand", "x,shape", "big"), node("Neg", "big")],
            [node("Expand", "x,shape")],
        ):
            for optimize in (True, False):
                session = Session(model_of(nodes, {"x": normal(1)}, {"shape": shape}), optimize)
                self.assertRaisesRegex(RefusalError, "limit on memory", session.run, {"x": normal(1)})

    def test_only_the_tensors_that_are_needed_at_once_count(self):
        small, large = {"x": normal(100)}, {"x": normal(1 << 18)}
        chain = [node("Neg", source, target) for source, target in zip("xabcdef", "abcdefy", strict=True)]
        expect_close(Session(model_of(chain, large), memory_limit=3 << 20).run(large)["y"], -large["x"])
        session = Session(model_of([*chain, node("Sum", "a,b,c,d,e,f", "z")], large, outputs="z"), memory_limit=3 << 20)
        for _ in range(2):
            self.assertRaisesRegex(RefusalError, "limit on memory", session.run, large)
            expect_close(session.run(small)["z"], 0 * small["x"])

    def test_a_loop_that_stacks_for_ever_is_refused(self):
        for kind in ("Neg", "Identity"):
            session = Session(endless_loop([node(kind, "value", "next")], "value,next"), memory_limit=1 << 20)
            self.assertRaisesRegex(RefusalError, "limit on memory", session.run, {"x": normal(1)})

    def test_constants_count_together(self):
        nodes = [node("Neg", source, target) for source, target in zip("wabcd", "abcde", strict=True)]
        model = model_of([*nodes, node("Add", "x,e")], {"x": normal(1)}, {"w": normal(1 << 18)})
        self.assertRaisesRegex(
            RefusalError, "limit on memory", Session(model, memory_limit=3 << 20).run, {"x": normal(1)}
        )


class ExternalWeights(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def saved(self, model, tensors):
        model.graph.initializer.extend(tensors)
        (self.folder / "model.onnx").write_bytes(model.SerializeToString())
        return self.folder / "model.onnx"

    def test_originals_leave_memory_once_they_are_packed(self):
        weights, inputs = normal(24, 1024, 1024) / 32, {"x0": normal(2, 1024)}
        weights.tofile(self.folder / "weights")
        nodes = [node("MatMul", f"x{layer},w{layer}", f"x{layer + 1}") for layer in range(24)]
        tensors = [external(f"w{layer}", (1024, 1024), layer << 22) for layer in range(24)]
        path = self.saved(model_of(nodes, inputs, outputs="x24"), tensors)
        growth, outputs = in_fresh_process(growth_from_running, path, inputs)
        self.assertLess(growth, 1.3 * weights.nbytes)
        expect_close(outputs["x24"], np.linalg.multi_dot([inputs["x0"], *weights]), atol=1e-3)

    def test_a_table_of_three_gigabytes_is_read_only_where_it_is_needed(self):
        rows, last = 3 << 20, normal(256)
        with (self.folder / "weights").open("wb") as file:
            file.seek((rows - 1) * 1024)
            file.write(last.tobytes())
        inputs = {"ids": np.array([0, rows - 1])}
        path = self.saved(model_of([node("Gather", "table,ids")], inputs), [external("table", (rows, 256), 0)])
        growth, outputs = in_fresh_process(growth_from_running, path, inputs)
        self.assertLess(growth, 100 << 20)
        expect_close(outputs["y"], np.stack([0 * last, last]))


if __name__ == "__main__":
    unittest.main()
