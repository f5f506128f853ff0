"""The Fourier transforms and their companions against SciPy and NumPy, on seeded views of every type."""

import itertools
import unittest

import numpy as np
import scipy.fft
import scipy.signal
from handles import run
from shim import RefusalError

REALS = (np.float32, np.float64)
COMPLEXES = (np.complex64, np.complex128)
NORMS = ("backward", "ortho", "forward")
LENGTHS = (*range(1, 70), 96, 127, 128, 131, 255, 256, 262, 400, 405, 1000, 1024, 1536, 4099, 8198, 16384, 30030, 65539)
random = np.random.default_rng(17)


def normal(shape, dtype):
    values = random.standard_normal(shape)
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * random.standard_normal(shape)
    return values.astype(dtype)


def any_view(shape, dtype):
    steps = random.choice([1, 1, 1, -1, 2], len(shape))
    order = random.permutation(len(shape))
    whole = normal([shape[axis] * abs(steps[axis]) for axis in order], dtype).transpose(np.argsort(order))
    return whole[tuple(slice(None, None, step) for step in steps)]


def exact(array):
    return array.astype(np.promote_types(array.dtype, np.longdouble))


class AgainstScipy(unittest.TestCase):
    def near(self, found, expected, case, last_places=4):
        self.assertEqual(found.shape, expected.shape, case)
        self.assertEqual(np.iscomplexobj(found), np.iscomplexobj(expected), case)
        limit = last_places * np.finfo(found.dtype).eps * np.linalg.norm(expected.ravel())
        self.assertLessEqual(np.linalg.norm((found - expected).ravel()), limit, case)

    def test_every_length_alone_and_in_a_batch(self):
        for length, (real, pair) in itertools.product(LENGTHS, zip(REALS, COMPLEXES, strict=True)):
            for lines in (1, 19 if length < 5000 else 2):
                case = f"{lines} lines of {length} {real.__name__}"
                x, z = normal((lines, length), real), normal((lines, length), pair)
                self.near(run("Fft", z)[0], scipy.fft.fft(exact(z)), case)
                self.near(run("Ifft", z)[0], scipy.fft.ifft(exact(z)), case)
                self.near(run("Rfft", x)[0], scipy.fft.rfft(exact(x)), case)
                self.near(run("Irfft", z, shape=[length])[0], scipy.fft.irfft(exact(z), length), case)

    def test_the_error_of_a_long_line_stays_small(self):
        for length, dtype in itertools.product((1 << 20, 1_000_003), COMPLEXES):
            z = normal(length, dtype)
            self.near(run("Fft", z)[0], scipy.fft.fft(exact(z)), f"{length} {dtype.__name__}", 5)

    def test_views_axes_shapes_and_norms(self):
        forms = (
            ("Fft", scipy.fft.fftn, REALS + COMPLEXES),
            ("Ifft", scipy.fft.ifftn, REALS + COMPLEXES),
            ("Rfft", scipy.fft.rfftn, REALS),
            ("Irfft", scipy.fft.irfftn, COMPLEXES),
        )
        for _, (name, theirs, types) in itertools.product(range(150), forms):
            shape = random.choice([2, 3, 5, 8, 16, 21, 40, 64, 131], random.integers(1, 4))
            a = any_view(shape, random.choice(types))
            axes = [
                int(axis)
                for axis in random.permutation(a.ndim)[: random.integers(1, a.ndim + 1)] - random.choice([0, a.ndim])
            ]
            lengths = [int(random.integers(1, 2 * shape[axis])) for axis in axes] if random.random() < 0.5 else []
            norm = str(random.choice(NORMS))
            found = run(name, a, axes=axes, shape=lengths, norm=norm)[0]
            case = f"{name} of {a.dtype} {a.shape} by {a.strides}, axes {axes}, shape {lengths}, {norm}"
            self.near(found, theirs(exact(a), lengths or None, axes, norm), case, 4 if found.size > 8 else 200)

    def test_cosine_transforms(self):
        for length, dtype, kind, norm in itertools.product((1, 2, 3, 8, 21, 131, 1030, 2051), REALS, (2, 3), NORMS):
            a, axis = any_view((length, 9, 3), dtype), int(random.integers(-3, 3))
            a = np.moveaxis(a, 0, axis)
            for (name, theirs), more in itertools.product((("Dct", scipy.fft.dct), ("Idct", scipy.fft.idct)), (0, 3)):
                found = run(name, a, type=kind, axis=axis, norm=norm, **({"length": length + more} if more else {}))[0]
                self.near(
                    found, theirs(exact(a), kind, length + more, axis, norm), f"{name} {kind} of {length}, {norm}"
                )

    def test_short_time_transforms(self):
        cuts = ((256, 128, 256), (400, 240, 512), (51, 50, 51), (33, 10, 40))
        for dtype, (segment, overlap, length), centered in itertools.product(REALS, cuts, (0, 1)):
            x, window = any_view((2, 1003), dtype), scipy.signal.get_window("hamming", segment).astype(dtype)
            ours = {"overlap": overlap, "length": length, "centered": centered}
            theirs = {"window": window, "nperseg": segment, "noverlap": overlap, "nfft": length}
            spectrum, frequencies, times = run("Stft", x, window, rate=8000, **ours)
            expected = scipy.signal.stft(x.astype(float), 8000, boundary="zeros" if centered else None, **theirs)
            for found, wanted in zip((frequencies, times, spectrum), expected, strict=True):
                self.near(found, wanted, ours, 8)
            changed = spectrum * normal(spectrum.shape, dtype)
            wanted = scipy.signal.istft(changed.astype(complex), boundary=bool(centered), **theirs)[1]
            self.near(run("Istft", changed, window, **ours)[0], wanted, ours, 16)

    def test_short_time_defaults(self):
        x = normal(2000, np.float64)
        spectrum = run("Stft", x)[0]
        self.near(spectrum, scipy.signal.stft(x)[2], "stft")
        self.near(run("Istft", spectrum)[0][:2000], x, "istft", 8)

    def test_windows(self):
        kinds = (("hann",), ("hamming",), ("blackman",), *(("kaiser", beta) for beta in (0, 5, 14, 24, 27, 60, 600)))
        for kind, length, periodic in itertools.product(kinds, (0, 1, 2, 5, 64), (0, 1)):
            beta = dict(zip(["beta"], kind[1:], strict=False))
            found = run("FftWindow", length=length, kind=kind[0], periodic=periodic, **beta)[0]
            expected = getattr(scipy.signal.windows, kind[0])(length, *kind[1:], sym=not periodic)
            np.testing.assert_allclose(found, expected, 1e-12, 1e-15, err_msg=f"{kind} of {length}")

    def test_frequencies_and_shifts(self):
        for length in range(1, 9):
            for real, theirs in enumerate((np.fft.fftfreq, np.fft.rfftfreq)):
                np.testing.assert_allclose(
                    run("FftFrequencies", length=length, spacing=3, real=real)[0], theirs(length, 3)
                )
            a = any_view((length, 5), np.float32)
            for (inverse, theirs), axes in itertools.product(enumerate((np.fft.fftshift, np.fft.ifftshift)), ([], [0])):
                np.testing.assert_array_equal(
                    run("FftShift", a, axes=axes, inverse=inverse)[0], theirs(a, axes or None)
                )

    def test_convolutions(self):
        sizes = (
            (1, 1),
            (7, 4),
            (4, 7),
            (5, 8),
            (8, 8),
            (300, 33),
            (70_000, 9),
            (70_000, 300),
            (900, 5000),
            (3000, 3000),
        )
        forms = (("Convolve", np.convolve), ("Correlate", np.correlate))
        for (first, second), dtype, mode in itertools.product(sizes, REALS + COMPLEXES, ("full", "same", "valid")):
            a, b = any_view((first,), dtype), any_view((second,), dtype)
            for (name, theirs), method in itertools.product(forms, ("quickest", "direct")):
                expected = theirs(a.astype(np.promote_types(dtype, float)), b, mode)
                found = run(name, a, b, mode=mode, method=method)[0]
                self.near(found, expected, f"{name} of {first} and {second}, {mode}", 16 if found.size > 8 else 2000)

    def test_a_convolution_spreads_no_nan_further_than_numpy(self):
        for spoiled, place in itertools.product((0, 1), (0, 150, -1)):
            operands = [normal(5000, np.float64), normal(300, np.float64)]
            operands[spoiled][place] = np.nan
            np.testing.assert_allclose(run("Convolve", *operands)[0], np.convolve(*operands), 1e-9, 1e-12)

    def test_refusals(self):
        x = normal(600, np.float64)
        for words, name, operand, attributes in (
            ("give a length", "Fft", x[:0], {}),
            ("twice", "Fft", x, {"axes": [0, -1]}),
            ("2 or 3", "Dct", x, {"type": 4}),
            ("cannot overlap", "Stft", x, {"overlap": 256}),
            ("miss some samples", "Istft", normal((129, 4), complex), {"overlap": 0}),
            ("those of stft", "Istft", normal((100, 4), complex), {}),
        ):
            with self.assertRaisesRegex(RefusalError, words):
                run(name, operand, **attributes)


if __name__ == "__main__":
    unittest.main()
