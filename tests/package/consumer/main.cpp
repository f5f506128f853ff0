#include <tenspan/tenspan.hpp>

int main() { return tenspan::sum(tenspan::ones<float>({2, 3})).item() == 6 ? 0 : 1; }
