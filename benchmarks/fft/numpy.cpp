#include "libraries/numpy.hpp"

namespace bench {
namespace {

const std::string start = "from scipy import fft, signal";
const std::string of_pairs = start + "; z = a.view(np.complex64)[..., 0]";
const std::string as_pairs = "[..., None].view(np.float32)";

const Forms scipy("SciPy", {{"fft", python_expression("fft.fft(z)" + as_pairs, of_pairs)},
                            {"fft2", python_expression("fft.fft2(z)" + as_pairs, of_pairs)},
                            {"rfft", python_expression("fft.rfft(a)" + as_pairs, start)},
                            {"dct", python_expression("fft.dct(a)", start)},
                            {"stft", python_expression("abs(signal.stft(a)[2])", start)},
                            {"convolve", python_expression("signal.oaconvolve(a, b)", start)}});

const Forms numpy("NumPy", {{"convolve", python_expression("np.convolve(a, b)")}});

}  // namespace
}  // namespace bench
