#pragma once

#include <zlib.h>

#include "tenspan/io/compression/codec.hpp"

namespace tenspan::detail {

/// One member of a .gz file.
class GzipCodec final : public Codec {
 public:
  explicit GzipCodec(Direction direction) : packs_(direction == Direction::pack) {
    constexpr int window_with_gzip_header = MAX_WBITS + 16;
    constexpr int usual_memory_level = 8;
    const int status = packs_ ? deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_with_gzip_header,
                                             usual_memory_level, Z_DEFAULT_STRATEGY)
                              : inflateInit2(&stream_, window_with_gzip_header);
    if (status != Z_OK) fail<AllocationError>("there is no memory to start zlib");
  }

  ~GzipCodec() override { packs_ ? deflateEnd(&stream_) : inflateEnd(&stream_); }

  Outcome step(Flow& flow) override {
    const int flush = flow.input.empty() ? Z_FINISH : Z_NO_FLUSH;
    switch (run_on(stream_, flow, [&] { return packs_ ? deflate(&stream_, flush) : inflate(&stream_, Z_NO_FLUSH); })) {
      case Z_OK:
      case Z_BUF_ERROR:
        return Outcome::unfinished;
      case Z_STREAM_END:
        return Outcome::finished;
      case Z_MEM_ERROR:
        return Outcome::out_of_memory;
      default:
        return Outcome::damaged;
    }
  }

 private:
  z_stream stream_{};
  bool packs_;
};

}  // namespace tenspan::detail
