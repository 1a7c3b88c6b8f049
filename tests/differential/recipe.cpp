#include "recipe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cfloat>
#include <cmath>

#include "../support.hpp"
#include "base/element.hpp"
#include "ops/text_value.hpp"

namespace onepass::test {
namespace {

std::uint64_t mixed(std::initializer_list<i64> words) {
  std::uint64_t hash = 0;
  for (const i64 word : words) {
    for (int round = 0; round < 2; ++round) {
      hash = (hash + word + 1) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 29;
    }
  }
  return hash;
}

Number extreme(Type type, std::uint64_t pick) {
  const Number limit = type == Type::f16 ? 65504 : type == Type::f64 ? DBL_MAX : 3.38e38;
  const Number tiny = type == Type::f16 ? 0x1p-24 : type == Type::f64 ? DBL_TRUE_MIN : 0x1p-133;
  const Number near_top = highest_of(type) - 1;
  const std::array<Number, 14> values{not_a_number, infinity, -infinity, limit, -limit, tiny,     0,
                                      -0.0,         1,        -1,        3e9,   -3e9,   near_top, 0.5};
  return values.at(pick % values.size());
}

std::string to_string(const Layout& layout) {
  std::string text;
  for (const auto& [name, value] :
       std::initializer_list<std::pair<const char*, i64>>{{"offset", layout.offset},
                                                          {"pixel_padding", layout.pixel_padding},
                                                          {"row_padding", layout.row_padding},
                                                          {"plane_padding", layout.plane_padding},
                                                          {"alignment", layout.alignment == 1 ? 0 : layout.alignment},
                                                          {"by_columns", layout.by_columns},
                                                          {"reverses_x", layout.reverses_x},
                                                          {"reverses_y", layout.reverses_y},
                                                          {"repeats_rows", layout.repeats_rows}}) {
    if (value != 0) text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  }
  return text.empty() ? "dense" : text;
}

std::string to_string(const Source& source) {
  constexpr i64 most_shown = 24;
  const Shape& shape = source.shape;
  std::vector<double> values;
  for (i64 k = 0; k < std::min(shape.elements(), most_shown); ++k) {
    const i64 pixel = k / shape.channels;
    const i64 row = pixel / shape.width;
    values.push_back(static_cast<double>(
        source.at(pixel % shape.width, row % shape.height, static_cast<int>(k % shape.channels), row / shape.height)));
  }
  return fmt::format("{}; {}; {}{}", to_string(shape), to_string(source.layout), fmt::join(values, " "),
                     shape.elements() > most_shown ? " ..." : "");
}

std::string to_string(const Line& line) {
  if (line.source) return to_string(*line.source);
  if (line.step == nullptr) return fmt::format("@{}.{}", line.input, line.part);
  std::string text = fmt::format("@{} | {}", line.input, line.step->name);
  for (const auto& [parameter, value, array] : line.settings) {
    text += fmt::format(" {}={}", parameter->name,
                        array == no_line ? ops::print_value(*parameter, value) : fmt::format("@{}", array));
  }
  return text;
}

}  // namespace

Number Source::at(i64 x, i64 y, int channel, i64 item) const {
  if (layout.repeats_rows) y = 0;
  const std::uint64_t hash = mixed({seed, x, y, channel, first_item + item});
  const auto between = [&](Number low, Number high) {
    return stored(shape.type, low + (high - low) * 0x1p-64L * hash);
  };
  const bool integer = is_integer(shape.type);
  if (values == Values::few) return hash % 4;
  if (values == Values::wide)
    return integer ? between(lowest_of(shape.type), highest_of(shape.type)) : between(-3e2, 3e2);
  if (values == Values::extreme && hash % (1 + seed % 8) == 0)
    return stored(shape.type, extreme(shape.type, hash >> 16));
  if (typical->pattern != nullptr) return stored(shape.type, typical->pattern(x, y, channel, shape.size()));
  const auto [low, high] = typical->range.value_or(std::array{0.0, is_integer(typical->type) || integer ? 255.0 : 1.0});
  return between(low, high);
}

AnyExpr build(const Line& line, const std::vector<AnyExpr>& earlier) {
  if (line.step == nullptr) return earlier.at(line.input).part(line.part);
  std::vector<Argument> arguments;
  arguments.reserve(line.settings.size());
  for (const auto& [parameter, value, array] : line.settings)
    arguments.push_back({parameter->name, array == no_line ? value : Operand(earlier.at(array))});
  return earlier.at(line.input) | AnyChain(line.step->name, std::move(arguments));
}

std::vector<AnyExpr> build(const Recipe& recipe, const std::function<Array(int)>& array_of) {
  std::vector<AnyExpr> exprs;
  exprs.reserve(recipe.lines.size());
  for (const Line& line : recipe.lines)
    exprs.push_back(line.source ? AnyExpr(array_of(static_cast<int>(exprs.size()))) : build(line, exprs));
  std::vector<AnyExpr> results;
  results.reserve(recipe.results.size());
  for (const int result : recipe.results) results.push_back(exprs.at(result));
  return results;
}

std::vector<AnyExpr> build(const Recipe& recipe) {
  return build(recipe, [&](int line) { return placeholder(recipe.lines[line].source->shape); });
}

Array placeholder(const Shape& shape) {
  static const Array& memory = *new Array(Array::zeros({}, Stream(Device::cpu())));
  return memory.alias(shape, Strides::dense(shape), memory.data());
}

Recipe pruned(Recipe recipe) {
  const auto for_each_use = [](Line& line, const auto& visit) {
    if (!line.source) visit(line.input);
    for (Setting& setting : line.settings) {
      if (setting.line != no_line) visit(setting.line);
    }
  };
  std::vector<bool> needed(recipe.lines.size());
  for (const int result : recipe.results) needed[result] = true;
  for (auto k = std::ssize(recipe.lines) - 1; k >= 0; --k) {
    if (needed[k]) for_each_use(recipe.lines[k], [&](int used) { needed[used] = true; });
  }
  std::vector<Line> kept;
  std::vector<int> moved(recipe.lines.size(), no_line);
  for (std::size_t k = 0; k < recipe.lines.size(); ++k) {
    if (!needed[k]) continue;
    moved[k] = static_cast<int>(kept.size());
    for_each_use(kept.emplace_back(std::move(recipe.lines[k])), [&](int& used) { used = moved[used]; });
  }
  recipe.lines = std::move(kept);
  for (int& result : recipe.results) result = moved[result];
  if (recipe.overwritten != no_line) recipe.overwritten = moved[recipe.overwritten];
  return recipe;
}

std::string to_string(const Recipe& recipe) {
  constexpr std::array calls{"run", "run_into", "prepare", "run_list"};
  std::string text;
  for (std::size_t k = 0; k < recipe.lines.size(); ++k)
    text += fmt::format("  @{} = {}\n", k, to_string(recipe.lines[k]));
  text += fmt::format("  {} @{}", calls.at(static_cast<int>(recipe.call)), fmt::join(recipe.results, " @"));
  if (recipe.call == Call::run) return text;
  for (const Layout& layout : recipe.destinations) text += "; into " + to_string(layout);
  return recipe.overwritten == no_line ? text
                                       : fmt::format("{}; over @{} + {}", text, recipe.overwritten, recipe.shift);
}

}  // namespace onepass::test
