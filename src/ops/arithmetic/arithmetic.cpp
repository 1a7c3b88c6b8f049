// The four operations and their relatives, on real and complex elements.
#include "base/element.hpp"
#include "ops/arithmetic/scaling.hpp"
#include "ops/families.hpp"
#include "ops/operands.hpp"

namespace onepass::ops {
namespace {

enum class Operation : std::uint8_t { add, subtract, abs_diff, divide, multiply, multiply_scale, add_product };

struct Spec {
  Operation operation;
  /// Whether the operand comes first.
  bool reversed = false;
  Scaling scaling = {};
  OperandRef operand = {};
  /// For `add_product`: what the operand is multiplied by.
  OperandRef factor = {};
};

/// A type in which the operation on elements is exact, or close enough to round as the exact result would.
Scalar working_type(const Spec& spec, const Format& format, Scalar operand) {
  const Type type = format.type;
  if (!is_integer(type) || operand == Scalar::f64) return operand;
  const bool multiplies = spec.operation >= Operation::multiply;
  const bool divides = spec.operation == Operation::divide;
  const bool long_products = (multiplies || divides) && format.complex;
  if (size_of(type) == 1) return long_products ? Scalar::f64 : Scalar::f32;
  // A product that is too long for an f32 saturates, unless it is scaled down.
  const bool shrinks =
      spec.operation == Operation::multiply_scale || spec.scaling.direction == Scaling::Direction::down;
  if (size_of(type) == 2) return (multiplies && shrinks) || long_products ? Scalar::f64 : Scalar::f32;
  const bool overflows = type == Type::i64 || (type == Type::u32 && multiplies) || long_products ||
                         spec.scaling.direction == Scaling::Direction::up ||
                         (divides && spec.scaling.direction == Scaling::Direction::down);
  return overflows ? Scalar::i128 : Scalar::i64;
}

/// Channel `c` of a * b.
Value product(const Format& format, const Pixel& a, const Pixel& b, int c) {
  if (!format.complex) return a[c] * b[c];
  const int real = c & ~1;
  return c == real ? a[c] * b[c] - a[c + 1] * b[c + 1] : a[real] * b[c] + a[c] * b[real];
}

/// Channel `c` of a / b, as a dividend and a real divisor.
std::pair<Value, Value> fraction(const Format& format, const Pixel& a, const Pixel& b, int c) {
  if (!format.complex) return {a[c], b[c]};
  const int real = c & ~1;
  // Any multiple of b's conjugate makes the divisor real. One of about unit size keeps floats from overflowing.
  const Value size = max(abs(b[real]), abs(b[real + 1]));
  const Value zero = equal(size, 0);
  const auto unit = [&](const Value& part) { return is_integer(format.type) ? part : part / size; };
  const Value along = select(zero, 1, unit(b[real]));
  const Value across = select(zero, 0, unit(b[real + 1]));
  return {c == real ? a[c] * along + a[c + 1] * across : a[c] * along - a[real] * across,
          b[real] * along + b[real + 1] * across};
}

/// For integers, the product over the type's maximum, truncated.
Value scaled_product(const Value& a, const Value& b, Type type) {
  const Value product = a * b;
  if (!is_integer(type)) return product;
  const Number maximum = highest_of(type);
  if (!is_real(product.type())) return product / maximum;
  if (!a.facts().whole || !b.facts().whole || product.facts().magnitude() > 0x1p32) {
    return to_whole(product / maximum, Rounding::zero);
  }
  // The maximum is odd, so after this shift the final rounding truncates, with a margin that spares a division.
  const Value shift = Value((maximum - 1) / (2 * maximum)).like(product);
  return fma(product, 1 / maximum, product.facts().low >= 0 ? -shift : select(product < 0, shift, -shift));
}

Pixel formula(Scope& scope) {
  const auto spec = scope.options<Spec>();
  const Format& format = scope.format();
  Pixel a = scope.read(0);
  Pixel b = read_operand(scope, spec.operand);
  Pixel factor = spec.operation == Operation::add_product ? read_operand(scope, spec.factor) : b;
  const Scalar working = working_type(spec, format, factor[0].type() == Scalar::f64 ? Scalar::f64 : b[0].type());
  for (Pixel* pixel : {&a, &b, &factor}) {
    for (Value& value : *pixel) value = cast(value, working);
  }
  if (spec.reversed) std::swap(a, b);
  const auto finish = [&](const Value& exact) { return scaled(scope, spec.scaling, exact); };
  return per_channel(format.channels, [&](int c) {
    switch (spec.operation) {
      case Operation::add: return finish(a[c] + b[c]);
      case Operation::subtract: return finish(a[c] - b[c]);
      case Operation::abs_diff: return finish(abs(a[c] - b[c]));
      case Operation::multiply: return finish(product(format, a, b, c));
      case Operation::multiply_scale: return finish(scaled_product(a[c], b[c], format.type));
      case Operation::add_product: return finish(a[c] + product(format, b, factor, c));
      default: break;
    }
    const auto [dividend, divisor] = fraction(format, a, b, c);
    return scaled_quotient(scope, spec.scaling, dividend, divisor);
  });
}

AnyExpr arithmetic(const AnyExpr& input, const Arguments& arguments, Spec spec, const Operand& operand) {
  if (input.shape().complex && input.shape().type == Type::i64 && spec.operation >= Operation::divide) {
    fail("expected complex integers of at most 32 bits, got {}", to_string(input.shape()));
  }
  Draft draft(arguments.step(), Kind::map, input, formula);
  if (spec.operation != Operation::multiply_scale && spec.operation != Operation::abs_diff) {
    spec.scaling = add_scaling(draft, arguments, arguments.choice<Rounding>("rounding"));
  }
  spec.operand = draft.add_operand("value", operand);
  if (spec.operation == Operation::add_product) {
    const Type type = input.shape().type;
    spec.factor =
        arguments.has("factor") ? draft.add_operand("factor", converted(arguments["factor"], type)) : spec.operand;
  }
  return draft.finish(spec);
}

template <Operation operation, bool reversed = false>
AnyExpr with_value(const AnyExpr& input, const Arguments& arguments) {
  return arithmetic(input, arguments, {operation, reversed}, arguments["value"]);
}

AnyExpr square(const AnyExpr& input, const Arguments& arguments) {
  return arithmetic(input, arguments, {Operation::multiply}, input);
}

AnyExpr add_product(const AnyExpr& input, const Arguments& arguments) {
  const Type type = input.shape().type;
  for (const std::string_view name : {"value", "factor"}) {
    if (!arguments[name].array || holds_range(type, arguments.array(name).shape().type)) continue;
    fail("expected {} to have a type that {} holds, got {}", name, name_of(type),
         to_string(arguments.array(name).shape()));
  }
  return arithmetic(input, arguments, {Operation::add_product}, converted(arguments["value"], type));
}

std::vector<Descriptor> steps() {
  const std::vector<Parameter> exact{value_parameter, scale_parameter, rounding_parameter};
  constexpr Traits complex{.complex = true};
  return {
      {"add",
       "Adds the value.",
       exact,
       {"nppiAdd", "nppiAddC", "nppiAddDeviceC", "nppsAdd", "nppsAddC"},
       with_value<Operation::add>,
       complex},
      {"subtract",
       "Subtracts the value from the input.",
       exact,
       {"nppiSub", "nppiSubC", "nppiSubDeviceC", "nppsSub", "nppsSubC"},
       with_value<Operation::subtract>,
       complex},
      {"subtract_from",
       "Subtracts the input from the value.",
       exact,
       {"nppsSubCRev"},
       with_value<Operation::subtract, true>,
       complex},
      {"multiply",
       "Multiplies by the value.",
       exact,
       {"nppiMul", "nppiMulC", "nppiMulDeviceC", "nppsMul", "nppsMulC", "nppsMulC_Low", "nppsMul_Low"},
       with_value<Operation::multiply>,
       complex},
      {"divide",
       "Divides by the value. For integers, x / 0 saturates and 0 / 0 is the type's maximum.",
       exact,
       {"nppiDiv", "nppiDivC", "nppiDivDeviceC", "nppiDiv_Round", "nppsDiv", "nppsDivC", "nppsDiv_Round"},
       with_value<Operation::divide>,
       complex},
      {"divide_into",
       "Divides the value by the input.",
       exact,
       {"nppsDivCRev"},
       with_value<Operation::divide, true>,
       complex},
      {"multiply_scale",
       "Multiplies by the value, divides by the integer type's maximum and truncates.",
       {value_parameter},
       {"nppiMulCScale", "nppiMulDeviceCScale", "nppiMulScale"},
       with_value<Operation::multiply_scale>},
      {"abs_diff",
       "The absolute difference from the value.",
       {value_parameter},
       {"nppiAbsDiff", "nppiAbsDiffC", "nppiAbsDiffDeviceC"},
       with_value<Operation::abs_diff>},
      {"square",
       "Multiplies the input by itself.",
       {scale_parameter, rounding_parameter},
       {"nppiSqr", "nppsSqr"},
       square,
       complex},
      {"add_product",
       "Adds value * factor. Arrays may have any type that the input's type holds.",
       {value_parameter,
        {"factor", "likewise; by default the value again", "auto"},
        scale_parameter,
        rounding_parameter},
       {"nppiAddProduct", "nppiAddSquare", "nppsAddProduct", "nppsAddProductC"},
       add_product,
       complex},
  };
}

const Family family("Arithmetic", steps);

}  // namespace
}  // namespace onepass::ops
