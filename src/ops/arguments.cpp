#include "ops/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace onepass::ops {
namespace {

i64 whole(std::string_view name, Number value, i64 low, i64 high) {
  if (value < low || value > high || value != static_cast<i64>(value)) {
    fail("expected {} to be an integer from {} to {}, got {}", name, low, high, static_cast<double>(value));
  }
  return static_cast<i64>(value);
}

}  // namespace

std::size_t Arguments::index_of(std::string_view name) const {
  const auto& parameters = step_.descriptor->parameters;
  // The linker mostly makes the two names one string, which spares comparing their letters.
  auto found = std::ranges::find_if(parameters, [&](const Parameter& each) {
    return each.name.data() == name.data() && each.name.size() == name.size();
  });
  if (found == parameters.end()) found = std::ranges::find(parameters, name, &Parameter::name);
  if (found == parameters.end()) fail("the descriptor lacks the argument {}", name);
  return found - parameters.begin();
}

const Numbers& Arguments::finite(std::string_view name, std::size_t most, std::string_view expected) const {
  const Operand& operand = (*this)[name];
  if (operand.array) fail("expected {} to be {}, got {}", name, expected, to_string(operand.array.shape()));
  if (operand.numbers.empty() || operand.numbers.size() > most) {
    fail("expected {} to be {}, got {} numbers", name, expected, operand.numbers.size());
  }
  for (const Number number : operand.numbers) {
    if (!std::isfinite(number)) fail("expected {} to be finite, got {}", name, static_cast<double>(number));
  }
  return operand.numbers;
}

double Arguments::real(std::string_view name) const { return static_cast<double>(finite(name, 1, "a number")[0]); }

i64 Arguments::integer(std::string_view name, i64 low, i64 high) const {
  return whole(name, finite(name, 1, "an integer")[0], low, high);
}

std::array<double, 2> Arguments::real_pair(std::string_view name) const {
  const Numbers& numbers = finite(name, 2, "one number or two");
  return {static_cast<double>(numbers.front()), static_cast<double>(numbers.back())};
}

Size Arguments::integer_pair(std::string_view name, i64 low, i64 high) const {
  const auto [width, height] = real_pair(name);
  return {whole(name, width, low, high), whole(name, height, low, high)};
}

Size Arguments::matrix_size(std::string_view name) const {
  const auto count = std::ssize(finite(name, SIZE_MAX, "rows of numbers"));
  const auto columns = static_cast<i64>((*this)[name].columns);
  if (columns != 0 && count % columns != 0)
    fail("{} has {} numbers, which do not fill rows of {}", name, count, columns);
  return columns == 0 ? Size{count, 1} : Size{columns, count / columns};
}

AnyExpr Arguments::array(std::string_view name) const {
  if (!(*this)[name].array) fail("expected {} to be an array, got numbers", name);
  return as_array((*this)[name].array);
}

AnyExpr as_array(const AnyExpr& expr) {
  const std::vector<std::string_view> parts = expr.parts();
  if (parts.size() > 1) fail("expected an array, got a result with the parts {}", fmt::join(parts, ", "));
  return parts.empty() ? expr : expr.part(parts[0]);
}

}  // namespace onepass::ops
