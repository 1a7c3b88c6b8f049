#include "ops/geometry/interpolate.hpp"

#include <algorithm>
#include <numbers>

namespace onepass::ops {
namespace {

/// sin(pi t) / (pi t) for t in [-1/2, 1/2], as a series, so that both devices give the same bits.
Value small_sinc(const Value& t) {
  const Value angle = t * std::numbers::pi;
  Value series = Value(1).like(t);
  for (int n = t.type() == Scalar::f32 ? 12 : 20; n > 0; n -= 2)
    series = fma(series * (angle * angle), -1.0 / (n * (n + 1)), 1);
  return series;
}

/// sin(pi t) / pi for t in [-1, 1].
Value sine(const Value& t) {
  const Value reduced = select(t > 0.5, 1 - t, select(t < -0.5, -1 - t, t));
  return reduced * small_sinc(reduced);
}

std::vector<Value> lanczos_weights(const Value& fraction) {
  std::vector<Value> weights;
  for (int tap = 1 - lanczos_lobes; tap <= lanczos_lobes; ++tap) {
    const Value distance = fraction - tap;
    const Value lobes =
        sine(fraction) * (tap % 2 == 0 ? lanczos_lobes : -lanczos_lobes) * sine(distance * (1.0 / lanczos_lobes));
    weights.push_back(select(abs(distance) < 1e-12, 1, lobes / (distance * distance)));
  }
  Value total = weights[0];
  for (std::size_t k = 1; k < weights.size(); ++k) total = total + weights[k];
  for (Value& weight : weights) weight = weight * (1 / total);
  return weights;
}

Pixel weighted(Type type, const std::vector<Value>& weights, const std::function<Pixel(std::size_t)>& tap) {
  // The difference of two small integers is exact, and takes less work than a second weight.
  if (weights.size() == 2 && is_integer(type) && size_of(type) <= 2) {
    const Pixel first = tap(0);
    const Pixel second = tap(1);
    return per_channel(static_cast<int>(first.size()), [&](int c) {
      const Value from = cast(first[c], weights[1].type());
      return fma(cast(second[c], from.type()) - from, weights[1], from);
    });
  }
  Pixel sums;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const Pixel pixel = tap(k);
    sums = per_channel(static_cast<int>(pixel.size()), [&](int c) {
      Value value = cast(pixel[c], weights[k].type());
      // A tap without weight is not part of the sum, even if it is infinite or NaN.
      if (!is_integer(type)) value = select(equal(weights[k], 0), 0, value);
      return k == 0 ? value * weights[k] : fma(value, weights[k], sums[c]);
    });
  }
  return sums;
}

}  // namespace

Taps taps_around(Interpolation interpolation, const Value& index, const Value& fraction) {
  const Value t = assume(fraction, 0, 1);
  Taps taps;
  if (interpolation == Interpolation::linear) {
    taps.weights = {1 - t, t};
  } else if (interpolation == Interpolation::lanczos) {
    taps.weights = lanczos_weights(t);
  } else {
    taps.weights = {cubic_weight(interpolation, 1 + t, true), cubic_weight(interpolation, t, false),
                    cubic_weight(interpolation, 1 - t, false), cubic_weight(interpolation, 2 - t, true)};
  }
  const int count = static_cast<int>(taps.weights.size());
  for (int k = 0; k < count; ++k) taps.positions.push_back(index + (k + 1 - count / 2));
  return taps;
}

Taps taps_at(Interpolation interpolation, const Value& position, Type type) {
  const Value bounded =
      clamp(cast(position, std::max(position.type(), ir::real_of(type))), -2 * max_image_side, 2 * max_image_side);
  const Value whole = floor(bounded);
  const Value index = cast(whole, Scalar::i32);
  if (interpolation == Interpolation::nearest) return {{select(bounded - whole < 0.5, index, index + 1)}, {}};
  return taps_around(interpolation, index, cast(bounded - whole, ir::real_of(type)));
}

Pixel interpolate(Type type, const Taps& columns, const Taps& rows, const std::function<Pixel(Value, Value)>& read) {
  if (columns.weights.empty()) return read(columns.positions[0], rows.positions[0]);
  Pixel pixel = weighted(type, rows.weights, [&](std::size_t row) {
    return weighted(type, columns.weights,
                    [&](std::size_t column) { return read(columns.positions[column], rows.positions[row]); });
  });
  const bool overshoots = columns.weights.size() > 2;
  for (Value& value : pixel) value = overshoots ? to_element(value, type) : mean_to_element(value, type);
  return pixel;
}

}  // namespace onepass::ops
