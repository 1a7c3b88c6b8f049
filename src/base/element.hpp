// What the library knows about each element type.
#pragma once

#include <fp16.h>

#include <array>
#include <bit>
#include <onepass/element.hpp>

namespace onepass {

inline constexpr std::array<std::string_view, 11> type_names{"u8",  "i8",  "u16",  "i16", "u32", "i32",
                                                             "i64", "f16", "bf16", "f32", "f64"};

/// Infinite for floats.
Number lowest_of(Type type);
Number highest_of(Type type);
/// Full brightness, and an opaque alpha.
inline Number white_of(Type type) { return is_integer(type) ? highest_of(type) : 1; }
/// Whether an integer type holds `value` exactly. Floats hold anything, after rounding.
bool holds(Type type, Number value);

/// Whether `type` holds every value of `other`. Floats hold anything, after rounding.
inline bool holds_range(Type type, Type other) {
  return !is_integer(type) || (lowest_of(other) >= lowest_of(type) && highest_of(other) <= highest_of(type));
}

inline float widen(f16 value) { return fp16_ieee_to_fp32_value(value.bits); }
inline float widen(bf16 value) { return std::bit_cast<float>(u32{value.bits} << 16); }

template <class Half>
Half narrow(float value) {
  if constexpr (std::is_same_v<Half, f16>) {
    return {fp16_ieee_from_fp32_value(value)};
  } else {
    const auto bits = std::bit_cast<u32>(value);
    const u32 rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    return {static_cast<u16>(value != value ? 0x7fff : rounded)};
  }
}

template <class T>
inline constexpr bool is_half = std::is_same_v<T, f16> || std::is_same_v<T, bf16>;

/// Calls `visit` with a value of the C++ type that `type` names.
template <class Visit>
auto visit_type(Type type, const Visit& visit) {
  switch (type) {  // NOLINTBEGIN(bugprone-branch-clone): each branch instantiates another type
    case Type::u8: return visit(u8{});
    case Type::i8: return visit(i8{});
    case Type::u16: return visit(u16{});
    case Type::i16: return visit(i16{});
    case Type::u32: return visit(u32{});
    case Type::i32: return visit(i32{});
    case Type::i64: return visit(i64{});
    case Type::f16: return visit(f16{});
    case Type::bf16: return visit(bf16{});
    case Type::f32: return visit(f32{});
    default: return visit(f64{});
  }  // NOLINTEND(bugprone-branch-clone)
}

}  // namespace onepass
