"""Models and sessions of the C library, for NumPy arrays."""

import ctypes
import os
from ctypes import byref, c_char_p, c_int32, c_int64, c_uint64, c_void_p
from functools import partial

import numpy as np
from shim import TensorList, check, copied, library, wrapped

PORT_VISITOR = ctypes.CFUNCTYPE(None, c_void_p, c_char_p, c_int32, c_void_p, c_int64)
PROFILE_VISITOR = ctypes.CFUNCTYPE(None, c_void_p, c_char_p, c_char_p, ctypes.c_double)


class Options(ctypes.Structure):
    _fields_ = (
        ("profile", c_int32),
        ("on_cuda", c_int32),
        ("device", c_int32),
        ("outputs_on_device", c_int32),
        ("memory_limit", c_int64),
    )


class Session:
    """Takes a path, or a model of the onnx package."""

    def __init__(self, source, optimize=True, **options):
        self.handle, self.model = c_void_p(), c_void_p()
        if isinstance(source, os.PathLike):
            check(library.tenspan_load_model(os.fsencode(source), optimize, byref(self.model)))
        else:
            contents = source.SerializeToString()
            check(library.tenspan_model_from_bytes(contents, c_int64(len(contents)), optimize, byref(self.model)))
        self.inputs = self.names(library.tenspan_list_inputs, self.model)
        self.outputs = self.names(library.tenspan_list_outputs, self.model)
        check(library.tenspan_create_session_with(self.model, byref(Options(**options)), byref(self.handle)))

    def __del__(self):
        library.tenspan_release_session(self.handle)
        library.tenspan_release_model(self.model)

    @staticmethod
    def names(lister, model):
        names = []
        check(lister(model, PORT_VISITOR(lambda _, name, *__: names.append(name.decode())), None))
        return names

    def seed(self, number):
        check(library.tenspan_seed_session(self.handle, c_uint64(number)))

    def types_that_ran(self):
        """The operators of the nodes that ran a kernel since the last call, in alphabetical order."""
        types = []
        visit = PROFILE_VISITOR(lambda _, __, kind, ___: types.append(kind.decode()))
        check(library.tenspan_take_profile(self.handle, visit, None))
        return sorted(types)

    def run(self, inputs, cancelled=None):
        return self.outputs_of(partial(library.tenspan_run_session_unless, self.handle), inputs, cancelled)

    def outputs_of(self, function, inputs, cancelled):
        arrays = [np.asarray(array) for array in inputs.values()]
        names = (c_char_p * len(inputs))(*[name.encode() for name in inputs])
        handles = (c_void_p * len(inputs))(*[wrapped(array) for array in arrays])
        flag = None if cancelled is None else byref(cancelled)
        results = TensorList()
        try:
            check(function(names, handles, c_int64(len(inputs)), flag, byref(results)))
            given = {name: results.items[index] for index, name in enumerate(self.outputs)}
            return {name: copied(c_void_p(handle)) for name, handle in given.items() if handle}
        finally:
            library.tenspan_release_list(byref(results))
            for handle in handles:
                library.tenspan_release(c_void_p(handle))


class KeyValueCache:
    def __init__(self, session, batch=1):
        self.session, self.handle = session, c_void_p()
        check(library.tenspan_create_key_value_cache(session.model, c_int64(batch), byref(self.handle)))

    def __del__(self):
        library.tenspan_release_carried_state(self.handle)

    def step(self, inputs):
        function = partial(library.tenspan_step_state, self.handle, self.session.handle)
        return self.session.outputs_of(function, inputs, None)

    def reset(self):
        check(library.tenspan_reset_state(self.handle))

    def __getitem__(self, name):
        handle = c_void_p()
        check(library.tenspan_state_tensor(self.handle, name.encode(), byref(handle)))
        try:
            return copied(handle)
        finally:
            library.tenspan_release(handle)


def expect_close(found, expected, rtol=1e-4, atol=1e-5, label=""):
    expected = np.asarray(expected)
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape), (
        f"{label}: {found.dtype} {found.shape}, not {expected.dtype} {expected.shape}"
    )
    if found.dtype.kind in "biu":
        np.testing.assert_array_equal(found, expected, label)
    else:
        wide = np.complex128 if found.dtype.kind == "c" else np.float64
        np.testing.assert_allclose(found.astype(wide), expected.astype(wide), rtol, atol, err_msg=label)
