#pragma once

#include <lzma.h>

#include <cstdint>

#include "tenspan/io/compression/codec.hpp"

namespace tenspan::detail {

/// One stream of an .xz file.
class XzCodec final : public Codec {
 public:
  explicit XzCodec(Direction direction) : packs_(direction == Direction::pack) {
    // Enough for the largest dictionary that the xz program makes, of 1.5 GiB.
    constexpr std::uint64_t most_memory = std::uint64_t{1600} << 20;
    const lzma_ret status = packs_ ? lzma_easy_encoder(&stream_, LZMA_PRESET_DEFAULT, LZMA_CHECK_CRC64)
                                   : lzma_stream_decoder(&stream_, most_memory, 0);
    if (status != LZMA_OK) fail<AllocationError>("there is no memory to start liblzma");
  }

  ~XzCodec() override { lzma_end(&stream_); }

  Outcome step(Flow& flow) override {
    const lzma_action action = packs_ && flow.input.empty() ? LZMA_FINISH : LZMA_RUN;
    switch (run_on(stream_, flow, [&] { return lzma_code(&stream_, action); })) {
      case LZMA_OK:
      case LZMA_BUF_ERROR:
        return Outcome::unfinished;
      case LZMA_STREAM_END:
        return Outcome::finished;
      case LZMA_MEM_ERROR:
        return Outcome::out_of_memory;
      default:
        return Outcome::damaged;
    }
  }

 private:
  lzma_stream stream_{};
  bool packs_;
};

}  // namespace tenspan::detail
