"""A Llama-style decoder, with its cache growing in place, picks the tokens that PyTorch does."""

import dataclasses
import unittest

import numpy as np
from runner import KeyValueCache, Session, expect_close
from shim import RefusalError

from benchmarks.onnx.transformer_models import TINY_DECODER, Decoder, export_decoder, greedy_tokens

PROMPT = [5, 17, 200, 3, 99, 41, 8, 120]
COUNT = 140


def step_inputs(fresh, seen):
    batch, total = len(fresh), seen + len(fresh[0])
    return {
        "input_ids": np.array(fresh),
        "attention_mask": np.ones((batch, total), np.int64),
        "position_ids": np.tile(np.arange(seen, total), (batch, 1)),
    }


def generated(step, prompts, count):
    fresh, seen, tokens = prompts, 0, []
    for _ in range(count):
        logits = step(step_inputs(fresh, seen))["logits"]
        seen += len(fresh[0])
        fresh = logits[:, -1:].argmax(-1).tolist()
        tokens.append([row[0] for row in fresh])
    return np.transpose(tokens).tolist()


class Decoding(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.decoder = Decoder(TINY_DECODER, 0)
        cls.model = export_decoder(cls.decoder)
        cls.tokens = greedy_tokens(cls.decoder, PROMPT, COUNT)[0]

    def test_tokens_are_pytorchs_again_after_a_reset(self):
        for optimize in (True, False):
            cache = KeyValueCache(Session(self.model, optimize))
            for _ in range(2):
                self.assertEqual(generated(cache.step, [PROMPT], COUNT), [self.tokens])
                cache.reset()

    def test_attention_that_is_spelled_out(self):
        decoder = Decoder(dataclasses.replace(TINY_DECODER, sdpa=False), 0)
        cache = KeyValueCache(Session(export_decoder(decoder, opset=14)))
        self.assertEqual(generated(cache.step, [PROMPT], 20), [greedy_tokens(decoder, PROMPT, 20)[0]])

    def test_a_batch_and_another_cache_share_the_session(self):
        session = Session(self.model)
        other = greedy_tokens(self.decoder, PROMPT[::-1], 70)[0]
        self.assertEqual(
            generated(KeyValueCache(session, 2).step, [PROMPT, PROMPT[::-1]], 70), [self.tokens[:70], other]
        )
        self.assertEqual(generated(KeyValueCache(session).step, [PROMPT[::-1]], 70), [other])

    def test_the_cache_holds_what_plain_runs_give(self):
        session, carried = Session(self.model), {}
        cache = KeyValueCache(session)
        names = [name for name in session.inputs if name.startswith("past")]

        def both_ways(inputs):
            outputs = session.run(inputs | (carried or {name: cache[name] for name in names}))
            carried.update({name: outputs[name.replace("past_key_values", "present")] for name in names})
            self.assertEqual(list(cache.step(inputs)), ["logits"])
            return outputs

        self.assertEqual(generated(both_ways, [PROMPT], 70), [self.tokens[:70]])
        for name in names:
            expect_close(cache[name], carried[name])

    def test_a_step_that_fails_leaves_the_cache(self):
        cache = KeyValueCache(Session(self.model))

        def after_a_bad_step(inputs):
            longer = np.ones((1, inputs["attention_mask"].size + 2), np.int64)
            self.assertRaises(RefusalError, cache.step, inputs | {"attention_mask": longer[:0]})
            self.assertRaises(RefusalError, cache.step, inputs | {"input_ids": inputs["input_ids"] + 1000})
            return cache.step(inputs)

        self.assertEqual(generated(after_a_bad_step, [PROMPT], 10), [self.tokens[:10]])


if __name__ == "__main__":
    unittest.main()
