"""The fused operators for transformers in the domain com.microsoft, against ONNX Runtime."""

import itertools
import unittest

import numpy as np
from graphs import RANDOM, expect_agreement, model_of, node, normal, reference, varied
from onnx import helper
from runner import Session, expect_close
from shim import RefusalError


def model_for(kind, arguments, inputs, outputs="y", weights=None, before=(), domain="com.microsoft", **attributes):
    """Of the arguments, those that are neither inputs nor weights, nor made by the nodes before, are left out."""
    known = {*inputs, *(weights or ()), *(name for each in before for name in each.output)}
    given = ",".join(name if name in known else "" for name in arguments.split(",")).rstrip(",")
    nodes = [*before, node(kind, given, outputs, domain=domain, **attributes)]
    model = model_of(nodes, inputs, weights, ",".join(filter(None, outputs.split(","))))
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    for port in model.graph.output:
        port.type.tensor_type.elem_type = helper.TensorProto.INT32 if port.name == "count" else helper.TensorProto.FLOAT
    return model


def expect_agrees(kind, arguments, inputs, outputs="y", **settings):
    expect_agreement(model_for(kind, arguments, inputs, outputs, **settings), inputs, varied(inputs), atol=5e-5)


def int32(*numbers):
    return np.array(numbers, np.int32)


def paddings(queries, keys):
    flags = (RANDOM.random((2, queries, keys)) < 0.7).astype(np.int32)
    flags[..., 0] = 1
    return [{}, {"mask": int32(keys, 2)}, {"mask": flags[:, 0]}, {"mask": flags}]


class Elementwise(unittest.TestCase):
    def test_gelus(self):
        for kind, bias in (("Gelu", 0), ("QuickGelu", 0), ("BiasGelu", 1), ("FastGelu", 0), ("FastGelu", 1)):
            expect_agrees(kind, "x,bias", {"x": 2 * normal(2, 3, 9)} | ({"bias": normal(9)} if bias else {}))

    def test_a_product_takes_over_the_bias_and_the_gelu(self):
        for kind in ("BiasGelu", "FastGelu"):
            inputs, weights = {"x": normal(2, 3, 4)}, {"w": normal(4, 5), "bias": normal(5)}
            model = model_for(kind, "h,bias", inputs, weights=weights, before=[node("MatMul", "x,w", "h")])
            session = Session(model, profile=True)
            expect_close(session.run(inputs)["y"], reference(model)(inputs)["y"])
            self.assertEqual(session.types_that_ran(), ["MatMul"])

    def test_fused_products(self):
        for flags in itertools.product((0, 1), repeat=4):
            settings = dict(zip(("transA", "transB", "transBatchA", "transBatchB"), flags, strict=True))
            expect_agrees(
                "FusedMatMul", "a,b", {"a": normal(3, 3, 3, 3), "b": normal(3, 3, 3, 3)}, alpha=0.5, **settings
            )


class Norms(unittest.TestCase):
    def test_simplified(self):
        for axis, shape in ((-1, (8,)), (1, (3, 8))):
            inputs = {"x": normal(2, 3, 8), "scale": normal(*shape)}
            expect_agrees("SimplifiedLayerNormalization", "x,scale", inputs, "y,inverse", domain="", axis=axis)

    def test_skips(self):
        for skip, extra in itertools.product(((2, 3, 8), (3, 8)), ((), ("beta",), ("beta", "bias"))):
            inputs = {"x": normal(2, 3, 8), "skip": normal(*skip)}
            weights = {name: normal(8) for name in ("gamma", *extra)}
            for kind, arguments in (("Skip", "x,skip,gamma,beta,bias"), ("SkipSimplified", "x,skip,gamma,bias")):
                expect_agrees(f"{kind}LayerNormalization", arguments, inputs, "y,,,sum", weights=weights, epsilon=0.01)

    def test_embeddings(self):
        ids = {"ids": RANDOM.integers(0, 9, (2, 3), np.int32)}
        weights = {"words": normal(9, 8), "positions": normal(5, 8), "gamma": normal(8), "beta": normal(8)}
        more = {"kinds": ids["ids"] % 2, "mask": int32([1, 1, 0], [1, 0, 0]), "places": ids["ids"] % 5}
        arguments = "ids,kinds,words,positions,segments,gamma,beta,mask,places"
        for inputs, own in ((ids, weights), (ids | more, weights | {"segments": normal(2, 8)})):
            expect_agrees("EmbedLayerNormalization", arguments, inputs, "y,count,sum", weights=own)


class Attention(unittest.TestCase):
    arguments = "x,w,b,mask,past,bias,length"

    def test_masks_and_pasts(self):
        weights = {"w": normal(6, 48) / 2, "b": normal(48)}
        for past, causal in itertools.product((0, 4), (0, 1)):
            for mask in [*paddings(3, past + 3), {"mask": int32(past + 3, 3, 0, 0 if causal else 1)}]:
                inputs = {"x": normal(2, 3, 6)} | mask
                inputs |= {"past": normal(2, 2, 2, past, 8)} if past else {"bias": normal(1, 2, 3, 3)}
                settings = {"weights": weights, "num_heads": 2, "unidirectional": causal}
                expect_agrees("Attention", self.arguments, inputs, "y,present", **settings)

    def test_widths_and_weights_that_vary(self):
        inputs = {"x": normal(2, 3, 6), "w": normal(6, 20), "b": normal(20), "mask": int32([1, 0, 1], [0, 1, 1])}
        settings = {"num_heads": 2, "qkv_hidden_sizes": [4, 4, 12], "scale": 0.2, "mask_filter_value": -2.0}
        expect_agrees("Attention", self.arguments, inputs, **settings)


class MultiHead(unittest.TestCase):
    arguments = "q,k,v,b,mask,bias,pk,pv,length"

    def test_masks_and_pasts(self):
        for past, causal in itertools.product((0, 4), (0, 1)):
            for mask in paddings(3, past + 3):
                inputs = {name: normal(2, 3, 16) for name in "qkv"} | mask | {"b": normal(48)}
                inputs |= {"pk": normal(2, 2, past, 8), "pv": normal(2, 2, past, 8)} if past else {}
                inputs["bias"] = normal(2, 1, 3, past + 3)
                outputs = "y,key,value" if past else "y"
                expect_agrees("MultiHeadAttention", self.arguments, inputs, outputs, num_heads=2, unidirectional=causal)

    def test_cross_attention(self):
        inputs = {"q": normal(2, 3, 16), "k": normal(2, 5, 16), "v": normal(2, 5, 6)}
        expect_agrees("MultiHeadAttention", self.arguments, inputs, num_heads=2, scale=0.7)
        inputs |= {"k": normal(2, 2, 5, 8), "v": normal(2, 2, 5, 8), "b": normal(48)}
        expect_agrees("MultiHeadAttention", self.arguments, inputs, num_heads=2)

    def test_packed_inputs(self):
        """ONNX Runtime takes these only on a GPU, so it is given them apart."""
        packed = normal(2, 3, 2, 3, 8)
        apart = {name: packed[:, :, :, part].reshape(2, 3, 16) for part, name in enumerate("qkv")}
        expected = reference(model_for("MultiHeadAttention", self.arguments, apart, num_heads=2))(apart)["y"]
        for inputs in ({"q": packed}, {"q": apart["q"], "k": packed[:, :, :, 1:]}):
            model = model_for("MultiHeadAttention", self.arguments, inputs, num_heads=2)
            expect_close(Session(model).run(inputs)["y"], expected)


class GroupQuery(unittest.TestCase):
    arguments = "q,k,v,pk,pv,lengths,total,cos,sin,places,bias,sinks"

    @staticmethod
    def inputs(length, totals, room):
        batch = len(totals)
        heads = {"q": normal(batch, length, 64), "k": normal(batch, length, 32), "v": normal(batch, length, 32)}
        cache = {"pk": normal(batch, 2, room, 16), "pv": normal(batch, 2, room, 16)}
        return heads | cache | {"lengths": int32(*totals) - 1, "total": np.array(max(totals), np.int32)}

    def model(self, inputs, **settings):
        settings = {"num_heads": 4, "kv_num_heads": 2} | settings
        return model_for("GroupQueryAttention", self.arguments, inputs, "y,key,value", **settings)

    def test_prompts_and_steps(self):
        tables = {"cos": normal(16, 8), "sin": normal(16, 8)}
        cases = (5, (5, 5), 0), (1, (7, 7), 6), (3, (9,), 6), (1, (4, 7), 6), (1, (5, 5), 12), (4, (4,), 9)
        for settings in (
            {},
            {"do_rotary": 1, "weights": tables, "scale": 0.1},
            {"do_rotary": 1, "weights": tables, "rotary_interleaved": 1, "local_window_size": 2},
            {"softcap": 1.5},
            {"smooth_softmax": 1},
            {"weights": {"sinks": normal(4)}},
        ):
            runs = [self.inputs(*case) for case in cases]
            with self.subTest(settings=list(settings)):
                expect_agreement(self.model(runs[0], **settings), *runs, atol=5e-5)

    def test_packed_heads_positions_and_a_bias(self):
        for totals in ((7, 7), (7, 3)):
            inputs = self.inputs(1, totals, 6) | {"places": np.array([[3], [9]]), "bias": normal(2, 1, 1, 7)}
            inputs["q"] = np.concatenate([inputs.pop(name) for name in "qkv"], -1)
            model = self.model(inputs, weights={"cos": normal(16, 8), "sin": normal(16, 8)}, do_rotary=1)
            expect_agreement(model, inputs, varied(inputs), atol=5e-5)

    def test_a_prompt_that_ends_in_padding(self):
        inputs = self.inputs(5, (5, 3), 0)
        found, expected = Session(self.model(inputs)).run(inputs), reference(self.model(inputs))(inputs)
        expect_close(found["y"][0], expected["y"][0])
        expect_close(found["y"][1, :3], expected["y"][1, :3])
        expect_close(found["key"], expected["key"])

    def test_lengths_that_do_not_fit(self):
        inputs = self.inputs(2, (8,), 6)
        session = Session(self.model(inputs))
        for lengths in (-5, 0, 8, 2**31 - 1):
            with self.assertRaisesRegex(RefusalError, "seqlens_k"):
                session.run(inputs | {"lengths": int32(lengths)})


class Rotary(unittest.TestCase):
    def test_positions_and_widths(self):
        for shape, places, interleaved, partial in itertools.product(
            ((2, 3, 40), (2, 2, 3, 20)), (np.array([4]), RANDOM.integers(0, 9, (2, 3))), (0, 1), (False, True)
        ):
            pairs = 3 if partial else 10
            inputs = {"x": normal(*shape), "places": places, "cos": normal(9, pairs), "sin": normal(9, pairs)}
            settings = {"num_heads": 2, "rotary_embedding_dim": 6} if partial else {}
            expect_agrees("RotaryEmbedding", "x,places,cos,sin", inputs, interleaved=interleaved, **settings)


class Refusals(unittest.TestCase):
    def test_what_is_not_honoured_is_named(self):
        heads = {"num_heads": 2, "kv_num_heads": 1}
        for kind, count, outputs, settings, word in (
            ("Attention", 3, "y", {"num_heads": 2, "do_rotary": 1}, "do_rotary"),
            ("Attention", 3, "y", {"num_heads": 2, "past_present_share_buffer": 1}, "past_present_share_buffer"),
            ("Attention", 7, "y", {"num_heads": 2}, "past_sequence_length"),
            ("MultiHeadAttention", 9, "y", {"num_heads": 2}, "past_sequence_length"),
            ("MultiHeadAttention", 3, "y,k,v,qk", {"num_heads": 2}, "'qk'"),
            ("GroupQueryAttention", 7, "y,k,v", heads | {"qk_output": 1}, "qk_output"),
            ("GroupQueryAttention", 7, "y,k,v", heads | {"do_rotary": 1}, "cos_cache"),
            ("GroupQueryAttention", 5, "y,k,v", heads, "seqlens_k"),
            ("RotaryEmbedding", 4, "y", {"is_packed_batching": 1}, "is_packed_batching"),
            ("RotaryEmbedding", 4, "y", {"scale": 2.0}, "scale"),
            ("SkipSimplifiedLayerNormalization", 3, "y,mean", {}, "'mean'"),
            ("EmbedLayerNormalization", 4, "y", {}, "gamma"),
        ):
            with self.subTest(word), self.assertRaisesRegex(RefusalError, word):
                Session(model_for(kind, ",".join("x" * count), {"x": normal(1)}, outputs, **settings))

    def test_inputs_of_any_shape_give_results_or_errors(self):
        for kind, count, integral, settings in (
            ("Attention", 6, {3}, {"num_heads": 2}),
            ("MultiHeadAttention", 8, {4}, {"num_heads": 2}),
            ("GroupQueryAttention", 9, {5, 6}, {"num_heads": 2, "kv_num_heads": 1, "do_rotary": 1}),
            ("RotaryEmbedding", 4, {1}, {}),
            ("SkipLayerNormalization", 5, set(), {}),
            ("EmbedLayerNormalization", 9, {0, 1, 7, 8}, {}),
        ):
            types = {f"x{index}": np.int32 if index in integral else np.float32 for index in range(count)}
            session = Session(
                model_for(kind, ",".join(types), {name: own(0) for name, own in types.items()}, **settings)
            )
            errors = []
            for _ in range(100):
                shapes = [RANDOM.choice([0, 1, 2, 2, 6], RANDOM.choice([0, 1, 2, 3, 3, 3, 4, 5])) for _ in types]
                try:
                    session.run({name: np.ones(shape, types[name]) for name, shape in zip(types, shapes, strict=True)})
                except RefusalError as error:
                    errors.append(str(error))
            self.assertTrue(errors and all(kind in error for error in errors), kind)


if __name__ == "__main__":
    unittest.main()
