#include <tenspan/tenspan.hpp>

int main() { return tenspan::any(tenspan::logical_not(tenspan::eye<bool>(2))).item() ? 0 : 1; }
