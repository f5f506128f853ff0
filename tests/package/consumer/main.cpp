#include <tenspan/io/matrix_market/reader.hpp>
#include <tenspan/tenspan.hpp>

// The reader of text has only to link, with no compression library.
int main(int count, char** arguments) {
  if (count > 1) return static_cast<int>(tenspan::io::matrix_market_info(arguments[1]).entries);
  return tenspan::sum(tenspan::ones<float>({2, 3})).item() == 6 ? 0 : 1;
}
