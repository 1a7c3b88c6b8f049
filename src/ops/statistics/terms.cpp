#include "ops/statistics/terms.hpp"

namespace onepass::ops {

Value squared_magnitude(Element element) {
  const Value first = in_f64(element[0]) * in_f64(element[0]);
  return element.size() == 1 ? first : fma(in_f64(element[1]), in_f64(element[1]), first);
}

Pixel differences(Totals& totals) {
  const Type type = totals.type();
  const Pixel a = totals.read(0);
  const Pixel b = totals.read(1);
  return per_channel(totals.format().channels, [&](int c) {
    if (is_small_integer(type)) return a[c] - b[c];
    if (type != Type::i64) return in_f64(a[c]) - in_f64(b[c]);
    return in_f64(cast(a[c], Scalar::i128) - cast(b[c], Scalar::i128));
  });
}

Value sum_of(Totals& totals, const Value& value) {
  if (is_small_integer(totals.type())) return totals.exact_sum(value);
  return totals.real_sum(is_real(value.type()) ? value : in_f64(value));
}

Value sum_of_products(Totals& totals, const Value& a, const Value& b) {
  if (!is_small_integer(totals.type())) return totals.real_sum(in_f64(a) * in_f64(b));
  const auto wide = [&](const Value& value) {
    return size_of(totals.type()) == 1 ? value : cast(cast(value, Scalar::i32), Scalar::i64);
  };
  return totals.exact_sum(wide(a) * wide(b));
}

}  // namespace onepass::ops
