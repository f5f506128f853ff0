"""Spectra and their windows, against NumPy, PyTorch and ONNX Runtime."""

import io
import itertools
import unittest
import warnings

import numpy as np
import onnx
import torch
from graphs import RANDOM, expect_graph_agrees, model_of, node, normal
from runner import Session, expect_close
from shim import RefusalError
from training_test import expect_graph


def as_pairs(values):
    return np.stack([values.real, values.imag], -1)


def as_numbers(pairs):
    return pairs[..., 0] + 1j * pairs[..., 1] if pairs.shape[-1] == 2 else pairs[..., 0]


def expect_result(nodes, inputs, weights, expected, tolerance):
    for optimize in (True, False):
        session = Session(model_of(nodes, inputs, weights), optimize)
        for _ in range(2):
            expect_close(session.run(inputs)["y"], expected, tolerance, tolerance)


class Transforms(unittest.TestCase):
    def test_they_agree_with_numpy(self):
        settings = itertools.product((1, 2), (0, 1), (0, 1), (None, 9, 40), ((np.float32, 1e-4), (np.float64, 1e-12)))
        for (parts, inverse, one_sided, length, (dtype, tolerance)), axis in zip(settings, itertools.cycle((1, -2, 0))):
            if one_sided and inverse != parts - 1:
                continue
            # A slice leaves the pairs apart, and at an odd offset.
            x = RANDOM.standard_normal((5, 21, 6, parts + 1)).astype(dtype)[..., 1:]
            transform = (np.fft.fft, np.fft.rfft, np.fft.ifft, np.fft.irfft)[2 * inverse + one_sided]
            values = transform(as_numbers(x), length, axis % 4)
            expected = values[..., None] if inverse and one_sided else as_pairs(values)
            names = "x,,axis" if length is None else "x,length,axis"
            nodes = [node("DFT", names, inverse=inverse, onesided=one_sided)]
            for laid in (x, x.copy()):
                expect_result(nodes, {"x": laid}, {"axis": axis, "length": length or 0}, dtype(expected), tolerance)

    def test_short_time_ones_agree_with_numpy(self):
        for parts, step, has_window in itertools.product((1, 2), (3, 25), (False, True)):
            x, window = normal(2, 70, parts), normal(20)
            frames = np.lib.stride_tricks.sliding_window_view(as_numbers(x), 20, 1)[:, ::step]
            spectra = (np.fft.rfft if parts == 1 else np.fft.fft)(frames * (window if has_window else 1))
            nodes = [node("STFT", "x,step,window" if has_window else "x,step,,length", onesided=2 - parts)]
            weights = {"step": step, "window": window, "length": 20}
            expect_result(nodes, {"x": x}, weights, np.float32(as_pairs(spectra)), 1e-4)

    def test_gradients_pass_through_them(self):
        real, pairs = ({"x": RANDOM.standard_normal((2, 12, parts))} for parts in (1, 2))
        expect_graph([node("STFT", "x,step,window")], real, {"step": 2, "window": RANDOM.standard_normal(6)})
        expect_graph([node("DFT", "x")], real)
        expect_graph([node("DFT", "x", inverse=1)], pairs)
        expect_graph([node("DFT", "x", inverse=1, onesided=1)], pairs)

    def test_windows_and_filters_agree_with_onnx_runtime(self):
        for kind, periodic in itertools.product(("HannWindow", "HammingWindow", "BlackmanWindow"), (0, 1)):
            expect_graph_agrees([node(kind, "size", periodic=periodic)], {"size": np.array(33)})
        edges = {"lowest": np.float32(20), "highest": np.float32(7600)}
        operation = node("MelWeightMatrix", "filters,length,rate,lowest,highest")
        expect_graph_agrees([operation], {"filters": np.array(80)}, {"length": 400, "rate": 16000} | edges)

    def test_lengths_that_do_not_fit_are_refused(self):
        inputs = {"x": normal(1, 8, 1)}
        for operation, message in (
            (node("DFT", "x,none"), "the length 0"),
            (node("DFT", "x,,below"), "last axis"),
            (node("STFT", "x,none"), "0 apart"),
            (node("STFT", "x,many,,many"), "do not fit a signal of 8"),
            (node("HannWindow", "below"), "negative"),
            (node("HannWindow", "many", output_datatype=onnx.TensorProto.STRING), "not supported"),
        ):
            with self.assertRaisesRegex(RefusalError, message):
                Session(model_of([operation], inputs, {"none": 0, "below": -1, "many": 9})).run(inputs)


class Listener(torch.nn.Module):
    """Finds a spectrum, and then a class for each of its frames."""

    def __init__(self):
        super().__init__()
        self.register_buffer("window", torch.hann_window(100))
        self.bands = torch.nn.Conv1d(65, 12, 3, padding=1)
        self.memory = torch.nn.GRU(12, 7, batch_first=True)

    def forward(self, sound):
        spectrum = torch.stft(sound, 128, 40, 100, self.window, return_complex=False)
        levels = spectrum.square().sum(-1).log1p()
        return self.memory(self.bands(levels).relu().transpose(1, 2))[0].softmax(-1)


class Models(unittest.TestCase):
    def test_an_audio_model_with_its_spectrum_inside(self):
        torch.manual_seed(0)
        module, file = Listener().eval(), io.BytesIO()
        self.enterContext(warnings.catch_warnings(action="ignore"))
        names = {"input_names": ["x"], "output_names": ["y"], "dynamic_axes": {"x": {0: "batch", 1: "length"}}}
        torch.onnx.export(module, (torch.zeros(1, 500),), file, dynamo=False, opset_version=17, **names)
        session = Session(onnx.load_from_string(file.getvalue()))
        for shape in ((1, 500), (3, 777), (1, 500), (1, 500)):
            sound = normal(*shape)
            expect_close(session.run({"x": sound})["y"], module(torch.tensor(sound)).detach().numpy())


if __name__ == "__main__":
    unittest.main()
