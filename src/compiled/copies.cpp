#define TENSPAN_DEFINE_COPIES

#include "rows.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_copies() {
  provide<CopyLoop<1>, CopyLoop<2>, CopyLoop<4>, CopyLoop<8>, CopyLoop<16>, StreamLoop>();
}

}  // namespace

}  // namespace tenspan::detail
