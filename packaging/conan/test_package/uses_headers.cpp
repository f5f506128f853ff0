#include <tenspan/interop/dlpack.hpp>
#include <tenspan/io.hpp>
#include <tenspan/tenspan.hpp>

#if !defined(TENSPAN_USE_ZLIB) || !defined(TENSPAN_USE_BZIP2) || !defined(TENSPAN_USE_LZMA)
#error "tenspan::io lacks a compression library"
#endif

// The reader has only to link.
int main(int count, char** arguments) {
  if (count > 1) return static_cast<int>(tenspan::io::matrix_market_info(arguments[1]).entries);
  return tenspan::sum(tenspan::ones<float>({2, 3})).item() == 6 ? 0 : 1;
}
