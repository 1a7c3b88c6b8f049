#include "dice.hpp"

#include "../support.hpp"
#include "examples.hpp"

namespace onepass::test {

Size Dice::size() {
  const i64 kind = between(0, 99);
  if (kind < 1) return {between(0, 2), between(0, 2)};
  if (kind < 15) return {between(1, 3), between(1, 3)};
  if (kind < 45) return {between(1, 12), between(1, 12)};
  if (kind < 60) return {4 * between(1, 12), 2 * between(1, 9)};
  if (kind < 75) return {between(13, 70), between(1, 40)};
  if (kind < 90) return {among({128, 240, 256, 512, 1024}) + between(-3, 3), between(1, 6)};
  if (kind < 95) return {between(1, 6), between(30, 300)};
  return {between(100, 300), between(60, 140)};
}

void Dice::vary(Format& format) {
  if (!one_in(3)) format.type = one_in(4) ? among({Type::u8, Type::f32}) : among(all_types);
  if (one_in(12)) format.complex = !format.complex;
  if (one_in(2) || format.complex) format.channels = static_cast<u8>(between(1, 4) * (format.complex ? 2 : 1));
  format.planar = !format.complex && one_in(5);
  format.keeps_alpha = !format.complex && !format.planar && format.channels == 4 && one_in(3);
  format.order =
      !format.complex && format.channels >= 3 && one_in(3) ? among({Order::rgb, Order::bgr}) : Order::unnamed;
}

Layout Dice::layout() {
  if (one_in(4)) return {};
  if (one_in(4)) return {.alignment = among({16, 256})};
  Layout layout{.offset = between(0, 17), .row_padding = between(0, 5), .plane_padding = between(0, 3)};
  if (!one_in(3)) return layout;
  layout.pixel_padding = one_in(3) ? between(1, 4) : 0;
  layout.by_columns = one_in(3);
  layout.reverses_x = one_in(4);
  layout.reverses_y = one_in(4);
  return layout;
}

Number Dice::number() {
  if (one_in(2)) return between(-2, one_in(4) ? 40 : 9);
  if (one_in(2)) return between(-300, 300) / 16.0;
  return among<Number>({0,     -0.0,       0.1,        127,     128,      255,       256,         -128,    32767,
                        65535, 0x1p24 + 1, 0x1p31 - 1, -0x1p31, 3e9,      -3e9,      0x1p63L - 1, -0x1p63, 1e-30,
                        1e-42, 3e38,       1e300,      -1e300,  infinity, -infinity, not_a_number});
}

std::string Dice::formula(int depth) {
  if (depth == 0)
    return among({"a", "a", "a", "a[0]", "x", "y", "width", "channel", "0", "1", "2.5", "3e9", "inf", "nan"});
  const std::string first = formula(depth - 1);
  if (one_in(3)) {
    return fmt::format(
        "{}({})", among({"-", "!", "abs", "floor", "ceil", "trunc", "round", "sqrt", "isnan", "exp", "log1p", "tan"}),
        first);
  }
  const std::string second = formula(static_cast<int>(between(0, depth - 1)));
  if (one_in(2)) return fmt::format("({}{}{})", first, among({"+", "-", "*", "/", "<", ">=", "==", "&&"}), second);
  if (one_in(2)) return fmt::format("{}({},{})", among({"min", "max", "mod", "hypot", "pow"}), first, second);
  const std::string third = formula(0);
  return fmt::format("{}({},{},{})", among({"select", "clamp", "fma"}), first, second, third);
}

Operand Dice::value(const Parameter& parameter, Operand present) {
  if (!parameter.choices.empty()) return between(0, std::ssize(parameter.choices) - 1);
  if (parameter.is_text) {
    present.text = formula(static_cast<int>(between(1, 4)));
    return present;
  }
  const std::vector<Operand>& given = values_given_to(parameter.name);
  if (!given.empty() && one_in(3)) return among(given);
  if (present.numbers.size() > 1 && !one_in(8)) {
    const i64 place = between(0, std::ssize(present.numbers) - 1);
    present.numbers[place] = number();
    return present;
  }
  std::vector<Number> numbers(one_in(4) ? between(2, 4) : 1);
  for (Number& each : numbers) each = number();
  return numbers;
}

}  // namespace onepass::test
