#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bitset>
#include <onepass/chain.hpp>
#include <utility>

#include "graph/node.hpp"
#include "ops/arguments.hpp"
#include "ops/kept_alpha.hpp"
#include "ops/registry.hpp"

namespace onepass {
namespace {

constexpr std::size_t most_recent_steps = 8;

/// Moves the values out of the arguments, unless they are const.
template <class Given>
AnyChain::Steps only_step(std::string_view name, std::span<Given> arguments) {
  constexpr std::size_t max_parameters = 64;
  const auto& [descriptor, defaults] = ops::find_step(name);
  std::bitset<max_parameters> is_given;
  std::array<Given*, max_parameters> given;
  for (Given& argument : arguments) {
    const std::size_t index = ops::find_parameter(*descriptor, argument.name);
    if (is_given.test(index)) fail<SyntaxError>("{}: the argument {} is given twice", name, argument.name);
    is_given[index] = !argument.value.empty();
    given[index] = &argument;
  }
  AnyChain::Step step{descriptor, {}};
  step.arguments.reserve(defaults.size());
  for (std::size_t k = 0; k < defaults.size(); ++k) {
    const Parameter& parameter = descriptor->parameters[k];
    if (is_given.test(k)) {
      step.arguments.push_back(std::move(given[k]->value));
    } else if (!parameter.fallback.empty()) {
      step.arguments.push_back(defaults[k]);
    } else {
      fail<SyntaxError>("{}: the argument {} ({}{}{}) is missing", name, parameter.name, parameter.summary,
                        parameter.choices.empty() ? "" : ": ", fmt::join(parameter.choices, ", "));
    }
  }
  AnyChain::Steps steps;
  steps.reserve(most_recent_steps);
  steps.push_back(std::make_shared<const AnyChain::Step>(std::move(step)));
  return steps;
}

AnyExpr apply_step(const AnyChain::Step& step, const AnyExpr& input) {
  const Descriptor& descriptor = *step.descriptor;
  const std::size_t parts = input.node()->parts.size();
  if (parts == 1 || (parts > 1 && !descriptor.traits.takes_parts)) return apply_step(step, ops::as_array(input));
  const ops::Arguments arguments(step);
  const Shape& shape = input.shape();
  if (shape.complex && !descriptor.traits.complex) fail("expected real elements, got {}", to_string(shape));
  if (!shape.keeps_alpha || descriptor.traits.sees_alpha) return descriptor.build(input, arguments);
  return ops::with_alpha_of(input, descriptor.build(ops::without_alpha(input), arguments));
}

}  // namespace

Operand Operand::matrix(const std::vector<std::vector<double>>& rows) {
  Operand matrix;
  for (const std::vector<double>& row : rows) {
    matrix.columns = rows.front().size();
    if (row.size() != matrix.columns)
      fail("expected rows of one length, got {} and {} numbers", matrix.columns, row.size());
    for (const double number : row) matrix.numbers.push_back(number);
  }
  return matrix;
}

AnyChain::AnyChain(std::string_view step, std::initializer_list<Argument> arguments)
    : recent_(only_step(step, std::span(arguments))) {}

AnyChain::AnyChain(std::string_view step, std::vector<Argument> arguments)
    : recent_(only_step(step, std::span(arguments))) {}

AnyChain::Steps AnyChain::steps() const {
  Steps all;
  for (const auto& stretch : stretches_) all.insert(all.end(), stretch->begin(), stretch->end());
  all.insert(all.end(), recent_.begin(), recent_.end());
  return all;
}

void AnyChain::add_stretch(std::shared_ptr<const Steps> stretch) {
  for (; !stretches_.empty() && stretches_.back()->size() < 2 * stretch->size(); stretches_.pop_back()) {
    auto merged = std::make_shared<Steps>(*stretches_.back());
    merged->insert(merged->end(), stretch->begin(), stretch->end());
    stretch = std::move(merged);
  }
  stretches_.push_back(std::move(stretch));
}

AnyChain operator|(AnyChain first, const AnyChain& second) {
  constexpr std::size_t max_steps = 100000;
  std::size_t count = 0;
  for (const AnyChain* chain : {&std::as_const(first), &second}) {
    count += chain->recent_.size();
    for (const auto& stretch : chain->stretches_) count += stretch->size();
  }
  if (count > max_steps) fail<SyntaxError>("a chain has at most {} steps", max_steps);
  if (!second.stretches_.empty() || first.recent_.size() + second.recent_.size() > most_recent_steps) {
    first.add_stretch(std::make_shared<const AnyChain::Steps>(std::exchange(first.recent_, {})));
    for (const auto& stretch : second.stretches_) first.add_stretch(stretch);
  }
  for (const auto& step : second.recent_) first.recent_.push_back(step);
  return first;
}

AnyExpr operator|(const AnyExpr& input, const AnyChain& chain) {
  AnyExpr result;
  const auto apply = [&](const AnyChain::Steps& steps) {
    for (const auto& step : steps) {
      try {
        result = apply_step(*step, result ? result : input);
      } catch (const SyntaxError& error) {
        fail<SyntaxError>("{}: {}", step->descriptor->name, error.what());
      } catch (const Error& error) {
        fail("{}: {}", step->descriptor->name, error.what());
      }
    }
  };
  for (const auto& stretch : chain.stretches_) apply(*stretch);
  apply(chain.recent_);
  if (!result) return input;
  return result;
}

}  // namespace onepass
