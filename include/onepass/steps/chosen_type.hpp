// For steps whose result's element type is an optional template argument, where void leaves the choice to the step.
#pragma once

#include <onepass/operand.hpp>

namespace onepass::detail {

template <class Chosen, class Default>
using ChosenOr = std::conditional_t<std::is_void_v<Chosen>, Default, Chosen>;

template <class T>
Operand chosen_type() {
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return type_of<T>;
  }
}

}  // namespace onepass::detail
