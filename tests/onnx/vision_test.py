"""Boxes, grids and images of bytes, against ONNX Runtime, PyTorch and ONNX's reference."""

import io
import itertools
import unittest
import warnings

import numpy as np
import onnx
import torch
from graphs import RANDOM, expect_agreement, expect_graph_agrees, model_of, node, normal
from handles import call, run, wrap
from onnx.reference import ReferenceEvaluator
from runner import Session, expect_close
from shim import RefusalError
from torch.nn import functional


def uniform(low, high, *shape):
    return RANDOM.uniform(low, high, shape).astype(np.float32)


def channels_last(array):
    return np.moveaxis(np.moveaxis(array, 1, -1).copy(), -1, 1)


def layouts(array):
    """The same elements: row-major, with the channels last, and with a last axis that runs backwards."""
    return array, channels_last(array), array[..., ::-1].copy()[..., ::-1]


def expect_refusal(test, operation, inputs, message, opset=22):
    with test.assertRaisesRegex(RefusalError, message):
        Session(model_of([operation], inputs, opset=opset)).run(inputs)


class Suppression(unittest.TestCase):
    def test_it_keeps_what_onnx_runtime_keeps(self):
        for count, limit, overlap, least, centered in (
            (0, 5, 0.5, 0.1, 0),
            (37, 1 << 62, 0.3, None, 0),
            (700, 3, 0.5, None, 1),
            (700, 1000, 0.0, 0.4, 0),
            (1500, 400, 0.6, 0.02, 1),
            (300, 0, 0.5, 0.5, 0),
        ):
            settings = {"limit": [limit], "overlap": np.float32([overlap])}
            settings |= {} if least is None else {"least": np.float32([least])}
            operation = node("NonMaxSuppression", ",".join(["boxes,scores", *settings]), center_point_box=centered)
            # Rounding makes many scores equal.
            runs = [
                {"boxes": uniform(0, 9, 2, count, 4), "scores": uniform(0, 1, 2, 3, count).round(2)} for _ in range(3)
            ]
            runs[2]["scores"] = channels_last(runs[2]["scores"])
            expect_agreement(model_of([operation], runs[0], settings), *runs)

    def test_fewer_axes_give_fewer_columns(self):
        boxes, scores = uniform(0, 9, 1, 400, 4), uniform(0, 1, 1, 2, 400)
        (rows,) = run("NonMaxSuppression", boxes, scores)
        expect_close(run("NonMaxSuppression", boxes[0], scores[0])[0], rows[:, 1:])
        expect_close(run("NonMaxSuppression", boxes[0], scores[0, 1])[0], rows[rows[:, 1] == 1, 2])

    def test_scores_and_boxes_that_are_not_numbers(self):
        boxes = np.float32([[0, 0, 1, 1], [0, 0, 1, np.nan], [0, 0, 1, 1], [5, 5, 6, 6], [7, 7, 8, 8]])
        scores = np.float32([np.inf, 2, 1, np.nan, -np.inf])
        expect_close(run("NonMaxSuppression", boxes, scores)[0], [0, 1, 4])
        expect_close(run("NonMaxSuppression", boxes, scores, score_threshold=-np.inf)[0], [0, 1])
        self.assertEqual(run("NonMaxSuppression", boxes, scores, score_threshold=np.inf)[0].size, 0)
        self.assertRaisesRegex(RefusalError, r"need \(4, 4\)", run, "NonMaxSuppression", boxes, scores[1:])
        self.assertRaisesRegex(RefusalError, "is 1.5", run, "NonMaxSuppression", boxes, scores, iou_threshold=1.5)


class Regions(unittest.TestCase):
    def test_aligning_agrees_with_onnx_runtime(self):
        modes = itertools.product(("avg", "max"), ("half_pixel", "output_half_pixel"), (0, 2))
        for (mode, mapping, samples), channels in zip(modes, itertools.cycle((3, 75, 9))):
            settings = {"mode": mode, "coordinate_transformation_mode": mapping, "sampling_ratio": samples}
            operation = node(
                "RoiAlign", "x,boxes,images", output_height=3, output_width=2, spatial_scale=0.5, **settings
            )
            corners = uniform(-8, 26, 11, 2)
            boxes = np.hstack([corners, corners + uniform(0, 22, 11, 2)])
            runs = [
                {"x": x, "boxes": boxes[:count], "images": RANDOM.integers(0, 2, count)}
                for x, count in zip(layouts(normal(2, channels, 9, 13)), (11, 11, 1), strict=True)
            ]
            # Many boxes share one copy of the input.
            runs.append(runs[0] | {"boxes": np.tile(boxes, (3, 1)), "images": RANDOM.integers(0, 2, 33)})
            expect_agreement(model_of([operation], runs[0]), *runs)
        expect_graph_agrees([node("RoiAlign", "x,boxes,images", output_height=2)], runs[0], opset=10)

    def test_pooling_agrees_with_onnx_runtime(self):
        corners = uniform(-8, 26, 20, 2)
        boxes = np.hstack([uniform(0, 2, 20, 1) // 1, corners, corners + uniform(-2, 22, 20, 2)])
        runs = [{"x": x, "boxes": boxes} for x in layouts(normal(2, 11, 9, 13))]
        operation = node("MaxRoiPool", "x,boxes", pooled_shape=[3, 2], spatial_scale=0.5)
        expect_agreement(model_of([operation], runs[0]), *runs)

    def test_boxes_of_any_size_take_little_time(self):
        x = np.ones((1, 1, 4, 4), np.float32)
        boxes = np.float32([[-1e30, -1e30, 1e30, 1e30], [0, 0, np.inf, 2], [np.nan, 0, 1, 1], [-1e4, 0, 1e4, 4]])
        expect_close(run("RoiAlign", x, boxes, size=[1])[0].ravel(), np.float32([0, 0, 0, 5 / 2e4]), 0.3, 1e-9)
        expect_close(run("RoiPool", x, boxes, size=[1])[0].ravel(), np.float32([1, 0, 0, 1]))
        self.assertRaisesRegex(RefusalError, "no image 1", run, "RoiAlign", x, boxes, np.arange(4), size=[2])
        self.assertRaisesRegex(RefusalError, "samples is", run, "RoiAlign", x, boxes, size=[2], samples=1 << 40)


class Grids(unittest.TestCase):
    def test_sampling_agrees_with_pytorch(self):
        modes = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic"}
        settings = itertools.product(modes, ("zeros", "border", "reflection"), (0, 1), (2, 3))
        for (mode, outside, corners, rank), channels in zip(settings, itertools.cycle((1, 3, 43))):
            if mode == "cubic" and rank == 3:
                continue
            x = RANDOM.standard_normal((2, channels, *RANDOM.integers(1, 7, rank)))
            grid = RANDOM.uniform(-3, 3, (2, *(3, 2, 47)[-rank:], rank))
            expected = functional.grid_sample(torch.tensor(x), torch.tensor(grid), modes[mode], outside, bool(corners))
            options = {"interpolation": mode, "outside": outside, "align_corners": corners}
            for dtype, error in ((np.float64, 1e-12), (np.float32, 1e-4)):
                for laid in layouts(x.astype(dtype)):
                    (found,) = run("GridSample", laid, grid.astype(dtype), **options)
                    expect_close(found, expected.numpy().astype(dtype), 0, error, str(options))

    def test_one_axis_and_three_cubic_ones_agree_with_the_reference(self):
        for shape, mode in (((7,), "linear"), ((7,), "cubic"), ((3, 2, 4), "cubic")):
            inputs = {"x": normal(1, 2, *shape), "grid": uniform(-1.4, 1.4, 1, *shape, len(shape))}
            model = model_of([node("GridSample", "x,grid", mode=mode)], inputs)
            expect_close(Session(model).run(inputs)["y"], ReferenceEvaluator(model).run(None, inputs)[0])

    def test_what_is_outside_stays_zero(self):
        x = np.full((1, 2, 2, 2), np.inf, np.float32)
        grid = np.float32([[[[np.nan, 0], [np.inf, 0], [0, -1e38], [3, 3]]]])
        for laid, mode in itertools.product(layouts(x), ("nearest", "linear", "cubic")):
            self.assertFalse(run("GridSample", laid, grid, interpolation=mode)[0].any())
            mirrored = run("GridSample", np.ones_like(laid), grid, interpolation=mode, outside="reflection")[0]
            expect_close(mirrored, np.ones((1, 2, 1, 4), np.float32))
        self.assertRaisesRegex(RefusalError, r"needs \(1, ..., 2\)", run, "GridSample", x, grid[..., :1])

    def test_affine_grids_agree_with_pytorch(self):
        for size, corners in itertools.product(((2, 1, 5, 9), (2, 1, 3, 2, 4), (2, 1, 1, 3)), (0, 1)):
            matrices = normal(2, len(size) - 2, len(size) - 1)
            with warnings.catch_warnings(action="ignore"):
                expected = functional.affine_grid(torch.tensor(matrices), size, bool(corners))
            expect_close(run("AffineGrid", matrices, size=size[2:], align_corners=corners)[0], expected.numpy())

    def test_a_deformed_convolution_agrees_with_the_reference(self):
        inputs = {"x": normal(2, 4, 5, 4), "w": normal(6, 2, 2, 3), "offset": normal(2, 24, 3, 2)}
        inputs |= {"b": normal(6), "mask": normal(2, 12, 3, 2)}
        settings = {"group": 2, "offset_group": 2, "strides": [2, 1], "dilations": [1, 2], "pads": [1, 0, 0, 2]}
        model = model_of([node("DeformConv", "x,w,offset,b,mask", **settings)], inputs)
        expect_close(Session(model).run(inputs)["y"], ReferenceEvaluator(model).run(None, inputs)[0])

    def test_a_deformed_convolution_with_no_offsets_is_a_plain_one(self):
        inputs = {"x": normal(1, 2, 4, 5, 3), "w": normal(3, 2, 2, 3, 1), "offset": np.zeros((1, 18, 3, 3, 3), "f")}
        expected = functional.conv3d(torch.tensor(inputs["x"]), torch.tensor(inputs["w"]))
        expect_close(Session(model_of([node("DeformConv", "x,w,offset")], inputs)).run(inputs)["y"], expected.numpy())

    def test_columns_and_pooled_values_go_back_to_their_places(self):
        folding = node("Col2Im", "x,image,block", strides=[2, 1], dilations=[1, 2], pads=[1, 0, 0, 2])
        expect_graph_agrees([folding], {"x": normal(2, 18, 6)}, {"image": [5, 4], "block": [2, 3]})
        window = {"kernel_shape": [2, 3], "strides": [2, 3]}
        nodes = [node("MaxPool", "x", "p,i", **window), node("MaxUnpool", "p,i", **window)]
        expect_graph_agrees(nodes, {"x": normal(2, 3, 4, 6)})
        stated = [nodes[0], node("Shape", "x", "shape"), node("MaxUnpool", "p,i,shape", **window)]
        expect_graph_agrees(stated, {"x": normal(2, 3, 5, 7)})

    def test_padding_of_columns_takes_no_memory(self):
        folding = node("Col2Im", "x,image,block", strides=[20_000, 20_000], pads=[20_000, 20_000, 0, 0])
        inputs = {"x": np.float32([[[1, 2, 3, 4]]])}
        session = Session(model_of([folding], inputs, {"image": [2, 2], "block": [1, 1]}), memory_limit=1 << 20)
        expect_close(session.run(inputs)["y"], np.float32([[[[4, 0], [0, 0]]]]))

    def test_the_only_place_of_a_grids_axis_is_its_corner(self):
        for size in ([2, 1, 1, 3], [2, 1, 3, 1], [2, 1, 1, 2, 1]):
            matrices = {"x": normal(2, len(size) - 2, len(size) - 1)}
            model = model_of([node("AffineGrid", "x,size", align_corners=1)], matrices, {"size": size})
            # ONNX Runtime takes the other corner, and the reference divides by zero on its way.
            with np.errstate(divide="ignore", invalid="ignore"):
                expected = ReferenceEvaluator(model).run(None, matrices)[0]
            expect_close(Session(model).run(matrices)["y"], expected)

    def test_shapes_that_do_not_fit_are_refused(self):
        x, huge = normal(1, 4, 4), np.array([1 << 40, 1 << 40])
        expect_refusal(self, node("Col2Im", "x,s,s"), {"x": x, "s": huge}, "does not fit an image")
        expect_refusal(self, node("Col2Im", "x,s,s"), {"x": x, "s": np.array([2, 2])}, r"channels \* 4, 1")
        expect_refusal(self, node("DeformConv", "x,x,x", group=0), {"x": x}, "0 groups")
        expect_refusal(self, node("DeformConv", "x,x,x"), {"x": x}, r"the offset has shape \(1, 4, 4\)")
        expect_refusal(self, node("AffineGrid", "x,s"), {"x": x, "s": huge}, "do not fit the size")
        unpooling = node("MaxUnpool", "x,i", kernel_shape=[2])
        expect_refusal(self, unpooling, {"x": x, "i": np.full(x.shape, 20)}, "index 20")


class Bytes(unittest.TestCase):
    @staticmethod
    def images():
        """With the channels last: grey, colour, colour in reverse, colour without its alpha, mirrored, and planar."""
        for height, width in ((1, 1), (9, 20), (40, 131)):
            pixels = RANDOM.integers(0, 256, (2, height, width, 5), np.uint8)
            colour, four = pixels[..., :3].copy(), pixels[..., :4].copy()
            planar = np.moveaxis(np.moveaxis(colour, -1, 1).copy(), 1, -1)
            yield from (pixels[..., 0, None].copy(), colour, four, pixels, colour[..., ::-1], four[..., ::-1])
            yield from (four[..., :3], colour[:, ::-1, ::-1], planar)

    @staticmethod
    def resized(images, size, mode):
        name = {"nearest": "nearest-exact", "linear": "bilinear", "cubic": "bicubic"}[mode]
        return functional.interpolate(torch.tensor(images.astype(float)), size, mode=name).numpy()

    def test_preparing_agrees_with_pytorch(self):
        for pixels, mode, size in itertools.product(self.images(), ("nearest", "linear", "cubic"), ((7, 5), (17, 49))):
            mean, deviation = RANDOM.uniform(0.2, 0.8, (2, pixels.shape[-1]))
            options = {"size": size, "mean": list(mean), "deviation": list(deviation), "interpolation": mode}
            plain = self.resized(np.moveaxis(pixels, -1, 1), size, mode)
            expected = np.float32((plain / 255 - mean[:, None, None]) / deviation[:, None, None])
            expect_close(run("PrepareImage", pixels, **options)[0], expected)
            given = channels_last(np.zeros_like(expected))
            call("PrepareImage", wrap(pixels[1]), into=wrap(given[1]), **options)
            expect_close(given[1], expected[1])
        self.assertRaisesRegex(RefusalError, "mean has 2", run, "PrepareImage", pixels, size=[2], mean=[0.1, 0.2])
        self.assertRaisesRegex(RefusalError, "deviation is 0", run, "PrepareImage", pixels, size=[2], deviation=[0.0])

    def test_resizing_rounds_what_floats_give(self):
        for pixels, mode in itertools.product(self.images(), ("nearest", "linear", "cubic")):
            images = np.moveaxis(pixels, -1, 1)
            expected = self.resized(images, (17, 49), mode).clip(0, 255)
            for found in (
                run("Resize", images, size=[17, 49], interpolation=mode)[0],
                run("Resize", images[:, :, None], size=[1, 17, 49], interpolation=mode)[0][:, :, 0],
            ):
                self.assertEqual(found.dtype, np.uint8)
                self.assertLessEqual(np.abs(found - expected).max(), 0.501)


class Exported(torch.autograd.Function):
    """A node that PyTorch writes only with torchvision. Tracing needs no more than the shape of its result."""

    @staticmethod
    def forward(_context, kind, first, *_others):
        is_region = kind == "RoiAlign"
        return first.new_zeros(1, first.shape[1], 3, 3) if is_region else torch.zeros(1, 3, dtype=torch.int64)

    @staticmethod
    def symbolic(graph, kind, *inputs):
        settings = {"output_height_i": 3, "output_width_i": 3, "spatial_scale_f": 0.25} if kind == "RoiAlign" else {}
        return graph.op(kind, *inputs, **settings)


class Detector(torch.nn.Module):
    """Two stages: boxes from each cell, and then classes from the features in those that are kept."""

    def __init__(self):
        super().__init__()
        self.features = torch.nn.Conv2d(3, 16, 4, 4)
        self.head = torch.nn.Conv2d(16, 7, 3, padding=1)
        self.classes = torch.nn.Linear(16 * 9, 5)

    def forward(self, image):
        features = self.features(image).relu()
        cells = self.head(features).flatten(2).sigmoid()
        corners = cells[:, :2] * 40
        boxes = torch.cat([corners - 8, corners + cells[:, 2:4] * 9], 1).transpose(1, 2)
        settings = torch.tensor([20]), torch.tensor([0.45]), torch.tensor([0.55])
        kept = Exported.apply("NonMaxSuppression", boxes, cells[:, 4:], *settings)
        chosen = boxes[kept[:, 0], kept[:, 2]]
        return chosen, self.classes(Exported.apply("RoiAlign", features, chosen, kept[:, 0]).flatten(1))


class Models(unittest.TestCase):
    def test_a_detector_with_its_post_processing(self):
        torch.manual_seed(0)
        file = io.BytesIO()
        with warnings.catch_warnings(action="ignore"):
            example = (torch.zeros(2, 3, 40, 40),)
            torch.onnx.export(Detector(), example, file, dynamo=False, opset_version=17, input_names=["x"])
        model = onnx.load_from_string(file.getvalue())
        del model.graph.value_info[:]
        runs = [{"x": normal(2, 3, 40, 40) * contrast} for contrast in (3, 0, 1, 3, 2)]
        counts = {len(next(iter(Session(model).run(inputs).values()))) for inputs in runs}
        self.assertTrue(0 in counts and len(counts) > 3, counts)
        expect_agreement(model, *runs)


if __name__ == "__main__":
    unittest.main()
