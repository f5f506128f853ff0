#pragma once

// The compression libraries that this source file may call: those for which TENSPAN_USE_ZLIB, TENSPAN_USE_BZIP2 and
// TENSPAN_USE_LZMA are defined. The linker merges inline functions of one name, so whatever mentions `linked_codecs`
// lives in the inline namespace TENSPAN_CODECS, which is named for that choice.

#include "tenspan/core/config.hpp"
#include "tenspan/io/compression/codec.hpp"

#if defined(TENSPAN_USE_ZLIB)
#include "tenspan/io/compression/gzip.hpp"
#define TENSPAN_GZIP_TAG _gzip
#else
#define TENSPAN_GZIP_TAG
#endif

#if defined(TENSPAN_USE_BZIP2)
#include "tenspan/io/compression/bzip2.hpp"
#define TENSPAN_BZIP2_TAG _bzip2
#else
#define TENSPAN_BZIP2_TAG
#endif

#if defined(TENSPAN_USE_LZMA)
#include "tenspan/io/compression/xz.hpp"
#define TENSPAN_XZ_TAG _xz
#else
#define TENSPAN_XZ_TAG
#endif

#define TENSPAN_CODECS \
  TENSPAN_JOIN(TENSPAN_JOIN(TENSPAN_JOIN(codecs, TENSPAN_GZIP_TAG), TENSPAN_BZIP2_TAG), TENSPAN_XZ_TAG)

namespace tenspan::detail::inline TENSPAN_CODECS {

inline constexpr Codecs linked_codecs{
#if defined(TENSPAN_USE_ZLIB)
    .gzip = make_codec<GzipCodec>,
#endif
#if defined(TENSPAN_USE_BZIP2)
    .bzip2 = make_codec<Bzip2Codec>,
#endif
#if defined(TENSPAN_USE_LZMA)
    .xz = make_codec<XzCodec>,
#endif
};

}  // namespace tenspan::detail::inline TENSPAN_CODECS
