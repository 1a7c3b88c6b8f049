// Chains to and from their text form.
#include <onepass/chain.hpp>

#include "base/fail.hpp"
#include "ops/registry.hpp"
#include "ops/text_value.hpp"

namespace onepass {
namespace {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(spaces), rest_.size()));
    return rest_.empty();
  }

  bool take(char mark) {
    const bool found = !at_end() && rest_.front() == mark;
    if (found) rest_.remove_prefix(1);
    return found;
  }

  std::string_view name() { return token("|="); }
  std::string_view value() { return token("|"); }

 private:
  static constexpr std::string_view spaces = " \t\r\n";

  /// Up to a space or one of `stops`, outside brackets and quotes.
  std::string_view token(std::string_view stops) {
    at_end();
    std::size_t length = 0;
    bool quoted = false;
    for (int depth = 0; length < rest_.size(); ++length) {
      const char c = rest_[length];
      if (quoted && c == '\\') {
        ++length;
      } else if (c == '"') {
        quoted = !quoted;
      } else if (!quoted) {
        if (stops.find(c) != std::string_view::npos || (depth <= 0 && spaces.find(c) != std::string_view::npos)) break;
        depth += c == '[' ? 1 : c == ']' ? -1 : 0;
      }
    }
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

AnyChain parse_step(Scanner& scanner, const ArrayLookup& lookup) {
  const std::string_view step = scanner.name();
  if (step.empty()) fail<SyntaxError>("expected a step's name, as in 'gray | resize width=64 height=64'");
  const Descriptor& descriptor = *ops::find_step(step).descriptor;
  std::vector<Argument> arguments;
  for (std::string_view key = scanner.name(); !key.empty(); key = scanner.name()) {
    if (!scanner.take('='))
      fail<SyntaxError>("{}: expected key=value, or | before another step; got '{:.80}'", step, key);
    const Parameter& parameter = descriptor.parameters[ops::find_parameter(descriptor, key)];
    try {
      arguments.push_back({key, ops::parse_value(parameter, scanner.value(), lookup)});
    } catch (const SyntaxError& error) {
      fail<SyntaxError>("{}: {}", step, error.what());
    }
  }
  if (scanner.take('=')) fail<SyntaxError>("{}: expected an argument's name before '='", step);
  return AnyChain(step, std::move(arguments));
}

}  // namespace

AnyChain parse(std::string_view text, const ArrayLookup& lookup) {
  Scanner scanner(text);
  AnyChain chain;
  do {
    chain = std::move(chain) | parse_step(scanner, lookup);
  } while (scanner.take('|'));
  return chain;
}

std::string to_string(const AnyChain& chain) {
  std::string text;
  for (const auto& step : chain.steps()) {
    text += fmt::format("{}{}", text.empty() ? "" : " | ", step->descriptor->name);
    for (std::size_t k = 0; k < step->arguments.size(); ++k) {
      if (step->arguments[k].empty()) continue;
      const Parameter& parameter = step->descriptor->parameters[k];
      const std::string value = ops::print_value(parameter, step->arguments[k]);
      if (value != parameter.fallback) text += fmt::format(" {}={}", parameter.name, value);
    }
  }
  return text;
}

}  // namespace onepass
