// Draws the spectrogram of a WAV file: time runs to the right, frequency upwards, and loud is dark.
//
//   spectrogram SOUND.wav PICTURE.bmp

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <string>
#include <tenspan/fft.hpp>
#include <vector>

#include "wav_reader.hpp"

namespace ts = tenspan;

namespace {

/// Whole blocks, of which the last ends in silence.
ts::Tensor<float> read_samples(WavReader& sound) {
  std::vector<float> samples;
  for (std::vector<float> block(1000); sound.read(block);) samples.insert(samples.end(), block.begin(), block.end());
  return ts::adopt(std::move(samples));
}

/// From black at the loudest to white at 80 decibels below it.
ts::Tensor<std::uint8_t> shades_of(const ts::Tensor<float>& amplitudes) {
  const auto decibels = 20 * ts::log10(ts::maximum(amplitudes, 1e-10));
  const float loudest = ts::maximum(ts::max(decibels), -100).item();
  return ts::astype<std::uint8_t>(ts::clip((loudest - decibels) / 80, 0, 1) * 255);
}

/// A BMP file has its bottom row first, and pads each row to a multiple of four bytes.
void save_picture(const std::string& path, const ts::Tensor<std::uint8_t>& shades) {
  const auto rows = ts::pad(shades, {{0, 0}, {0, -shades.extent(1) & 3}});
  const std::int64_t start = 54 + 4 * 256;
  std::vector<std::int64_t> words{
      start + rows.size(), 0, start, 40, shades.extent(1), shades.extent(0), 1 | 8 << 16, 0, 0, 0, 0, 0, 0};
  for (std::int64_t grey = 0; grey < 256; ++grey) words.push_back(grey * 0x010101);
  std::ofstream file(path, std::ios::binary);
  file << "BM";
  for (const std::int64_t word : words) {
    for (int shift = 0; shift < 32; shift += 8) file.put(static_cast<char>(word >> shift));
  }
  file.write(reinterpret_cast<const char*>(rows.data()), rows.size());
  if (!file.flush()) throw ts::FileError(path + ": it cannot be written");
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) {
    std::fputs("usage: spectrogram SOUND.wav PICTURE.bmp\n", stderr);
    return 2;
  }
  WavReader sound(arguments[1]);
  const auto [frequencies, times, spectrum] =
      ts::fft::stft(read_samples(sound), {.rate = static_cast<double>(sound.rate()), .segment = 512});
  const ts::Tensor<float> amplitudes = ts::abs(spectrum);
  save_picture(arguments[2], shades_of(amplitudes));

  const std::int64_t loudest = ts::argmax(ts::sum(amplitudes, {1})).item();
  std::printf("%.1f s, loudest at %.0f Hz\n", static_cast<double>(times(times.size() - 1)),
              static_cast<double>(frequencies(loudest)));
  std::printf("wrote %s, of %td x %td pixels\n", arguments[2], std::ssize(times), std::ssize(frequencies));
  return 0;
} catch (const ts::Error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
