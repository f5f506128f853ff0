// Every signal is of floats. A last axis of 2 holds the parts of complex values.

#include <string>

#include "support/problem.hpp"

namespace bench {
namespace {

Work on(const std::string& operation, const std::string& title, std::vector<Operand> inputs, const Extents& output) {
  Work work{operation, operation + ", " + title, std::move(inputs), {output}, 1e-4};
  work.has_limit = false;
  return work;
}

std::string lines_of(std::int64_t lines, std::int64_t length) {
  return (lines == 1 ? "" : std::to_string(lines) + " lines of ") + std::to_string(length);
}

Work fft(std::int64_t lines, std::int64_t length) {
  return on("fft", lines_of(lines, length), {{{lines, length, 2}}}, {lines, length, 2});
}

Work fft2(std::int64_t rows, std::int64_t columns) {
  return on("fft2", text({rows, columns}), {{{rows, columns, 2}}}, {rows, columns, 2});
}

Work rfft(std::int64_t lines, std::int64_t length) {
  return on("rfft", lines_of(lines, length), {{{lines, length}}}, {lines, length / 2 + 1, 2});
}

Work dct(std::int64_t lines, std::int64_t length) {
  return on("dct", lines_of(lines, length), {{{lines, length}}}, {lines, length});
}

/// The magnitudes are compared.
Work stft(std::int64_t length) { return on("stft", text({length}), {{{length}}}, {129, (length + 127) / 128 + 1}); }

Work convolve(std::int64_t length, std::int64_t taps) {
  return on("convolve", text({length}) + " by " + text({taps}), {{{length}}, {{taps}}}, {length + taps - 1});
}

const Group transforms("fft", {{"power_of_two", fft(64, 1024), fft(61, 1029)},
                               {"smooth", fft(64, 1000), fft(67, 1001)},
                               {"prime", fft(16, 4099), fft(17, 4093)},
                               {"image", fft2(512, 512), fft2(509, 521)},
                               {"long", rfft(1, 1 << 20), rfft(1, 1'050'000)},
                               {"frames", rfft(1000, 400), rfft(1003, 405)}});

const Group signals("signal", {{"dct", dct(64, 1024), dct(67, 1001)},
                               {"stft", stft(160'000), stft(160'001)},
                               {"convolve_short", convolve(100'000, 8), convolve(100'003, 5)},
                               {"convolve_long", convolve(100'000, 1000), convolve(100'003, 1021)}});

}  // namespace
}  // namespace bench
