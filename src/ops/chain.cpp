#include <fmt/format.h>
#include <fmt/ranges.h>

#include <onepass/chain.hpp>
#include <utility>

#include "ops/arguments.hpp"
#include "ops/kept_alpha.hpp"
#include "ops/registry.hpp"

namespace onepass {
namespace {

AnyExpr apply_step(const AnyChain::Step& step, const AnyExpr& given) {
  const Descriptor& descriptor = *step.descriptor;
  const ops::Arguments arguments(step);
  const AnyExpr input = descriptor.traits.takes_parts && given.parts().size() > 1 ? given : ops::as_array(given);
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
    matrix.numbers.insert(matrix.numbers.end(), row.begin(), row.end());
  }
  return matrix;
}

AnyChain::AnyChain(std::string_view step, std::vector<Argument> arguments) {
  const auto& [descriptor, defaults] = ops::find_step(step);
  Step made{descriptor, std::vector<Operand>(defaults.size())};
  for (Argument& argument : arguments) {
    Operand& slot = made.arguments[ops::find_parameter(*descriptor, argument.name)];
    if (!slot.empty()) fail<SyntaxError>("{}: the argument {} is given twice", step, argument.name);
    slot = std::move(argument.value);
  }
  for (std::size_t k = 0; k < defaults.size(); ++k) {
    if (!made.arguments[k].empty()) continue;
    const Parameter& parameter = descriptor->parameters[k];
    if (parameter.fallback.empty()) {
      fail<SyntaxError>("{}: the argument {} ({}{}{}) is missing", step, parameter.name, parameter.summary,
                        parameter.choices.empty() ? "" : ": ", fmt::join(parameter.choices, ", "));
    }
    made.arguments[k] = defaults[k];
  }
  stretches_.push_back(std::make_shared<const Steps>(1, std::make_shared<const Step>(std::move(made))));
}

AnyChain::Steps AnyChain::steps() const {
  Steps all;
  for (const auto& stretch : stretches_) all.insert(all.end(), stretch->begin(), stretch->end());
  return all;
}

AnyChain operator|(AnyChain first, const AnyChain& second) {
  constexpr std::size_t max_steps = 100000;
  std::size_t count = 0;
  for (const AnyChain* chain : {&std::as_const(first), &second}) {
    for (const auto& stretch : chain->stretches_) count += stretch->size();
  }
  if (count > max_steps) fail<SyntaxError>("a chain has at most {} steps", max_steps);
  auto& stretches = first.stretches_;
  for (auto next : second.stretches_) {
    for (; !stretches.empty() && stretches.back()->size() < 2 * next->size(); stretches.pop_back()) {
      auto merged = std::make_shared<AnyChain::Steps>(*stretches.back());
      merged->insert(merged->end(), next->begin(), next->end());
      next = std::move(merged);
    }
    stretches.push_back(std::move(next));
  }
  return first;
}

AnyExpr operator|(const AnyExpr& input, const AnyChain& chain) {
  AnyExpr result = input;
  for (const auto& step : chain.steps()) {
    try {
      result = apply_step(*step, result);
    } catch (const SyntaxError& error) {
      fail<SyntaxError>("{}: {}", step->descriptor->name, error.what());
    } catch (const Error& error) {
      fail("{}: {}", step->descriptor->name, error.what());
    }
  }
  return result;
}

}  // namespace onepass
