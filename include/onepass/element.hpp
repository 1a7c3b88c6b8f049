// The element types that arrays store.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace onepass {

using u8 = std::uint8_t;
using i8 = std::int8_t;
using u16 = std::uint16_t;
using i16 = std::int16_t;
using u32 = std::uint32_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using f32 = float;
using f64 = double;

/// IEEE binary16, for storage.
struct f16 {
  u16 bits;
};

/// The upper half of an f32, for storage.
struct bf16 {
  u16 bits;
};

/// A complex element of any of these types. `std::complex` serves as well.
template <class T>
struct Complex {
  using value_type = T;
  T real;
  T imaginary;
  bool operator==(const Complex&) const = default;
};

template <class T>
inline constexpr bool is_complex = requires {
  typename T::value_type;
};

/// Holds a value of any element type exactly, i64 included.
using Number = long double;

enum class Type : std::uint8_t { u8, i8, u16, i16, u32, i32, i64, f16, bf16, f32, f64 };

namespace detail {
template <class T, class... Candidates>
constexpr Type position_among() {
  static_assert((std::is_same_v<T, Candidates> || ...), "onepass: not an element type");
  int position = 0;
  (void)((std::is_same_v<T, Candidates> || (++position, false)) || ...);
  return static_cast<Type>(position);
}
}  // namespace detail

template <class T>
inline constexpr Type type_of = detail::position_among<T, u8, i8, u16, i16, u32, i32, i64, f16, bf16, f32, f64>();

/// A complex element has the type of its parts.
template <class T>
requires is_complex<T>
inline constexpr Type type_of<T> = type_of<typename T::value_type>;

constexpr bool is_integer(Type type) { return type <= Type::i64; }
std::string_view name_of(Type type);
int size_of(Type type);

Number read_element(Type type, const void* element);
/// Rounds half to even and saturates, as `convert` does.
void write_element(Type type, Number value, void* element);

}  // namespace onepass
