#include "libraries/numpy.hpp"

#include <Python.h>

#include <memory>
#include <stdexcept>

namespace bench {
namespace {

using Object = std::shared_ptr<PyObject>;

/// Takes over a new reference. A null one throws the pending Python exception.
Object own(PyObject* object) {
  if (object != nullptr) return {object, Py_DecRef};
  const Object error = own(PyErr_GetRaisedException());
  throw std::runtime_error(PyUnicode_AsUTF8(own(PyObject_Repr(error.get())).get()));
}

Object run(const std::string& code, const Object& names, int kind = Py_file_input) {
  return own(PyRun_String(code.c_str(), kind, names.get(), names.get()));
}

Object names_with_numpy() {
  Object names = own(PyDict_New());
  run("import numpy as np", names);
  return names;
}

void start_interpreter() {
  PyConfig configuration;
  PyConfig_InitIsolatedConfig(&configuration);
  PyStatus status = PyConfig_SetBytesString(&configuration, &configuration.home, TENSPAN_PYTHON_HOME);
  if (PyStatus_Exception(status) == 0) status = Py_InitializeFromConfig(&configuration);
  PyConfig_Clear(&configuration);
  if (PyStatus_Exception(status) != 0) throw std::runtime_error("cannot start the Python in " TENSPAN_PYTHON_HOME);
}

const Library numpy("NumPy", [] {
  start_interpreter();
  return std::string(PyUnicode_AsUTF8(run("np.__version__", names_with_numpy(), Py_eval_input).get()));
});

const Library scipy("SciPy", [] {
  return std::string(PyUnicode_AsUTF8(run("__import__('scipy').__version__", names_with_numpy(), Py_eval_input).get()));
});

const Library pandas("pandas", [] {
  return std::string(
      PyUnicode_AsUTF8(run("__import__('pandas').__version__", names_with_numpy(), Py_eval_input).get()));
});

void define_array(const Object& names, const std::string& name, const Buffer& buffer) {
  const auto bytes = static_cast<Py_ssize_t>(buffer.bytes());
  const Object memory = own(PyMemoryView_FromMemory(buffer.data<char>(), bytes, PyBUF_WRITE));
  PyDict_SetItemString(names.get(), name.c_str(), memory.get());
  std::string shape;
  for (const std::int64_t extent : buffer.shape()) shape += std::to_string(extent) + ",";
  run(name + " = np.ndarray((" + shape + "), np." + text(buffer.operand().element) + ", " + name + ")", names);
}

Trial prepare(const Problem& problem, const std::string& setup, const std::string& timed_line,
              const std::string& delivering_line) {
  if (!problem.inputs.empty() && problem.inputs[0].operand().element == Element::bfloat16) return {};
  const Object names = names_with_numpy();
  char name = 'a';
  for (const Buffer& input : problem.inputs) define_array(names, {name++}, input);
  define_array(names, "y", problem.output);
  PyDict_SetItemString(names.get(), "file", own(PyUnicode_DecodeFSDefault(problem.file.c_str())).get());
  run(setup, names);
  run("def repeat(count):\n  for _ in range(count):\n    " + timed_line, names);
  const Object repeat = run("repeat", names, Py_eval_input);
  return {[=](std::int64_t count) { own(PyObject_CallFunction(repeat.get(), "L", static_cast<long long>(count))); },
          [=] { run(delivering_line, names); }};
}

}  // namespace

std::function<Trial(const Problem&)> python_statement(const std::string& statement, const std::string& setup) {
  return [=](const Problem& problem) { return prepare(problem, setup, statement, statement); };
}

std::function<Trial(const Problem&)> python_expression(const std::string& expression, const std::string& setup) {
  return [=](const Problem& problem) { return prepare(problem, setup, expression, "y[...] = " + expression); };
}

}  // namespace bench
