#include "ops/formula/parser.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <numbers>
#include <span>

#include "base/fail.hpp"
#include "ops/formula/functions.hpp"

namespace onepass::ops {
namespace {

constexpr std::array<std::string_view, 5> coordinate_names{"x", "y", "width", "height", "channel"};
constexpr std::array<std::pair<std::string_view, double>, 3> named_numbers{
    {{"pi", std::numbers::pi}, {"inf", INFINITY}, {"nan", NAN}}};

/// With their precedences. One that starts another comes after it.
constexpr std::array<std::pair<std::string_view, int>, 12> infixes{{{"||", 1},
                                                                    {"&&", 2},
                                                                    {"==", 3},
                                                                    {"!=", 3},
                                                                    {"<=", 4},
                                                                    {">=", 4},
                                                                    {"<", 4},
                                                                    {">", 4},
                                                                    {"+", 5},
                                                                    {"-", 5},
                                                                    {"*", 6},
                                                                    {"/", 6}}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  ParsedFormula parse() && {
    while (definition()) expect(";");
    do {
      add({Term::Kind::result, 0, {expression()}});
      if (++formula_.results > max_channels) refuse(fmt::format("at most {} results", max_channels));
    } while (take(","));
    if (!next().empty()) refuse("an operator");
    return std::move(formula_);
  }

 private:
  [[noreturn]] void refuse(std::string_view expected) {
    fail<SyntaxError>("expected {} at character {} of the expression", expected, text_.size() - next().size() + 1);
  }

  std::string_view next() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_;
  }

  bool take(std::string_view mark) {
    const bool found = next().starts_with(mark);
    if (found) rest_.remove_prefix(mark.size());
    return found;
  }

  void expect(std::string_view mark) {
    if (!take(mark)) refuse(fmt::format("'{}'", mark));
  }

  /// Empty if none comes next.
  std::string_view name() {
    if (next().empty() || !is_letter(rest_[0])) return {};
    const std::string_view word(rest_.begin(),
                                std::ranges::find_if(rest_, [](char c) { return !is_letter(c) && !is_digit(c); }));
    rest_.remove_prefix(word.size());
    return word;
  }

  template <class T>
  T digits(std::string_view expected) {
    T value{};
    if (next().empty() || !(is_digit(rest_[0]) || rest_[0] == '.')) refuse(expected);
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) refuse(error == std::errc::result_out_of_range ? "a number within range" : expected);
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  // The length of the text keeps the count of terms within an i16.
  i16 add(const Term& term) {
    formula_.terms.push_back(term);
    return static_cast<i16>(formula_.terms.size() - 1);
  }

  i16 number(double value) {
    if (formula_.numbers.size() == max_formula_numbers) refuse(fmt::format("at most {} numbers", max_formula_numbers));
    formula_.numbers.push_back(value);
    return add({Term::Kind::number, 0, {static_cast<i16>(formula_.numbers.size() - 1)}});
  }

  i16 call(std::string_view name, const std::vector<i16>& args) {
    const auto functions = formula_functions();
    const auto found = std::ranges::find_if(
        functions, [&](const FormulaFunction& each) { return each.name == name && each.arity == std::ssize(args); });
    if (found == functions.end()) {
      const auto named = std::ranges::find(functions, name, &FormulaFunction::name);
      if (named == functions.end()) fail<SyntaxError>("unknown function '{:.80}'", name);
      fail<SyntaxError>("expected {} argument(s) of {}, got {}", named->arity, name, args.size());
    }
    formula_.cost += found->cost;
    if (formula_.cost > max_formula_cost) refuse(fmt::format("at most {} operations", max_formula_cost));
    Term term{Term::Kind::call, static_cast<u8>(found - functions.begin())};
    std::ranges::copy(args, term.args.begin());
    return add(term);
  }

  bool definition() {
    const std::string_view start = rest_;
    const std::string_view word = name();
    if (word.empty() || take("==") || !take("=")) {
      rest_ = start;
      return false;
    }
    const i16 term = expression();
    defined_[word] = term;
    return true;
  }

  i16 expression(int precedence = 1) {
    for (i16 left = prefixed();;) {
      const auto* infix =
          std::ranges::find_if(infixes, [&](const auto& each) { return next().starts_with(each.first); });
      if (infix == infixes.end() || infix->second < precedence) return left;
      take(infix->first);
      left = call(infix->first, {left, expression(infix->second + 1)});
    }
  }

  /// The number that `term` is, if it was written after the first `earlier` terms, and so nothing else uses it.
  double* own_number(i16 term, std::size_t earlier) {
    const Term& found = formula_.terms[term];
    return static_cast<std::size_t>(term) >= earlier && found.kind == Term::Kind::number
               ? &formula_.numbers[found.args[0]]
               : nullptr;
  }

  i16 prefixed() {
    if (++nesting_ > max_formula_nesting) refuse(fmt::format("at most {} levels of nesting", max_formula_nesting));
    const i16 term = take("-") ? negation() : take("!") ? call("!", {prefixed()}) : power();
    --nesting_;
    return term;
  }

  // A sign is part of its number, or else changing it would compile another kernel.
  i16 negation() {
    const std::size_t earlier = formula_.terms.size();
    const i16 term = prefixed();
    double* value = own_number(term, earlier);
    if (value == nullptr) return call("-", {term});
    *value = -*value;
    return term;
  }

  i16 power() {
    const i16 base = primary();
    if (!take("**")) return base;
    const std::size_t earlier = formula_.terms.size();
    const i16 exponent = prefixed();
    const double* value = own_number(exponent, earlier);
    return value != nullptr && *value == 2 ? call("*", {base, base}) : call("pow", {base, exponent});
  }

  i16 primary() {
    if (take("(")) {
      const i16 term = expression();
      expect(")");
      return term;
    }
    const std::string_view word = name();
    if (word.empty()) return number(digits<double>("a number, a name or '('"));
    if (!take("(")) return named(word);
    std::vector<i16> args{expression()};
    while (take(",")) args.push_back(expression());
    expect(")");
    return call(word, args);
  }

  i16 named(std::string_view word) {
    if (const auto found = defined_.find(word); found != defined_.end()) return found->second;
    if (const auto* found = std::ranges::find(operand_names, word); found != operand_names.end()) {
      i16 channel = Term::own_channel;
      if (take("[")) {
        channel = digits<i16>("a channel's index");
        expect("]");
      }
      return add({Term::Kind::operand, static_cast<u8>(found - operand_names.begin()), {channel}});
    }
    if (const auto* found = std::ranges::find(coordinate_names, word); found != coordinate_names.end()) {
      return add({Term::Kind::coordinate, static_cast<u8>(found - coordinate_names.begin())});
    }
    for (const auto& [known, value] : named_numbers) {
      if (word == known) return number(value);
    }
    fail<SyntaxError>("unknown name '{:.80}'; the input is a, and the operands are b to h", word);
  }

  std::string_view text_;
  std::string_view rest_;
  ParsedFormula formula_;
  std::map<std::string_view, i16> defined_;
  int nesting_ = 0;
};

}  // namespace

ParsedFormula parse_formula(std::string_view text) {
  if (text.size() > max_formula_length) {
    fail<SyntaxError>("expected an expression of at most {} characters, got {}", max_formula_length, text.size());
  }
  return Parser(text).parse();
}

}  // namespace onepass::ops
