// Built with libstdc++'s debug containers and AddressSanitizer, against a tenspan::compiled that has neither.

#include <sanitizer/asan_interface.h>

#include <tenspan/optim.hpp>
#include <tenspan/tenspan.hpp>

namespace ts = tenspan;

namespace {

bool state_holds_its_tensors() {
  const ts::optim::Adam<float> adam(ts::ones<float>({3}));
  return adam.state().size() == 11;
}

bool sanitizer_sees_ends_and_frees() {
  const auto small = ts::ones<float>({3});
  const float* const freed = ts::ones<float>({1 << 16}).data();
  return __asan_address_is_poisoned(small.data() + 3) != 0 && __asan_address_is_poisoned(freed) != 0;
}

}  // namespace

int main() { return state_holds_its_tensors() && sanitizer_sees_ends_and_frees() ? 0 : 1; }
