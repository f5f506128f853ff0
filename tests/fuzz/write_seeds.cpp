// Writes small valid files for the fuzzers to start from, into one folder for each format.

#include <complex>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "../onnx/encoding.hpp"
#include "tenspan/core/wrap.hpp"
#include "tenspan/io.hpp"

namespace ts = tenspan;

namespace {

constexpr const char* matrix_market_seeds[] = {
    "coordinate real general\n% note\n2 3 4\n1 3 -.5\n2 1 1D3\n1 3 0.12345678901234567e-5\n1 1 -inf\n",
    "coordinate integer skew-symmetric\r\n3 3 3\r\n2 1 +7\r\n3 2 -32767\r\n2 1 1e2",
    "coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 nan 2.\n",
    "coordinate pattern symmetric\n3 3 2\n3 1\n2 2\n",
    "array double general\n2 1\n0\n1.000000000000000000001\n",
    "array unsigned-integer symmetric\n2 2\n1\n2\n18446744073709551615\n",
    "array real skew-symmetric\n3 3\n1\n0\n3\n",
};

constexpr const char* libsvm_seeds[] = {
    "+1 2:0.5 # note\n-1 1:3\n\n0\n",
    "1,3 2:0.5\n 0:1\n \n16777217\n",
    "\xef\xbb\xbf"
    "2 qid:1 9:1 3:2 9:30000\r\n0 qid:2 0:1D3\r\n",
    "0.12345678901234567e-5 1:nan 2:-Infinity\t2147483647:1e-50\r1 1:1.000000000000000000001",
};

constexpr const char* csv_seeds[] = {
    "\"depth, m\",salinity\r\n2.5,34.5\r\n5,\r\n1e1,NA\r\n",
    "sep=;\nTitle;;\n;;\na;'=b;\n1.234;-0,5;\n7;1.000,25;\n",
    "# x y\n 1\t 2\n-inf TRUE\n#note\n",
    "\t2019\t2020\n\"two\n\"\"lines\"\"\"\t1,234\t\"3\"\nTotal\t#N/A\t1'000.5\n",
    "x\n1\n\"\"\n",
};

std::vector<std::string> onnx_seeds() {
  using namespace encoded;
  const std::string ends = input("x", {-1, 2}) + weight("w", {2}, {1, 2}) + output("y");
  const std::string branch = node("Add", {"x", "w"}, {"sum"}) + output("sum");
  const std::string referring = text(5, text(1, "axis") + text(21, "along"));
  const std::string function = text(1, "F") + text(10, "my") + texts(4, {"a"}) + texts(5, {"b"}) + texts(6, {"along"}) +
                               node("Softmax", {"a"}, {"b"}, referring, 7) + text(9, number(2, 13));
  const std::string listed = text(5, text(8, "v") + number(1, 2) + number(2, 7) + text(7, "\1\2"));
  return {model(ends + listed + node("Concat", {"x", "w", "v"}, {"y"}, integer_attribute("axis", -1))),
          model(ends + node("If", {"x"}, {"y"},
                            graph_attribute("then_branch", branch) + graph_attribute("else_branch", branch))),
          model(ends + node("my.F", {"x"}, {"y"}, integer_attribute("along", 1))) + text(25, function)};
}

std::string name_for(std::string_view text) { return std::to_string(std::hash<std::string_view>{}(text)); }

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const auto place = [&](const char* format, const std::string& name) {
    const std::filesystem::path folder = std::filesystem::path(arguments[1]) / format;
    std::filesystem::create_directories(folder);
    return folder / name;
  };
  const ts::NamedTensors tensors{{"matrix", ts::adopt(std::vector<float>(6, 1), {2, 3})},
                                 {"flags", ts::astype<bool>(ts::adopt(std::vector{0, 1}))},
                                 {"scalar", ts::adopt(std::vector<std::complex<float>>(1), {})},
                                 {"none", ts::Tensor<std::int16_t>()}};
  for (const auto& [name, tensor] : tensors) {
    ts::io::save_npy(place("npy", name), tensor);
    ts::io::save_npz(place("npz", name), {{name, tensor}});
  }
  ts::io::save_npz(place("npz", "deflated"), tensors, ts::io::Compression::deflated);
  const auto sparse =
      ts::csr({2, 3}, ts::adopt(std::vector{0, 1, 2}), ts::adopt(std::vector{2, 0}), ts::adopt(std::vector{1.0, 2.0}));
  ts::io::save_sparse_npz(place("npz", "csr"), sparse, ts::io::Compression::stored);
  ts::io::save_matrix_market(place("matrix_market", "packed.gz"), sparse);
  ts::io::save_safetensors(place("safetensors", "all"), tensors, {{"key", "value"}});
  for (const char* text : matrix_market_seeds) {
    std::ofstream(place("matrix_market", name_for(text)), std::ios::binary) << "%%MatrixMarket matrix " << text;
  }
  for (const std::string& bytes : onnx_seeds())
    std::ofstream(place("onnx", name_for(bytes)), std::ios::binary) << bytes;
  for (const char* text : csv_seeds) std::ofstream(place("csv", name_for(text)), std::ios::binary) << text;
  for (const char* text : libsvm_seeds) std::ofstream(place("libsvm", name_for(text)), std::ios::binary) << text;
}
