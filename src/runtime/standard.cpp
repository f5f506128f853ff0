#include "standard.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "catalogue.hpp"
#include "gradients/rules.hpp"
#include "tenspan/cpu/table/instruction_set.hpp"
#include "tenspan/runtime/registry.hpp"

extern "C" {
const tenspan::detail::KernelBuild* tenspan_kernels_host();
const tenspan::detail::KernelBuild* tenspan_kernels_cuda();
}

namespace tenspan {
namespace detail {
namespace {

std::vector<const KernelBuild*> builds() {
  std::vector list{tenspan_kernels_host()};
#if defined(TENSPAN_HAS_CUDA)
  list.push_back(tenspan_kernels_cuda());
#endif
  return list;
}

/// A function for each element type.
struct ByType {
  void take(const KernelFunction (&given)[type_count]) {
    for (int dtype = 0; dtype < type_count; ++dtype) {
      if (given[dtype] != nullptr) functions[dtype] = given[dtype];
    }
  }

  [[nodiscard]] std::vector<DType> types() const {
    std::vector<DType> present = types_in(all_types);
    std::erase_if(present, [this](DType dtype) { return functions[static_cast<int>(dtype)] == nullptr; });
    return present;
  }

  void operator()(OperatorContext& context) const { functions[static_cast<int>(context.dtype())](context); }

  std::array<KernelFunction, type_count> functions{};
};

/// An operator's rows from all the builds.
class Gathered {
 public:
  void take(const KernelRow& row, std::string_view space) {
    if (!row.documentation.empty()) definition_ = {std::string(row.signature), std::string(row.documentation)};
    const std::vector<std::string> layouts(row.layouts, std::ranges::find(row.layouts, std::string_view()));
    const auto is_same = [&](const Entry& entry) { return entry.space == space && entry.layouts == layouts; };
    auto entry = std::ranges::find_if(entries_, is_same);
    if (entry == entries_.end()) entry = entries_.insert(entry, {space, layouts, {}, {}});
    entry->forward.take(row.forward);
    for (int dtype = 0; dtype < type_count; ++dtype) {
      if (row.rules[dtype] != nullptr) entry->backward.rules[dtype] = row.rules[dtype];
    }
  }

  [[nodiscard]] OperatorDefinition finish() const {
    OperatorDefinition definition = definition_;
    for (const Entry& entry : entries_) {
      OperatorKernel kernel{.types = entry.forward.types(),
                            .layouts = entry.layouts,
                            .space = std::string(entry.space),
                            .forward = entry.forward};
      StandardBackward backward = entry.backward;
      backward.add_shared_rules(name_in(definition.signature), kernel);
      if (!backward.empty()) kernel.backward = backward;
      if (!kernel.types.empty()) definition.kernels.push_back(std::move(kernel));
    }
    return definition;
  }

 private:
  struct Entry {
    std::string_view space;
    std::vector<std::string> layouts;
    ByType forward;
    StandardBackward backward;
  };

  OperatorDefinition definition_;
  std::vector<Entry> entries_;
};

Records gather_records() {
  std::map<std::string, Gathered> gathered;
  for (const KernelBuild* build : builds()) {
    build->list_rows([&](const KernelRow& row) {
      gathered[std::string(name_in(row.signature))].take(row, row.space.empty() ? build->space : row.space);
    });
  }
  Records records;
  for (const auto& entry : gathered) records.add(entry.second.finish());
  return records;
}

}  // namespace

const Records& standard_records() {
  static const Records* const records = new Records(gather_records());
  return *records;
}

const SpaceSupport& space_support(std::string_view space) {
  if (space == Host::name) return *tenspan_kernels_host()->support;
#if defined(TENSPAN_HAS_CUDA)
  if (space == tenspan_kernels_cuda()->space) return *tenspan_kernels_cuda()->support;
#endif
  fail<TypeError>("this build of Tenspan has no space named '{}'", space);
}

}  // namespace detail

std::string_view operator_instruction_set() { return instruction_set(); }

}  // namespace tenspan
