// A node under construction, and the operands that steps share.
#pragma once

#include "graph/scope.hpp"
#include "ops/arguments.hpp"

namespace onepass::ops {

using graph::Kind;
using graph::Scope;
using ir::per_channel;
using ir::Pixel;
using ir::Scalar;
using ir::Value;

/// How a formula finds an operand. It goes in the node's options.
struct OperandRef {
  enum class From : std::uint8_t {
    /// A number per channel, which the input's type holds.
    elements,
    /// A number per channel, which it does not.
    reals,
    array,
    constant,
    /// A vector with an element per channel, or just one.
    channel_list,
    scalar_list,
  };
  From from = From::elements;
  /// The first number's slot, or the input.
  u8 index = 0;
};

class Draft {
 public:
  /// The node starts with the input's shape.
  Draft(std::string_view step, Kind kind, const AnyExpr& input, graph::Formula formula);

  graph::Node node;

  /// These return the index by which a formula finds what was added.
  int add_input(const AnyExpr& input);
  int add_number(Number number);
  /// Checks the operand against input 0.
  OperandRef add_operand(std::string_view name, const Operand& operand);

  /// A vector that gains rows becomes an image.
  void resize(Size size);
  void set_channels(int channels, Order order);

  template <class Options>
  AnyExpr finish(const Options& options) {
    node.options.set(options);
    return finish();
  }
  AnyExpr finish() { return graph::make_expr(std::move(node)); }

 private:
  OperandRef add_numbers(std::string_view name, const Operand& operand);
  OperandRef add_array(std::string_view name, const AnyExpr& array);
};

/// A value per channel of input 0: in its carrier, or in f64 if its integer type may not hold the operand.
Pixel read_operand(Scope& scope, OperandRef operand);

/// For steps that look beyond their own pixel.
void require_image(const Shape& shape);
/// An array that goes with a batch is either a batch of the same length or one for all.
void require_same_items(std::string_view name, const Shape& operand, const Shape& input);

/// A weighted mean cannot leave the input's range, so an integer needs no clamp.
Value mean_to_element(const Value& mean, Type type);

}  // namespace onepass::ops
