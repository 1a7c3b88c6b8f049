// The loops over one row that a sliding window is made of.
#pragma once

#include <onepass/element.hpp>

#include "algorithms/slide_rules.hpp"

namespace onepass::cpu {

struct SlideRows {
  /// Elements to totals; null if they have the same type.
  void (*load)(const void* elements, void* totals, i64 count);
  /// `out` may be `first`.
  void (*combine)(const void* first, const void* second, void* out, i64 count);
  /// Each total as if combined with itself, `times` in all.
  void (*repeat)(void* totals, i64 count, int times);
  void (*finish)(const void* totals, void* results, i64 count, int area);
};

SlideRows find_slide_rows(Slide slide, Type element, Type total, Type result);

}  // namespace onepass::cpu
