"""The sparse solvers give SciPy's results, in about as many iterations and with no more fill."""

import ctypes
import os
import unittest
from ctypes import c_char_p, c_double, c_int64, c_void_p
from pathlib import Path

import bridge
import numpy as np
from scipy import io, sparse
from scipy.sparse import linalg

library = ctypes.PyDLL(os.environ["TENSPAN_SCIPY_BRIDGE"])
bridge.declare(library.run_solver, c_char_p, c_void_p)
DATA = os.environ.get("TENSPAN_TEST_DATA")


class Request(ctypes.Structure):
    _fields_ = (
        ("method", c_char_p),
        ("variant", c_char_p),
        ("rows", c_int64),
        ("columns", c_int64),
        ("arrays", c_void_p * 3),
        ("operands", c_void_p * 3),
        ("rtol", c_double),
        ("shift", c_double),
        ("count", c_int64),
    )


def run(method, matrix, operands, variant="", shift=0.0):
    """Fills the last operands, and returns the iterations or the factors' entries."""
    a = sparse.csr_array(matrix)
    a.sum_duplicates()
    tensors = [bridge.take(x) for x in (a.indptr.astype(np.int32), a.indices.astype(np.int32), a.data, *operands)]
    handles = tuple(tensor.handle for tensor in tensors)
    request = Request(method.encode(), variant.encode(), *a.shape, handles[:3], handles[3:], 1e-10, shift)
    if message := library.run_solver(ctypes.byref(request)):
        raise bridge.RefusalError(message.decode())
    return request.count


def solve(method, matrix, b, **options):
    x = np.full((matrix.shape[1], *b.shape[1:]), np.nan)
    return x, run(method, matrix, (b, x), **options)


def flow(height, width, speed=0.0):
    """Diffusion on a grid, with a drift along its rows that makes the matrix unsymmetric."""

    def line(size, drift):
        return sparse.diags_array([-1 - drift, 2.0, -1 + drift], offsets=(-1, 0, 1), shape=(size, size))

    return sparse.kronsum(line(height, 0.0), line(width, speed), format="csr")


def incomplete_product(matrix):
    """L times U for the LU factors without fill, by dense elimination."""
    lu = matrix.toarray()
    kept = lu != 0
    for step in range(len(lu)):
        rest = slice(step + 1, None)
        lu[rest, step] /= lu[step, step]
        lu[rest, rest] -= np.outer(lu[rest, step], lu[step, rest]) * kept[rest, rest]
    return (np.tril(lu, -1) + np.eye(len(lu))) @ np.triu(lu)


class Compared(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(7)

    def scattered(self, rows, columns):
        return sparse.random_array(
            (rows, columns), density=5 / min(rows, columns), rng=self.random, data_sampler=self.random.normal
        )

    def assert_near(self, found, expected, tolerance):
        self.assertLessEqual(np.linalg.norm(found - expected), tolerance * np.linalg.norm(expected))


class Iterative(Compared):
    def compare(self, method, a, variant="", inverse=None, **options):
        b = self.random.normal(size=a.shape[0])
        steps = []
        theirs, status = getattr(linalg, method)(a, b, rtol=1e-10, M=inverse, callback=steps.append, **options)
        ours, iterations = solve(method, a, b, variant=variant)
        self.assertEqual(status, 0)
        self.assert_near(a @ ours, b, 1e-10)
        self.assert_near(ours, theirs, 1e-7)
        self.assertLessEqual(iterations, 1.15 * len(steps) + 2)

    def test_each_method_with_each_preconditioner(self):
        scales = sparse.diags_array(self.random.uniform(1, 2, size=17 * 19))
        for method, speed, incomplete, options in (
            ("cg", 0.0, "IncompleteCholesky", {}),
            ("bicgstab", 0.4, "IncompleteLu", {}),
            ("gmres", 0.4, "IncompleteLu", {"restart": 30, "callback_type": "pr_norm"}),
        ):
            a = scales @ flow(17, 19, speed) @ scales
            inverses = {"": None, "Jacobi": np.diag(1 / a.diagonal()), incomplete: np.linalg.inv(incomplete_product(a))}
            for variant, inverse in inverses.items():
                with self.subTest(method=method, preconditioner=variant):
                    self.compare(method, a, variant, inverse, **options)

    def test_incomplete_factors_keep_the_pattern(self):
        for method, a in (("IncompleteCholesky", flow(9, 8)), ("IncompleteLu", flow(9, 8, 0.4))):
            b = self.random.normal(size=72)
            self.assert_near(solve(method, a, b)[0], np.linalg.solve(incomplete_product(a), b), 1e-13)

    def test_lsqr_on_tall_wide_and_damped_problems(self):
        for shape, damp in (((300, 120), 0.0), ((120, 300), 0.0), ((300, 120), 1.5)):
            with self.subTest(shape=shape, damp=damp):
                a, b = self.scattered(*shape), self.random.normal(size=shape[0])
                theirs, _, steps, *_ = linalg.lsqr(a, b, damp=damp, atol=1e-11, btol=1e-11)
                ours, iterations = solve("lsqr", a, b, shift=damp)
                self.assert_near(ours, theirs, 1e-8)
                self.assertLessEqual(iterations, 1.15 * steps + 2)


class Direct(Compared):
    def compare(self, method, a, order, tolerance=1e-11):
        b = a @ self.random.normal(size=(a.shape[0], 2))
        theirs = linalg.splu(sparse.csc_array(a), permc_spec=order)
        ours, entries = solve(method, a, b)
        self.assert_near(ours, theirs.solve(b), tolerance)
        self.assertLess(np.max(abs(a @ ours - b) / (abs(a) @ abs(ours) + abs(b))), 1e-14)
        self.assertLessEqual(entries, 1.2 * (theirs.L.nnz + (theirs.U.nnz if method == "SparseLu" else 0)))

    def test_cholesky(self):
        self.compare("SparseCholesky", flow(60, 50), "MMD_AT_PLUS_A")
        self.compare("SparseCholesky", sparse.kronsum(flow(12, 11), flow(13, 1)), "MMD_AT_PLUS_A")

    def test_lu(self):
        bound = sparse.eye_array(900, format="csr")[::3] - sparse.eye_array(900, k=1, format="csr")[::3]
        self.compare("SparseLu", flow(40, 30, 3.0), "COLAMD")
        self.compare("SparseLu", flow(40, 30, 0.4)[self.random.permutation(1200)], "COLAMD")
        self.compare("SparseLu", sparse.block_array([[flow(30, 30), bound.T], [bound, None]]), "COLAMD")
        self.compare("SparseLu", self.scattered(400, 400) + sparse.eye_array(400) / 10, "COLAMD", 1e-9)

    @unittest.skipUnless(DATA, "TENSPAN_TEST_DATA is not set")
    def test_real_matrices(self):
        def load(name):
            return io.mmread(Path(DATA) / "mtx" / f"{name}.mtx", spmatrix=False).tocsr()

        self.compare("SparseCholesky", load("Dubcova1"), "MMD_AT_PLUS_A")
        self.compare("SparseLu", load("bips98_606"), "COLAMD", 1e-5)


class FewValues(Compared):
    def test_eigsh(self):
        half = self.scattered(300, 300)
        a = (half + half.T).tocsc()
        for variant in ("LM", "LA", "SA", "sigma"):
            with self.subTest(variant=variant):
                options = {"sigma": 0.5} if variant == "sigma" else {"which": variant}
                theirs = linalg.eigsh(a, 6, v0=np.ones(300), **options)[0]
                values, vectors = np.empty(6), np.empty((300, 6))
                run("eigsh", a, (values, vectors), variant, 0.5)
                self.assert_near(values, np.sort(theirs), 1e-13)
                self.assert_near(a @ vectors, vectors * values, 1e-12)

    def test_svds(self):
        for rows, columns in ((300, 120), (120, 300)):
            a = self.scattered(rows, columns)
            their_u, their_s, their_vh = linalg.svds(a, 5, rng=self.random)
            u, s, vh = np.empty((rows, 5)), np.empty(5), np.empty((5, columns))
            run("svds", a, (u, s, vh))
            self.assert_near(s, np.sort(their_s)[::-1], 1e-13)
            self.assert_near(u * s @ vh, their_u * their_s @ their_vh, 1e-11)


if __name__ == "__main__":
    unittest.main()
