"""Sequences, optionals and scans inside a model, and the operators that came with them, against ONNX Runtime."""

import itertools
import unittest

import numpy as np
import onnx
from graphs import RANDOM, expect_agreement, expect_graph_agrees, graph, model_of, node, normal, port, varied
from onnx import helper
from onnx.reference import ReferenceEvaluator
from runner import Session, expect_close
from shim import RefusalError

FLOAT = onnx.TensorProto.FLOAT


def sequence_port(name):
    return helper.make_tensor_sequence_value_info(name, FLOAT, None)


def scan_body(*shape):
    """ONNX Runtime needs the shapes of its outputs."""
    nodes = [node("Mul", "state,a", "t"), node("Add", "t,b", "next"), node("Neg", "next", "each")]
    ports = [helper.make_tensor_value_info(name, FLOAT, shape) for name in ("state", "a", "b", "next", "each")]
    return helper.make_graph(nodes, "body", ports[:3], ports[3:])


def loop_body(nodes, carried, outputs):
    kinds = {"turn": onnx.TensorProto.INT64, "more": onnx.TensorProto.BOOL}
    ports = [helper.make_tensor_value_info(name, kind, []) for name, kind in kinds.items()]
    return graph([node("Identity", "more", "still"), *nodes], [*ports, carried], f"still,{outputs}")


def appending(turns):
    """A model that stacks `x * turn`, by way of a sequence."""
    steps = [
        node("Cast", "turn", "t", to=FLOAT),
        node("Mul", "x,t", "item"),
        node("SequenceInsert", "so_far,item", "s"),
    ]
    nodes = [
        node("SequenceEmpty", "", "empty"),
        node("Loop", "turns,,empty", "all", body=loop_body(steps, sequence_port("so_far"), "s")),
        node("ConcatFromSequence", "all", axis=-1, new_axis=1),
    ]
    return model_of(nodes, {"x": normal(2)}, {"turns": turns})


class Sequences(unittest.TestCase):
    def test_they_change_as_a_list_does(self):
        x = normal(60, 2)
        nodes = [node("SplitToSequence", "x", "rows"), node("SequenceEmpty", "", "s0")]
        weights, rows = {}, []
        for step in range(60):
            erases = len(rows) > 0 and RANDOM.random() < 0.3
            position = int(RANDOM.integers(-len(rows), len(rows) + 1 - erases))
            is_last = RANDOM.random() < 0.6
            weights |= {f"p{step}": position, f"n{step}": step}
            given = "" if is_last else f",p{step}"
            if erases:
                nodes += [node("SequenceErase", f"s{step}{given}", f"s{step + 1}")]
                rows.pop(-1 if is_last else position)
            else:
                nodes += [node("SequenceAt", f"rows,n{step}", f"r{step}")]
                nodes += [node("SequenceInsert", f"s{step},r{step}{given}", f"s{step + 1}")]
                rows.insert(len(rows) if is_last else position, step)
        nodes += [node("ConcatFromSequence", "s60", axis=0), node("SequenceLength", "s60", "length")]
        outputs = Session(model_of(nodes, {"x": x}, weights, "y,length")).run({"x": x})
        expect_close(outputs["y"], x[rows])
        expect_close(outputs["length"], len(rows))

    def test_an_insertion_leaves_the_old_sequence_as_it_was(self):
        nodes = [
            node("SequenceConstruct", "w,w,w", "s"),
            node("SequenceInsert", "s,a", "first"),
            node("Identity", "s", "same"),
            node("SequenceInsert", "same,b", "second"),
            node("ConcatFromSequence", "first", "y", axis=0),
            node("ConcatFromSequence", "second", "z", axis=0),
        ]
        expect_graph_agrees(nodes, {"a": normal(2), "b": normal(3)}, {"w": normal(1)}, outputs="y,z")

    def test_a_position_may_change_from_run_to_run(self):
        for split, settings in (("x", {"keepdims": 0}), ("x,three", {}), ("x,lengths", {})):
            nodes = [node("SplitToSequence", split, "s", axis=-1, **settings), node("SequenceAt", "s,at")]
            runs = [{"x": normal(2, 7), "at": np.array(at)} for at in (0, -1, 2, 0)]
            expect_agreement(model_of(nodes, runs[0], {"three": 3, "lengths": [1, 4, 2]}), *runs)

    def test_a_loop_builds_a_long_one(self):
        """Copying the sequence on each turn would move 400 GB."""
        expect_agreement(appending(5), {"x": normal(2)}, {"x": normal(2)})
        x = normal(2)
        expect_close(Session(appending(50_000)).run({"x": x})["y"], np.outer(x, np.arange(50_000, dtype="f")))

    def test_a_body_is_mapped_over_them(self):
        ports = [port(name) for name in "abctu"]
        body = helper.make_graph([node("Add", "a,b", "t"), node("Mul", "t,c", "u")], "body", ports[:3], ports[3:])
        nodes = [
            node("SequenceConstruct", "x,z", "s"),
            node("SequenceMap", "s,w,s", "sums,products", body=body),
            node("ConcatFromSequence", "products", axis=0),
        ]
        expect_graph_agrees(nodes, {"x": normal(2, 3), "z": normal(4, 3)}, {"w": normal(3)})

    def test_optionals_pass_through_branches(self):
        kind = helper.make_sequence_type_proto(helper.make_tensor_type_proto(FLOAT, None))
        full = graph([node("SequenceConstruct", "x,x", "s"), node("Optional", "s", "some")], outputs="some")
        empty = graph([node("Optional", "", "none", type=kind)], outputs="none")
        for branch in (full, empty):
            branch.output[0].type.CopyFrom(helper.make_optional_type_proto(kind))
        opened = [node("OptionalGetElement", "maybe", "held"), node("ConcatFromSequence", "held", "both", axis=0)]
        otherwise = graph([node("Neg", "x", "other")], outputs="other")
        nodes = [
            node("If", "which", "maybe", then_branch=full, else_branch=empty),
            node("OptionalHasElement", "maybe", "has"),
            node("If", "has", then_branch=graph(opened, outputs="both"), else_branch=otherwise),
        ]
        runs = [{"x": normal(2), "which": np.array(which)} for which in (True, False, True)]
        expect_agreement(model_of(nodes, runs[0]), *runs)

    def test_mistakes_are_refused(self):
        inputs = {"x": normal(2)}
        made = [node("SequenceConstruct", "x", "s"), node("SequenceEmpty", "", "e"), node("Optional", "", "o")]
        stacking = loop_body([node("Identity", "s", "stacked")], port("carried"), "carried,stacked")
        for operation, message in (
            (node("SequenceAt", "s,one"), "of 1 has no position 1"),
            (node("SequenceErase", "e"), "of 0 has no position"),
            (node("SequenceInsert", "s,one"), "float32 cannot take a tensor of int64"),
            (node("SequenceInsert", "s,s"), "where a tensor is needed"),
            (node("SequenceLength", "x"), "where a sequence is needed"),
            (node("ConcatFromSequence", "e", axis=0), "is empty"),
            (node("OptionalGetElement", "o"), "is empty"),
            (node("Relu", "s"), "where a tensor is needed"),
            (node("Loop", "one,,x", "last,y", body=stacking), "where a tensor is needed"),
            (node("Identity", "s"), "an output of the model is a sequence"),
        ):
            with self.assertRaisesRegex(RefusalError, message):
                Session(model_of([*made, operation], inputs, {"one": 1})).run(inputs)
        model = model_of([node("SequenceLength", "x")], inputs)
        model.graph.input[0].CopyFrom(sequence_port("x"))
        self.assertRaisesRegex(RefusalError, "must stay inside the model", Session, model)


class Scans(unittest.TestCase):
    def test_along_any_axis_in_either_direction(self):
        inputs = {"first": normal(2, 3), "x": normal(2, 5, 3), "z": normal(2, 3, 5)}
        for backwards, axis in ((0, 0), (1, -1), (1, 1)):
            settings = {"scan_input_axes": [1, -1], "scan_input_directions": [backwards, 1 - backwards]}
            settings |= {"scan_output_axes": [axis], "scan_output_directions": [backwards]}
            operation = node("Scan", "first,x,z", "last,y", body=scan_body(2, 3), num_scan_inputs=2, **settings)
            expect_graph_agrees([operation], inputs, outputs="last,y")

    def test_with_a_batch_and_lengths_in_opset_8(self):
        inputs = {"first": normal(3, 2), "x": normal(3, 4, 2), "z": normal(3, 4, 2), "lengths": np.array([4, 1, 3])}
        operation = node("Scan", "lengths,first,x,z", "last,y", body=scan_body(2), num_scan_inputs=2, directions=[0, 1])
        expect_graph_agrees([operation], inputs, outputs="last,y", opset=8)
        inputs["lengths"] = np.array([0, 4, 0])
        outputs = Session(model_of([operation], inputs, outputs="last,y", opset=8)).run(inputs)
        expect_close(outputs["last"][::2], inputs["first"][::2])
        expect_close(outputs["y"][::2], np.zeros((2, 4, 2), np.float32))

    def test_counts_that_do_not_fit_are_refused(self):
        inputs = {"x": normal(2, 2), "z": normal(3, 2)}
        for settings, message in (
            ({"num_scan_inputs": 4}, "a number of scanned inputs"),
            ({"num_scan_inputs": 2, "scan_input_axes": [0]}, "not one for each"),
            ({"num_scan_inputs": 2}, "2 and 3 steps"),
        ):
            with self.assertRaisesRegex(RefusalError, message):
                Session(model_of([node("Scan", "x,x,z", "last,y", body=scan_body(2), **settings)], inputs)).run(inputs)


class Others(unittest.TestCase):
    def test_a_cache_is_written_where_each_run_says(self):
        for mode, steps in itertools.product(("linear", "circular"), (1, 3)):
            inputs = {"cache": normal(2, 3, 7, 4), "update": normal(2, 3, steps, 4), "starts": np.array([0, 0])}
            model = model_of([node("TensorScatter", "cache,update,starts", mode=mode)], inputs, opset=24)
            session = Session(model)
            for _ in range(4):
                inputs = varied(inputs) | {"starts": RANDOM.integers(0, 8 - steps if mode == "linear" else 30, 2)}
                expect_close(session.run(inputs)["y"], ReferenceEvaluator(model).run(None, inputs)[0])
            if mode == "linear":
                self.assertRaisesRegex(
                    RefusalError, "range", session.run, inputs | {"starts": np.array([0, 8 - steps])}
                )

    def test_an_ignored_target_hides_its_scores(self):
        inputs = {"x": normal(3, 4, 2), "targets": np.array([[0, -100], [3, 1], [-100, 2]])}
        for kind, reduction in itertools.product(
            ("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"), ("none", "sum", "mean")
        ):
            operation = node(kind, "x,targets,w", ignore_index=-100, reduction=reduction)
            expect_graph_agrees([operation], inputs, {"w": normal(4) ** 2})
        session = Session(model_of([operation], inputs, {"w": np.ones(4, np.float32)}))
        flawed = inputs | {"x": inputs["x"].copy()}
        flawed["x"][0, :, 1] = np.nan
        expect_close(session.run(flawed)["y"], session.run(inputs)["y"])
        self.assertRaisesRegex(RefusalError, "range", session.run, inputs | {"targets": np.full((3, 2), -1)})

    def test_runs_of_tokens_are_counted_and_weighed(self):
        pool = {"pool_int64s": [0, 2, 1, 1, 0, 2, 2, 0, 1], "ngram_counts": [0, 2, 6], "ngram_indexes": [4, 0, 1, 3, 2]}
        for mode, (shortest, longest, skips) in itertools.product(("TF", "IDF", "TFIDF"), ((1, 3, 2), (2, 2, 0))):
            lengths = {"min_gram_length": shortest, "max_gram_length": longest, "max_skip_count": skips}
            operation = node("TfIdfVectorizer", "x", mode=mode, weights=[0.5, 2.0, 3.0, 4.0, 5.0], **pool, **lengths)
            runs = [{"x": RANDOM.integers(0, 3, shape)} for shape in ((3, 12), (3, 12), (9,))]
            expect_agreement(model_of([operation], runs[0]), *runs)


if __name__ == "__main__":
    unittest.main()
