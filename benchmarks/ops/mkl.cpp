#include <mkl.h>

#include <memory>

#include "support/contender.hpp"

namespace bench {
namespace {

MKL_INT extent(const Buffer& buffer, std::size_t axis) { return static_cast<MKL_INT>(buffer.extent(axis)); }

/// Makes a form of a vector math function, in its high-accuracy mode.
template <class Function>
auto vector_math(Function function) {
  return [=](const Problem& problem) {
    const MKL_INT size = extent(problem.output, 0);
    return timed([=, a = problem.inputs[0].data(), y = problem.output.data()] { function(size, a, y, VML_HA); });
  };
}

void transpose(const float* from, float* to, std::size_t rows, std::size_t columns) {
  mkl_somatcopy('R', 'T', rows, columns, 1, from, columns, to, rows);
}

Trial transpose_matrix(const Problem& problem) {
  const Buffer& a = problem.inputs[0];
  return timed([&a, y = problem.output.data()] { transpose(a.data(), y, extent(a, 0), extent(a, 1)); });
}

Trial channels_first(const Problem& problem) {
  const Buffer& a = problem.inputs[0];
  const std::int64_t pixels = a.extent(1) * a.extent(2), channels = a.extent(3), size = a.size();
  return timed([=, &a, y = problem.output.data()] {
    for (std::int64_t offset = 0; offset < size; offset += pixels * channels) {
      transpose(a.data() + offset, y + offset, pixels, channels);
    }
  });
}

template <class T>
struct Product {
  explicit Product(const Problem& problem)
      : a(problem.inputs[0].data<T>()),
        b(problem.inputs[1].data<T>()),
        y(problem.output.data<T>()),
        rows(extent(problem.inputs[0], 0)),
        inner(extent(problem.inputs[0], 1)),
        columns(static_cast<MKL_INT>(problem.output.size() / rows)) {}

  T* a;
  T* b;
  T* y;
  MKL_INT rows;
  MKL_INT inner;
  MKL_INT columns;
};

template <class T, auto Gemm>
Trial matmul(const Problem& problem) {
  return timed([product = Product<T>(problem)] {
    const auto& [a, b, y, rows, inner, columns] = product;
    Gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, inner, 1, a, inner, b, columns, 0, y, columns);
  });
}

/// With a kernel generated beforehand for this one shape, which MKL offers for small products.
Trial matmul_generated(const Problem& problem) {
  const Product<float> product(problem);
  void* handle = nullptr;
  const mkl_jit_status_t status =
      mkl_cblas_jit_create_sgemm(&handle, MKL_ROW_MAJOR, MKL_NOTRANS, MKL_NOTRANS, product.rows, product.columns,
                                 product.inner, 1, product.inner, product.columns, 0, product.columns);
  if (status == MKL_JIT_ERROR) return {};
  const std::shared_ptr<void> generator(handle, mkl_jit_destroy);
  if (status == MKL_NO_JIT) return {};
  return timed(
      [=, kernel = mkl_jit_get_sgemm_ptr(handle)] { kernel(generator.get(), product.a, product.b, product.y); });
}

Trial matrix_vector(const Problem& problem) {
  return timed([product = Product<float>(problem)] {
    const auto& [a, b, y, rows, inner, columns] = product;
    cblas_sgemv(CblasRowMajor, CblasNoTrans, rows, inner, 1, a, inner, b, 1, 0, y, 1);
  });
}

const std::vector<Form> forms{
    {"exp", vector_math(vmsExp)},
    {"tanh", vector_math(vmsTanh)},
    {"log", vector_math(vmsLn)},
    {"erf", vector_math(vmsErf)},
    {"transpose", transpose_matrix},
    {"channels_first", channels_first},
    {"matmul", matmul<float, cblas_sgemm>},
    {"matmul", matmul_generated, "JIT"},
    {"matmul_double", matmul<double, cblas_dgemm>},
    {"matrix_vector", matrix_vector},
};

const Forms registration("MKL", forms);

}  // namespace
}  // namespace bench
