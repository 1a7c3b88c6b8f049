// Chains: steps joined with `|`, kept as values until they meet an input.
#pragma once

#include <functional>
#include <onepass/descriptor.hpp>
#include <onepass/operand.hpp>
#include <string>
#include <vector>

namespace onepass {

struct Argument {
  std::string_view name;
  Operand value;
};

class AnyChain {
 public:
  struct Step {
    const Descriptor* descriptor;
    /// One per parameter, with the defaults filled in.
    std::vector<Operand> arguments;
  };

  AnyChain() = default;
  /// A chain of one step. An empty operand stands for the argument's default.
  explicit AnyChain(std::string_view step, std::initializer_list<Argument> arguments = {});
  explicit AnyChain(std::string_view step, std::vector<Argument> arguments);

  using Steps = std::vector<std::shared_ptr<const Step>>;

  Steps steps() const;
  friend AnyChain operator|(AnyChain first, const AnyChain& second);
  friend AnyExpr operator|(const AnyExpr& input, const AnyChain& chain);

 private:
  void add_stretch(std::shared_ptr<const Steps> stretch);

  /// Copies share these. Each is at most half as long as the one before, so `chain = chain | step` copies little.
  std::vector<std::shared_ptr<const Steps>> stretches_;
  /// The last few steps, which in most chains are all.
  Steps recent_;
};

AnyExpr operator|(const AnyExpr& input, const AnyChain& chain);

/// Finds the array that `@name` stands for.
using ArrayLookup = std::function<AnyExpr(const std::string& name)>;

/// Reads `name key=value ... | name ...`.
AnyChain parse(std::string_view text, const ArrayLookup& lookup = {});
/// The text form, with `@key` in place of each array.
std::string to_string(const AnyChain& chain);

/// A chain whose effect on types is known. Each rule maps the input's type to `Rule::Output<Input>`.
template <class... Rules>
class Chain : public AnyChain {
 public:
  using AnyChain::AnyChain;
  explicit Chain(AnyChain erased) : AnyChain(std::move(erased)) {}
};

namespace detail {
template <class Input, class... Rules>
struct After {
  using Result = Input;
};

template <class Input, class Rule, class... Rules>
struct After<Input, Rule, Rules...> {
  static_assert(
      requires { Input::format; } || requires { Rule::takes_parts; },
      "onepass: a result with several parts ends a chain");
  static_assert(Rule::template accepts<Input>, "onepass: this step does not take this element type, layout or form");
  using Result = typename After<typename Rule::template Output<Input>, Rules...>::Result;
};

struct KeepsType {
  template <class Input>
  static constexpr bool accepts = true;
  template <class Input>
  using Output = Input;
};

struct OnImages : KeepsType {
  template <class Input>
  static constexpr bool accepts = Input::format.form == Form::image;
};
}  // namespace detail

using PointStep = Chain<detail::KeepsType>;
using ImageStep = Chain<detail::OnImages>;

template <class... First, class... Second>
Chain<First..., Second...> operator|(Chain<First...> first, const Chain<Second...>& second) {
  return Chain<First..., Second...>(AnyChain(std::move(first)) | static_cast<const AnyChain&>(second));
}

template <Typed E, class... Rules>
auto operator|(const E& input, const Chain<Rules...>& chain) {
  using Result = typename detail::After<ResultOf<E>, Rules...>::Result;
  return Expr<Result>(as_expr(input).erased() | static_cast<const AnyChain&>(chain));
}

template <Typed E>
AnyExpr operator|(const E& input, const AnyChain& chain) {
  return as_expr(input).erased() | chain;
}

}  // namespace onepass
