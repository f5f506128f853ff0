"""Sessions on the simulated device. Its build has CUDA kernels for only four element types."""

import re
import unittest

import numpy as np
import onnx
from conformance_test import CASES, COVERED, MISTAKEN, check_case, has_our_types, operators_of
from decoder_test import PROMPT, generated
from graphs import model_of, node, normal
from repairs_test import check_random_graph
from runner import KeyValueCache, Session, expect_close

from benchmarks.onnx.transformer_models import TINY_DECODER, Decoder, export_decoder, greedy_tokens

TYPES = {onnx.TensorProto.BOOL, onnx.TensorProto.INT32, onnx.TensorProto.INT64, onnx.TensorProto.FLOAT}
# These work in complex numbers, bytes or doubles on the way.
OTHER_TYPES = re.compile("dft_i|with_argmax|pow_types_(float32_int|int.._float)|log_sum_exp_empty_set_expanded")


def suits_the_build(case, model):
    if case.name in MISTAKEN or OTHER_TYPES.search(case.name):
        return False
    types = {port.type.tensor_type.elem_type for port in [*model.graph.input, *model.graph.output]}
    return has_our_types(model) and operators_of(model) <= COVERED and types <= TYPES


class OnTheDevice(unittest.TestCase):
    def test_node_cases(self):
        models = ((case, onnx.load(case / "model.onnx")) for case in sorted((CASES / "node").iterdir()))
        chosen = [(case, model) for case, model in models if suits_the_build(case, model)]
        self.assertGreater(len(chosen), 1000)
        for case, model in chosen:
            with self.subTest(case.name):
                check_case(case, model, optimize=True, on_cuda=True)

    def test_repairs(self):
        for seed in range(15):
            check_random_graph(seed, on_cuda=True)

    def test_a_value_with_no_gradient_stays_where_it_is(self):
        inputs = {"x": normal(40)}
        model = model_of([node("Tanh", "x", "a"), node("StopGradient", "a", "b"), node("Neg", "b")], inputs)
        expect_close(Session(model, on_cuda=True).run(inputs)["y"], -np.tanh(inputs["x"]))

    def test_a_decoder(self):
        decoder = Decoder(TINY_DECODER, 0)
        cache = KeyValueCache(Session(export_decoder(decoder), on_cuda=True))
        self.assertEqual(generated(cache.step, [PROMPT], 10), [greedy_tokens(decoder, PROMPT, 10)[0]])


if __name__ == "__main__":
    unittest.main()
