#include "ops/draft.hpp"

#include <algorithm>

#include "base/element.hpp"
#include "ops/linear_algebra/broadcast.hpp"
#include "ops/operands.hpp"

namespace onepass::ops {
using From = OperandRef::From;

namespace {

[[noreturn]] void fail_count(std::string_view name, const Shape& input, const std::string& got) {
  if (!input.complex) fail("expected {} to be 1 number or one per channel ({}), got {}", name, input.channels, got);
  fail("expected {} to be a real number, a pair [real,imaginary] or a pair per channel ({}), got {}", name,
       channels_of(input), got);
}

}  // namespace

Draft::Draft(std::string_view step, Kind kind, const AnyExpr& input, graph::Formula formula)
    : node{.kind = kind, .shape = input.shape(), .step = step, .formula = formula} {
  add_input(input);
}

int Draft::add_input(const AnyExpr& input) {
  node.inputs.push_back(input.node());
  return static_cast<int>(node.inputs.size()) - 1;
}

int Draft::add_number(Number number) {
  constexpr std::size_t typical_count = 8;
  if (node.numbers.empty()) node.numbers.reserve(typical_count);
  node.numbers.push_back(number);
  return static_cast<int>(node.numbers.size()) - 1;
}

OperandRef Draft::add_operand(std::string_view name, const Operand& operand) {
  if (!operand.array) return add_numbers(name, operand);
  const Shape& input = node.inputs[0]->shape;
  return add_array(name, broadcast_operand(like_input(operand.array, input), input));
}

OperandRef Draft::add_numbers(std::string_view name, const Operand& operand) {
  const Shape& input = node.inputs[0]->shape;
  const std::size_t count = operand.numbers.size();
  if (operand.columns != 0) fail("expected {} to be a number or a list of them, got a matrix", name);
  if (count != 1 && count != input.channels && !(input.complex && count == 2)) {
    fail_count(name, input, std::to_string(count));
  }
  OperandRef ref{From::elements, static_cast<u8>(node.numbers.size())};
  for (std::size_t channel = 0; channel < input.channels; ++channel) {
    const Number number = input.complex && count == 1 && channel % 2 != 0 ? 0 : operand.numbers[channel % count];
    if (!holds(input.type, number)) {
      if (input.type == Type::i64) fail("expected {} to be an i64, got {}", name, static_cast<double>(number));
      ref.from = From::reals;
    }
    add_number(is_integer(input.type) ? number + 0 : number);  // integers have no -0
  }
  return ref;
}

OperandRef Draft::add_array(std::string_view name, const AnyExpr& array) {
  const Shape& input = node.inputs[0]->shape;
  const Shape& shape = array.shape();
  const auto mismatch = [&] {
    fail("expected {} to match the input ({}), got {}", name, to_string(input), to_string(shape));
  };
  require_same_items(name, shape, input);
  if (channels_of(shape) != 1 && channels_of(shape) != channels_of(input)) mismatch();
  if (shape.complex && !input.complex) mismatch();
  if (shape.order != Order::unnamed && input.order != Order::unnamed && shape.order != input.order) mismatch();
  if (input.type == Type::i64 && !is_integer(shape.type)) mismatch();

  From from = From::array;
  if (shape.form == Form::constant) {
    from = From::constant;
  } else if (shape.form == Form::vector && channels_of(shape) == 1 &&
             (input.form != Form::vector || shape.width == 1)) {
    if (shape.width != 1 && shape.width != channels_of(input)) fail_count(name, input, to_string(shape));
    from = shape.width == 1 ? From::scalar_list : From::channel_list;
  } else if (shape.size() != input.size() || shape.type != input.type) {
    mismatch();
  }
  return {from, static_cast<u8>(add_input(array))};
}

void Draft::resize(Size size) {
  node.shape.width = size.width;
  node.shape.height = size.height;
  if (size.height != 1) node.shape.form = Form::image;
}

void Draft::set_channels(int channels, Order order) {
  node.shape.channels = static_cast<u8>(channels);
  node.shape.order = order;
  node.shape.planar = node.shape.complex = node.shape.keeps_alpha = false;
}

Pixel read_operand(Scope& scope, OperandRef operand) {
  const Format& input = scope.format(0);
  if (operand.from == From::elements || operand.from == From::reals) {
    return per_channel(input.channels, [&](int c) {
      return operand.from == From::reals ? scope.number(operand.index + c, Scalar::f64)
                                         : scope.element(operand.index + c, input.type);
    });
  }
  const Format& format = scope.format(operand.index);
  const Scalar carrier = holds_range(input.type, format.type) ? ir::carrier_of(input.type) : Scalar::f64;
  Pixel values;
  if (operand.from == From::channel_list) {
    for (int c = 0; c < channels_of(input); ++c) {
      std::ranges::copy(scope.read(operand.index, c, 0), std::back_inserter(values));
    }
  } else {
    values = operand.from == From::array ? scope.read(operand.index) : scope.read(operand.index, 0, 0);
  }
  const int spread = input.complex && !format.complex ? 2 : 1;
  return per_channel(input.channels, [&](int c) {
    return c % spread != 0 ? scope.constant(carrier, 0) : cast(values[c / spread % values.size()], carrier);
  });
}

void require_image(const Shape& shape) {
  if (shape.form == Form::constant || shape.width == 0 || shape.height == 0) {
    fail("expected an image with at least one pixel, got {}", to_string(shape));
  }
  if (shape.width > max_image_side) fail("expected a width of at most {}, got {}", max_image_side, shape.width);
}

void require_same_items(std::string_view name, const Shape& operand, const Shape& input) {
  if (operand.batched && (!input.batched || operand.items != input.items)) {
    fail("expected {} to have as many items as the input ({}), got {}", name, to_string(input), to_string(operand));
  }
}

Value mean_to_element(const Value& mean, Type type) {
  return to_element(is_integer(type) ? assume(mean, lowest_of(type), highest_of(type)) : mean, type);
}

}  // namespace onepass::ops
