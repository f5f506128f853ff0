// Streams a WAV file through the Silero voice detector, and prints where there is speech.
//
//   find_speech silero_vad.onnx SOUND.wav

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <span>
#include <string>
#include <tenspan/core/wrap.hpp>
#include <tenspan/onnx.hpp>
#include <vector>

#include "../wav_reader.hpp"

namespace ts = tenspan;

namespace {

/// Speech starts at a chance above 0.5, and ends after a tenth of a second below 0.35.
class Segments {
 public:
  void add(float chance, double start, double end) {
    if (!is_open_ && chance > 0.5F) is_open_ = true, start_ = start;
    if (chance >= 0.35F) end_ = end;
    if (end - end_ >= 0.1) close();
  }

  void close() {
    if (is_open_) std::printf("speech from %.2f s to %.2f s\n", start_, end_);
    is_open_ = false;
  }

 private:
  bool is_open_ = false;
  double start_ = 0;
  double end_ = 0;
};

/// Each frame is 32 ms of new samples, after the last 4 ms of the frame before.
void find_speech(const ts::onnx::Model& model, WavReader& sound) {
  constexpr double frame_seconds = 0.032;
  std::int64_t rate = sound.rate();
  if (rate != 8000 && rate != 16000)
    throw ts::ValueError("the sound's rate is " + std::to_string(rate) + " Hz; resample it to 16000");
  const std::int64_t context = rate / 250;
  std::vector<float> samples(9 * context);
  float chance = 0;
  const ts::NamedTensors inputs{{"input", ts::wrap(samples.data(), {1, samples.size()})}, {"sr", ts::wrap(&rate, {})}};
  const ts::NamedTensors outputs{{"output", ts::wrap(&chance, {1, 1})}};

  ts::onnx::Session session(model);
  ts::onnx::CarriedState state(model, {{.input = "state", .output = "stateN", .batch_axis = 1}}, 1);
  Segments segments;
  for (int frame = 0; sound.read(std::span(samples).subspan(context)); ++frame) {
    state.step(session, inputs, outputs);
    segments.add(chance, frame * frame_seconds, (frame + 1) * frame_seconds);
    std::copy(samples.end() - context, samples.end(), samples.begin());
  }
  segments.close();
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) {
    std::fputs("usage: find_speech silero_vad.onnx SOUND.wav\n", stderr);
    return 2;
  }
  WavReader sound(arguments[2]);
  find_speech(ts::onnx::Model::load(arguments[1]), sound);
  return 0;
} catch (const ts::Error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
