// usage: operator_table [--write] docs/operator-table.md
// Makes the table from the registry, and checks that the file holds it, or writes it there.

#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <tenspan/runtime.hpp>
#include <vector>

namespace ts = tenspan;

namespace {

constexpr const char* heading = R"(# Operator table

`scripts/operator-table` makes this page from the [registry](operators.md). Each operator does what the typed op that it names
does. "Integers" are the eight types, "reals" are `float16`, `bfloat16`, `float32` and `float64`, and "complex" is both
types. Sparse layouts take either index type. The last column marks those that have a
[backward function](operators.md#gradients).

| Signature | Does | Dense types | Sparse inputs | Gradient |
|---|---|---|---|---|
)";

std::string joined(const std::vector<std::string>& words, const char* separator) {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

void add_once(std::vector<std::string>& words, const std::string& word) {
  if (std::ranges::find(words, word) == words.end()) words.push_back(word);
}

std::string describe(const std::vector<ts::DType>& types) {
  using enum ts::DType;
  const auto has_all = [&](ts::DType first, ts::DType last) {
    return std::ranges::count_if(types, [&](ts::DType type) { return type >= first && type <= last; }) >
           static_cast<int>(last) - static_cast<int>(first);
  };
  if (has_all(boolean, complex128)) return "all";
  std::vector<std::string> words;
  for (const ts::DType type : types) {
    const bool in_integers = type >= int8 && type <= uint64 && has_all(int8, uint64);
    const bool in_reals = type >= float16 && type <= float64 && has_all(float16, float64);
    const bool in_complex = type >= complex64 && has_all(complex64, complex128);
    add_once(words, in_integers  ? "integers"
                    : in_reals   ? "reals"
                    : in_complex ? "complex"
                                 : std::string(to_string(type)));
  }
  return joined(words, ", ");
}

/// Such as "(dense, any)", where all four layouts serve as the second input.
std::string describe_sparse(const std::vector<ts::OperatorKernel>& kernels) {
  std::vector<std::string> forms;
  for (const std::string pattern : {"*", "(*, dense)", "(dense, *)"}) {
    std::vector<std::string> layouts;
    for (const ts::OperatorKernel& kernel : kernels) {
      const bool is_second = kernel.layouts[0] == "dense";
      const std::string& layout = kernel.layouts[is_second ? 1 : 0];
      if (pattern == (is_second ? "(dense, *)" : kernel.layouts.size() > 1 ? "(*, dense)" : "*"))
        add_once(layouts, layout.substr(0, layout.find('<')));
    }
    if (!layouts.empty())
      forms.push_back(
          std::string(pattern).replace(pattern.find('*'), 1, layouts.size() == 4 ? "any" : joined(layouts, "/")));
  }
  const bool is_usual = kernels.empty() || kernels[0].types == std::vector{ts::DType::float32, ts::DType::float64};
  return joined(forms, "; ") + (is_usual ? "" : " in " + describe(kernels[0].types));
}

std::string make_table() {
  std::string text = heading;
  for (const std::string& name : ts::operators().names()) {
    const ts::OperatorSchema schema = ts::operators().schema(name);
    std::string dense;
    std::string gradient;
    std::vector<ts::OperatorKernel> sparse;
    for (const ts::OperatorKernel& kernel : ts::operators().kernels(name)) {
      if (kernel.space != "host") continue;
      if (kernel.backward) gradient = "yes";
      if (kernel.layouts == std::vector<std::string>{"dense"})
        dense = describe(kernel.types);
      else
        sparse.push_back(kernel);
    }
    text +=
        "| " +
        joined({"`" + schema.signature + "`", schema.documentation, dense, describe_sparse(sparse), gradient}, " | ") +
        " |\n";
  }
  return text;
}

}  // namespace

int main(int count, char** arguments) {
  const std::string table = make_table();
  if (count == 3 && std::string(arguments[1]) == "--write")
    return std::ofstream(arguments[2]) << table << std::flush ? 0 : 1;
  std::ostringstream stored;
  if (count == 2) stored << std::ifstream(arguments[1]).rdbuf();
  if (stored.str() == table) return 0;
  std::cerr << "The table of operators is out of date: run scripts/operator-table\n";
  return 1;
}
