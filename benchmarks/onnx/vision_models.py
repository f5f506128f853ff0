"""Writes the large vision models of the benchmarks, in float and in int8, with seeded weights.

usage: python -m benchmarks.onnx.vision_models FOLDER
"""

import logging
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

OPSET = 17
CALIBRATION_RUNS = 4

Activation = Callable[[], nn.Module]
Shapes = dict[str, tuple[int, ...]]


class Layer(nn.Module):  # type: ignore[misc]
    """A module. The linter does not see PyTorch, and would object to each class that derived from it."""


def convolution(
    inputs: int, outputs: int, size: int, activation: Activation, stride: int = 1, groups: int = 1
) -> nn.Module:
    """A padded convolution, a batch norm and an activation."""
    filters = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
    return nn.Sequential(filters, nn.BatchNorm2d(outputs), activation())


class Residual(Layer):
    """The sum of two branches. The second is the input itself unless it is given."""

    def __init__(self, body: nn.Module, shortcut: nn.Module | None = None) -> None:
        super().__init__()
        self.body = body
        self.shortcut = nn.Identity() if shortcut is None else shortcut

    def forward(self, x: Tensor) -> Tensor:
        return self.body(x) + self.shortcut(x)


def _basic_block(inputs: int, outputs: int) -> nn.Module:
    stride = outputs // inputs
    body = nn.Sequential(
        convolution(inputs, outputs, 3, nn.ReLU, stride), convolution(outputs, outputs, 3, nn.Identity)
    )
    shortcut = None if stride == 1 else convolution(inputs, outputs, 1, nn.Identity, stride)
    return nn.Sequential(Residual(body, shortcut), nn.ReLU())


def resnet18() -> nn.Module:
    """ResNet-18, for 1,000 classes."""
    layers = [convolution(3, 64, 7, nn.ReLU, 2), nn.MaxPool2d(3, 2, 1)]
    for inputs, outputs in ((64, 64), (64, 128), (128, 256), (256, 512)):
        layers += [_basic_block(inputs, outputs), _basic_block(outputs, outputs)]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000))


class SqueezeExcite(Layer):
    """Scales each channel by a function of all channels' means."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        squeezed = (channels // 4 + 7) // 8 * 8
        self.gate = nn.Sequential(
            nn.AdaptiveAvgPool2d(1),
            nn.Conv2d(channels, squeezed, 1),
            nn.ReLU(),
            nn.Conv2d(squeezed, channels, 1),
            nn.Hardsigmoid(),
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.gate(x) * x


# The kernel's size, the expanded and the output channels, whether it is gated, its activation, and the stride.
MOBILENET_BLOCKS: list[tuple[int, int, int, bool, Activation, int]] = [
    (3, 16, 16, False, nn.ReLU, 1),
    (3, 64, 24, False, nn.ReLU, 2),
    (3, 72, 24, False, nn.ReLU, 1),
    (5, 72, 40, True, nn.ReLU, 2),
    (5, 120, 40, True, nn.ReLU, 1),
    (5, 120, 40, True, nn.ReLU, 1),
    (3, 240, 80, False, nn.Hardswish, 2),
    (3, 200, 80, False, nn.Hardswish, 1),
    (3, 184, 80, False, nn.Hardswish, 1),
    (3, 184, 80, False, nn.Hardswish, 1),
    (3, 480, 112, True, nn.Hardswish, 1),
    (3, 672, 112, True, nn.Hardswish, 1),
    (5, 672, 160, True, nn.Hardswish, 2),
    (5, 960, 160, True, nn.Hardswish, 1),
    (5, 960, 160, True, nn.Hardswish, 1),
]


def mobilenet_v3() -> nn.Module:
    """The large MobileNetV3, for 1,000 classes."""
    inputs = 16
    layers = [convolution(3, inputs, 3, nn.Hardswish, 2)]
    for size, expanded, outputs, is_gated, activation, stride in MOBILENET_BLOCKS:
        block = nn.Sequential()
        if expanded != inputs:
            block.append(convolution(inputs, expanded, 1, activation))
        block.append(convolution(expanded, expanded, size, activation, stride, groups=expanded))
        if is_gated:
            block.append(SqueezeExcite(expanded))
        block.append(convolution(expanded, outputs, 1, nn.Identity))
        layers.append(Residual(block) if stride == 1 and inputs == outputs else block)
        inputs = outputs
    layers += [convolution(inputs, 960, 1, nn.Hardswish), nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    return nn.Sequential(*layers, nn.Linear(960, 1280), nn.Hardswish(), nn.Linear(1280, 1000))


def _two_convolutions(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(convolution(inputs, outputs, 3, nn.SiLU), convolution(outputs, outputs, 3, nn.SiLU))


class Mixer(Layer):
    """Joins two feature maps, passes half of the channels through a bottleneck, and mixes all three parts."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.half_width = outputs // 2
        self.first = convolution(inputs, outputs, 1, nn.SiLU)
        self.bottleneck = _two_convolutions(self.half_width, self.half_width)
        self.last = convolution(3 * self.half_width, outputs, 1, nn.SiLU)

    def forward(self, one: Tensor, other: Tensor) -> Tensor:
        kept, changed = self.first(torch.cat((one, other), 1)).split((self.half_width, self.half_width), 1)
        return self.last(torch.cat((kept, changed, self.bottleneck(changed)), 1))


BINS = 16
CLASSES = 80
IMAGE_SIDE = 640
# The stride and the channels of each feature map, the finest first.
LEVELS = ((8, 64), (16, 128), (32, 256))


class Predictor(Layer):
    """For each cell of a feature map, the logits of a box's four distances and of its class."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.boxes = nn.Sequential(_two_convolutions(inputs, 4 * BINS), nn.Conv2d(4 * BINS, 4 * BINS, 1))
        self.classes = nn.Sequential(_two_convolutions(inputs, CLASSES), nn.Conv2d(CLASSES, CLASSES, 1))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat((self.boxes(x), self.classes(x)), 1).reshape(1, 4 * BINS + CLASSES, -1)


class BoxDecoder(Layer):
    """Turns logits into each box's centre and size in pixels, followed by its classes' scores."""

    def __init__(self) -> None:
        super().__init__()
        centres, strides = [], []
        for stride, _ in LEVELS:
            steps = torch.arange(IMAGE_SIDE // stride) + 0.5
            centres.append(torch.stack(torch.meshgrid(steps, steps, indexing="xy")).flatten(1))
            strides.append(torch.full((len(steps) ** 2,), float(stride)))
        self.centres = torch.cat(centres, 1)[None]
        self.strides = torch.cat(strides)
        self.bins = torch.arange(float(BINS)).reshape(1, BINS, 1, 1)

    def forward(self, levels: list[Tensor]) -> Tensor:
        boxes, classes = torch.cat(levels, 2).split((4 * BINS, CLASSES), 1)
        shares = boxes.reshape(1, 4, BINS, -1).transpose(1, 2).softmax(1)
        before, after = nn.functional.conv2d(shares, self.bins).reshape(1, 4, -1).split((2, 2), 1)
        low, high = self.centres - before, self.centres + after
        return torch.cat((torch.cat(((low + high) / 2, high - low), 1) * self.strides, classes.sigmoid()), 1)


class YoloHead(Layer):
    """A neck and a head like those of the smallest YOLOv8, from the backbone's three feature maps."""

    def __init__(self) -> None:
        super().__init__()
        fine, middle, coarse = (channels for _, channels in LEVELS)
        self.enlarge = nn.Upsample(scale_factor=2.0)
        self.down_to_middle = Mixer(coarse + middle, middle)
        self.down_to_fine = Mixer(middle + fine, fine)
        self.shrink_fine = convolution(fine, fine, 3, nn.SiLU, 2)
        self.up_to_middle = Mixer(fine + middle, middle)
        self.shrink_middle = convolution(middle, middle, 3, nn.SiLU, 2)
        self.up_to_coarse = Mixer(middle + coarse, coarse)
        self.predictors = nn.ModuleList(Predictor(channels) for _, channels in LEVELS)
        self.decoder = BoxDecoder()

    def forward(self, fine: Tensor, middle: Tensor, coarse: Tensor) -> Tensor:
        middle = self.down_to_middle(self.enlarge(coarse), middle)
        fine = self.down_to_fine(self.enlarge(middle), fine)
        middle = self.up_to_middle(self.shrink_fine(fine), middle)
        coarse = self.up_to_coarse(self.shrink_middle(middle), coarse)
        return self.decoder([predict(x) for predict, x in zip(self.predictors, (fine, middle, coarse), strict=True)])


IMAGE: Shapes = {"image": (1, 3, 224, 224)}
FEATURES: Shapes = {
    f"stride_{stride}": (1, channels, IMAGE_SIDE // stride, IMAGE_SIDE // stride) for stride, channels in LEVELS
}
MODELS: dict[str, tuple[Callable[[], nn.Module], Shapes]] = {
    "resnet18": (resnet18, IMAGE),
    "mobilenet_v3": (mobilenet_v3, IMAGE),
    "yolo_head": (YoloHead, FEATURES),
}


def random_inputs(shapes: Shapes) -> dict[str, Tensor]:
    """Values between -1 and 1, as the benchmarks give."""
    return {name: torch.rand(shape) * 2 - 1 for name, shape in shapes.items()}


def _enliven(model: nn.Module, shapes: Shapes) -> None:
    """Gives each batch norm the statistics of a run, so that activations neither fade nor grow with depth."""
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1.0
            nn.init.uniform_(layer.weight, 0.6, 1.0)
            nn.init.uniform_(layer.bias, 0.0, 1.0)
        elif isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.kaiming_normal_(layer.weight)
    with torch.no_grad():
        model.train()(*random_inputs(shapes).values())
    model.eval()


def export(name: str, path: Path) -> None:
    """Writes one of MODELS in float. Its one output is named "output"."""
    make, shapes = MODELS[name]
    torch.manual_seed(0)
    model = make()
    _enliven(model, shapes)
    inputs = tuple(random_inputs(shapes).values())
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            model, inputs, path, input_names=list(shapes), output_names=["output"], opset_version=OPSET, dynamo=False
        )


class Samples:
    """The inputs by which the quantiser finds each value's range."""

    def __init__(self, shapes: Shapes) -> None:
        torch.manual_seed(1)
        self.left = [random_inputs(shapes) for _ in range(CALIBRATION_RUNS)]

    def get_next(self) -> dict[str, Any] | None:
        return {name: values.numpy() for name, values in self.left.pop().items()} if self.left else None


# The form that ONNX Runtime runs fastest on x86.
UNSIGNED_OPERATORS = {
    "quant_format": quantization.QuantFormat.QOperator,
    "activation_type": quantization.QuantType.QUInt8,
}


def quantise(name: str, source: Path, path: Path, **settings: object) -> None:
    """Quantises an exported model statically. With no settings that is QDQ, with signed weights and activations."""
    with tempfile.TemporaryDirectory() as folder:
        prepared = Path(folder) / "prepared.onnx"
        quantization.quant_pre_process(source, prepared, skip_symbolic_shape=True)
        # Pixels and scores cannot share a scale, so boxes are decoded in float, as is usual.
        decoding = [node.name for node in onnx.load(prepared).graph.node if node.name.startswith("/decoder/")]
        quantization.quantize_static(prepared, path, Samples(MODELS[name][1]), nodes_to_exclude=decoding, **settings)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    logging.disable(logging.WARNING)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name in MODELS:
        export(name, folder / f"{name}.onnx")
        quantise(name, folder / f"{name}.onnx", folder / f"{name}_int8.onnx")
        quantise(name, folder / f"{name}.onnx", folder / f"{name}_uint8.onnx", **UNSIGNED_OPERATORS)


if __name__ == "__main__":
    main()
