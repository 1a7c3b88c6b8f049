// The leading arguments that NPP's pointwise functions share, for use inside NPP(...).
#pragma once

#include "cases/case.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SOURCE(T) c.in<T>(), c.step
#define OTHER(T) c.in<T>("other"), c.step_of("other")
#define MASK c.in("mask"), c.step_of("mask")
#define RESULT(T) c.out<T>(), c.out_step(), c.size
#define ONE_IMAGE(T) SOURCE(T), RESULT(T)
/// NPP subtracts and divides its first operand from and into its second.
#define TWO_IMAGES(T) OTHER(T), SOURCE(T), RESULT(T)
#define ONE_SIGNAL(T) c.in<T>(), c.out<T>(), c.length
#define TWO_SIGNALS(T) c.in<T>("other"), ONE_SIGNAL(T)
// NOLINTEND(bugprone-macro-parentheses)

namespace onepass::bench {

inline Input rgb_input() { return {.channels = 3}; }
inline Input rgba_input() { return {.channels = 4}; }
inline Input signal_input(Type type, double low, double high) { return {type, 1, {{low, high}}, Form::vector}; }
inline Input complex_input(Type type, double limit, Form form = Form::image) {
  return {type, 2, {{-limit, limit}}, form, true};
}

}  // namespace onepass::bench
