// check.sh has gdb print each expression that a comment names, and expects the text after it.

#include <array>
#include <complex>
#include <cstdint>
#include <limits>
#include <tenspan/core/any_tensor.hpp>
#include <tenspan/sparse.hpp>
#include <tenspan/tenspan.hpp>
#include <vector>

namespace ts = tenspan;

namespace {

void stop_here() {}

}  // namespace

int main() {
  const auto matrix = ts::tensor<float>({{0.1F, 1, 2}, {3, -4.5F, 1e20F}});
  // print matrix: float32 (2, 3) [[0.1, 1, 2], [3, -4.5, 1e+20]]
  const auto turned = matrix.transpose().flip();
  // print turned: float32 (3, 2) [[1e+20, 2], [-4.5, 1], [3, 0.1]]
  const ts::Tensor<const float> read_only = matrix.slice(1);
  [[maybe_unused]] const auto& reference = read_only;
  // print reference: float32 (3,) [3, -4.5, 1e+20]
  [[maybe_unused]] const ts::TensorSpan<float> span = matrix;
  // print span: float32 (2, 3) [[0.1, 1, 2], [3, -4.5, 1e+20]]
  [[maybe_unused]] const auto fixed = matrix.fixed_span<2>();
  // print fixed: float32 (2, 3) [[0.1, 1, 2], [3, -4.5, 1e+20]]
  [[maybe_unused]] const ts::Shape shape = matrix.shape();
  // print shape: (2, 3)
  const auto scalar = ts::sum(ts::ones<double>({4}));
  // print scalar: float64 () 4
  const ts::Tensor<std::uint8_t> none;
  // print none: uint8 (0,) []
  const auto many = ts::arange<std::int64_t>(1000);
  // print many: int64 (1000,) [0, 1, 2, ..., 997, 998, 999]
  const auto bytes = ts::tensor<std::int8_t>({-128, 65});
  // print bytes: int8 (2,) [-128, 65]
  const auto mask = ts::tensor<bool>({true, false});
  // print mask: bool (2,) [true, false]
  const auto complex = ts::tensor<std::complex<double>>({std::complex<double>(1, -2), std::complex<double>(0.5, 3)});
  // print complex: complex128 (2,) [1-2j, 0.5+3j]
  const auto halves = ts::tensor<ts::float16>({ts::float16(0.1F), std::numeric_limits<ts::float16>::max()});
  // print halves: float16 (2,) [0.1, 65500]
  [[maybe_unused]] const ts::bfloat16 brain(-1.5F);
  // print brain: -1.5
  const ts::AnyTensor any = many.slice(ts::range(2, 5));
  // print any: int64 (3,) [2, 3, 4]
  const auto sparse = ts::to_csr(ts::tensor<double>({{0, 7}, {8, 0}}));
  // print sparse: Csr float64 (2, 2) row_offsets [0, 1, 2], column_indices [1, 0], values [7, 8]
  std::array<std::int64_t, sizeof(matrix) / sizeof(std::int64_t)> litter{};
  litter.fill(-1);
  [[maybe_unused]] const auto* unbuilt = reinterpret_cast<const ts::Tensor<float>*>(litter.data());
  // print *unbuilt: <not constructed, or its memory is gone>
  stop_here();
}
