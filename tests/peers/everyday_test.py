"""NumPy's and SciPy's everyday functions give what Tenspan's of the same names do."""

import ctypes
import os
import unittest
import warnings
from ctypes import POINTER, c_char_p, c_double, c_int64, c_void_p

import bridge
import numpy as np
from scipy import special
from scipy.spatial.distance import cdist

FLOATS = (np.float64, np.float32)
REALS = (*FLOATS, np.int32)
NUMBERS = (*REALS, np.complex128)
SPECIAL = (np.nan, np.nan, np.inf, -np.inf, -0.0)


class Call(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("inputs", c_void_p * 4),
        ("input_count", c_int64),
        ("numbers", c_double * 8),
        ("number_count", c_int64),
        ("results", c_void_p * 4),
        ("result_count", c_int64),
    )


run = bridge.declare(ctypes.PyDLL(os.environ["TENSPAN_EVERYDAY_BRIDGE"]).run, c_char_p, POINTER(Call))


def ours(name, *arguments):
    """The arrays among the arguments are the inputs, and the rest are the numbers."""
    tensors = [bridge.take(each) for each in arguments if isinstance(each, np.ndarray)]
    numbers = [float(each) for each in arguments if not isinstance(each, np.ndarray)]
    call = Call(name.encode(), tuple(each.handle for each in tensors), len(tensors), tuple(numbers), len(numbers))
    if message := run(call):
        raise bridge.RefusalError(message.decode())
    results = [np.from_dlpack(bridge.Tensor(handle)) for handle in call.results[: call.result_count]]
    return results if len(results) > 1 else results[0]


def wide(array):
    return array.astype(np.result_type(array, np.float64))


def mean_type(array):
    return np.float64 if array.dtype.kind == "i" else array.dtype


class Trials(unittest.TestCase):
    def setUp(self):
        self.enterContext(warnings.catch_warnings(action="ignore"))
        self.random = np.random.default_rng(1)

    def trials(self, types=(np.float64,), count=60):
        for self.dtype in types:
            for seed in range(count):
                self.random = np.random.default_rng(seed)
                self.label = f"{self.dtype.__name__}, seed {seed}"
                yield seed

    def between(self, low, high):
        return int(self.random.integers(low, high + 1))

    def shape(self, least_rank=0, least_extent=0, most_rank=3):
        extents = [self.between(least_extent, 5) for _ in range(self.between(least_rank, most_rank))]
        if extents and self.between(0, 1):
            extents[self.between(0, len(extents) - 1)] = self.between(30, 140)
        return tuple(extents)

    def axes(self, rank):
        return tuple(
            int(axis) - rank * self.between(0, 1) for axis in self.random.permutation(rank)[: self.between(0, rank)]
        )

    def viewed(self, values):
        """The same values in any order of axes, with gaps and negative strides."""
        values = np.asarray(values)
        if values.ndim == 0 or self.between(0, 2) == 0:
            return values.copy()
        order = self.random.permutation(values.ndim)
        steps = self.random.choice([1, 1, -1, 2], values.ndim)
        whole = np.zeros(np.array(values.shape)[order] * abs(steps), values.dtype)
        view = whole[tuple(slice(None, None, step) for step in steps)].transpose(np.argsort(order))
        view[...] = values
        return view

    def array(self, shape, among=(), dtype=None):
        """Values of which some are equal. Any share of the floats is taken from `among`."""
        dtype = np.dtype(dtype or self.dtype)
        values = np.array(np.round(self.random.normal(0, 20, shape), self.between(0, 3)))
        if dtype.kind == "c":
            values = np.array(values + 1j * self.random.normal(0, 20, shape))
        if among and dtype.kind != "i":
            chosen = self.random.random(shape) < self.random.choice([0, 0.02, 0.3, 0.9])
            values = np.where(chosen, self.random.choice(among, shape), values)
        return self.viewed(values.astype(dtype))

    def indices(self, low, high, shape):
        return self.viewed(self.random.integers(low, high, shape, np.int32))

    def same(self, actual, expected):
        np.testing.assert_array_equal(actual, np.asarray(expected), self.label, strict=True)

    def close(self, actual, expected, dtype=None, scale=100, ulps=16):
        """`scale` is the size of the terms, for results that cancel."""
        expected = np.asarray(expected)
        self.assertEqual((actual.shape, actual.dtype), (expected.shape, dtype or expected.dtype), self.label)
        if actual.dtype.kind == "i":
            self.same(actual, expected.astype(actual.dtype))
        else:
            error = ulps * np.finfo(actual.dtype).eps
            np.testing.assert_allclose(actual, expected.astype(actual.dtype), error, error * scale, err_msg=self.label)

    def refused(self, words, name, *arguments):
        with self.assertRaisesRegex(bridge.RefusalError, words):
            ours(name, *arguments)


class Statistics(Trials):
    def test_sums_pass_over_nan(self):
        for _ in self.trials(NUMBERS):
            a = self.array(self.shape(), SPECIAL if self.between(0, 2) == 0 and self.dtype in FLOATS else [np.nan])
            axes, lost = self.axes(a.ndim), self.between(0, 1)
            self.close(ours("nansum", a, 0, *axes), np.nansum(wide(a), axes), np.nansum(a).dtype, 1000)
            self.close(ours("nanmean", a, 0, *axes), np.nanmean(wide(a), axes, keepdims=True), mean_type(a))
            for name in ("nanvar", "nanstd"):
                expected = getattr(np, name)(wide(a), axes, ddof=lost)
                self.close(ours(name, a, lost, *axes), expected, np.finfo(mean_type(a)).dtype)

    def test_extremes(self):
        for _ in self.trials(REALS):
            a = self.array(self.shape(least_extent=1), SPECIAL)
            axes = self.axes(a.ndim)
            for name in ("nanmin", "nanmax", "ptp"):
                self.same(ours(name, a, 0, *axes), getattr(np, name)(a, axes))
        for name in ("nanmin", "nanmax", "ptp"):
            self.refused(f"{name}: axis 1 .* is empty", name, np.zeros((2, 0)), 0, 1)

    def test_quantiles_pass_over_nan(self):
        for _ in self.trials(REALS):
            a = self.array(self.shape(1, 1), [np.nan])
            axes, fraction = self.axes(a.ndim) or (0,), self.random.random()
            self.close(ours("nanmedian", a, 0, *axes), np.nanmedian(wide(a), axes, keepdims=True), mean_type(a))
            expected = [np.nanquantile(wide(a), each, axes) for each in (0, fraction, 1)]
            self.close(ours("nanquantile", a, fraction, *axes), expected, mean_type(a))
        self.same(ours("nanmedian", np.zeros((2, 0)), 0, 1), [[np.nan], [np.nan]])
        self.same(ours("nanmedian", np.zeros((0, 2)), 0, 1), np.zeros((0, 1)))
        self.same(ours("nanquantile", np.array([np.inf, np.nan, 1, -np.inf]), 0.5, 0), [-np.inf, 1, np.inf])
        self.refused("nanquantile: 1.5 is not between", "nanquantile", np.ones(3), 1.5, 0)

    def test_nan_to_num(self):
        for _ in self.trials(NUMBERS, 20):
            a = self.array(self.shape(), SPECIAL)
            plain, chosen = ours("nan_to_num", a)
            self.same(plain, np.nan_to_num(a))
            self.same(chosen, np.nan_to_num(a, nan=1, posinf=2, neginf=3))

    def test_average(self):
        for _ in self.trials(NUMBERS):
            a = self.array(self.shape(1, 1), [np.nan])
            axes = self.axes(a.ndim) or (-1,)
            shape = a.shape[axes[0]] if len(axes) == 1 and self.between(0, 1) else a.shape
            weights = self.viewed(self.random.uniform(0.1, 2, shape))
            self.close(ours("average", a, weights, 0, *axes), np.average(a, axes, weights), mean_type(a))
        self.refused("add up to zero", "average", np.ones(2), np.array([1.0, -1]), 0, 0)
        self.refused("average: weights of shape", "average", np.ones((2, 3)), np.ones(2), 0, 1)

    def test_covariance(self):
        for seed in self.trials(NUMBERS, 30):
            a = self.array((401, 390)) if seed == 0 else self.array(self.shape(1, 3, 2), [np.nan])
            rowvar, lost = self.between(0, 1), self.between(0, 2)
            self.close(ours("cov", a, rowvar, lost), np.cov(a, rowvar=bool(rowvar), ddof=lost), mean_type(a), 2000)
            self.close(ours("corrcoef", a, rowvar, 1), np.corrcoef(a, rowvar=bool(rowvar)), mean_type(a), 4)
            x, y = self.array(50), self.array(50)
            self.close(ours("cov", x, y), np.cov(x, y), mean_type(x), 2000)
            self.close(ours("corrcoef", x, y), np.corrcoef(x, y), mean_type(x), 4)
        self.same(ours("cov", np.ones((2, 0)), 1, 1), np.cov(np.ones((2, 0))))
        self.same(ours("corrcoef", np.ones((2, 4)), 1, 1), np.corrcoef(np.ones((2, 4))))


class Histograms(Trials):
    def edges(self):
        return self.viewed(np.unique(np.round(self.random.normal(0, 20, self.between(4, 30)), 1)))

    def test_even_bins(self):
        for seed in self.trials(REALS):
            a, bins = self.array(300_001 if seed == 0 else self.shape()), self.between(1, 40)
            for limits in (), (-16, 24):
                counts, edges, density = ours("histogram", a, bins, *limits)
                self.close(edges, np.histogram_bin_edges(a, bins, limits or None), mean_type(a))
                self.same(counts, np.histogram(a, edges)[0])
                self.close(density, np.histogram(a, wide(edges), density=True)[0], scale=0)
                if self.dtype != np.float32:
                    self.same(counts, np.histogram(a, bins, limits or None)[0])

    def test_given_edges_and_weights(self):
        for seed in self.trials(REALS):
            a, edges = self.array(300_001 if seed == 0 else self.shape(), SPECIAL), self.edges()
            weights = self.viewed(self.random.integers(1, 9, a.shape).astype(float))
            counts, same_edges, _ = ours("histogram_weighted", a, edges, weights)
            self.same(counts, np.histogram(wide(a), edges, weights=weights)[0])
            self.same(same_edges, edges)

    def test_two_dimensions(self):
        for seed in self.trials((np.float64, np.int32), 30):
            size = 300_001 if seed == 1 else 7 * seed
            x, y, bins, edges = self.array(size), self.array(size), self.between(1, 12), self.edges()
            counts, *found, density = ours("histogram2d", x, y, bins)
            expected, *wanted = np.histogram2d(x, y, bins)
            self.same(counts, expected.astype(np.int64))
            self.close(np.array(found), wanted)
            self.close(density, np.histogram2d(x, y, bins, density=True)[0], scale=0, ulps=200)
            weights = self.random.integers(1, 9, size).astype(float)
            expected = np.histogram2d(x, y, [bins, edges], [(-16, 24), None], weights=weights)[0]
            self.same(ours("histogram2d_weighted", x, y, edges, weights, bins, -16, 24)[0], expected)

    def test_ranges_that_cannot_be_divided(self):
        self.refused("not finite", "histogram", np.array([1, np.inf]), 3)
        self.refused("not finite", "histogram", np.ones(2, np.float32), 3, -1e300, 1e300)
        self.refused("not finite and rising", "histogram", np.ones(2), 3, 2, 1)
        self.refused("must be a bin", "histogram", np.ones(2), 0)
        self.refused("do not rise", "histogram_weighted", np.ones(2), np.array([2.0, 1]), np.ones(2))
        self.assertRaises(ValueError, np.histogram, [0, 5e-324], 3)
        self.refused("cannot tell 3 bins", "histogram", np.array([0, 5e-324]), 3)
        self.assertEqual(ours("histogram", np.array([0, 5e-324, 1.5e-323]), 3)[0].tolist(), [1, 1, 1])
        self.assertEqual(ours("histogram", np.array([1, np.nan, 3]), 2)[0].tolist(), [1, 1])

    def test_digitize(self):
        for _ in self.trials(REALS):
            a, right = self.array(self.shape(), SPECIAL), self.between(0, 1)
            edges = np.sort(self.array(self.between(0, 30)))[:: self.random.choice([1, -1])]
            self.same(ours("digitize", a, edges, right), np.digitize(a, edges, bool(right)))


class Orders(Trials):
    def check_partition(self, a, rank, axis):
        expected = np.sort(a, axis)
        positions = ours("argpartition", a, rank, axis)
        self.same(np.sort(positions, axis), np.indices(a.shape)[axis])
        for found in ours("partition", a, rank, axis), np.take_along_axis(a, positions, axis):
            cuts = [rank % a.shape[axis], rank % a.shape[axis] + 1]
            self.same(np.concatenate([np.sort(part, axis) for part in np.split(found, cuts, axis)], axis), expected)

    def test_partition(self):
        for seed in self.trials(REALS, 120):
            a = self.array(self.between(500, 30_000) if seed % 4 == 0 else self.shape(1, 1), SPECIAL)
            axis = self.between(-a.ndim, a.ndim - 1)
            self.check_partition(a, self.between(-a.shape[axis], a.shape[axis] - 1), axis)
        self.check_partition(np.zeros((0, 50)), 3, 1)
        self.refused("partition: index 3", "partition", np.ones(3), 3, 0)

    def test_partition_of_patterns(self):
        for _ in self.trials(REALS, 1):
            rising = np.arange(20_000)
            for a in rising, rising[::-1], rising % 2, rising % 78, rising * 0, np.minimum(rising, rising[::-1]):
                for rank in 0, 1, 9_999, -1:
                    self.check_partition(a.astype(self.dtype), rank, 0)

    def test_lexsort(self):
        for _ in self.trials(REALS, 30):
            keys = self.viewed(self.array((self.between(1, 3), *self.shape(1)), SPECIAL) // 16)
            axis = self.between(1 - keys.ndim, keys.ndim - 2)
            self.same(ours("lexsort", keys, axis), np.lexsort(keys, axis))
            last = np.round(self.array(keys.shape[1:], dtype=float) / 30)
            self.same(ours("lexsort", keys[0], last), np.lexsort((keys[0], last)))

    def test_isin(self):
        for seed in self.trials(REALS, 90):
            a, members = self.array(self.shape(), SPECIAL), self.array(self.shape(), SPECIAL)
            if seed % 3 == 0 and a.size > 0 and members.size > 0:
                a.flat[0], a.flat[-1] = -(2**31), 2**31 - 1
                members.flat[0] = (-(2**31), 0)[seed % 2]
            self.same(ours("isin", a, members), np.isin(a, members))


class Arranging(Trials):
    def test_repeat(self):
        for _ in self.trials():
            a, count = self.array(self.shape(1)), self.between(0, 7)
            axis = self.between(-a.ndim, a.ndim - 1)
            self.same(ours("repeat", a, count), np.repeat(a, count))
            self.same(ours("repeat", a, count, axis), np.repeat(a, count, axis))
            counts = self.indices(0, 7, self.random.choice([1, a.shape[axis], a.shape[axis]]))
            self.same(ours("repeat_each", a, counts, axis), np.repeat(a, counts, axis))

    def test_meshgrid(self):
        for seed in self.trials(count=20):
            lines = [self.array(self.between(0, 6)) for _ in range(3)]
            self.same(
                np.array(ours("meshgrid", *lines, seed % 2)), np.meshgrid(*lines, indexing=("xy", "ij")[seed % 2])
            )

    def test_stacking(self):
        for _ in self.trials():
            shape = self.shape()
            pieces = [self.array(shape) for _ in range(self.between(1, 3))]
            for name in ("hstack", "vstack", "column_stack"):
                self.same(ours(name, *pieces), getattr(np, name)(pieces))
        self.same(ours("vstack", np.ones(2), np.eye(2)), np.vstack([np.ones(2), np.eye(2)]))
        self.same(ours("column_stack", np.ones(2), np.eye(2)), np.column_stack([np.ones(2), np.eye(2)]))

    def test_views_and_orders(self):
        for _ in self.trials(count=30):
            a = self.array(self.shape(1, 1))
            axis = self.between(-a.ndim, a.ndim - 1)
            self.same(ours("unstack", a, axis), np.unstack(a, axis=axis)[-1])
            self.same(ours("asfortranarray", a), a)
            self.assertTrue(ours("asfortranarray", a).flags.f_contiguous)
            b = self.array((2, *[1] * a.ndim))
            self.same(np.array(ours("broadcast_arrays", a, b)), np.broadcast_arrays(a, b))

    def test_diag(self):
        for _ in self.trials():
            a, offset = self.array(self.shape(1, 0, 2)), self.between(-6, 6)
            self.same(ours("diag", a, offset), np.diag(a, offset))

    def test_logspace(self):
        for count in self.trials(count=20):
            self.close(
                ours("logspace", np.ones(1), -3, 4.5, count, 2.5), np.logspace(-3, 4.5, count, base=2.5), scale=0
            )
        self.same(ours("logspace", np.ones(1), 0, 3, 4, 10), [1.0, 10, 100, 1000])


class Indexing(Trials):
    def indices_for(self, a):
        shape = self.shape(most_rank=2)

        return tuple(
            self.indices(-extent, extent, self.shrunk(shape)) for extent in a.shape[: self.between(1, min(a.ndim, 2))]
        )

    def shrunk(self, shape):
        """A shape that broadcasts to the given one."""
        return [extent if self.between(0, 3) else 1 for extent in shape][self.between(0, 3) // 2 :]

    def test_reading_and_writing(self):
        for _ in self.trials(count=200):
            a = self.array(self.shape(1, 1))
            indices = self.indices_for(a)
            self.same(ours("take_at", a, *indices), a[indices])
            expected, values = a.copy(), self.array(self.shrunk(a[indices].shape))
            # NumPy's `add.at` is wrong for some values that it has to broadcast.
            np.add.at(expected, indices, np.broadcast_to(values, a[indices].shape).copy())
            self.close(ours("add_at", a, values, *indices), expected)
            expected, values = a.copy(), np.ascontiguousarray(values).reshape(values.shape)
            expected[tuple(index.copy() for index in indices)] = values
            self.same(ours("put_at", a, values, *indices), expected)

    def test_masks(self):
        for _ in self.trials(count=200):
            a = self.array(self.shape())
            mask = self.viewed(self.random.random(a.shape[: self.between(0, a.ndim)]) < 0.4)
            expected, values = a.copy(), self.array(self.shrunk(a[mask].shape))
            expected[mask] = values
            self.same(ours("put_where", a, values, mask), expected)
            expected[mask] = 0.5
            self.same(ours("fill_where", a, mask, 0.5), expected)

    def test_a_refusal_writes_nothing(self):
        a, good, bad = np.zeros((2, 3)), np.int32([0, 1]), np.int32([0, 3])
        self.refused("put_at: index 3 .* axis 1", "put_at", a, np.ones(2), good, bad)
        self.refused("add_at: .*broadcast", "add_at", a, np.ones(3), good, good)
        self.refused("put_where: .*broadcast", "put_where", a, np.ones(5), a == 0)
        self.refused("take_at: there are more indices", "take_at", a, good, good, good)
        self.refused("take_at: index 0 .* extent 0", "take_at", np.zeros((2, 0)), good, good)
        self.assertFalse(a.any())

    def test_positions(self):
        for _ in self.trials():
            shape = self.shape(1, 1)
            positions = self.indices(0, np.prod(shape), self.shape(least_extent=1))
            expected = np.array(np.unravel_index(positions, shape))
            self.same(ours("unravel_index", positions, *shape), expected)
            self.same(
                ours("ravel_multi_index", self.viewed(expected.astype(np.int32)), *shape), positions.astype(np.int64)
            )
            labels = self.indices(0, shape[0], self.shape())
            self.same(ours("one_hot", labels, shape[0]), np.eye(shape[0], dtype=np.float32)[labels])
        self.same(ours("unravel_index", np.int32([]), 2, 0), np.zeros((2, 0), np.int64))
        self.refused("unravel_index", "unravel_index", np.int32([6]), 2, 3)
        self.refused("ravel_multi_index", "ravel_multi_index", np.int32([0, -1]), 2, 3)


class Products(Trials):
    def test_trace(self):
        for _ in self.trials(NUMBERS, 30):
            a, offset = self.array(self.shape(2)), self.between(-3, 3)
            axes = self.random.permutation(a.ndim)[:2]
            self.close(ours("trace", a, offset, *axes), np.trace(a, offset, *axes))

    def test_vector_products(self):
        for _ in self.trials(NUMBERS, 30):
            shape = (*self.shape(), 3)
            a, b = self.array(shape), self.array(shape[self.between(0, len(shape) - 1) :])
            self.close(ours("cross", a, b), np.cross(a, b), scale=2000)
            axis = self.between(-b.ndim, -1)
            self.close(ours("vecdot", a, b, axis), np.vecdot(a, b, axis=axis), scale=5000)

    def test_kron(self):
        for _ in self.trials(NUMBERS, 30):
            a, b = self.array(self.shape(most_rank=2)), self.array(self.shape())
            self.close(ours("kron", a, b), np.kron(a, b))

    def test_tensordot(self):
        for _ in self.trials(NUMBERS, 30):
            shared = self.shape(most_rank=2)
            a, b = self.array((*self.shape(most_rank=1), *shared)), self.array((*shared, *self.shape(most_rank=1)))
            self.close(ours("tensordot", a, b, len(shared)), np.tensordot(a, b, len(shared)), scale=20_000)
            a, b = self.array((3, 4, 5)), self.array((5, 2, 3))
            self.close(ours("tensordot_axes", a, b, -1, 0, 0, 2), np.tensordot(a, b, ((-1, 0), (0, 2))), scale=5000)

    def test_cdist(self):
        for seed in self.trials(REALS, 30):
            depth = 2500 if seed == 0 else self.between(1, 20)
            a, b = self.array((self.between(0, 9) + 130 * (seed == 1), depth)), self.array((self.between(0, 80), depth))
            for number, metric in enumerate(("euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine")):
                self.close(ours("cdist", a, b, number), cdist(a, b, metric), mean_type(a), 1, 64)
        self.same(
            ours("cdist", np.array([[1e9, np.inf], [1e9, 0], [np.nan, 0]]), np.array([[1e9 + 1, 0]]), 0),
            [[np.inf], [1], [np.nan]],
        )


class Functions(Trials):
    def test_interp(self):
        for seed in self.trials(REALS):
            points = self.viewed(np.sort(self.array(self.between(1, 60))))
            x, values = self.array(self.shape(), SPECIAL), self.array(points.shape, SPECIAL)
            if seed % 2:
                x = np.sort(np.append(x, np.full(130, np.nan, x.dtype)) if self.dtype in FLOATS else x, None)
            plain, bounded = ours("interp", x, points, values)
            # With one point NumPy gives its value for NaN too.
            self.close(plain, np.where(np.isnan(x), np.nan, np.interp(x, points, values)), mean_type(x))
            self.close(bounded, np.where(np.isnan(x), np.nan, np.interp(x, points, values, -7, 7)), mean_type(x))

    def test_slopes_and_integrals(self):
        for _ in self.trials(NUMBERS):
            a = self.array(self.shape(1, 2), [np.nan] if self.dtype in FLOATS else ())
            axis = self.between(-a.ndim, a.ndim - 1)
            times = np.cumsum(self.random.integers(1, 50, a.shape[axis]))
            self.close(ours("gradient", a, axis, 0.3), np.gradient(wide(a), 0.3, axis=axis), mean_type(a))
            self.close(ours("trapezoid", a, axis, 0.3), np.trapezoid(wide(a), dx=0.3, axis=axis), mean_type(a), 1000)
            self.close(
                ours("trapezoid", a, times + 2**60, axis), np.trapezoid(wide(a), times, axis=axis), mean_type(a), 20_000
            )
            a = np.nan_to_num(a)
            self.close(ours("gradient", a, times + 2**60, axis), np.gradient(wide(a), times, axis=axis), mean_type(a))
        for size in 0, 1:
            self.same(ours("trapezoid", np.ones(size), np.arange(size), 0), 0.0)
            self.refused("fewer than two samples", "gradient", np.ones(size), 0, 1)

    def test_polyval(self):
        for _ in self.trials(NUMBERS, 30):
            coefficients, x = self.array(self.between(0, 4)), self.array(self.shape(), [np.nan])
            size = np.nanmax(np.polyval(abs(wide(coefficients)), abs(x)), initial=1)
            if coefficients.size != 1:
                self.close(ours("polyval", coefficients, x), np.polyval(coefficients, x), x.dtype, size)

    def test_polyfit(self):
        for _ in self.trials(REALS, 30):
            size, degree = self.between(20, 200), self.between(0, 5)
            x, y = self.array(size), self.array((size, *self.shape(0, 1, 1)))
            self.close(ours("polyfit", x, y, degree), np.polyfit(wide(x), wide(y), degree), mean_type(x), 1, 2000)
        years = np.arange(2000.0, 2030)
        self.close(ours("polyfit", years, np.polyval([2, -3, 5], years), 2)[0, ...], 2.0, ulps=1e4)
        self.close(ours("polyfit", years[:2], years[:2], 3), np.polyfit(years[:2], years[:2], 3), ulps=1e4)
        self.refused("polyfit: .*NaN", "polyfit", np.array([1, np.nan]), np.ones(2), 1)
        self.refused("polyfit: shapes", "polyfit", np.ones(0), np.ones(0), 1)
        self.refused("polyfit: the degree", "polyfit", np.ones(2), np.ones(2), -1)

    def test_special_functions(self):
        for _ in self.trials(FLOATS, 20):
            a, b = self.array(500, SPECIAL), self.array(500, SPECIAL)
            self.close(ours("logaddexp", a * 30, b), np.logaddexp(wide(a * 30), b), a.dtype, 1, 4)
            self.same(ours("nextafter", a, b), np.nextafter(a, b))
            self.same(ours("signbit", a), np.signbit(a))
            self.close(ours("erfc", a / 8), special.erfc(wide(a / 8)), a.dtype, np.finfo(a.dtype).tiny, 64)
            # SciPy gives minus infinity for minus infinity.
            self.close(ours("lgamma", a), np.where(np.isinf(a), np.inf, special.gammaln(wide(a))), a.dtype, 4)
            for x in a / 50, np.tanh(a / 2), a * 1e-30:
                self.close(ours("erfinv", x), special.erfinv(wide(x)), a.dtype, 0, 4)


class Spectra(Trials):
    """Each spelling, with its defaults and with its options. tests/stress tries the lengths."""

    def check(self, name, a, numbers=(), **options):
        norm = self.between(0, 2)
        expected = getattr(np.fft, name)(wide(a), norm=("backward", "ortho", "forward")[norm], **options)
        real = np.finfo(mean_type(a)).dtype
        dtype = np.result_type(real, np.complex64) if expected.dtype.kind == "c" else real
        self.close(ours(name, a, norm, *numbers), expected, dtype, abs(expected).max())

    def names(self, suffix):
        return [each + suffix for each in ("fft", "ifft", "irfft", *(("rfft",) if self.dtype in REALS else ()))]

    def test_along_one_axis(self):
        for _ in self.trials(NUMBERS, 20):
            a = self.array(self.shape(1, 2))
            length, axis = self.between(1, 40), self.between(-a.ndim, a.ndim - 1)
            for name in (*self.names(""), "hfft", *(("ihfft",) if self.dtype in REALS else ())):
                self.check(name, a)
                self.check(name, a, (length, axis), n=length, axis=axis)

    def test_along_several_axes(self):
        for _ in self.trials(NUMBERS, 20):
            a = self.array(self.shape(2, 2))
            lengths, axes = self.random.integers(1, 20, 2).tolist(), self.random.permutation(a.ndim)[:2].tolist()
            for name in (*self.names("2"), *self.names("n")):
                self.check(name, a)
                self.check(name, a, (lengths[0], axes[0], lengths[1], axes[1]), s=lengths, axes=axes)


if __name__ == "__main__":
    unittest.main()
