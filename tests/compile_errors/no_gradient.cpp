// expect: qr has no gradient
#include "tenspan/autodiff.hpp"

namespace ts = tenspan;

auto misuse(const ts::Variable<float>& a) { return ts::linalg::qr(a, {ts::linalg::QrMode::r}); }
