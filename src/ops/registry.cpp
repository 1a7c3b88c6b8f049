#include "ops/registry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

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
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t k = 0; k < to.size(); ++k) {
      const std::size_t changed = diagonal + (letter == to[k] ? 0 : 1);
      diagonal = std::exchange(row[k + 1], std::min({changed, row[k] + 1, row[k + 1] + 1}));
    }
  }
  return row.back();
}

/// The nearest in spelling, or failing that, those that replace an NPP function of this name or mention the word.
std::vector<std::string_view> steps_like(std::string_view given) {
  std::string name(given);
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return c == '-' ? '_' : std::tolower(c); });
  const std::size_t tolerated = name.size() < 4 ? 1 : name.size() < 9 ? 2 : 3;
  const std::size_t unlike = tolerated + 3;
  const auto distance = [&](const Descriptor& step) -> std::size_t {
    const auto is_stem = [&](std::string_view stem) {
      return given == stem || given.starts_with(fmt::format("{}_", stem)) ||
             given.starts_with(fmt::format("{}Border", stem));
    };
    if (std::ranges::any_of(step.npp, is_stem)) return 0;
    if (const std::size_t edits = edit_distance(name, step.name); edits <= tolerated) return edits;
    if (name.size() < 3) return unlike;
    if (step.name.find(name) != std::string::npos || name.starts_with(fmt::format("{}_", step.name)))
      return tolerated + 1;
    return step.summary.find(name) != std::string::npos ? tolerated + 2 : unlike;
  };
  std::map<std::size_t, std::vector<std::string_view>> by_distance;
  for (const Descriptor& step : descriptors()) by_distance[distance(step)].push_back(step.name);
  auto& [least, names] = *by_distance.begin();
  constexpr std::size_t most = 4;
  names.resize(least == unlike ? 0 : std::min(names.size(), most));
  return names;
}

[[noreturn]] void refuse_step(std::string_view name) {
  const std::vector<std::string_view> like = steps_like(name);
  fail<SyntaxError>("unknown step '{}'; {}`onepass ops` lists the steps", name,
                    like.empty() ? "" : fmt::format("did you mean {}? ", fmt::join(like, " or ")));
}

}  // namespace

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
  if (found == by_name.end()) refuse_step(name.substr(0, 80));
  return found->second;
}

std::size_t find_parameter(const Descriptor& descriptor, std::string_view name) {
  const auto found = std::ranges::find(descriptor.parameters, name, &Parameter::name);
  if (found != descriptor.parameters.end()) return found - descriptor.parameters.begin();
  std::vector<std::string_view> names(descriptor.parameters.size());
  std::ranges::transform(descriptor.parameters, names.begin(), &Parameter::name);
  fail<SyntaxError>("{}: unknown argument '{:.80}'; it takes {}", descriptor.name, name,
                    names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", ")));
}

}  // namespace ops
}  // namespace onepass
