"""Tenspan reads sparse matrices as SciPy does and tables as NumPy does, and each reads what the other wrote."""

import bz2
import csv
import gzip
import itertools
import lzma
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

DATA = os.environ.get("TENSPAN_TEST_DATA", "")


def sample_matrices():
    """Triples of a field, a symmetry and a dense matrix that has them."""
    random = np.random.default_rng(1)
    kept = random.random((7, 7)) < 0.4
    real, imaginary = random.normal(size=(2, 7, 7)) * 10.0 ** random.integers(-30, 30, (7, 7))
    fields = {"real": real, "complex": real + 1j * imaginary, "integer": random.integers(-(2**61), 2**61, (7, 7))}
    for field, values in fields.items():
        matrix = np.where(kept, values, 0)
        yield field, "general", matrix[:5]
        yield field, "symmetric", matrix + matrix.T
        yield field, "skew-symmetric", matrix - matrix.T
        if field == "complex":
            yield field, "hermitian", matrix + matrix.conj().T
    yield "pattern", "general", kept.astype(float)
    yield "pattern", "symmetric", (kept | kept.T).astype(float)


def in_each_format():
    for field, symmetry, matrix in sample_matrices():
        yield "coordinate", field, symmetry, scipy.sparse.csr_array(matrix)
        if field != "pattern":
            yield "array", field, symmetry, matrix


def read_libsvm_plainly(path):
    labels, query_ids, rows, columns, values = [], [], [], [], []
    for row, line in enumerate(path.read_text().splitlines()):
        label, *pairs = line.partition("#")[0].split()
        labels.append(float(label))
        for key, value in (pair.split(":") for pair in pairs):
            if key == "qid":
                query_ids.append(int(value))
            else:
                rows.append(row)
                columns.append(int(key) - 1)
                values.append(float(value))
    return labels, query_ids, scipy.sparse.csr_array((values, (rows, columns)))


class SparseFiles(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = folder
        self.text = folder / "a.mtx"
        self.arrays = folder / "a.npz"

    def convert(self, source, target, *layout):
        subprocess.run([os.environ["TENSPAN_SPARSE_FILES"], source, target, *layout], check=True)

    def read(self, path):
        self.convert(path, self.arrays)
        with np.load(self.arrays) as arrays:
            return dict(arrays)

    def expect_csr(self, arrays, matrix, tolerance=0.0):
        expected = scipy.sparse.csr_array(matrix)
        expected.sum_duplicates()
        for name in ("shape", "indptr", "indices"):
            np.testing.assert_array_equal(arrays[name], getattr(expected, name))
        if tolerance:
            np.testing.assert_allclose(arrays["data"], expected.data, atol=tolerance, rtol=0)
        else:
            np.testing.assert_array_equal(arrays["data"], expected.data, strict=True)

    def expect_read_as_scipy_does(self, path):
        expected = scipy.io.mmread(path, spmatrix=False)
        arrays = self.read(path)
        self.expect_csr(arrays, expected)
        if isinstance(expected, np.ndarray):
            np.testing.assert_array_equal(arrays["dense"], expected, strict=True)

    def test_reads_what_scipy_wrote(self):
        for layout, field, symmetry, matrix in in_each_format():
            with self.subTest(layout=layout, field=field, symmetry=symmetry):
                scipy.io.mmwrite(self.text, matrix, field=field, symmetry=symmetry)
                self.expect_read_as_scipy_does(self.text)

    def test_scipy_reads_what_tenspan_wrote(self):
        for layout, field, symmetry, matrix in in_each_format():
            with self.subTest(layout=layout, field=field, symmetry=symmetry):
                names = ("shape", "indptr", "indices", "data")
                arrays = {"data": matrix} if layout == "array" else {name: getattr(matrix, name) for name in names}
                np.savez(self.arrays, **arrays, **({"pattern": True} if field == "pattern" else {}))
                self.convert(self.arrays, self.text)
                self.assertEqual(scipy.io.mminfo(self.text)[3:], (layout, field, symmetry))
                loaded = scipy.sparse.csr_array(scipy.io.mmread(self.text, spmatrix=False))
                np.testing.assert_array_equal(loaded.toarray(), scipy.sparse.csr_array(matrix).toarray(), strict=True)

    def test_compressed_text_goes_both_ways(self):
        matrix = scipy.sparse.random_array((300, 200), density=0.3, format="csr", rng=1)
        scipy.io.mmwrite(self.text, matrix)
        text = self.text.read_bytes()
        for extension, codec in {"gz": gzip, "bz2": bz2, "xz": lzma}.items():
            with self.subTest(extension=extension):
                path = self.folder / f"b.mtx.{extension}"
                path.write_bytes(codec.compress(text[:1001]) + codec.compress(text[1001:]))
                self.expect_csr(self.read(path), matrix)
                self.convert(self.arrays, path)
                self.text.write_bytes(codec.decompress(path.read_bytes()))
                np.testing.assert_array_equal(scipy.io.mmread(self.text, spmatrix=False).toarray(), matrix.toarray())

                path = self.folder / f"b.txt.{extension}"
                path.write_bytes(codec.compress(b"1 0:2\n-1 1:3\n"))
                self.expect_csr(self.read(path), np.diag([2.0, 3.0]))

    def expect_rewritten(self, matrix, layout):
        target = self.folder / "b.npz"
        self.convert(self.arrays, target, layout)
        loaded = scipy.sparse.load_npz(target)
        self.assertIsInstance(loaded, getattr(scipy.sparse, f"{layout}_array"))
        np.testing.assert_array_equal(loaded.toarray(), matrix.toarray())
        self.assertEqual(loaded.nnz, matrix.tocoo().tocsr().nnz)

    def test_sparse_npz_goes_both_ways(self):
        random = np.random.default_rng(2)
        dense = np.where(random.random((6, 8)) < 0.3, random.integers(1, 100, (6, 8)), 0)
        layouts = itertools.cycle(["csr", "csc", "coo"])
        types = (bool, np.uint8, np.int64, np.float32, np.float64, np.complex64)
        for name, kind, dtype in itertools.product(("csr", "csc", "coo", "bsr", "dia"), ("array", "matrix"), types):
            for values in (dense, dense.T, dense * 0):
                with self.subTest(name=name, kind=kind, dtype=dtype):
                    options = {"blocksize": (2, 2)} if name == "bsr" else {}
                    scaled = values * (1 + 2j) if dtype is np.complex64 else values
                    matrix = getattr(scipy.sparse, f"{name}_{kind}")(scaled.astype(dtype), **options)
                    scipy.sparse.save_npz(self.arrays, matrix, compressed=kind == "array")
                    self.expect_rewritten(matrix, next(layouts))
            next(layouts)

    def test_sparse_npz_that_is_untidy(self):
        values, minor, offsets = np.arange(1.0, 5), np.array([2, 0, 2, 1]), np.array([0, 3, 3, 4])
        matrices = [
            scipy.sparse.csr_array((values, minor, offsets)),
            scipy.sparse.csc_array((values, minor, offsets)),
            scipy.sparse.coo_array((values, (minor, minor))),
            scipy.sparse.bsr_array((np.asfortranarray(np.arange(24.0).reshape(4, 2, 3)), minor, offsets)),
            scipy.sparse.dia_array((np.arange(18.0).reshape(6, 3).T, [-2, 1, 9]), shape=(3, 4)),
            scipy.sparse.csr_array((0, 3)),
        ]
        for matrix in matrices:
            with self.subTest(name=matrix.format):
                scipy.sparse.save_npz(self.arrays, matrix)
                self.expect_rewritten(matrix, "csr")
        np.savez(self.arrays, format="coo", shape=(3, 3), coords=(minor, minor), data=values)
        self.expect_rewritten(scipy.sparse.load_npz(self.arrays), "csr")

    @unittest.skipUnless(DATA, "TENSPAN_TEST_DATA is not set")
    def test_every_real_matrix(self):
        paths = list(Path(DATA, "mtx").glob("*.mtx"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path=path.name):
                self.expect_read_as_scipy_does(path)

    @unittest.skipUnless(DATA, "TENSPAN_TEST_DATA is not set")
    def test_every_real_libsvm_file(self):
        paths = list(Path(DATA, "libsvm").iterdir())
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path=path.name):
                labels, query_ids, features = read_libsvm_plainly(path)
                arrays = self.read(path)
                # Repeats may be added in another order.
                self.expect_csr(arrays, features, tolerance=1e-14)
                np.testing.assert_array_equal(arrays["labels"], labels)
                np.testing.assert_array_equal(arrays.get("query_ids", []), query_ids)


class Tables(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        random = np.random.default_rng(2)
        self.values = random.normal(size=(400, 3)) * 10.0 ** random.integers(-300, 300, (400, 3))
        self.values[1::7, 1] = np.nan
        self.values[2] = [np.inf, -0.0, 5e-324]

    def expect_rewritten(self, source, names):
        target = self.folder / "rewritten.csv"
        subprocess.run([os.environ["TENSPAN_SPARSE_FILES"], source, target], check=True)
        with target.open(newline="", encoding="utf-8") as file:
            if names:
                self.assertEqual(next(csv.reader(file)), names)
            self.assertEqual(np.loadtxt(file, delimiter=",").tobytes(), self.values.tobytes())

    def test_what_numpy_saves(self):
        for delimiter, names, name in itertools.product(",;\t ", ([], ["x", "y", "z"]), ("a.csv", "a.csv.gz")):
            with self.subTest(delimiter=delimiter, names=names, name=name):
                np.savetxt(self.folder / name, self.values, delimiter=delimiter, header=delimiter.join(names))
                self.expect_rewritten(self.folder / name, names)

    def test_what_the_csv_module_saves(self):
        names = ['depth, "m"', "größe;\r\nin cm", "z"]
        quotings, encodings = (csv.QUOTE_MINIMAL, csv.QUOTE_ALL), ("utf-8-sig", "utf-16")
        for delimiter, mark, quoting, encoding in itertools.product(",;\t|", ".,", quotings, encodings):
            with self.subTest(delimiter=delimiter, mark=mark, quoting=quoting, encoding=encoding):
                rows = [[str(value).replace("nan", "").replace(".", mark) for value in row] for row in self.values]
                with (self.folder / "a.csv").open("w", newline="", encoding=encoding) as file:
                    writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
                    writer.writerows([["Readings", "", ""], [], names, *rows, ["", "", ""]])
                self.expect_rewritten(self.folder / "a.csv", names)


if __name__ == "__main__":
    unittest.main()
