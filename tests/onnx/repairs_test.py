"""A plan that does not quite fit is repaired, and gives what a run with no plan does."""

import random
import unittest

import numpy as np
from graphs import expect_agreement, graph, model_of, node, normal
from runner import Session, expect_close

WEIGHTS = {
    "zero": np.array([0]),
    "one": np.array([1]),
    "last": np.array([-1]),
    "far": np.array([1 << 40]),
    "flat": np.array([-1, 4]),
    "half": np.float32(0.5),
    "w": normal(4, 4) / 2,
}


def random_node(choose, source, other, y):
    """Every value has four columns and at least one row, but only some keep their number of rows from run to run."""
    largest = node("ReduceMax", f"{other},zero", f"{y}.row")
    positive = [
        node("ReduceSum", other, f"{y}.sum", keepdims=0),
        node("Greater", f"{y}.sum,half", f"{y}.flag"),
    ]
    return choose(
        [
            [node("Tanh", source, y)],
            [node("MatMul", f"{source},w", f"{y}.product"), node("Relu", f"{y}.product", y)],
            [node("Identity", source, y)],
            [node("Slice", f"{source},last,far,zero", y)],
            [node("Slice", f"{source},zero,one,zero", y)],
            [node("Concat", f"{source},{other}", y, axis=0)],
            [node("ReduceMean", f"{source},zero", y)],
            [largest, node("Sub", f"{source},{y}.row", y)],
            [node("Transpose", source, f"{y}.turned"), node("Reshape", f"{y}.turned,flat", y)],
            [largest, node("Shape", source, f"{y}.shape"), node("Expand", f"{y}.row,{y}.shape", y)],
            [
                node("Size", other, f"{y}.size"),
                node("Cast", f"{y}.size", f"{y}.count", to=1),
                node("Div", f"{source},{y}.count", y),
            ],
            [
                node("ReduceMax", f"{source},one", f"{y}.best", keepdims=0),
                node("Greater", f"{y}.best,half", f"{y}.kept"),
                node("Compress", f"{source},{y}.kept", f"{y}.some", axis=0),
                node("Concat", f"{y}.some,{other}", y, axis=0),
            ],
            [
                *positive,
                node(
                    "If",
                    f"{y}.flag",
                    y,
                    then_branch=graph([node("Neg", source, f"{y}.a")], outputs=f"{y}.a"),
                    else_branch=graph([node("Identity", choose([source, other]), f"{y}.b")], outputs=f"{y}.b"),
                ),
            ],
        ]
    )


def check_random_graph(seed, **options):
    chance, names, nodes = random.Random(seed), ["a", "b", "c"], []
    for number in range(14):
        nodes += random_node(chance.choice, chance.choice(names[-5:]), chance.choice(names), f"v{number}")
        names.append(f"v{number}")
    inputs = {name: normal(2, 4) for name in "abc"}
    model = model_of(nodes, inputs, WEIGHTS, ",".join(chance.sample(names[3:], 3)))
    planned, plain = Session(model, **options), Session(model, optimize=False)
    for run in range(12):
        rows = {name: len(value) for name, value in inputs.items()} | {chance.choice("ab"): chance.randint(1, 4)}
        inputs = {name: normal(count, 4)[:: chance.choice([1, 1, 1, -1])] for name, count in rows.items()}
        expected = plain.run(inputs)
        for name, found in planned.run(inputs).items():
            expect_close(found, expected[name], label=f"seed {seed}, run {run}, {name}")


class Repairs(unittest.TestCase):
    def test_random_graphs_at_random_shapes(self):
        for seed in range(150):
            check_random_graph(seed)

    def test_only_what_sees_the_new_shape_is_traced(self):
        """Arithmetic on shapes runs only while it is traced, so the profile shows which nodes were."""
        nodes = [
            node("Shape", "fixed", "shape"),
            node("Abs", "shape", "same"),
            node("Reshape", "fixed,same", "kept"),
            node("ReduceMax", "growing,zero", "best"),
            node("Shape", "best", "width"),
            node("Neg", "width", "negated"),
            node("Add", "kept,best", "sum"),
            node("Tanh", "sum"),
        ]
        runs = [{"fixed": normal(2, 4), "growing": normal(rows, 4)} for rows in range(1, 30)]
        model = model_of(nodes, runs[0], WEIGHTS, "y,negated")
        session = Session(model, profile=True)
        session.run(runs[0])
        self.assertEqual(session.types_that_ran(), ["Abs", "Add", "Neg", "ReduceMax", "Tanh"])
        for inputs in runs[1:]:
            session.run(inputs)
        self.assertEqual(session.types_that_ran(), ["Add", "ReduceMax", "Tanh"])
        expect_agreement(model, *runs)

    def test_shapes_that_come_once_leave_the_usual_plans(self):
        nodes = [node("Shape", "x", "shape"), node("Abs", "shape", "same"), node("Reshape", "x,same", "z")]
        session = Session(model_of([*nodes, node("Neg", "z")], {"x": normal(1)}), profile=True)
        usual = 2 * list(range(1, 65))
        for length in [*usual, *range(100, 700)]:
            session.run({"x": normal(length)})
        session.types_that_ran()
        for length in usual:
            session.run({"x": normal(length)})
        self.assertEqual(session.types_that_ran(), ["Neg"])

    def test_a_repair_draws_the_numbers_that_a_trace_would(self):
        nodes = [
            node("RandomUniformLike", "x", "noise"),
            node("Greater", "noise,half", "kept"),
            node("Compress", "x,kept", "some"),
            node("RandomNormalLike", "some"),
        ]
        inputs = {"x": normal(6)}
        model = model_of(nodes, inputs, WEIGHTS)
        planned, plain = Session(model), Session(model, optimize=False)
        planned.seed(5)
        plain.seed(5)
        for _ in range(20):
            expect_close(planned.run(inputs)["y"], plain.run(inputs)["y"], 0, 0)


if __name__ == "__main__":
    unittest.main()
