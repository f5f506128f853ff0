"""Outliers, NaN and infinity stay where they belong, and values of any size keep their digits."""

import itertools
import unittest

import numpy as np
from graphs import model_of, node
from runner import Session, expect_close


def result(operation, outputs="y", **inputs):
    """The second run repeats the plan that the first one made."""
    session = Session(model_of([operation], inputs, outputs=outputs, opset=24))
    session.run(inputs)
    return session.run(inputs)["y"]


class Extremes(unittest.TestCase):
    def test_activations_reach_their_limits(self):
        ends = np.float32([-np.inf, np.inf])
        for operation, limits in (
            (node("Gelu", "x"), [0, np.inf]),
            (node("Gelu", "x", approximate="tanh"), [0, np.inf]),
            (node("HardSwish", "x"), [0, np.inf]),
            (node("Mish", "x"), [0, np.inf]),
            (node("Swish", "x"), [0, np.inf]),
            (node("Swish", "x", alpha=2.0), [0, np.inf]),
            (node("Softsign", "x"), [-1, 1]),
        ):
            expect_close(result(operation, x=ends), np.float32(limits), label=operation.op_type)

    def test_attention_ignores_whatever_is_hidden(self):
        masks = (np.array([[True, False, True]]), np.float32([[0, -np.inf, 0]]))
        for mask, flaw, cap in itertools.product(masks, (np.nan, np.inf), (0.0, 2.0)):
            key = np.float32([[[[1, 0], [flaw, 5], [0, 1]]]])
            value = np.float32([[[[2, 4], [7, flaw], [6, 8]]]])
            query = np.ones((1, 1, 1, 2), np.float32)
            found = result(node("Attention", "q,k,v,m", softcap=cap), q=query, k=key, v=value, m=mask)
            expect_close(found, np.float32([[[[4, 6]]]]))
            found = result(node("Attention", "q,k,v", softcap=cap, is_causal=1), q=query, k=key, v=value)
            expect_close(found, np.float32([[[[2, 4]]]]))

    def test_equal_values_normalise_to_zero(self):
        one, zero = np.float32([1]), np.float32([0])
        for value in (1234.567, 7654321):
            x = np.full((1, 1, 100), value, np.float32)
            for operation, outputs in (
                (node("LayerNormalization", "x,one"), "y"),
                (node("LayerNormalization", "x,one", "y,mean,scale"), "y,mean,scale"),
                (node("InstanceNormalization", "x,one,zero"), "y"),
                (node("GroupNormalization", "x,one,zero", num_groups=1), "y"),
                (node("MeanVarianceNormalization", "x", axes=[2]), "y"),
            ):
                found = result(operation, outputs, x=x, one=one, zero=zero)
                expect_close(found, np.zeros_like(x), atol=0, label=operation.op_type)

    def test_a_norm_is_in_range_if_its_result_is(self):
        for scale in (1e20, 1e-25):
            x = np.float32([[[5 * scale, 12 * scale]]])
            expect_close(result(node("ReduceL2", "x"), x=x), np.float32([[[13 * scale]]]), atol=0)
            expect_close(result(node("LpNormalization", "x"), x=x), np.float32([[[5 / 13, 12 / 13]]]))
        expect_close(result(node("GlobalLpPool", "x", p=20), x=np.float32([[[100, 200]]])), np.float32([[[200]]]))

    def test_an_outlier_stays_inside_its_windows(self):
        x, weights = np.ones((1, 16, 32, 32), np.float32), np.ones((16, 16, 3, 3), np.float32)
        for outlier in (1e8, np.inf):
            x[0, 0, 13, 13] = outlier
            expected = np.full((1, 16, 30, 30), 144, np.float32)
            expected[:, :, 11:14, 11:14] = outlier
            expect_close(result(node("Conv", "x,w"), x=x, w=weights), expected)


if __name__ == "__main__":
    unittest.main()
