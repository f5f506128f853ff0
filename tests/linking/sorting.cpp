// standard_library.sh builds this twice, and names its function.

#include <algorithm>
#include <vector>

int SORTING() {
  std::vector<double> values;
  for (int value = 100; value > 0; --value)
    values.push_back(value);                // NOLINT(performance-inefficient-vector-operation)
  std::sort(values.begin(), values.end());  // NOLINT(modernize-use-ranges)
  return values.front() == 1 ? 0 : 1;
}
