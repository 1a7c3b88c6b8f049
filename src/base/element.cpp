#include "base/element.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace onepass {

static_assert(std::numeric_limits<Number>::digits >= 64, "Number must hold every i64");

std::string_view name_of(Type type) { return type_names.at(static_cast<std::size_t>(type)); }

int size_of(Type type) {
  return visit_type(type, [](auto element) { return static_cast<int>(sizeof(element)); });
}

Number highest_of(Type type) {
  return visit_type(type, []<class T>(T) -> Number {
    if constexpr (std::is_integral_v<T>) return std::numeric_limits<T>::max();
    return std::numeric_limits<Number>::infinity();
  });
}

Number lowest_of(Type type) {
  const bool is_unsigned = type == Type::u8 || type == Type::u16 || type == Type::u32;
  return is_unsigned ? 0 : -highest_of(type) - 1;
}

bool holds(Type type, Number value) {
  return !is_integer(type) || (value >= lowest_of(type) && value <= highest_of(type) && value == std::rint(value));
}

Number read_element(Type type, const void* element) {
  return visit_type(type, [&]<class T>(T value) -> Number {
    std::memcpy(&value, element, sizeof value);
    if constexpr (is_half<T>) {
      return widen(value);
    } else {
      return value;
    }
  });
}

namespace {
// Rounding to odd first keeps a second rounding, to a narrower float, correct.
float rounded_to_odd(Number value) {
  const auto nearest = static_cast<float>(value);
  if (nearest == value || std::isnan(value)) return nearest;
  return std::bit_cast<float>((std::bit_cast<u32>(nearest) - (std::abs(nearest) > std::abs(value) ? 1 : 0)) | 1);
}
}  // namespace

void write_element(Type type, Number value, void* element) {
  visit_type(type, [&]<class T>(T stored) {
    if constexpr (is_half<T>) {
      stored = narrow<T>(rounded_to_odd(value));
    } else if constexpr (std::is_integral_v<T>) {
      stored =
          std::isnan(value) ? T{} : static_cast<T>(std::clamp(std::rint(value), lowest_of(type), highest_of(type)));
    } else {
      stored = static_cast<T>(value);
    }
    std::memcpy(element, &stored, sizeof stored);
  });
}

}  // namespace onepass
