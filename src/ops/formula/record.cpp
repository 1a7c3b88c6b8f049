// Records what a lambda does with its Values, and writes that as a formula's text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <onepass/steps/formula.hpp>
#include <unordered_map>

#include "base/fail.hpp"
#include "ops/formula/parser.hpp"

namespace onepass {

struct Value::Term {
  /// An operator, a function, or the whole of a leaf.
  std::string text;
  std::vector<Value> args = {};
  int depth = 0;
};

/// A term that is used twice, or that lies deep, gets a name. So the text grows no faster than the terms.
class Value::Writer {
 public:
  std::string write(std::span<const Value> results) && {
    for (const Value& result : results) count(result);
    std::vector<std::string> texts;
    for (const Value& result : results) texts.push_back(text_of(result, 0, false));
    return fmt::format("{}{}", definitions_, fmt::join(texts, ","));
  }

 private:
  static constexpr int most_levels = ops::max_formula_nesting / 4;

  struct Use {
    int count = 0;
    std::string name;
  };

  void count(const Value& value) {
    if (uses_[value.term_.get()].count++ != 0) return;
    for (const Value& arg : value.term_->args) count(arg);
  }

  std::string text_of(const Value& value, int level, bool beside_operator) {
    const Term& term = *value.term_;
    if (value.is_operand()) return term.text;
    Use& use = uses_.at(&term);
    if (!use.name.empty()) return use.name;
    const bool named = use.count > 1 || (level == most_levels && !term.args.empty());
    const bool is_operator = !term.args.empty() && std::isalpha(term.text[0]) == 0;
    std::vector<std::string> args;
    args.reserve(term.args.size());
    for (const Value& arg : term.args) args.push_back(text_of(arg, named ? 1 : level + 1, is_operator));
    std::string text = term.text;
    if (is_operator) {
      text = args.size() == 1 ? text + args[0] : args[0] + text + args[1];
    } else if (!args.empty()) {
      text += fmt::format("({})", fmt::join(args, ","));
    }
    if (!named) return is_operator && beside_operator ? "(" + text + ")" : text;
    use.name = fmt::format("t{}", ++names_);
    definitions_ += fmt::format("{}={};", use.name, text);
    return use.name;
  }

  std::unordered_map<const Term*, Use> uses_;
  std::string definitions_;
  int names_ = 0;
};

Value::Value(Term term) : term_(std::make_shared<const Term>(std::move(term))) {}

Value::Value(double number) : Value(Term{fmt::to_string(number)}) {}

Value Value::named(std::string_view name) { return Value(Term{std::string(name)}); }

Value Value::apply(std::string_view function, std::initializer_list<Value> args) {
  Term term{std::string(function), args};
  for (const Value& arg : args) term.depth = std::max(term.depth, arg.term_->depth + 1);
  // This also bounds the recursion of writing and of destruction.
  if (term.depth > ops::max_formula_cost) fail("formula: expected at most {} operations", ops::max_formula_cost);
  return Value(std::move(term));
}

Value Value::operand(std::size_t index) { return named(ops::operand_names.at(index)); }

bool Value::is_operand() const {
  const std::string_view name = std::string_view(term_->text).substr(0, term_->text.find('['));
  return std::ranges::count(ops::operand_names, name) != 0;
}

Value Value::operator[](int channel) const {
  if (!is_operand() || term_->text.ends_with(']')) fail("formula: only the lambda's own arguments have channels");
  if (channel < 0 || channel >= max_channels)
    fail("formula: expected a channel from 0 to {}, got {}", max_channels - 1, channel);
  return named(fmt::format("{}[{}]", term_->text, channel));
}

std::string Value::text_of(std::span<const Value> results) { return Writer().write(results); }

AnyChain detail::formula_step(std::string text, std::vector<Operand> operands, Operand type, bool per_channel) {
  std::vector<Argument> arguments{{"expression", {}}, {"type", std::move(type)}, {"per_channel", per_channel}};
  arguments[0].value.text = std::move(text);
  for (std::size_t k = 0; k < operands.size(); ++k)
    arguments.push_back({ops::operand_names.at(k + 1), std::move(operands[k])});
  return AnyChain("formula", std::move(arguments));
}

}  // namespace onepass
