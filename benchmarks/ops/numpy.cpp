#include "libraries/numpy.hpp"

namespace bench {
namespace {

const std::vector<Form> forms{
    {"add_new", python_expression("a + b")},
    {"exp", python_statement("np.exp(a, out=y)")},
    {"tanh", python_statement("np.tanh(a, out=y)")},
    {"log", python_statement("np.log(a, out=y)")},
    {"sigmoid", python_statement("np.exp(np.negative(a, out=y), out=y); np.divide(1, np.add(y, 1, out=y), out=y)")},
    {"multiply_add_new", python_expression("a * b + c")},
    {"multiply_add", python_statement("np.add(np.multiply(a, b, out=y), c, out=y)")},
    {"add_row", python_statement("np.add(a, b, out=y)")},
    {"sum_axis_0", python_statement("a.sum(0, out=y)")},
    {"sum_axis_1", python_statement("a.sum(1, out=y)")},
    {"sum_all", python_statement("a.sum(out=y)")},
    {"max_axis_1", python_statement("a.max(1, out=y)")},
    {"argmax_axis_1", python_statement("a.argmax(1, out=y)")},
    {"transpose", python_statement("np.copyto(y, a.T)")},
    {"channels_first", python_statement("np.copyto(y, a.transpose(0, 3, 1, 2))")},
    {"softmax", python_statement("np.exp(np.subtract(a, a.max(1, keepdims=True), out=y), out=y); "
                                 "np.multiply(y, 1 / y.sum(1, keepdims=True), out=y)")},
    {"sort", python_statement("np.copyto(y, a); y.sort()")},
    {"cumsum", python_statement("a.cumsum(out=y)")},
    {"matmul", python_statement("np.dot(a, b, out=y)")},
    {"matmul_double", python_statement("np.dot(a, b, out=y)")},
    {"matrix_vector", python_statement("np.dot(a, b, out=y)")},
};

const Forms registration("NumPy", forms);

}  // namespace
}  // namespace bench
