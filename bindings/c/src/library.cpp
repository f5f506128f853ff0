// Versions, errors, threads and seeds.

#include <algorithm>
#include <cstring>

#include "boundary.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/random/generator.hpp"
#include "tenspan/runtime/registry.hpp"

using namespace tenspan;
using namespace tenspan::detail::c;

namespace {

// An array, so that recording never fails, and a call from a thread's last destructors is safe.
thread_local char last_error[4096];

}  // namespace

TenspanStatus detail::c::record_failure() noexcept {
  return current_status([](const char* message) {
    const std::size_t length = std::min(std::strlen(message), sizeof(last_error) - 1);
    *std::copy_n(message, length, last_error) = '\0';
  });
}

int32_t tenspan_api_version() { return TENSPAN_API_VERSION; }

const char* tenspan_version() { return TENSPAN_VERSION; }

const char* tenspan_instruction_set() {
  const char* name = "";
  // It views a string literal.
  guarded([&] { name = operator_instruction_set().data(); });  // NOLINT(bugprone-suspicious-stringview-data-usage)
  return name;
}

const char* tenspan_last_error() { return last_error; }

TenspanStatus tenspan_thread_count(int64_t* count) { return give(count, &num_threads); }

TenspanStatus tenspan_set_thread_count(int64_t count) {
  return guarded([&] { set_num_threads(count); });
}

void tenspan_seed(uint64_t seed) { random::seed(seed); }

TenspanStatus tenspan_default_generator(TenspanGenerator* generator) {
  return give(generator, [] { return detail::to_c(random::default_generator()); });
}

TenspanStatus tenspan_set_default_generator(const TenspanGenerator* generator) {
  return guarded([&] { random::set_default_generator(detail::from_c(required(generator, "generator"))); });
}

TenspanStatus tenspan_split_generator(TenspanGenerator* parent, TenspanGenerator* child) {
  return give(child, [&] {
    if (parent == nullptr) return detail::to_c(random::split());
    random::Generator advanced = detail::from_c(*parent);
    const random::Generator split = advanced.split();
    *parent = detail::to_c(advanced);
    return detail::to_c(split);
  });
}
