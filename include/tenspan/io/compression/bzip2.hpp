#pragma once

#include <bzlib.h>

#include "tenspan/io/compression/codec.hpp"

namespace tenspan::detail {

/// One stream of a .bz2 file.
class Bzip2Codec final : public Codec {
 public:
  explicit Bzip2Codec(Direction direction) : packs_(direction == Direction::pack) {
    constexpr int usual_level = 9;
    const int status = packs_ ? BZ2_bzCompressInit(&stream_, usual_level, 0, 0) : BZ2_bzDecompressInit(&stream_, 0, 0);
    if (status != BZ_OK) fail<AllocationError>("there is no memory to start libbz2");
  }

  ~Bzip2Codec() override { packs_ ? BZ2_bzCompressEnd(&stream_) : BZ2_bzDecompressEnd(&stream_); }

  Outcome step(Flow& flow) override {
    const int action = flow.input.empty() ? BZ_FINISH : BZ_RUN;
    const auto run = [&] { return packs_ ? BZ2_bzCompress(&stream_, action) : BZ2_bzDecompress(&stream_); };
    switch (run_on(stream_, flow, run)) {
      case BZ_OK:
      case BZ_RUN_OK:
      case BZ_FINISH_OK:
        return Outcome::unfinished;
      case BZ_STREAM_END:
        return Outcome::finished;
      case BZ_MEM_ERROR:
        return Outcome::out_of_memory;
      default:
        return Outcome::damaged;
    }
  }

 private:
  bz_stream stream_{};
  bool packs_;
};

}  // namespace tenspan::detail
