// Applies chains. A small array on the host serves both where a step takes numbers, as a filter does for its kernel,
// and where it takes an array; only the step knows which.
#include <algorithm>

#include "base/fail.hpp"
#include "base/shape.hpp"
#include "chain.hpp"
#include "streams.hpp"

namespace onepass::python {
namespace {

const PyArray* on_host(nb::handle operand) {
  if (!nb::isinstance<PyArray>(operand)) return nullptr;
  const auto& array = nb::cast<const PyArray&>(operand);
  return array.source().device == Device::cpu() ? &array : nullptr;
}

bool could_be_numbers(const Shape& shape) {
  constexpr i64 most = 1 << 16;
  return !shape.batched && (shape.channels == 1 || shape.form == Form::constant) && shape.elements() != 0 &&
         shape.elements() <= most;
}

Operand numbers_in(const Array& array) {
  wait_on_host(array, Access::read);
  const Shape& shape = array.shape();
  const Strides& strides = array.strides();
  Operand operand;
  if (shape.form == Form::image) operand.columns = shape.width;
  for (i64 y = 0; y < shape.height; ++y) {
    for (i64 x = 0; x < shape.width; ++x) {
      const std::byte* pixel =
          static_cast<std::byte*>(array.data()) + y * strides.row + x * (pixel_step(shape) + strides.gap);
      for (int c = 0; c < shape.channels; ++c)
        operand.numbers.push_back(read_element(shape.type, pixel + c * strides.plane));
    }
  }
  return operand;
}

struct Applied {
  PyExpr result;
  AnyChain step;
};

/// Bit k of `as_numbers` is for argument k.
Applied attempt(PyExpr input, const AnyChain::Step& step, const PyChain& chain, std::uint64_t as_numbers) {
  const Device device = input.sources[0]->device;
  std::vector<Argument> arguments;
  for (std::size_t k = 0; k < step.arguments.size(); ++k) {
    Operand& operand = arguments.emplace_back(Argument{step.descriptor->parameters[k].name, step.arguments[k]}).value;
    if (!operand.array) continue;
    const nb::handle given = chain.operand_for(operand.array);
    const PyArray* host = on_host(given);
    if ((as_numbers >> k & 1) != 0) {
      operand = numbers_in(host->array);
    } else if (host != nullptr && device != Device::cpu()) {
      operand = copy_to(*host, device).expr;
    } else {
      merge(input.sources, nb::cast<const PyExpr&>(given).sources);
    }
  }
  AnyChain made(step.descriptor->name, std::move(arguments));
  input.expr = input.expr | made;
  return {std::move(input), std::move(made)};
}

Applied apply_step(const PyExpr& input, const AnyChain::Step& step, const PyChain& chain) {
  std::uint64_t open = 0;
  std::uint64_t likely_numbers = 0;
  for (std::size_t k = 0; k < step.arguments.size(); ++k) {
    const AnyExpr& operand = step.arguments[k].array;
    if (!operand || on_host(chain.operand_for(operand)) == nullptr || !could_be_numbers(operand.shape())) continue;
    open |= std::uint64_t{1} << k;
    if (operand.shape().size() != input.expr.shape().size()) likely_numbers |= std::uint64_t{1} << k;
  }
  std::string reasons;
  std::uint64_t flipped = 0;
  do {
    try {
      return attempt(input, step, chain, likely_numbers ^ flipped);
    } catch (const Error& error) {
      if (reasons.find(error.what()) == std::string::npos)
        reasons += fmt::format("{}{}", reasons.empty() ? "" : "; read another way, ", error.what());
    }
    flipped = (flipped - open) & open;  // the next subset
  } while (flipped != 0);
  throw Error(reasons);
}

}  // namespace

PyExpr apply(PyExpr input, const PyChain& chain) {
  if (std::ranges::any_of(chain.operands, on_host)) {
    for (const auto& step : chain.chain.steps()) input = apply_step(input, *step, chain).result;
    return input;
  }
  input.expr = input.expr | chain.chain;
  for (const nb::object& operand : chain.operands) merge(input.sources, nb::cast<const PyExpr&>(operand).sources);
  return input;
}

AnyChain resolved(PyExpr input, const PyChain& chain) {
  AnyChain steps;
  for (const auto& step : chain.chain.steps()) {
    Applied applied = apply_step(input, *step, chain);
    input = std::move(applied.result);
    steps = std::move(steps) | applied.step;
  }
  return steps;
}

}  // namespace onepass::python
