#include "ops/text_value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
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

std::optional<Number> parse_number(std::string_view text) {
  const std::optional<Number> integer = parse_as<i64>(text);
  return integer ? integer : parse_as<double>(text);
}

/// Unlike JSON's lists, these may hold inf and nan.
class ListReader {
 public:
  explicit ListReader(std::string_view text) : rest_(text) {}

  bool read(Operand& operand) {
    return take('[') && (take('[') ? rows(operand) : row(operand.numbers)) && rest_.empty();
  }

 private:
  bool take(char mark) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    const bool found = rest_.starts_with(mark);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  bool row(Numbers& numbers) {
    do {
      if (take(']')) return false;
      const std::string_view word = rest_.substr(0, rest_.find_first_of(",] \t\r\n"));
      const std::optional<Number> number = parse_number(word);
      if (!number) return false;
      numbers.push_back(*number);
      rest_.remove_prefix(word.size());
    } while (take(','));
    return take(']');
  }

  bool rows(Operand& operand) {
    if (!row(operand.numbers)) return false;
    operand.columns = operand.numbers.size();
    for (std::size_t count = 2; take(','); ++count) {
      if (!take('[') || !row(operand.numbers) || operand.numbers.size() != count * operand.columns) return false;
    }
    return take(']');
  }

  std::string_view rest_;
};

Operand parse_list(const Parameter& parameter, std::string_view text) {
  if (Operand operand; ListReader(text).read(operand)) return operand;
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
    const bool negative_zero = number == 0 && std::signbit(number);
    texts.push_back(negative_zero              ? "-0.0"
                    : holds(Type::i64, number) ? fmt::to_string(static_cast<i64>(number))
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
      fail<SyntaxError>("{}={:.80} names an array, but parse was given no way to find arrays", parameter.name, text);
    return lookup(unquoted(text.substr(1)));
  }
  if (const auto number = parse_number(text)) return *number;
  return parse_list(parameter, text);
}

std::string print_value(const Parameter& parameter, const Operand& value) {
  if (value.array) return fmt::format("@{}", parameter.name);
  if (!value.text.empty()) return json(value.text).dump(-1, ' ', false, json::error_handler_t::replace);
  const std::span numbers(value.numbers.begin(), value.numbers.end());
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
