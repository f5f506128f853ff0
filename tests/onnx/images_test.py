"""Convolutional networks: their layers in either layout, and the elementwise nodes that are fused between them."""

import unittest

import numpy as np
from graphs import RANDOM, expect_agreement, expect_graph_agrees, model_of, node, normal, varied
from handles import call, wrap
from runner import Session, expect_close
from shim import RefusalError
from training_test import set_weights

NUMBERS = {name: np.float32(value) for name, value in {"zero": 0, "three": 3, "six": 6, "half": 0.5}.items()}


def between(low, high):
    return int(RANDOM.integers(low, high + 1))


class Layers(unittest.TestCase):
    def test_mobile_blocks_agree(self):
        for _ in range(24):
            channels, size, stride = between(4, 70), 2 * between(1, 3) + 1, between(1, 2)
            window = {"kernel_shape": [size] * 2, "pads": [size // 2] * 4, "strides": [stride] * 2}
            nodes = [
                node("Conv", "x,expand", "a", pads=[1] * 4, strides=[between(1, 3)] * 2),
                node("Clip", "a,zero,six", "b"),
                node("Conv", "b,filter,bias", "c", group=channels, **window),
                node(str(RANDOM.choice(["Relu", "HardSwish", "Identity"])), "c", "d"),
                node("MaxPool", "d", "e", **window),
                node("Conv", "e,mix", "f"),
                node("Add", "e,f", "g"),
                node("Relu", "g"),
            ]
            weights = {
                "expand": normal(channels, 3, 3, 3),
                "filter": normal(channels, 1, size, size) / size,
                "bias": normal(channels),
                "mix": normal(channels, channels, 1, 1) / 8,
            }
            inputs = {"x": normal(between(1, 2), 3, between(1, 20), between(1, 50))}
            expect_graph_agrees(nodes, inputs, weights | NUMBERS)

    def test_hard_swish_is_found_only_where_it_is(self):
        def forms(shift, slope):
            ramp = [node("Add", f"x,{shift}", "a"), node("Clip", "a,zero,six", "b")]
            yield [*ramp, node("Mul", "x,b", "c"), node("Div", "c,six")]
            yield [*ramp, node("Div", "b,six", "c"), node("Mul", "c,x")]
            yield [node("HardSigmoid", "x", "a", alpha=slope), node("Mul", "x,a")]

        for nodes in [*forms("three", 1 / 6), *forms("half", 0.2)]:
            for outputs in ("y", "y,a"):
                expect_graph_agrees(nodes, {"x": 4 * normal(3, 7)}, NUMBERS, outputs=outputs, opset=13)
        inputs = {"x": 4 * normal(7)}
        session = Session(model_of(next(forms("three", 1 / 6)), inputs, NUMBERS, opset=13))
        set_weights(session, {"three": np.array(1, np.float32)})
        expect_close(session.run(inputs)["y"], inputs["x"] * np.clip(inputs["x"] + 1, 0, 6) / 6)
        # The one node is 0 where its parts would multiply 0 by infinity.
        inputs = {"x": np.float32([-np.inf])}
        for nodes in forms("three", 1 / 6):
            self.assertEqual(Session(model_of(nodes, inputs, NUMBERS, opset=13)).run(inputs)["y"], 0)


class Chains(unittest.TestCase):
    @staticmethod
    def random_chain(length):
        nodes = [node("Transpose", "x", "v0", perm=[2, 0, 1]), node("Transpose", "z", "turned", perm=[2, 0, 1])]
        for step in range(length):
            given, made = f"v{step}", f"v{step + 1}" if step + 1 < length else "y"
            kind = str(RANDOM.choice(["Add", "Sub", "Mul", "Div", "Neg", "Sqrt", "Exp", "Log", "Relu", "Clip"]))
            if kind in ("Add", "Sub", "Mul", "Div"):
                other = RANDOM.choice(["half", "row", "turned", "plain", "wider"], p=[0.3, 0.15, 0.35, 0.15, 0.05])
                given = ",".join(RANDOM.permutation([given, other]))
            nodes.append(node(kind, given + (",half,three" if kind == "Clip" else ""), made))
        return nodes

    def test_steps_round_as_they_do_alone(self):
        for trial in range(120):
            dtype = np.float64 if trial % 4 == 0 else np.float32
            shape = [between(1, 3), between(1, 5), between(0, 40) if trial % 10 else 1500]
            inputs = {"x": normal(*shape), "z": normal(*shape), "plain": normal(shape[2], *shape[:2])}
            weights = NUMBERS | {"row": normal(shape[1]), "wider": normal(2, 1, 1, 1)}
            inputs, weights = (
                {name: value.astype(dtype) for name, value in named.items()} for named in (inputs, weights)
            )
            model = model_of(self.random_chain(between(2, 6) if trial % 7 else 40), inputs, weights)
            fused, plain = Session(model), Session(model, False)
            for given in (inputs, varied(inputs)):
                expect_close(fused.run(given)["y"], plain.run(given)["y"], 0, 0)

    def test_a_long_chain_agrees_as_the_batch_changes(self):
        kinds = 12 * ["Sub", "Mul", "Add"]
        nodes = [
            node(kind, f"{'half' if step % 2 else 'row'},v{step}", f"v{step + 1}") for step, kind in enumerate(kinds)
        ]
        runs = [{"v0": normal(batch, 9)} for batch in (1, 5, 1, 20_000)]
        expect_agreement(model_of(nodes, runs[0], NUMBERS | {"row": normal(9) / 2}, f"v{len(kinds)}"), *runs)

    def test_the_operator_takes_any_view_and_checks_its_steps(self):
        x, z = normal(9, 14)[::-1, ::2], np.broadcast_to(normal(7), (9, 7))
        found = call("Chain", wrap(x), wrap(z), wrap(np.array(3, np.float32)), steps="SubFrom Square DivInto")
        expect_close(found.array(), 3 / (z - x) ** 2)
        mistakes = {"": "no step ''", "Add Cos": "no step 'Cos'", "Neg": "1 inputs", "Add Mul": "3 inputs"}
        for steps, message in (mistakes | {17 * "Neg ": "more than 16"}).items():
            with self.assertRaisesRegex(RefusalError, message):
                call("Chain", wrap(x), wrap(z), steps=steps)
        with self.assertRaisesRegex(RefusalError, r"has shape \(7,\)"):
            call("Chain", wrap(x), wrap(z[0]), steps="Add")

    def test_a_later_step_fails_in_its_own_name(self):
        inputs = {"x": normal(2, 3), "z": normal(4)}
        with self.assertRaisesRegex(RefusalError, "Mul"):
            Session(model_of([node("Neg", "x", "a"), node("Mul", "a,z")], inputs)).run(inputs)


if __name__ == "__main__":
    unittest.main()
