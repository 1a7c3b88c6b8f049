#include "ops/text_value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "base/element.hpp"
#include "base/fail.hpp"

namespace onepass::ops {
namespace {
using nlohmann::json;

template <class T>
std::optional<Number> parse_as(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional<Number>(value) : std::nullopt;
}

bool append_row(const json& row, std::vector<Number>& numbers) {
  if (!row.is_array() || row.empty()) return false;
  for (const json& entry : row) {
    if (!entry.is_number()) return false;
    numbers.push_back(entry.is_number_float()      ? entry.get<double>()
                      : entry.is_number_unsigned() ? static_cast<Number>(entry.get<std::uint64_t>())
                                                   : static_cast<Number>(entry.get<i64>()));
  }
  return true;
}

Operand parse_list(const Parameter& parameter, std::string_view text) {
  const json list = json::parse(text, nullptr, false);
  Operand operand;
  if (list.is_array() && !list.empty() && list[0].is_array()) {
    operand.columns = list[0].size();
    const auto appended = [&](const json& row) {
      return row.size() == operand.columns && append_row(row, operand.numbers);
    };
    if (std::all_of(list.begin(), list.end(), appended)) return operand;
  } else if (append_row(list, operand.numbers)) {
    return operand;
  }
  fail<SyntaxError>(
      "expected {} to be a number, a list such as [1,2,3], rows of one length such as [[1,2],[3,4]], or @file; got "
      "'{:.80}'",
      parameter.name, text);
}

std::string unquoted(std::string_view text) {
  const json quoted = text.starts_with('"') ? json::parse(text, nullptr, false) : json();
  return quoted.is_string() ? quoted.get<std::string>() : std::string(text);
}

Operand parse_text(const Parameter& parameter, std::string_view text) {
  Operand operand;
  operand.text = unquoted(text);
  if (operand.text.starts_with('"')) {
    fail<SyntaxError>("expected {} to be a JSON string, got '{:.80}'", parameter.name, text);
  }
  return operand;
}

std::string print_list(std::span<const Number> numbers) {
  std::vector<std::string> texts;
  for (const Number number : numbers) {
    texts.push_back(holds(Type::i64, number) ? fmt::to_string(static_cast<i64>(number))
                                             : fmt::to_string(static_cast<double>(number)));
  }
  return fmt::to_string(fmt::join(texts, ","));
}

}  // namespace

Operand parse_value(const Parameter& parameter, std::string_view text, const ArrayLookup& lookup) {
  if (text == "auto" && parameter.fallback == "auto") return {};
  if (parameter.is_text) return parse_text(parameter, text);
  if (!parameter.choices.empty()) {
    const auto found = std::ranges::find(parameter.choices, unquoted(text));
    if (found != parameter.choices.end()) return found - parameter.choices.begin();
    fail<SyntaxError>("expected {} to be one of {}; got '{:.80}'", parameter.name, fmt::join(parameter.choices, ", "),
                      text);
  }
  if (text.starts_with('@')) {
    if (!lookup)
      fail<SyntaxError>("{}={} names an array, but parse was given no way to find arrays", parameter.name, text);
    return lookup(unquoted(text.substr(1)));
  }
  if (const auto integer = parse_as<i64>(text)) return *integer;
  if (const auto real = parse_as<double>(text)) return *real;
  return parse_list(parameter, text);
}

std::string print_value(const Parameter& parameter, const Operand& value) {
  if (value.array) return fmt::format("@{}", parameter.name);
  if (!value.text.empty()) return json(value.text).dump(-1, ' ', false, json::error_handler_t::replace);
  const std::span numbers(value.numbers);
  if (numbers.size() == 1 && value.columns == 0) {
    const bool is_choice = numbers[0] >= 0 && numbers[0] < parameter.choices.size();
    return is_choice ? std::string(parameter.choices[static_cast<std::size_t>(numbers[0])]) : print_list(numbers);
  }
  if (value.columns == 0) return fmt::format("[{}]", print_list(numbers));
  std::vector<std::string> rows;
  for (std::size_t first = 0; first + value.columns <= numbers.size(); first += value.columns) {
    rows.push_back(print_list(numbers.subspan(first, value.columns)));
  }
  return fmt::format("[[{}]]", fmt::join(rows, "],["));
}

}  // namespace onepass::ops
