#include "ops/registry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "base/fail.hpp"
#include "ops/families.hpp"
#include "ops/text_value.hpp"

namespace onepass {

const std::vector<Descriptor>& descriptors() {
  static const auto& all = *[] {
    auto* steps = new std::vector<Descriptor>;
    for (const auto& [family, list] : ops::Family::entries()) {
      for (Descriptor& step : list()) steps->emplace_back(std::move(step)).family = family;
    }
    std::ranges::sort(*steps, {}, [](const Descriptor& step) { return std::pair(step.family, step.name); });
    return steps;
  }();
  return all;
}

const Descriptor& descriptor(std::string_view name) { return *ops::find_step(name).descriptor; }

namespace ops {

const Registered& find_step(std::string_view name) {
  static const auto& by_name = *[] {
    auto* steps = new std::unordered_map<std::string_view, Registered>;
    for (const Descriptor& descriptor : descriptors()) {
      Registered& step = (*steps)[descriptor.name] = {&descriptor, {}};
      for (const Parameter& parameter : descriptor.parameters) {
        step.defaults.push_back(parameter.fallback.empty() ? Operand()
                                                           : parse_value(parameter, parameter.fallback, {}));
      }
    }
    return steps;
  }();
  const auto found = by_name.find(name);
  if (found == by_name.end()) fail<SyntaxError>("unknown step '{}'; `onepass ops` lists the steps", name);
  return found->second;
}

std::size_t find_parameter(const Descriptor& descriptor, std::string_view name) {
  const auto found = std::ranges::find(descriptor.parameters, name, &Parameter::name);
  if (found != descriptor.parameters.end()) return found - descriptor.parameters.begin();
  std::vector<std::string_view> names(descriptor.parameters.size());
  std::ranges::transform(descriptor.parameters, names.begin(), &Parameter::name);
  fail<SyntaxError>("{}: unknown argument '{}'; it takes {}", descriptor.name, name,
                    names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", ")));
}

}  // namespace ops
}  // namespace onepass
