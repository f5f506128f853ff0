#include "tenspan/runtime/registry.hpp"

#include <algorithm>
#include <utility>

#include "loader.hpp"
#include "resolution.hpp"

namespace tenspan {

Registry::Registry() : catalogue_(std::make_shared<detail::Catalogue>()) {}

void Registry::add_standard_operators() {
  catalogue_->change([](detail::Records& records) { records.add_all(detail::standard_records()); });
}

bool Registry::contains(std::string_view name) const { return catalogue_->current()->find(name) != nullptr; }

bool Registry::contains(std::string_view name, std::string_view engine) const {
  const auto record = catalogue_->current()->find(name);
  return record != nullptr &&
         std::ranges::find(record->kernels, engine, &OperatorKernel::engine) != record->kernels.end();
}

std::vector<std::string> Registry::names() const { return catalogue_->current()->names(); }

OperatorSchema Registry::schema(std::string_view name) const { return catalogue_->current()->at(name)->schema; }

std::vector<OperatorKernel> Registry::kernels(std::string_view name) const {
  return catalogue_->current()->at(name)->kernels;
}

Operator Registry::resolve(std::string_view name, const Attributes& attributes, std::string_view engine) const {
  return Operator(
      std::make_shared<detail::Resolution>(catalogue_, catalogue_->current()->at(name), attributes, engine));
}

std::vector<AnyTensor> Registry::call(std::string_view name, TensorList inputs, const Attributes& attributes,
                                      std::string_view engine) const {
  return resolve(name, attributes, engine)(inputs);
}

void Registry::add(const OperatorDefinition& definition) {
  catalogue_->change([&](detail::Records& records) { records.add(definition); });
}

void Registry::add(std::string_view signature, OperatorFunction function) {
  add(detail::taking_anything(signature, std::move(function)));
}

void Registry::add_kernel(std::string_view name, const OperatorKernel& kernel) {
  catalogue_->change([&](detail::Records& records) { records.add_kernels(name, {kernel}); });
}

void Registry::remove(std::string_view name) {
  const std::string claim = std::string(detail::claim_prefix).append(name);
  catalogue_->change([&](detail::Records& records) {
    records.remove(name);
    if (records.find(claim) != nullptr) records.remove(claim);
  });
}

std::vector<std::string> Registry::load_library(const std::filesystem::path& path) {
  return detail::load_library(*catalogue_, path);
}

Registry& operators() {
  // It is never destroyed, so that other static objects may use it to the end.
  static Registry* const registry = [] {
    auto made = std::make_unique<Registry>();
    made->add_standard_operators();
    return made.release();
  }();
  return *registry;
}

}  // namespace tenspan
