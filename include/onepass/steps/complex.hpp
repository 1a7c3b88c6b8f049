// Steps into, out of and within the complex numbers. Their elements are `Complex<T>` or `std::complex<T>`.
#pragma once

#include <onepass/steps/convert.hpp>

namespace onepass {

namespace detail {
struct OnComplex : KeepsType {
  template <class Input>
  static constexpr bool accepts = Input::format.complex;
};

struct ToPart : OnComplex {
  template <class Input>
  using Output = typename Input::template With<typename Input::Element::value_type>;
};

struct ToTwoChannels : OnComplex {
  template <class Input>
  using Output = typename Input::template With<typename Input::Element::value_type, Channels<Input::format.channels>>;
};

/// `Parts` real channels make each complex one.
template <template <class> class C, int Parts>
struct ToComplex {
  template <class Input>
  static constexpr bool accepts = !Input::format.complex && Input::format.channels % Parts == 0;
  template <class Input>
  using Output = typename Input::template With<
      C<typename Input::Element>,
      Channels<Input::format.channels / Parts, Parts == 1 ? Input::format.order : Order::unnamed>>;
};

using ToFloatPart = Chain<ToFloat, ToPart>;
}  // namespace detail

inline Chain<detail::OnComplex> conjugate() { return Chain<detail::OnComplex>("conjugate"); }
inline Chain<detail::ToPart> real_part() { return Chain<detail::ToPart>("real_part"); }
inline Chain<detail::ToPart> imaginary_part() { return Chain<detail::ToPart>("imaginary_part"); }

// Integers up to 16 bits give f32, and wider ones f64.
inline detail::ToFloatPart magnitude() { return detail::ToFloatPart("magnitude"); }
inline detail::ToFloatPart squared_magnitude() { return detail::ToFloatPart("magnitude", {{"squared", true}}); }
inline detail::ToFloatPart phase() { return detail::ToFloatPart("phase"); }

/// The input gives the real parts.
template <template <class> class C = Complex>
Chain<detail::ToComplex<C, 1>> to_complex(const Operand& imaginary = 0) {
  return Chain<detail::ToComplex<C, 1>>("to_complex", {{"imaginary", imaginary}});
}

/// Each two real channels become a complex one.
template <template <class> class C = Complex>
Chain<detail::ToComplex<C, 2>> as_complex() {
  return Chain<detail::ToComplex<C, 2>>("as_complex");
}

/// Each complex channel becomes two real ones.
inline Chain<detail::ToTwoChannels> as_real() { return Chain<detail::ToTwoChannels>("as_real"); }

}  // namespace onepass
