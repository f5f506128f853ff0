"""The test cases that ship in the onnx package, to its own tolerances."""

import json
import re
import unittest
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from runner import Session, expect_close
from shim import DTYPES, RefusalError

CASES = Path(onnx.__file__).parent / "backend/test/data"
MANUAL = (Path(__file__).parents[2] / "docs/onnx.md").read_text()
RANDOM = {"Bernoulli", "RandomUniformLike"}
# Their expected bytes wrap where the operator's text saturates. quantised_test.py holds them against ONNX Runtime.
MISTAKEN = {f"test_qlinearmatmul_{rank}_int8_{scales}" for rank in ("2D", "3D") for scales in ("float16", "float32")}
# Its indices are not those that a MaxPool of its output gives. vision_test.py holds such a pair against ONNX Runtime.
MISTAKEN.add("test_maxunpool_export_with_output_shape")


def operators_listed_under(heading):
    paragraph = MANUAL.split(f"**{heading}**")[1].split("\n\n")[0]
    return set(re.findall(r"`([\w.]+)`", paragraph))


COVERED = operators_listed_under("Covered:")
REFUSED = operators_listed_under("Refused:")


def graphs_of(graph):
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs_of(attribute.g)


def operators_of(model):
    return {node.domain or node.op_type for graph in graphs_of(model.graph) for node in graph.node}


def has_our_types(model):
    ports = [port.type for port in [*model.graph.input, *model.graph.output]]
    ours = {onnx.helper.np_dtype_to_tensor_dtype(dtype) for dtype in DTYPES}
    return all(port.HasField("tensor_type") and port.tensor_type.elem_type in ours for port in ports)


def tensors_in(folder, kind):
    count = len(list(folder.glob(f"{kind}_*.pb")))
    return [numpy_helper.to_array(onnx.load_tensor(folder / f"{kind}_{index}.pb")) for index in range(count)]


def draws_numbers(case, model):
    return operators_of(model) & RANDOM or ("training_dropout" in case.name and "zero_ratio" not in case.name)


def check_case(case, model, optimize, **options):
    settings = json.loads((case / "data.json").read_text()) if (case / "data.json").exists() else {}
    session = Session(case / "model.onnx", optimize, **options)
    for folder in sorted(case.glob("test_data_set_*")):
        given = tensors_in(folder, "input")
        # The second run repeats the plan of the first, on other memory.
        for _ in range(2):
            outputs = session.run({name: array.copy() for name, array in zip(session.inputs, given, strict=True)})
            for (name, found), expected in zip(outputs.items(), tensors_in(folder, "output"), strict=True):
                if draws_numbers(case, model):
                    found, expected = np.zeros_like(found), np.zeros_like(expected)
                expect_close(found, expected, settings.get("rtol", 1e-3), settings.get("atol", 1e-7), name)


class Conformance(unittest.TestCase):
    def passing_cases(self, group):
        passed = 0
        for case in sorted((CASES / group).iterdir()):
            with self.subTest(case.name):
                model = onnx.load(case / "model.onnx")
                missing = operators_of(model) - COVERED
                self.assertEqual(missing - REFUSED, set(), "the manual lists these as neither covered nor refused")
                if missing or not has_our_types(model):
                    self.assertRaisesRegex(RefusalError, "not supported", Session, case / "model.onnx")
                    continue
                if case.name in MISTAKEN:
                    continue
                check_case(case, model, optimize=True)
                check_case(case, model, optimize=False)
                passed += 1
        print(f"{group}: {passed} of {len(list((CASES / group).iterdir()))} cases pass")
        return passed

    def test_nodes(self):
        self.assertGreaterEqual(self.passing_cases("node"), 1400)

    def test_converted_from_pytorch(self):
        self.assertEqual(self.passing_cases("pytorch-converted"), 82)

    def test_operators_of_pytorch(self):
        self.assertEqual(self.passing_cases("pytorch-operator"), 35)

    def test_simple_models(self):
        self.assertGreater(self.passing_cases("simple"), 0)


if __name__ == "__main__":
    unittest.main()
